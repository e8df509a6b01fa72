"""neat-k2 lineage"""

from __future__ import annotations

from pathlib import Path

import click

from neat_k2 import draw, open_run
from neat_k2.cli.options import family_options, output_option, run_options, write_picture


@click.command("lineage")
@run_options
@click.argument("key", type=int, required=False)
@output_option(".svg, .png, .pdf or .dot.  [default: FILE-lineage.svg]")
@family_options
@click.option("--rows", type=int, metavar="N", help="The most rows to fill.  [default: 12]")
@click.option("--width", type=int, metavar="N", help="Boxes beside the main line.  [default: 3]")
@click.option("--full", is_flag=True, help="Draw every relative, and fold nothing.")
def command(
    file: Path, run_id: int | None, output: Path | None, full: bool, **options: int | str | None
) -> None:
    """Draw a genome's family tree: the champion's, unless KEY names another.

    With no KEY, the descendants are those of the champion's founder.

    \b
    neat-k2 lineage xor.k2run -o lineage.svg
    neat-k2 lineage xor.k2run 812 --view both -o family.pdf
    neat-k2 lineage xor.k2run --full --generations 6 -o recent.png
    """
    given = {name: value for name, value in options.items() if value is not None}
    if full and given.keys() & {"rows", "width"}:
        raise click.ClickException("--full draws everything, so it takes no --rows or --width.")
    with open_run(file, run_id) as run:
        target = output or Path(f"{file.stem}-lineage.svg")
        write_picture(lambda: draw.lineage(run, full=full, **given), target)
