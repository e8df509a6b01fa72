"""neat-k2 export"""

from __future__ import annotations

import shutil
import sys
import tempfile
from pathlib import Path
from typing import TextIO

import click
from tqdm import tqdm

from neat_k2 import deploy
from neat_k2.cli.options import config_option, run_options
from neat_k2.errors import RunFileError
from neat_k2.history.export import write_measures, write_pedigree
from neat_k2.runs.saved_genome import genome_json
from neat_k2.runs.sources import Source, holds_a_run, open_genome

_ENDINGS = {
    "measures": (".csv",),
    "pedigree": (".csv",),
    "genome": (".json",),
    "network": deploy.ENDINGS,
}


@click.command("export")
@run_options
@click.argument("what", type=click.Choice(list(_ENDINGS)), required=False)
@click.option(
    "-o", "--output", type=click.Path(dir_okay=False, path_type=Path), help="[default: print]"
)
@click.option("--genome", "key", type=int, help="A genome's key.  [default: the champion]")
@config_option
@click.option("--main-parents", is_flag=True, help="One ancestor each, for tools that need a tree.")
def command(
    file: Path,
    what: str | None,
    output: Path | None,
    run_id: int | None,
    key: int | None,
    config_file: Path | None,
    main_parents: bool,
) -> None:
    """Export a network as code, a genome as JSON, or a run's tables.

    \b
    neat-k2 export xor.k2run -o player.py       (or .js, .c, .onnx)
    neat-k2 export xor.k2run -o winner.json
    neat-k2 export xor.k2run -o measures.csv
    neat-k2 export xor.k2run pedigree -o family.csv
    neat-k2 export winner.pkl --config config.txt -o player.js

    FILE is a run file, a genome's JSON or pickle, or a checkpoint. The ending says what to export;
    .csv means the measures or, if the name has that word in it, the pedigree. That is in the ALife
    standard phylogeny format.
    """
    what = what or _implied(output, key is not None or not holds_a_run(file), main_parents)
    _check(what, output, key is not None, main_parents)
    with open_genome(file, run_id, key, config_file) as source:
        if output and output.exists() and output.samefile(file):
            raise RunFileError(f"{output} is the file being exported. Choose another name.")
        if output and what == "network":
            names = source.setup.node_names
            deploy.export_network(source.genome, source.config, output, node_names=names)
        else:
            _export_text(what, source, output, main_parents)
        if output is not None:
            click.echo(f"Wrote {_described(what, source)} to {output}")


def _export_text(what: str, source: Source, output: Path | None, main_parents: bool) -> None:
    # By way of a temporary file, so that a failure leaves an earlier export as it was.
    with tempfile.TemporaryFile("w+", encoding="utf-8", newline="") as text:
        _write(what, source, text, main_parents)
        text.seek(0)
        if output is None:
            shutil.copyfileobj(text, sys.stdout)
        else:
            with output.open("w", encoding="utf-8", newline="") as destination:
                shutil.copyfileobj(text, destination)


def _write(what: str, source: Source, text: TextIO, main_parents: bool) -> None:
    if what == "genome":
        text.write(genome_json(source.genome, source.setup))
    elif (run := source.run) is None:
        raise RunFileError(
            f"Only a run file has {what}. `neat-k2 import` makes one of checkpoints."
        )
    elif what == "measures":
        write_measures(run, text)
    else:
        run.check()
        total = len(run.generations)
        births = tqdm(run.births(), total=total, unit="generation", delay=1, disable=None)
        write_pedigree(run, text, births, main_parents=main_parents)


def _described(what: str, source: Source) -> str:
    if what in ("measures", "pedigree"):
        return f"the {what}"
    key = source.genome.key
    fitness = "" if source.run is None else f" (fitness {source.run.estimate(key).in_words()})"
    return f"{'the network of ' * (what == 'network')}genome {key}{fitness}"


def _implied(output: Path | None, one_genome: bool, main_parents: bool) -> str:
    """What the options ask for, or else the output's name."""
    if main_parents:
        return "pedigree"
    if output is None:
        return "genome" if one_genome else "measures"
    fitting = [what for what, endings in _ENDINGS.items() if output.suffix.lower() in endings]
    if not fitting:
        raise RunFileError(
            f"Cannot export to {output}: use a name that ends in .json for a genome, in .py, .js, "
            ".c or .onnx for its network, or in .csv for the measures or the pedigree."
        )
    named = (table for table in ("measures", "pedigree") if table in output.stem.lower())
    return next(named, fitting[0])


def _check(what: str, output: Path | None, has_key: bool, main_parents: bool) -> None:
    endings = " or ".join(_ENDINGS[what])
    if output and output.suffix.lower() not in _ENDINGS[what]:
        raise RunFileError(
            f"Cannot export the {what} to {output}: use a name that ends in {endings}."
        )
    if what == "network" and output is None:
        raise click.UsageError(f"Add -o and a name that ends in {endings}.")
    if has_key and what not in ("genome", "network"):
        raise click.UsageError(f"--genome does not apply to the {what}.")
    if main_parents and what != "pedigree":
        raise click.UsageError(f"--main-parents does not apply to the {what}.")
