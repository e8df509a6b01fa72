import dataclasses

import pytest

from neat_k2 import GenerationRecord
from neat_k2.measures.reading import PATIENCE, WINDOW, Story
from tests.support import make_config

HEALTHY = GenerationRecord(
    *(0, 100, 1, 3.0, 2.0, 2.0, 0.5, 0),
    diversity=200.0,
    normalized_diversity=2.0,
    inertia=450.0,
    leap=0.2,
    heading=0.0,
    volatility=5.0,
    fixed_volatility=False,
    mean_nodes=1.0,
    mean_weights=10.0,
    dead_share=0.0,
    species_sizes={1: 60, 2: 40},
    species_stagnation={1: 2, 2: 30},
)


def reading(idle=0, spreading=1.0, cooling=1.0, length=WINDOW, creep=0.0, **figures):
    """After one healthy generation, `length` of progress with these figures, and `idle` more."""
    config, story = make_config(max_stagnation=20, species_elitism=2), Story()
    story.add(HEALTHY, config)
    later = dataclasses.replace(HEALTHY, **figures)
    for age in range(1, length + idle + 1):
        record = dataclasses.replace(
            later,
            generation=age,
            best_fitness=3.0 + min(age, length) + creep * age,
            normalized_diversity=later.normalized_diversity * spreading**age,
            volatility=later.volatility * cooling**age,
        )
        story.add(record, config)
    return story.reading(config)


def test_nothing_is_said_without_a_trend_or_too_early():
    assert reading() == reading(idle=PATIENCE - 1) == ""
    assert reading(spreading=1.5, length=WINDOW - 2) == ""


def test_creeping_up_in_the_last_decimals_is_a_stall():
    assert reading(idle=PATIENCE, creep=1e-6).startswith("stalled")
    assert reading(idle=PATIENCE, creep=0.01) == ""


def test_rising_diversity_is_exploring():
    assert reading(spreading=1.05).startswith("exploring: diversity up 41%")


def test_zeroing_in_needs_both_falling_diversity_and_calm_steps():
    assert reading(spreading=0.9, cooling=0.9).startswith("zeroing in")
    assert reading(spreading=0.9, volatility=1.0).startswith("zeroing in")
    assert reading(spreading=0.9) == reading(cooling=0.9) == ""
    assert reading(spreading=0.9, cooling=0.9, fixed_volatility=True) == ""


@pytest.mark.parametrize(
    ("figures", "cause"),
    [
        ({}, ""),
        ({"dead_share": 0.4}, ": 40% of networks have no path from input to output"),
        ({"non_finite": 30}, ": 30 fitnesses are NaN or infinite"),
        ({"stdev_fitness": 0.0}, ": every network has the same fitness"),
        ({"normalized_diversity": 0.1}, ": diversity has collapsed"),
        ({"volatility": 0.01}, ": step sizes have collapsed"),
        (
            {"species_stagnation": {1: 20, 2: 30}},
            ": only species_elitism keeps the stagnant species alive",
        ),
    ],
)
def test_a_stall_names_only_the_causes_that_show(figures, cause):
    assert reading(idle=22, **figures) == f"stalled for 22 generations{cause}"
