"""MAGELLAN's .fl files: the number of alleles at each locus, and then rows of alleles that end in a fitness."""

import io
from collections.abc import Iterator
from itertools import islice

import polars as pl

from gpscape._core import InputError
from gpscape.io.tables.sheet import ROW, Sheet

_DIGITS = 10


def _lines(text: bytes) -> Iterator[tuple[int, list[bytes]]]:
    """The number and the cells of each line that has any outside a comment."""
    for number, line in enumerate(io.BytesIO(text), 1):
        if cells := line.partition(b"#")[0].split():
            yield number, cells


def is_magellan(text: bytes) -> bool:
    first_two = [cells for _, cells in islice(_lines(text), 2)]
    if len(first_two) < 2:
        return False
    counts, row = first_two
    return len(row) == len(counts) + 1 and all(cell.isdigit() for cell in (*counts, *row[:-1]))


def read_magellan(text: bytes, origin: str) -> Sheet:
    lines = _lines(text)
    counts = [int(cell) for cell in next(lines)[1]]
    between = b"" if max(counts) <= _DIGITS else b" "
    rows = []
    for number, (*alleles, fitness) in lines:
        fits = (allele.isdigit() and int(allele) < count for allele, count in zip(alleles, counts, strict=True))
        if len(alleles) != len(counts) or not all(fits):
            raise InputError(
                f"{origin}, line {number}: a row of a MAGELLAN file has {len(counts)} alleles, each from 0 to below "
                "its count in the first line, and then a fitness; correct it"
            )
        rows.append((number, between.join(alleles).decode(), fitness.decode()))
    frame = pl.DataFrame(rows, {ROW: pl.UInt32, "0": pl.String, "1": pl.String}, orient="row")
    return Sheet(frame, ["genotype", "fitness"], origin, unit="line").noting("It was read as a MAGELLAN file")
