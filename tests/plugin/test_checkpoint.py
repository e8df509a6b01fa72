import gzip
import pickle
import random
import threading

import neat
import numpy as np
import pytest

from neat_k2 import (
    AdaptiveGenome,
    Evaluator,
    EvolutionReporter,
    K2Genome,
    Network,
    host,
    open_run,
    record,
    restore_checkpoint,
)
from neat_k2.errors import ConfigError, GenomeError
from neat_k2.plugin.population import Population
from tests.support import FIXTURES, XOR_CONFIG, checkpoint_before, eval_xor, make_config

SAVED = FIXTURES / "format-1"


def outputs(genome, config):
    row = [0.3, -0.8, 0.5][: config.genome_config.num_inputs]
    return Network.create(genome, config).activate(row)[0]


def genes_as_text(genome):
    return [str(gene) for genes in (genome.nodes, genome.connections) for gene in genes.values()]


@pytest.mark.parametrize(
    ("old", "new", "keys"),
    [
        (neat.DefaultGenome, K2Genome, {}),
        (neat.DefaultGenome, AdaptiveGenome, {}),
        (neat.DefaultGenome, neat.DefaultGenome, {"num_inputs": 3, "num_outputs": 3}),
        (AdaptiveGenome, K2Genome, {"num_inputs": 3}),
        (K2Genome, neat.DefaultGenome, {}),
        (K2Genome, K2Genome, {"num_hidden": 5}),
    ],
)
def test_genomes_are_converted_for_a_new_config_and_go_on_evolving(tmp_path, old, new, keys):
    shared = {"pop_size": 20, "node_add_prob": 0.8, "fitness_threshold": 9}
    population = neat.Population(make_config(old, **shared))
    population.add_reporter(neat.StatisticsReporter())
    path = checkpoint_after_three(tmp_path, population, eval_xor)
    config = make_config(new, **shared, **keys)
    before, after = restore_checkpoint(path), restore_checkpoint(path, config)

    assert isinstance(after, Population) == (new is K2Genome and old is not K2Genome)
    assert after.population.keys() == before.population.keys()
    pairs = [(genome, after.population[key]) for key, genome in before.population.items()]
    for genome, converted in [*pairs, (before.best_genome, after.best_genome)]:
        assert (type(converted), converted.fitness) == (new, genome.fitness)
        assert outputs(converted, config) == pytest.approx(outputs(genome, before.config))

    def evaluate(genomes, config):
        for _, genome in genomes:
            genome.fitness = outputs(genome, config)

    after.run(evaluate, 6)
    assert {type(genome) for genome in after.population.values()} == {new}


def test_the_family_tree_goes_on_from_stock_genomes_to_k2(tmp_path):
    keys = {"pop_size": 20, "fitness_threshold": 9}
    population = neat.Population(make_config(neat.DefaultGenome, **keys))
    with record(population, tmp_path / "run.k2run"):
        path = checkpoint_after_three(tmp_path, population, eval_xor)
    population = restore_checkpoint(path, make_config(**keys))
    with record(population, tmp_path / "run.k2run"):
        population.run(eval_xor, 3)
    with open_run(tmp_path / "run.k2run") as run:
        assert [each.generation for each in run.generations] == list(range(6))
        key = max(run.members(5))
        assert isinstance(run.genome(key), K2Genome)
        while run.info(key).main_parent is not None:
            key = run.info(key).main_parent
        assert run.info(key).birth == 0


@pytest.mark.parametrize("name", ["stock", "k2"])
def test_what_cannot_be_converted_is_refused_before_any_evaluation(name):
    with pytest.raises(GenomeError, match=r"checkpoint-3 cannot go on .* feed_forward"):
        restore_checkpoint(SAVED / f"{name}-checkpoint-3", make_config(feed_forward=False))


def test_recurrent_stock_genomes_are_refused_by_a_feed_forward_config(tmp_path):
    path = checkpoint_after_three(tmp_path, make_config(neat.DefaultGenome, feed_forward=False))
    with pytest.raises(GenomeError, match="feed_forward"):
        restore_checkpoint(path, make_config(neat.DefaultGenome))


def test_a_path_is_not_a_config():
    with pytest.raises(ConfigError, match="load_config"):
        restore_checkpoint(SAVED / "k2-checkpoint-3", XOR_CONFIG)


def declining(genomes, config):
    """Each genome is less fit than all before it, so the best is long dead."""
    for key, genome in genomes:
        genome.fitness = -key


def checkpoint_after_three(folder, population, evaluate=declining):
    if isinstance(population, neat.Config):
        population = neat.Population(population, seed=1)
    population.add_reporter(neat.Checkpointer(3, filename_prefix=str(folder / "at-")))
    population.run(evaluate, 3)
    return checkpoint_before(3, folder / "at-")


@pytest.mark.parametrize(
    "part", ["statistics", "reporter", "record", "K2 genomes", "Population", "Evaluator"]
)
def test_the_best_genome_survives_with_any_one_part_in_the_run(tmp_path, part):
    genome = K2Genome if part == "K2 genomes" else neat.DefaultGenome
    config = make_config(genome, pop_size=10, elitism=0)
    population = (Population if part == "Population" else neat.Population)(config)
    evaluate = declining
    if part == "statistics":
        population.add_reporter(neat.StatisticsReporter())
    elif part == "reporter":
        population.add_reporter(EvolutionReporter(quiet=True))
    elif part == "record":
        record(population, tmp_path / "run.k2run")
    elif part == "Evaluator":
        evaluate = Evaluator(lambda genome, config: -genome.key, workers=1).evaluate
    elif part == "Population":
        # It tests copies under other keys, so the fitness must not depend on the key.
        first = genes_as_text(population.population[1])

        def evaluate(genomes, config):
            for _, genome in genomes:
                genome.fitness = -1 if genes_as_text(genome) == first else -10

    path = checkpoint_after_three(tmp_path, population, evaluate)
    restored = restore_checkpoint(path)
    assert isinstance(restored, Population) == (part == "Population")
    assert 1 not in restored.population
    assert (restored.best_genome.key, restored.best_genome.fitness) == (1, -1)


def test_the_best_genome_survives_a_second_restore_and_what_cannot_be_pickled(tmp_path):
    def evaluate(genomes, config):
        declining(genomes, config)
        if genomes[0][0] == 1:
            genomes[0][1].game = threading.Lock()

    config = make_config(pop_size=10, elitism=0, compatibility_threshold=1e9)
    restored = restore_checkpoint(checkpoint_after_three(tmp_path, config, evaluate))
    restored.add_reporter(neat.Checkpointer(1, filename_prefix=str(tmp_path / "on-")))
    restored.run(declining, 2)
    assert restore_checkpoint(checkpoint_before(5, tmp_path / "on-")).best_genome.key == 1


@pytest.mark.parametrize("config_again", [False, True])
@pytest.mark.parametrize("keys", [{"num_inputs": 4}, {"num_inputs": 64, "input_shape": (8, 8)}])
def test_a_lucky_run_on_raw_inputs_goes_on_as_if_it_had_never_stopped(tmp_path, keys, config_again):
    keys = {"pop_size": 30, "no_fitness_termination": True, **keys}
    calls = []

    def play(genomes, config):
        for _, genome in genomes:
            net = Network.create(genome, config)
            rows = [[random.gauss(300, 50) for _ in range(keys["num_inputs"])] for _ in range(5)]
            genome.fitness = -sum(abs(net.activate(row)[0] - (row[0] > 300)) for row in rows)
        calls.append([(key, genome.fitness) for key, genome in genomes])

    population = Population(make_config(**keys))
    population.add_reporter(neat.Checkpointer(4, filename_prefix=str(tmp_path / "at-")))
    winner = population.run(play, 7)
    path = checkpoint_before(4, tmp_path / "at-")
    again = restore_checkpoint(path, make_config(**keys) if config_again else None).run(play, 3)
    assert calls[-3:] == calls[-6:-3]
    assert (again.key, again.fitness) == (winner.key, winner.fitness)


class OwnSpeciesSet(neat.DefaultSpeciesSet):
    pass


@pytest.mark.parametrize("species_set", [neat.DefaultSpeciesSet, OwnSpeciesSet])
def test_every_section_of_a_new_config_takes_effect(tmp_path, species_set):
    path = checkpoint_after_three(tmp_path, make_config(pop_size=10, compatibility_threshold=1e9))
    new = {"compatibility_threshold": 1e-9, "max_stagnation": 77, "elitism": 0, "pop_size": 14}
    population = restore_checkpoint(path, make_config(species_set=species_set, **new))
    population.run(eval_xor, 1)
    assert type(population.species) is species_set
    assert len(population.population) == 14
    assert len(population.species.species) > 5
    assert population.reproduction.stagnation.stagnation_config.max_stagnation == 77


def evaluated_generations(population, count):
    seen = []

    def evaluate(genomes, config):
        seen.append(population.generation)
        eval_xor(genomes, config)

    population.run(evaluate, count)
    return seen


@pytest.mark.parametrize("kind", ["stock", "k2"])
def test_a_checkpoint_of_2_0_goes_on_in_every_version(kind):
    population = restore_checkpoint(SAVED / f"{kind}-checkpoint-3")
    population.config.fitness_threshold = 9
    assert evaluated_generations(population, 2) == [3, 4]


@pytest.mark.parametrize("cls", [neat.Population, Population])
def test_a_checkpoint_of_2_1_goes_on_in_every_version(tmp_path, cls):
    population = cls(make_config(pop_size=10, fitness_threshold=-9))
    best = population.run(eval_xor, 1)  # solved at once, so the generation stays, evaluated
    population.config.fitness_threshold = 9
    saved = (0, population.config, population.population, population.species, random.getstate())
    with gzip.open(tmp_path / "at-0", "wb") as file:
        pickle.dump((*saved, best), file)
    restored = restore_checkpoint(tmp_path / "at-0")
    assert restored.best_genome.fitness == best.fitness
    assert evaluated_generations(restored, 1) == [1]


@pytest.mark.skipif(not host.CAN_MINIMISE, reason="needs neat-python 2.1")
def test_the_best_genome_of_a_minimising_run_is_the_lowest(tmp_path):
    def rising(genomes, config):
        for key, genome in genomes:
            genome.fitness = key

    config = make_config(pop_size=10, elitism=0, fitness_criterion="min", fitness_threshold=0)
    path = checkpoint_after_three(tmp_path, config, rising)
    assert restore_checkpoint(path).best_genome.key == 1
    assert restore_checkpoint(path, make_config()).best_genome is None


def test_a_run_can_go_on_with_a_larger_image(tmp_path):
    small = make_config(pop_size=10, num_inputs=16, input_shape=(4, 4))
    large = make_config(pop_size=10, num_inputs=64, input_shape=(8, 8))
    population = restore_checkpoint(checkpoint_after_three(tmp_path, small), large)
    row = np.random.default_rng(0).normal(0, 0.1, 64).tolist()
    for genome in population.population.values():
        plain = neat.nn.FeedForwardNetwork.create(genome, large).activate(row)
        assert plain == pytest.approx(Network.create(genome, large).activate(row))
