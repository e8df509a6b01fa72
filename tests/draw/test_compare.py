import csv
import dataclasses
import itertools
import random

import neat
import numpy as np
import pytest
from scipy import stats

import neat_k2
from neat_k2 import draw
from neat_k2.draw.evolution.comparison_table import compare_table
from neat_k2.draw.evolution.trials import read_groups
from neat_k2.errors import DrawError, LimitError
from neat_k2.host import CAN_MINIMISE
from tests.draw.recorded_runs import all_zero, new_population, record_run, run_file, total_weight
from tests.support import FIXTURES


def history(*bests, size=10, **figures):
    with neat_k2.open_run(run_file()) as run:
        first = run.generations[0]
    figures = {"population_size": size, "mean_parameters": len(bests), "noise_share": 0} | figures
    return [
        dataclasses.replace(first, generation=n, best_fitness=best, **figures)
        for n, best in enumerate(bests)
    ]


def panel(figure, name):
    return next(ax for ax in figure.axes if ax.get_label() == name)


def points(line):
    return [tuple(point) for point in line.get_xydata().tolist()]


def table(figure):
    """Each group's name, runs solved, time to solve and fitness."""
    cells = [text.get_text() for text in panel(figure, "table").texts]
    if cells[3] != "p":
        return cells[4:]
    return [cell for place, cell in enumerate(cells[6:]) if place % 6 not in (3, 5)]


def figures(runs, **options):
    return list(csv.DictReader(compare_table(runs, "csv", **options).splitlines()))


def test_unsolved_runs_count_against_the_median():
    def to_solve(*runs):
        return table(draw.compare({"a": runs}, threshold=9))[2]

    quick, slow, never = history(9), history(0, 0, 9), history(0, 0, 0, 0, 0)
    assert to_solve(quick, slow, never) == "30 (10 to unsolved)"
    assert to_solve(quick, never, never) == "at least 50"
    # The run that was cut short might have been solved at any time.
    assert to_solve(history(0, size=5), quick, slow) == "at least 10"


def test_stopped_runs_keep_their_fitness_and_doubt_is_dotted():
    runs = [history(1, 9), history(2, 1, 3), history(0, 4, 4, 5, 9)]
    figure = draw.compare({"a": runs}, threshold=9)
    solid, dotted = panel(figure, "fitness").lines
    assert points(solid) == [(10, 1), (20, 4), (30, 4)]
    assert points(dotted) == [(30, 4), (40, 5), (50, 9)]
    steps, ticks = panel(figure, "solved").lines
    assert points(steps) == [(0, 0), (20, 1 / 3), (50, 2 / 3), (50, 2 / 3)]
    assert points(ticks) == [(30, 1 / 3)]
    solid, dotted = panel(figure, "size").lines
    assert points(solid) == [(10, 3), (20, 3)]
    assert points(dotted) == [(20, 3), (30, 4)]
    assert table(figure) == ["a", "2 of 3", "at least 30", "9 (3 to 9)"]


def test_runs_line_up_by_evaluations_or_generations():
    runs = {"small": history(1, 2), "large": history(1, 2, size=100)}
    assert table(draw.compare(runs, threshold=2))[2::4] == ["20", "200"]
    assert table(draw.compare(runs, threshold=2, x="generations"))[2::4] == ["1", "1"]


def test_histories_may_minimise_and_do_not_guess_at_success():
    figure = draw.compare([history(5, None, 2, 3)], minimize=True)
    assert points(panel(figure, "fitness").lines[0]) == [(10, 5), (20, 5), (30, 2), (40, 2)]
    assert table(figure)[1] == "? of 1"


def test_a_file_stands_for_its_runs_but_not_for_empty_ones(tmp_path):
    path = tmp_path / "seeds.k2run"
    record_run(path, 3)
    record_run(path, 3, seed=2, fitness_threshold=0)
    neat_k2.record(new_population(), path).close()
    assert table(draw.compare([path]))[:2] == ["seeds", "1 of 2"]


def test_a_branch_is_not_an_independent_seed(tmp_path):
    path, population = tmp_path / "run.k2run", new_population()
    population.add_reporter(neat.Checkpointer(2, filename_prefix=str(tmp_path / "saved-")))
    with neat_k2.record(population, path):
        population.run(total_weight, 6)
    restored = neat_k2.restore_checkpoint(min(tmp_path.glob("saved-*")))
    with neat_k2.record(restored, path):
        restored.run(total_weight, 1)
    with neat_k2.open_run(path) as run:
        assert len(run.runs) == 2
        assert [trial.records for trial in read_groups(path)["run"]] == [run.generations]


def test_fitness_that_is_never_finite_leaves_an_empty_panel():
    figure = draw.compare([history(None, None)], threshold=1)
    assert table(figure)[1:] == ["0 of 1", "at least 20", ""]
    assert np.isfinite(panel(figure, "fitness").get_ylim()).all()


def test_bad_requests():
    with pytest.raises(DrawError, match="no runs"):
        draw.compare({})
    with pytest.raises(DrawError, match="'a' has no run"):
        draw.compare({"a": []})
    with pytest.raises(LimitError, match="14 groups"):
        draw.compare([history(1)] * 15)


def rising():
    """In generation g the best fitness is g + 2, the mean just over g + 1 and the worst g."""
    generations = itertools.count()

    def evaluate(genomes, config):
        worst = next(generations)
        for place, (_, genome) in enumerate(genomes):
            genome.fitness = float(worst + {0: 0, 1: 2, 2: 2}.get(place, 1))

    return evaluate


def endless_run(path, **keys):
    return record_run(path, 6, fitness=rising(), no_fitness_termination=True, elitism=0, **keys)


@pytest.mark.parametrize(
    ("criterion", "figure", "generation"),
    [("max", "best", "2"), ("mean", "mean", "3"), ("min", "worst", "4")],
)
def test_a_run_that_goes_on_is_solved_where_it_would_have_stopped(
    tmp_path, criterion, figure, generation
):
    if criterion == "min" and CAN_MINIMISE:
        pytest.skip("This neat-python minimises instead.")
    keys = {"fitness_criterion": criterion, "fitness_threshold": 4}
    stopped = record_run(tmp_path / "stopped.k2run", 6, fitness=rising(), elitism=0, **keys)
    chart = draw.compare([stopped, endless_run(tmp_path / "on.k2run", **keys)], x="generations")
    assert table(chart)[1:3] == table(chart)[5:7]
    assert (table(chart)[1][:6], table(chart)[2]) == ("1 of 1", generation)
    assert panel(chart, "solved").get_title("left") == f"Runs solved ({figure} fitness 4)"


@pytest.mark.parametrize(
    ("threshold", "solved"), [(np.inf, "? of 1"), (0, "? of 1"), (99, "0 of 1")]
)
def test_an_absent_or_placeholder_threshold_is_no_verdict(tmp_path, threshold, solved):
    path = endless_run(tmp_path / "run.k2run", fitness_threshold=threshold)
    assert table(draw.compare([path]))[1] == solved


def test_founders_may_meet_a_threshold_that_other_runs_show_to_be_real(tmp_path):
    quick = endless_run(tmp_path / "quick.k2run", fitness_threshold=2)
    keys = {"no_fitness_termination": True, "fitness_threshold": 2}
    slow = record_run(tmp_path / "slow.k2run", 2, fitness=all_zero, **keys)
    assert table(draw.compare([quick, slow]))[1::4] == ["1 of 1", "0 of 1"]


def test_level_lines_keep_clear_of_the_top_and_diversity_says_which_it_is():
    figure = draw.compare([history(1, 2)])
    for name in ("diversity", "size"):
        ax = panel(figure, name)
        assert ax.get_ylim()[1] > 1.06 * ax.lines[0].get_ydata().max()
    assert panel(figure, "diversity").get_title("left") == "Normalized diversity"


def test_biases_count_as_weights_for_every_kind_of_genome(tmp_path):
    keys = {"num_inputs": 5, "num_outputs": 4}
    stock = record_run(tmp_path / "stock.k2run", 1, **keys)
    assert float(figures([stock], y="mean_weights")[0]["mean_weights_median"]) == 24
    assert points(panel(draw.compare([stock]), "size").lines[0])[0][1] == 24
    with neat_k2.open_run(record_run(tmp_path / "k2.k2run", 1, "k2", **keys)) as run:
        assert run.generations[0].mean_parameters == run.generations[0].mean_weights


def test_re_tests_and_time_are_counted():
    runs = [history(1, 2, retests=3, seconds=0.25)]
    assert table(draw.compare(runs, threshold=2))[2] == "26"
    assert table(draw.compare(runs, threshold=2, x="time"))[2] == "0.5"
    with pytest.raises(DrawError, match="no times"):
        draw.compare([FIXTURES / "format-1" / "xor.k2run"], x="time")


def luck_around(level):
    def evaluate(genomes, config):
        for _, genome in genomes:
            genome.fitness = random.gauss(level, 1)

    return evaluate


def test_luck_is_never_counted_as_solved(tmp_path):
    for seed in range(3):
        record_run(tmp_path / "a.k2run", 40, fitness=luck_around(0), fitness_threshold=2, seed=seed)
    (lucky,) = figures([tmp_path / "a.k2run"])
    assert (lucky["solved"], lucky["unconfirmed"]) == ("0", "3")
    assert "0 of 3, 3 unconfirmed" in compare_table([tmp_path / "a.k2run"])

    long = record_run(tmp_path / "b.k2run", 30, fitness=luck_around(10))
    assert figures([long], threshold=5)[0]["solved"] == "1"
    (row,) = figures([long], threshold=11.5)
    assert (row["solved"], row["unconfirmed"]) == ("0", "1")


def test_a_score_added_later_is_plotted_and_can_decide_what_is_solved(tmp_path):
    with neat_k2.open_run(record_run(tmp_path / "run.k2run", 4, elitism=0)) as run:
        for generation in (1, 3):
            best, second = run.members(generation)[:2]
            run.add_scores(best, fresh=10 * generation)
            run.add_scores(second, fresh=99)
        chart = draw.compare([run], x="generations", y=["fresh", "constant_share"], threshold=25)
        assert points(panel(chart, "fresh").lines[0]) == [(1, 10), (2, 10), (3, 30)]
        assert table(chart)[1:] == ["1 of 1", "3", "30"]
        assert len(panel(chart, "constant_share").lines[0].get_xdata()) == 4
        with pytest.raises(DrawError, match=r"no measure or score 'frsh'\. Choose from: fresh"):
            draw.compare([run], y="frsh")


def test_the_interval_and_the_rank_test():
    low, high = np.arange(20.0), np.arange(20.0) + 7.5
    groups = {"low": [history(each) for each in low], "high": [history(each) for each in high]}
    first, second = figures(groups, threshold=100)
    # Published tables give the 6th and 15th of 20 values.
    assert [float(first[f"fitness_{part}"]) for part in ("low", "median", "high")] == [5, 9.5, 14]
    assert first["fitness_p"] == ""
    assert float(second["fitness_p"]) == pytest.approx(stats.mannwhitneyu(low, high).pvalue)
    assert float(second["evaluations_to_solve_p"]) == 1


def test_names_stay_text_in_every_table():
    runs = {"=a|b_{c} & 5%": history(1)}
    assert r"| =a\|b\_{c} \& 5% |" in compare_table(runs)
    assert r"=a\textbar{}b\_\{c\} \& 5\% &" in compare_table(runs, "latex")
    assert figures(runs)[0]["group"] == "'=a|b_{c} & 5%"
