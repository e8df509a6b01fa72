import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

import neat_k2
from neat_k2.cli import main
from tests.draw.recorded_runs import new_population, run_file

STARTS = {".svg": b"<?xml", ".png": b"\x89PNG", ".pdf": b"%PDF", ".dot": b"digraph", ".gif": b"GIF"}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(run_file(), "a.k2run")


def invoke(line):
    return CliRunner().invoke(main, line.split(), catch_exceptions=False)


@pytest.mark.parametrize(
    ("line", "name", "words"),
    [
        ("lineage a.k2run", "a-lineage.svg", b"Ancestors of genome"),
        ("lineage a.k2run 7 --view both -o x.dot", "x.dot", b"descendants of genome 7"),
        ("lineage a.k2run --full --generations 2 -o x.pdf", "x.pdf", b""),
        ("lineage a.k2run --rows 6 --width 1 -o x.png", "x.png", b""),
        ("plot a.k2run", "a-overview.svg", b"Normalized diversity"),
        ("plot a.k2run map --snapshots 4 --sample 80", "a-map.svg", b"80 genomes"),
        ("plot a.k2run -o x.gif --snapshots 2 --sample 20", "x.gif", b""),
        ("plot a.k2run strip --panels 2 --by species -o x.pdf", "x.pdf", b""),
        ("plot a.k2run centers --genome 7 --view both --panels 2", "a-centers.svg", b"genome 7"),
    ],
)
def test_each_picture_is_written(line, name, words):
    assert invoke(line).stdout == f"Wrote {name}\n"
    content = Path(name).read_bytes()
    assert content.startswith(STARTS[Path(name).suffix])
    assert words in content


def test_compare_gathers_patterns_into_named_groups():
    for name in ("seed-1", "seed-2", "rate=0.5"):
        shutil.copy("a.k2run", f"{name}.k2run")
    invoke("compare many=seed-*.k2run many=a.k2run rate=0.5.k2run")
    picture = Path("compare.svg").read_text("utf-8")
    assert all(f">{words}<" in picture for words in ("many", "0 of 3", "rate=0.5", "0 of 1"))


@pytest.mark.parametrize(("name", "start"), [("t.md", "|"), ("t.csv", "group,"), ("t.tex", "%")])
def test_compare_writes_its_table_and_prints_it(name, start):
    assert "| leap" in invoke(f"compare a.k2run --y leap --x time -o {name}").stdout
    assert Path(name).read_text("utf-8").startswith(start)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("lineage a.k2run 999999", "no genome 999999"),
        ("lineage a.k2run --run 5", "no run 5"),
        ("lineage a.k2run -o nowhere/x.svg", "no folder nowhere"),
        ("lineage a.k2run -o x.docx", ".docx"),
        ("lineage a.k2run --full --rows 9", "no --rows"),
        ("lineage empty.k2run", "empty"),
        ("plot empty.k2run map", "empty"),
        ("plot missing.k2run", "missing.k2run"),
        ("plot a.k2run --panels 3", "--panels does not apply to the overview"),
        ("plot a.k2run strip --panels 1000", "1 to 60"),
        ("compare a.k2run empty.k2run", "'empty' has no run"),
        ("compare x=none-*.k2run", "none-*.k2run"),
    ],
)
def test_mistakes_get_one_line_and_write_nothing(line, message):
    neat_k2.record(new_population(), "empty.k2run").close()
    result = invoke(line)
    assert result.exit_code == 1
    assert message in result.output
    assert len(result.output.splitlines()) == 1
    assert not [path for path in Path().iterdir() if ".k2run" not in path.name]
