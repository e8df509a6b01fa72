"""Files of format version 2 keep opening."""

import json
import pickle
import runpy
import shutil

import numpy as np
import pytest

import neat_k2
from tests.support import FIXTURES

FOLDER = FIXTURES / "format-2"
FACTS = json.loads((FOLDER / "facts.json").read_text("utf-8"))
MAKE = runpy.run_path(str(FOLDER / "make.py"))

pytestmark = pytest.mark.parametrize(("run_id", "name"), list(enumerate(FACTS, 1)))


def assert_gives(expected, genome, config):
    rows = MAKE["inputs"](config.genome_config.num_inputs)
    fast = neat_k2.Network.create(genome, config).activate_batch(rows)
    np.testing.assert_allclose(fast, expected, atol=1e-9)


def test_the_run_file_and_both_saved_genomes(run_id, name):
    with neat_k2.open_run(FOLDER / "kinds.k2run", run_id) as run:
        run.check()
        assert run.inputs == pytest.approx(np.array(MAKE["inputs"](run.inputs.shape[1])))
        assert len(run.evaluations(run.champion_key)) > len(run.fitnesses(run.champion_key))
        recorded = run.champion, run.config
    from_json = neat_k2.load_genome(FOLDER / f"{name}-winner.json")
    from_pickle = pickle.loads((FOLDER / f"{name}-winner.pickle").read_bytes())
    for genome, config in (recorded, from_json, from_pickle):
        assert [genome.key, genome.estimate, genome.standard_error] == FACTS[name]["winner"]
        assert genome.scores == {"held_out": 0.5}
        assert_gives(FACTS[name]["outputs"], genome, config)


def test_the_checkpoint_carries_the_run_on(run_id, name, path):
    shutil.copy(FOLDER / "kinds.k2run", path)
    population = neat_k2.restore_checkpoint(FOLDER / f"{name}-checkpoint-5")
    neat_k2.record(population, path)
    winner = population.run(MAKE["evaluate"], 2)
    with neat_k2.open_run(path) as run:
        assert (run.id, len(run.generations), run.champion_key) == (run_id, 7, winner.key)
        for key, expected in FACTS[name]["members"].items():
            assert_gives(expected, run.genome(int(key)), run.config)
