"""The arguments that several commands have in common, and how they write a picture."""

from __future__ import annotations

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

Command = Callable[..., None]


def run_options(command: Command) -> Command:
    """FILE and --run."""
    choose = click.option("--run", "run_id", type=int, help="A run's id.  [default: the latest]")
    return click.argument("file", type=click.Path(path_type=Path))(choose(command))


config_option = click.option(
    "--config",
    "config_file",
    type=click.Path(path_type=Path),
    help="The neat-python config file, which a pickled genome needs.",
)


def output_option(help: str, **more: Any) -> Callable[[Command], Command]:
    """-o, the file to write."""
    return click.option("-o", "--output", type=click.Path(path_type=Path), help=help, **more)


def family_options(command: Command) -> Command:
    """--view and --generations, which choose a genome's relatives."""
    command = click.option(
        "--generations",
        type=click.IntRange(min=0),
        metavar="N",
        help="Only relatives within N generations of descent.",
    )(command)
    return click.option(
        "--view",
        type=click.Choice(["ancestors", "descendants", "both"]),
        help="Which relatives.  [default: ancestors]",
    )(command)


def whole_numbers(_: click.Context, option: click.Parameter, text: str | None) -> Any:
    """Read an option such as 28x28 or 0,3."""
    if text is None:
        return None
    parts = re.split(r"[x×,\s]+", text.strip().lower())
    if not all(map(str.isdecimal, parts)) or (option.name == "block" and len(parts) != 2):
        raise click.BadParameter(f"{text!r} is not of the form {option.metavar}.")
    return tuple(map(int, parts))


def write_picture(make: Callable[[], Any], path: Path) -> None:
    """Draw and save a picture, but first refuse a path that would waste the work."""
    from neat_k2.draw.saving import checked_target, save

    target = checked_target(path)
    click.echo(f"Wrote {save(make(), target)}")
