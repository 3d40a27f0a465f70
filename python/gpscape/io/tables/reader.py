"""`read_table`: the steps from a user's table to a map."""

from collections.abc import Iterable, Sequence
from typing import Any, Literal

import numpy as np

from gpscape._core import InputError
from gpscape._runtime import checks, jobs
from gpscape._runtime.arguments import checked
from gpscape._runtime.arrays import Letters
from gpscape.io.tables import lookalikes, margins, rows, sets
from gpscape.io.tables.alphabets import UNKNOWN_BASE, Alphabet
from gpscape.io.tables.columns import USUAL_NAMES, Columns, genotype_columns, score_column, value_column
from gpscape.io.tables.numbers import numbers
from gpscape.io.tables.rows import SCORE
from gpscape.io.tables.sequences import spell
from gpscape.io.tables.sheet import Sheet
from gpscape.io.tables.sources import read_sheet
from gpscape.maps.labels import Coder
from gpscape.maps.table import TableMap
from gpscape.spaces.rules import MutationRules, nucleic_alphabet
from gpscape.spaces.space import Space


def _check_options(missing: object, duplicates: object, **texts: object) -> None:
    if missing not in (choices := ["refuse", "drop"]):
        raise checks.unknown("value of missing", missing, choices)
    if duplicates not in (choices := ["refuse", "mean", "drop"]):
        raise checks.unknown("value of duplicates", duplicates, choices)
    for name, given in texts.items():
        if not isinstance(given, str | None):
            raise InputError(f"{name} must be a string, not {given!r}")


def _locus_names(loci: object) -> list[str]:
    if loci is None:
        return []
    if isinstance(loci, str):
        return loci.split(",")
    if not isinstance(loci, Iterable):
        raise InputError(f"loci must be the names of columns, such as ['site1', 'site2'], not {loci!r}")
    return [str(name) for name in loci]


def _measured(sheet: Sheet, columns: Columns, alphabet: Alphabet | None, scored: bool, missing: str) -> Sheet:
    """The rows that have all that is needed of them. Their scores, if any are needed, are in the column SCORE."""
    score = None
    if columns.numeric or scored:
        score = columns.value if columns.numeric else score_column(sheet)
        if score is None:
            raise InputError(f"{sheet.origin}: --min-score needs a column named Score or fitness")
        sheet = sheet.with_column(SCORE, numbers(sheet, score))
    if missing == "drop" and alphabet is not None and alphabet.is_nucleic:
        for column in columns.genotype:
            cells = sheet.text(column)
            unknown = cells.str.contains(f"(?i){UNKNOWN_BASE}").fill_null(False)
            sheet = sheet.with_column(column, cells.set(unknown, None))
    return rows.complete(sheet, columns, score, missing)


def _at_least(sheet: Sheet, letters: Letters, min_score: float) -> tuple[Sheet, Letters]:
    kept = sheet.frame[SCORE].to_numpy() >= min_score
    if not kept.any():
        raise InputError(f"{sheet.origin}: no row has a score of {min_score:g} or more; lower --min-score")
    note = f"{np.count_nonzero(~kept):,} rows below the score {min_score:g} were left out"
    return sheet.filter(kept).noting(note), letters[kept]


def _built(sheet: Sheet, columns: Columns, space: Space, letters: Letters) -> TableMap:
    if columns.numeric:
        levels, codes = np.unique(sheet.frame[SCORE].to_numpy(), return_inverse=True)
        return TableMap(space, letters, codes.astype(np.uint32), None, levels)
    with jobs.running(None) as job:
        coder = Coder(job)
        coder.add(sheet.frame[columns.value])
        codes, phenotypes = coder.finish()
    return TableMap(space, letters, codes.astype(np.uint32), phenotypes)


def _under(rules: MutationRules, space: Space, letters: Letters) -> tuple[Space, Letters]:
    """Shifts and strands move letters from locus to locus, so under them all loci get one alphabet."""
    if not rules.in_force:
        return space, letters
    alphabets = space.alphabets
    if rules.shifts or rules.double_stranded:
        occurring = set().union(*alphabets)
        shared = nucleic_alphabet(occurring) if rules.double_stranded else tuple(sorted(occurring))
        for locus, alphabet in enumerate(alphabets):
            new_positions = np.array([shared.index(letter) for letter in alphabet], np.uint16)
            letters[:, locus] = new_positions[letters[:, locus]]
        alphabets = (shared,) * space.loci
    ruled = Space(alphabets, rules=rules)
    return ruled, ruled.canonical(letters)


def _mapped(
    sheet: Sheet,
    columns: Columns,
    alphabet: Alphabet | None,
    min_score: float | None,
    duplicates: str,
    rules: MutationRules,
) -> tuple[Sheet, TableMap]:
    """The map of complete rows, once low scores are left out and repeats are merged."""
    # The alphabets come from all rows, so that a threshold does not change what robustness is a share of.
    space, letters = _under(rules, *spell(sheet, columns.genotype, alphabet))
    if min_score is not None and not columns.numeric:
        sheet, letters = _at_least(sheet, letters, min_score)
    table = _built(sheet, columns, space, letters)
    sets_may_overlap = not columns.numeric and columns.value in sheet.called(sets.GENONETS)
    if table.has_repeats and not sets_may_overlap:
        value = SCORE if columns.numeric else columns.value
        sheet, firsts = rows.merged(sheet, space.format(letters), value, duplicates)
        letters = letters[firsts]
        table = _built(sheet, columns, space, letters)
    elif repeats := len(letters) - table.rows:
        sheet = sheet.noting(f"{repeats:,} repeated rows were merged")
    # A fitness meets the threshold after the merge: without its low replicates, a mean would be too high.
    if min_score is not None and columns.numeric:
        sheet, letters = _at_least(sheet, letters, min_score)
        table = _built(sheet, columns, space, letters)
    return sheet, table


@checked
def read_table(
    source: Any,
    *,
    genotype: str | None = None,
    loci: Sequence[str] | str | None = None,
    phenotype: str | None = None,
    fitness: str | None = None,
    numeric: bool = False,
    set: str | None = None,
    alphabet: str | None = None,
    min_score: float | None = None,
    missing: Literal["refuse", "drop"] = "refuse",
    duplicates: Literal["refuse", "mean", "drop"] = "refuse",
    rules: MutationRules | None = None,
) -> TableMap:
    """Reads a table of genotypes with their labels or fitness. Genotypes that it does not list are undefined.

    Parameters
    ----------
    source : path or data frame
        A CSV, TSV, xlsx or Parquet file, which may be packed with gzip; or a polars or pandas frame.
    genotype : str, optional
        The column of sequences, if its name is not a usual one.
    loci : list of str, optional
        One column for each locus, in place of `genotype`.
    phenotype, fitness : str, optional
        The column of labels, or that of numbers, if its name is not a usual one.
    numeric : bool
        Whether a table with both labels and a fitness is read by its fitness.
    set : str, optional
        The set, condition or worksheet to read, where there are several.
    alphabet : str, optional
        dna, rna, protein or the letters themselves. By default each locus has those that occur there.
    min_score : float, optional
        Genotypes with a lower score are left out.
    missing : {"refuse", "drop"}
        What becomes of rows that lack a value.
    duplicates : {"refuse", "mean", "drop"}
        What becomes of a genotype with conflicting values.
    rules : MutationRules, optional
        The rules of mutation. Under double strands, rows for the two strands of a genotype are repeats.

    Returns
    -------
    TableMap
        The map. Its provenance has these options, the columns that were used, and a digest of the rows.

    Examples
    --------
    >>> rows = {"condition": ["hot", "hot", "cold"], "genotype": ["AA", "AC", "AA"], "fitness": [0.1, 0.5, 0.9]}
    >>> gp.read_table(pl.DataFrame(rows), set="hot").evaluate("AA")
    '0.1'
    """
    _check_options(
        missing, duplicates, genotype=genotype, phenotype=phenotype, fitness=fitness, set=set, alphabet=alphabet
    )
    loci = _locus_names(loci)
    if (genotype and loci) or (phenotype and fitness):
        raise InputError("name either --genotype or --loci, and either --phenotype or --fitness")
    letters = None if alphabet is None else Alphabet.parse(alphabet)
    min_score = None if min_score is None else checks.as_written("min_score", min_score)

    named = [name for name in (genotype, *loci, phenotype, fitness) if name]
    sheet = read_sheet(source, [*named, *USUAL_NAMES], worksheet=set)
    value, numeric = value_column(sheet, phenotype, fitness, numeric)
    sheet = margins.trimmed(sheet, value)
    columns = Columns(genotype_columns(sheet, genotype, loci, value), value, numeric)
    digits_are_letters = letters is not None and any(map(str.isdigit, letters.letters))
    if len(columns.genotype) == 1 and not digits_are_letters:
        lookalikes.check_not_mutation_names(sheet, columns.genotype[0])
    if sheet.worksheet is None:
        sheet = sets.one_set(sheet, columns.genotype, columns.value, set)
    else:
        sheet = sets.one_set(sheet, columns.genotype, columns.value, None).noting(f"Only the sheet {set!r} was read")
    sheet = _measured(sheet, columns, letters, min_score is not None, missing)
    sheet, table = _mapped(sheet, columns, letters, min_score, duplicates, rules or MutationRules())

    table.description = {
        "source": sheet.origin,
        "genotype": [sheet.name(column) for column in columns.genotype],
        "values": sheet.name(columns.value),
        "numeric": columns.numeric,
        "set": set,
        "alphabet": alphabet,
        "min_score": min_score,
        "missing": missing,
        "duplicates": duplicates,
        "sha256": table.digest(),
        "notes": list(sheet.notes),
    }
    return table
