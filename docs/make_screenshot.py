"""Take docs/gallery/explorer.png. From the project's root: python -m docs.make_screenshot"""

import itertools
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
INPUTS = list(itertools.product((-1, 1), repeat=6))
TASK = Multiplexer()

with tempfile.TemporaryDirectory() as folder:
    path = Path(folder, "multiplexer.k2run")
    population = neat_k2.Population(make_config(seed=1, **TASK.settings))
    with neat_k2.record(population, path, node_names=NAMES, inputs=INPUTS):
        population.run(TASK.evaluate, 120)
    with Viewer(path) as viewer, chromium() as browser:
        tab = browser.new_page(**SCREEN)
        tab.goto(f"{viewer.url}#view=ancestors&depth=6")
        settle(tab)
        tab.screenshot(path=PICTURE)
