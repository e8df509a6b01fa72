"""Make the pictures of docs/gallery.md. From the project's root: python -m docs.make_gallery

The cave needs Chromium. The explorer's screenshot comes from docs/make_screenshot.py.
"""

from __future__ import annotations

import contextlib
import io
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import click
import neat
import numpy as np
from PIL import Image

import neat_k2
from benchmarks.browser import chromium
from examples.cave import game
from examples.tasks.boxes import Boxes
from examples.tasks.mirror import Mirror
from neat_k2 import draw
from neat_k2.deploy import render as exported
from neat_k2.draw.saving import render

DOCS = Path(__file__).parent
CONFIG = DOCS.parent / "examples" / "xor.ini"
CAVE = DOCS.parent / "examples" / "cave"
XOR_INPUTS = np.array([[0, 0], [0, 1], [1, 0], [1, 1]])
NAMES = {-1: "a", -2: "b", 0: "a xor b"}
SEEDS = 11

Pictures = Iterator[tuple[str, Any]]
Evolve = Callable[..., neat_k2.Run]


def xor(genomes: Any, config: Any) -> None:
    for _, genome in genomes:
        outputs = neat_k2.Network.create(genome, config).activate_batch(XOR_INPUTS)[:, 0]
        right = 1 - (outputs - (0, 1, 1, 0)) ** 2
        genome.fitness = float(right.sum())
        names = (f"{a} xor {b}" for a, b in XOR_INPUTS)
        neat_k2.score(genome, **dict(zip(names, right.tolist(), strict=True)))


def xor_pictures(evolve: Evolve) -> Pictures:
    run = evolve("xor", xor, 3, names=NAMES, no_fitness_termination=True)
    best, config = run.champion, run.config
    line = run.main_line(best.key)
    yield "network.png", draw.network(best, config, node_names=NAMES)
    yield "activations.png", draw.network(best, config, node_names=NAMES, inputs=[0, 1])
    yield "activity.gif", draw.activity(best, config, XOR_INPUTS, node_names=NAMES, fps=1)
    peers = run.genomes(run.members(run.info(best.key).birth)).values()
    yield "report-card.png", draw.report_card(best, peers=peers)
    parent = run.genome(line[-2:][0])
    yield "changes.png", draw.changes(parent, best, config, node_names=NAMES)


def long_stock_pictures(evolve: Evolve) -> Pictures:
    run = evolve("stock", xor, 300, neat.DefaultGenome, names=NAMES, no_fitness_termination=True)
    yield "lineage-stock.png", draw.lineage(run)
    yield "lineage-descendants.png", draw.lineage(run, view="descendants")
    yield "lineage-full.png", draw.lineage(run, generations=3, full=True)
    yield "overview-stock.png", draw.overview(run, title="XOR with stock genomes")
    yield "map-species.png", draw.population_map(run, color="species")


def panmictic_pictures(evolve: Evolve) -> Pictures:
    task = Mirror(bits=8)
    breeding = {"reproduction": neat_k2.K2Reproduction, "recombination": "panmictic"}
    run = evolve("mirror", task.evaluate, 50, neat_k2.AdaptiveGenome, **task.settings, **breeding)
    yield "lineage-panmictic.png", draw.lineage(run)
    yield "strip.png", draw.strip(run)
    yield "map.png", draw.population_map(run)


def image_pictures(evolve: Evolve) -> Pictures:
    task = Boxes()
    run = evolve("boxes", task.evaluate, 30, pop_size=60, **task.settings)
    best, config = run.champion, run.config
    yield "layers.png", draw.network(best, config, view="layers")
    yield "weights.png", draw.weights(best, config)
    yield "substrate.png", draw.substrate(best)
    task = Mirror(bits=60)
    mirror = evolve("mirror-60", task.evaluate, 60, **task.settings).champion
    yield "genes.png", draw.genes(mirror)
    yield "adjacency.png", draw.adjacency(mirror)
    solid = neat_k2.load_config(
        CONFIG, seed=1, pop_size=2, num_inputs=8, num_outputs=4, dimensions=3
    )
    yield "substrate-3d.png", draw.substrate(neat.Population(solid).population[1], solid)


def cave_pictures(evolve: Evolve) -> Pictures:
    def fly(genomes: Any, config: Any) -> None:
        for _, genome in genomes:
            genome.fitness = game.fly(neat_k2.Network.create(genome, config))

    run = evolve("cave", fly, 60, names=game.NAMES, config=CAVE / "config.ini")
    subject, names = (run.champion, run.config, run.inputs), {"node_names": game.NAMES}
    yield "importance.png", draw.importance(*subject, **names)
    yield "response.png", draw.response(*subject, over=("climb rate", "room near"), **names)
    pilot = neat_k2.simplify(*subject, tolerance=0.05)
    yield "unsimplified.png", draw.network(run.champion, run.config, **names)
    yield "simplified.png", draw.network(pilot, run.config, **names)
    yield "cave.png", cave_screenshot(exported(pilot, run.config, ".js"))
    line = run.main_line(run.champion_key)
    yield "lineage.png", draw.lineage(run)
    yield "lineage-both.png", draw.lineage(run, line[len(line) // 2], "both")
    yield "tree-centers.png", draw.tree_centers(run)
    yield "overview.png", draw.overview(run, title="The cave game with K2 genomes")
    yield "population.gif", draw.population_animation(run, color="fitness", snapshots=20)


def cave_screenshot(pilot: bytes) -> bytes:
    with chromium() as browser, browser.new_page() as tab:
        tab.route("**/index.html", lambda route: route.fulfill(path=CAVE / "index.html"))
        script = {"body": pilot, "content_type": "text/javascript"}
        tab.route("**/pilot.js", lambda route: route.fulfill(**script))
        # Seeded luck (Park and Miller's), and frames only when they are asked for.
        tab.add_init_script(
            "let seed = 1; Math.random = () => (seed = (seed * 16807) % 2147483647) / 2147483647;"
            "window.setInterval = (frame) => (window.frame = frame);"
        )
        tab.goto("http://localhost/index.html")
        tab.evaluate("for (let count = 0; count < 420; count++) frame()")
        return tab.locator("canvas").screenshot()


def comparison_pictures(evolve: Evolve) -> Pictures:
    kinds = {"K2Genome": neat_k2.K2Genome, "DefaultGenome": neat.DefaultGenome}
    groups = {
        name: [evolve(name, xor, 100, kind, seed=seed) for seed in range(SEEDS)]
        for name, kind in kinds.items()
    }
    yield "compare.png", draw.compare(groups)


def save_small(picture: Any, path: Path) -> None:
    """Save a PNG with a palette, which takes a third of the room in the repository."""
    if path.suffix != ".png":
        draw.save(picture, path)
        return
    png = picture if isinstance(picture, bytes) else render(picture, "png")
    image = Image.open(io.BytesIO(png)).convert("RGB")
    image.thumbnail((1700, 1700))
    method, dither = Image.Quantize.MAXCOVERAGE, Image.Dither.NONE
    image.quantize(256, method, dither=dither).save(path, optimize=True)


SECTIONS = {
    "xor": xor_pictures,
    "stock": long_stock_pictures,
    "panmictic": panmictic_pictures,
    "image": image_pictures,
    "cave": cave_pictures,
    "comparison": comparison_pictures,
}


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(path_type=Path), default=DOCS / "gallery")
@click.option("--only", multiple=True, type=click.Choice(list(SECTIONS)), help="Just these runs.")
def main(folder: Path, only: tuple[str, ...]) -> None:
    folder.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch, contextlib.ExitStack() as runs:

        def evolve(
            name: str,
            fitness: Any,
            generations: int,
            genome: type = neat_k2.K2Genome,
            names: dict[int, str] | None = None,
            config: Path = CONFIG,
            **keys: Any,
        ) -> neat_k2.Run:
            path = Path(scratch, f"{name}.k2run")
            population = neat_k2.Population(
                neat_k2.load_config(config, genome, **{"seed": 1} | keys)
            )
            with neat_k2.record(population, path, node_names=names):
                population.run(fitness, generations)
            return runs.enter_context(neat_k2.open_run(path))

        for section in only or SECTIONS:
            for name, picture in SECTIONS[section](evolve):
                save_small(picture, folder / name)
                click.echo(f"{name}: {(folder / name).stat().st_size // 1000} KB")


if __name__ == "__main__":
    main()
