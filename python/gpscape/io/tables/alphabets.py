"""The letters that each locus allows: those that the user names, or else those that occur."""

import re
from dataclasses import dataclass

import numpy as np

from gpscape._core import InputError
from gpscape._runtime import checks
from gpscape._runtime.arrays import Letters
from gpscape.io.tables.sheet import Sheet
from gpscape.spaces.letters import renumber
from gpscape.spaces.space import Space

_NAMED = {"dna": "ACGT", "rna": "ACGU", "protein": "ACDEFGHIKLMNPQRSTVWY"}
_SYNONYMS = {"dna": {"U": "T"}, "rna": {"T": "U"}}
_BASES = set("ACGTU")
_STOP, _GAP, UNKNOWN_BASE = "*", "-", "N"


@dataclass(frozen=True)
class Alphabet:
    """What the user gave as --alphabet."""

    letters: tuple[str, ...]
    kind: str | None
    """dna, rna or protein, if it was given by that name."""

    @classmethod
    def parse(cls, given: str) -> "Alphabet":
        if (kind := given.strip().lower()) in _NAMED:
            return cls(tuple(_NAMED[kind]), kind)
        listed = re.split(r"[,\s]+", given.strip(", "))
        letters = tuple(listed if len(listed) > 1 else listed[0])
        if not letters or len(set(letters)) < len(letters):
            raise InputError(f"the alphabet {given!r} must be dna, rna, protein or letters that differ, such as 01")
        return cls(letters, None)

    @property
    def is_nucleic(self) -> bool:
        return self.kind in _SYNONYMS

    @property
    def case_matters(self) -> bool:
        # Beyond ASCII, upper case can merge letters or split one in two.
        text = "".join(self.letters)
        return not text.isascii() or len({letter.upper() for letter in self.letters}) < len(self.letters)

    def meant(self, letter: str) -> str:
        """In dna and in rna, T and U are one base."""
        return _SYNONYMS.get(self.kind or "", {}).get(letter, letter)

    def at_locus(self, occurring: list[str]) -> list[str]:
        """The letters of a locus. A protein has a stop only where one occurs."""
        return [*self.letters, _STOP] if self.kind == "protein" and _STOP in occurring else list(self.letters)

    def upper(self) -> "Alphabet":
        return Alphabet(tuple(letter.upper() for letter in self.letters), self.kind)


def _first_row_with(letter: str, found: list[list[str]], letters: Letters) -> int:
    locus = next(locus for locus, occurring in enumerate(found) if letter in occurring)
    return int(np.argmax(letters[:, locus] == found[locus].index(letter)))


def observed_space(sheet: Sheet, found: list[list[str]], letters: Letters) -> Space:
    """The space of the letters that occur, unless these are bases and some are in doubt."""
    occurring = {letter for alphabet in found for letter in alphabet} - {_GAP}
    if occurring <= _BASES | {UNKNOWN_BASE}:
        bases = "".join(sorted(occurring & _BASES))
        if {"T", "U"} <= occurring:
            raise sheet.fault(
                _first_row_with("U", found, letters),
                "this genotype has U, and the table has T too; make them one base with --alphabet dna or "
                "--alphabet rna, or two letters with --alphabet ACGTU",
            )
        if UNKNOWN_BASE in occurring and len(bases) > 1:
            kind = "rna" if "U" in bases else "dna"
            raise sheet.fault(
                _first_row_with(UNKNOWN_BASE, found, letters),
                f"N may be an unknown base; leave such rows out with --alphabet {kind} --missing drop, "
                f"or make it a letter with --alphabet {bases}N or --alphabet protein",
            )
    return Space(found)


def named_space(sheet: Sheet, found: list[list[str]], letters: Letters, alphabet: Alphabet) -> Space:
    """The space of the user's alphabet. It renumbers `letters` in place, from those `found` to the alphabet's."""
    alphabets, new_places = [], []
    for locus, occurring in enumerate(found):
        allowed = alphabet.at_locus(occurring)
        meant = [alphabet.meant(letter) for letter in occurring]
        for place, letter in enumerate(meant):
            if letter not in allowed:
                reason = checks.unknown(f"letter at locus {locus + 1},", letter, allowed)
                can_drop = alphabet.is_nucleic and letter == UNKNOWN_BASE
                remedy = "leave such rows out with --missing drop" if can_drop else "name another alphabet"
                raise sheet.fault(int(np.argmax(letters[:, locus] == place)), f"{reason}, or {remedy}")
        new_places.append([allowed.index(letter) for letter in meant])
        alphabets.append(allowed)
    renumber(letters, new_places)
    return Space(alphabets)
