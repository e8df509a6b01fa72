"""A network's outputs on a grid of one or two inputs, with the others held still."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from neat_k2.encoding.genes import Floats
from neat_k2.encoding.kinds import Config, Genome
from neat_k2.explain.input_importance import MOST_WORK, importance
from neat_k2.explain.sample import sample_for, work_of
from neat_k2.network.inputs import as_row
from neat_k2.network.network import compile_network, outputs_of

SETTLING_TICKS = 10  # a recurrent network sees each point this often, from a fresh start
MOST_POINTS, LEAST_POINTS = 300, 24  # along an axis
MOST_VALUES = 2**23
BORDER = 0.03


class Sweep(NamedTuple):
    """`outputs` has an axis for each input that varies, and a last one for the outputs."""

    places: list[int]  # of those inputs in a row
    axes: list[Floats]  # the values that they take
    outputs: Floats
    rows: Floats  # the sample, shuffled
    at_medians: bool
    recurrent: bool


def sweep(
    genome: Genome,
    config: Config,
    inputs: ArrayLike,
    places: list[int] | None,
    at: ArrayLike | None,
) -> Sweep:
    """Vary the inputs at these places, or else the two that matter most."""
    network = compile_network(genome, config)
    rows = sample_for(network, inputs)
    if places is None:
        ranking = np.argsort(-importance(genome, config, rows).ravel(), kind="stable")
        places = sorted(ranking[:2].tolist())
    width = network.num_inputs
    held = np.median(rows, axis=0) if at is None else as_row(at, width, network.input_shape)

    work = work_of(network, genome)
    if not network.feed_forward:
        work = SETTLING_TICKS * work + 400_000  # a call from Python for each point
    affordable = min(MOST_WORK / work, MOST_VALUES / network.num_outputs) ** (1 / len(places))
    points = int(np.clip(affordable, LEAST_POINTS, MOST_POINTS))
    axes = [_range_of(rows[:, place], points) for place in places]
    grid = np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1)
    line, parts = np.tile(held, (points, 1)), []
    for values in grid.reshape(-1, points, len(places)):
        line[:, places] = values
        if network.feed_forward:
            parts.append(network.activate_batch(line))
        else:
            ticks = np.repeat(line[:, None], SETTLING_TICKS, axis=1)
            parts.append(np.array([outputs_of(network, point)[-1] for point in ticks]))
    outputs = np.reshape(parts, (*grid.shape[:-1], -1))
    shuffled = np.random.default_rng(0).permutation(rows)
    return Sweep(places, axes, outputs, shuffled, at is None, not network.feed_forward)


def _range_of(values: Floats, points: int) -> Floats:
    border = BORDER * np.ptp(values) or max(abs(values[0]) / 2, 1.0)
    return np.linspace(values.min() - border, values.max() + border, points)
