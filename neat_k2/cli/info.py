"""neat-k2 info"""

from __future__ import annotations

import textwrap
import time
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from neat_k2.errors import LimitError

if TYPE_CHECKING:
    from neat_k2.history.facts import RunInfo
    from neat_k2.runs.run import Run

_WIDTH = 100


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--run", "run_id", type=int, help="A run's id.  [default: the latest]")
@click.option("--genome", type=int, help="Describe the genome with this key instead.")
@click.option("--config", is_flag=True, help="Print the run's config file instead.")
def command(file: Path, run_id: int | None, genome: int | None, config: bool) -> None:
    """Say how a run went, and summarise it."""
    from neat_k2.runs.run import open_run

    with open_run(file, run_id) as run:
        if config:
            click.echo(run.setup.config, nl=False)
            return
        run.check()
        if genome is None and run.generations:
            for line in str(run.verdict).splitlines():
                click.echo(textwrap.fill(line, _WIDTH, subsequent_indent="  "))
            click.echo()
        facts = list(_run_facts(run) if genome is None else _genome_facts(run, genome))
        for name, text in facts:
            click.echo(f"{name:<12} {text}")
        if genome is None and len(run.runs) > 1:
            click.echo("\n".join(["", *_catalog(run)]))


def _run_facts(run: Run) -> Iterator[tuple[str, str]]:
    settings, classes = run.config.genome_config, run.setup.classes
    (info,) = (each for each in run.catalog if each.id == run.id)
    yield "File", f"{run.path} ({run.path.stat().st_size / 1e6:,.1f} MB)"
    yield "Run", f"{run.id} of {len(run.runs)}: {run.status}"
    yield "Started", f"{_when(info.started)}, last written {_when(info.updated)}"
    yield "Classes", f"{classes['genome']}, {classes['reproduction']}"
    flow = "feed-forward" if settings.feed_forward else "recurrent"
    yield "Network", f"inputs {settings.num_inputs}, outputs {settings.num_outputs}, {flow}"
    yield "Seed", "none noted" if run.seed is None else str(run.seed)
    yield "Versions", ", ".join(f"{name} {version}" for name, version in run.versions.items())
    yield "Generations", _span(info)
    if not run.generations:
        return
    last = run.generations[-1]
    yield "Genomes", f"{run.genome_count:,}, {last.population_size:,} in the last generation"
    yield "Species", f"{len(run.species):,}, {len(last.species_sizes):,} in the last generation"
    if run.setup.started_from:
        yield "Began from", f"given genomes: {', '.join(map(str, run.setup.started_from))}"
    if (inputs := run.inputs) is not None:
        yield "Inputs", f"a sample of {len(inputs):,} rows is kept"
    champion = run.info(run.champion_key)
    yield "Champion", f"genome {champion.key}, born in generation {champion.birth}"
    yield from _qualities(run, champion.key)
    if run.best_key != champion.key:
        best = run.best
        yield "Luckiest", f"genome {best.key}, which once scored {best.fitness:.6g}"


def _genome_facts(run: Run, key: int) -> Iterator[tuple[str, str]]:
    info = run.info(key)
    yield "Genome", f"{key} of run {run.id}, species {info.species}"
    yield "Lived", f"generations {info.birth} to {info.last_generation}"
    yield from _qualities(run, key)
    shares = sorted(info.shares.items(), key=lambda item: -item[1])
    yield "Parents", ", ".join(f"{parent} ({share:.0%})" for parent, share in shares) or "none"
    if info.main_parent is not None:
        yield "Changes", f"from {info.main_parent}: {run.changes(key).summary()}"
    yield "Children", f"{len(run.children(key)):,}"


def _qualities(run: Run, key: int) -> Iterator[tuple[str, str]]:
    from neat_k2.draw.fitness_history import in_words

    info, fitness = run.info(key), in_words(run.estimate(key))
    if run.noise:
        scored = [each for _, each in run.evaluations(key)]
        if len(scored) > 1:
            fitness += f" ({len(scored):,} evaluations, {min(scored):.6g} to {max(scored):.6g})"
        else:
            fitness += " (evaluated once)"
    yield "Fitness", fitness
    yield "Size", f"node genes {info.nodes:,}, weights {info.weights:,}"
    if run.setup.kind == "k2":
        yield "Expands to", _expansion(run, key)
    if scores := run.scores(key):
        texts = {n: f"{v:.6g}" if isinstance(v, float) else v for n, v in scores.items()}
        yield "Scores", ", ".join(f"{name} = {text}" for name, text in texts.items())


def _expansion(run: Run, key: int) -> str:
    """A K2 node gene is a matrix, so their number says nothing of the neurons'."""
    from neat_k2.network.wiring import wiring

    try:
        network = wiring(run.genome(key), run.config)
    except LimitError:
        return "too many connections to count"
    hidden = len(network.nodes) - len(network.output_keys)
    return f"hidden neurons {hidden:,}, connections {len(network.weights):,}"


def _span(info: RunInfo) -> str:
    """The generations on record, which start late if recording did."""
    if not info.generations:
        return "none evaluated"
    first = info.first_generation
    return f"{info.generations:,} ({first} to {first + info.generations - 1})"


def _catalog(run: Run) -> Iterator[str]:
    catalog = run.catalog
    spans = ["Generations", *map(_span, catalog)]
    width = max(map(len, spans))
    yield f"  Run  Started           {spans[0]:<{width}}  Status"
    for info, span in zip(catalog, spans[1:], strict=True):
        mark = "*" if info.id == run.id else " "
        line = f"{mark}{info.id:>4}  {_when(info.started)}  {span:<{width}}  {info.status}"
        if info.parent is not None:
            line += f", branched from run {info.parent} after generation {info.branched_after}"
        yield line


def _when(seconds: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(seconds))
