"""neat-k2 export"""

from __future__ import annotations

import shutil
import sys
import tempfile
from pathlib import Path

import click

from neat_k2.errors import RunFileError

_ENDINGS = {"measures": ".csv", "pedigree": ".csv", "genome": ".json"}


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
@click.argument("what", type=click.Choice(list(_ENDINGS)), required=False)
@click.option(
    "-o", "--output", type=click.Path(dir_okay=False, path_type=Path), help="[default: print]"
)
@click.option("--run", "run_id", type=int, help="A run's id.  [default: the latest]")
@click.option(
    "--genome", type=int, help="The key of the genome to export.  [default: the champion]"
)
@click.option("--main-parents", is_flag=True, help="One ancestor each, for tools that need trees.")
def command(
    file: Path,
    what: str | None,
    output: Path | None,
    run_id: int | None,
    genome: int | None,
    main_parents: bool,
) -> None:
    """Export measures or the pedigree as CSV, or a genome as JSON.

    \b
    neat-k2 export xor.k2run -o measures.csv
    neat-k2 export xor.k2run pedigree -o family.csv
    neat-k2 export xor.k2run -o winner.json

    Unless you say which, .json means a genome, and .csv the measures or, if the name has that
    word in it, the pedigree. The pedigree is in the ALife standard phylogeny format.
    neat_k2.load_genome reads the JSON.
    """
    from tqdm import tqdm

    from neat_k2.draw.fitness_history import genome_to_draw, in_words
    from neat_k2.history.export import write_measures, write_pedigree
    from neat_k2.runs.run import open_run
    from neat_k2.runs.saved_genome import genome_json

    what = what or _implied(output, genome is not None, main_parents)
    _check(what, output, genome is not None, main_parents)
    # By way of a temporary file, so that a failure leaves an earlier export as it was.
    with (
        open_run(file, run_id) as run,
        tempfile.TemporaryFile("w+", encoding="utf-8", newline="") as text,
    ):
        if output and output.exists() and output.samefile(file):
            raise RunFileError(f"{output} is the run file itself. Choose another name.")
        key = run.champion_key if genome is None else genome  # which refuses an empty run
        estimate = run.estimate(key)
        if what == "genome":
            text.write(genome_json(genome_to_draw(run, key), run.setup))
        elif what == "measures":
            write_measures(run, text)
        else:
            total = len(run.generations)
            births = tqdm(run.births(), total=total, unit="generation", delay=1, disable=None)
            write_pedigree(run, text, births, main_parents=main_parents)
        text.seek(0)
        if output is None:
            shutil.copyfileobj(text, sys.stdout)
            return
        with output.open("w", encoding="utf-8", newline="") as destination:
            shutil.copyfileobj(text, destination)
    click.echo(f"Wrote the {what} to {output}")
    if what == "genome" and estimate.standard_error:
        click.echo(f"Genome {key}'s fitness is an estimate: {in_words(estimate)}.")


def _implied(output: Path | None, has_genome: bool, main_parents: bool) -> str:
    """What the options ask for, or else the output's name."""
    if main_parents or has_genome:
        return "pedigree" if main_parents else "genome"
    if output is None:
        return "measures"
    ending = output.suffix.lower()
    if ending not in _ENDINGS.values():
        raise RunFileError(
            f"Cannot export to {output}: use a name that ends in .json for a genome, which "
            "neat_k2.load_genome reads, or in .csv for the measures or the pedigree."
        )
    named = (table for table in ("measures", "pedigree") if table in output.stem.lower())
    return next(named, "genome" if ending == ".json" else "measures")


def _check(what: str, output: Path | None, has_genome: bool, main_parents: bool) -> None:
    if output and output.suffix.lower() != _ENDINGS[what]:
        raise RunFileError(
            f"Cannot export the {what} to {output}: use a name that ends in {_ENDINGS[what]}."
        )
    if has_genome and what != "genome":
        raise click.UsageError(f"--genome does not apply to the {what}.")
    if main_parents and what != "pedigree":
        raise click.UsageError(f"--main-parents does not apply to the {what}.")
