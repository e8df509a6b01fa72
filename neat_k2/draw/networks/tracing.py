"""The values that a network's neurons take for the inputs that a picture was given."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from neat_k2.draw.networks.diagram import Diagram
from neat_k2.encoding.genes import Floats
from neat_k2.encoding.kinds import Config, Genome
from neat_k2.errors import InputError, LimitError
from neat_k2.network.network import compile_network

MAX_FRAMES = 500
MAX_VALUES = 5_000_000


def checked_rows(inputs: ArrayLike, config: Config, last: bool, hidden: int = 0) -> Floats:
    """The inputs as rows. `last` says that only the last is drawn, so that there may be more."""
    count = config.genome_config.num_inputs
    try:
        given = np.asarray(inputs, float)
    except (TypeError, ValueError):
        raise InputError(f"The inputs must be numbers, in rows of {count:,}.") from None
    one_row = given.size == count
    if not one_row and (given.ndim < 2 or not given.size or given[0].size != count):
        found = given[0].size if given.ndim > 1 and given.size else given.size
        raise InputError(f"This network takes rows of {count:,} inputs, but got {found:,}.")
    given = given.reshape(-1, count)
    if last and config.genome_config.feed_forward:
        given = given[-1:]
    neurons = count + hidden + config.genome_config.num_outputs
    most = MAX_VALUES // neurons if last else min(MAX_VALUES // neurons, MAX_FRAMES)
    if len(given) > most:
        raise LimitError(
            f"A picture of this network takes up to {most:,} rows of inputs, not {len(given):,}. "
            "Pass fewer."
        )
    return given


def trace(
    genome: Genome, config: Config, diagram: Diagram | None, inputs: ArrayLike, last: bool = False
) -> list[dict[int, float]]:
    """Each neuron's value after each row; with no diagram, only the pins' values."""
    rows = checked_rows(inputs, config, last, len(diagram.hidden) if diagram else 0).tolist()
    if diagram is not None:
        return diagram.whole.trace(rows)
    network = compile_network(genome, config)
    keys = [*config.genome_config.input_keys, *config.genome_config.output_keys]
    return [dict(zip(keys, row + network.activate(row), strict=True)) for row in rows]
