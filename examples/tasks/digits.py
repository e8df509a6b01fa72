"""Name the digit in an 8 × 8 image, from the data set that comes with scikit-learn."""

import math

import numpy as np
from sklearn.datasets import load_digits

from .task import Floats, TableTask

TRAINING_ROWS = 600


class Digits(TableTask):
    """The first 600 images train and the other 1,197 test.

    Pixels are scaled to 0..1, less their training mean. The outputs are logits, and fitness is
    the mean log-probability of the right digit: what logistic regression maximises.
    """

    def __init__(self, seed: int = 0) -> None:
        self.settings = {
            "num_inputs": 64,
            "num_outputs": 10,
            "input_shape": "8 8",
            "activation_default": "identity",
            "activation_options": "identity",
            "fitness_threshold": math.inf,
        }
        pixels, labels = load_digits(return_X_y=True)
        pixels = (pixels - pixels[:TRAINING_ROWS].mean(axis=0)) / 16
        self.inputs, self.fresh = np.split(np.ascontiguousarray(pixels), [TRAINING_ROWS])
        self.labels, self.fresh_labels = np.split(labels, [TRAINING_ROWS])

    def fitness(self, outputs: Floats) -> float:
        logits = outputs.T.copy()  # numpy reduces long rows faster than short ones
        logits -= logits.max(axis=0)
        right = logits[self.labels, np.arange(TRAINING_ROWS)]
        return float(np.mean(right - np.log(np.exp(logits).sum(axis=0))))

    def scores(self, outputs: Floats) -> dict[str, float]:
        return {"test accuracy": float(np.mean(outputs.argmax(axis=1) == self.fresh_labels))}
