from benchmarks.search_rows import SEARCH_ROWS
from benchmarks.standing import Standing
from benchmarks.timing import duration, speed_up


def standing(solved=(), unsolved=(), row="xor"):
    solves = [1] * len(solved) + [0] * len(unsolved)
    return Standing(SEARCH_ROWS[row], 300, 0, solves, [*solved, *unsolved], {})


def accuracy(value):
    return Standing(SEARCH_ROWS["digits"], 300, 0, [0], [value], {})


def test_unsolved_runs_rank_last_even_when_they_died_early():
    assert standing([600, 900], [150]).text() == "900"
    assert standing([600], [150, 45_000]).text() == "> 45,000"
    assert standing([600], [45_000]).text() == "> 22,800"


def test_a_lead_over_an_unsolved_peer_is_a_bound():
    quick, slow, failed = standing([500]), standing([2000]), standing(unsolved=[45_000])
    assert quick.advantage(slow) == "4×"
    assert quick.advantage(failed) == "> 90×"
    assert failed.advantage(quick) == "< 0.0111×"
    assert failed.advantage(failed) == "–"
    assert accuracy(0.9).advantage(accuracy(0.7)) == "3×"


def test_targets():
    assert standing([600, 750, 900]).meets_target(None)
    assert not standing([600, 900, 900]).meets_target(None)
    assert not standing([600, 600], [45_000]).meets_target(None)
    assert accuracy(0.89).meets_target(None)
    assert not accuracy(0.87).meets_target(None)


def test_a_relative_target_needs_its_peer():
    ours = standing([3000], row="double-pole-blind")
    assert ours.meets_target(None) is None
    assert ours.meets_target(standing([6000]))
    assert not ours.meets_target(standing([5000]))


def test_a_speed_up_pairs_the_samples_of_each_round():
    line = speed_up([4.0, 30.0, 8.0], [1.0, 10.0, 4.0], target=3.5)
    assert (line["speed-up"], line["met"]) == ("3× (2 to 4)", False)
    assert [duration([s]) for s in (2.0, 0.99999e-3, 1.7e-6)] == ["2 s", "1 ms", "1.7 µs"]
