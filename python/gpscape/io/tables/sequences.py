"""From columns of text to a space and the letters of each row."""

import numpy as np
import polars as pl

from gpscape import _core
from gpscape._runtime import jobs
from gpscape._runtime.arrays import Letters
from gpscape.io.tables import lookalikes
from gpscape.io.tables.alphabets import Alphabet, named_space, observed_space
from gpscape.io.tables.sheet import Sheet
from gpscape.spaces.space import Space

Spelling = tuple[list[list[str]], Letters]
"""The letters that occur at each locus, and each row's places among them."""


def _by_column(columns: list[pl.Series]) -> Spelling:
    letters = np.column_stack([column.rank("dense") - 1 for column in columns])
    return [column.unique().sort().to_list() for column in columns], np.ascontiguousarray(letters, np.uint16)


def _check_one_length(sheet: Sheet, sequences: pl.Series, lengths: pl.Series) -> None:
    if lengths.min() == lengths.max():
        return
    lookalikes.check_not_rounded(sheet, sequences)
    usual = lengths.mode().sort()[0]
    at = (lengths != usual).arg_true()[0]
    remedy = f"or give the --wild-type to leave out all {(lengths != usual).sum():,} such rows"
    if sequences[at].isdigit():
        remedy = "and check that no leading zeros were lost"
    raise sheet.fault(
        at,
        f"the genotype {sequences[at][:40]!r} has {lengths[at]} letters and most have {usual}; align them to one "
        f"length, {remedy}",
    )


def _by_word(sheet: Sheet, sequences: pl.Series) -> Spelling:
    """Letters with spaces between them, as gpscape writes those of several characters."""
    words = sequences.str.extract_all(r"\S+")
    lengths = words.list.len()
    _check_one_length(sheet, sequences, lengths)
    return _by_column([words.list.get(locus) for locus in range(lengths[0])])


def _by_byte(sequences: pl.Series) -> tuple[list[bytes], Letters] | None:
    """The spelling of sequences that have one length and are all in ASCII."""
    lengths = sequences.str.len_bytes()
    if lengths.min() != lengths.max():
        return None
    text = sequences.cast(pl.Binary).bin.reinterpret(dtype=pl.Array(pl.UInt8, lengths[0])).to_numpy()
    with jobs.running(None) as job:
        alphabets, letters = _core.spell(job, np.ascontiguousarray(text))
    return (alphabets, letters) if b"".join(alphabets).isascii() else None


def _by_character(sheet: Sheet, sequences: pl.Series) -> Spelling:
    in_ascii = _by_byte(sequences)
    if in_ascii is None:
        lengths = sequences.str.len_chars()
        _check_one_length(sheet, sequences, lengths)
        return _by_column([sequences.str.slice(locus, 1) for locus in range(lengths[0])])
    alphabets, letters = in_ascii
    if any(b"+" in alphabet for alphabet in alphabets):
        lookalikes.check_not_rounded(sheet, sequences)
    return [list(alphabet.decode()) for alphabet in alphabets], letters


def _check_one_case(sheet: Sheet, sequences: pl.Series) -> None:
    """In aB, case may tell alleles apart or only mark a mutation."""
    mixed = (sequences.str.contains("[a-z]") & sequences.str.contains("[A-Z]")).arg_true()
    if len(mixed):
        raise sheet.fault(
            mixed[0],
            f"{sequences[mixed[0]][:40]!r} mixes upper and lower case; say whether case matters by naming the "
            "letters, as in --alphabet dna or --alphabet aAbB",
        )


def _in_one_case(sheet: Sheet, sequences: pl.Series, alphabet: Alphabet | None) -> tuple[Spelling, Alphabet | None]:
    """Spells by character, in upper case unless case matters."""
    found, letters = _by_character(sheet, sequences)
    occurring = "".join(map("".join, found))
    if not occurring.isascii() or (alphabet is not None and alphabet.case_matters):
        return (found, letters), alphabet
    if occurring != occurring.upper():
        if alphabet is None:
            _check_one_case(sheet, sequences)
        found, letters = _by_character(sheet, sequences.str.to_uppercase())
    return (found, letters), None if alphabet is None else alphabet.upper()


def spell(sheet: Sheet, columns: list[str], alphabet: Alphabet | None) -> tuple[Space, Letters]:
    """One column holds whole sequences, and several hold a locus each."""
    cells = [sheet.frame[column] for column in columns]
    if len(cells) == 1 and " " in cells[0][0] and " " in cells[0][-1]:
        found, letters = _by_word(sheet, cells[0])
    elif len(cells) > 1 and any(cell.str.len_chars().max() != 1 for cell in cells):
        found, letters = _by_column(cells)
    else:
        sequences = cells[0] if len(cells) == 1 else pl.select(pl.concat_str(cells)).to_series()
        (found, letters), alphabet = _in_one_case(sheet, sequences, alphabet)
    if alphabet is None:
        return observed_space(sheet, found, letters), letters
    return named_space(sheet, found, letters, alphabet), letters
