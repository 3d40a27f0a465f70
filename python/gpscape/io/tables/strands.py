"""Binding arrays list each sequence once, beside its reverse complement. Either column alone lacks half the space."""

import re

import polars as pl

from gpscape.io.tables.sheet import Sheet

_SAMPLED = 200
_COMPLEMENT = str.maketrans("ACGTacgt", "TGCAtgca")


def has_other_strand(sheet: Sheet, column: str) -> bool:
    """Whether another column has the reverse complements, and stands for the same genotypes."""
    first_rows = sheet.frame.head(_SAMPLED)
    sequences = first_rows[column]
    if sequences.dtype != pl.String or not re.fullmatch("(?i)[ACGT]{2,}", sequences[0] or ""):
        return False
    opposite = [sequence and sequence[::-1].translate(_COMPLEMENT) for sequence in sequences]
    if opposite == sequences.to_list():
        return False
    possible = 4 ** len(sequences[0])
    covers_one_strand = possible // 2 < sheet.frame.height < possible
    for other in sheet.columns:
        if first_rows[other].to_list() != opposite:
            continue
        # Data frames tell equal names apart by an ending, as in '8-mer.1'.
        shorter, longer = sorted([sheet.name(column), sheet.name(other)], key=len)
        if covers_one_strand or longer.startswith(shorter):
            return True
    return False
