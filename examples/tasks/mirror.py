"""Output a row of random bits in reverse order."""

import numpy as np

from .task import Floats, TableTask

TRAINING_ROWS = 32
FRESH_ROWS = 256


class Mirror(TableTask):
    """Fitness is 1 less the mean absolute error on 32 rows; solved under 0.03."""

    def __init__(self, seed: int = 0, bits: int = 16) -> None:
        self.settings = {"num_inputs": bits, "num_outputs": bits, "fitness_threshold": 0.97}
        rows = np.random.default_rng(seed).integers(2, size=(TRAINING_ROWS + FRESH_ROWS, bits))
        self.inputs, self.fresh = np.split(rows.astype(float), [TRAINING_ROWS])
        self.targets = self.rearrange(self.inputs)

    def rearrange(self, rows: Floats) -> Floats:
        """The right outputs for these inputs."""
        return rows[:, ::-1].copy()

    def fitness(self, outputs: Floats) -> float:
        return 1.0 - float(np.abs(outputs - self.targets).mean())

    def scores(self, outputs: Floats) -> dict[str, float]:
        errors = outputs - self.rearrange(self.fresh)
        return {"fresh error": float(np.abs(errors).mean())}
