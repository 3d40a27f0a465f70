"""From whatever the user gave, a file or a data frame, to a sheet."""

import csv
import re
import unicodedata
from collections.abc import Collection, Mapping
from dataclasses import replace
from os import PathLike
from typing import Any

import numpy as np
import polars as pl

from gpscape._core import InputError
from gpscape._runtime import checks, files
from gpscape.io.tables import magellan, workbooks
from gpscape.io.tables.delimited import read_delimited
from gpscape.io.tables.guard import unguarded
from gpscape.io.tables.header import find_header
from gpscape.io.tables.sheet import ROW, Sheet, tidied

_PARQUET = b"PAR1"
_A_FRAME = "the table"
# Zero-width spaces and byte-order marks, which come with pasted text and joined files.
_INVISIBLE = re.compile("[\u200b\u2060\ufeff]")


def _as_it_looks(text: bytes) -> bytes:
    """Text that looks the same is the same."""
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", _INVISIBLE.sub("", text.decode()).replace("\N{NO-BREAK SPACE}", " ")).encode()


def _no_header(origin: str, text: bytes) -> InputError:
    first = re.search(r"(?m)^[^#\n].*", text.decode().lstrip())
    if first is None:
        return InputError(f"{origin} is empty; it needs a header, and a row for each genotype")
    return InputError(
        f"{origin} starts with {first[0][:80]!r}, and has no header with a column such as 'genotype', 'phenotype' or "
        "'fitness'; add one, or name the columns with --genotype and --phenotype or --fitness"
    )


def _from_text(text: bytes, known: Collection[str], origin: str) -> Sheet:
    text = _as_it_looks(text)
    if magellan.is_magellan(text):
        return magellan.read_magellan(text, origin)
    header = find_header(text, known)
    if header is None:
        raise _no_header(origin, text)
    sheet = read_delimited(text, header, origin)
    if b"'" in text:
        for column in sheet.columns:
            sheet = sheet.with_column(column, unguarded(sheet.frame[column]))
    return sheet


def _from_workbook(data: bytes, known: Collection[str], origin: str, wanted: str | None) -> list[Sheet]:
    """Several sheets with a table are several sets, of which `wanted` may pick one."""
    texts = {name: _as_it_looks(text.encode()) for name, text in workbooks.worksheets(data, origin).items()}
    headers = {name: header for name, text in texts.items() if (header := find_header(text, known))}
    if not headers:
        raise _no_header(origin, b"".join(texts.values()))
    if wanted not in headers and len(headers) == 1:
        (name,) = headers
        return [read_delimited(texts[name], headers[name], origin, "row")]
    if wanted not in headers and wanted is not None:
        raise checks.unknown("sheet", wanted, list(headers))
    names = list(headers) if wanted is None else [wanted]
    return [replace(read_delimited(texts[name], headers[name], origin, "row"), worksheet=name) for name in names]


def _from_columns(columns: list[pl.Series], origin: str) -> Sheet:
    if not columns:
        raise InputError(f"{origin} is empty; it needs columns, and a row for each genotype")
    frame = pl.DataFrame([column.alias(str(at)) for at, column in enumerate(columns)])
    frame = tidied(frame.cast({pl.Categorical: pl.String, pl.Enum: pl.String}))
    return Sheet(frame.with_row_index(ROW, 1), [column.name for column in columns], origin).filled()


def _series(name: object, cells: list[Any]) -> pl.Series:
    """A column of Python values. One of mixed kinds becomes text, as it would in a file."""
    try:
        return pl.Series(str(name), cells)
    except (TypeError, ValueError, OverflowError, pl.exceptions.PolarsError):
        return pl.Series(str(name), [None if cell is None else str(cell) for cell in cells], pl.String)


def _pandas_column(name: object, column: Any) -> pl.Series:
    missing = np.asarray(column.isna())
    if column.dtype.kind == "f":
        # Through numpy a 32-bit float keeps its width, and so its digits.
        values = column.to_numpy(f"f{column.dtype.itemsize}", na_value=np.nan)
        return pl.Series(str(name), values).scatter(np.flatnonzero(missing), None)
    cells = column.to_numpy(object, copy=True)
    cells[missing] = None
    return _series(name, cells.tolist())


def _frame_columns(source: Any) -> list[pl.Series]:
    if isinstance(source, pl.LazyFrame):
        return source.collect().get_columns()
    if hasattr(source, "isna") and hasattr(source, "items"):
        frame = source.to_frame() if source.ndim == 1 else source
        # The index may hold the genotypes.
        levels = [frame.index.get_level_values(at) for at in range(frame.index.nlevels)]
        index = [(level.name or "", level) for level in levels if level.name not in frame.columns]
        return [_pandas_column(name, column) for name, column in (*index, *frame.items())]
    if isinstance(source, Mapping):
        source = {str(name): _series(name, cells) if type(cells) is list else cells for name, cells in source.items()}
    try:
        return pl.DataFrame(source).get_columns()
    except (TypeError, ValueError, AttributeError, pl.exceptions.PolarsError) as error:
        reason = str(error).splitlines()[0]
        raise InputError(
            f"expected a file's path or a data frame, not this {type(source).__name__}: {reason}"
        ) from None


def read_sheets(source: Any, known: Collection[str], worksheet: str | None) -> list[Sheet]:
    """Only a workbook can have several. In a file, the header is a line with one of the `known` names."""
    if source is None or isinstance(source, bytes) or hasattr(source, "read"):
        raise InputError(f"expected a file's path or a data frame, not {type(source).__name__}")
    if not isinstance(source, str | PathLike):
        return [_from_columns(_frame_columns(source), _A_FRAME)]
    data, origin = files.read_bytes(source), str(source)
    try:
        if data.startswith(_PARQUET):
            return [_from_columns(pl.read_parquet(data).get_columns(), origin)]
        if workbooks.is_workbook(data):
            return _from_workbook(data, known, origin, worksheet)
        text = files.as_utf8(data, origin)
        del data
        return [_from_text(text, known, origin)]
    except (pl.exceptions.PolarsError, csv.Error) as error:
        reason = str(error).splitlines()[0]
        raise InputError(f"cannot read {origin}: {reason}; save it again as CSV, TSV, xlsx or Parquet") from None
