"""The things that hold a run back. Each function looks for one, and returns it or None.

`python -m benchmarks diagnosis` plants each cause, and checks that its advice helps.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import NamedTuple

from neat_k2.measures.story import WINDOW, Story

MANY, MOST, NEARLY_ALL = 0.25, 0.8, 0.9
LUCKY = 0.5
LARGE_INPUT, SMALL_INPUT = 10.0, 0.03
COLLAPSED = 0.1
SMALL_SPECIES = 4
BLOATED = 2.0


class Finding(NamedTuple):
    """One thing that holds a run back."""

    cause: str
    evidence: str
    advice: str

    def __str__(self) -> str:
        return f"{self.cause.capitalize()}: {self.evidence}. {self.advice}"


def non_finite(story: Story) -> Finding | None:
    fraction = story.typical("non_finite") / story.now.population_size
    if not fraction >= MANY:
        return None
    return Finding(
        "broken fitness",
        f"{fraction:.0%} of the fitnesses are NaN or infinite",
        "Give such networks a finite fitness, worse than any other.",
    )


def dead_networks(story: Story) -> Finding | None:
    dead = story.typical("dead_share")
    if not dead >= 0.5:
        return None
    return Finding(
        "dead networks",
        f"{dead:.0%} of the networks have no path from an input to an output",
        "Set initial_connection = full_direct, and conn_delete_prob below conn_add_prob.",
    )


def badly_scaled_inputs(story: Story) -> Finding | None:
    size, saturated = story.typical("input_size"), story.typical("saturated_share")
    if not (saturated >= MOST and (size >= LARGE_INPUT or 0 < size <= SMALL_INPUT)):
        return None
    return Finding(
        "badly scaled inputs",
        f"the largest input is about {size:.3g} in size, and {saturated:.0%} of the time the "
        "networks do not react to a small change",
        "Shift and scale each input to lie between about -1 and 1.",
    )


def saturated_neurons(story: Story) -> Finding | None:
    saturated = story.typical("saturated_share")
    if not (story.stalled and saturated >= NEARLY_ALL):
        return None
    return Finding(
        "saturated neurons",
        f"{saturated:.0%} of the time the networks do not react to a small change in the inputs",
        "Set weight_init_stdev and bias_init_stdev to 1, and both mutate powers to 0.5.",
    )


def one_behavior(story: Story) -> Finding | None:
    constant = story.typical("constant_share")
    if not (story.stalled and constant >= MOST):
        return None
    return Finding(
        "one behavior",
        f"{constant:.0%} of the networks choose the same action whatever the input",
        "Make the fitness of one fixed action no better than that of acting at random.",
    )


def flat_fitness(story: Story) -> Finding | None:
    tied = story.typical("tied_share")
    if not (story.stalled and tied >= NEARLY_ALL):
        return None
    return Finding(
        "flat fitness",
        f"{tied:.0%} of the networks get exactly the same fitness",
        "Reward partial progress, such as the distance covered or how close an answer is.",
    )


def luck(story: Story) -> Finding | None:
    noise = story.typical("noise_share")
    if not noise >= LUCKY:
        return None
    return Finding(
        "luck",
        f"about {noise:.0%} of the variance in fitness is luck, going by genomes that were "
        "evaluated again",
        "Make each fitness the mean of five or more tries.",
    )


def too_many_species(story: Story) -> Finding | None:
    count = sum(len(each.species_sizes) for each in story.recent) / len(story.recent)
    size = story.now.population_size
    if not (count >= SMALL_SPECIES and size / count < SMALL_SPECIES):
        return None
    return Finding(
        "too many species",
        f"{size} genomes are split among {count:.0f} species, so few of them have to compete",
        f"Raise compatibility_threshold until there are {max(2, size // 15)} species or fewer.",
    )


def collapsed_steps(story: Story) -> Finding | None:
    step = story.mean_step(story.now)
    if story.now.fixed_volatility or not (story.stalled and step < COLLAPSED * story.peak_step):
        return None
    return Finding(
        "collapsed steps",
        f"mutations have shrunk to {step / story.peak_step:.1%} of their largest size",
        "Lower step_adaptation.",
    )


def collapsed_diversity(story: Story) -> Finding | None:
    spread = story.typical("normalized_diversity")
    if not (story.stalled and spread < COLLAPSED * story.peak_diversity):
        return None
    return Finding(
        "collapsed diversity",
        f"the networks differ by only {spread / story.peak_diversity:.1%} of what they once did",
        "Set weight_mutate_power to 0.5 and weight_mutate_rate to 0.8, and the same for bias.",
    )


def bloat(story: Story) -> Finding | None:
    then, now = (story.improved or story.now).mean_weights, story.now.mean_weights
    if not (story.stalled and now >= BLOATED * then + WINDOW):
        return None
    return Finding(
        "bloat",
        f"the networks grew from {then:.0f} to {now:.0f} weights with no gain in fitness",
        "Lower node_add_prob and conn_add_prob to 0.2, with the same for the delete_probs.",
    )


def threshold_out_of_reach(story: Story) -> Finding | None:
    config, first, best = story.config, story.first, story.best
    if config is None or config.no_fitness_termination or not story.stalled:
        return None
    if first is None or first.median_fitness is None or best is None:
        return None
    threshold = config.fitness_threshold
    gained, left = abs(best - first.median_fitness), story.sign * (threshold - best)
    if not (gained > 0 and math.isfinite(left) and (left > 2 * gained or 0 < left < gained / 100)):
        return None
    return Finding(
        "threshold out of reach",
        f"the best fitness has levelled off at {best:.7g}, and fitness_threshold is {threshold:g}",
        "If the fitness function can give little more, lower fitness_threshold.",
    )


# Within a group, an earlier cause also brings about the signs of the later ones, so only the
# first that shows is named.
CAUSES: tuple[tuple[Callable[[Story], Finding | None], ...], ...] = (
    (non_finite,),
    (dead_networks, badly_scaled_inputs, saturated_neurons, one_behavior, flat_fitness),
    (luck,),
    (too_many_species,),
    (collapsed_steps, collapsed_diversity),
    (bloat,),
)
