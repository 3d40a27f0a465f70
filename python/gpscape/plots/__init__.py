"""Figures. Each function draws on `ax`, or on new axes, and returns them."""

from gpscape.plots.genotypes import distribution, joint_distribution, pair_distance, pair_diversity
from gpscape.plots.networks import fitness_network, phenotype_network

__all__ = [
    "distribution",
    "fitness_network",
    "joint_distribution",
    "pair_distance",
    "pair_diversity",
    "phenotype_network",
]
