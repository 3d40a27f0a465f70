"""A user's table as named columns, each row knowing where it came from."""

import csv
import re
import unicodedata
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from gpscape import checks, forks
from gpscape._core import InputError
from gpscape.arrays import Floats

_HEADER_WITHIN = 1 << 18
_ROW = "\0row"


def _plain(name: str) -> str:
    return re.sub(r"[\s_]+", "_", name.strip().lstrip("#").strip().lower())


@dataclass(frozen=True)
class Sheet:
    frame: pl.DataFrame
    """Columns are named by their position. Text is stripped, and null where it is empty."""
    names: list[str]
    origin: str
    separator: str | None

    def find(self, candidates: Collection[str], option: str) -> str | None:
        """The one column with any of these names, in any letter case."""
        exact = [str(at) for at, name in enumerate(self.names) if len(candidates) == 1 and name in candidates]
        found = exact or [str(at) for at, name in enumerate(self.names) if _plain(name) in map(_plain, candidates)]
        if len(found) > 1:
            names = " and ".join(repr(self.name(column)) for column in found)
            raise InputError(f"{self.origin}: the columns {names} could each be the {option}; name one with --{option}")
        return found[0] if found else None

    def named(self, name: str, option: str) -> str:
        if (column := self.find([name], option)) is None:
            raise checks.unknown("column", name, self.names)
        return column

    def name(self, column: str) -> str:
        return self.names[int(column)]

    def place(self, index: int) -> str:
        return f"{'line' if self.separator else 'row'} {self.frame[_ROW][int(index)]}"

    def fault(self, index: int, reason: str) -> InputError:
        return InputError(f"{self.origin}, {self.place(index)}: {reason}")

    def filter(self, kept: Any) -> "Sheet":
        return replace(self, frame=self.frame.filter(kept))

    def numbers(self, column: str) -> Floats:
        """NaN where a cell is not a finite number."""
        cells = self.frame[column]
        if cells.dtype == pl.String:
            commas, points = cells.str.contains(",", literal=True), cells.str.contains(".", literal=True)
            if commas.any():
                thousands = cells.filter(commas).str.contains(r"^-?[1-9]\d{0,2},\d{3}$").all() and self.separator != ";"
                if thousands or points.any():
                    at = commas.arg_true()[0]
                    raise self.fault(
                        at, f"the comma in {cells[at]!r} may mark decimals or thousands; use decimal points"
                    )
            cells = cells.str.replace_many([",", "\N{MINUS SIGN}"], [".", "-"])
        values = cells.cast(pl.Float64, strict=False).to_numpy()
        return np.where(np.isfinite(values), values, np.nan)


def _header(path: Path, text: str, known: Collection[str]) -> tuple[int, str, list[str]]:
    """The first line with several cells, one of which has a name that we look for; a comment as a last resort."""
    lines = text[:_HEADER_WITHIN].split("\n")
    wanted, candidates = set(map(_plain, known)), []
    for number, line in enumerate(lines):
        for separator in ",\t;|":
            cells = [cell.strip() for cell in next(csv.reader([line], delimiter=separator), [])]
            if sum(map(bool, cells)) > 1 and wanted & set(map(_plain, cells)):
                candidates.append((number, separator, cells))
                if not line.lstrip().startswith("#"):
                    return candidates[-1]
    if not candidates:
        raise InputError(
            f"{path} has no header with a column such as 'genotype', 'phenotype' or 'fitness', "
            "separated by commas, tabs "
            "or semicolons; add one, or name the columns with --genotype and --phenotype or --fitness"
        )
    return candidates[-1]


def _read_text(path: Path, known: Collection[str]) -> tuple[pl.DataFrame, list[str], str, int]:
    text = path.read_text(encoding="utf-8-sig").replace("\N{NO-BREAK SPACE}", " ")
    text = unicodedata.normalize("NFC", text)
    skipped, separator, names = _header(path, text, known)
    # One column more than the header has catches the rows that have too many cells.
    schema = {str(at): pl.String for at in range(len(names) + 1)}
    frame = pl.read_csv(
        text.encode(),
        has_header=False,
        skip_lines=skipped + 1,
        separator=separator,
        schema=schema,
        missing_columns="insert",
        truncate_ragged_lines=True,
        raise_if_empty=False,
    )
    surplus = frame[str(len(names))]
    if surplus.count() and len(extra := (surplus.str.strip_chars() != "").arg_true()):
        raise InputError(
            f"{path}, line {skipped + 2 + extra[0]}: more cells than the header; quote cells that contain {separator!r}"
        )
    return frame.drop(str(len(names))), names, separator, skipped + 2


def read_sheet(source: Any, known: Sequence[str]) -> Sheet:
    forks.check()
    separator, first, origin = None, 1, "the table"
    if isinstance(source, str | PathLike):
        path, origin = Path(source), str(source)
        try:
            if path.suffix.lower() in (".parquet", ".pq"):
                frame = pl.read_parquet(path.read_bytes())
            else:
                frame, names, separator, first = _read_text(path, known)
        except (pl.exceptions.PolarsError, UnicodeError, csv.Error) as error:
            reason = str(error).splitlines()[0]
            raise InputError(f"cannot read {path}: {reason}; save it as CSV or TSV in UTF-8, or as Parquet") from None
    elif isinstance(source, pl.DataFrame):
        frame = source
    elif hasattr(source, "isna"):
        frame = pl.DataFrame(
            {str(name): source[name].astype(object).where(~source[name].isna(), None).tolist() for name in source}
        )
    else:
        try:
            frame = pl.DataFrame(source)
        except TypeError as error:
            raise InputError(f"expected a file or a data frame: {str(error).splitlines()[0]}") from None
    if separator is None:
        names = frame.columns
    text = pl.col(pl.String)
    frame = frame.rename(dict(zip(frame.columns, map(str, range(frame.width)), strict=True)))
    frame = frame.cast({pl.Categorical: pl.String, pl.Enum: pl.String})
    frame = frame.with_columns(text.str.strip_chars()).with_columns(pl.when(text != "").then(text))
    frame = frame.with_row_index(_ROW, first).filter(pl.any_horizontal(pl.exclude(_ROW).is_not_null()))
    if frame.is_empty():
        raise InputError(f"{origin} has no rows")
    return Sheet(frame, names, origin, separator)
