"""neat-k2 compare"""

from __future__ import annotations

import glob
from pathlib import Path

import click

from neat_k2.cli.picture_options import output_option, write_picture


@click.command()
@click.argument("runs", nargs=-1, required=True, metavar="[NAME=]FILE...")
@output_option(".svg, .png or .pdf.  [default: compare.svg]")
@click.option(
    "--x",
    type=click.Choice(["evaluations", "generations"]),
    default="evaluations",
    show_default=True,
    help="What the runs are lined up by.",
)
@click.option(
    "--threshold", type=float, help="The fitness that counts as solved.  [default: each run's own]"
)
def command(runs: tuple[str, ...], output: Path | None, x: str, threshold: float | None) -> None:
    """Compare runs, or groups of seeds, with medians and bands.

    Each file is a group of all the runs in it. NAME=FILE gathers files into a named group; there,
    FILE may be a pattern.

    \b
    neat-k2 compare k2.k2run stock.k2run -o compare.png
    neat-k2 compare "K2=k2-*.k2run" "stock NEAT=stock-*.k2run"
    """
    from neat_k2 import draw

    groups = _groups(runs)
    write_picture(
        lambda: draw.compare(groups, x=x, threshold=threshold), output or Path("compare.svg")
    )


def _groups(arguments: tuple[str, ...]) -> dict[str, list[str]]:
    stems = [Path(argument).stem for argument in set(arguments)]
    groups: dict[str, list[str]] = {}
    for argument in arguments:
        name, _, pattern = argument.partition("=")
        if not pattern or Path(argument).exists():  # such as rate=0.5.k2run
            stem = Path(argument).stem
            name, pattern = stem if stems.count(stem) == 1 else argument, argument
        # A pattern that matches nothing is kept, to be reported as a missing file.
        # Path.glob cannot take an absolute pattern.
        found = [] if Path(pattern).exists() else sorted(glob.glob(pattern))  # noqa: PTH207
        groups[name] = list(dict.fromkeys([*groups.get(name, []), *(found or [pattern])]))
    return groups
