"""A population that is not fooled by luck."""

from __future__ import annotations

import contextlib
import copy
import random
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import neat
from numpy.typing import ArrayLike

from neat_k2 import host
from neat_k2.encoding.genes import Floats
from neat_k2.encoding.kinds import Config
from neat_k2.errors import GenomeError
from neat_k2.measures.estimate import Estimate
from neat_k2.measures.fitness import merit
from neat_k2.network.input_log import log_of, seen_inputs
from neat_k2.network.inputs import as_rows, thinned
from neat_k2.network.network import Network
from neat_k2.plugin import scores
from neat_k2.plugin.best_genome import fittest, keep_best
from neat_k2.plugin.contest import Contest
from neat_k2.plugin.memory import remembered
from neat_k2.plugin.reproduction import favorites
from neat_k2.plugin.start import start_from

FitnessFunction = Callable[[list[tuple[int, Any]], Any], object]
Retests = dict[int, list[float]]

RETEST_FRACTION = 0.1
MAX_ROWS, MAX_VALUES = 1000, 2**21  # of the user's sample of inputs, which checkpoints hold
# Copies are evaluated under keys from here up, which no run's own genomes reach.
FIRST_SPARE_KEY = 2**30
# With no elites nothing is evaluated twice, so in these generations the last one's two best are.
PROBED_GENERATIONS = frozenset(2**power for power in range(20))


class Population(neat.Population):  # type: ignore[misc]
    """A `neat.Population` whose winner is as good as it claims.

        population = neat_k2.Population(config)
        winner = population.run(eval_genomes, 300)
        print(winner.fitness, "±", winner.standard_error)

    If a genome always gets the same fitness, the run is that of `neat.Population`. If not, a tenth
    of each generation's places go to copies of the most promising genomes. The run then stops at
    the threshold only when those re-tests support it, and returns the genome that they show best.

    `start` takes saved genomes to begin from. `inputs` takes sample rows for K2's breeding, which
    needs them only if the networks run somewhere that it cannot see.
    """

    best_genome: Any

    #: The keys of the copies of the `start` genomes.
    started_from: frozenset[int] = frozenset()

    def __init__(
        self,
        config: Config,
        initial_state: Any = None,
        seed: int | None = None,
        *,
        start: Iterable[Any] | None = None,
        inputs: ArrayLike | None = None,
    ) -> None:
        if start is not None and initial_state is not None:
            raise GenomeError("Pass either start or initial_state, not both.")
        super().__init__(config, initial_state, seed)
        if inputs is not None:
            rows = as_rows(inputs, config.genome_config.num_inputs, None)
            self._inputs[:] = [thinned(rows, min(MAX_ROWS, MAX_VALUES // rows.shape[1]))]
        if start is not None:
            self.started_from = start_from(self, start)
        self._contest  # noqa: B018 - from now on, a checkpoint shows that it is of this class

    @property
    def champion(self) -> tuple[Any, Estimate] | None:
        """The genome that `run` would return now, and the estimate of its fitness."""
        if found := self._contest.champion():
            genome, merits = found
            return genome, merits._replace(fitness=host.direction(self.config) * merits.fitness)
        if self.best_genome is None:
            return None
        error = 0.0 if self._contest.repeatable else None
        return self.best_genome, Estimate(self.best_genome.fitness, error, 1)

    def run(self, fitness_function: FitnessFunction, n: int | None = None) -> Any:
        """Evolve for `n` generations, or until the threshold is truly met; return the champion."""
        endless = self.config.no_fitness_termination
        if endless and n is None:
            raise RuntimeError("With no_fitness_termination, pass run a number of generations.")
        host.prepare_to_run(self)
        done = 0
        try:
            while n is None or done < n:
                done += 1
                self.reporters.start_generation(self.generation)
                self._evaluate(fitness_function)
                if not endless and self._is_solved():
                    self.reporters.found_solution(self.config, self.generation, self.crown())
                    break
                host.breed(self, self.next_size)
        finally:
            self.crown()  # for `best_genome` after Ctrl-C too
        if endless:
            self.reporters.found_solution(self.config, self.generation, self.best_genome)
        return self.best_genome

    @property
    def next_size(self) -> int:
        """How many genomes to breed, so that with the re-tests there are `pop_size`."""
        size: int = self.config.pop_size
        return size - self._retest_places()

    @property
    def _contest(self) -> Contest:
        return remembered(self.species, "contest", Contest)

    @property
    def _inputs(self) -> list[Floats]:
        """The user's sample of inputs, if any."""
        return remembered(self.species, "inputs", list)

    def _retest_places(self) -> int:
        size: int = self.config.pop_size
        return max(1, round(RETEST_FRACTION * size)) if self._contest.lucky and size > 3 else 0

    def _evaluate(self, fitness_function: FitnessFunction) -> None:
        contest, config, members = self._contest, self.config, list(self.population.values())
        if contest.lucky:
            again = contest.plan(min(self._retest_places(), config.pop_size - len(members)))
            for genome in members:  # or a function that adds to the fitness would inflate elites
                genome.fitness = None
        else:
            probing = not contest.repeatable and self.generation in PROBED_GENERATIONS
            no_elites = all(genome.fitness is None for genome in members)
            again = contest.last_best if probing and no_elites else []
        record = self.best_genome and self.best_genome.fitness
        try:
            retests = self._test(fitness_function, members, again)
        except BaseException:
            if self.best_genome:  # it may be an elite whose fitness has just been reset
                self.best_genome.fitness = record
            raise
        if self._inputs and not seen_inputs(config):
            for genome in members:
                if log_of(config, genome) is not None:
                    Network.create(genome, config).activate_batch(*self._inputs)
        best = fittest(members, config)
        self._observe(retests)
        if not (contest.lucky or contest.repeatable) and self._meets_threshold():
            retests = self._confirm(fitness_function, retests)
        self.best_genome = fittest([self.best_genome, best], config)
        keep_best(self.species, config, members)
        for reporter in host.reporters_of(self.reporters):
            if hasattr(reporter, "post_retest"):
                reporter.post_retest(config, retests, self.champion)
        self.reporters.post_evaluate(config, self.population, self.species, best)

    def _test(
        self, fitness_function: FitnessFunction, members: Sequence[Any], again: Sequence[Any]
    ) -> Retests:
        """One call of the user's function, for the members and a copy of each of `again`."""
        entries, copies = [(genome.key, genome) for genome in members], []
        for number, genome in enumerate(again):
            twin = _twin(genome)
            twin.key = FIRST_SPARE_KEY + (self.generation * len(again) + number) % FIRST_SPARE_KEY
            twin.fitness = None
            copies.append((genome.key, twin))
            # Spread out, so that in a game between neighbours the copies do not meet each other.
            entries.insert((number + 1) * len(members) // len(again) + number, (twin.key, twin))
        with scores.collecting():
            fitness_function(list(entries), self.config)
        if missing := [key for key, genome in entries if genome.fitness is None]:
            raise RuntimeError(
                f"Fitness not assigned to genome {missing[0]}. The fitness function must set "
                "`genome.fitness` for every genome in the list that it is given."
            )
        retests: Retests = {}
        for key, twin in copies:
            retests.setdefault(key, []).append(float(twin.fitness))
        return retests

    def _observe(self, retests: Retests) -> None:
        sign, members = host.direction(self.config), self.population
        self._contest.observe(
            self.generation,
            members,
            {key: float(merit(genome.fitness, sign)) for key, genome in members.items()},
            {key: [merit(each, sign) for each in again] for key, again in retests.items()},
            next(iter(favorites(self.species)), None),
        )

    def _confirm(self, fitness_function: FitnessFunction, retests: Retests) -> Retests:
        """The threshold is met before anything is known of luck, so test the best once more."""
        sign, state = host.direction(self.config), random.getstate()
        ranked = sorted(self.population.values(), key=lambda genome: -merit(genome.fitness, sign))
        count = max(1, round(RETEST_FRACTION * len(ranked) / 2))
        more = self._test(fitness_function, [], ranked[:2] * count)
        random.setstate(state)
        self._observe(more)
        return {key: retests.get(key, []) + more.get(key, []) for key in retests | more}

    def _meets_threshold(self) -> bool:
        """neat-python's own rule for stopping."""
        if self.config.no_fitness_termination:
            return False
        fitness = self.fitness_criterion(genome.fitness for genome in self.population.values())
        return host.meets_threshold(self.config, fitness)

    def _is_solved(self) -> bool:
        sign = host.direction(self.config)
        # `mean`, and `min` where higher is better, judge a whole generation and not one genome.
        judges_best = self.config.fitness_criterion == ("max" if sign > 0 else "min")
        if self._contest.lucky and judges_best:
            return self._contest.supports(sign * self.config.fitness_threshold)
        return self._meets_threshold()

    def crown(self) -> Any:
        """Make the champion the `best_genome`, with its estimate as its fitness."""
        if champion := self.champion:
            genome, result = champion
            if self._contest.lucky:
                genome = copy.copy(genome)  # a member's fitness stays what it last scored
            genome.fitness = genome.estimate = result.fitness
            genome.standard_error = result.standard_error
            self.best_genome = genome
        return self.best_genome


def _twin(genome: Any) -> Any:
    """A deep copy, except of what a script hung on the genome that cannot be copied."""
    twin = copy.copy(genome)
    for name, value in vars(twin).items():
        with contextlib.suppress(TypeError, copy.Error):
            vars(twin)[name] = value if name == "substrate" else copy.deepcopy(value)
    return twin
