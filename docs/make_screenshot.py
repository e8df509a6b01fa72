"""Take docs/gallery/explorer.png. From the project's root: python -m docs.make_screenshot"""

import tempfile
from pathlib import Path

import neat_k2
from benchmarks.browser import chromium, settle
from examples.tasks.multiplexer import Multiplexer
from neat_k2.viewer import Viewer
from tests.support import make_config

PICTURE = Path(__file__).parent / "gallery" / "explorer.png"
SCREEN = {"viewport": {"width": 1440, "height": 900}, "device_scale_factor": 1.25}
NAMES = dict(zip(range(0, -7, -1), ["out", "a1", "a0", "d0", "d1", "d2", "d3"], strict=True))
TASK = Multiplexer()
GOAL = {"fitness_threshold": 0.9999}  # far enough for a tree that fills the page

with tempfile.TemporaryDirectory() as folder:
    path = Path(folder, "multiplexer.k2run")
    population = neat_k2.Population(make_config(seed=1, **TASK.settings | GOAL))
    with neat_k2.record(population, path, node_names=NAMES, inputs=TASK.inputs):
        population.run(TASK.evaluate, 60)
    with neat_k2.open_run(path) as run:
        line = run.main_line(run.champion_key)
    with Viewer(path) as viewer, chromium() as browser:
        tab = browser.new_page(**SCREEN)
        tab.goto(f"{viewer.url}#key={line[min(4, len(line) // 2)]}&depth=4")
        settle(tab)
        tab.screenshot(path=PICTURE)
