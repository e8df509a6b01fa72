"""The constants of the search. One set serves every task; the benchmarks' ablations vary it."""

from __future__ import annotations

from typing import NamedTuple


class Tuning(NamedTuple):
    """How strongly each operator acts. A chance of 0 switches its operator off."""

    # Founders.
    bare_chance: float = 0.25  # of having no spare hidden neurons
    filter_founders: bool = True
    # Crossover: the mate's share in each weight is drawn once for a child, from this normal.
    mate_share: float = 0.42
    mate_share_spread: float = 0.3
    # Weights. Steps are in units of the config's mutate power.
    shared_drift: float = 0.3  # standard deviations of the change in log step: for all weights,
    column_drift: float = 0.4  # for those of one column, which feed the same neurons,
    own_drift: float = 0.1  # and for each
    least_step: float = 0.04
    greatest_step: float = 3.0
    gain_spread: float = 0.12  # of the log of a factor on the whole root
    echo_chance: float = 0.85  # of giving a cell the same change at every level
    # Structure, where the pins lie below the root.
    refine_chance: float = 0.75  # that adding a node splits or unshares, and adds no neuron
    simplify_chance: float = 0.75  # that deleting a node relinks or collapses, and keeps neurons
