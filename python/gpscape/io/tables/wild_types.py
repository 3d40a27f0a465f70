"""The wild type of a table of whole sequences: the one given, the one that a column marks, or the consensus."""

import re

from gpscape._core import InputError
from gpscape._runtime.arrays import Letters
from gpscape.io.tables.options import Options
from gpscape.io.tables.sheet import Sheet
from gpscape.spaces.letters import consensus
from gpscape.spaces.space import Space
from gpscape.spaces.wild_type import WildType

LONGEST_SPELLED = 40
"""Results name longer genotypes by their mutations."""
_MOST_DEPARTURES = 0.2
"""Beyond this share of the letters, a list of mutations is longer than the sequence."""
_MARKS = ("wt", "is_wt", "wild_type", "wildtype")


def stated(sheet: Sheet, genotype: list[str], options: Options) -> tuple[str, str] | None:
    """Its text and origin, if the user gave it or if a column such as DiMSum's WT is true for one sequence."""
    if options.wild_type_text is not None:
        return options.wild_type_text, "that was given"
    for column in sheet.called(_MARKS) if len(genotype) == 1 else ():
        if sheet.frame[column].dtype.is_nested():
            continue
        marked = sheet.frame[genotype[0]].filter(sheet.text(column).str.to_lowercase() == "true").unique()
        if len(marked) == 1 and " " not in marked[0]:
            return marked[0], f"that {sheet.name(column)!r} marks"
    return None


def of_its_length(sheet: Sheet, column: str, text: str) -> Sheet:
    """The rows without an insertion or a deletion. Digits of another length have more likely lost their zeros."""
    fits = sheet.frame[column].str.len_chars() == len(text)
    if fits.all() or text.isdigit() or 2 * fits.sum() < len(fits):
        return sheet
    first = sheet.place((~fits).arg_true()[0])
    note = f"{(~fits).sum():,} rows of another length than the wild type were left out, the first on {first}"
    return sheet.filter(fits).noting(note)


def of_sequences(
    known: tuple[str, str] | None, space: Space, letters: Letters, options: Options, origin: str
) -> WildType | None:
    """`known` is what `stated` gave. Without that, only long sequences that are much alike have one."""
    occurring = "".join({letter for alphabet in set(space.alphabets) for letter in alphabet})
    # Digits would run into the number of the site, and names know no letter case.
    can_be_named = not space.separator and re.fullmatch(r"[A-Z*-]+", occurring) is not None
    names_results = can_be_named and space.loci > LONGEST_SPELLED
    if known is None:
        if not names_results:
            return None
        usual, departures = consensus(letters)
        if departures > _MOST_DEPARTURES:
            return None
        known = space.format(usual[None])[0], "taken to be the consensus, for want of --wild-type"
    text, source = known
    if space.separator and options.wild_type is None:
        return None
    if space.separator:
        raise InputError(f"{origin}: --wild-type needs letters of one character; leave it out")
    if len(text) != space.loci:
        raise InputError(
            f"{origin}: the wild type has {len(text):,} letters, and the genotypes have {space.loci:,}; "
            "give --wild-type for the same stretch"
        )
    if occurring == occurring.upper():
        text = options.in_alphabet(text.upper())
    first = 1 if options.first_site is None else int(options.first_site)
    sites = list(range(first, first + space.loci))
    return WildType(text, sites, sites, source, names_results)
