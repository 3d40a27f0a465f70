"""Choosing the columns of the genotype and of the value. A column is a locus only where there is no doubt."""

import re
from collections import Counter
from dataclasses import dataclass
from string import ascii_lowercase

from gpscape._core import InputError
from gpscape.io.tables import lists, lookalikes, sets, strands
from gpscape.io.tables.header import plain
from gpscape.io.tables.options import Options
from gpscape.io.tables.sheet import Sheet

# The names that are found without being told, in ranks: a later one counts only if the earlier ones are absent.
_GENOTYPE = (("genotype", "sequence", "sequences", "mutated_sequence"), ("genotypes", "seq", "aa_seq", "nt_seq"))
_PHENOTYPE = (sets.GENONETS, ("phenotype", "label", "structure"), ("phenotypes", "labels", "structures"))
_FITNESS = (("fitness", "score", "dms_score"), ("fitnesses", "scores", "func_score", "e_score"))
USUAL_NAMES = [name for ranks in (_GENOTYPE, _PHENOTYPE, _FITNESS) for rank in ranks for name in rank]
_LISTS = ("aa_substitutions", "hgvs_pro", "hgvs_nt", "hgvs", "mutant", "mutation", "mutations", "variant")
HEADER_NAMES = [*USUAL_NAMES, *_LISTS]
"""A line with one of these is a header. Lists of mutations are then found by what they hold."""

_INDEX = re.compile(r"|unnamed:_\d+|index|id|row|\.\.\.1|_index_level_\d+_")
_REMARK = re.compile(r"notes?|comments?|remarks?|sd|se|sem|std|sigma|error|delta|counts?|reads|(n|num)_\w+")
_DESIGN = re.compile(r"(rep|replicate|repeat|batch|plate|run|trial|well|day|time|sample|count|group|sex)_?\d*")


@dataclass(frozen=True)
class Columns:
    genotype: list[str]
    """One column of sequences, or one for each locus."""
    value: str
    numeric: bool
    """Whether the value is a fitness rather than a label."""
    are_lists: bool = False
    """Whether the genotypes are given by their mutations."""
    has_both_strands: bool = False


def _usual(sheet: Sheet, ranks: tuple[tuple[str, ...], ...], option: str) -> str | None:
    for names in ranks:
        if column := sheet.find(names, option):
            return column
    return None


def score_column(sheet: Sheet) -> str | None:
    return _usual(sheet, _FITNESS, "fitness")


def score_columns(sheet: Sheet) -> list[str]:
    return sheet.called([name for rank in _FITNESS for name in rank])


def value_column(sheet: Sheet, phenotype: str | None, fitness: str | None, numeric: bool) -> tuple[str, bool]:
    """The column of values, and whether they are a fitness."""
    if phenotype:
        return sheet.named(phenotype, "phenotype"), False
    if fitness:
        return sheet.named(fitness, "fitness"), True
    if not numeric and (label := _usual(sheet, _PHENOTYPE, "phenotype")):
        return label, False
    if score := score_column(sheet):
        return score, True
    options = "--fitness" if numeric else "--fitness or --phenotype"
    raise InputError(f"{sheet.origin}: name the column of values with {options}; there are {sheet.names}")


def _family(name: str) -> str:
    """What the names of loci share: site1 and site2, or V39 and D40."""
    name = plain(name)
    return "residue" if re.fullmatch(r"[a-z]\d+[a-z]?", name) else re.sub(r"\d+", "#", name)


def _holds_letters(sheet: Sheet, column: str) -> bool:
    if sheet.frame[column].dtype.is_nested():
        return False
    cells = sheet.text(column)
    return cells.filter(cells != "NA").str.len_chars().max() == 1


def _are_loci(sheet: Sheet, columns: list[str]) -> bool:
    """Whether each column holds one letter, and either their names or their letters show that they are of one kind."""
    names = [plain(sheet.name(column)) for column in columns]
    if any(map(_DESIGN.fullmatch, names)) or not all(_holds_letters(sheet, column) for column in columns):
        return False
    in_a_row = all(len(name) == 1 for name in names) and "".join(sorted(names)) in ascii_lowercase
    if in_a_row or len(set(map(_family, names))) == 1:
        return True
    if len({frozenset(sheet.text(column).drop_nulls().unique()) for column in columns}) > 1:
        return False
    # A flag such as 'viable' has the letters of a binary locus, but follows from the other columns.
    distinct = sheet.frame.select(columns).unique()
    return all(distinct.drop(column).n_unique() < distinct.height for column in columns)


def _holds_sequences(sheet: Sheet, column: str) -> bool:
    """Names such as v12 and row numbers are no sequences. Digits are, if they are bits or have leading zeros."""
    cells = sheet.text(column).drop_nulls()
    lookalikes.check_not_rounded(sheet, cells)
    padded_digits = cells.str.contains(r"^\d+$").all() and cells.str.contains(r"^0\d").any()
    return bool(padded_digits or cells.str.contains(r"^([^\d]+|[01]+)$").mean() > 0.5)  # type: ignore[operator]


def _column_of_lists(sheet: Sheet, columns: list[str]) -> str | None:
    found = [column for column in columns if lists.holds_lists(sheet, column)]
    # dms_variants lists the codons too, which are no letters.
    found = [column for column in found if plain(sheet.name(column)) != "codon_substitutions"] or found
    if len(found) > 1:
        names = " and ".join(repr(sheet.name(column)) for column in found)
        raise InputError(f"{sheet.origin}: the columns {names} each hold mutations; name one with --genotype")
    return found[0] if found else None


def _unnamed_genotype(sheet: Sheet, value: str) -> list[str]:
    """The genotype's columns in a table where none has a usual name."""
    taken = {value, *sets.candidates(sheet), *sheet.called(USUAL_NAMES)}
    others = [column for column in sheet.columns if column not in taken]
    for column in others:
        if strands.has_other_strand(sheet, column):
            return [column]
    others = [column for column in others if not _REMARK.fullmatch(plain(sheet.name(column)))]
    if of_lists := _column_of_lists(sheet, others):
        return [of_lists]
    # A data frame's index holds the genotypes only if nothing else does.
    others = [column for column in others if not _INDEX.fullmatch(plain(sheet.name(column)))] or others
    if len(others) > 1 and _are_loci(sheet, others):
        return others
    if len(others) == 1 and _holds_sequences(sheet, others[0]):
        return others

    names = [sheet.name(column) for column in others]
    families = Counter(map(_family, names))
    likely = [name for name in names if families[_family(name)] > 1]
    example = f", as in --loci {','.join(likely)}" if 1 < len(likely) <= 12 else ""
    raise InputError(
        f"{sheet.origin}: it is not clear which of {sheet.names} make the genotype; "
        f"name them with --genotype or --loci{example}"
    )


def _genotype_columns(sheet: Sheet, genotype: str | None, loci: list[str], value: str) -> list[str]:
    """The columns that the user named, and otherwise those that the table leaves no doubt about."""
    # The two strands of a binding array stand under one name.
    namesakes = sheet.called([genotype] if genotype else _GENOTYPE[0])
    if not loci and len(namesakes) == 2 and strands.has_other_strand(sheet, namesakes[0]):
        chosen = namesakes[:1]
    elif loci:
        chosen = [sheet.named(name, "loci") for name in loci]
    elif genotype:
        chosen = [sheet.named(genotype, "genotype")]
    elif sequences := _usual(sheet, _GENOTYPE, "genotype"):
        chosen = [sequences]
    else:
        chosen = _unnamed_genotype(sheet, value)
    if len({*chosen, value}) <= len(chosen):
        twice = Counter([*chosen, value]).most_common(1)[0][0]
        raise InputError(f"{sheet.origin}: the column {sheet.name(twice)!r} is used twice; give each one role")
    return chosen


def find_columns(sheet: Sheet, options: Options, value: str, numeric: bool) -> Columns:
    genotype = _genotype_columns(sheet, options.genotype, options.locus_names, value)
    if len(genotype) > 1:
        return Columns(genotype, value, numeric)
    digits_are_letters = options.letters is not None and any(map(str.isdigit, options.letters.letters))
    are_lists = not digits_are_letters and lists.holds_lists(sheet, genotype[0])
    return Columns(genotype, value, numeric, are_lists, strands.has_other_strand(sheet, genotype[0]))
