"""Commands that describe how a map is wired."""

from typing import Annotated

from typer import Option

import gpscape as gp
from gpscape.cli.options import Out, Threads, write


def census(map: "gp.Map", out: Out = None, threads: Threads = None) -> None:
    """Find the neutral networks, robustness and evolvability of a map."""
    atlas = gp.census(map, threads=threads)
    print(atlas)
    if out:
        from gpscape.reports.census import chapter

        names = ("phenotypes", "transitions", "components", "distributions")
        write(out, atlas, {name: getattr(atlas, name) for name in names}, chapter(atlas))


def landscape(
    table: "gp.TableMap",
    tolerance: Annotated[float, Option(help="Neighbours this close in fitness lie on one plateau.")] = 0.0,
    threshold: Annotated[float | None, Option(help="Also find the networks of at least this fitness.")] = None,
    out: Out = None,
    threads: Threads = None,
) -> None:
    """Find the peaks of a table of fitness values, and who can climb to them."""
    result = gp.landscape(table, tolerance=tolerance, threads=threads)
    tables = {"summary": result.summary, "peaks": result.peaks}
    if threshold is not None:
        tables["networks"] = result.networks(threshold, threads=threads).components.drop("phenotype", "evolvability")
    print(result)
    if threshold is not None:
        sizes = tables["networks"]["size"]
        print(f"\n{len(sizes):,} networks at fitness {threshold:g} or more; the largest has {sizes[0]:,} genotypes")
    if out:
        write(out, result, tables)
