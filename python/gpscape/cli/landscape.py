"""The command that analyses a landscape."""

from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Option

import gpscape as gp
from gpscape._runtime.printable import printable
from gpscape.cli.options import Out, Threads, check_out, write

if TYPE_CHECKING:
    import polars as pl

_MOST_GENOTYPES_BY_DEFAULT = 1_000_000


def _networks(result: "gp.Landscape", threshold: float, threads: int | None) -> "pl.DataFrame":
    networks = result.networks(threshold, threads=threads).components.drop("phenotype", "evolvability")
    better = "less" if result.provenance["minimise"] else "more"
    largest = networks["size"][0]
    print(f"\n{networks.height:,} networks at fitness {threshold:g} or {better}; the largest has {largest:,} genotypes")
    return networks


def _paths(paths: "gp.RisingPaths") -> "pl.DataFrame":
    """One row for each genotype of each path."""
    print(f"\n{paths}")
    return paths.likeliest.with_row_index("path", 1).explode("genotypes", "fitness").rename({"genotypes": "genotype"})


def _weak_mutation(result: "gp.Landscape", population: int, substitutions: list[int]) -> "pl.DataFrame":
    shares = result.weak_mutation(population, substitutions)
    print(f"\nMean fitness of a population of {population:,} under weak mutation")
    for name in shares.columns[2:]:
        print(f"  {name.replace('_', ' ')}: {shares[name].dot(shares['fitness']):.6g}")
    return shares


def _tables(result: "gp.Landscape", genotypes: bool | None) -> dict[str, "pl.DataFrame"]:
    """Those that apply to this landscape."""
    names = ["summary", "peaks", "walks", "epistasis", "variance_by_order"]
    if genotypes or (genotypes is None and result.summary["genotypes"][0] <= _MOST_GENOTYPES_BY_DEFAULT):
        names.append("genotypes")
    tables = {}
    for name in names:
        try:
            tables[name] = getattr(result, name)
        except gp.TooLargeError:
            raise
        except gp.InputError:
            continue
    return tables


def _of_all_sets(tables: dict[str, dict[str, "pl.DataFrame"]]) -> dict[str, "pl.DataFrame"]:
    import polars as pl

    parts: dict[str, list[pl.DataFrame]] = {}
    for set_name, of_set in tables.items():
        for name, table in of_set.items():
            parts.setdefault(name, []).append(table.select(pl.lit(set_name, pl.String).alias("set"), pl.all()))
    return {name: pl.concat(of_sets, how="vertical_relaxed") for name, of_sets in parts.items()}


def landscape(
    map: "gp.Map | dict[str, gp.Map]",
    tolerance: Annotated[float, Option(help="A peak must stand more than this above its way to a higher one.")] = 0.0,
    start: Annotated[str | None, Option(metavar="GENOTYPE", help="Where walks begin.  [default: anywhere]")] = None,
    target: Annotated[str | None, Option(metavar="GENOTYPE", help="Where paths end.  [default: the summit]")] = None,
    rule: Annotated[Literal["greedy", "uniform", "sswm"], Option(help="The walks that rank paths.")] = "uniform",
    population: Annotated[int | None, Option(help="Also follow so many individuals under weak mutation.")] = None,
    substitutions: Annotated[list[int] | None, Option(help="Find that population after so many. Repeatable.")] = None,
    threshold: Annotated[float | None, Option(help="Also find the networks of at least this fitness.")] = None,
    genotypes: Annotated[bool | None, Option(help="Write a row for each genotype.  [default: up to a million]")] = None,
    minimise: Annotated[bool, Option("--minimise", help="Lower values are better.")] = False,
    out: Out = None,
    threads: Threads = None,
) -> None:
    """Find the peaks, ruggedness and adaptive walks of a landscape. A FILE alone is read as a table."""
    if target is not None and start is None:
        raise gp.InputError("paths to a --target need a --start")
    if substitutions and population is None:
        raise gp.InputError("--substitutions needs the size of a --population")
    asked = {"networks": threshold, "paths": start, "weak_mutation": population}
    check_out(out, ["summary", "peaks", "walks", *(name for name in asked if asked[name] is not None)])

    def analyse(map: "gp.Map") -> tuple["gp.Landscape", dict[str, "pl.DataFrame"]]:
        result = gp.landscape(map, tolerance=tolerance, start=start, minimise=minimise, threads=threads)
        print(result)
        tables = _tables(result, genotypes) if out else {}
        if start is not None:
            tables["paths"] = _paths(result.paths(start, target, rule=rule))
        if population is not None:
            tables["weak_mutation"] = _weak_mutation(result, population, substitutions or [])
        if threshold is not None:
            tables["networks"] = _networks(result, threshold, threads)
        return result, tables

    if isinstance(map, dict):
        provenance: dict[str, Any] = {"gpscape": gp.__version__, "sets": {}}
        by_set = {}
        for name, of_set in map.items():
            print(f"\nSet {printable(name)}")
            result, by_set[name] = analyse(of_set)
            provenance["sets"][name] = result.provenance
        tables = _of_all_sets(by_set)
    else:
        result, tables = analyse(map)
        provenance = result.provenance
    if out:
        options = {"target": target, "rule": rule, "population": population, "threshold": threshold}
        write(out, provenance | options, tables)
