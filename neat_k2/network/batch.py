"""Run a program on many rows, or with many variants of its weights."""

from __future__ import annotations

import numpy as np

from neat_k2.encoding.genes import Floats
from neat_k2.jit import lazy_module
from neat_k2.network.program import Program

_run = lazy_module("neat_k2.network.run_kernel")
_batch = lazy_module("neat_k2.network.batch_kernel")
MIN_ROWS = 5  # fewer are quicker one at a time


def run_rows(
    program: Program, values: Floats, rows: Floats, num_outputs: int, feed_forward: bool
) -> Floats:
    """The outputs for each row. A recurrent program starts from `values` and leaves its state."""
    outputs = np.empty((len(rows), num_outputs))
    if not (feed_forward and len(rows) >= MIN_ROWS and _batch.run_rows(*program, rows, outputs)):
        _run.tick_rows(program, values, rows, outputs)
    return outputs


def run_variants(program: Program, weights: Floats, rows: Floats, num_outputs: int) -> Floats:
    """The outputs `[variant, row, output]` of one program under each of `weights[variant, edge]`.

    A recurrent program takes the rows as a sequence, from a zero state.
    """
    weights, rows = np.ascontiguousarray(weights, float), np.array(rows, float, order="C")
    operations, sources, _ = program
    if weights.shape[1] != len(sources):
        raise ValueError(f"Pass {len(sources)} weights for each variant, not {weights.shape[1]}.")
    outputs = np.empty((len(weights), len(rows), num_outputs))
    if not _batch.run_weights(operations, sources, weights, rows, outputs):
        for variant, results in zip(weights, outputs, strict=True):
            values = program.new_values(rows.shape[1])
            _run.tick_rows(program._replace(weights=variant), values, rows, results)
    return outputs
