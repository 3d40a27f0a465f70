"""What a worker does for one shard. A step needs the step before it of the shard and of its layers."""

import json
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from gpscape import _core
from gpscape._runtime import jobs
from gpscape._runtime.arrays import Codes
from gpscape.maps.base import Map
from gpscape.maps.labels import places_among
from gpscape.maps.native import NativeMap
from gpscape.maps.values import as_labels
from gpscape.structure.shards.layout import Layout
from gpscape.structure.shards.store import Store


def labels_of(store: Store, shard: int) -> pl.Series:
    """The phenotypes that occur in a shard."""
    return as_labels(json.loads(store.read("labels", shard, "phenotypes")["json"].tobytes()))


@dataclass(frozen=True)
class Steps:
    map: Map
    layout: Layout
    store: Store
    threads: int | None
    components: bool
    phenotypes: pl.Series

    def take(self, step: str, shard: int) -> None:
        self.store.check_visible()
        work = {"labels": self._label, "pieces": self._connect}.get(step, self._survey)
        with jobs.running(self.threads, quiet=True) as job:
            self.store.write(step, shard, work(job, shard))

    def _label(self, job: _core.Job, shard: int) -> dict[str, dict[str, Any]]:
        codes, names = self.map.label_shard(job, self.layout.prefix(shard))
        return {
            "genotypes": {"code": codes},
            "phenotypes": {"json": np.frombuffer(json.dumps(names.to_list()).encode(), np.uint8)},
        }

    def _tables(self, job: _core.Job, shards: list[int]) -> list[_core.Table]:
        if isinstance(self.map, NativeMap):
            return self.map.tabulate_shards(job, self.layout.fixed, shards)[0]
        return [self._stored_table(job, shard) for shard in shards]

    def _stored_table(self, job: _core.Job, shard: int) -> _core.Table:
        """A shard's stored codes count its own phenotypes, and the table's count those of the whole map."""
        own = labels_of(self.store, shard).cast(self.phenotypes.dtype)
        new_codes = places_among(own, self.phenotypes)
        codes = self.store.read("labels", shard, "genotypes")["code"]
        space = self.map.space.plain.engine
        return _core.recode_shard(job, space, self.layout.fixed, codes, new_codes, len(self.phenotypes))

    def _connect(self, job: _core.Job, shard: int) -> dict[str, dict[str, Any]]:
        dry, component = _core.connect_shard(job, self._tables(job, [shard])[0])
        return {"pieces": {"dry": dry, "component": component}}

    def _pieces(self, shard: int) -> tuple[Codes, Codes]:
        pieces = self.store.read("pieces", shard, "pieces")
        return pieces["dry"], pieces["component"]

    def _survey(self, job: _core.Job, shard: int) -> dict[str, dict[str, Any]]:
        others = self.layout.layers(shard)
        table, *layers = self._tables(job, [shard, *others])
        pieces = self._pieces(shard) if self.components else None
        rows, distributions, components, adjacent = _core.measure_shard(job, table, layers, pieces)
        sources = np.repeat(
            np.arange(len(self.phenotypes), dtype=np.uint32), np.diff(rows.pop("row_starts")).astype(int)
        )
        tables = {"transitions": {"sources": sources} | rows, "distributions": distributions}
        if pieces is not None:
            tables |= {"components": components, "adjacent": adjacent}
            for other, layer in zip(others, layers, strict=True):
                if other < shard:
                    tables[f"links-{other}"] = _core.link_shards(job, table, layer, pieces, self._pieces(other))
        return tables
