"""Saved atlases: Parquet files with a JSON manifest. docs/formats.md describes the format."""

import io
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from itertools import count, takewhile
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from gpscape import _core
from gpscape._core import InputError
from gpscape._runtime import checks, jobs
from gpscape._runtime.arrays import Codes, Integers, Letters, without
from gpscape._runtime.deferred import Deferred
from gpscape._runtime.paths import user_path
from gpscape.io import atlas_folder
from gpscape.maps import saved
from gpscape.maps.base import Map
from gpscape.maps.table import TableMap
from gpscape.maps.tabulation import Tabulation, table_of
from gpscape.spaces.rules import MutationRules
from gpscape.spaces.space import Space
from gpscape.spaces.wild_type import WildType

_NEWEST_VERSION = 2
TABLES = ("transitions", "components", "distributions")
_GENOTYPES_IN_A_FILE = 1 << 24
_GENOTYPES_READ_AT_ONCE = 1 << 21
_BYTES_OF_A_CELL = 24
"""What polars takes for one value of a table while it reads or writes it, with room to spare."""
_REMEDY = "allow the job more memory"


class Contents(NamedTuple):
    """What an atlas's folder holds."""

    map: Map
    tabulation: Tabulation
    phenotypes: pl.DataFrame
    tables: Mapping[str, Callable[[], pl.DataFrame]]
    """What gives each of the other `TABLES`."""
    provenance: dict[str, Any]


def _genotypes_file(part: int) -> str:
    return f"genotypes-{part}.parquet" if part else "genotypes.parquet"


def _write(table: pl.DataFrame, file: Path) -> None:
    checks.fits_in_memory(f"saving {file.name}", 2 * int(table.estimated_size()), _REMEDY)
    # Python writes the bytes, so that a full disk is an OSError.
    table.write_parquet(content := io.BytesIO())
    file.write_bytes(content.getbuffer())


def _is_saved_as_rows(contents: Contents) -> bool:
    return isinstance(contents.map, TableMap) or contents.tabulation.table.is_listed


def _genotype_parts(contents: Contents) -> Iterator[pl.DataFrame]:
    tabulation = contents.tabulation
    if _is_saved_as_rows(contents):
        rows = int(contents.phenotypes["size"].to_numpy().sum())
        needed = rows * (4 * tabulation.space.loci + 20) + 13 * tabulation.table.size
        checks.fits_in_memory(f"saving {rows:,} rows", needed, _REMEDY)
        letters, codes = tabulation.rows()
        columns = [pl.Series("letters", letters), pl.Series("code", codes)]
        if isinstance(contents.map, TableMap) and contents.map.errors is not None:
            columns.append(pl.Series("error", contents.map.errors))
        yield pl.DataFrame(columns)
        return
    undefined = len(tabulation.phenotypes)
    for codes in tabulation.compact_batches(_GENOTYPES_IN_A_FILE):
        yield pl.DataFrame({"code": codes}).select(pl.when(pl.col("code") != undefined).then("code"))


def _version(contents: Contents, map: dict[str, Any]) -> int:
    """The oldest version that holds this atlas. A reader of version 1 would overlook what version 2 adds."""
    space = contents.map.space
    in_parts = not _is_saved_as_rows(contents) and space.size > _GENOTYPES_IN_A_FILE
    # Where not all sites are loci, only the wild type says what the letters mean.
    omits_sites = "wild_type" in map and map["wild_type"]["sites"] != list(range(1, space.loci + 1))
    is_newer = not map.keys().isdisjoint({"fitness", "distances", "minimised"})
    return 2 if in_parts or space.rules.in_force or omits_sites or is_newer else 1


def save(path: str | PathLike[str], contents: Contents) -> None:
    space = contents.map.space
    map = saved.describe(contents.map, contents.tabulation.phenotypes)
    about = {
        "version": _version(contents, map),
        "provenance": contents.provenance,
        "alphabets": space.alphabets,
        "map": map,
    }
    if space.rules.in_force:
        about["mutation_rules"] = space.rules.parameters
    with atlas_folder.writing(user_path(path).resolve(), about) as drafts:
        phenotypes = contents.phenotypes
        if isinstance(contents.map, TableMap) and contents.map.levels is not None:
            phenotypes = phenotypes.with_columns(fitness=contents.map.levels)
        _write(phenotypes, drafts / "phenotypes.parquet")
        for name, table in contents.tables.items():
            _write(table(), drafts / f"{name}.parquet")
        for part, genotypes in enumerate(_genotype_parts(contents)):
            _write(genotypes, drafts / _genotypes_file(part))


def _rows(table: pl.LazyFrame) -> int:
    return int(table.select(pl.len()).collect().item())


def _read(table: pl.LazyFrame, more_bytes_each: int = 0) -> pl.DataFrame:
    rows = _rows(table)
    needed = rows * (_BYTES_OF_A_CELL * len(table.collect_schema()) + more_bytes_each)
    checks.fits_in_memory(f"loading a table of {rows:,} rows", needed, _REMEDY)
    return table.collect()


def _code_batches(parts: list[pl.LazyFrame], undefined: int) -> Iterator[Integers]:
    narrow = pl.Series(np.empty(0, np.min_scalar_type(undefined))).dtype
    for part in parts:
        for start in range(0, _rows(part), _GENOTYPES_READ_AT_ONCE):
            checks.fits_in_memory("loading this atlas", _BYTES_OF_A_CELL * _GENOTYPES_READ_AT_ONCE, _REMEDY)
            codes = part.slice(start, _GENOTYPES_READ_AT_ONCE).collect()["code"]
            yield codes.cast(narrow).fill_null(undefined).to_numpy()


def _whole_table(space: Space, parts: list[pl.LazyFrame], count: int, threads: int | None) -> _core.Table:
    checks.fits_in_memory(f"loading {checks.amount(space.size)} genotypes", space.size * 5 // 2, _REMEDY)
    return table_of(space, _code_batches(parts, count), count, threads)


def _letters_and_codes(part: pl.LazyFrame, space: Space) -> tuple[Letters, Codes]:
    rows = _read(part, 6 * space.loci)
    return np.ascontiguousarray(rows["letters"].to_numpy()), rows["code"].cast(pl.UInt32).to_numpy()


def _tabulation(space: Space, parts: list[pl.LazyFrame], names: pl.Series, threads: int | None) -> Tabulation:
    if "letters" in parts[0].collect_schema():
        return Tabulation.of_rows(space, *_letters_and_codes(parts[0], space), names)[0]
    return Tabulation(Deferred(partial(_whole_table, space, parts, len(names), threads)), names, space)


def _map(
    manifest: dict[str, Any], phenotypes: pl.DataFrame, parts: list[pl.LazyFrame], threads: int | None
) -> tuple[Map, Tabulation]:
    rules = MutationRules.from_parameters(manifest["mutation_rules"]) if "mutation_rules" in manifest else None
    space = Space(manifest["alphabets"], rules=rules)
    about = manifest.get("map") or saved.described_by(manifest["provenance"]["map"])
    names = phenotypes["phenotype"]

    restored: Map
    if about["kind"] == "TableMap":
        levels = phenotypes["fitness"].to_numpy() if "fitness" in phenotypes.columns else None
        restored = TableMap(space, *_letters_and_codes(parts[0], space), names, levels, minimised="minimised" in about)
        if "error" in parts[0].collect_schema():
            restored.errors = _read(parts[0].select("error"))["error"].to_numpy()
        if "wild_type" in about:
            restored.naming = WildType(**about["wild_type"])
        restored.description = about["parameters"]
        tabulation = restored.tabulation
    else:
        tabulation = _tabulation(space, parts, names, threads)
        restored = saved.from_labels(about, space, tabulation)
    saved.restore(restored, about, names)
    return restored, tabulation


def read(path: str | PathLike[str], threads: int | None) -> Contents:
    threads = jobs.checked_threads(threads)
    folder = user_path(path)
    manifest = atlas_folder.read_manifest(folder)
    if (version := manifest["version"]) > _NEWEST_VERSION:
        raise InputError(f"{folder} has format version {version}, and this is {_NEWEST_VERSION}; upgrade gpscape")
    if missing := {"provenance", "alphabets", "files"} - set(manifest):
        raise InputError(f"the manifest of {folder} has no {min(missing)!r}; copy or save the atlas again")

    def scan(name: str) -> pl.LazyFrame:
        # The packed bytes are kept, so that it does not matter what becomes of the folder.
        return pl.scan_parquet(atlas_folder.checked_bytes(folder, manifest, name))

    phenotypes = _read(scan("phenotypes.parquet"))
    later_files = takewhile(manifest["files"].__contains__, map(_genotypes_file, count(1)))
    parts = [scan(file) for file in (_genotypes_file(0), *later_files)]
    restored, tabulation = _map(manifest, phenotypes, parts, threads)
    tables = {name: Deferred(partial(_read, scan(f"{name}.parquet"))) for name in TABLES}
    return Contents(restored, tabulation, without(phenotypes, "fitness"), tables, manifest["provenance"])
