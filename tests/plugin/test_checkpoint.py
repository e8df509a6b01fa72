import neat
import numpy as np
import pytest

from neat_k2 import AdaptiveGenome, K2Genome, Network, restore_checkpoint
from neat_k2.errors import ConfigError, GenomeError
from tests.support import FIXTURES, XOR_CONFIG, make_config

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


def checkpoint_after_three(folder, config, *reporters):
    """Each genome is less fit than all before it, so the best is long dead."""

    def declining(genomes, config):
        for key, genome in genomes:
            genome.fitness = -key

    population = neat.Population(config, seed=1)
    for reporter in (*reporters, neat.Checkpointer(3, filename_prefix=str(folder / "at-"))):
        population.add_reporter(reporter)
    population.run(declining, 3)
    return folder / "at-3"


def test_the_best_genome_comes_back_from_a_statistics_reporter(tmp_path):
    config = make_config(pop_size=10, elitism=0)
    path = checkpoint_after_three(tmp_path, config, neat.StatisticsReporter())
    population = restore_checkpoint(path)
    assert 1 not in population.population
    assert population.best_genome.key == 1


def test_a_run_can_go_on_with_a_larger_image(tmp_path):
    small = make_config(pop_size=10, num_inputs=16, input_shape=(4, 4))
    large = make_config(pop_size=10, num_inputs=64, input_shape=(8, 8))
    population = restore_checkpoint(checkpoint_after_three(tmp_path, small), large)
    row = np.random.default_rng(0).normal(0, 0.1, 64).tolist()
    for genome in population.population.values():
        plain = neat.nn.FeedForwardNetwork.create(genome, large).activate(row)
        assert plain == pytest.approx(Network.create(genome, large).activate(row))
