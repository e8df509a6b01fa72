"""Find the large box and ignore the small one, after Stanley, D'Ambrosio and Gauci (2009)."""

from __future__ import annotations

import numpy as np

from .task import Floats, TableTask, Task

SIDE = 11
FRESH_ROUNDS = 5
SHARPNESS = 20.0  # outputs lie in 0..1, so a lead of 0.25 outweighs all 120 other cells
CELLS = np.argwhere(np.ones((SIDE, SIDE)))


class Boxes(TableTask):
    """An 11 × 11 field holds a 3 × 3 and a 1 × 1 box; the top output should mark the first.

    The score is that output's distance from the box's centre, in cells. Fitness is its smooth
    form, negated: the mean distance of the outputs, weighted by their softmax.
    With `scale`, each cell is a square of that many pixels a side.
    """

    def __init__(self, seed: int = 0, scale: int = 1) -> None:
        side = SIDE * scale
        self.settings = {
            "num_inputs": side**2,
            "num_outputs": side**2,
            "input_shape": f"{side} {side}",
            "output_shape": f"{side} {side}",
            "fitness_threshold": -0.01,
        }
        self.seed = seed
        random = np.random.default_rng(seed)
        self.inputs, self.distances = draw_cases(random, 1, scale)
        self.fresh, self.fresh_distances = draw_cases(random, FRESH_ROUNDS, scale)

    def fitness(self, outputs: Floats) -> float:
        weights = np.exp(SHARPNESS * (outputs - outputs.max(axis=1, keepdims=True)))
        return -float(np.mean(np.einsum("ij,ij->i", weights, self.distances) / weights.sum(axis=1)))

    def scores(self, outputs: Floats) -> dict[str, float]:
        marked = outputs.argmax(axis=1)
        return {"cells off": float(self.fresh_distances[np.arange(len(marked)), marked].mean())}

    def enlargements(self) -> dict[str, Task]:
        return {f"{SIDE * scale} × {SIDE * scale}": Boxes(self.seed, scale) for scale in (2, 4)}


def draw_cases(random: np.random.Generator, rounds: int, scale: int) -> tuple[Floats, Floats]:
    """Images, and each pixel's distance from the answer; a round tries all 81 centres."""
    centres = CELLS[((CELLS > 0) & (CELLS < SIDE - 1)).all(axis=1)]
    images, distances = [], []
    for centre in np.tile(centres, (rounds, 1)):
        reach = np.abs(CELLS - centre).max(axis=1)
        image = reach <= 1
        image[random.choice(np.flatnonzero(reach > 2))] = True  # the boxes never touch
        images.append(image)
        distances.append(np.linalg.norm(CELLS - centre, axis=1))
    return _enlarge(np.array(images, float), scale), _enlarge(np.array(distances), scale)


def _enlarge(fields: Floats, scale: int) -> Floats:
    squares = fields.reshape(-1, SIDE, SIDE)
    return squares.repeat(scale, axis=1).repeat(scale, axis=2).reshape(len(fields), -1)
