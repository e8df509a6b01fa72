"""neat-k2 network"""

from __future__ import annotations

import re
from pathlib import Path
from typing import Any

import click

from neat_k2.cli.picture_options import whole_numbers
from neat_k2.errors import DrawError, InputError

# Each kind of picture, and the options that it takes.
_KINDS = {
    "graph": ("inputs", "view", "cut", "input_shape"),
    "weights": ("input_shape", "volatility"),
    "activity": ("inputs", "input_shape", "fps"),
    "report-card": (),
    "changes": ("against",),
    "genes": ("node", "max_nodes"),
    "adjacency": ("block",),
    "substrate": ("level",),
}


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
@click.argument("key", type=int, required=False)
@click.option(
    "-o",
    "--output",
    type=click.Path(path_type=Path),
    help="Ends in .svg, .png, .pdf or .dot; .gif or .html for activity.  [default: network.svg]",
)
@click.option("--kind", type=click.Choice(list(_KINDS)), help="The picture.  [default: graph]")
@click.option("--run", "run_id", type=int, help="A run's id.  [default: the latest]")
@click.option("--center", type=int, metavar="GENERATION", help="Draw this generation's center.")
@click.option("--name", "names", multiple=True, metavar="KEY=NAME", help="Name a neuron: -1=speed.")
@click.option("--inputs", metavar="ROWS", help='Inputs, as "0,1" or "0,1;1,1", or a CSV file.')
@click.option("--input-shape", metavar="28x28", callback=whole_numbers, help="Of an input image.")
@click.option("--view", type=click.Choice(["auto", "graph", "layers"]), help="For a large graph.")
@click.option("--cut", type=float, help="Hide weights below this part of the strongest, 0 to 1.")
@click.option("--volatility", is_flag=True, default=None, help="Map step sizes, for weights.")
@click.option("--fps", type=float, help="Frames a second, for activity.  [default: 2]")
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
    center: int | None,
    names: tuple[str, ...],
    **options: Any,
) -> None:
    """Draw one genome's network: the best one's, unless KEY names another.

    \b
    neat-k2 network xor.k2run -o winner.svg
    neat-k2 network xor.k2run 812 --inputs 0,1 -o active.png
    neat-k2 network xor.k2run --inputs "0,0;0,1;1,0;1,1" -o activity.gif
    neat-k2 network xor.k2run --kind changes -o changes.pdf

    The kinds genes, adjacency and substrate are for K2 runs.
    """
    from neat_k2 import draw
    from neat_k2.draw.fitness_history import genome_to_draw
    from neat_k2.runs.run import open_run

    options = {name: value for name, value in options.items() if value is not None}
    kind = kind or _implied_kind(output, options)
    for name in sorted(options.keys() - _KINDS[kind]):
        raise click.UsageError(f"--{name.replace('_', '-')} does not apply to --kind {kind}.")
    if key is not None and center is not None:
        raise click.UsageError("Give a KEY or --center, not both.")
    if kind == "activity" and "inputs" not in options:
        raise click.UsageError('An animation needs --inputs, such as "0,0;0,1" or a CSV file.')
    if "inputs" in options:
        options["inputs"] = _rows(options["inputs"])
    output = output or Path(
        f"{'network' if kind == 'graph' else kind}.{'gif' if kind == 'activity' else 'svg'}"
    )
    with open_run(file, run_id) as run:
        if output.exists() and output.samefile(file):
            raise DrawError(f"{output} is the run file itself. Choose another name.")
        if center is not None:
            genome = run.center(center)
        else:
            genome = genome_to_draw(run, run.best_key if key is None else key)
        options["node_names"] = run.node_names | dict(map(_name, names))
        draw.save(_picture(kind, run, genome, options), output)
    click.echo(f"Wrote {output}")


def _implied_kind(output: Path | None, options: dict[str, Any]) -> str:
    if output and output.suffix.lower() in (".gif", ".html"):
        return "activity"
    return next((kind for kind, takes in _KINDS.items() if options.keys() <= set(takes)), "graph")


def _picture(kind: str, run: Any, genome: Any, options: dict[str, Any]) -> Any:
    from neat_k2 import draw
    from neat_k2.draw.fitness_history import genome_to_draw

    if kind == "report-card":
        if genome.key not in run:
            raise DrawError("A center was never tested, so it has no scores. Give a genome's KEY.")
        peers = run.scores_of(run.members(run.info(genome.key).last_generation))
        peers.pop(genome.key, None)
        return draw.report_card(genome, scores=run.scores(genome.key), peers=peers.values())
    if kind == "changes":
        other = options.pop("against", None)
        if other is None:
            shares = run.shares(genome.key) if genome.key in run else {}
            if not shares:
                raise DrawError("This genome has no parent. Name another with --against KEY.")
            other = max(shares, key=shares.__getitem__)
        return draw.changes(genome_to_draw(run, other), genome, run.config, **options)
    return getattr(draw, "network" if kind == "graph" else kind)(genome, run.config, **options)


def _name(text: str) -> tuple[int, str]:
    if match := re.fullmatch(r"(-?\d+)=(.*)", text, re.DOTALL):
        return int(match[1]), match[2]
    raise click.BadParameter(f"{text!r} is not KEY=NAME, as in -1=speed.", param_hint="--name")


def _rows(given: str) -> list[list[float]]:
    from_file = not re.fullmatch(r"[-+\d.eE,;\s]*", given)
    if from_file and not Path(given).exists():
        raise InputError(f'--inputs {given!r} is neither a file nor numbers, as in "0,1;1,1".')
    text = Path(given).read_text("utf-8-sig", "replace") if from_file else given.replace(";", "\n")
    rows = []
    for number, line in enumerate(text.splitlines(), 1):
        try:
            rows.append([float(word) for word in re.findall(r"[^,;\s]+", line)])
        except ValueError:
            if not from_file or number > 1:  # a file may start with a heading
                raise InputError(f"Row {number} of --inputs is not all numbers.") from None
    return [row for row in rows if row]
