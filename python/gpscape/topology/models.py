"""Models with the calls of scikit-learn: `fit`, `predict` and `score`."""

import json
import zipfile
from abc import ABC, abstractmethod
from concurrent.futures import ThreadPoolExecutor
from os import PathLike
from pathlib import Path
from types import ModuleType
from typing import Any, Self, TypeAlias

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from gpscape import checks, extras, jobs, output
from gpscape._core import InputError
from gpscape.arrays import Floats
from gpscape.results import provenance
from gpscape.topology.graphs import FEATURES, Graphs, features, finite

_FORMAT, _VERSION = "gpscape-model", 1
_KNOTS = 32
Inputs: TypeAlias = dict[str, Floats]
"""What a model reads, by name, with one row for each graph."""


def checked_targets(graphs: Graphs, phenotypes: ArrayLike) -> Floats:
    targets = finite("phenotypes", phenotypes)
    if targets.shape != (len(graphs),):
        raise InputError(f"expected one phenotype for each of {len(graphs):,} graphs, not the shape {targets.shape}")
    return targets


def r_squared(actual: Floats, predicted: Floats) -> float:
    return float(1 - np.mean((actual - predicted) ** 2) / actual.var()) if np.ptp(actual) else float("nan")


def _nonzero(scales: Floats) -> Floats:
    return np.where(scales > 0, scales, 1)


class Model(ABC):
    def __init__(self, **options: Any) -> None:
        self.options = options
        self._learned: dict[str, Any] = {}

    @abstractmethod
    def _inputs(self, graphs: Graphs) -> Inputs: ...
    @abstractmethod
    def _fit(
        self, inputs: Inputs, targets: Floats, held_out: tuple[Inputs, Floats] | None, threads: int | None
    ) -> None: ...
    @abstractmethod
    def _predict(self, inputs: Inputs) -> Floats: ...

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(f'{name}={value!r}' for name, value in self.options.items())})"

    def inputs(self, graphs: Graphs) -> Inputs:
        if not isinstance(graphs, Graphs):
            raise InputError(f"expected Graphs(nodes, adjacency), not {type(graphs).__name__}")
        return self._inputs(graphs)

    def fit(
        self,
        graphs: Graphs,
        phenotypes: ArrayLike,
        *,
        validation: tuple[Graphs, ArrayLike] | None = None,
        threads: int | None = None,
    ) -> Self:
        """Networks pick their best start on `validation`: by default, a random quarter of the graphs."""
        held_out = None if validation is None else (self.inputs(validation[0]), checked_targets(*validation))
        self._fit(self.inputs(graphs), checked_targets(graphs, phenotypes), held_out, threads)
        return self

    def _check_fitted(self) -> None:
        if not self._learned:
            raise InputError("the model is not fitted; call fit first")

    def predict_inputs(self, inputs: Inputs) -> Floats:
        self._check_fitted()
        return self._predict(inputs)

    def predict(self, graphs: Graphs) -> Floats:
        return self.predict_inputs(self.inputs(graphs))

    def score(self, graphs: Graphs, phenotypes: ArrayLike) -> float:
        """R²."""
        return r_squared(checked_targets(graphs, phenotypes), self.predict(graphs))

    @property
    def history(self) -> pl.DataFrame:
        """The mean squared error of each start as it trained, on phenotypes scaled to variance 1."""
        self._check_fitted()
        if "losses" not in self._learned:
            raise InputError("only a network has a history of training")
        starts, epochs = np.nonzero(~np.isnan(self._learned["losses"][..., 0]))
        training, validation = self._learned["losses"][starts, epochs].T
        return pl.DataFrame({"start": starts, "epoch": epochs + 1, "training": training, "validation": validation})

    def save(self, path: str | PathLike[str]) -> None:
        """Writes a .npz file of plain arrays. It replaces only an earlier model."""
        self._check_fitted()
        if (path := Path(path)).exists():
            try:
                load(path)
            except (InputError, OSError):
                raise InputError(f"{path} exists and is not a saved model; choose another name") from None
        about = provenance(format=_FORMAT, version=_VERSION, kind=type(self).__name__, options=self.options)
        with output.staged(path.parent) as scratch, (scratch / path.name).open("wb") as file:
            np.savez(file, about=json.dumps(about), **self._learned)


class LinearModel(Model):
    """Least squares on the four features."""

    def __init__(self) -> None:
        super().__init__()

    def _inputs(self, graphs: Graphs) -> Inputs:
        return dict(zip(FEATURES, features(graphs).T, strict=True))

    def _fit(
        self, inputs: Inputs, targets: Floats, held_out: tuple[Inputs, Floats] | None, threads: int | None
    ) -> None:
        table = np.column_stack(list(inputs.values()))
        slopes = np.linalg.lstsq(table - table.mean(axis=0), targets - targets.mean(), rcond=1e-10)[0]
        self._learned = {"slopes": slopes, "intercept": targets.mean() - table.mean(axis=0) @ slopes}

    def _predict(self, inputs: Inputs) -> Floats:
        return np.asarray(np.column_stack(list(inputs.values())) @ self._learned["slopes"] + self._learned["intercept"])


class _Network(Model):
    _module: str

    @abstractmethod
    def _scales(self, inputs: Inputs) -> dict[str, Any]:
        """What the encoding learns from the training graphs."""

    @abstractmethod
    def _encode(self, inputs: Inputs, learned: dict[str, Any]) -> tuple[Floats, ...]: ...

    def _jax(self) -> ModuleType:
        return extras.require(f"gpscape.topology.{self._module}", "neural")

    def _fit(
        self, inputs: Inputs, targets: Floats, held_out: tuple[Inputs, Floats] | None, threads: int | None
    ) -> None:
        network, rng = self._jax(), np.random.default_rng(self.options["seed"])
        if held_out is None:
            held, kept = np.split(
                rng.permutation(checks.whole("the number of graphs", len(targets), 4)), [len(targets) // 4]
            )
            held_out = {name: rows[held] for name, rows in inputs.items()}, targets[held]
            inputs, targets = {name: rows[kept] for name, rows in inputs.items()}, targets[kept]
        learned = self._scales(inputs) | {"mean": targets.mean(), "deviation": targets.std() or 1.0}
        data = [
            part
            for rows, wanted in ((inputs, targets), held_out)
            for part in (self._encode(rows, learned), (wanted - learned["mean"]) / learned["deviation"])
        ]

        def start(seed: np.uint32) -> tuple[dict[str, Any], Floats]:
            weights, losses = network.train(seed, *data)
            return weights, np.asarray(losses)

        with jobs.running(threads) as job, ThreadPoolExecutor(job.threads) as pool:
            starts = list(pool.map(start, rng.integers(2**32, size=network.STARTS, dtype=np.uint32)))
        errors = [np.mean((network.predict(weights, data[2]) - data[3]) ** 2) for weights, _ in starts]
        if not np.isfinite(errors).any():
            raise InputError("training overflowed; scale the node features and weights to ordinary magnitudes")
        best = starts[np.nanargmin(errors)][0]
        learned["losses"] = np.array([losses for _, losses in starts])
        self._learned = learned | {f"weights.{name}": np.asarray(values) for name, values in best.items()}

    def _predict(self, inputs: Inputs) -> Floats:
        learned = self._learned
        weights = {name.removeprefix("weights."): learned[name] for name in learned if name.startswith("weights.")}
        scaled = np.asarray(self._jax().predict(weights, self._encode(inputs, learned)), float)
        return np.asarray(scaled * learned["deviation"] + learned["mean"])


class PaperModel(_Network):
    """The paper's two-pathway network, for graphs of one size. Without `features`, it sees only the raw graph."""

    _module = "two_pathways"

    def __init__(self, *, features: bool = True, seed: int | None = None) -> None:
        super().__init__(features=bool(features), seed=checks.seed_or_new(seed))

    def _inputs(self, graphs: Graphs) -> Inputs:
        if (other := graphs.sizes != graphs.sizes[0]).any():
            raise InputError(f"graph {other.argmax()} differs in size from graph 0, which only GraphModel allows")
        size, summaries = (
            graphs.sizes[0],
            zip(FEATURES, features(graphs).T, strict=True) if self.options["features"] else (),
        )
        return {"nodes": graphs.nodes[:, :size], "adjacency": graphs.adjacency[:, :size, :size], **dict(summaries)}

    def _scales(self, inputs: Inputs) -> dict[str, Any]:
        nodes, _, *summaries = inputs.values()
        return {"shape": np.array(nodes.shape[1:]), "centres": np.array([column.mean() for column in summaries])}

    def _encode(self, inputs: Inputs, learned: dict[str, Any]) -> tuple[Floats, ...]:
        nodes, adjacency, *summaries = inputs.values()
        if list(nodes.shape[1:]) != learned["shape"].tolist():
            raise InputError(
                f"the model takes nodes of shape {tuple(learned['shape'].tolist())}, not {nodes.shape[1:]}"
            )
        return (
            nodes.reshape(len(nodes), -1),
            adjacency.reshape(len(nodes), -1),
            np.reshape(summaries, (-1, len(nodes))).T - learned["centres"],
        )


class GraphModel(_Network):
    """Learns from node features and adjacency alone, on graphs of any size. `communities` lets it see those too."""

    _module = "pooled_powers"

    def __init__(self, *, communities: bool = False, seed: int | None = None) -> None:
        super().__init__(communities=bool(communities), seed=checks.seed_or_new(seed))

    def _inputs(self, graphs: Graphs) -> Inputs:
        if self.options["communities"] and graphs.communities is None:
            raise InputError("this model uses communities, and these graphs have none")
        present = np.where(np.arange(graphs.nodes.shape[1]) < graphs.sizes[:, None], 0, -1)
        groups = present if graphs.communities is None or not self.options["communities"] else graphs.communities
        # Each row of the adjacency ends in its node's group, so that the two stay together when shuffled.
        return {"nodes": graphs.nodes, "adjacency": np.concatenate([graphs.adjacency, groups[..., None]], axis=2)}

    def _scales(self, inputs: Inputs) -> dict[str, Any]:
        weights, present = inputs["adjacency"][..., :-1], inputs["adjacency"][..., -1] >= 0
        spread, limits = (
            _nonzero(np.sqrt(np.mean(inputs["nodes"][present] ** 2, axis=0))),
            np.array([weights.min(), weights.max()]),
        )
        edges, products = self._pools(inputs, limits, spread)
        typical = {"edges": _nonzero(edges.sum(axis=2).mean(axis=0)), "products": _nonzero(products.std(axis=0))}
        return {"range": limits, "spread": spread, **typical}

    def _pools(self, inputs: Inputs, limits: Floats, spread: Floats) -> tuple[Floats, Floats]:
        weights, groups = inputs["adjacency"][..., :-1], inputs["adjacency"][..., -1]
        if inputs["nodes"].shape[2] != len(spread):
            raise InputError(f"the model takes {len(spread)} features for each node, not {inputs['nodes'].shape[2]}")
        pairs = (groups[:, :, None] >= 0) & (groups[:, None] >= 0)
        same = groups[:, :, None] == groups[:, None]
        kinds = [pairs, pairs & same, pairs & ~same] if self.options["communities"] else [pairs]
        place = np.interp(weights, limits, (0, _KNOTS - 1))
        below = place.astype(int).clip(max=_KNOTS - 2)
        bins = (below + _KNOTS * np.arange(len(weights))[:, None, None]).ravel()
        edges = np.zeros((len(weights), len(kinds), _KNOTS))
        for index, kind in enumerate(kinds):
            count = (kind & ~np.eye(kind.shape[1], dtype=bool)).sum(axis=(1, 2), keepdims=True).clip(1)
            for knot, share in enumerate((1 - place + below, place - below)):
                mass = (np.abs(weights) * kind * share / count).ravel()
                edges[:, index] += np.bincount(bins + knot, mass, len(weights) * _KNOTS).reshape(-1, _KNOTS)
        ends = np.concatenate([np.ones((*groups.shape, 1)), inputs["nodes"] / spread], axis=2)
        products = ends.mT @ weights @ ends / (pairs.sum(axis=(1, 2)) - (groups >= 0).sum(axis=1))[:, None, None]
        rows, columns = np.triu_indices(ends.shape[2])
        return edges, (products + products.mT)[:, rows[1:], columns[1:]]

    def _encode(self, inputs: Inputs, learned: dict[str, Any]) -> tuple[Floats, ...]:
        edges, products = self._pools(inputs, learned["range"], learned["spread"])
        return edges / learned["edges"][:, None], products / learned["products"]


def load(path: str | PathLike[str]) -> Model:
    """Reads what `Model.save` wrote. Nothing in the file is run."""
    kinds: dict[str, Any] = {kind.__name__: kind for kind in (LinearModel, PaperModel, GraphModel)}
    try:
        with open(path, "rb") as file, np.load(file, allow_pickle=False) as arrays:
            learned = dict(arrays)
        about = json.loads(str(learned.pop("about")))
        if about["version"] <= _VERSION:
            model: Model = kinds[about["kind"]](**about["options"])
            model._learned = learned
            return model
    except (ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile):
        raise InputError(f"{path} is damaged, or is not a model saved by gpscape") from None
    raise InputError(f"{path} has format version {about['version']}, which is too new; upgrade gpscape")
