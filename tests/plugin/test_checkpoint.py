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
    record,
    restore_checkpoint,
)
from neat_k2.errors import ConfigError, GenomeError
from neat_k2.plugin.population import Population
from tests.support import FIXTURES, XOR_CONFIG, checkpoint_before, eval_xor, make_config

SAVED = FIXTURES / "format-1"


@pytest.mark.parametrize(
    ("name", "other"),
    [("stock", K2Genome), ("stock", AdaptiveGenome), ("k2", neat.DefaultGenome)],
)
def test_a_config_for_another_kind_of_genome_is_refused_before_any_evaluation(name, other):
    with pytest.raises(ConfigError, match=f"cannot breed {other.__name__}s"):
        restore_checkpoint(SAVED / f"{name}-checkpoint-3", make_config(other))


def test_a_config_that_moves_the_pins_is_refused_before_any_evaluation():
    with pytest.raises(GenomeError, match=r"num_hidden = 5 .* set k = 16"):
        restore_checkpoint(SAVED / "k2-checkpoint-3", make_config(num_hidden=5))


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
        first = population.population[1].nodes[0].bias

        def evaluate(genomes, config):
            for _, genome in genomes:
                genome.fitness = -1 - 9 * (population.generation or genome.nodes[0].bias != first)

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
