"""The offline report: its size, what it says it leaves out, and the page itself."""

import re

import neat
import pytest
from click.testing import CliRunner
from playwright.sync_api import expect

import neat_k2
from neat_k2.cli import main
from neat_k2.draw.style import typeset
from neat_k2.viewer import excerpt, write_report
from tests.support import make_config
from tests.viewer.pages import NAMES


def test_a_small_run_is_all_there_with_no_network(page, stock_file, run, tmp_path):
    report = tmp_path / "run.html"
    result = CliRunner().invoke(main, ["report", str(stock_file), "-o", str(report)])
    assert result.stdout.splitlines()[-1].startswith("  Only the champion has a strip")
    page.open(report.as_uri())
    page.expect_focus(run.champion_key)
    page.click("text=Network as a figure")
    expect(page(".picture img")).to_be_visible()

    last = run.members(11)[-1]
    page.search(last)
    assert len(page.cards()) - 1 + page.hidden() == len(run.ancestors(last, 5))
    assert page.chips() == run.members(11)
    expect(page.panel("Changes")).to_contain_text(typeset(run.changes(last).summary()))
    expect(page.panel("Scores")).to_contain_text(NAMES[0])
    page.panel("Try")
    outputs = neat_k2.Network.create(run.genome(last), run.config).activate([0, 0])
    page("[type=number]").first.fill("0")
    page("[type=number]").last.fill("0")
    assert page.table()[0][1] == pytest.approx(outputs[0])
    page.click("#back")
    page.expect_focus(run.champion_key)
    for view, mark in (("story", ".milestone"), ("strip", ".stages svg"), ("map", ".point")):
        page.click(f"[data-view={view}]")
        expect(page(f"#{view} {mark}").first).to_be_visible()


def test_a_tight_report_keeps_to_its_size_and_says_what_it_lacks(page, run, tmp_path, monkeypatch):
    monkeypatch.setattr(excerpt, "MAX_GENOMES", 200)
    monkeypatch.setattr(excerpt, "MAX_GENERATIONS", 11)
    report = tmp_path / "run.html"
    left_out = write_report(run, report, max_megabytes=0.25)
    assert report.stat().st_size <= 250_000
    assert re.fullmatch(r"The charts cover only \d of the 12 generations.", left_out[0])
    assert re.match(rf"The family tree holds only \d+ of the {run.genome_count} gen", left_out[1])
    assert left_out[2].startswith("You can look inside only")

    page.open(report.as_uri(), view="story")
    expect(page(".milestone .chip b").first).to_have_text(str(run.main_line(run.champion_key)[0]))
    page.click("#left-out")
    expect(page("dialog li")).to_have_text(left_out)
    page.press("Escape", "2")
    expect(page("#tally")).to_contain_text(re.compile("at least|in this report"))
    page.search(run.members(9)[-1])
    expect(page("#message")).to_contain_text("This report has no room for")


def test_a_parent_that_a_report_lacks_is_still_counted(page, run, tmp_path, monkeypatch):
    monkeypatch.setattr(excerpt, "MAX_GENOMES", 1)
    write_report(run, tmp_path / "run.html", max_megabytes=0.25)
    page.open((tmp_path / "run.html").as_uri(), view="ancestors")
    parents = len(run.parents(run.champion_key))
    expect(page("#tally")).to_contain_text(f"0 of at least {parents} ancestor")


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["-o", "missing/run.html"], "there is no folder"),
        (["-o", "run.k2run"], "must end in .html"),
        (["-o", "folder.html", "--max-megabytes", "0.25"], "Cannot write"),
        (["--max-megabytes", "nan"], "0.25 to 1,000 MB"),
        (["--run", "7"], "has no run 7"),
    ],
)
def test_bad_arguments_get_one_line(stock_file, tmp_path, monkeypatch, arguments, complaint):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "folder.html").mkdir()
    result = CliRunner().invoke(main, ["report", str(stock_file), *arguments])
    assert result.exit_code == 1
    assert complaint in result.output and result.output.count("\n") == 1


def test_an_empty_run_is_refused_and_nothing_is_written(tmp_path):
    population = neat.Population(make_config(neat.DefaultGenome, pop_size=4))
    neat_k2.record(population, tmp_path / "empty.k2run").close()
    result = CliRunner().invoke(main, ["report", str(tmp_path / "empty.k2run")])
    assert result.exit_code == 1 and "no generation has finished" in result.output
    assert not (tmp_path / "empty.html").exists()
