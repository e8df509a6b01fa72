"""Runs that are under way, empty, large, broken or one of several, in Chromium."""

import math

import neat
from playwright.sync_api import expect

import neat_k2
from neat_k2.viewer import Viewer
from tests.draw.picture_support import texts
from tests.draw.recorded_runs import noisy_run
from tests.support import eval_xor, make_config


def recorded(path, genome=neat.DefaultGenome, **keys):
    keys = {"pop_size": 12, "no_fitness_termination": True, **keys}
    population = neat.Population(make_config(genome, **keys))
    neat_k2.record(population, path)
    return population


def newest_is_best(genomes, config):
    for key, genome in genomes:
        genome.fitness = float(key)


def test_it_follows_a_run_from_empty_until_the_user_takes_over(page, tmp_path):
    path = tmp_path / "live.k2run"
    population = recorded(path)

    def watch(genomes, config):
        if population.generation == 0:
            expect(page("#empty")).to_be_visible()
        elif population.generation == 2:
            expect(page("#status")).to_contain_text("running · DefaultGenome · 2 generations")
            page.expect_focus(population.best_genome.key)
            expect(page("#generation-name")).to_have_text("Generation 1")
            page.search(3)
        newest_is_best(genomes, config)

    with Viewer(path) as viewer:
        page.open(viewer.url)
        population.run(watch, 4)
        expect(page("#status")).to_contain_text("finished · DefaultGenome · 4 generations")
        page.expect_focus(3)
        expect(page("#generation")).to_have_attribute("max", "3")
    expect(page("#message")).to_contain_text("The server does not answer")


def test_each_run_of_a_file_can_be_chosen_even_without_finite_fitness(page, tmp_path):
    def broken(genomes, config):
        for key, genome in genomes:
            genome.fitness = math.inf if key == 2 else math.nan

    path = tmp_path / "two.k2run"
    recorded(path).run(broken, 1)
    best = recorded(path, neat_k2.K2Genome).run(eval_xor, 3)
    with Viewer(path) as viewer:
        page.open(viewer.url)
        page.expect_focus(best.key)
        expect(page.panel("Genes").locator("img")).to_be_visible()

        page("#runs").select_option("1")
        expect(page("#reading")).to_contain_text("12 without a finite fitness")
        page.search(2)
        expect(page("#identity")).to_contain_text("∞")
        page.search(5)
        expect(page("#identity")).to_contain_text("NaN")
        assert "NaN" not in page("#charts").inner_html()

        page.tab.evaluate("history.go(-history.state.step)")
        expect(page("#status")).to_contain_text("K2Genome")
        page.expect_focus(best.key)


def test_a_panmictic_child_of_1120_inputs_counts_what_is_left_out(page, tmp_path):
    path = tmp_path / "wide.k2run"
    breeding = {"reproduction": neat_k2.K2Reproduction, "recombination": "panmictic"}
    one_pool = {"survival_threshold": 1.0, "compatibility_threshold": 1e6}
    population = recorded(
        path, neat_k2.K2Genome, num_inputs=1120, pop_size=30, **breeding, **one_pool
    )
    population.run(newest_is_best, 2)
    with neat_k2.open_run(path) as run, Viewer(path) as viewer:
        child = max(run.members(1), key=lambda key: len(run.parents(key)))
        parents = run.parents(child)
        page.open(viewer.url, key=child)
        assert len(page.cards()) < 10 < len(parents) == len(page.cards()) - 1 + page.hidden()
        expect(page("#panel")).to_contain_text("1,120 inputs")
        expect(page("#panel")).to_contain_text("Shown: the 30 strongest")
        page.press(*["ArrowUp", "m", "m"])
        assert page.cards() == {child, *parents}
        page.click(f"#genome-{child}")
        expect(page.panel("Family").locator(".link")).to_have_count(len(parents))


def test_a_minimising_run_celebrates_falling_fitness(page, tmp_path, monkeypatch):
    def newest_is_least(genomes, config):
        for key, genome in genomes:
            genome.fitness = 1000.0 - key

    path = tmp_path / "least.k2run"
    with monkeypatch.context() as patch:  # as neat-python 2.1 would have it recorded
        patch.setattr("neat_k2.measures.fitness.HOST_MINIMISES", True)
        recorded(path, fitness_criterion="min").run(newest_is_least, 3)
    with neat_k2.open_run(path) as run, Viewer(path) as viewer:
        newest = max(run.members(2))
        fall = newest - run.info(newest).main_parent
        page.open(viewer.url, view="story")
        page.expect_focus(newest)
        expect(page("#tree")).to_contain_text(f"−{fall}")
        assert page.chips() == sorted(run.members(2), reverse=True)
        assert f"−{fall} fitness" in texts(neat_k2.draw.lineage(run))
        best_so_far = neat_k2.draw.compare([run]).axes[1].lines[0].get_ydata()
        assert best_so_far[0] > best_so_far[-1] == 1000 - newest


def test_a_noisy_best_genome_shows_both_fitnesses_and_no_chart_s_title_is_cut(page, tmp_path):
    with Viewer(noisy_run(tmp_path / "noisy.k2run")) as viewer:
        page.open(viewer.url)
        for fact in ("Best fitness998", "Last fitness898", "Node genes1"):
            expect(page("#identity")).to_contain_text(fact)
        expect(page(".chart b").nth(2)).to_have_text("Normalized diversity")
        spills = "parts => parts.filter(part => part.scrollWidth > part.clientWidth).length"
        for width in (1366, 1281, 830, 400):
            page.tab.set_viewport_size({"width": width, "height": 768})
            assert page("#charts, .chart figcaption, .chart b").evaluate_all(spills) == 0
            assert all(plot.bounding_box()["width"] > 30 for plot in page(".plot").all())
