"""The charts, the map, the strip, and trying, explaining and downloading a network."""

import random

import numpy as np
import pytest
from playwright.sync_api import expect

import neat_k2
from benchmarks.browser import settle
from neat_k2 import deploy
from neat_k2.measures.labels import LABELS
from neat_k2.network.wiring import wiring
from neat_k2.viewer import Viewer
from tests.support import XOR_CASES
from tests.viewer.pages import NAMES, recorded, value


def ticks(page, axis):
    return [value(text) for text in page(f"#chart .tick.{axis}").all_text_contents()]


def test_an_early_penalty_does_not_flatten_the_chart(page, tmp_path):
    def climbing(genomes, config):
        for key, genome in genomes:
            genome.fitness = population.generation + key % 3 if population.generation else -1e6

    population = recorded(tmp_path / "penalty.k2run", pop_size=6)
    population.run(climbing, 21)
    with Viewer(tmp_path / "penalty.k2run") as viewer:
        page.open(viewer.url, view="charts")
        assert min(ticks(page, "y")) >= 0 and 15 <= max(ticks(page, "y")) < 25
        expect(page("#chart .off-scale").first).to_be_visible()
        for scale in ("whole", "logarithmic"):
            page("#scale").select_option(scale)
            assert min(ticks(page, "y")) <= -1e5 and page("#chart .off-scale").count() == 0

        assert (min(ticks(page, "x")), max(ticks(page, "x"))) == (0, 20)
        page.press("t", "+", "+", "+", "+")
        assert 5 < min(ticks(page, "x")) < max(ticks(page, "x")) < 15
        page.press("0")
        assert min(ticks(page, "x")) == 0


def test_every_measure_and_score_has_a_chart(page, viewer, run):
    page.open(viewer.url, view="charts", gen=7)
    record = run.generations[7]
    scores = [each[NAMES[0]] for each in run.scores_in(7).values()]
    expected = {name: getattr(record, name) for name in LABELS} | {f"score:{NAMES[0]}": max(scores)}
    offered = page("#measure option").evaluate_all("all => all.map(option => option.value)")
    assert {name for name in expected if expected[name] is not None} <= set(offered)
    for name in ("leap", "dead_share", f"score:{NAMES[0]}"):
        page("#measure").select_option(name)
        settle(page.tab)
        assert value(page("#chart .readout span").first.get_attribute("title")) == expected[name]
    page.reload()
    expect(page("#measure")).to_have_value(f"score:{NAMES[0]}")


def test_a_point_of_the_map_or_the_strip_selects_its_genome(page, viewer, run):
    page.open(viewer.url, view="map")
    # Clones lie on one spot, so take the point that is furthest from any other.
    script = "all => all.map(dot => [dot.dataset.key, dot.cx.baseVal.value, dot.cy.baseVal.value])"
    dots = np.array(page("#map .point").evaluate_all(script), float)
    gaps = np.linalg.norm(dots[:, None, 1:] - dots[None, :, 1:], axis=2)
    key = int(dots[np.sort(gaps)[:, 1].argmax(), 0])
    page.tab.mouse.click(*page.middle(f"#map .point[data-key='{key}']"))
    page.expect_selected(key)
    page.press("Enter")
    page.expect_focus(key)

    line = run.main_line(run.champion_key)
    page.press("b", "5")
    page.tab.mouse.click(*page.middle(f"#strip .point[data-key='{line[-2]}']"))
    page.expect_selected(line[-2])
    page.click(".stages button")
    page.expect_selected(line[0])


def test_a_k2_network_responds_in_the_page_as_it_does_in_python(page, k2_file):
    with neat_k2.open_run(k2_file) as run, Viewer(k2_file) as viewer:
        key = max(run.members(5), key=lambda k: (bool(run.parents(k)), len(run.genome(k).nodes)))
        genomes = run.genome(key), run.genome(run.info(key).main_parent)

        def check(row):
            own, parent = (wiring(genome, run.config).trace([row])[0] for genome in genomes)
            output, *hidden = page.table()
            assert output[1:] == pytest.approx([own[0], parent[0]])
            assert {each[0]: each[1] for each in hidden} == pytest.approx(
                {f"h{neuron}": own[neuron] for neuron in own if neuron > 0}
            )

        page.open(viewer.url, key=key, tab="try", depth=1)
        page("#panel select").select_option("2")
        row = [float(box.input_value()) for box in page("[type=number]").all()]
        assert row in [list(inputs) for inputs, _ in XOR_CASES]
        check(row)
        page("[type=number]").first.fill("-2.5")
        page("#panel [type=range]").last.fill("0.25")
        check([-2.5, 0.25])

        page.panel("Explain")
        importance = neat_k2.importance(genomes[0], run.config, run.inputs)
        assert [row[2] for row in page.table()[:2]] == sorted(importance, reverse=True)
        simple = neat_k2.simplify(genomes[0], run.config, run.inputs)
        with page.tab.expect_download() as download:
            page.click("#panel button:text-is('Python')")
        content = deploy.render(
            simple, run.config, ".py", node_names=run.node_names, name="simplified"
        )
        assert download.value.suggested_filename == "simplified.py"
        assert not page.in_chromium or download.value.path().read_bytes() == content


def test_a_recurrent_network_is_tried_a_tick_at_a_time(page, tmp_path):
    def anything(genomes, config):
        for _, genome in genomes:
            genome.fitness = random.random()

    path = tmp_path / "memory.k2run"
    recorded(path, feed_forward=False, num_hidden=2, initial_connection="full_direct").run(
        anything, 1
    )
    with neat_k2.open_run(path) as run, Viewer(path) as viewer:
        network = neat_k2.Network.create(run.champion, run.config)
        page.open(viewer.url, tab="try", depth=1)
        page("[type=number]").first.fill("0.3")
        for _ in range(3):
            assert page.table()[0][1] == pytest.approx(network.activate([0.3, 0])[0])
            page.click("text=Next tick")
        page.click("text=Reset")
        network.reset()
        assert page.table()[0][1] == pytest.approx(network.activate([0.3, 0])[0])


_CUT_OFF = """() => [document.documentElement, ...document.querySelectorAll(
    "#verdict, #reading, #story, .remark, #strip, #tabs, #identity, #panel, .chart .link"
)].filter(each => each.scrollWidth > each.clientWidth + 1).map(each => each.id || each.className)"""


@pytest.mark.parametrize(("width", "height"), [(1280, 720), (320, 640)])
def test_nothing_is_cut_off_and_the_theme_follows_the_system(page, viewer, width, height):
    page.tab.set_viewport_size({"width": width, "height": height})
    page.open(viewer.url, depth=2)
    for view, tab in zip("2457", ("Try", "Genes", "Changes", "Family"), strict=True):
        page.press(view)
        page.panel(tab)
        assert page.tab.evaluate(_CUT_OFF) == []
    if not page.in_chromium:
        return  # which alone can be told the system's theme
    page.tab.emulate_media(color_scheme="light")
    expect(page("body")).to_have_css("background-color", "rgb(255, 255, 255)")
    page.tab.emulate_media(color_scheme="dark")
    expect(page("body")).to_have_css("background-color", "rgb(22, 24, 28)")
