"""The things that hold a run back. Each function looks for one, and returns it or None.

`python -m benchmarks diagnosis` plants each cause, and checks that its advice helps. A comparison
with NaN, which stands for a measure that is not known, is false.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import NamedTuple

from neat_k2.encoding.kinds import Config, is_k2_config
from neat_k2.measures.story import WINDOW, Story

MANY, HALF, MAJORITY, MOST, NEARLY_ALL = 0.25, 0.5, 0.6, 0.8, 0.9
LARGE_INPUT, SMALL_INPUT = 10.0, 0.03
COLLAPSED = 0.15  # a measure has collapsed below this fraction of its peak
SMALL_SPECIES = 4
GROWTH = 1.5


class Finding(NamedTuple):
    """One thing that holds a run back."""

    cause: str
    evidence: str
    advice: str
    """Empty if no change is known to help."""

    def __str__(self) -> str:
        return f"{self.cause.capitalize()}: {self.evidence}. {self.advice}".rstrip()


def findings(story: Story) -> tuple[Finding, ...]:
    """The causes that the story shows."""
    if len(story.recent) < WINDOW:
        return ()
    # The guided breeding of K2 genomes scales its inputs, and sets its own mutations and sizes.
    moot = (badly_scaled_inputs, collapsed_steps, collapsed_diversity, saturated_neurons, bloat)
    skipped = moot if _is_guided(story.config) else ()

    def found(*causes: Callable[[Story], Finding | None]) -> tuple[Finding, ...]:
        return tuple(filter(None, (look(story) for look in causes if look not in skipped)))

    roots = found(broken_fitness, dead_start, badly_scaled_inputs, luck, too_many_species)
    # A root cause also produces the signs of the others: networks lose connections by chance, say,
    # when fitness is mostly luck. Each of these can mimic later ones, so only the first is named.
    others = found(
        collapsed_steps,
        collapsed_diversity,
        saturated_neurons,
        flat_fitness,
        one_behavior,
        bloat,
        threshold_out_of_reach,
    )
    return roots or others[:1]


def _is_guided(config: Config | None) -> bool:
    if config is None or not is_k2_config(config.genome_config):
        return False
    variation = config.genome_config.variation  # type: ignore[attr-defined]
    asked = getattr(config.reproduction_config, "recombination", None) == "guided"
    return asked and bool(variation.settings.has_free_weights or variation.has_designs)


def broken_fitness(story: Story) -> Finding | None:
    fraction = story.lately("non_finite") / story.now.population_size
    if not fraction >= MANY:
        return None
    return Finding(
        "broken fitness",
        f"{fraction:.0%} of the fitnesses are NaN or infinite",
        "Give such networks a finite fitness, worse than any other.",
    )


def dead_start(story: Story) -> Finding | None:
    then, now = story.at_first("dead_share"), story.lately("dead_share")
    if not (then >= MOST and now >= MANY / 2):
        return None
    return Finding(
        "dead networks",
        f"{then:.0%} of the first networks had no path from an input to an output, and "
        f"{now:.0%} still have none",
        "Set initial_connection = full_direct, and conn_add_prob no lower than conn_delete_prob.",
    )


def badly_scaled_inputs(story: Story) -> Finding | None:
    size, saturated = story.lately("input_size"), story.lately("saturated_share")
    constant = story.lately("constant_share")
    if size >= LARGE_INPUT and saturated >= MOST:
        effect = f"so {saturated:.0%} of the time the networks do not react to a small change"
    elif 0 < size <= SMALL_INPUT and constant >= HALF:
        effect = f"too small to change the action of {constant:.0%} of the networks"
    else:
        return None
    return Finding(
        "badly scaled inputs",
        f"the largest input is about {float(f'{size:.2g}'):g}, {effect}",
        "Shift and scale each input to lie between about -1 and 1.",
    )


def luck(story: Story) -> Finding | None:
    noise = story.lately("noise_share")
    if not noise >= HALF:
        return None
    return Finding(
        "luck",
        f"about {noise:.0%} of the variance in fitness is chance, going by the genomes that were "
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
    if story.now.fixed_volatility or not (story.levelled and step < COLLAPSED * story.peak_step):
        return None
    return Finding(
        "collapsed steps",
        f"mutations have shrunk to {step / story.peak_step:.1%} of their largest size",
        "",  # keeping their size fixed was tried, and did not help
    )


def collapsed_diversity(story: Story) -> Finding | None:
    spread = story.lately("normalized_diversity")
    # Where steps adapt, a small spread is healthy for as long as it brings progress.
    harmful = story.levelled or story.now.fixed_volatility
    if not (harmful and spread < COLLAPSED * story.peak_diversity):
        return None
    return Finding(
        "collapsed diversity",
        f"the networks differ by only {spread / story.peak_diversity:.1%} of what they once did",
        "Raise weight_mutate_power and bias_mutate_power to 0.5, and their mutate rates to 0.8.",
    )


def saturated_neurons(story: Story) -> Finding | None:
    then, now = story.at_first("saturated_share"), story.lately("saturated_share")
    if not (then >= MAJORITY and now >= MAJORITY and story.at_first("dead_share") < HALF):
        return None
    return Finding(
        "saturated neurons",
        f"{now:.0%} of the time the networks do not react to a small change in the inputs",
        "Lower weight_init_stdev and bias_init_stdev to 1, and both mutate powers to 0.5.",
    )


def flat_fitness(story: Story) -> Finding | None:
    then, now = story.at_first("tied_share"), story.lately("tied_share")
    if not (story.stalled and then >= NEARLY_ALL and now >= MOST):
        return None
    # Inputs in the hundreds can cause this too, by making every network act the same.
    unseen = "" if story.lately("input_size") > 0 else "Check that the inputs lie near -1 to 1. "
    return Finding(
        "flat fitness",
        f"{now:.0%} of the networks get exactly the same fitness",
        f"{unseen}Reward partial progress, such as the distance covered or how near an answer is.",
    )


def one_behavior(story: Story) -> Finding | None:
    constant = story.lately("constant_share")
    if not (story.levelled and constant >= MAJORITY):
        return None
    return Finding(
        "one behavior",
        f"{constant:.0%} of the networks choose the same action whatever the input",
        "Doing nothing pays too well: cut any penalty for moving or failing to a tenth.",
    )


def bloat(story: Story) -> Finding | None:
    settings = story.config and story.config.genome_config
    if not story.levelled or not any(
        getattr(settings, f"{gene}_add_prob", 0) > getattr(settings, f"{gene}_delete_prob", 0)
        for gene in ("node", "conn")
    ):
        return None
    first, now = story.opening[0], story.now
    for what, before, after, slack in (
        ("nodes", first.mean_nodes, now.mean_nodes, 5),
        ("weights", first.mean_weights, now.mean_weights, 15),
    ):
        if after >= GROWTH * before + slack:
            return Finding(
                "bloat",
                f"the networks have grown from {before:.0f} to {after:.0f} {what}, and fitness has "
                f"gained little since generation {(story.last_rise or now).generation}",
                "Set node_add_prob, conn_add_prob and both delete probs to 0.2.",
            )
    return None


def threshold_out_of_reach(story: Story) -> Finding | None:
    config, best = story.config, story.best
    if config is None or config.no_fitness_termination or best is None or not story.stalled:
        return None
    threshold, gained = config.fitness_threshold, abs(best - story.start)
    left = story.sign * (threshold - best)
    # A moderate gap may only be a local optimum, unless half the networks have the best fitness.
    at_top = any(each.median_fitness == best for each in story.recent)
    if not (gained > 0 and 0 < left < math.inf and (at_top or not 0.01 < left / gained < 3)):
        return None
    return Finding(
        "threshold out of reach",
        f"the best fitness has levelled off at {best:.7g}, and fitness_threshold is {threshold:g}",
        "If the fitness function can give no more, lower fitness_threshold.",
    )
