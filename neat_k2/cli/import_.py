"""neat-k2 import"""

from __future__ import annotations

from pathlib import Path

import click
from tqdm import tqdm

from neat_k2.cli.options import output_option
from neat_k2.runs.importing import import_checkpoints


@click.command("import")
@click.argument("checkpoints", nargs=-1, required=True, type=click.Path(path_type=Path))
@output_option(
    "The run file to make, or to add a run to.", default="imported.k2run", show_default=True
)
def command(checkpoints: tuple[Path, ...], output: Path) -> None:
    """Make a run file from neat-python's checkpoints.

    \b
    neat-k2 import neat-checkpoint-* -o old.k2run
    neat-k2 plot old.k2run

    The checkpoints may be from neat-python 0.92 to 2.1, and must be of one run. No code in them is
    run, and the script that saved them is not needed.
    """
    from neat_k2.draw.style import counted

    files = tqdm(checkpoints, unit="file", delay=1, disable=None)
    whole, scored = import_checkpoints(files, output)
    click.echo(
        f"Wrote {output}: all the genomes of {counted(whole, 'generation')}, "
        f"and all the fitnesses of {scored:,}.\n"
        "Checkpoints do not hold parents, so the run has no family tree."
    )
    if not scored:
        click.echo(
            "These were saved before their generations were evaluated, and without a "
            "neat.StatisticsReporter, so only the elites have a fitness."
        )
