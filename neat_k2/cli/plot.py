"""neat-k2 plot"""

from __future__ import annotations

import inspect
from pathlib import Path

import click

from neat_k2 import draw, open_run
from neat_k2.cli.options import (
    family_options,
    output_option,
    run_options,
    whole_numbers,
    write_picture,
)

# The name on the command line: the function in neat_k2.draw.
_PICTURES = {
    "overview": "overview",
    "map": "population_map",
    "animation": "population_animation",
    "strip": "strip",
    "centers": "tree_centers",
}


@click.command("plot")
@run_options
@click.argument("picture", type=click.Choice(list(_PICTURES)), required=False, metavar="[PICTURE]")
@output_option(".svg, .png or .pdf; .gif or .html to animate.  [default: FILE-PICTURE.svg]")
@click.option("--genome", "key", type=int, help="strip, centers: a key.  [default: the champion]")
@family_options
@click.option("--panels", type=int, metavar="N", help="strip, centers: the most networks to draw.")
@click.option(
    "--input-shape",
    metavar="28x28",
    callback=whole_numbers,
    help="strip, centers: the inputs as an image.",
)
@click.option("--by", type=click.Choice(["weights", "species"]), help="strip: how to cluster.")
@click.option(
    "--color",
    type=click.Choice(["fitness", "generation", "species"]),
    help="map, animation: what the colours show.",
)
@click.option("--snapshots", type=int, metavar="N", help="map, animation: generations to sample.")
@click.option("--sample", type=int, metavar="N", help="map, animation: genomes to sample.")
def command(
    file: Path, run_id: int | None, picture: str | None, output: Path | None, **options: object
) -> None:
    """Draw a picture of a run's evolution.

    \b
    PICTURE is one of:
      overview   the verdict, fitness, behavior, diversity and species (the default)
      map        the population in weight space, with its center's path
      animation  that map, a generation at a time
      strip      cluster centers from the founder to the winner (or --genome)
      centers    the center of each generation of a family tree
                 (--genome, --view, --generations)

    \b
    neat-k2 plot xor.k2run -o overview.png
    neat-k2 plot xor.k2run strip -o strip.pdf
    neat-k2 plot xor.k2run -o map.gif
    """
    if output and output.suffix.lower() in (".gif", ".html") and picture in (None, "map"):
        picture = "animation"
    picture = picture or "overview"
    function = getattr(draw, _PICTURES[picture])
    given = {name: value for name, value in options.items() if value is not None}
    for option in click.get_current_context().command.params:
        if option.name in given.keys() - inspect.signature(function).parameters:
            raise click.ClickException(
                f"{option.opts[0]} does not apply to the {picture}. See `neat-k2 plot --help`."
            )
    ending = "gif" if picture == "animation" else "svg"
    target = output or Path(f"{file.stem}-{picture}.{ending}")
    with open_run(file, run_id) as run:
        write_picture(lambda: function(run, **given), target)
