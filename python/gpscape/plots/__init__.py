"""Figures. Each function draws on `ax`, or on new axes, and returns them."""

from gpscape.plots.crossovers import crossover_against_mutation, crossover_by_distance
from gpscape.plots.frequencies import rank_frequency, robustness_frequency, transition_probability
from gpscape.plots.genotypes import distribution, joint_distribution, pair_distance, pair_diversity
from gpscape.plots.networks import fitness_network, phenotype_network
from gpscape.plots.populations import (
    discovery_times,
    fitness_history,
    flow,
    labyrinth_tree,
    neutrality_history,
    sampling_lattice,
    simplex_path,
    sweep_heat_map,
)
from gpscape.plots.relations import fitted_line, relation
from gpscape.plots.topology import (
    gene_network,
    importances,
    learning_curves,
    model_scores,
    predicted_against_actual,
    prediction_errors,
)
from gpscape.plots.walks import mutational_bias, theory_against_walks, visit_frequency

__all__ = [
    "crossover_against_mutation",
    "crossover_by_distance",
    "discovery_times",
    "distribution",
    "fitness_history",
    "fitness_network",
    "fitted_line",
    "flow",
    "gene_network",
    "importances",
    "joint_distribution",
    "labyrinth_tree",
    "learning_curves",
    "model_scores",
    "mutational_bias",
    "neutrality_history",
    "pair_distance",
    "pair_diversity",
    "phenotype_network",
    "predicted_against_actual",
    "prediction_errors",
    "rank_frequency",
    "relation",
    "robustness_frequency",
    "sampling_lattice",
    "simplex_path",
    "sweep_heat_map",
    "theory_against_walks",
    "transition_probability",
    "visit_frequency",
]
