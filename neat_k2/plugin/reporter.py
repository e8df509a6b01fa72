"""A neat-python reporter that measures every generation."""

from __future__ import annotations

import textwrap
from collections.abc import Mapping
from typing import Any

import neat
from numpy.typing import ArrayLike

from neat_k2 import host
from neat_k2.encoding.kinds import Config, Genome
from neat_k2.measures.diagnosis import Verdict
from neat_k2.measures.population import center
from neat_k2.measures.record import GenerationRecord
from neat_k2.measures.tracker import Tracker
from neat_k2.plugin.best_genome import keep_best
from neat_k2.plugin.speed_hint import speed_hint

# A finding that still holds is printed again after this many generations.
REMINDER = 25


class EvolutionReporter(Tracker):
    """Measures each generation, prints one line about it and keeps the records in `history`.

        reporter = neat_k2.EvolutionReporter()
        population.add_reporter(reporter)
        population.run(eval_genomes, 300)
        print(reporter.history[-1].diversity, reporter.verdict)

    `inputs` are sample rows on which to measure the networks' behavior. `quiet=True` prints
    nothing. A pickled reporter, as in a checkpoint, keeps only that setting.
    """

    def __init__(self, *, quiet: bool = False, inputs: ArrayLike | None = None) -> None:
        super().__init__(inputs)
        self.quiet = quiet
        self.history: list[GenerationRecord] = []
        self.config: Config | None = None
        self._generation = 0
        self._members: list[Genome] = []
        self._told: dict[str, int] = {}

    def __getstate__(self) -> dict[str, Any]:
        own = ("history", "config", "_members", "_told", *vars(Tracker()))
        return {name: value for name, value in vars(self).items() if name not in own}

    def __setstate__(self, state: dict[str, Any]) -> None:
        EvolutionReporter.__init__(self)
        self.__dict__.update(state)

    @property
    def center(self) -> Any:
        """The center of the latest generation, as a genome; None before the first."""
        return center(self._members, self.config) if self.config else None

    def start_generation(self, generation: int) -> None:
        super().start_generation(generation)
        self._generation = generation

    def post_evaluate(
        self,
        config: Config,
        population: Mapping[int, Genome],
        species: neat.DefaultSpeciesSet,
        best_genome: Genome,
    ) -> None:
        host.repair_species(config, population, species, self._generation)
        keep_best(species, config, population.values())
        record = self.measure(self._generation, population, species, config)
        self.config, self._members = config, list(population.values())
        # A second `run()` after a solution repeats that generation; a restore goes further back.
        while self.history and self.history[-1].generation >= record.generation:
            self.history.pop()
        self.history.append(record)
        if not self.quiet:
            print(_line(record, self.verdict), *self._news(config), sep="\n", flush=True)

    def found_solution(self, config: Config, generation: int, best: Genome) -> None:
        if not self.quiet and self.verdict.state == "unconfirmed":
            advice = "neat_k2.Population, in place of neat.Population, tests a winner again."
            print(_indented(f"{self.verdict.headline} {advice}"), flush=True)

    def _news(self, config: Config) -> list[str]:
        """The findings that have not been printed lately."""
        now, told = self._generation, self._told
        due = [
            f for f in self.verdict.findings if abs(now - told.get(f.cause, -REMINDER)) >= REMINDER
        ]
        told.update({finding.cause: now for finding in due})
        news = list(map(str, due))
        # The speed test takes a moment, so it is made only in generations 1, 2, 4, 8 and so on.
        if "speed" not in told and now.bit_count() == 1:
            seconds = self.history[-1].seconds or 0.0
            if hint := speed_hint(self._members, config, seconds):
                told["speed"] = now
                news.append(hint)
        return list(map(_indented, news))


def _indented(text: str) -> str:
    return textwrap.fill(text, 100, initial_indent="  > ", subsequent_indent="    ")


def _line(record: GenerationRecord, verdict: Verdict) -> str:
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
    if record.noise_share:
        parts.append(f"luck {record.noise_share:<3.0%}")
        parts.append(f"re-tested {_figure(record.estimated_fitness, 5):<8}")
    causes = ", ".join(finding.cause for finding in verdict.findings)
    return "  ".join([*parts, "; ".join(filter(None, [verdict.trend, causes]))]).rstrip()


def _figure(value: float | None, digits: int = 4) -> str:
    if value is None:
        return "-"
    return f"{value:.0f}" if 10 ** (digits - 1) <= abs(value) < 1e7 else f"{value:.{digits}g}"
