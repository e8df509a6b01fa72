"""Take docs/gallery/explorer.png. From the project's root: python -m docs.make_screenshot"""

import tempfile
from pathlib import Path

import neat

import neat_k2
from benchmarks.browser import chromium, settle
from examples.tasks.multiplexer import Multiplexer
from neat_k2.viewer import Viewer
from tests.support import make_config

PICTURE = Path(__file__).parent / "gallery" / "explorer.png"
SCREEN = {"viewport": {"width": 1440, "height": 900}, "device_scale_factor": 1.25}
NAMES = dict(zip(range(0, -7, -1), ["out", "a1", "a0", "d0", "d1", "d2", "d3"], strict=True))
TASK = Multiplexer()

with tempfile.TemporaryDirectory() as folder:
    path = Path(folder, "multiplexer.k2run")
    population = neat.Population(make_config(seed=1, spare_hidden=5, **TASK.settings))
    with neat_k2.record(population, path, node_names=NAMES):
        population.run(TASK.evaluate, 120)
    with neat_k2.open_run(path) as run:
        # Of the best genome's forebears in mid-climb, the one whose family best fills the page.
        def fullness(key):
            sides = run.ancestors(key, 4), run.descendants(key, 4)
            rows = len({info.birth for info in run.infos(set().union(*sides)).values()})
            return -max(rows, 9), len(sides[0]) * min(len(sides[1]), 40)

        low, high = run.generations[0].best_fitness, run.best.fitness
        forebears = run.infos(sorted(run.ancestors(run.best_key))).values()
        climbing = [
            info.key for info in forebears if 0.4 < (info.fitness - low) / (high - low) < 0.85
        ]
        key = max(climbing or [run.best_key], key=fullness)
    with Viewer(path) as viewer, chromium() as browser:
        tab = browser.new_page(**SCREEN)
        tab.goto(f"{viewer.url}#key={key}&depth=4")
        settle(tab)
        tab.screenshot(path=PICTURE)
