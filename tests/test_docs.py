"""The manual's Python blocks run, and its links lead somewhere."""

import re
import shutil
import sys
from types import ModuleType

import neat
import pytest

from neat_k2 import deploy, export_network
from neat_k2.encoding import variation
from neat_k2.encoding.variation import mutations
from neat_k2.plugin.breeding import STRATEGIES
from tests.support import ROOT, XOR_CONFIG, eval_xor, make_config

PAGES = {
    page.relative_to(ROOT).as_posix(): page.read_text(encoding="utf-8")
    for page in [*ROOT.glob("README.md"), *sorted(ROOT.glob("docs/*.md"))]
}
BLOCK = re.compile(r"^```python\n(.*?)^```", re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize("page", [page for page, text in PAGES.items() if BLOCK.search(text)])
def test_the_code_runs(page, tmp_path, monkeypatch):
    """A page's blocks run in order as one script, beside a stock XOR config."""
    shutil.copy(XOR_CONFIG, tmp_path / "config-xor")
    monkeypatch.chdir(tmp_path)
    script = ModuleType("__main__")
    script.eval_genomes = eval_xor
    monkeypatch.setitem(sys.modules, "__main__", script)
    # A spawned worker finds the page's functions by importing this file.
    script.__file__ = str(tmp_path / "page.py")
    (tmp_path / "page.py").write_text("\n".join(BLOCK.findall(PAGES[page])), encoding="utf-8")
    for block in BLOCK.finditer(PAGES[page]):
        lines_above = "\n" * PAGES[page].count("\n", 0, block.start(1))
        exec(compile(lines_above + block[1], str(ROOT / page), "exec"), vars(script))


def test_the_extensions_on_the_architecture_page_work_once_registered(tmp_path, monkeypatch):
    page = ModuleType("page")
    exec("\n".join(BLOCK.findall(PAGES["docs/architecture.md"])), vars(page))
    flip = mutations.Mutation("conn_add_prob", page.flip_sign, adds=False)
    monkeypatch.setattr(variation, "FOUNDERS", (page.PooledFounder,))
    monkeypatch.setattr(mutations, "MUTATIONS", (flip,))
    monkeypatch.setitem(STRATEGIES, "hill", (page.HillClimbing,))
    monkeypatch.setitem(deploy._EXPORTERS, ".txt", "summary")
    monkeypatch.setitem(sys.modules, "neat_k2.deploy.summary", page)

    image = make_config(num_inputs=64, input_shape=(8, 8), pop_size=2)
    assert '["Pool",4]' in neat.Population(image).population[1].genes.design

    fixed = {f"{f}_{rate}_rate": 0 for f in ("weight", "bias") for rate in ("mutate", "replace")}
    config = make_config(recombination="hill", pop_size=10, conn_add_prob=1, **fixed)
    winner = neat.Population(config).run(eval_xor, 2)
    before = winner.node_genes[1]
    winner.mutate(config.genome_config)
    assert (winner.node_genes[1] * before < 0).sum() == 1

    exported = export_network(winner, config, tmp_path / "xor.txt")
    assert exported.read_text() == "xor: 2 inputs, 1 outputs\n"


@pytest.mark.parametrize("page", PAGES)
def test_the_links_lead_to_files(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", PAGES[page], flags=re.DOTALL)
    targets = re.findall(r"""(?:\]\(|src=")([^)"#\s]+)""", prose)
    local = [target for target in targets if "://" not in target]
    assert [target for target in local if not ((ROOT / page).parent / target).exists()] == []


@pytest.mark.parametrize("page", PAGES)
def test_the_links_to_sections_lead_to_headings(page):
    for file, anchor in re.findall(r"\]\(([\w./-]*)#([^)]+)\)", PAGES[page]):
        text = ((ROOT / page).parent / file).read_text("utf-8") if file else PAGES[page]
        headings = re.findall(r"^#+ (.*)", text.lower(), re.MULTILINE)
        assert anchor in [re.sub(r"[^\w -]", "", words).replace(" ", "-") for words in headings]
