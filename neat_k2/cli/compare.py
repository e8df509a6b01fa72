"""neat-k2 compare"""

from __future__ import annotations

import glob
from pathlib import Path

import click

from neat_k2.cli.options import output_option

_TABLES = {".md": "markdown", ".csv": "csv", ".tex": "latex"}


@click.command("compare")
@click.argument("runs", nargs=-1, required=True, metavar="[NAME=]FILE...")
@output_option("A chart (.svg, .png, .pdf) or a table (.md, .csv, .tex).  [default: compare.svg]")
@click.option(
    "--x",
    type=click.Choice(["evaluations", "generations", "time"]),
    default="evaluations",
    show_default=True,
    help="What the runs are lined up by.",
)
@click.option("--y", multiple=True, metavar="NAME", help="A measure or score; may be repeated.")
@click.option(
    "--threshold",
    type=float,
    help="The fitness, or the first --y if that is a score, that counts as solved.  "
    "[default: each run's own]",
)
@click.option("--minimize/--maximize", default=None, help="[default: as the runs did]")
def command(
    runs: tuple[str, ...],
    output: Path | None,
    x: str,
    y: tuple[str, ...],
    threshold: float | None,
    minimize: bool | None,
) -> None:
    """Compare runs, or groups of seeds, with medians, intervals and a rank test.

    Each file is a group of all the runs in it. NAME=FILE gathers files into a named group; there,
    FILE may be a pattern.

    \b
    neat-k2 compare k2.k2run stock.k2run -o compare.png
    neat-k2 compare "K2=k2-*.k2run" "stock NEAT=stock-*.k2run" -o table.tex
    neat-k2 compare k2.k2run stock.k2run --y accuracy --x time
    """
    from neat_k2.draw import saving
    from neat_k2.draw.evolution.comparison import Comparison
    from neat_k2.draw.evolution.comparison_chart import chart_of
    from neat_k2.draw.evolution.comparison_table import WRITERS

    target = saving.checked_target(output or "compare.svg")
    comparison = Comparison(_groups(runs), x, y, threshold, minimize)
    if table := _TABLES.get(target.suffix.lower()):
        saving.write(target, WRITERS[table](comparison).encode())
    else:
        saving.save(chart_of(comparison, usual=not y), target)
    # Plain minus signs, which every terminal can show.
    click.echo(f"{WRITERS['markdown'](comparison).replace('−', '-')}\nWrote {target}")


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
