"""The cave example, from its stock checkpoint to its page, and the guide that quotes it."""

import os
import re
import runpy
import shutil
import sys

import neat
import pytest

from benchmarks.browser import MISSING, chromium, find_chromium
from neat_k2 import load_genome
from tests.support import ROOT

EXAMPLE = ROOT / "examples" / "cave"
# Where luck always gives this number, both games are the same cave with the same gusts.
LUCK = 0.45


def test_the_page_flies_as_far_as_python_does(tmp_path, monkeypatch):
    if not find_chromium():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(MISSING)
    shutil.copytree(EXAMPLE, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    runpy.run_path("stock.py")["main"](2)
    runpy.run_path("train.py")["main"]("neat-checkpoint-2", 3)
    game = sys.modules.pop("game")
    monkeypatch.setattr(game.random, "uniform", lambda low, high: low + LUCK * (high - low))
    distance = game.fly(neat.nn.FeedForwardNetwork.create(*load_genome("pilot.json")))

    with chromium() as browser, browser.new_page() as tab:
        problems = []
        tab.on("pageerror", lambda error: problems.append(error))
        tab.route("**/*", lambda route: route.fulfill(path=route.request.url.split("/")[-1]))
        tab.add_init_script(f"Math.random = () => {LUCK}")
        tab.goto("http://localhost/index.html")
        tab.check("input")
        tab.wait_for_function("() => document.querySelector('output').value.includes('Mean')")
        assert tab.text_content("output").endswith(f"flight(s): {distance}.")
        assert problems == []


def test_the_guide_quotes_the_example():
    source = "".join(path.read_text("utf-8") for path in EXAMPLE.glob("*.*") if path.is_file())
    guide = (ROOT / "docs" / "whole-way.md").read_text("utf-8")
    quotes = re.findall(r"^```(?:py|js)\n(.*?)^```", guide, re.MULTILINE | re.DOTALL)
    assert len(quotes) > 3
    assert [
        line for quote in quotes for line in quote.split("\n") if line.strip() not in source
    ] == []
