"""Commands that simulate evolution on a map."""

from typing import Annotated

from typer import Option

import gpscape as gp
from gpscape.cli.options import Out, Seed, Threads, write


def walk(
    map: "gp.Map",
    walks: Annotated[int, Option(help="Walks for each pair of phenotypes.")] = 1000,
    hill_climb: Annotated[bool, Option("--hill-climb", help="Reject mutants that are worse.")] = False,
    source: Annotated[str | None, Option(help="The phenotype to start in.  [default: each]")] = None,
    target: Annotated[str | None, Option(help="The phenotype to reach.  [default: each]")] = None,
    max_steps: Annotated[int, Option(help="Steps after which a walk counts as unfinished.")] = 1_000_000,
    exact: Annotated[bool, Option("--exact", help="Add the exact mean of the random walk.")] = False,
    out: Out = None,
    seed: Seed = None,
    threads: Threads = None,
) -> None:
    """Time random walks or hill climbs between phenotypes, beside Markov theory."""
    import polars as pl

    result = gp.walk(
        map,
        source=source,
        target=target,
        walks=walks,
        hill_climb=hill_climb,
        max_steps=max_steps,
        exact=exact,
        seed=seed,
        threads=threads,
    )
    print(result)
    if out:
        paths = result.paths.with_columns(pl.col("path").cast(pl.List(pl.String)).list.join(" > "))
        write(out, result, {"waiting_times": result.waiting_times, "paths": paths})
