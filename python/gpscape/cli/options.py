"""Options and output that commands share."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    import polars as pl

    from gpscape.reports.page import Chapter
    from gpscape.results import Result


def _writable(folder: Path | None) -> Path | None:
    if folder is not None:
        from gpscape.output import check_folder

        check_folder(folder)
    return folder


Out = Annotated[
    Path | None, typer.Option(metavar="DIR", callback=_writable, help="Write the results into this folder.")
]
Threads = Annotated[int | None, typer.Option(help="Threads to use.  [default: all cores]")]
Seed = Annotated[int | None, typer.Option(help="Seed of the random draws.  [default: a new one, which is shown]")]


def write(out: Path, result: "Result", tables: Mapping[str, "pl.DataFrame"], chapter: "Chapter | None" = None) -> None:
    from gpscape import output

    with output.staged(out) as folder:
        output.write_tables(folder, tables, result.provenance)
        if chapter:
            from gpscape.reports import page

            page.write(folder, "A genotype-phenotype map", [chapter], None)
        names = sorted(file.name for file in folder.iterdir())
    print(f"\nWrote {', '.join(names)} to {out}")
