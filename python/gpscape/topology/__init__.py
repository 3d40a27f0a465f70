"""Learning a phenotype from a gene network, after 'Theoretical Topology-Driven Genetic Algorithm Learning' (2025)."""

from gpscape.topology.base import Model
from gpscape.topology.evaluation import Experiment, experiment, permutation_importance
from gpscape.topology.generator import Dataset, generate
from gpscape.topology.graphs import FEATURES, Graphs, features
from gpscape.topology.models import GraphModel, LinearModel, PaperModel, load

__all__ = [
    "FEATURES",
    "Dataset",
    "Experiment",
    "GraphModel",
    "Graphs",
    "LinearModel",
    "Model",
    "PaperModel",
    "experiment",
    "features",
    "generate",
    "load",
    "permutation_importance",
]
