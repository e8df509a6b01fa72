import dataclasses

import neat
import numpy as np
import pytest

import neat_k2
from neat_k2 import draw
from neat_k2.draw.evolution.muller import bands, stacking_order
from neat_k2.draw.saving import render
from neat_k2.errors import DrawError
from tests.draw.picture_support import texts
from tests.draw.recorded_runs import (
    all_zero,
    new_population,
    record_run,
    run_file,
    total_weight,
    unruly,
)


def panels(figure):
    return {ax.get_label(): ax for ax in figure.axes}


def test_each_panel_plots_its_measure():
    with neat_k2.open_run(run_file()) as run:
        axes, records = panels(draw.overview(run)), run.generations
    for panel, measure in {
        "fitness": "best_fitness",
        "diversity": "normalized_diversity",
        "volatility": "volatility",
        "leap": "leap",
        "heading": "heading",
        "size": "mean_weights",
        "dead": "dead_share",
        "behavior": "behavior_diversity",
        "signs": "constant_share",
    }.items():
        wanted = np.array([getattr(record, measure) for record in records], float)
        np.testing.assert_array_equal(axes[panel].lines[0].get_ydata(), wanted)
    assert "fixed" in axes["volatility"].get_title("left")
    assert axes["diversity"].get_title("left").startswith("Normalized diversity")
    assert [text.get_text() for text in axes["size"].get_legend().texts][1] == "node genes"


@pytest.mark.parametrize(("last", "scale"), [(2.0, "linear"), (500.0, "symlog")])
def test_a_spike_of_behavior_does_not_flatten_the_rest(last, scale):
    with neat_k2.open_run(run_file()) as run:
        records = [dataclasses.replace(each, behavior_diversity=1.0) for each in run.generations]
    records[-1] = dataclasses.replace(records[-1], behavior_diversity=last)
    assert panels(draw.overview(records))["behavior"].get_yscale() == scale


@pytest.mark.parametrize("generations", [1, 3])
def test_a_reporter_or_its_history_will_do(generations):
    population, reporter = new_population("k2"), neat_k2.EvolutionReporter(quiet=True)
    with pytest.raises(DrawError, match="no generation has finished"):
        draw.overview(reporter)
    population.add_reporter(reporter)
    population.run(total_weight, generations)
    figure = draw.overview(reporter.history, title="$a$ <b>")
    assert len(panels(figure)["fitness"].lines[0].get_xdata()) == generations
    assert "fixed" not in panels(draw.overview(reporter))["volatility"].get_title("left")
    assert b"$a$ &lt;b&gt;" in render(figure, "svg")


@pytest.mark.filterwarnings("error")
def test_fitness_that_is_not_finite_is_counted_and_spoils_no_axis(tmp_path):
    figure = draw.overview(record_run(tmp_path / "run.k2run", 4, fitness=unruly))
    assert figure._repr_png_().startswith(b"\x89PNG")
    axes = panels(figure)
    assert axes["dead"].lines[1].get_ydata()[0] == pytest.approx(0.2)
    assert np.ptp(axes["fitness"].get_ylim()) < 100


def test_a_species_lies_within_its_parent_however_long_the_descent():
    assert stacking_order({1: None, 2: 1, 3: 2, 4: 1, 5: None, 6: 99}) == [1, 2, 3, 2, 4, 1, 5, 6]
    assert len(stacking_order({key: key - 1 for key in range(5000)})) == 9999


def test_muller_bands_tile_each_generation_with_the_species_shares():
    with neat_k2.open_run(run_file()) as run:
        records, parents = run.generations, {key: s.parent for key, s in run.species.items()}
    assert any(parents.values())
    records[7] = dataclasses.replace(records[7], species_sizes={77: 4})
    outlines = bands(records, parents)
    for record in records:
        shares, level = {}, 0.0
        for key, band in outlines:
            for _, bottom, top in (point for point in band if point[0] == record.generation):
                assert bottom == level
                shares[key], level = shares.get(key, 0) + top - bottom, top
        total = sum(record.species_sizes.values())
        wanted = {key: size / total for key, size in record.species_sizes.items()}
        assert {key: share for key, share in shares.items() if share} == pytest.approx(wanted)


def test_restarts_after_extinction_are_marked_in_every_panel(tmp_path):
    keys = {"max_stagnation": 2, "species_elitism": 0, "reset_on_extinction": True}
    path = record_run(
        tmp_path / "run.k2run", 8, fitness=all_zero, compatibility_threshold=99, **keys
    )
    with neat_k2.open_run(path) as run:
        restarts = [born[0].birth for born in run.births() if not born[0].parents][1:]
    figure = draw.overview(path)
    assert restarts
    for name in ("fitness", "leap", "species"):
        rules = panels(figure)[name].collections[-1].get_segments()
        assert [rule[0, 0] for rule in rules] == restarts
    assert "restart after extinction" in texts(figure)
    assert "restart after extinction" not in texts(draw.overview(run_file()))


def test_a_single_species_gets_a_thin_band():
    one, many = (draw.overview(run_file(kind)) for kind in ("panmictic", "stock"))
    assert "One species throughout" in texts(one)
    assert panels(one)["species"].bbox.height < panels(many)["species"].bbox.height / 3


def test_the_verdict_comes_first(tmp_path):
    keys = {"fitness": all_zero, "num_inputs": 6, "compatibility_threshold": 99}  # one species
    figure = draw.overview(record_run(tmp_path / "run.k2run", 17, **keys))
    headline, finding = figure.subfigs[0].texts
    assert headline.get_text().startswith("Stalled for 16 generations")
    assert finding.get_text().startswith("Flat fitness: 100%")


@pytest.mark.filterwarnings("error")
def test_a_statistics_reporter_gives_fitness_and_species():
    population, statistics = new_population(), neat.StatisticsReporter()
    population.add_reporter(statistics)
    population.run(total_weight, 4)
    figure = draw.overview(statistics)
    best, _, mean = panels(figure)["fitness"].lines
    assert list(best.get_ydata()) == [genome.fitness for genome in statistics.most_fit_genomes]
    assert mean.get_ydata() == pytest.approx(statistics.get_fitness_mean())
    assert panels(figure).keys() == {"fitness", "species"}
    assert b"Last improved" in render(figure, "svg")
