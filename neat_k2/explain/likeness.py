"""Whether a network still behaves as the original did, and how far off it is."""

from __future__ import annotations

import numpy as np

from neat_k2.encoding.genes import Floats, Ints

MOST_RESIDUALS = 4096  # with more output values than this, a random choice stands for them all
CLOSE_CALLS = 0.1  # the fraction of decisions that count as close
DECISION_WEIGHT = 0.5
ROUNDING = 1e-9


class Likeness:
    """Compares outputs with the original network's on the same rows."""

    def __init__(self, outputs: Floats, tolerance: float) -> None:
        self._outputs, self._tolerance = outputs, tolerance
        ranges = np.ptp(outputs, axis=0)
        self._bounded = bool(np.abs(outputs).max() <= 1)
        self._middle = 0.5 if self._bounded and outputs.min() >= 0 else 0.0
        if self._bounded:  # all are on one scale, so ignore changes in one that hardly moves
            ranges = np.maximum(ranges, ranges.max() / 10)
        self._ranges = np.maximum(ranges, 1e-9 * np.abs(outputs).max() + 1e-300)
        self._decisions = self.decisions(outputs)
        scores = self._scores(outputs)
        self._rows = np.arange(len(outputs))
        self._runners_up = np.argsort(-scores, axis=1, kind="stable")[:, 1]
        self._close = max(float(np.quantile(self._margins(outputs), CLOSE_CALLS)), 1e-3)
        self._sureness = np.tanh(self._margins(outputs) / self._close)
        self._compared = np.random.default_rng(0).permutation(outputs.size)[:MOST_RESIDUALS]

    def decisions(self, outputs: Floats) -> Ints:
        """The largest output of each row; a lone output decides by being over its middle."""
        if outputs.shape[1] == 1:
            return (outputs[:, 0] <= self._middle).astype(np.int64)
        return np.asarray(outputs.argmax(axis=1))

    def holds(self, outputs: Floats) -> bool:
        """Whether the decisions and every output are within the tolerance."""
        changed = np.mean(self.decisions(outputs) != self._decisions)
        drift = np.abs(outputs - self._outputs).mean(axis=0) / self._ranges
        return bool(changed <= self._tolerance and (drift <= self._tolerance + ROUNDING).all())

    def residuals(self, outputs: Floats) -> Floats:
        """Numbers that are all 0 for the original, and whose squares a refit makes small."""
        drift = ((outputs - self._outputs) / self._ranges).ravel()[self._compared]
        doubt = np.tanh(self._margins(outputs) / self._close) - self._sureness
        residuals: Floats = np.nan_to_num(np.append(drift, DECISION_WEIGHT * doubt), nan=1e3)
        return residuals.clip(-1e3, 1e3)

    def _margins(self, outputs: Floats) -> Floats:
        scores = self._scores(outputs)
        return scores[self._rows, self._decisions] - scores[self._rows, self._runners_up]

    def _scores(self, outputs: Floats) -> Floats:
        """The outputs with their squashing undone, since 0.99999 beats 0.9999 by a long way."""
        if self._bounded:
            low = 2 * self._middle - 1
            outputs = np.log((outputs - low).clip(1e-17)) - np.log((1 - outputs).clip(1e-17))
        return outputs if outputs.shape[1] > 1 else np.column_stack([outputs, -outputs])
