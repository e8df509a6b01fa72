"""Exclusive or, with the fitness of neat-python's own example."""

import numpy as np

from .task import Floats, TableTask


class Xor(TableTask):
    """Fitness is 4 less the summed squared error; solved when that error is under 0.1."""

    def __init__(self, seed: int = 0) -> None:
        self.settings = {"num_inputs": 2, "num_outputs": 1, "fitness_threshold": 3.9}
        self.inputs = np.array([[0, 0], [0, 1], [1, 0], [1, 1]], float)
        self.targets = np.array([0.0, 1.0, 1.0, 0.0])

    def fitness(self, outputs: Floats) -> float:
        errors = outputs[:, 0] - self.targets
        return 4.0 - float(errors @ errors)
