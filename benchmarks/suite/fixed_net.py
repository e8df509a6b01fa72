"""Networks of a fixed shape whose weights are one vector, for optimisers that are not NEAT."""

from __future__ import annotations

import numpy as np

from benchmarks.suite.task import Task
from neat_k2.encoding.genes import Floats
from neat_k2.network.functions import CODES
from neat_k2.network.program import Program


class FixedNet:
    """Inputs to outputs, directly or through one layer of tanh neurons, with biases.

    Where the task needs memory, the first layer also reads its own values of the tick before.
    Outputs have the task's activation by default, but buttons have none, to spare them ties.
    """

    def __init__(self, task: Task, hidden: int, activation: str | None = None) -> None:
        bias = task.num_inputs
        last = "identity" if task.buttons else activation or task.activation
        first = hidden or task.num_outputs
        copies = 0 if task.feed_forward else first
        first_slots = range(bias + 1 + copies, bias + 1 + copies + first)
        neurons = [("identity", [slot]) for slot in first_slots[:copies]]
        neurons += [("tanh" if hidden else last, list(range(bias + 1 + copies)))] * first
        if hidden:
            neurons += [(last, [bias, *first_slots])] * task.num_outputs
        ends = np.cumsum([len(sources) for _, sources in neurons])
        codes = [CODES[activation] for activation, _ in neurons]
        self._operations = np.column_stack([ends, codes]).astype(np.uint32)
        self._sources = np.concatenate([sources for _, sources in neurons]).astype(np.uint32)
        self._copying = np.ones(copies)
        #: The length of a vector of weights.
        self.size = len(self._sources) - copies

    def program(self, weights: Floats) -> Program:
        return Program(self._operations, self._sources, np.concatenate([self._copying, weights]))
