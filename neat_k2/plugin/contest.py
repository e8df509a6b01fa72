"""Find the truly best genome when fitness has luck in it, by testing a few genomes again."""

from __future__ import annotations

import heapq
import math
from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import Any

import numpy as np

from neat_k2.measures.estimate import Estimate, estimate, noise_of
from neat_k2.plugin.best_genome import picklable

# Evaluations older than this many generations are forgotten, since opponents and levels change.
MEMORY = 20
MAX_CONTENDERS = 8
RECENT_CONTENDERS = 8
# The title goes by the merit less this many standard errors, and re-tests by the merit plus these.
DOUBT, HOPE = 1.0, 2.0
HUGE = 1e100  # squares of merits within this are finite; a lower one counts as a failure
ROUNDING = 1e-9  # a relative change this small comes from the order of a sum, not from luck


@dataclass
class Contender:
    """A genome that may be the best. All values are merits: fitnesses, with higher as better."""

    genome: Any
    is_favorite: bool
    """Whether the breeding strategy named it. Otherwise it was a generation's best."""
    expected: float
    """What it was thought to be worth before its `results`."""
    trust: float = 1.0
    """How many evaluations that guess counts as."""
    results: list[tuple[int, float]] = field(default_factory=list)
    """(generation, merit), leaving out any evaluation that got it chosen."""

    @property
    def merits(self) -> list[float]:
        return [merit for _, merit in self.results]

    def __getstate__(self) -> dict[str, Any]:
        """A script may have hung a game on the genome, and then let the genome die."""
        return vars(self) | {"genome": picklable(self.genome)}

    def bound(self, errors: float, noise: float, planned: int = 0) -> float:
        """Its likely worth plus some standard errors, after `planned` more evaluations."""
        count = self.trust + len(self.results)
        mean = (self.trust * self.expected + sum(self.merits)) / count
        return mean + errors * noise / math.sqrt(count + planned)


class Contest:
    """Watches for luck. Once there is some, it keeps contenders and says which to test again."""

    def __init__(self) -> None:
        self.lucky = False
        self._last_best: list[Contender] = []
        self._generation = 0
        self._repeated: set[float] = set()  # merits that a second evaluation gave exactly
        self._independent = False  # whether luck differs within a generation too
        self._previous: dict[int, float] = {}
        self._pairs: deque[tuple[float, float]] = deque(maxlen=MEMORY)
        self._first_results = [deque[float](maxlen=RECENT_CONTENDERS) for _ in (False, True)]
        self._contenders: dict[int, Contender] = {}
        self._noise = 0.0

    @property
    def repeatable(self) -> bool:
        """Whether fitness is known to repeat. One value is no proof: it may be a floor."""
        return not self.lucky and len(self._repeated) > 1

    @property
    def last_best(self) -> list[Any]:
        """The two best genomes of the last generation, while it is not known if there is luck."""
        return [each.genome for each in self._last_best]

    def observe(
        self,
        generation: int,
        members: Mapping[int, Any],
        merits: Mapping[int, float],
        retests: Mapping[int, Sequence[float]],
        favorite: int | None,
    ) -> None:
        """Take in one generation's merits, and those of its re-tests, by genome key."""
        merits = {key: min(merit, HUGE) for key, merit in merits.items()}
        retests = {key: [min(merit, HUGE) for merit in again] for key, again in retests.items()}
        for key in self._previous.keys() & merits.keys():
            self._compare(self._previous[key], merits[key])
        for key, again in retests.items():
            first = merits.get(key, self._previous.get(key, math.nan))
            for merit in again:
                # A tie within one generation may only mean that both played the same episode.
                if not (self.lucky and not self._independent and key in merits and merit == first):
                    self._compare(first, merit)
        if self.lucky and not self._contenders and generation > self._generation:
            self._enter_last_best()
        self._previous = dict(merits)
        finite = {key: merit for key, merit in merits.items() if merit > -HUGE}
        unknown = not (self.lucky or self.repeatable)
        leaders = heapq.nlargest(2 * unknown, finite, key=finite.__getitem__)
        self._last_best = [Contender(members[key], False, finite[key]) for key in leaders]
        self._generation = generation
        if not (self.lucky and finite):
            return
        self._noise = self._noise or noise_of(self._pairs) or 0.0
        best = max(finite, key=finite.__getitem__)
        if favorite in finite and favorite not in self._contenders:
            self._enter(members[favorite], list(finite.values()), finite[favorite], True)
        chosen = best not in self._contenders
        if chosen:
            self._enter(members[best], list(finite.values()), finite[best], False)
        for key, contender in self._contenders.items():
            own = [merits[key]] if key in merits and not (chosen and key == best) else []
            self._add(contender, generation, [*own, *retests.get(key, ())], min(finite.values()))
        samples = [each.merits for each in self._contenders.values()]
        self._noise = noise_of([*samples, *self._pairs]) or 0.0
        self._drop_weakest()

    def plan(self, count: int) -> list[Any]:
        """The genomes to test again, some perhaps several times: those that could be the best."""
        planned = dict.fromkeys(self._contenders, 0)
        if planned and count > 1:  # the champion must keep its title under today's conditions
            planned[self._leader().genome.key] = 1
        while planned and sum(planned.values()) < count:
            hopes = {k: c.bound(HOPE, self._noise, planned[k]) for k, c in self._contenders.items()}
            planned[max(hopes, key=hopes.__getitem__)] += 1
        return [self._contenders[key].genome for key, n in planned.items() for _ in range(n)]

    def champion(self) -> tuple[Any, Estimate] | None:
        """The genome with the best supported merit, once any has an unbiased result."""
        if not any(each.results for each in self._contenders.values()):
            return None
        leader = self._leader()
        return leader.genome, estimate(leader.merits, self._noise)

    def supports(self, threshold: float) -> bool:
        """Whether the evidence shows that the champion's merit reaches the threshold."""
        champion = self.champion()
        if champion is None or not champion[1].reaches(threshold, 1.0):
            return False
        # The task may have become harder, so the latest results must bear the older ones out.
        latest = [merit for when, merit in self._leader().results if when == self._generation]
        return bool(latest) and fmean(latest) >= threshold

    def _compare(self, first: float, second: float) -> None:
        if first > -HUGE and second > -HUGE:
            self._pairs.append((first, second))
            if not math.isclose(first, second, rel_tol=ROUNDING):
                self.lucky = True
            elif len(self._repeated) < 2:
                self._repeated.add(first)

    def _enter(self, genome: Any, merits: list[float], merit: float, is_favorite: bool) -> None:
        """Until it is tested, expect its lead over the rest, less what luck explains."""
        mean, spread = fmean(merits), float(np.var(merits))
        skill = max(0.0, 1 - self._noise**2 / spread) if spread else 0.0
        self._contenders[genome.key] = Contender(genome, is_favorite, mean + skill * (merit - mean))

    def _enter_last_best(self) -> None:
        """Luck has just shown. Without these, an untried favorite would be champion unopposed."""
        self._noise = noise_of(self._pairs) or 0.0
        merits = [merit for merit in self._previous.values() if merit > -HUGE]
        for each in self._last_best:
            self._enter(each.genome, merits, each.expected, False)

    def _expect_as_of_others(self, contender: Contender, first: float) -> None:
        """Contenders of one kind are alike, so judge a new one partly by how the last few did.

        Among hundreds of genomes some have a lucky streak. The less the first results differ beyond
        luck, the more evaluations their mean counts as. This is an empirical Bayes estimate.
        """
        others = self._first_results[contender.is_favorite]
        recent, luck = [*others, first], self._noise**2
        spread = max(float(np.var(recent)) - luck, luck / RECENT_CONTENDERS)
        contender.expected = fmean(recent)
        contender.trust = min(luck / spread if spread else 0.0, len(others))
        others.append(first)

    def _add(self, contender: Contender, generation: int, new: list[float], worst: float) -> None:
        new = [merit if merit > -HUGE else worst for merit in new]
        # A function that gives a whole generation the same episode would seem to confirm its luck.
        self._independent = self._independent or len(set(new)) > 1
        if new and not contender.results:
            self._expect_as_of_others(contender, new[0])
        kept = [each for each in contender.results if each[0] > generation - MEMORY]
        if len(kept) < len(contender.results):
            contender.expected = fmean(contender.merits + new)
            contender.trust = 0.0 if kept or new else 1.0
        contender.results = kept + [
            (generation, m) for m in new[: None if self._independent else 1]
        ]

    def _leader(self) -> Contender:
        contenders = self._contenders.values()
        return max(
            contenders, key=lambda each: (bool(each.results), each.bound(-DOUBT, self._noise))
        )

    def _drop_weakest(self) -> None:
        leader = self._leader()
        hopeful = sorted(
            self._contenders.values(), key=lambda each: (each is leader, each.bound(1, self._noise))
        )
        for each in hopeful[:-MAX_CONTENDERS]:
            del self._contenders[each.genome.key]
