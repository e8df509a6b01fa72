"""The page stays true while a run goes on, is resumed or replaced, or loses its server."""

from urllib.parse import urlsplit

import neat
from playwright.sync_api import expect

import neat_k2
from neat_k2.viewer import Viewer
from tests.support import checkpoint_before
from tests.viewer.pages import newest_is_best, recorded


def expect_generations(page, count):
    expect(page("#status")).to_contain_text(f" {count} generations")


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
            page.reload()
            expect(page("#follow")).to_be_checked()
            page.click("[data-view=ancestors]")
            page.click(".card.focus")
            page.reload()
            expect(page("#follow")).not_to_be_checked()
            expect(page("#is-champion")).to_be_visible()
        newest_is_best(genomes, config)

    with Viewer(path) as viewer:
        page.open(viewer.url)
        population.run(watch, 4)
        expect(page("#status")).to_contain_text("finished · DefaultGenome · 4 generations")
        with neat_k2.open_run(path) as run:
            page.expect_focus(run.members(1)[0])
        expect(page("#is-champion")).to_be_hidden()
        expect(page(".card.champion")).to_have_count(0)
        expect(page("#generation")).to_have_attribute("max", "3")


def test_it_follows_a_run_that_is_resumed_from_an_earlier_checkpoint(page, tmp_path):
    path, prefix = tmp_path / "resumed.k2run", str(tmp_path / "saved-")
    first = recorded(path)
    first.add_reporter(neat.Checkpointer(1, filename_prefix=prefix))
    first.run(newest_is_best, 6)
    with Viewer(path) as viewer:
        page.open(viewer.url, run=1)
        resumed = neat_k2.restore_checkpoint(checkpoint_before(3, prefix))
        neat_k2.record(resumed, path)
        best = resumed.run(newest_is_best, 5)
        expect(page("#message")).to_have_text("Now showing run 2, which continues run 1.")
        expect_generations(page, 8)
        expect(page("#status")).to_contain_text("continues run 1 after generation 2")
        page.expect_focus(best.key)

        page("#runs").select_option("1")
        expect_generations(page, 6)
        page.reload()
        expect(page("#elsewhere")).to_contain_text("Run 2 continues run 1 after generation 2")
        page.click("#other-run")
        expect_generations(page, 8)

        recorded(path).run(newest_is_best, 2)
        page.open(viewer.url)
        expect(page("#runs")).to_have_value("3")


def test_a_deleted_file_or_a_stopped_server_is_never_taken_for_a_run(page, tmp_path):
    path = tmp_path / "again.k2run"
    for generations in (2, 5):
        recorded(path).run(newest_is_best, generations)
    with Viewer(path) as viewer:
        page.open(viewer.url, key=20)
        path.unlink()
        expect(page("#trouble")).to_contain_text("does not exist")
        recorded(path).run(newest_is_best, 3)
        expect(page("#message")).to_contain_text("The run file was replaced")
        expect_generations(page, 3)
        expect(page("#generation")).to_have_attribute("max", "2")

    expect(page("#trouble")).to_contain_text("The server does not answer")
    expect(page("#status")).to_have_text("not connected to the run")
    expect(page.panel("Genes")).to_contain_text("The server does not answer")
    with Viewer(path, port=urlsplit(viewer.url).port):
        expect(page("#panel")).to_contain_text("Connections")
        expect(page("#trouble")).to_be_hidden()
        expect_generations(page, 3)


def test_an_update_neither_swallows_a_click_nor_moves_what_the_user_looks_at(page, tmp_path):
    path = tmp_path / "busy.k2run"
    population = recorded(path, pop_size=40)
    population.run(newest_is_best, 4)
    mouse = page.tab.mouse
    with Viewer(path) as viewer:
        page.open(viewer.url, view="charts")
        page("#members").evaluate("list => list.scrollLeft = 300")
        mouse.move(*page.tick("#chart", 0))
        population.run(newest_is_best, 1)
        expect(page("#members .chip").first).to_contain_text(str(population.best_genome.key))
        assert page("#members").evaluate("list => list.scrollLeft") == 300
        expect(page("#chart .readout")).to_contain_text("Generation 0")

        page.press("1")
        with neat_k2.open_run(path) as run:
            parent = run.info(run.champion_key).main_parent
        mouse.move(*page.middle(f"#genome-{parent}"))
        mouse.down()
        with page.tab.expect_response(lambda response: "series" in response.text()):
            population.run(newest_is_best, 1)
        page.tab.wait_for_timeout(300)
        expect_generations(page, 5)  # the news waits for the click to end
        mouse.up()
        expect_generations(page, 6)
        page.expect_selected(parent)
