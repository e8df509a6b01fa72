"""Say in plain words how a run is going, what holds it back, and what to change."""

from __future__ import annotations

from collections.abc import Iterable
from statistics import fmean
from typing import NamedTuple

from neat_k2 import host
from neat_k2.encoding.kinds import Config
from neat_k2.measures.causes import Finding, findings, luck
from neat_k2.measures.record import GenerationRecord
from neat_k2.measures.story import WINDOW, Story

# A measure has a trend if the last EDGE recent generations differ from the first EDGE by TREND.
EDGE, TREND = 3, 0.1
LOW_STEP = 0.5  # mutations count as small below this fraction of their largest size so far


class Verdict(NamedTuple):
    """How a run stands. `str()` gives the headline, and then a line for each finding."""

    state: str
    """"solved", "unconfirmed", "stalled", "improving", or "empty" before the first generation."""
    headline: str
    findings: tuple[Finding, ...] = ()
    trend: str = ""
    """Starts with "stalled", "exploring" or "zeroing in"; empty if the figures support none."""

    def __str__(self) -> str:
        return "\n".join([self.headline, *map(str, self.findings)])


def verdict(records: Iterable[GenerationRecord], config: Config | None = None) -> Verdict:
    """The verdict on a run, from its records in order. Without the config it knows no threshold."""
    story = Story(config)
    for record in records:
        story.add(record)
    return verdict_of(story)


def verdict_of(story: Story) -> Verdict:
    if not story.recent:
        return Verdict("empty", "No generation has finished.")
    now, best, trend = story.now, _figure(story.best), _trend_of(story)
    if now.noise_share:
        expected = _figure(now.estimated_fitness, 4)
        best = _figure(story.best, 4)
        standing = f"the luckiest score was {best}, and re-tests of the best average {expected}"
    else:
        standing = f"the best fitness is {best}"
    if _meets_threshold(story, _deciding_fitness(story)) or _is_assured(story):
        if _is_assured(story) or not now.noise_share or not _goes_by_best(story):
            doubt = ", though no genome was evaluated twice" * (now.noise_share is None)
            return Verdict("solved", f"Solved: {standing}{doubt}.", (), trend)
        found = findings(story) or tuple(filter(None, [luck(story)]))
        headline = f"The threshold was crossed, but that may be luck: {standing}."
        return Verdict("unconfirmed", headline, found, trend)
    if story.stalled:
        headline = f"Stalled for {story.idle} generations: {standing}."
        found = findings(story)
        if not found and now.inputs_source == "probes":
            headline += " Pass sample rows as inputs= to have their scale checked."
        return Verdict("stalled", headline, found, trend)
    when = (story.improved or now).generation
    headline = f"Last improved in generation {when}: {standing}."
    return Verdict("improving", headline, findings(story), trend)


def reading_of(story: Story) -> str:
    """The trend and the findings, as one line."""
    found = verdict_of(story)
    return ". ".join(filter(None, [found.trend, " ".join(map(str, found.findings))]))


def _trend_of(story: Story) -> str:
    if story.stalled:
        return f"stalled for {story.idle} generations"
    if len(story.recent) < WINDOW:
        return ""
    spread = _change([record.normalized_diversity for record in story.recent])
    # Weights can spread while every network goes on doing the same.
    if spread > TREND and not story.lately("constant_share") > 0.5:
        return f"exploring: diversity up {spread:.0%}"
    if spread < -TREND and not story.now.fixed_volatility:
        steps = _change([story.mean_step(record) for record in story.recent])
        if steps < -TREND:
            return f"zeroing in: diversity down {-spread:.0%}, step sizes down {-steps:.0%}"
        if story.mean_step(story.now) < LOW_STEP * story.peak_step:
            return f"zeroing in: diversity down {-spread:.0%}, step sizes low"
    return ""


def _goes_by_best(story: Story) -> bool:
    """Whether one genome can end the run, and not only the population as a whole."""
    return story.sign < 0 or (story.config is not None and story.config.fitness_criterion == "max")


def _deciding_fitness(story: Story) -> float | None:
    """The figure that neat-python compares with the threshold."""
    if _goes_by_best(story):
        return story.best
    by_mean = story.config is not None and story.config.fitness_criterion == "mean"
    return story.now.mean_fitness if by_mean else story.now.worst_fitness


def _is_assured(story: Story) -> bool:
    return _goes_by_best(story) and _meets_threshold(story, story.now.assured_fitness)


def _meets_threshold(story: Story, fitness: float | None) -> bool:
    config = story.config
    if config is None or config.no_fitness_termination or fitness is None:
        return False
    return host.meets_threshold(config, fitness)


def _change(values: list[float]) -> float:
    before, after = fmean(values[:EDGE]), fmean(values[-EDGE:])
    return after / before - 1 if before > 0 else 0.0


def _figure(value: float | None, digits: int = 7) -> str:
    if value is None:
        return "unknown"
    return f"{value:.0f}" if 10**digits <= abs(value) < 1e15 else f"{value:.{digits}g}"
