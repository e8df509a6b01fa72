"""A memory task for recurrent networks: repeat a stream of bits two steps late."""

from collections.abc import Sequence
from typing import Any

import numpy as np

import neat_k2

from .task import Floats, Genomes, Task

DELAY = 2
TRAINING_STEPS = 64
FRESH_STEPS = 256


class Recall(Task):
    """Fitness is 1 less the mean squared error over one stream; solved under 0.02."""

    def __init__(self, seed: int = 0) -> None:
        self.settings = {
            "num_inputs": 1,
            "num_outputs": 1,
            "feed_forward": False,
            "fitness_threshold": 0.98,
        }
        bits = np.random.default_rng(seed).integers(2, size=TRAINING_STEPS + FRESH_STEPS)
        self.stream, self.fresh = np.split(bits.astype(float), [TRAINING_STEPS])

    def evaluate(self, genomes: Genomes, config: Any) -> None:
        members = [genome for _, genome in genomes]
        for genome, error in zip(members, _errors(members, config, self.stream), strict=True):
            genome.fitness = 1.0 - float(error)

    def report(self, genome: Any, config: Any) -> dict[str, float]:
        return {"fresh error": float(_errors([genome], config, self.fresh)[0])}


def _errors(genomes: Sequence[Any], config: Any, stream: Floats) -> Floats:
    networks = neat_k2.NetworkGroup.create(genomes, config)
    outputs = np.hstack([networks.activate(np.full((len(genomes), 1), bit)) for bit in stream])
    return np.square(outputs[:, DELAY:] - stream[:-DELAY]).mean(axis=1)
