"""`conn_delete_prob`: clear the weakest of a few random cells, if it is weak."""

from __future__ import annotations

from neat_k2.encoding.genes import STEP, WEIGHT
from neat_k2.encoding.variation.kernels.random_kernel import below
from neat_k2.encoding.variation.kernels.table_kernel import REMOVED
from neat_k2.encoding.variation.mutations.child_kernel import Child
from neat_k2.jit import kernel


@kernel
def delete_connection(child: Child) -> int:
    table, count, rules, state = child.table, child.used, child.rules[0], child.state
    if count == 0:
        return 0
    weakest = below(state, count)
    for _ in range(rules.deletion_candidates - 1):
        row = below(state, count)
        if abs(table[row, WEIGHT]) < abs(table[weakest, WEIGHT]):
            weakest = row
    if abs(table[weakest, WEIGHT]) < rules.weak_connection_steps * table[weakest, STEP]:
        table[weakest, STEP] = REMOVED
    return count
