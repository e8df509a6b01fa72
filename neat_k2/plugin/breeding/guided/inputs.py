"""What breeding knows of the inputs that the networks are run on."""

from __future__ import annotations

import numpy as np

from neat_k2.encoding.genes import Floats
from neat_k2.plugin.breeding.guided.tuning import GuidedTuning
from neat_k2.plugin.breeding.vectors import distinct_rows

KEPT_ROWS = 512
CONSTANT = 1e-6  # an input whose spread is under this fraction of its mean does not vary


class Inputs:
    """Recent rows of inputs, and each input's running mean and variance.

    Until any are seen, each is taken to have a mean of 0 and a spread of 1.
    """

    def __init__(self, count: int) -> None:
        self._rows = np.empty((0, count))
        self._mean, self._variance = np.zeros(count), np.zeros(count)
        self._updates = np.zeros(count)

    @property
    def known(self) -> int:
        """How many of the inputs have been seen."""
        return int(np.count_nonzero(self._updates))

    def add(self, rows: Floats, fading: float) -> None:
        """Take in one generation's rows, in which an input that was not seen is NaN."""
        # A game of many players may go on showing the last row of one who is out.
        rows = rows[np.append(True, np.nan_to_num(np.diff(rows, axis=0)).any(axis=1))]
        seen = ~np.isnan(rows)
        counts = seen.sum(axis=0)
        mean = np.sum(rows, axis=0, where=seen) / np.maximum(counts, 1)
        within = np.sum((rows - mean) ** 2, axis=0, where=seen) / np.maximum(counts, 1)
        self._updates += counts > 0
        rate = (counts > 0) * np.maximum(fading, 1 / np.maximum(self._updates, 1))
        shift = mean - self._mean
        self._mean += rate * shift
        self._variance = (1 - rate) * (self._variance + rate * shift**2) + rate * within
        self._rows = np.vstack([self._rows, rows])[-KEPT_ROWS:]

    def scales(self, tuning: GuidedTuning) -> tuple[Floats, Floats]:
        """What to subtract from each input, and what then to divide it by."""
        offsets = tuning.centering * self._mean
        sizes = np.sqrt(self._variance + (self._mean - offsets) ** 2)
        varies = np.sqrt(self._variance) > CONSTANT * np.abs(self._mean)
        usual = np.exp(np.log(sizes[varies]).mean()) if varies.any() else 1.0
        sizes = np.where(varies, sizes, np.maximum(np.abs(self._mean), usual))
        evened = sizes**tuning.evening
        return offsets, evened * np.sqrt(np.mean((sizes / evened) ** 2))

    def sample(self, count: int, in_order: bool, rng: np.random.Generator) -> Floats:
        """Up to `count` different rows: the latest if their order matters, or else any."""
        if not len(self._rows):
            return rng.normal(size=(count, self._rows.shape[1]))
        rows = self._rows[-count:]
        if not in_order:
            rows = self._rows[rng.permutation(distinct_rows(self._rows))[:count]]
        guesses = self._mean + np.sqrt(self._variance) * rng.normal(size=rows.shape)
        return np.where(np.isnan(rows), guesses, rows)
