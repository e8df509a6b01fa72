import dataclasses
import math

import neat
import pytest

from neat_k2 import GenerationRecord, K2Genome
from neat_k2.measures.diagnosis import verdict
from neat_k2.measures.story import PATIENCE, WINDOW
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
    tied_share=0.1,
    input_size=0.7,
    constant_share=0.1,
    saturated_share=0.3,
    noise_share=0.0,
)
CONFIG = make_config(neat.DefaultGenome, fitness_threshold=20, node_add_prob=0.5)


def run(idle=0, spreading=1.0, cooling=1.0, length=WINDOW, creep=0.0, first=None, **figures):
    """After one healthy generation, `length` of progress with these figures, and `idle` more."""
    later = dataclasses.replace(HEALTHY, **figures)
    return [dataclasses.replace(HEALTHY, **first or {})] + [
        dataclasses.replace(
            later,
            generation=age,
            best_fitness=3.0 + min(age, length) + creep * age,
            normalized_diversity=later.normalized_diversity * spreading**age,
            volatility=later.volatility * cooling**age,
        )
        for age in range(1, length + idle + 1)
    ]


def trend(**options):
    return verdict(run(**options), CONFIG).trend


def causes(records, config=CONFIG):
    return [finding.cause for finding in verdict(records, config).findings]


def always(**figures):
    return {"first": figures, **figures}


def test_nothing_is_said_without_a_trend_or_too_early():
    assert trend() == trend(idle=PATIENCE - 1) == trend(spreading=1.5, length=WINDOW - 2) == ""
    assert not causes(run(length=3, noise_share=0.9))
    assert verdict([]).state == "empty"


def test_creeping_up_in_the_last_decimals_is_a_stall():
    assert trend(idle=PATIENCE, creep=1e-6) == "stalled for 15 generations"
    assert trend(idle=PATIENCE, creep=0.02) == ""


def test_rising_diversity_is_exploring_unless_the_networks_all_do_the_same():
    assert trend(spreading=1.05).startswith("exploring: diversity up 41%")
    assert trend(spreading=1.05, constant_share=1.0) == ""


def test_zeroing_in_needs_both_falling_diversity_and_calm_steps():
    assert trend(spreading=0.9, cooling=0.9).startswith("zeroing in")
    assert trend(spreading=0.9, volatility=1.0).startswith("zeroing in")
    assert trend(spreading=0.9) == trend(cooling=0.9) == ""
    assert trend(spreading=0.9, cooling=0.9, fixed_volatility=True) == ""


RAW = {"input_size": 300.0, "saturated_share": 0.99, "constant_share": 1.0, "tied_share": 1.0}


@pytest.mark.parametrize(
    ("figures", "named"),
    [
        ({}, []),
        ({"input_size": 300.0}, []),
        ({"non_finite": 30}, ["broken fitness"]),
        (always(dead_share=0.9), ["dead networks"]),
        (always(**RAW), ["badly scaled inputs"]),
        (always(**RAW, noise_share=0.9), ["badly scaled inputs", "luck"]),
        ({"input_size": 0.001, "constant_share": 0.9}, ["badly scaled inputs"]),
        (always(saturated_share=0.95), ["saturated neurons"]),
        ({"constant_share": 1.0, "tied_share": 1.0, "dead_share": 0.9}, ["one behavior"]),
        (always(tied_share=1.0) | {"constant_share": 0.9}, ["flat fitness"]),
        ({"normalized_diversity": 0.1}, ["collapsed diversity"]),
        ({"volatility": 0.01}, ["collapsed steps"]),
        ({"species_sizes": dict.fromkeys(range(50), 2)}, ["too many species"]),
        ({"mean_nodes": 20.0}, ["bloat"]),
    ],
)
def test_a_stall_names_only_the_root_causes(figures, named):
    assert causes(run(idle=22, **figures)) == named


@pytest.mark.parametrize(("threshold", "named"), [(13.01, True), (20, False), (1000, True)])
def test_a_threshold_is_out_of_reach_if_very_near_or_very_far(threshold, named):
    config = make_config(fitness_threshold=threshold)
    assert causes(run(idle=22), config) == ["threshold out of reach"] * named


def test_a_lucky_crossing_is_not_a_solution():
    config = make_config(fitness_threshold=12)
    assert str(verdict(run(), config)) == "Solved: the best fitness is 13."
    assert verdict(run(noise_share=0.9, assured_fitness=12.5), config).state == "solved"
    lucky = verdict(run(noise_share=0.9, estimated_fitness=8, assured_fitness=7), config)
    assert (lucky.state, lucky.findings[0].cause) == ("unconfirmed", "luck")


def test_one_lucky_record_does_not_make_later_progress_a_stall():
    records = run(length=30, noise_share=0.3, first={"best_fitness": 99.0, "noise_share": None})
    assert verdict(records).state == "improving"


def test_unknown_measures_name_nothing():
    unknown = dict.fromkeys(("normalized_diversity", "volatility", "mean_weights"), math.nan)
    found = verdict(run(idle=22, **always(**unknown, input_size=None, constant_share=None)))
    assert (found.state, found.findings) == ("stalled", ())


@pytest.mark.parametrize(
    ("keys", "found"),
    [
        ({}, []),
        ({"bias_mutate_power": 0}, ["badly scaled inputs"]),
        ({"weight_min_value": 0}, ["badly scaled inputs"]),
        ({"bias_mutate_power": 0, "num_inputs": 144, "input_shape": (12, 12)}, []),
    ],
)
def test_raw_inputs_are_named_where_guided_breeding_gives_way(keys, found):
    config = make_config(K2Genome, fitness_threshold=20, **keys)
    assert causes(run(**always(input_size=400.0, saturated_share=0.95)), config) == found
