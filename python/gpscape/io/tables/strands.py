"""Binding arrays list each sequence once, beside its reverse complement. Either column alone lacks half the space."""

import polars as pl

from gpscape.io.tables.sheet import Sheet

_SAMPLED = 200


def _opposite(sequences: pl.Series) -> pl.Series:
    return sequences.str.to_uppercase().str.reverse().str.replace_many(list("ACGT"), list("TGCA"))


def _other_strand(sheet: Sheet, column: str) -> str | None:
    """The column in which most of the first rows have their reverse complement, if it stands for the same genotypes."""
    first_rows = sheet.frame.head(_SAMPLED)
    sequences = first_rows[column]
    if sequences.dtype != pl.String:
        return None
    of_bases = sequences.str.contains("(?i)^[ACGT]{2,}$")
    opposite = _opposite(sequences)
    # A palindrome would match any copy of its column.
    tells = of_bases & (opposite != sequences.str.to_uppercase())
    if 2 * of_bases.sum() <= len(sequences) or not tells.any():
        return None
    possible = 4 ** len(sequences.filter(of_bases)[0])
    covers_one_strand = possible // 2 < sheet.frame.height < possible
    for other in sheet.columns:
        cells = first_rows[other]
        if cells.dtype != pl.String or 2 * (tells & (cells.str.to_uppercase() == opposite)).sum() <= tells.sum():
            continue
        # Data frames tell equal names apart by an ending, as in '8-mer.1'.
        shorter, longer = sorted([sheet.name(column), sheet.name(other)], key=len)
        if covers_one_strand or longer.startswith(shorter):
            return other
    return None


def has_other_strand(sheet: Sheet, column: str) -> bool:
    """Whether the table has both strands of this column. Then they must pair in every row that has both."""
    other = _other_strand(sheet, column)
    if other is None:
        return False
    sequences, partners = sheet.frame[column], sheet.frame[other]
    unpaired = (_opposite(sequences) != partners.str.to_uppercase()).arg_true()
    if len(unpaired):
        at = unpaired[0]
        raise sheet.fault(
            at, f"{partners[at][:40]!r} is not the reverse complement of {sequences[at][:40]!r}; correct or remove it"
        )
    return True
