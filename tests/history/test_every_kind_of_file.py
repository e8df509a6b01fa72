"""Every kind of genome, in every kind of stored file, goes on giving the outputs that it gave."""

import gzip
import json
import pickle
import runpy
import shutil
import sys

import numpy as np
import pytest

import neat_k2
from tests.support import FIXTURES

FOLDER = FIXTURES / "format-1" / "kinds"
FACTS = json.loads((FOLDER / "facts.json").read_text("utf-8"))
sys.path.append(str(FOLDER))  # for own_function.py
MAKE = runpy.run_path(str(FOLDER / "make.py"))

pytestmark = pytest.mark.parametrize("name", FACTS)


def assert_gives(expected, genome, config):
    config.genome_config.add_activation("bent", MAKE["bent"])
    rows = MAKE["inputs"](config.genome_config.num_inputs)
    fast = neat_k2.Network.create(genome, config).activate_batch(rows)
    np.testing.assert_allclose(fast, expected, atol=1e-9)
    np.testing.assert_allclose(MAKE["outputs"](genome, config), expected, atol=1e-9)


def test_the_run_file(name):
    facts = FACTS[name]
    with neat_k2.open_run(FOLDER / "kinds.k2run", list(FACTS).index(name) + 1) as run:
        assert type(run.best) is MAKE["CASES"][name][0]
        assert (run.best.key, run.best.fitness) == (facts["winner"], facts["fitness"])
        assert [record.diversity for record in run.generations] == facts["diversities"]
        assert_gives(facts["outputs"], run.best, run.config)


def test_the_saved_genome(name):
    assert_gives(FACTS[name]["outputs"], *neat_k2.load_genome(FOLDER / f"{name}-winner.json"))


def test_the_pickles(name):
    facts = FACTS[name]
    kept = pickle.loads(gzip.decompress((FOLDER / f"{name}-objects.pickle.gz").read_bytes()))
    assert_gives(facts["outputs"], kept["genome"], kept["config"])
    for index, row in enumerate(MAKE["inputs"](kept["config"].genome_config.num_inputs)):
        expected = [facts["outputs"][index], facts["last_member_outputs"][index]]
        np.testing.assert_allclose(kept["network"].activate(row), expected[0], atol=1e-9)
        np.testing.assert_allclose(kept["group"].activate([row, row]), expected, atol=1e-9)
    assert [record.best_fitness for record in kept["records"]] == facts["best_fitnesses"]
    assert "diversity=" in repr(kept["records"][0])  # which reads every field, also later ones
    assert facts["last_member"] in kept["reproduction"].ancestors
    if "edges" in kept:
        assert len(kept["edges"]) == len(kept["genome"].connections)
        assert kept["links"] == kept["genome"].link_genes


def test_a_pickled_reporter_and_the_checkpoint_carry_the_run_on(name, path):
    facts = FACTS[name]
    shutil.copy(FOLDER / "kinds.k2run", path)
    kept = pickle.loads(gzip.decompress((FOLDER / f"{name}-objects.pickle.gz").read_bytes()))
    population = neat_k2.restore_checkpoint(FOLDER / f"{name}-checkpoint-6")
    member = population.population[facts["last_member"]]
    assert_gives(facts["last_member_outputs"], member, population.config)
    assert population.best_genome.key == facts["winner"]
    population.add_reporter(kept["reporter"])
    neat_k2.record(population, path)
    population.run(MAKE["evaluate"], 2)
    assert [record.generation for record in kept["reporter"].history] == [6, 7]
    with neat_k2.open_run(path) as run:
        assert (run.id, len(run.generations)) == (list(FACTS).index(name) + 1, 8)
        assert run.parents(facts["last_member"])
        assert_gives(facts["outputs"], run.genome(facts["winner"]), run.config)
