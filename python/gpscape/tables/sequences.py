"""From columns of text to a space and the letters of each row."""

import numpy as np
import polars as pl

from gpscape import _core, checks
from gpscape.arrays import Letters
from gpscape.space import Space
from gpscape.tables.sheet import Sheet

ALPHABETS = {"dna": "ACGT", "rna": "ACGU", "protein": "ACDEFGHIKLMNPQRSTVWY"}


def _by_column(columns: list[pl.Series]) -> tuple[list[list[str]], Letters]:
    letters = np.column_stack([column.rank("dense") - 1 for column in columns])
    return [column.unique().sort().to_list() for column in columns], np.ascontiguousarray(letters, np.uint16)


def _by_character(sheet: Sheet, sequences: pl.Series) -> tuple[list[list[str]], Letters]:
    lengths = sequences.str.len_chars()
    if lengths.min() != lengths.max():
        usual = lengths.mode().sort()[0]
        at = (lengths != usual).arg_true()[0]
        raise sheet.fault(
            at,
            f"the genotype {sequences[at][:40]!r} has {lengths[at]} letters and most have {usual}; align them to one "
            "length, and check that no leading zeros were lost",
        )
    text, loci = sequences.str.join("").cast(pl.Binary)[0], lengths[0]
    if len(text) > loci * len(sequences):
        return _by_column([sequences.str.slice(locus, 1) for locus in range(loci)])
    alphabets, letters = _core.spell(text, loci)
    return [list(alphabet.decode()) for alphabet in alphabets], letters


def spell(sheet: Sheet, columns: list[str], alphabet: str | None) -> tuple[Space, Letters]:
    """One column holds whole sequences, and several hold a locus each."""
    cells = [sheet.frame[column].cast(pl.String) for column in columns]
    named = None if alphabet is None else ALPHABETS.get(alphabet.lower(), alphabet)
    if len(cells) > 1 and any(cell.str.len_chars().max() != 1 for cell in cells):
        found, letters = _by_column(cells)
    else:
        sequences = cells[0] if len(cells) == 1 else pl.select(pl.concat_str(cells)).to_series()
        found, letters = _by_character(sheet, sequences)
        # Beyond ASCII, upper case can merge letters or split one in two.
        case_matters = not "".join(map("".join, found)).isascii() or (
            named is not None and (len(set(named.upper())) < len(named) or not named.isascii())
        )
        if not case_matters and any(letter.islower() for alphabet in found for letter in alphabet):
            upper = sequences.str.to_uppercase()
            mixed = ((sequences != upper) & (sequences != sequences.str.to_lowercase())).arg_true()
            if named is None and len(mixed):
                raise sheet.fault(
                    mixed[0],
                    f"{sequences[mixed[0]][:40]!r} mixes upper and lower case; say whether case matters by naming the "
                    "letters, as in --alphabet dna or --alphabet aAbB",
                )
            found, letters = _by_character(sheet, upper)
        named = named if named is None or case_matters else named.upper()
    if named is None:
        return Space(found), letters
    for locus, occurring in enumerate(found):
        for place, letter in enumerate(occurring):
            if letter not in set(named):
                reason = checks.unknown(f"letter at locus {locus + 1},", letter, list(named))
                raise sheet.fault(int(np.argmax(letters[:, locus] == place)), f"{reason}, or name another alphabet")
        letters[:, locus] = np.array([named.index(letter) for letter in occurring], np.uint16)[letters[:, locus]]
    return Space([named] * len(found)), letters
