import gzip
import itertools
import json
import math
import os
import pickle
import runpy
import sys

import neat
import pytest

import neat_k2
from neat_k2 import load_genome, save_genome
from neat_k2.encoding.genes import Genes
from neat_k2.errors import GenomeError, RunFileError
from tests.history.support import KINDS, by_weights, exactly, new_population
from tests.support import FIXTURES, make_config, xor_fitness


def saved_winner(path, kind):
    population = new_population(kind)
    winner = population.run(by_weights, 4)
    winner.fitness, winner.colour = -math.inf, ("grün", 3)
    neat_k2.score(winner, accuracy=0.5)
    save_genome(winner, population.config, path)
    return winner, population.config


@pytest.mark.parametrize("kind", KINDS)
def test_a_saved_genome_is_strict_json_and_runs_as_before(path, kind):
    winner, config = saved_winner(path, kind)
    json.loads(path.read_text("ascii"), parse_constant=pytest.fail)
    genome, its_config = load_genome(path)
    assert (type(genome), exactly(genome)) == (kind, exactly(winner))
    assert (genome.fitness, genome.colour, genome.scores) == (
        -math.inf,
        ("grün", 3),
        {"accuracy": 0.5},
    )
    assert xor_fitness(genome, its_config) == xor_fitness(winner, config)


def test_a_number_that_the_saved_genes_lack_takes_its_initial_mean(path):
    saved_winner(path, neat.DefaultGenome)
    saved = json.loads(path.read_text("ascii"))
    for node in saved["nodes"]:
        del node["response"]
    path.write_text(json.dumps(saved), "ascii")
    assert "response=1.0" in str(load_genome(path)[0])


def test_a_center_and_an_empty_k2_genome_can_be_saved(path):
    population = new_population(neat_k2.K2Genome, k=4)
    config = population.config
    empty = neat_k2.K2Genome.from_genes({1: [[0] * 4] * 4}, [], config)
    for genome in (empty, neat_k2.center(list(population.population.values()), config)):
        save_genome(genome, config, path)
        assert exactly(load_genome(path)[0]) == exactly(genome)


def test_the_users_config_brings_their_class_back(path):
    class Mine(neat.DefaultGenome):
        pass

    _, config = saved_winner(path, Mine)
    assert type(load_genome(path)[0]) is neat.DefaultGenome
    assert type(load_genome(path, config)[0]) is Mine
    with pytest.raises(GenomeError, match="not those of a K2Genome"):
        load_genome(path, make_config())


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        ({"version": 3}, "format version 3"),
        ({"format": "other"}, "is not a genome"),
        ({"cells": [[1, 2]]}, "is not a genome"),
        ({"cells": [[1, 10**6, -1, 1, 1, 0]]}, "out of range"),
        ({"cells": [[1, 0, 2, 1, 1, 0], [2, 0, 1, 1, 1, 0]]}, "cycle"),
        ({"cells": [[n, 0, n + 1, 1, 1, 0] for n in range(1, 99)]}, "99 deep"),
        ({"k": 2}, "k = 2, but the config"),
        ({"setup": {}}, "is not a genome"),
    ],
)
def test_a_bad_genome_file_is_refused(path, edit, message):
    saved_winner(path, neat_k2.K2Genome)
    path.write_text(json.dumps(json.loads(path.read_text("ascii")) | edit), "ascii")
    with pytest.raises(GenomeError, match=message):
        load_genome(path)


def test_a_write_that_fails_halfway_leaves_the_earlier_file(tmp_path):
    resource = pytest.importorskip("resource")
    population = new_population()
    path = tmp_path / "best.json"
    neat_k2.save_genome(population.population[1], population.config, path)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, limits[1]))
    try:
        with pytest.raises(OSError, match=r"best\.json'"):
            neat_k2.save_genome(population.population[2], population.config, path)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert neat_k2.load_genome(path)[0].key == 1
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("refusals", [2, math.inf])
def test_a_file_that_windows_will_not_replace_just_now_is_saved(path, monkeypatch, refusals):
    def replace_unless_open(draft, target):
        if next(attempts) < refusals:
            raise PermissionError(13, "Access is denied")
        os.rename(draft, target)  # noqa: PTH104

    attempts, population = itertools.count(), new_population()
    save_genome(population.population[1], population.config, path)
    monkeypatch.setattr(type(path), "replace", replace_unless_open)
    save_genome(population.population[2], population.config, path)
    assert load_genome(path)[0].key == 2
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("keys", [{"feed_forward": False}, {"num_inputs": 5}, {"num_outputs": 2}])
def test_a_config_under_which_it_computes_something_else_is_refused(path, kind, keys):
    population = new_population(kind, **keys)
    save_genome(population.population[1], population.config, path)
    assert load_genome(path, make_config(kind, pop_size=3, **keys))[1].pop_size == 3
    with pytest.raises(GenomeError, match=next(iter(keys))):
        load_genome(path, make_config(kind))


def test_a_genome_and_config_that_neat_python_0_92_pickled_can_be_saved(path, monkeypatch):
    folder = FIXTURES / "checkpoints"
    for name, value in runpy.run_path(str(folder / "make.py")).items():
        if name in ("WalkerGenome", "Diary", "bent"):
            monkeypatch.setattr(sys.modules["__main__"], name, value, raising=False)
    winner = pickle.loads((folder / "0.92" / "winner.pickle").read_bytes())
    old_config = pickle.loads(gzip.decompress((folder / "0.92" / "checkpoint-7").read_bytes()))[1]
    for config in (old_config, make_config(neat.DefaultGenome)):
        save_genome(winner, config, path)
        genome, its_config = load_genome(path)
        assert xor_fitness(genome, its_config) == pytest.approx(winner.fitness)
        assert "innovation" in str(genome)


def test_each_neuron_s_activation_is_kept_in_both_kinds_of_file(path):
    population = new_population(neat_k2.K2Genome)
    genome, config = population.population[2], population.config
    plain = xor_fitness(genome, config)
    genes = genome.genes.with_activations([(1, genome.genes.k - 1, "relu"), (15, 2**59, "tanh")])
    genome.genes = Genes(genes.k, genes.table, genes.root, genes.activations, "a note")
    neat_k2.record(population, run_file := path.with_name("run.k2run"))
    population.run(by_weights, 1)
    save_genome(genome, config, path)
    with neat_k2.open_run(run_file) as run:
        assert run.genome(3).genes.activations == ()
        for back in (run.genome(2), load_genome(path)[0]):
            assert (back.genes.activations, back.genes.design) == (genes.activations, "a note")
            assert xor_fitness(back, config) == xor_fitness(genome, config) != plain


def test_a_run_file_is_not_overwritten(path):
    population = new_population(neat_k2.K2Genome)
    neat_k2.record(population, path)
    winner = population.run(by_weights, 2)
    before = path.read_bytes()
    with pytest.raises(RunFileError, match="is a run file"):
        save_genome(winner, population.config, path)
    assert path.read_bytes() == before


def test_arguments_in_the_wrong_order_are_explained(path):
    population = new_population(neat_k2.K2Genome)
    with pytest.raises(GenomeError, match="and then the path"):
        save_genome(population.population[1], path, population.config)


@pytest.mark.parametrize("kind", [neat_k2.K2Genome, neat.DefaultGenome])
def test_a_replaced_built_in_function_does_not_silently_revert(path, kind):
    def gentle(value):
        return 1 / (1 + math.exp(-value))

    config = make_config(kind, pop_size=2)
    config.genome_config.add_activation("sigmoid", gentle)
    genome = neat.Population(config).population[1]
    save_genome(genome, config, path)
    loaded, its_config = load_genome(path)
    with pytest.raises(GenomeError, match="'sigmoid' was defined by the script"):
        xor_fitness(loaded, its_config)
    with pytest.raises(GenomeError, match="this config has the built-in one"):
        load_genome(path, make_config(kind))
    its_config.genome_config.add_activation("sigmoid", gentle)
    assert xor_fitness(loaded, its_config) == xor_fitness(genome, config)
