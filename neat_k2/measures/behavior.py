"""What a population's networks do when they are all tried on the same inputs."""

from __future__ import annotations

import contextlib
import functools
import random
from collections.abc import Sequence
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from neat_k2.encoding.genes import Floats
from neat_k2.encoding.kinds import Config, Genome, is_k2_config
from neat_k2.errors import InputError, NeatK2Error
from neat_k2.host import generators_restored
from neat_k2.network import input_log
from neat_k2.network.inputs import as_rows
from neat_k2.network.network import Network, compile_network, outputs_of

Item = TypeVar("Item")

PROBE_SCALES = (1.0, 0.1, 10.0, 100.0)
# A generation is tried on at most this many rows, and on fewer if they are long.
MAX_ROWS, MIN_ROWS, ROW_VALUES = 32, 8, 8192
NUDGE = 0.02  # a small change of the inputs is this fraction of the way to another row
STILL = 1e-3  # an output that moves by less than this does not count as moving


class Behavior(NamedTuple):
    """The fields of these names in a `GenerationRecord`."""

    behavior_diversity: float
    constant_share: float
    saturated_share: float


def checked_rows(inputs: ArrayLike, config: Config) -> Floats:
    """A user's sample of inputs, as a table."""
    settings = config.genome_config
    shape = settings.substrate.input_shape if is_k2_config(settings) else None
    rows = as_rows(inputs, len(settings.input_keys), shape)
    if not np.isfinite(rows).all():
        raise InputError("The sample `inputs` hold NaN or infinity. Leave those rows out.")
    if not (rows != rows[:1]).any():
        raise InputError("The sample `inputs` need at least two different rows.")
    return rows


def row_count(width: int) -> int:
    """How many rows of this many inputs each generation is tried on."""
    return max(MIN_ROWS, min(MAX_ROWS, ROW_VALUES // width))


def few_rows(rows: Floats) -> Floats:
    """As many rows as a generation is tried on, picked the same way each time."""
    count = row_count(rows.shape[1])
    # Evenly spaced rows could all be alike, as in a table whose classes take turns.
    return rows if len(rows) <= count else rows[random.Random(0).sample(range(len(rows)), count)]


def seen_rows(config: Config) -> Floats | None:
    """A few of the rows that the last generation was run on, if it showed any that differ."""
    seen = input_log.seen_inputs(config, watching=True)
    if seen is None:
        return None
    rows = with_gaps_filled(few_rows(seen.rows))
    return rows if (rows != rows[0]).any() else None


def with_gaps_filled(rows: Floats) -> Floats:
    """Put a column's mean where it has NaN, as for an input that `neat.nn` did not let us see."""
    known = np.isfinite(rows)
    means = np.where(known, rows, 0.0).sum(axis=0) / np.maximum(known.sum(axis=0), 1)
    return np.where(known, rows, means)


def evenly_spaced(items: Sequence[Item], most: int) -> list[Item]:
    """The middle item of each of at most `most` equal stretches."""
    count = min(most, len(items))
    return [items[(2 * place + 1) * len(items) // (2 * count)] for place in range(count)]


@functools.lru_cache(maxsize=4)
def probes(width: int) -> Floats:
    """Fixed random rows, for when the real inputs are unknown. They take the scales in turn."""
    count = row_count(width) // len(PROBE_SCALES)
    rows = np.random.default_rng(0).uniform(-1, 1, (count * len(PROBE_SCALES), width))
    rows *= np.tile(PROBE_SCALES, count)[:, None]
    return rows


def behavior_of(genomes: Sequence[Genome], config: Config, rows: Floats | None) -> Behavior | None:
    """Try the networks on these rows, or on probes. Those that cannot run are left out."""
    if rows is None:
        rows = probes(len(config.genome_config.input_keys))
        nudged = rows[:: len(PROBE_SCALES)]  # any network is saturated by inputs of 100
    else:
        nudged = rows[: max(len(rows) // 2, MIN_ROWS)]
    outputs = _outputs(genomes, config, rows, nudged)
    if outputs is None:
        return None
    usual, other, before, after = outputs
    with np.errstate(all="ignore"):
        deviations = usual - usual[0]  # done first, so that clones measure exactly 0
        deviations -= deviations.mean(axis=0)
        diversity = np.sqrt(np.square(deviations).sum(axis=2).mean(axis=1)).mean()
        constant = (np.abs(other - usual) < STILL).all(axis=(1, 2))
        if usual.shape[2] > 1:
            constant |= (other.argmax(axis=2) == usual.argmax(axis=2)).all(axis=1)
        saturated = (np.abs(after - before) < NUDGE * STILL).all(axis=2)
    return Behavior(float(diversity), float(constant.mean()), float(saturated.mean()))


def _outputs(
    genomes: Sequence[Genome], config: Config, rows: Floats, some: Floats
) -> tuple[Floats, Floats, Floats, Floats] | None:
    """The outputs on `rows`, on those shifted by one, on `some` of them, and on those nudged.

    A recurrent network's outputs change with time alone, so it takes each list from a fresh start.
    """
    nudged = some + NUDGE * (np.roll(some, 1, axis=0) - some)
    feed_forward = config.genome_config.feed_forward
    lists = [rows, np.roll(rows, 1, axis=0), some, nudged]
    batches = [np.concatenate((rows, some, nudged))] if feed_forward else lists
    found = []
    for genome in genomes:
        # A spiking genome cannot run here, and a user's own function may refuse a probe.
        with contextlib.suppress(NeatK2Error, ArithmeticError, ValueError, TypeError):
            found.append(_run(compile_network(genome, config), batches))
    outputs = np.array(found)
    if not found or not len(outputs := outputs[np.isfinite(outputs).all(axis=(1, 2))]):
        return None
    usual, count = outputs[:, : len(rows)], len(some)
    other = np.roll(usual, 1, axis=1) if feed_forward else outputs[:, len(rows) : 2 * len(rows)]
    # A recurrent network needs a few ticks before an input can reach an output.
    skipped = 0 if feed_forward else count // 2
    return usual, other, outputs[:, -2 * count + skipped : -count], outputs[:, -count + skipped :]


def _run(network: Network, batches: Sequence[Floats]) -> Floats:
    # A user's own activation function may draw random numbers, which would change a seeded run.
    with contextlib.nullcontext() if type(network) is Network else generators_restored():
        return np.concatenate([outputs_of(network, batch) for batch in batches])
