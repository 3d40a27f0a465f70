"""Options and output that commands share."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    import polars as pl

    from gpscape.reports.page import Chapter
    from gpscape.results import Result

_CONNECT_SECONDS = 10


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
Scheduler = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run on the Dask cluster of this scheduler.")]


@contextmanager
def cluster(scheduler: str | None) -> Iterator[Any]:
    """A Dask client, or None without an address."""
    if scheduler is None:
        yield None
        return
    from gpscape import InputError, extras

    distributed = extras.require("distributed", "cluster")
    try:
        client = distributed.Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"no Dask scheduler answers at {scheduler!r} ({error}); give an address such as tcp://HOST:8786"
        ) from None
    with client:
        yield client


def write(out: Path, result: "Result", tables: Mapping[str, "pl.DataFrame"], chapter: "Chapter | None" = None) -> None:
    from gpscape import output

    with output.staged(out) as folder:
        output.write_tables(folder, tables, result.provenance)
        if chapter:
            from gpscape.reports import page

            page.write(folder, "A genotype-phenotype map", [chapter], None)
        names = sorted(file.name for file in folder.iterdir())
    print(f"\nWrote {', '.join(names)} to {out}")
