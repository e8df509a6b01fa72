"""neat-k2 info"""

from __future__ import annotations

import textwrap
import time
from collections.abc import Iterator
from pathlib import Path

import click

from neat_k2.cli.options import run_options
from neat_k2.encoding.kinds import Config, Genome, is_k2
from neat_k2.errors import LimitError
from neat_k2.history.facts import RunInfo
from neat_k2.network.wiring import wiring
from neat_k2.plugin.scores import scores_of
from neat_k2.runs.run import Run, open_run
from neat_k2.runs.sources import Source, holds_a_run, open_genome

_WIDTH = 100
_PRINT = "-"  # what a bare --config stands for


@click.command("info")
@run_options
@click.option("--genome", type=int, help="Describe the genome with this key instead.")
@click.option(
    "--config",
    is_flag=False,
    flag_value=_PRINT,
    metavar="[FILE]",
    help="For a pickled genome, its config file. With no FILE, print the config instead.",
)
def command(file: Path, run_id: int | None, genome: int | None, config: str | None) -> None:
    """Say how a run went, or describe a saved genome.

    FILE is a run file, a genome's JSON or pickle, or a checkpoint.
    """
    config_file = None if config in (None, _PRINT) else Path(config or "")
    if config_file or not holds_a_run(file):
        with open_genome(file, run_id, genome, config_file) as source:
            text = source.setup.config if config == _PRINT else _table(_saved_facts(file, source))
    else:
        with open_run(file, run_id) as run:
            run.check()
            if config:
                text = run.setup.config
            else:
                text = _summary(run) if genome is None else _table(_genome_facts(run, genome))
    click.echo(text.rstrip())


def _summary(run: Run) -> str:
    lines = str(run.verdict).splitlines()
    verdict = "\n".join(textwrap.fill(line, _WIDTH, subsequent_indent="  ") for line in lines)
    catalog = ["\n".join(_catalog(run))] if len(run.runs) > 1 else []
    return "\n\n".join([verdict, _table(_run_facts(run)), *catalog])


def _table(facts: Iterator[tuple[str, str]]) -> str:
    return "\n".join(f"{name:<12} {text}" for name, text in facts)


def _saved_facts(file: Path, source: Source) -> Iterator[tuple[str, str]]:
    genome = source.genome
    yield "File", str(file)
    yield "Genome", f"{genome.key}, a {source.setup.classes['genome']}"
    yield "Network", _pins(source.config)
    yield "Fitness", "none" if genome.fitness is None else f"{genome.fitness:.6g}"
    yield from _make_up(genome, source.config)


def _pins(config: Config) -> str:
    settings = config.genome_config
    flow = "feed-forward" if settings.feed_forward else "recurrent"
    return f"inputs {settings.num_inputs}, outputs {settings.num_outputs}, {flow}"


def _run_facts(run: Run) -> Iterator[tuple[str, str]]:
    classes = run.setup.classes
    (info,) = (each for each in run.catalog if each.id == run.id)
    yield "File", f"{run.path} ({run.path.stat().st_size / 1e6:,.1f} MB)"
    yield "Run", f"{run.id} of {len(run.runs)}: {run.status}"
    yield "Started", f"{_when(info.started)}, last written {_when(info.updated)}"
    yield "Classes", f"{classes['genome']}, {classes['reproduction']}"
    yield "Network", _pins(run.config)
    yield "Seed", "none noted" if run.seed is None else str(run.seed)
    if run.setup.imported:
        yield "Imported", "from checkpoints, so parents and most genomes are unknown"
    else:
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
    lack = "unknown" if run.setup.imported else "none"
    yield "Parents", ", ".join(f"{parent} ({share:.0%})" for parent, share in shares) or lack
    if info.main_parent is not None:
        yield "Changes", f"from {info.main_parent}: {run.changes(key).summary()}"
    yield "Children", f"{len(run.children(key)):,}"


def _qualities(run: Run, key: int) -> Iterator[tuple[str, str]]:
    fitness = run.estimate(key).in_words()
    if run.noise:
        scored = [each for _, each in run.evaluations(key)]
        if len(scored) > 1:
            fitness += f" ({len(scored):,} evaluations, {min(scored):.6g} to {max(scored):.6g})"
        else:
            fitness += " (evaluated once)"
    yield "Fitness", fitness
    yield from _make_up(run.genome(key), run.config)


def _make_up(genome: Genome, config: Config) -> Iterator[tuple[str, str]]:
    yield "Size", "node genes {:,}, weights {:,}".format(*genome.size())
    if is_k2(genome):
        yield "Expands to", _expansion(genome, config)
    if scores := scores_of(genome):
        texts = {n: f"{v:.6g}" if isinstance(v, float) else v for n, v in scores.items()}
        yield "Scores", ", ".join(f"{name} = {text}" for name, text in texts.items())


def _expansion(genome: Genome, config: Config) -> str:
    """A K2 node gene is a matrix, so their number says nothing of the neurons'."""
    try:
        network = wiring(genome, config)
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
