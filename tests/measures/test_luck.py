import numpy as np
import pytest

from neat_k2.measures.fitness import fitness_figures
from neat_k2.measures.luck import Luck


def generations(noise, seed, count=11, size=200, elites=10):
    """True fitnesses of variance 1, and the best-looking few live on."""
    rng, luck, truth, found = np.random.default_rng(seed), Luck(), {}, []
    for number in range(count):
        truth |= dict(enumerate(rng.normal(size=size - len(truth)).tolist(), number * size))
        scores = {key: value + noise * rng.normal() for key, value in truth.items()}
        found.append(luck.add(scores, fitness_figures(scores, 1), 1))
        best = sorted(scores, key=scores.get, reverse=True)[:elites]
        found[-1]["truth"], truth = truth[best[0]], {key: truth[key] for key in best}
    return found


@pytest.mark.parametrize("share", [0.1, 0.5, 0.9])
def test_the_share_is_not_inflated_by_re_testing_only_the_lucky(share):
    noise = (share / (1 - share)) ** 0.5
    found = [generations(noise, seed, count=2)[-1]["noise_share"] for seed in range(60)]
    assert np.mean(found) == pytest.approx(share, abs=0.06)


def test_it_is_none_without_repeats_and_zero_for_exact_ones():
    assert [each["noise_share"] for each in generations(0, 0, count=3)] == [None, 0, 0]
    assert generations(1, 0, elites=1, count=1)[-1]["noise_share"] is None


def test_the_estimate_is_what_the_winners_are_truly_worth():
    runs = [generations(2, seed, size=50, elites=2) for seed in range(40)]
    truth = np.mean([each["truth"] for run in runs for each in run[:-1]])
    assert np.mean([run[-1]["estimated_fitness"] for run in runs]) == pytest.approx(truth, abs=0.3)


def test_slight_luck_takes_little_from_the_best():
    last = generations(1e-4, 0)[-1]
    assert 0 < last["estimated_fitness"] - last["assured_fitness"] < 1e-3


def test_re_tests_are_evidence_too():
    scores = {1: 0.0, 2: 1.0}
    figures = fitness_figures(scores, 1)
    assert Luck().add(scores, figures, 1, {2: [1.0, 1.0]})["noise_share"] == 0
    assert Luck().add(scores, figures, 1, {2: [0.0, float("nan")]})["noise_share"] == 1


def test_a_leader_may_fall_back_in_a_generation_where_all_tie():
    luck = Luck()
    for scores in ({1: 10.0, 2: 0.0}, {1: 9.0, 3: 9.0}):
        found = luck.add(scores, fitness_figures(scores, 1), 1)
    assert found["noise_share"] == 1
