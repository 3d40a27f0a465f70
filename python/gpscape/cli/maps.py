"""The MAP part of a command line: each kind of map is a subcommand with options of its own."""

import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Option

import gpscape as gp


def _lgp(
    length: Annotated[int, Option(help="Instructions in a program.")] = 4,
    inputs: Annotated[int, Option(help="Input registers.")] = 2,
    registers: Annotated[int, Option(help="Calculation registers.")] = 2,
    operators: Annotated[str, Option(help="Any of AND, OR, NAND, NOR and XOR, with commas.")] = "AND,OR,NAND,NOR",
) -> Any:
    """Linear genetic programs."""
    return gp.LinearGP(length=length, inputs=inputs, registers=registers, operators=operators)


Blocks = Annotated[int, Option(help="Blocks in a genotype.")]
BlockLength = Annotated[int, Option(help="Bits in a block.")]


def _royal_road(blocks: Blocks = 3, block_length: BlockLength = 10) -> Any:
    """Blocks of ones that count in any order."""
    return gp.RoyalRoad(blocks=blocks, block_length=block_length)


def _royal_staircase(blocks: Blocks = 3, block_length: BlockLength = 10) -> Any:
    """Blocks of ones that count from the left."""
    return gp.RoyalStaircase(blocks=blocks, block_length=block_length)


def _labyrinth(file: Annotated[Path | None, typer.Argument(help="A TOML file.")] = None) -> Any:
    """A Terraced Labyrinth; without a file, the paper's example."""
    return gp.Labyrinth.read(file) if file else gp.Labyrinth.example()


_MAPS: dict[str, Callable[..., Any]] = {
    "lgp": _lgp,
    "royal-road": _royal_road,
    "royal-staircase": _royal_staircase,
    "labyrinth": _labyrinth,
}


def _joined(build: Callable[..., Any], job: Callable[..., None]) -> Callable[..., None]:
    """One function that takes the options of both, builds the map and hands it to `job`."""
    of_map = inspect.signature(build).parameters
    _, *of_job = inspect.signature(job).parameters.values()

    def command(**options: Any) -> None:
        map = build(**{name: options.pop(name) for name in of_map})
        job(map, **options)

    parameters = [parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in (*of_map.values(), *of_job)]
    command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return command


def map_command(job: Callable[..., None]) -> typer.Typer:
    """A command that runs `job`, whose first parameter is a map, on any kind of map."""
    group = typer.Typer(help=job.__doc__, no_args_is_help=True, subcommand_metavar="MAP [OPTIONS]")
    for name, build in _MAPS.items():
        group.command(name, help=build.__doc__)(_joined(build, job))
    return group
