"""Runs that are large, broken, minimised or one of several, in a browser."""

import math

from playwright.sync_api import expect

import neat_k2
from neat_k2.viewer import Viewer
from tests.draw.picture_support import texts
from tests.support import eval_xor
from tests.viewer.pages import newest_is_best, recorded


def test_each_run_of_a_file_can_be_chosen_even_without_finite_fitness(page, tmp_path):
    def broken(genomes, config):
        for key, genome in genomes:
            genome.fitness = math.inf if key == 2 else math.nan

    path = tmp_path / "two.k2run"
    recorded(path).run(broken, 1)
    recorded(path, neat_k2.K2Genome).run(eval_xor, 3)
    with neat_k2.open_run(path) as run, Viewer(path) as viewer:
        page.open(viewer.url)
        page.expect_focus(run.champion_key)
        expect(page.panel("Genes").locator("img")).to_be_visible()

        expect(page("#runs option").first).to_contain_text("Run 1 · finished · DefaultGenome")
        page("#runs").select_option("1")
        expect(page("#reading")).to_contain_text("12 without a finite fitness")
        page.search(2)
        expect(page("#identity")).to_contain_text("∞")
        page.search(5)
        expect(page("#identity")).to_contain_text("NaN")
        assert "NaN" not in page("#charts").inner_html()

        page.tab.evaluate("history.go(-history.state.place)")
        expect(page("#status")).to_contain_text("K2Genome")
        page.expect_focus(run.champion_key)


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
        patch.setattr("neat_k2.host.CAN_MINIMISE", True)
        recorded(path, fitness_criterion="min").run(newest_is_least, 3)
    with neat_k2.open_run(path) as run, Viewer(path) as viewer:
        newest = max(run.members(2))
        fall = newest - run.info(newest).main_parent
        page.open(viewer.url, view="story")
        page.expect_selected(newest)
        expect(page(".gain").last).to_have_text(f"fitness −{fall}")
        assert page.chips() == sorted(run.members(2), reverse=True)
        assert f"−{fall} fitness" in texts(neat_k2.draw.lineage(run))
        best_so_far = neat_k2.draw.compare([run]).axes[1].lines[0].get_ydata()
        assert best_so_far[0] > best_so_far[-1] == 1000 - newest


def test_children_of_many_parents_leave_the_tree_readable(page, tmp_path):
    path = tmp_path / "many.k2run"
    breeding = {"reproduction": neat_k2.K2Reproduction, "recombination": "panmictic"}
    one_pool = {"survival_threshold": 0.5, "compatibility_threshold": 1e6, "num_inputs": 20}
    recorded(path, neat_k2.K2Genome, pop_size=20, **breeding, **one_pool).run(newest_is_best, 6)
    with neat_k2.open_run(path) as run, Viewer(path) as viewer:
        page.open(viewer.url, view="ancestors")
        shown = page.cards()
        parents = shown & set(run.parents(run.champion_key))
        links = sum(len(shown & set(run.parents(key))) for key in shown)
        assert page(".descent:visible").count() < 2 * len(shown) + len(parents) < links
        expect(page(".descent.incoming")).to_have_count(len(parents))
        expect(page("#tree .share")).to_have_count(len(parents))
