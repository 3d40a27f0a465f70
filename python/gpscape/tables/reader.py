"""Choosing a table's columns, and dealing with the rows that are missing a value or are repeated."""

import math
from dataclasses import replace
from numbers import Real
from typing import Any, Literal

import numpy as np
import polars as pl

from gpscape import checks
from gpscape._core import InputError
from gpscape.arrays import Floats, Letters
from gpscape.maps.labels import Coder
from gpscape.maps.table import TableMap
from gpscape.space import Space
from gpscape.tables.sequences import spell
from gpscape.tables.sheet import Sheet, read_sheet

_GENOTYPE = ("genotype", "sequence", "sequences", "mutated_sequence")
_PHENOTYPE = ("phenotype", "label", "structure")
_FITNESS = ("fitness", "score", "dms_score")
_SETS = ("genotypeset", "genotype_set")


def _columns(
    sheet: Sheet,
    genotype: str | None,
    loci: list[str] | None,
    phenotype: str | None,
    fitness: str | None,
    numeric: bool,
) -> tuple[list[str], str, bool]:
    """The genotype's columns, the value's column, and whether that is a fitness."""
    if (genotype and loci) or (phenotype and fitness):
        raise InputError("name either --genotype or --loci, and either --phenotype or --fitness")
    if phenotype or fitness:
        value, numeric = sheet.named(phenotype or fitness or "", "phenotype" if phenotype else "fitness"), not phenotype
    elif not numeric and (label := sheet.find(_SETS, "phenotype") or sheet.find(_PHENOTYPE, "phenotype")):
        value = label
    elif score := sheet.find(_FITNESS, "fitness"):
        value, numeric = score, True
    else:
        raise InputError(
            f"{sheet.origin}: name the column of values with --fitness or --phenotype; there are {sheet.names}"
        )
    if loci:
        return [sheet.named(name, "loci") for name in loci], value, numeric
    if sequence := sheet.named(genotype, "genotype") if genotype else sheet.find(_GENOTYPE, "genotype"):
        return [sequence], value, numeric
    others = [str(at) for at, name in enumerate(sheet.names) if str(at) != value and name]
    single = [sheet.frame[column].cast(pl.String).str.len_chars().max() == 1 for column in others]
    if not others or (len(others) > 1 and not all(single)):
        raise InputError(
            f"{sheet.origin}: name the genotype's columns with --genotype or --loci; there are {sheet.names}"
        )
    return others, value, numeric


def _built(space: Space, letters: Letters, values: pl.Series | Floats) -> TableMap:
    if isinstance(values, pl.Series):
        coder = Coder(len(values))
        coder.add(values)
        return TableMap(space, letters, *coder.finish())
    levels, codes = np.unique(values + 0.0, return_inverse=True)
    return TableMap(space, letters, codes.astype(np.uint32), pl.Series("phenotype", levels).cast(pl.String), levels)


def _merged(
    sheet: Sheet, space: Space, letters: Letters, values: pl.Series | Floats, rule: str
) -> tuple[TableMap, list[str]]:
    """The map with one row for each genotype, and notes on what became of the others."""
    rows = pl.DataFrame({"genotype": space.format(letters), "value": values}).with_row_index("row")
    groups = rows.group_by("genotype", maintain_order=True).agg("row", "value")
    conflicts = pl.col("value").list.n_unique() > 1
    clashing, notes = groups.filter(conflicts), []
    if len(clashing) and (rule == "refuse" or (rule == "mean" and isinstance(values, pl.Series))):
        text, places, found = clashing.row(0)
        other = next(at for at, value in enumerate(found) if value != found[0])
        remedy = "--duplicates drop" if isinstance(values, pl.Series) else "--duplicates mean or --duplicates drop"
        reason = f"{text[:40]!r} has the value {found[other]!r}, but {found[0]!r} on {sheet.place(places[0])}"
        raise sheet.fault(places[other], f"{reason}; correct it, or use {remedy}")
    if rule == "drop" and len(clashing):
        groups, notes = groups.filter(~conflicts), [f"{len(clashing):,} genotypes with conflicting values were dropped"]
        if groups.is_empty():
            raise InputError(f"{sheet.origin}: every genotype has conflicting values")
    if repeats := int((groups["row"].list.len() - 1).sum()):
        notes.append(f"{repeats:,} repeated rows were merged" + (" into their means" if rule == "mean" else ""))
    first = groups["row"].list.first().to_numpy()
    if isinstance(values, pl.Series):
        return _built(space, letters[first], values.gather(first)), notes
    means = groups.select(
        pl.when(conflicts).then(pl.col("value").list.sort().list.mean()).otherwise(pl.col("value").list.first())
    )
    return _built(space, letters[first], means.to_series().to_numpy()), notes


def read_table(
    source: Any,
    *,
    genotype: str | None = None,
    loci: list[str] | str | None = None,
    phenotype: str | None = None,
    fitness: str | None = None,
    numeric: bool = False,
    alphabet: str | None = None,
    min_score: float | None = None,
    missing: Literal["refuse", "drop"] = "refuse",
    duplicates: Literal["refuse", "mean", "drop"] = "refuse",
) -> TableMap:
    """Reads a CSV, TSV or Parquet file, or a data frame. Genotypes that it does not list are undefined.

    `genotype` or `loci`, and `phenotype` or `fitness`, name columns whose names are not the usual ones. A table with
    both labels and a fitness is read by its labels, unless `numeric`. `alphabet` is dna, rna, protein or the letters
    themselves; by default each locus has those that occur there. Rows below `min_score` are left out.
    """
    for name, rule, choices in (
        ("missing", missing, ["refuse", "drop"]),
        ("duplicates", duplicates, ["refuse", "mean", "drop"]),
    ):
        if rule not in choices:
            raise checks.unknown(f"value of {name}", rule, choices)
    if not isinstance(alphabet, str | None):
        raise InputError(f"alphabet must be dna, rna, protein or a string of letters, not {alphabet!r}")
    loci = loci.split(",") if isinstance(loci, str) else loci
    named = [name for name in (genotype, *(loci or ()), phenotype, fitness) if name]
    sheet = read_sheet(source, [*named, *_GENOTYPE, *_PHENOTYPE, *_FITNESS, *_SETS])
    columns, value, numeric = _columns(sheet, genotype, loci, phenotype, fitness, numeric)
    score, notes = value if numeric else None, []
    if min_score is not None:
        score = score or sheet.find(_FITNESS, "fitness")
        if score is None or not isinstance(min_score, Real) or math.isnan(min_score):
            raise InputError(f"{sheet.origin}: --min-score needs a number, and a column named Score or fitness")
    cells = sheet.frame
    if score is not None:
        sheet = replace(sheet, frame=cells.with_columns(number=pl.Series(sheet.numbers(score), nan_to_null=True)))
    needed = {column: column for column in (*columns, value)} | ({score: "number"} if score else {})
    if any(sheet.frame[column].has_nulls() for column in needed.values()):
        gaps = sheet.frame.select(pl.any_horizontal(pl.col(*needed.values()).is_null())).to_series()
        if missing == "refuse":
            at = gaps.arg_true()[0]
            column = next(column for column, read in needed.items() if sheet.frame[read][at] is None)
            problem = "is empty" if cells[column][at] is None else f"is {cells[column][at]!r}, not a finite number"
            raise sheet.fault(at, f"{sheet.name(column)!r} {problem}; correct it, or use --missing drop")
        sheet, notes = sheet.filter(~gaps), [f"{gaps.sum():,} rows with a missing value were dropped"]
    if sheet.frame.is_empty():
        raise InputError(f"{sheet.origin}: every row has a missing value")

    # The alphabets come from all rows, so that a threshold does not change what robustness is a share of.
    space, letters = spell(sheet, columns, alphabet)
    if min_score is not None:
        kept = sheet.frame["number"].to_numpy() >= min_score
        if not kept.any():
            raise InputError(f"{sheet.origin}: no row has a score of {min_score:g} or more; lower --min-score")
        sheet, letters = sheet.filter(kept), letters[kept]
        notes.append(f"{np.count_nonzero(~kept):,} rows below the score {min_score:g} were left out")
    values = sheet.frame["number"].to_numpy() if numeric else sheet.frame[value]
    table = _built(space, letters, values)
    if table.has_repeats and value != sheet.find(_SETS, "phenotype"):
        table, merges = _merged(sheet, space, letters, values, duplicates)
        notes += merges
    elif repeats := len(letters) - table.rows:
        notes.append(f"{repeats:,} repeated rows were merged")
    table.description = {"source": sheet.origin, "values": sheet.name(value), "notes": notes}
    return table
