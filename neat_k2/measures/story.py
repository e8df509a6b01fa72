"""The course of a run so far, as much of it as a diagnosis needs."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Iterable
from statistics import median_low

from neat_k2.encoding.kinds import Config
from neat_k2.host import direction
from neat_k2.measures.fitness import merit
from neat_k2.measures.record import GenerationRecord

WINDOW = 10  # the latest generations, which stand for "now"
PATIENCE = 15  # generations with no progress that make a stall
# Tiny mutations can go on adding tiny gains for ever. So a gain is progress only if it is over
# this fraction of the fitness, or of all the gain so far.
CREEP = 1e-3
RISE = 0.1  # progress is substantial once it adds up to this fraction of all the gain so far
OPENING = 3  # the first generations, which show the config before selection has done much


class Story:
    """Takes in a run's records one at a time. `config` is None for records that came alone."""

    def __init__(self, config: Config | None = None) -> None:
        self.config = config
        self.recent: deque[GenerationRecord] = deque(maxlen=WINDOW)
        self.opening: list[GenerationRecord] = []
        self.best: float | None = None
        """The best single fitness so far."""
        self.improved: GenerationRecord | None = None
        """The last generation that made progress."""
        self.last_rise: GenerationRecord | None = None
        """The last generation by which that progress had added up to a RISE."""
        self.start = math.nan
        """The median of the first finite fitnesses."""
        self.peak_diversity = self.peak_step = 0.0
        self._first_level = self._level = self._risen_level = -math.inf
        self._lucky = False

    @property
    def now(self) -> GenerationRecord:
        return self.recent[-1]

    @property
    def idle(self) -> int:
        """The generations since the last progress."""
        return 0 if self.improved is None else self.now.generation - self.improved.generation

    @property
    def stalled(self) -> bool:
        return self.idle >= PATIENCE

    @property
    def levelled(self) -> bool:
        """Whether there has long been little progress, if any."""
        return self.now.generation - (self.last_rise or self.now).generation >= PATIENCE

    @property
    def sign(self) -> float:
        """1 if a higher fitness is better, else -1."""
        if self.config is not None:
            return direction(self.config)
        best, median = self.now.best_fitness, self.now.median_fitness
        return -1.0 if best is not None and median is not None and best < median else 1.0

    def add(self, record: GenerationRecord) -> None:
        """Take in the next generation, or the last one again."""
        recent = self.recent
        if recent and recent[-1].generation == record.generation:
            recent.pop()
        if recent and recent[-1].generation != record.generation - 1:
            recent.clear()
        recent.append(record)
        self.opening = [each for each in self.opening if each.generation != record.generation]
        self.opening = [*self.opening, record][:OPENING]
        if math.isnan(self.start) and record.median_fitness is not None:
            self.start = record.median_fitness
        sign = self.sign
        best = merit(record.best_fitness, sign)
        if best > merit(self.best, sign):
            self.best = record.best_fitness
        self._note_progress(best)
        self.peak_diversity = max(self.peak_diversity, record.normalized_diversity)
        self.peak_step = max(self.peak_step, self.mean_step(record))

    def lately(self, measure: str) -> float:
        """The mean of a measure over the latest generations; NaN if it is not known."""
        return _mean(self.recent, measure)

    def at_first(self, measure: str) -> float:
        """Its mean over the first few."""
        return _mean(self.opening, measure)

    @staticmethod
    def mean_step(record: GenerationRecord) -> float:
        """Volatility for each weight, which unlike the sum does not follow the networks' size."""
        return record.volatility / (record.mean_parameters or record.mean_weights or 1.0)

    def _note_progress(self, level: float) -> None:
        if self.now.noise_share:
            # One lucky score can stand as the record for ever, so follow the recent median.
            bests = [each.best_fitness for each in self.recent if each.best_fitness is not None]
            level = self.sign * median_low(bests) if bests else level
            if not self._lucky:
                self._lucky = True
                self._level = self._risen_level = min(self._level, level)
        gain = level - self._level
        if self.improved is None or self._level == -math.inf < level:
            self._first_level = self._level = self._risen_level = level
            self.improved = self.last_rise = self.now
        elif gain > 0 and gain > CREEP * min(abs(level), level - self._first_level):
            self._level, self.improved = level, self.now
            if level - self._risen_level > RISE * abs(level - self.sign * self.start):
                self._risen_level, self.last_rise = level, self.now


def _mean(records: Iterable[GenerationRecord], measure: str) -> float:
    every = (getattr(record, measure) for record in records)
    values = [value for value in every if value is not None and not math.isnan(value)]
    return sum(values) / len(values) if values else math.nan
