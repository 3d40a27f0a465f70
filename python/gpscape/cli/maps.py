"""The MAP part of a command line: each kind of map is a subcommand with options of its own."""

import inspect
from collections.abc import Callable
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


_MAPS: dict[str, Callable[..., Any]] = {"lgp": _lgp}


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
