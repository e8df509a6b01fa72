"""The constants of the search. One set serves every task; the benchmarks' ablations vary it."""

from __future__ import annotations

from typing import NamedTuple


class Tuning(NamedTuple):
    """How strongly each operator acts. A chance of 0 switches its operator off.

    A *step* is the size of a weight's mutations, here in units of the config's mutate power.
    """

    # Founders, the genomes of generation 0.
    bare_chance: float = 0.25  # of having no spare hidden neurons
    spare_weights: int = 128  # the most that spare neurons may add: neat.nn pays for each
    free_weights: int = 2560  # with more pairs of pins, neighbouring pins get one weight
    full_size_fan_in: int = 4  # with more inputs than this, weights start smaller
    hidden_gain: float = 2.0  # on a hidden neuron's weights out, so that it can decide an output
    few_outputs: int = 12
    filter_founders: bool = True
    patch_noise: float = 0.3
    level_noise: float = 0.05
    tied_step: float = 0.3  # a weight that acts in many places moves less
    product_step: float = 1.5
    scaffold_step: float = 0.05  # for a link that only leads to other cells

    # Crossover. The mate's share is drawn once for each child, from this normal distribution.
    mate_share: float = 0.42
    mate_share_spread: float = 0.3
    # Distance.
    size_term: float = 1.9
    weight_term: float = 2.0
    unrelated_distance: float = 2.0  # the most between genomes of one size
    few_genes: int = 12

    # Weights.
    few_weights: int = 64  # with more, changes that move all of them together are smaller
    genome_drift: float = 0.3  # standard deviations of the change in log step: for all weights,
    column_drift: float = 0.4  # for those of one column, which feed the same neurons,
    own_drift: float = 0.1  # and for each
    least_step: float = 0.04
    greatest_step: float = 3.0
    gain_spread: float = 0.12  # of the log of a factor on the whole root
    echo_chance: float = 0.85  # of giving a cell the same change at every level
    compact_nodes: int = 4

    # Adding. New weights start small where they could undo what the network already does.
    free_growth: int = 256  # with more weights, the chance of adding falls in proportion
    new_connection_size: float = 0.4
    new_neuron_size: float = 0.25
    new_neuron_inputs: int = 8
    refine_chance: float = 0.75  # that a node added to a nested layout is not a neuron
    flat_refine_chance: float = 0.02  # the same for a flat layout
    growth_chance: float = 0.1  # that a split may go below the pins, which multiplies neurons
    small_split: int = 64  # a split into more cells may at most double the genes
    attempts: int = 32  # at drawing a cell that a mutation can change

    # Deleting. Only what lies within so many of its own steps from 0 goes: much while the steps
    # are large, and little once they have settled.
    weak_connection_steps: float = 1.7
    weak_neuron_steps: float = 4.0
    simplify_chance: float = 0.75  # that deleting a node relinks or collapses, and keeps neurons
    collapse_chance: float = 0.25  # for a child that tells pins apart
