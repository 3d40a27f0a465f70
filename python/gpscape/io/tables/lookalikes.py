"""Refusing columns that look like sequences, and would give a wrong map if they were read as such."""

import polars as pl

from gpscape.io.tables.sheet import Sheet

_EXPONENT = r"^\d([.,]\d+)?[eE]\+\d+$"


def check_not_rounded(sheet: Sheet, sequences: pl.Series) -> None:
    """A spreadsheet takes 101100111010 for a number, and saves 1.01E+11."""
    rounded = sequences.str.contains(_EXPONENT).arg_true()
    if len(rounded):
        raise sheet.fault(
            rounded[0],
            f"a spreadsheet has rounded a genotype to {sequences[rounded[0]]!r}, and its digits are lost; "
            "import the original again with this column as text",
        )
