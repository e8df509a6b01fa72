"""The explorer's interactions, in a browser, against the live server."""

import itertools

import pytest
from playwright.sync_api import expect

from benchmarks.browser import settle
from neat_k2.draw.style import typeset
from tests.viewer.pages import NAMES, value


@pytest.fixture
def middle(run):
    """A genome on the best one's main line, with both ancestors and descendants."""
    line = run.main_line(run.champion_key)
    return line[len(line) // 2]


def test_views_and_depth_show_or_count_every_relative(page, viewer, run, middle):
    page.open(viewer.url, key=middle)
    for depth in (1, 30):
        page("#depth").fill(str(depth))
        older, younger = run.ancestors(middle, depth), run.descendants(middle, depth)
        for view, relatives in (
            ("ancestors", older),
            ("descendants", younger),
            ("both", older | younger),
        ):
            page.click(f"[data-view={view}]")
            shown = page.cards() - {middle}
            assert shown and shown <= relatives
            assert len(shown) + page.hidden() == len(relatives)
    assert set(run.main_line(middle)) <= page.cards()
    assert page.hidden() > 0
    expect(page("#tally")).to_contain_text(f"of {len(younger)} descendants, to depth 30")

    before = page.cards()
    page(".more").last.dispatch_event("click")
    assert page.cards() > before
    assert len(page.cards()) - 1 + page.hidden() == len(older | younger)
    for (a, one), (b, other) in itertools.combinations(page.boxes().items(), 2):
        if run.info(a).birth == run.info(b).birth:
            assert one["y"] == pytest.approx(other["y"], abs=0.5)
            assert one["right"] <= other["left"] or other["right"] <= one["left"]
        else:
            assert (one["y"] < other["y"]) == (run.info(a).birth < run.info(b).birth)


def test_double_click_search_back_and_forward(page, viewer, run, middle):
    best, parent = run.champion_key, run.info(run.champion_key).main_parent
    page.open(viewer.url, depth=1)
    page.expect_focus(best)
    expect(page("#back")).to_be_disabled()

    page.click(f"#genome-{parent}")
    page.expect_selected(parent)
    page.expect_focus(best)
    page.double_click(f"#genome-{parent}")
    page.expect_focus(parent)
    page.search(" #1 ")
    page.expect_focus(1)

    for text, complaint in (("999999", "has no genome 999999"), ("<b>", "not “<b>”")):
        page.search(text)
        expect(page("#message")).to_contain_text(complaint)
        page.expect_focus(1)

    for button, key in (("#back", parent), ("#back", best), ("#forward", parent), ("#forward", 1)):
        page.click(button)
        page.expect_focus(key)
    expect(page("#forward")).to_be_disabled()
    page.click("#back")
    page.expect_focus(parent)
    page.reload()
    expect(page("#back")).to_be_enabled()
    page.click("#forward")
    page.expect_focus(1)
    expect(page("#forward")).to_be_disabled()


def test_zoom_pan_and_fit(page, viewer, middle):
    page.open(viewer.url, key=middle)
    first = page.boxes()[middle]
    centre = first["x"] + first["width"] / 2, first["y"] + first["height"] / 2
    mouse = page.tab.mouse
    mouse.move(*centre)
    mouse.wheel(0, -200)
    page.tab.wait_for_function(
        "was => document.querySelector('.focus .face').getBoundingClientRect().width > was * 1.2",
        arg=first["width"],
    )
    zoomed = page.boxes()[middle]
    assert zoomed["y"] + zoomed["height"] / 2 == pytest.approx(centre[1], abs=2)

    mouse.down()
    mouse.move(centre[0] + 60, centre[1] + 40, steps=3)
    mouse.up()
    dragged = page.boxes()[middle]
    assert (dragged["x"] - zoomed["x"], dragged["y"] - zoomed["y"]) == pytest.approx(
        (60, 40), abs=1
    )

    page.click("#zoom-out")
    assert page.boxes()[middle]["height"] < dragged["height"]
    page.click("#fit")
    tree = page("#tree").bounding_box()
    for box in page.boxes().values():
        assert tree["x"] <= box["left"] and box["right"] <= tree["x"] + tree["width"]
        assert tree["y"] <= box["top"] and box["bottom"] <= tree["y"] + tree["height"]


def test_the_inspector_matches_the_run_and_keeps_names_as_text(page, viewer, run):
    key = run.champion_key
    genome, parent = run.genome(key), run.info(key).main_parent
    page.open(viewer.url, depth=1)
    expect(page("h1")).to_have_text(run.path.name)

    enabled = [gene for gene in genome.connections.values() if gene.enabled]
    expect(page("#panel .network .link")).to_have_count(len(enabled))
    negative = sum(gene.weight < 0 for gene in enabled)
    expect(page("#panel .network .negative")).to_have_count(negative)
    assert set(NAMES.values()) <= set(page("#panel .network text").all_text_contents())
    page.click("text=Network as a figure")
    page.click(".picture")
    expect(page("dialog img")).to_be_visible()
    fitted = page("dialog img").bounding_box()["width"]
    page.press("+", "+")
    assert page("dialog img").bounding_box()["width"] == pytest.approx(1.69 * fitted, rel=0.01)
    page.press("Escape")

    genes = page.panel("Genes")
    expect(genes.locator("td:first-child")).to_have_count(
        len(genome.nodes) + len(genome.connections)
    )
    page.click("text=Trace each gene")
    expect(genes.locator(".link").first).to_be_visible()
    origins = sorted(origin.key for origin in run.origins(key).values())
    assert sorted(map(int, genes.locator(".link").all_text_contents())) == origins

    page.panel("Scores")
    assert page.table()[-1] == [NAMES[0], genome.fitness / 4]
    expect(page.panel("Changes")).to_contain_text(typeset(run.changes(key).summary()))
    assert page("#panel b, #panel i:not(.swatch), #panel script").count() == 0

    links = page.panel("Family").locator(".link")
    assert set(map(int, links.all_text_contents())) == {*run.parents(key), *run.children(key)}
    links.first.click()
    page.expect_focus(parent)


def test_a_generation_picked_in_a_chart_leads_to_its_genomes(page, viewer, run):
    page.open(viewer.url, depth=1, view="charts")
    page.tab.mouse.click(*page.tick("#chart", 4))
    settle(page.tab)
    expect(page("#generation-name")).to_have_text("Generation 4")
    assert page.chips() == run.members(4)
    page.click(".chip:nth-child(3)")
    page.expect_selected(run.members(4)[2])
    assert page.chips() == run.members(4)


def test_the_selection_outlasts_a_change_of_view_and_a_reload(page, viewer, run):
    champion, parent = run.champion_key, run.info(run.champion_key).main_parent
    page.open(viewer.url, depth=2)
    for go_to_champion in (
        lambda: page.click("#champion"),
        lambda: page.press("b"),
        lambda: page.search(champion),
        lambda: page.panel("Family").locator(".link").get_by_text(str(champion)).click(),
    ):
        page.click(f"#genome-{parent}")
        page.expect_selected(parent)
        go_to_champion()
        page.expect_selected(champion)

    page.click(f"#genome-{parent}")
    page.press(",")
    before = page("#generation-name").text_content()
    page.reload()
    page.expect_focus(champion)
    page.expect_selected(parent)
    expect(page("[role=tab][aria-selected=true]")).to_have_text("Family")
    expect(page("#generation-name")).to_have_text(before)
    page.click("[data-view=descendants]")
    page.expect_focus(parent)
    page.expect_selected(parent)


def test_the_address_keeps_up_with_a_long_drag_of_the_slider(page, viewer):
    page.open(viewer.url, depth=1)
    drag = """slider => {
      for (const value of [...Array(250).keys()].map((move) => move % 2).concat(7)) {
        Object.assign(slider, { value }).dispatchEvent(new Event("input"));
      }
    }"""
    page("#generation").evaluate(drag)
    page.tab.wait_for_function("() => location.hash.includes('gen=7')")


def test_up_follows_the_main_line_past_the_depth_limit_to_a_founder(page, viewer, run):
    line = run.main_line(run.members(11)[-1])
    page.open(viewer.url, key=line[-1], view="ancestors", depth=1)
    assert page(".stub.up").count() > 0 or not run.parents(line[-2])
    for key in [*line[-2::-1], line[0]]:
        page.press("ArrowUp")
        page.expect_selected(key)
    page.open(viewer.url, key=line[0], view="descendants", depth=1)
    page.expect_focus(line[0])
    for key in page.cards() - {line[0]}:
        goes_on = run.children(key) and not page.cards() & set(run.children(key))
        assert page(f"#genome-{key} .stub.down").count() == bool(goes_on)


def test_exact_weights_can_be_reached_by_keyboard(page, viewer, run):
    genome = run.genome(run.champion_key)
    into_output = [
        gene.weight for gene in genome.connections.values() if gene.enabled and 0 in gene.key
    ]
    page.open(viewer.url, depth=1)
    page.press("i", "Tab", "Tab", "End", "x")
    assert [row[1] for row in page.table(".chosen")] == into_output
    assert value(page(".chosen p data").text_content()) == genome.nodes[0].bias


def test_the_keyboard_alone_is_enough(page, viewer, run):
    best, parent = run.champion_key, run.info(run.champion_key).main_parent
    page.open(viewer.url, depth=2)
    page.press("1", "ArrowUp")
    page.expect_selected(parent)
    page.press("ArrowDown")
    page.expect_selected(best)
    page.press("ArrowUp", "Enter")
    page.expect_focus(parent)

    page.press("3", "[", "[")
    assert page.cards() - {parent} <= set(run.children(parent))
    page.press("]")
    expect(page("#tally")).to_contain_text("descendants, to depth 2")

    page.press("/", "7", "Enter")
    page.expect_focus(7)
    page.press(".", ".", ",", "g", "ArrowRight", "Enter")
    page.expect_focus(run.members(1)[1])
    page.press("i", "ArrowRight", "End", "ArrowLeft", "ArrowLeft", "ArrowLeft")
    expect(page("#panel")).to_contain_text("Connections")
    page.press("?")
    expect(page("dialog")).to_contain_text("Find a genome by key")
    page.press("Escape", "b")
    page.expect_focus(best)


def test_a_bad_address_falls_back_on_the_best_genome_on_a_phone(page, viewer, run):
    page.tab.set_viewport_size({"width": 360, "height": 700})
    page.open(viewer.url, key=10**9, view="sideways", depth=-3)
    expect(page("#message")).to_contain_text("has no genome")
    page.expect_focus(run.champion_key)
    assert page.tab.evaluate("document.documentElement.scrollWidth") <= 360


def test_two_fingers_pinch_to_zoom(page, viewer, middle):
    page.open(viewer.url, key=middle)
    before, tree = page.boxes()[middle], page("#tree").bounding_box()
    x, y = tree["x"] + tree["width"] / 2, tree["y"] + tree["height"] / 2
    if not page.in_chromium:
        pytest.skip("Only Chromium can be sent touches.")
    screen = page.tab.context.new_cdp_session(page.tab)
    for kind, reach in (("touchStart", 40), ("touchMove", 60), ("touchMove", 80), ("touchEnd", 0)):
        fingers = [{"x": x + side * reach, "y": y} for side in (-1, 1) if reach]
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
    settle(page.tab)
    assert page.boxes()[middle]["height"] == pytest.approx(2 * before["height"], rel=0.02)
    page.expect_focus(middle)
