"""The sample of inputs on which a network is explained, and running it on them."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike, NDArray

from neat_k2.encoding.genes import Floats, Ints
from neat_k2.encoding.kinds import Genome
from neat_k2.errors import InputError
from neat_k2.network import Network
from neat_k2.network.inputs import as_rows

FEW_VALUES = 16  # an input with no more values than this is a switch or a count
HALVINGS, CLOSE = 6, 0.05
BLUR = 0.15  # a blurred row is moved about this fraction of the way to another row


def sample_for(network: Network, inputs: ArrayLike | None) -> Floats:
    """The inputs as a table of at least two rows."""
    if inputs is None:
        raise InputError(
            "There are no inputs to try the network on. Pass a list of rows that it meets in your "
            "task, or have the run keep some: record(population, path, inputs=rows)."
        )
    rows = as_rows(inputs, network.num_inputs, network.input_shape)
    if len(rows) < 2:
        raise InputError("Pass at least two rows of inputs; a few hundred are best.")
    if not np.isfinite(rows).all():
        raise InputError("The inputs hold NaN or infinity. Leave those rows out.")
    return rows


def at_most(count: int, rows: Floats, feed_forward: bool) -> Floats:
    """Some rows at random, or for a recurrent network, to which order matters, the first ones."""
    if len(rows) <= count or not feed_forward:
        return rows[:count]
    return rows[np.random.default_rng(0).choice(len(rows), count, replace=False)]


def blurred(rows: Floats, count: int) -> Floats:
    """Up to `count` rows: these, and then blurred copies that stand for the rows between them."""
    smooth = _smooth_inputs(rows)
    if not smooth.any():
        return rows
    rng, copies = np.random.default_rng(0), np.tile(rows, (count // len(rows) - 1, 1))
    others = rows[rng.integers(len(rows), size=len(copies))]
    blur = rng.normal(0, BLUR, (len(copies), 1)) * smooth
    return np.vstack([rows, (copies + blur * (others - copies)).clip(rows.min(0), rows.max(0))])


def close_calls(rows: Floats, count: int, decide: Callable[[Floats], Ints]) -> Floats:
    """Up to `count` rows near where the decision changes, between rows that are decided apart.

    A good player spends much of its time there, as a thermostat does near its set point.
    """
    smooth, rng = _smooth_inputs(rows), np.random.default_rng(0)
    starts, ends = rows[rng.integers(len(rows), size=(2, 4 * count))]
    ways, decisions = (ends - starts) * smooth, decide(starts)
    crossing = np.flatnonzero(decide(starts + ways) != decisions)[:count]
    starts, ways, decisions = starts[crossing], ways[crossing], decisions[crossing]
    along = np.full((len(starts), 1), 0.5)
    for halving in range(2, 2 + HALVINGS):
        along += np.where(decide(starts + along * ways) == decisions, 1, -1)[:, None] / 2**halving
    near: Floats = starts + ways * (along + rng.normal(0, CLOSE, along.shape)).clip(0, 1)
    return near


def _smooth_inputs(rows: Floats) -> NDArray[np.bool_]:
    return np.asarray((np.diff(np.sort(rows, axis=0), axis=0) != 0).sum(axis=0) >= FEW_VALUES)


def work_of(network: Network, genome: Genome) -> int:
    """About how many multiplications one row takes. Unlike a timer, this always repeats."""
    program = getattr(network, "program", None)
    if program is None:  # the user's own functions run in Python
        return 200 * (network.num_inputs + 4 * sum(genome.size()))
    return network.num_inputs + len(program.sources) + 10 * len(program.operations)
