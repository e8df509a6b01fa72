"""A genome's relatives, the main line through them, and the genomes on it that mattered."""

from __future__ import annotations

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from neat_k2.draw.progress import progress
from neat_k2.encoding.kinds import Genome, is_genome
from neat_k2.errors import DrawError
from neat_k2.history.facts import GenomeInfo
from neat_k2.measures.estimate import CAUTION
from neat_k2.measures.fitness import merit
from neat_k2.runs.run import Run

VIEWS = ("ancestors", "descendants", "both")
_BATCH = 5000
_TRACE = 0.002  # a gain below this fraction of all the gains is not worth showing


GenomeOrKey = Genome | GenomeInfo | int | None


@dataclass(frozen=True)
class Family:
    """The ancestors or descendants of one genome, the focus, or both."""

    focus: int
    view: str
    generations: int | None
    infos: dict[int, GenomeInfo]
    """The focus and every relative, each with its estimate as its fitness."""
    line: list[int]
    """The main line, oldest first: from a founder to the focus, and on to its best descendant."""
    minimises: bool
    noise: float = 0.0
    """The standard deviation of one evaluation."""

    def merit(self, key: int) -> float:
        """A fitness where more is always better, and NaN is the worst."""
        return merit(self.infos[key].fitness, -1.0 if self.minimises else 1.0)

    def gains(self) -> dict[int, float]:
        """The genomes that beat all before them on the line, and by how much.

        Measuring against the parent instead would celebrate every recovery from a bad mutation.
        A difference that is only rounding error, or within luck, is no gain.
        """
        gains = {}
        record = self.merit(self.line[0])
        for key in self.line[1:]:
            beats = self.merit(key) > record + CAUTION * self.noise
            if beats and not math.isclose(self.merit(key), record, rel_tol=1e-12):
                gains[key] = self.merit(key) - record
                record = self.merit(key)
        return gains

    def notable_gains(self) -> list[int]:
        """The genomes whose gains are worth showing, greatest first."""
        gains = self.gains()
        least = _TRACE * sum(gain for gain in gains.values() if math.isfinite(gain))
        return sorted((key for key in gains if gains[key] >= least), key=lambda key: -gains[key])

    def milestones(self) -> list[int]:
        """The main line in order of interest: its ends and the focus, gains, then the rest."""
        first = [self.focus, self.line[0], self.line[-1], *self.notable_gains()]
        return list(dict.fromkeys([*first, *_coarse_to_fine(self.line)]))

    def stages(self, count: int) -> list[int]:
        """Up to `count` genomes of the main line, evenly spaced in time and fitness combined."""
        gains = {key: gain for key, gain in self.gains().items() if math.isfinite(gain)}
        climbed = list(itertools.accumulate(gains.get(key, 0.0) for key in self.line))
        first, last = self.infos[self.line[0]].birth, self.infos[self.line[-1]].birth
        along = {
            key: (self.infos[key].birth - first) / (last - first or 1) + climb / (climbed[-1] or 1)
            for key, climb in zip(self.line, climbed, strict=True)
        }
        end, left = along[self.line[-1]], dict(along)
        del left[self.line[-1]]
        for stage in range(min(count, len(along)) - 1):
            misses = {key: abs(place - end * stage / (count - 1)) for key, place in left.items()}
            del left[min(misses, key=misses.__getitem__)]
        return [key for key in self.line if key not in left]


def find_family(
    run: Run, key: GenomeOrKey = None, view: str = "ancestors", generations: int | None = None
) -> Family:
    """The relatives of a genome, or of its key, within so many `generations` of descent.

    The default key is the run's champion, or for descendants the founder of its main line.
    """
    if view not in VIEWS:
        raise DrawError(f"There is no view {view!r}. Use 'ancestors', 'descendants' or 'both'.")
    if key is None:
        key = run.main_line(run.champion_key)[0] if view == "descendants" else run.champion_key
    wanted: Any = key
    key = run.key_of(wanted) if is_genome(key) else run.info(getattr(key, "key", wanted)).key
    older = set() if view == "descendants" else run.ancestors(key, generations)
    younger = set() if view == "ancestors" else run.descendants(key, generations)
    infos = estimated_infos(run, sorted({key, *older, *younger}))
    line = [key] if view == "descendants" else run.main_line(key)
    if generations is not None:
        line = line[-generations - 1 :]
    family = Family(key, view, generations, infos, line, run.setup.minimises, run.noise or 0.0)
    line += _line_to_best(family, younger)
    return family


def estimated_infos(run: Run, keys: Sequence[int]) -> dict[int, GenomeInfo]:
    """`run.infos`, with each genome's estimate as its fitness if fitness has luck in it."""
    infos: dict[int, GenomeInfo] = {}
    for start in progress(range(0, len(keys), _BATCH), "Reading the family"):
        batch = run.infos(keys[start : start + _BATCH])
        for key, estimate in run.estimates(batch).items() if run.noise else ():
            batch[key] = batch[key]._replace(fitness=estimate.fitness)
        infos.update(batch)
    return infos


def _line_to_best(family: Family, descendants: set[int]) -> list[int]:
    """From the focus to its best descendant, through the parents that pass on most of it."""
    if not descendants:
        return []
    inherited = {family.focus: 1.0}
    through = {}
    by_age = sorted(descendants, key=lambda key: (family.infos[key].birth, key))
    for key in by_age:
        shares = family.infos[key].shares
        parts = {p: share * inherited[p] for p, share in shares.items() if p in inherited}
        inherited[key] = sum(parts.values())
        through[key] = max(parts, key=parts.__getitem__)
    line = [max(by_age, key=family.merit)]
    while through[line[-1]] != family.focus:
        line.append(through[line[-1]])
    return line[::-1]


def _coarse_to_fine(keys: Sequence[int]) -> list[int]:
    """The middle key, then the quarters and so on, so that any first few are evenly spread."""
    order = []
    stretches = [(0, len(keys))]
    for start, stop in stretches:
        if start < stop:
            middle = (start + stop) // 2
            order.append(keys[middle])
            stretches += [(start, middle), (middle + 1, stop)]
    return order
