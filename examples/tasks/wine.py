"""Tell three cultivars apart by 13 unrelated measurements, from scikit-learn's wine data."""

import math

import numpy as np
from sklearn.datasets import load_wine

from .task import Floats, TableTask

TRAINING_ROWS = 118


class Wine(TableTask):
    """A random two thirds of the rows train; fitness is 1 less the mean squared error."""

    def __init__(self, seed: int = 0) -> None:
        self.settings = {"num_inputs": 13, "num_outputs": 3, "fitness_threshold": math.inf}
        features, labels = load_wine(return_X_y=True)
        order = np.random.default_rng(seed).permutation(len(labels))
        training, fresh = np.split(order, [TRAINING_ROWS])
        features = (features - features[training].mean(axis=0)) / features[training].std(axis=0)
        self.inputs, self.targets = features[training], np.eye(3)[labels[training]]
        self.fresh, self.fresh_labels = features[fresh], labels[fresh]

    def fitness(self, outputs: Floats) -> float:
        return 1.0 - float(np.square(outputs - self.targets).mean())

    def scores(self, outputs: Floats) -> dict[str, float]:
        return {"test accuracy": float(np.mean(outputs.argmax(axis=1) == self.fresh_labels))}
