"""Sites, the places that connections join: inputs, the bias, outputs and hidden neurons."""

from __future__ import annotations

import numpy as np

from neat_k2.encoding.genes import Ints
from neat_k2.encoding.layout import Substrate, zorder

# The columns of a table of sites: a connection goes as deep as the deeper of its two ends.
CODE, SOURCE_LEVEL, TARGET_LEVEL = range(3)
SPARE_CELLS = 8


class Sites:
    """A table with a row for each input, the bias, each hidden cell and each output, in order."""

    def __init__(self, substrate: Substrate, num_hidden: int, max_depth: int | None) -> None:
        cells, level = _hidden_cells(substrate, num_hidden, max_depth or substrate.deepest_level)
        self.substrate, self.hidden_level = substrate, level
        # A neuron must be read at the level of the deepest weight that feeds it, or deeper.
        self.read_level = max(substrate.pin_level, level)
        centres = zorder.centres(cells, level * substrate.bits, substrate.dimensions)
        groups = [
            (substrate.input_codes, substrate.input_level, 0),
            (np.array([substrate.bias_code]), substrate.bias_level, 0),
            (zorder.encode(centres), self.read_level, level),
            (substrate.output_codes, self.read_level, substrate.output_level),
        ]
        rows = [np.column_stack(np.broadcast_arrays(*group)) for group in groups]
        self.table: Ints = np.vstack(rows).astype(np.int64)
        if max_depth is not None:
            np.minimum(self.table[:, SOURCE_LEVEL:], max_depth, out=self.table[:, SOURCE_LEVEL:])
        bounds = np.cumsum([len(group) for group in rows])[:-1]
        self.inputs, self.bias, self.hidden, self.outputs = np.split(self.table, bounds)

    def count_cells(self, sites: Ints, level: int) -> int:
        """How many cells of this level hold some of these sites."""
        return len(np.unique(sites[:, CODE] >> self.substrate.shift(level)))

    def affordable_level(self, sources: Ints, targets: Ints, finest: int, budget: int) -> int:
        """The deepest level, up to `finest`, with at most `budget` pairs of cells."""
        for level in range(finest, 1, -1):
            if self.count_cells(sources, level) * self.count_cells(targets, level) <= budget:
                return level
        return 1


def _hidden_cells(substrate: Substrate, num_hidden: int, max_depth: int) -> tuple[Ints, int]:
    """The codes and level of the coarsest pin-free cells that can feed an output."""
    pins = np.append(substrate.driven[:, 0], substrate.output_codes)
    digits = np.arange(substrate.k, dtype=np.int64)
    cells, free, level = np.zeros(1, np.int64), np.zeros(0, np.int64), 0
    while not len(free) and level < min(substrate.pin_level + 1, max_depth):
        level += 1
        shift = substrate.shift(level)
        cells = (cells[:, None] | digits << shift).ravel()
        taken = np.isin(cells, pins >> shift << shift)
        free = cells[~taken]
        if substrate.feed_forward:
            free = free[free < substrate.output_codes.max()]
        driven = substrate.driven[substrate.driven[:, 1] == level, 0]
        cells = np.setdiff1d(cells[taken], driven >> shift << shift)
    # A flat layout makes do with the root's free cells, so that its genes stay one matrix.
    wanted = max(num_hidden, 1) if substrate.pin_level == 1 else num_hidden + SPARE_CELLS
    while 0 < len(free) < wanted and level < max_depth:
        level += 1
        free = (free[:, None] | digits << substrate.shift(level)).ravel()
    return free[: max(wanted, 4 * SPARE_CELLS + num_hidden)], level
