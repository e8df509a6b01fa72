"""The one form to which every kind of genome compiles."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from neat_k2.encoding.genes import Floats

Indices = NDArray[np.uint32]

END, FUNCTION = range(2)  # the columns of the operations
LANES = 32  # how many rows, or variants of the weights, a batch runs side by side


class Program(NamedTuple):
    """Operations that run in order over one array of values.

    The values are the inputs, a 1 for the bias, and then a slot for each operation; the last slots
    are the outputs. An operation applies its FUNCTION to the weighted sources of its edges, which
    stop at its END. A source in a later slot still holds the previous tick's value, and that is all
    that recurrence needs.
    """

    operations: Indices
    sources: Indices
    weights: Floats

    def new_values(self, num_inputs: int) -> Floats:
        """The values before the first tick."""
        values = np.zeros(num_inputs + 1 + len(self.operations))
        values[num_inputs] = 1.0
        return values
