"""The 6-multiplexer: two address bits choose which of four data bits to output."""

import itertools

import numpy as np

from .task import Floats, TableTask


class Multiplexer(TableTask):
    """Fitness is 1 less the mean squared error on all 64 rows; solved under 0.02."""

    def __init__(self, seed: int = 0) -> None:
        self.settings = {"num_inputs": 6, "num_outputs": 1, "fitness_threshold": 0.98}
        rows = list(itertools.product((0, 1), repeat=6))
        self.inputs = np.array(rows, float)
        self.targets = np.array([data[2 * high + low] for high, low, *data in rows], float)

    def fitness(self, outputs: Floats) -> float:
        errors = outputs[:, 0] - self.targets
        return 1.0 - float(errors @ errors) / len(errors)
