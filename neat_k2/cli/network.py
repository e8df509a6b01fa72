"""neat-k2 network"""

from __future__ import annotations

import contextlib
import re
from pathlib import Path
from typing import Any

import click

from neat_k2 import draw, simplify
from neat_k2.cli.options import config_option, output_option, run_options, whole_numbers
from neat_k2.errors import DrawError, InputError, LimitError
from neat_k2.runs.run import Run
from neat_k2.runs.saved_genome import genome_json
from neat_k2.runs.sources import Source, open_genome, with_estimate

# Each kind of picture, and the options that it takes.
_KINDS = {
    "graph": ("inputs", "view", "cut", "input_shape"),
    "weights": ("input_shape", "volatility"),
    "activity": ("inputs", "input_shape", "fps"),
    "importance": ("inputs", "input_shape"),
    "response": ("inputs", "over", "at", "show"),
    "simplified": ("inputs", "tolerance", "view", "cut", "input_shape"),
    "report-card": (),
    "changes": ("against",),
    "genes": ("node", "max_nodes"),
    "adjacency": ("block",),
    "substrate": ("level",),
}
_EXPLAINING = ("importance", "response", "simplified")


@click.command("network")
@run_options
@click.argument("key", type=int, required=False)
@output_option(
    "Ends in .svg, .png, .pdf or .dot; .gif or .html for activity; also .json, the genome "
    "itself, for simplified.  [default: network.svg]"
)
@click.option("--kind", type=click.Choice(list(_KINDS)), help="The picture.  [default: graph]")
@config_option
@click.option("--center", type=int, metavar="GENERATION", help="Draw this generation's center.")
@click.option("--name", "names", multiple=True, metavar="KEY=NAME", help="Name a neuron: -1=speed.")
@click.option("--inputs", metavar="ROWS", help='Inputs, as "0,1" or "0,1;1,1", or a CSV file.')
@click.option("--input-shape", metavar="28x28", callback=whole_numbers, help="Of an input image.")
@click.option("--view", type=click.Choice(["auto", "graph", "layers"]), help="For a large graph.")
@click.option("--cut", type=float, help="Hide weights below this part of the strongest, 0 to 1.")
@click.option("--volatility", is_flag=True, default=None, help="Map step sizes, for weights.")
@click.option("--fps", type=float, help="Frames a second, for activity.  [default: 2]")
@click.option(
    "--over", multiple=True, metavar="INPUT", help="A key or name to vary; once or twice."
)
@click.option("--at", metavar="ROW", help="Where to hold the other inputs.  [default: medians]")
@click.option("--show", type=click.Choice(["action", "outputs"]), help="For response.")
@click.option("--tolerance", type=float, help="How much simplifying may change.  [default: 0.01]")
@click.option("--against", type=int, metavar="KEY", help="For changes.  [default: main parent]")
@click.option("--node", type=int, help="The node gene to start from.  [default: the root]")
@click.option("--max-nodes", type=int, help="The most node genes to draw.  [default: 20]")
@click.option("--block", metavar="ROW,COLUMN", callback=whole_numbers, help="Enlarge a root cell.")
@click.option("--level", type=int, help="The level of the substrate to draw.")
def command(
    file: Path,
    key: int | None,
    output: Path | None,
    kind: str | None,
    run_id: int | None,
    config_file: Path | None,
    center: int | None,
    names: tuple[str, ...],
    **options: Any,
) -> None:
    """Draw or explain one genome: a run's champion unless KEY names another, or a saved one.

    \b
    neat-k2 network xor.k2run -o winner.svg
    neat-k2 network xor.k2run 812 --inputs 0,1 -o active.png
    neat-k2 network xor.k2run --inputs "0,0;0,1;1,0;1,1" -o activity.gif
    neat-k2 network game.k2run --kind importance
    neat-k2 network game.k2run --over speed --over height
    neat-k2 network game.k2run --kind simplified
    neat-k2 network winner.pickle --config config-feedforward

    The kinds importance, response and simplified use the inputs that the run kept, or --inputs.
    The kinds genes, adjacency and substrate are for K2 genomes.
    """
    from neat_k2.draw.saving import checked_target, save, write

    options = {name: value for name, value in options.items() if value not in (None, ())}
    kind = kind or _implied_kind(output, options)
    for name in sorted(options.keys() - _KINDS[kind]):
        raise click.UsageError(f"--{name.replace('_', '-')} does not apply to --kind {kind}.")
    if key is not None and center is not None:
        raise click.UsageError("Give a KEY or --center, not both.")
    if kind == "activity" and "inputs" not in options:
        raise click.UsageError('An animation needs --inputs, such as "0,0;0,1" or a CSV file.')
    for name in options.keys() & {"inputs", "at"}:
        options[name] = _rows(options[name], f"--{name}")
    stem, ending = "network" if kind == "graph" else kind, "gif" if kind == "activity" else "svg"
    output = checked_target(output or f"{stem}.{ending}")
    with open_genome(file, run_id, key, config_file) as source:
        if output.exists() and output.samefile(file):
            raise DrawError(f"{output} is the file that is being read. Choose another name.")
        if center is not None:
            source = source._replace(genome=_run_of(source, "--center").center(center))
        if kind in _EXPLAINING:
            options["inputs"] = options.get("inputs", source.run and source.run.inputs)
            if options["inputs"] is None:
                raise InputError(
                    f"{file} holds no sample of inputs. Give some rows that the network meets in "
                    'your task, as --inputs "0,1;1,1" or --inputs FILE.csv.'
                )
        if kind == "simplified":
            source = source._replace(genome=_simplified(source, options))
        if kind == "simplified" and output.suffix.lower() == ".json":
            write(output, genome_json(source.genome, source.setup).encode())
        else:
            options["node_names"] = source.setup.node_names | dict(map(_name, names))
            save(_picture(kind, source, options), output)
    click.echo(f"Wrote {output}")


def _implied_kind(output: Path | None, options: dict[str, Any]) -> str:
    if output and output.suffix.lower() in (".gif", ".html"):
        return "activity"
    return next((kind for kind, takes in _KINDS.items() if options.keys() <= set(takes)), "graph")


def _simplified(source: Source, options: dict[str, Any]) -> Any:
    """The simpler genome. The options that were for `simplify` are taken out."""
    own = {name: options.pop(name) for name in ("inputs", "tolerance") if name in options}
    simple = simplify(source.genome, source.config, **own)
    with contextlib.suppress(LimitError):  # too many to list
        before, after = (
            sum(gene.enabled for gene in genome.connections.values())  # type: ignore[union-attr]
            for genome in (source.genome, simple)
        )
        click.echo(f"Kept {after:,} of {before:,} connections.")
    return simple


def _picture(kind: str, source: Source, options: dict[str, Any]) -> Any:
    genome = source.genome
    if kind == "report-card":
        if (run := source.run) is None:
            return draw.report_card(genome)
        if genome.key not in run:
            raise DrawError("A center was never tested, so it has no scores. Give a genome's KEY.")
        peers = run.scores_of(run.members(run.info(genome.key).last_generation))
        peers.pop(genome.key, None)
        return draw.report_card(genome, scores=run.scores(genome.key), peers=peers.values())
    if kind == "changes":
        run, other = _run_of(source, "--kind changes"), options.pop("against", None)
        if other is None:
            shares = run.shares(genome.key) if genome.key in run else {}
            if not shares:
                raise DrawError("This genome has no parent. Name another with --against KEY.")
            other = max(shares, key=shares.__getitem__)
        return draw.changes(with_estimate(run, other), genome, source.config, **options)
    if "over" in options:
        options["over"] = [int(w) if re.fullmatch(r"-\d+", w) else w for w in options["over"]]
    picture = getattr(draw, "network" if kind in ("graph", "simplified") else kind)
    return picture(genome, source.config, **options)


def _run_of(source: Source, option: str) -> Run:
    if source.run is None:
        raise DrawError(f"{option} needs a run file, and this file holds only a genome.")
    return source.run


def _name(text: str) -> tuple[int, str]:
    if match := re.fullmatch(r"(-?\d+)=(.*)", text, re.DOTALL):
        return int(match[1]), match[2]
    raise click.BadParameter(f"{text!r} is not KEY=NAME, as in -1=speed.", param_hint="--name")


def _rows(given: str, option: str) -> list[list[float]]:
    from_file = not re.fullmatch(r"[-+\d.eE,;\s]*", given)
    if from_file and not Path(given).exists():
        raise InputError(f'{option} {given!r} is neither a file nor numbers, as in "0,1;1,1".')
    text = Path(given).read_text("utf-8-sig", "replace") if from_file else given.replace(";", "\n")
    rows = []
    for number, line in enumerate(text.splitlines(), 1):
        try:
            rows.append([float(word) for word in re.findall(r"[^,;\s]+", line)])
        except ValueError:
            if not from_file or number > 1:  # a file may start with a heading
                raise InputError(f"Row {number} of {option} is not all numbers.") from None
    return [row for row in rows if row]
