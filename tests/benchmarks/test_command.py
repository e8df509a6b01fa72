import json
import pkgutil
import shutil
import sys

import neat
import pytest
from click.testing import CliRunner

from benchmarks import old_neat, tables
from benchmarks.__main__ import main
from benchmarks.contestants import CONTESTANTS
from benchmarks.measured_rows import MEASURED_ROWS
from benchmarks.search import search
from benchmarks.search_rows import SEARCH_ROWS

# Tests download nothing: these run once the benchmarks have fetched their peer.
needs_old_neat = pytest.mark.skipif(not old_neat.FOLDER.is_dir(), reason="0.92 is not fetched")


@pytest.fixture
def command(tmp_path):
    shutil.copy(tables.PAGE, tmp_path / "page.md")

    def invoke(words, exit_code=0):
        files = ["--results", str(tmp_path / "results.json"), "--page", str(tmp_path / "page.md")]
        result = CliRunner().invoke(main, [*words.split(), *files], catch_exceptions=False)
        assert result.exit_code == exit_code, result.output
        return result.output

    return invoke


@pytest.mark.parametrize("row", SEARCH_ROWS)
def test_every_search_row_runs_and_counts_its_evaluations(row):
    run = search(row, "k2", 2, {"pop_size": 20, "compatibility_threshold": 100}, seed=0)
    assert run["evaluations"] == 20 * run["generations"] > 0
    assert SEARCH_ROWS[row].figure in {*run, *run["scores"]}


def test_a_seed_gives_one_run():
    first, again, other = (search("xor", "neat", 3, {}, seed)["fitness"] for seed in (1, 1, 2))
    assert first == again != other


def test_a_run_that_neat_python_abandons_is_unsolved():
    run = search("multiplexer", "neat", 5, {"compatibility_threshold": 0}, seed=0)
    assert (run["solved"], run["generations"]) == (False, 1)


def test_a_field_of_tuning_can_be_set_like_a_config_key():
    config = CONTESTANTS["k2"].config({"gain_spread": 3, "pop_size": 7})
    assert (config.genome_config.variation.tuning.gain_spread, config.pop_size) == (3, 7)


def test_results_merge_and_the_page_keeps_its_prose(command, tmp_path):
    command("xor --seeds 2 --generations 2 --contestants neat")
    command("xor --seeds 1 --generations 1 --contestants k2")
    saved = json.loads((tmp_path / "results.json").read_text(encoding="utf-8"))["search"]["xor"]
    assert {name: len(entry["solves"]) for name, entry in saved.items()} == {"neat": 2, "k2": 1}
    page, original = (p.read_text(encoding="utf-8") for p in (tmp_path / "page.md", tables.PAGE))
    assert "| > 300 (> 300 to > 300) | 0 | 2 × 2 (shortened) |" in page
    assert tables.MARKED.sub("", page) == tables.MARKED.sub("", original)


@pytest.mark.parametrize("option", ["--quick", "--no-save", "--set pop_size=30"])
def test_trials_save_nothing(command, tmp_path, option):
    assert "solved" in command(f"xor --seeds 1 --generations 1 --contestants ours {option}")
    assert not (tmp_path / "results.json").exists()


@pytest.mark.parametrize("words", ["xro", "xor --contestants k3", "xor --set k"])
def test_mistakes_are_named(command, words):
    assert "Invalid value" in command(words, exit_code=2)


@pytest.mark.parametrize(
    ("row", "heading"),
    [
        ("false-winners", "True score"),
        ("plain-python", "Speed-up"),
        ("overhead", "Watched"),
        ("footprint", "loading neither"),
        ("bloat", "Generation 2"),
        pytest.param("generation", "Speed-up", marks=needs_old_neat),
        pytest.param("activate", "Speed-up", marks=needs_old_neat),
    ],
)
def test_measured_rows_run(command, row, heading):
    assert heading in command(f"{row} --quick")


@pytest.mark.parametrize("row", MEASURED_ROWS)
def test_a_measured_row_has_its_code_and_a_place_on_the_page(row):
    assert f"<!-- begin {row} -->" in tables.PAGE.read_text(encoding="utf-8")
    try:
        assert callable(pkgutil.resolve_name(MEASURED_ROWS[row].source))
    except ModuleNotFoundError as error:
        if error.name != "multineat":
            raise
        pytest.skip("MultiNEAT is not installed")


def test_hyperneat_is_timed_on_a_fully_connected_network():
    hyperneat = pytest.importorskip("benchmarks.hyperneat", exc_type=ModuleNotFoundError)
    assert len(hyperneat.SmallestCppn(4).build().connections) == (16 + 1) * 16
    assert 0 < search("mirror-16", "hyperneat", 2, {}, seed=0)["scores"]["fresh error"] < 1


@needs_old_neat
def test_the_old_neat_leaves_the_installed_one_in_place():
    old = old_neat.old_neat()
    assert old.DefaultGenome is not neat.DefaultGenome
    assert sys.modules["neat"] is neat
    assert sys.modules["neat.genome"].DefaultGenome is neat.DefaultGenome
