"""`neat-k2 demo`: a whole run, from the first generation to the pictures."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Iterator
from pathlib import Path

import click
import neat

import neat_k2
from neat_k2.encoding.kinds import Genome

CASES = {(0, 0): 0, (0, 1): 1, (1, 0): 1, (1, 1): 0}
NODE_NAMES = {-1: "A", -2: "B", 0: "A xor B"}
GENERATIONS = 300


@click.command("demo")
@click.option(
    "-o",
    "--output",
    "folder",
    type=click.Path(file_okay=False, path_type=Path),
    default="neat-k2-demo",
    show_default=True,
    metavar="FOLDER",
    help="Where to write the run file and its pictures.",
)
@click.option("--seed", default=1, show_default=True, help="Each seed gives another run.")
def command(folder: Path, seed: int) -> None:
    """Evolve a K2 network that solves XOR, and draw where it came from."""
    from neat_k2.viewer import write_report

    folder.mkdir(parents=True, exist_ok=True)
    run_file, chart, report = (
        folder / name for name in ("xor.k2run", "lineage.svg", "report.html")
    )
    config = neat_k2.load_config(Path(__file__).with_suffix(".ini"), seed=seed)
    click.echo(
        f"Evolving {config.pop_size} K2 networks to compute XOR, "
        f"until one has a fitness of {config.fitness_threshold} out of 4.\n"
    )
    with _announce_compiling():
        population = neat_k2.Population(config)
        population.add_reporter(neat_k2.EvolutionReporter())
        with neat_k2.record(population, run_file, node_names=NODE_NAMES):
            winner = population.run(_evaluate, GENERATIONS)

    solved = winner.fitness >= config.fitness_threshold
    outcome = "Solved in generation" if solved else "Still unsolved by generation"
    click.echo(f"\n{outcome} {population.generation}. Genome {winner.key} gives:")
    for (a, b), output in zip(CASES, _outputs(winner, config), strict=True):
        click.echo(f"  {a} xor {b} = {output:.3f}")

    click.echo(f"\nWrote {run_file}: every genome, its parents and each generation's measures")
    with neat_k2.open_run(run_file) as run:
        neat_k2.draw.save(neat_k2.draw.lineage(run), chart)
        click.echo(f"Wrote {chart}: the winner's ancestry")
        write_report(run, report)
        click.echo(f"Wrote {report}: the whole run, to explore in a browser")
    click.echo(_what_to_try(f'"{run_file}"' if " " in str(run_file) else str(run_file)))


def _outputs(genome: Genome, config: neat.Config) -> list[float]:
    network = neat_k2.Network.create(genome, config)
    return [network.activate(inputs)[0] for inputs in CASES]


def _evaluate(genomes: list[tuple[int, Genome]], config: neat.Config) -> None:
    for _, genome in genomes:
        errors = [abs(a - b) for a, b in zip(_outputs(genome, config), CASES.values(), strict=True)]
        genome.fitness = 4 - sum(error**2 for error in errors)
        neat_k2.score(genome, cases_right=sum(error < 0.5 for error in errors), worst=max(errors))


@contextlib.contextmanager
def _announce_compiling() -> Iterator[None]:
    """Explain the pause when numba compiles, which it does only if it finds nothing cached."""
    from numba.core import event

    @functools.cache
    def announce() -> None:
        click.echo("Compiling the network code. This happens once, and takes some seconds.")

    class Listener(event.Listener):
        def on_start(self, event: object) -> None:
            announce()

        def on_end(self, event: object) -> None:
            pass

    with event.install_listener("numba:compile", Listener()):
        yield


def _what_to_try(run_file: str) -> str:
    # Whoever came by `python -m neat_k2` may not have `neat-k2` on the PATH.
    program = click.get_current_context().find_root().info_name
    return f"""
Open the report, or try:
  {program} view {run_file}
  {program} network {run_file} -o winner.svg
  {program} plot {run_file} -o overview.png
  {program} export {run_file} -o winner.py

To do the same in your own neat-python script:
  config = neat_k2.load_config("config-feedforward")
  population = neat_k2.Population(config)
  population.add_reporter(neat_k2.EvolutionReporter())
  neat_k2.record(population, "mine.k2run")"""
