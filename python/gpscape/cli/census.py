"""Commands that describe how a map is wired."""

import gpscape as gp
from gpscape.cli.options import Out, Threads, write


def census(map: "gp.Map", out: Out = None, threads: Threads = None) -> None:
    """Find the neutral networks, robustness and evolvability of a map."""
    atlas = gp.census(map, threads=threads)
    print(atlas)
    if out:
        names = ("phenotypes", "transitions", "components", "distributions")
        write(out, atlas, {name: getattr(atlas, name) for name in names})
