"""Saved atlases: a folder of Parquet files with a JSON manifest. docs/formats.md describes the format."""

import hashlib
import json
import tempfile
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from gpscape import _core, forks, jobs, output
from gpscape._core import InputError
from gpscape.arrays import null_where
from gpscape.atlas import Atlas
from gpscape.maps.base import Map, WrittenMap
from gpscape.maps.labyrinth import Labyrinth, RoyalStaircase
from gpscape.maps.lgp import LinearGP
from gpscape.maps.royal_road import RoyalRoad
from gpscape.maps.table import TableMap
from gpscape.maps.tabulation import Tabulation
from gpscape.space import Space

_FORMAT, _VERSION, _MANIFEST = "gpscape-atlas", 1, "manifest.json"
_BUILT_IN: dict[str, Any] = {kind.__name__: kind for kind in (LinearGP, RoyalRoad, RoyalStaircase, Labyrinth)}


class SavedMap(WrittenMap):
    """Stands in for a function or an array, whose labels were saved."""

    def __init__(self, space: Space, written: Tabulation, made_by: dict[str, Any]) -> None:
        self.space, self._written, self._made_by = space, written, made_by

    @property
    def parameters(self) -> dict[str, Any]:
        return self._made_by

    @property
    def provenance(self) -> dict[str, Any]:
        return self._made_by


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _manifest(folder: Path) -> dict[str, Any]:
    try:
        manifest: dict[str, Any] = json.loads((folder / _MANIFEST).read_text(encoding="utf-8"))
        if manifest["format"] == _FORMAT and isinstance(manifest["version"], int):
            return manifest
    except (OSError, ValueError, KeyError, TypeError):
        pass
    raise InputError(f"{folder} is not a saved atlas: its {_MANIFEST} is missing or damaged")


def _genotypes(atlas: Atlas) -> pl.DataFrame:
    if isinstance(atlas.map, TableMap):
        letters, codes = atlas.map.listed()
        return pl.DataFrame([pl.Series("letters", letters), pl.Series("code", codes)])
    return null_where(atlas._tabulation.compact_codes(), len(atlas.network)).to_frame("code")


def save(atlas: Atlas, path: str | PathLike[str]) -> None:
    forks.check()
    folder = Path(path).resolve()
    if folder.exists():
        try:
            ours = {_MANIFEST, *_manifest(folder).get("files", ())}
        except InputError:
            raise InputError(f"{path} exists and is not a saved atlas; choose another name") from None
        if foreign := sorted({file.name for file in folder.iterdir()} - ours):
            raise InputError(
                f"{path} also holds {foreign[0]!r}, which saving would delete; move it or choose another name"
            )
    output.check_folder(folder.parent)
    folder.parent.mkdir(parents=True, exist_ok=True)
    tables = {name: getattr(atlas, name) for name in ("phenotypes", "transitions", "components", "distributions")}
    if isinstance(atlas.map, TableMap) and atlas.map.levels is not None:
        tables["phenotypes"] = tables["phenotypes"].with_columns(fitness=atlas.map.levels)
    with tempfile.TemporaryDirectory(prefix=".gpscape-", dir=folder.parent) as scratch:
        new, old = Path(scratch, "new"), Path(scratch, "old")
        new.mkdir()
        for name, table in (tables | {"genotypes": _genotypes(atlas)}).items():
            table.write_parquet(new / f"{name}.parquet")
        files = {file.name: _digest(file) for file in sorted(new.iterdir())}
        about = {"provenance": atlas.provenance, "alphabets": atlas.map.space.alphabets, "files": files}
        (new / _MANIFEST).write_text(json.dumps({"format": _FORMAT, "version": _VERSION, **about}), encoding="utf-8")
        try:
            if folder.exists():
                folder.rename(old)
            new.rename(folder)
        finally:
            if old.exists() and not folder.exists():
                old.rename(folder)


def load(path: str | PathLike[str], *, threads: int | None = None) -> Atlas:
    """Opens what `Atlas.save` wrote. It runs no code from the folder, and takes the census again from the labels."""
    forks.check()
    folder = Path(path)
    manifest = _manifest(folder)
    if manifest["version"] > _VERSION:
        raise InputError(f"{folder} has format version {manifest['version']}, and this is {_VERSION}; upgrade gpscape")

    def read(name: str) -> pl.DataFrame:
        file = folder / f"{name}.parquet"
        if not file.is_file() or _digest(file) != manifest.get("files", {}).get(file.name):
            raise InputError(f"{file} is missing, cut short or changed; copy or save the atlas again")
        return pl.read_parquet(file, glob=False)

    phenotypes, genotypes = read("phenotypes"), read("genotypes")
    names, codes = phenotypes["phenotype"], genotypes["code"].cast(pl.UInt32).fill_null(_core.UNDEFINED).to_numpy()
    space, parameters = Space(manifest["alphabets"]), dict(manifest["provenance"]["map"])
    kind = parameters.pop("kind")
    map: Map
    with jobs.running(threads) as job:
        if "letters" in genotypes.columns:
            levels = phenotypes["fitness"].to_numpy() if "fitness" in phenotypes.columns else None
            map = TableMap(space, np.ascontiguousarray(genotypes["letters"].to_numpy()), codes, names, levels)
            map.description, written = parameters, map._written
        else:
            written = Tabulation(_core.Table(job, space.radices, codes, len(names)), names)
            map = (
                _BUILT_IN[kind](**parameters)
                if kind in _BUILT_IN
                else SavedMap(space, written, {"kind": kind, **parameters})
            )
        atlas = Atlas(map, written, _core.Census(job, written.table), threads)
    for name in ("transitions", "components", "distributions"):
        setattr(atlas, name, read(name))
    atlas.provenance = manifest["provenance"]
    return atlas
