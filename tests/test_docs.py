"""The manual's Python blocks run, and its links lead somewhere."""

import re
import shutil
import sys
from types import ModuleType

import pytest

from tests.support import ROOT, XOR_CONFIG, eval_xor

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
