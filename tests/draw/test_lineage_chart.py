import re
from xml.etree import ElementTree

import pytest

import neat_k2
from neat_k2 import draw
from neat_k2.draw.heredity.family import VIEWS, find_family
from neat_k2.errors import DrawError, RunFileError
from tests.draw.recorded_runs import KINDS, new_population, record_run, run_file, unruly


def rendered(graph):
    root = ElementTree.fromstring(graph.pipe(format="svg"))
    words = " ".join(text.text or "" for text in root.iterfind(".//{*}text"))
    size = [float(root.get(side).removesuffix("pt")) / 72 for side in ("width", "height")]
    return " ".join(words.split()), size


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("view", VIEWS)
def test_the_default_chart_fits_a_page_and_accounts_for_everyone(kind, view):
    with neat_k2.open_run(run_file(kind)) as run:
        line = run.main_line(run.best_key)
        key = line[len(line) // 2]
        words, (width, height) = rendered(draw.lineage(run, key, view))
        relatives = len(find_family(run, key, view).infos) - 1
    assert width <= 8.5
    assert height <= 11
    assert f"of genome {key}" in words
    counts = re.findall(r"([\d,]+) (?:drawn|folded|left out)", words.split("generation")[0])
    assert sum(int(count.replace(",", "")) for count in counts) == relatives


def test_the_greatest_gain_says_what_changed():
    with neat_k2.open_run(run_file()) as run:
        words, _ = rendered(draw.lineage(run))
        gains = find_family(run).gains()
        key = max(gains, key=gains.get)
        first_change = run.changes(key).summary(1).replace("-", "−")
    assert f"+{gains[key]:.3g} fitness {first_change}" in words
    assert f"#{key} " in words


def test_a_full_chart_draws_every_relative_within_the_depth():
    with neat_k2.open_run(run_file()) as run:
        words, _ = rendered(draw.lineage(run, generations=4, full=True))
        assert set(map(int, re.findall(r"#(\d+)", words))) == {
            run.best_key,
            *run.ancestors(run.best_key, 4),
        }


def test_it_renders_without_the_dot_program(monkeypatch, capfd):
    pytest.importorskip("pygraphviz")
    monkeypatch.setenv("PATH", "")
    words, (_, height) = rendered(draw.lineage(run_file()))
    assert "main line" in words
    assert capfd.readouterr().err == ""
    assert 9 < height <= 11


def test_fitness_that_is_not_finite_is_shown_as_such(tmp_path):
    path = record_run(tmp_path / "run.k2run", 4, fitness=unruly)
    assert "nan" in rendered(draw.lineage(path, 3, "both"))[0]
    assert "−inf" in rendered(draw.lineage(path, 5, "both"))[0]


def test_bad_requests(tmp_path):
    with pytest.raises(RunFileError, match="no genome 999999"):
        draw.lineage(run_file(), 999_999)
    with pytest.raises(DrawError, match="'ancestors', 'descendants' or 'both'"):
        draw.lineage(run_file(), view="cousins")
    with pytest.raises(DrawError, match="needs a recorded run, not a Population"):
        draw.lineage(new_population())
    neat_k2.record(new_population(), tmp_path / "empty.k2run").close()
    with pytest.raises(DrawError, match="is empty"):
        draw.lineage(tmp_path / "empty.k2run")
