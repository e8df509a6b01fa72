"""Open a million genomes in the explorer and move about in them, timed inside Chromium."""

from __future__ import annotations

import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import Browser

import neat_k2
from benchmarks.browser import chromium, settle
from benchmarks.history import build_run
from benchmarks.timing import Line, duration
from neat_k2.viewer import Viewer

OPEN_SECONDS = 2.0
RECENTRE_SECONDS = 0.2
LAPTOP = {"width": 1440, "height": 900}

# Gives the seconds until the frame after the tree is drawn: since navigation began, or else since
# searching for a key, which takes the same path as a double-click.
_TIME_TREE = """async (key) => {
  const started = key === null ? 0 : performance.now();
  if (key !== null) {
    document.getElementById("key").value = key;
    document.getElementById("search").requestSubmit();
  }
  const frame = () => new Promise(requestAnimationFrame);
  while (!document.querySelector(key === null ? ".focus" : `#genome-${key}.focus`)) await frame();
  await frame();
  return (performance.now() - started) / 1000;
}"""


def measure(quick: bool) -> list[Line]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "million.k2run")
        build_run(path, 400 if quick else 1_000_000)
        return lines(path, rounds=1 if quick else 5)


def lines(path: Path, rounds: int = 5) -> list[Line]:
    with neat_k2.open_run(path) as run:
        count = run.genome_count
        pick = random.Random(0).choice
        lists = [run.members(pick(run.generations).generation) for _ in range(6 * rounds)]
    # Most genomes die childless; a generation's best has the largest family.
    champions, others = [keys[0] for keys in lists], [pick(keys) for keys in lists]
    with chromium() as browser:
        opening = [_visit(browser, path, [])[0] for _ in range(rounds)]
        timings = [
            ("Start `neat-k2 view`", [_start(path) for _ in range(rounds)], None),
            (f"Open the page on {count:,} genomes, from a new server", opening, OPEN_SECONDS),
            ("Re-centre on any genome", _visit(browser, path, others)[1:], RECENTRE_SECONDS),
            ("Re-centre on a champion", _visit(browser, path, champions)[1:], RECENTRE_SECONDS),
        ]
    return [
        {
            "work": work,
            "figure": f"{duration(samples)} (worst of {len(samples)}: {duration([max(samples)])})",
            "target": "" if target is None else f"≤ {duration([target])}",
            "met": None if target is None else statistics.median(samples) <= target,
        }
        for work, samples, target in timings
    ]


def _start(path: Path) -> float:
    """The seconds until the command prints its address."""
    command = [sys.executable, "-m", "neat_k2", "view", str(path), "--no-browser"]
    started = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        printed = process.stdout.readline()
        seconds = time.perf_counter() - started
        process.terminate()
    if b"http://" not in printed:
        raise RuntimeError("neat-k2 view did not start.")
    return seconds


def _visit(browser: Browser, path: Path, keys: list[int]) -> list[float]:
    """The seconds to open the page, and then to re-centre on each key."""
    with Viewer(path) as viewer, browser.new_page(viewport=LAPTOP) as tab:
        tab.goto(viewer.url, wait_until="commit")
        samples = []
        for key in [None, *dict.fromkeys(keys)]:
            samples.append(tab.evaluate(_TIME_TREE, key))
            settle(tab)
    return samples


if __name__ == "__main__":  # python -m benchmarks.explorer FILE uses a run that is already there
    print(*lines(Path(sys.argv[1])), sep="\n")
