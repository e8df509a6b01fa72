"""How much each input moves a network's outputs."""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import ArrayLike

from neat_k2.encoding.genes import Floats, Ints
from neat_k2.encoding.kinds import Config, Genome
from neat_k2.explain.sample import at_most, sample_for, work_of
from neat_k2.network.network import compile_network, outputs_of

MOST_TRIALS, LEAST_TRIALS = 2048, 32  # for each input
MOST_WORK = 1e10  # in multiplications: a few seconds


def importance(genome: Genome, config: Config, inputs: ArrayLike) -> Floats:
    """How far an output moves, on average, when one input takes its value from another row.

        neat_k2.importance(winner, config, rows)  # array([0.31, 0.  , 0.12])

    The result has a number for each input, in the config's `input_shape` if it has one. It does
    not depend on an input's unit. This is Breiman's permutation importance (2001), measured on the
    outputs. Where that would take too long, neighbouring inputs are tried together.
    """
    network = compile_network(genome, config)
    rows = sample_for(network, inputs)
    shape = network.input_shape or (network.num_inputs,)
    affordable = int(MOST_WORK / work_of(network, genome))
    patches = _patches(shape, affordable // LEAST_TRIALS)
    trials = min(MOST_TRIALS, max(LEAST_TRIALS, affordable // len(patches)))

    # Each row is paired with every other in turn, as far as the trials go.
    rows = at_most(trials, rows, network.feed_forward)
    count = len(rows)
    order = np.random.default_rng(0).permutation(count)
    shifts = range(1, min(count, trials // count + 1))
    donors = rows[np.concatenate([np.roll(order, shift)[np.argsort(order)] for shift in shifts])]
    table = np.tile(rows, (len(shifts), 1))
    usual = outputs_of(network, table)

    moves = np.zeros(network.num_inputs)
    for patch in patches:
        own = table[:, patch]
        if (varying := patch[(own != donors[:, patch]).any(axis=0)]).size:
            table[:, patch] = donors[:, patch]
            moves[varying] = np.abs(outputs_of(network, table) - usual).mean()
            table[:, patch] = own
    return moves.reshape(shape)


def _patches(shape: tuple[int, ...], most: int) -> list[Ints]:
    """The inputs in at most this many blocks of neighbours, as near to square as can be."""
    sides = [1] * len(shape)

    def counts() -> list[int]:
        return [math.ceil(size / side) for size, side in zip(shape, sides, strict=True)]

    while math.prod(counts()) > max(most, 1):
        # Patches grow first along a short axis, such as colour.
        axis = min((a for a, n in enumerate(counts()) if n > 1), key=lambda a: sides[a] * shape[a])
        sides[axis] += math.ceil(sides[axis] / 8)
    places = np.indices(shape).reshape(len(shape), -1) // np.array(sides)[:, None]
    labels = np.ravel_multi_index(tuple(places), counts())
    return np.split(np.argsort(labels, kind="stable"), np.cumsum(np.bincount(labels))[:-1])
