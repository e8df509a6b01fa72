"""What many tests share: a config, and the XOR task as a neat-python user would write it."""

from pathlib import Path

import neat

from neat_k2 import K2Genome, host, load_config

ROOT = Path(__file__).parent.parent
FIXTURES = ROOT / "tests" / "fixtures"
XOR_CONFIG = FIXTURES / "config-xor"
XOR_CASES = [((0.0, 0.0), 0.0), ((0.0, 1.0), 1.0), ((1.0, 0.0), 1.0), ((1.0, 1.0), 0.0)]


def make_config(genome=K2Genome, **keys):
    """The XOR config with any keys of any section replaced.

    make_config(neat.DefaultGenome, pop_size=20, seed=1)
    make_config(num_inputs=16, input_shape=(4, 4), reproduction=K2Reproduction)
    """
    return load_config(XOR_CONFIG, genome, **keys)


def checkpoint_before(generation, prefix):
    """The path of the checkpoint from which a run goes on by evaluating this generation.

    neat-python 2.1 names it after the generation before. `Checkpointer(n)` saves this one for
    n, 2n and so on, in every version.
    """
    return Path(f"{prefix}{generation - host.SAVES_EVALUATED}")


def xor_fitness(genome, config):
    net = neat.nn.FeedForwardNetwork.create(genome, config)
    return 4.0 - sum((net.activate(inputs)[0] - wanted) ** 2 for inputs, wanted in XOR_CASES)


def eval_xor(genomes, config):
    for _, genome in genomes:
        genome.fitness = xor_fitness(genome, config)
