"""The mutations of a gene table: changes of structure, each by its chance, and then every weight.

Importing this package imports numba.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from neat_k2.encoding.genes import Floats, Genes, Ints
from neat_k2.encoding.settings import Settings
from neat_k2.encoding.variation.kernels.rules import PackedRules
from neat_k2.encoding.variation.mutations.add_connection_kernel import add_connection
from neat_k2.encoding.variation.mutations.add_node_kernel import add_node
from neat_k2.encoding.variation.mutations.child_kernel import Child, choose, prepare
from neat_k2.encoding.variation.mutations.delete_connection_kernel import delete_connection
from neat_k2.encoding.variation.mutations.delete_node_kernel import delete_node
from neat_k2.encoding.variation.mutations.weights_kernel import finish


class Mutation(NamedTuple):
    """A change of structure."""

    chance: str  # the field of `Settings`, and so the config key, that says how likely it is
    apply: Callable[[Child], int]  # it edits the table, and returns how many rows are then in use
    adds: bool


MUTATIONS = (
    Mutation("node_add_prob", add_node, adds=True),
    Mutation("node_delete_prob", delete_node, adds=False),
    Mutation("conn_add_prob", add_connection, adds=True),
    Mutation("conn_delete_prob", delete_connection, adds=False),
)


class Mutator:
    """Mutates tables, for one config."""

    def __init__(self, settings: Settings, sites: Ints, rules: PackedRules) -> None:
        self._sites, self._rules = sites, rules
        self._only_one = settings.single_structural_mutation
        self._chances = np.array([getattr(settings, each.chance) for each in MUTATIONS], float)
        self._adds = np.array([each.adds for each in MUTATIONS])
        # Deletions come first, since they only mark rows. Additions move rows away from `places`.
        numbered = list(enumerate(MUTATIONS))
        self._order = [(1 << bit, each.apply) for bit, each in numbered[::-1] if not each.adds]
        self._order += [(1 << bit, each.apply) for bit, each in numbered if each.adds]

    def mutate(self, genes: Genes, seed: int) -> Floats:
        """A mutated copy of the genes' table."""
        table, count, state = genes.table.copy(), len(genes.table), np.array([seed])
        if chosen := choose(self._chances, self._adds, self._only_one, count, self._rules, state):
            parts = prepare(genes.table, self._sites, self._rules)
            for flag, apply in self._order:
                if chosen & flag:
                    count = apply(Child(*parts, count, genes.root, self._sites, self._rules, state))
            table = parts[0]
        return finish(table, count, self._sites, self._rules, state)

    def live_sites(self, genes: Genes) -> Ints:
        """The sites of the hidden neurons that feed something."""
        return prepare(genes.table, self._sites, self._rules)[2]
