"""A neat-python reporter that measures every generation."""

from __future__ import annotations

from typing import Any

from neat.reporting import BaseReporter

from neat_k2.measures.record import GenerationRecord
from neat_k2.measures.tracker import Tracker


class EvolutionReporter(BaseReporter):  # type: ignore[misc]
    """Measures each generation, prints one line about it and keeps the records in `history`.

        reporter = neat_k2.EvolutionReporter()
        population.add_reporter(reporter)
        population.run(eval_genomes, 300)
        print(reporter.history[-1].diversity)

    `quiet=True` prints nothing. A pickled reporter, as in a checkpoint, has an empty history.
    """

    def __init__(self, *, quiet: bool = False) -> None:
        self.quiet = quiet
        self.history: list[GenerationRecord] = []
        self._tracker = Tracker()
        self._generation = 0

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "history": []}

    @property
    def center(self) -> Any:
        """The center of the latest generation, as a genome; None before the first."""
        return self._tracker.center

    def start_generation(self, generation: int) -> None:
        self._generation = generation

    def post_evaluate(self, config: Any, population: Any, species: Any, best_genome: Any) -> None:
        record = self._tracker.measure(self._generation, population, species, config)
        # A second `run()` after a solution repeats that generation; a restore goes further back.
        while self.history and self.history[-1].generation >= record.generation:
            self.history.pop()
        self.history.append(record)
        if not self.quiet:
            print(_line(record), flush=True)


def _line(record: GenerationRecord) -> str:
    parts = [
        f"gen {record.generation:<4}",
        f"best {_figure(record.best_fitness, 5):<8}",
        f"diversity {_figure(record.diversity):<6}",
        f"leap {_figure(record.leap, 3):<6}",
        f"volatility {_figure(record.volatility, 3):<4}" + " (fixed)" * record.fixed_volatility,
        f"weights {record.mean_weights:<3.0f}",
        f"species {len(record.species_sizes):<2}",
        f"dead {record.dead_share:<3.0%}",
    ]
    if record.non_finite:
        parts.append(f"non-finite {record.non_finite}")
    return "  ".join([*parts, record.reading]).rstrip()


def _figure(value: float | None, digits: int = 4) -> str:
    if value is None:
        return "-"
    return f"{value:.0f}" if 10 ** (digits - 1) <= abs(value) < 1e7 else f"{value:.{digits}g}"
