"""Files of format version 1 keep opening."""

import json
import pickle
import shutil

import neat
import pytest

import neat_k2
from tests.history.support import exactly
from tests.support import FIXTURES, XOR_CASES, eval_xor, xor_fitness

FOLDER = FIXTURES / "format-1"
FACTS = json.loads((FOLDER / "facts.json").read_text("utf-8"))

pytestmark = pytest.mark.parametrize(
    ("name", "kind", "run_id"), [("k2", neat_k2.K2Genome, 1), ("stock", neat.DefaultGenome, 2)]
)


def test_the_run_file_and_both_saved_genomes(name, kind, run_id):
    facts = FACTS[name]
    from_json, config = neat_k2.load_genome(FOLDER / f"{name}-winner.json")
    from_pickle = pickle.loads((FOLDER / f"{name}-winner.pickle").read_bytes())
    with neat_k2.open_run(FOLDER / "xor.k2run", run_id) as run:
        assert (run.status, run.seed, run.node_names) == ("finished", 1, {-1: "a", -2: "b"})
        assert [record.population_size for record in run.generations] == [10, 10, 10]
        for key, parents in facts["parents"].items():
            assert run.parents(int(key)) == tuple(parents)
            genome = run.genome(int(key))
            assert xor_fitness(genome, run.config) == pytest.approx(genome.fitness)
        from_run = run.best
    for winner in (from_run, from_json, from_pickle):
        assert (type(winner), winner.key) == (kind, facts["winner"])
        assert (winner.fitness, winner.scores) == (facts["fitness"], {"cases": 4})
        assert exactly(winner) == exactly(from_pickle)
        net = neat_k2.Network.create(winner, config)
        outputs = [net.activate(inputs)[0] for inputs, _ in XOR_CASES]
        assert outputs == pytest.approx(facts["outputs"])


def test_the_checkpoint_carries_the_run_on(name, kind, run_id, path):
    shutil.copy(FOLDER / "xor.k2run", path)
    population = neat_k2.restore_checkpoint(FOLDER / f"{name}-checkpoint-3")
    neat_k2.record(population, path)
    assert type(population.run(eval_xor, 2)) is kind
    with neat_k2.open_run(path) as run:
        assert (run.id, len(run.generations)) == (run_id, 5)
        parents = {str(key): sorted(run.parents(key)) for key in run.members(3)}
    assert parents == FACTS[name]["checkpoint_parents"]
