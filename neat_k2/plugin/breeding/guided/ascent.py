"""Directions in which to change a network's weights, and a climb up the model along them."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from neat_k2.encoding.genes import Floats
from neat_k2.plugin.breeding.guided.builder import FlatNetwork
from neat_k2.plugin.breeding.guided.model import FitnessModel

NUDGE = 0.02  # for derivatives by finite differences
# The fractions of the radius that each ascent tries.
LENGTHS = np.array([0, 0.01, 0.025, 0.05, 0.1, 0.2, 0.35, 0.5, 0.7, 1])[:, None]


class Limits(NamedTuple):
    """How far to trust the model; `GuidedTuning` explains each."""

    ascents: int
    radius: float
    caution: float
    newton_damping: float


def even_moves(center: FlatNetwork, basis: Floats, rows: Floats, damping: float) -> Floats:
    """Changes of weights, one a row, whose random mixture changes the output sums by about 1.

    Weights that would all do much the same move less, and those that do something of their own move
    more. With J the sums' derivatives along the basis, the mixture's covariance is (JJᵀ + λI)⁻¹.
    That is the damped metric of the natural gradient (Amari 1998), and a full-matrix form of the
    safe mutations of Lehman et al. (2018).
    """
    from scipy.linalg.lapack import dtrtri

    wiring, weights = center
    sums = wiring.sums(np.vstack([weights, weights + NUDGE * basis]), rows)
    effects = (sums[1:] - sums[0]) / NUDGE
    overlaps = effects @ effects.T / effects.shape[1]
    usual = np.trace(overlaps) / len(wiring) + 1e-12
    metric = overlaps / usual + damping * np.eye(len(wiring))
    moves = dtrtri(np.linalg.cholesky(metric).T)[0].T  # the factor's inverse
    length = np.vdot(moves, moves)
    # The first is the mixture's mean squared effect, since moves · metric · movesᵀ is the identity.
    # Where the network ignores all of its weights, a move is still no longer than a few weights.
    size = max(usual * (len(wiring) - damping * length), 1e-3 * length)
    result: Floats = moves @ basis / math.sqrt(size)
    return result


def ascend(
    start: Floats,
    moves: Floats,
    behave: Callable[[Floats], Floats],
    model: FitnessModel,
    limits: Limits,
) -> Floats:
    """The amount of each move that takes the weights `start` to where the model expects most.

    A child has about 1 of each, so the limit on their root mean square keeps to what is known.
    """
    count = len(moves)
    radius = limits.radius * math.sqrt(count)
    amounts = np.zeros(count)
    for _ in range(limits.ascents):
        weights = start + amounts @ moves
        behaviors = behave(np.vstack([weights, weights + 0.1 * moves]))
        effects = (behaviors[1:] - behaviors[0]) / 0.1
        gradient = effects @ model.slope(behaviors[0]) - 2 * limits.caution * amounts / count
        directions = [gradient]
        if limits.newton_damping:  # Levenberg and Marquardt's direction
            curvature = effects @ effects.T
            damping = limits.newton_damping * np.trace(curvature) / count + 1e-12
            directions.append(np.linalg.solve(curvature + damping * np.eye(count), gradient))
        tried = amounts + np.vstack(
            [LENGTHS * radius * each / (np.linalg.norm(each) + 1e-100) for each in directions]
        )
        tried *= radius / np.maximum(np.linalg.norm(tried, axis=1, keepdims=True), radius)
        costs = limits.caution * np.mean(tried**2, axis=1)
        best = int(np.argmax(model.predict(behave(start + tried @ moves)) - costs))
        if not LENGTHS[best % len(LENGTHS)]:
            break
        amounts = tried[best]
    return amounts
