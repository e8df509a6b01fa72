"""Tables to fit: one with raw columns, one with luck in its fitness, and one that is just hard."""

from __future__ import annotations

import functools
import statistics

import numpy as np

from benchmarks.suite import styles
from benchmarks.suite.task import Classification, Fit
from neat_k2.network.program import Program


class RawWine(Classification):
    """Three cultivars, from 13 columns that run from 0.1 to 1,680 (Forina et al., through UCI)."""

    title = "Wine, raw columns"
    num_inputs, num_outputs = 13, 3

    @staticmethod
    @functools.cache
    def load():
        from sklearn.datasets import load_wine

        return load_wine(return_X_y=True)


class NoisyXor(Fit):
    """Fitness is 4 less the summed squared error, plus Gaussian noise of 0.5."""

    title = "XOR, noise of 0.5"
    num_inputs, num_outputs = 2, 1
    inputs = np.array([[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]])
    targets = np.array([[0.0], [1.0], [1.0], [0.0]])
    _noise = statistics.NormalDist(0.0, 0.5)

    def score(self, program: Program, episode: int) -> float:
        # Episodes are drawn evenly, so each one's number can serve as its luck.
        return self.fresh_score(program) + self._noise.inv_cdf((episode + 0.5) / 2**31)

    def fresh_score(self, program: Program) -> float:
        return 4.0 * super().score(program, 0)


class Spirals(Fit):
    """Tell apart two spirals of one and a quarter turns, with 40 points on each."""

    title = "Two spirals"
    num_inputs, num_outputs, style = 2, 1, styles.HALF_CONNECTED
    _arm = np.linspace(0.2, 1.0, 40) * np.exp(2.5j * np.pi * np.linspace(0.0, 1.0, 40))
    inputs = np.concatenate([_arm, -_arm]).view(float).reshape(-1, 2)
    targets = np.repeat([[0.0], [1.0]], 40, axis=0)
