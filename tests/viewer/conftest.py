import os
import random

import neat
import pytest

import neat_k2
from benchmarks.browser import MISSING, chromium, find_chromium, firefox
from neat_k2.viewer import Viewer
from tests.support import XOR_CASES, eval_xor, make_config
from tests.viewer.pages import NAMES, ExplorerPage


def scored_xor(genomes, config):
    eval_xor(genomes, config)
    for _, genome in genomes:
        neat_k2.score(genome, **{NAMES[0]: genome.fitness / 4})


@pytest.fixture(scope="package")
def stock_file(tmp_path_factory):
    """Twelve generations of stock genomes, with names that look like markup."""
    random.seed(1)
    path = tmp_path_factory.mktemp("stock") / "a&amp;b 'xor' 進化.k2run"
    config = make_config(neat.DefaultGenome, pop_size=30, no_fitness_termination=True)
    population = neat.Population(config)
    with neat_k2.record(population, path, node_names=NAMES):
        population.run(scored_xor, 12)
    return path


@pytest.fixture(scope="package")
def k2_file(tmp_path_factory):
    """Six generations of K2 genomes, with the inputs that they saw."""
    path = tmp_path_factory.mktemp("k2") / "k2.k2run"
    keys = {"pop_size": 20, "seed": 1, "no_fitness_termination": True}
    population = neat.Population(make_config(reproduction=neat.DefaultReproduction, **keys))
    rows = [inputs for inputs, _ in XOR_CASES]
    with neat_k2.record(population, path, node_names={-1: "A", -2: "B", 0: "xor"}, inputs=rows):
        population.run(eval_xor, 6)
    return path


@pytest.fixture(scope="package")
def run(stock_file):
    with neat_k2.open_run(stock_file) as opened:
        yield opened


@pytest.fixture(scope="package")
def viewer(stock_file):
    with Viewer(stock_file) as serving:
        yield serving


@pytest.fixture(scope="package")
def browser():
    program = os.environ.get("NEAT_K2_FIREFOX")
    if not program and not find_chromium():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(MISSING)
    with firefox(program) if program else chromium() as launched:
        yield launched


@pytest.fixture
def page(browser):
    """A browser tab. A script error, or a request that leaves the page's home, fails the test."""
    with browser.new_page(viewport={"width": 1024, "height": 700}) as tab:
        explorer = ExplorerPage(tab)
        yield explorer
    assert explorer.problems == []
