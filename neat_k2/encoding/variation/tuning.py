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
    looped_outputs: int = 12  # with more, recurrent outputs start with no loop
    patch_noise: float = 0.3
    tied_step: float = 0.3  # a weight that acts in many places moves less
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

    most_activation_changes: float = 2.0  # in a child, on average
    most_drawn_activations: int = 256  # in a founder

    # Designed founders.
    designs: bool = True
    related_founders: float = 2.0  # to each dense one, where inputs and outputs are alike in shape
    first_patches: int = 128  # an image is first read in at most so many patches,
    first_flat_weights: int = 1024  # and flat inputs with at most so many weights
    guessed_units: tuple[float, ...] = (1.0, 1.0, 16.0, 256.0)  # how large the inputs may be
    designed_bias_size: float = 0.1
    hidden_spread: float = 0.5  # of a hidden neuron's sum, once the inputs have been seen

    # The most that a design may grow to.
    most_weights: int = 8192
    connections_a_pin: int = 256
    most_connections: int = 2**16
    connections_an_output: int = 256  # what many outputs may have all the same

    # Changes to a design. A rate multiplies the chance that the change's config key gives.
    relation_rate: float = 8.0
    move_rate: float = 2.0
    maps_rate: float = 2.5
    refine_rate: float = 1.0
    remove_rate: float = 2.0
    blind_change_rate: float = 1.0  # with no trials, under crossover and mutation
    weak_head_steps: float = 1.0  # a head may go if it moves the outputs by less
    # Relations.
    beside_chance: float = 0.5
    reflect_chance: float = 0.35
    exchange_chance: float = 0.4
    shift_chance: float = 0.6
    stretch_chance: float = 0.1
    mean_shift: float = 3.0
    # Maps.
    windows: tuple[int, ...] = (3, 4, 5)
    channels: tuple[int, ...] = (4, 8)
    first_features: int = 320  # the most values that new maps are pooled into
    stack_chance: float = 0.25
    plain_chance: float = 0.5  # of plain neurons in place of maps, on flat inputs
    filter_gain: float = 1.3  # a new filter's sum on the window that it was drawn from
    thresholds: tuple[float, float] = (0.1, 0.6)  # the part of that sum which its bias cancels

    # Whitening.
    whitening: bool = True
    whitening_cases: int = 1024
    first_breadth: float = 50.0  # so many of a group's components, times targets, count in full,
    pairs_a_weight: float = 26.0  # and one more for each so many pairs
    smoothness: float = 0.75  # how much likelier a smooth pattern is to matter; 0 for no likelier
    least_rank: int = 5
    least_variance: float = 0.01

    # The center and its pairs. These steps are in the sums that a group of weights feeds.
    first_step: float = 0.4  # times the mutate power, as is the greatest
    greatest_center_step: float = 2.0
    greatest_relative_step: float = 0.2  # or this much of the sums' spread, if that is more
    least_center_step: float = 1e-6
    inner_step: float = 0.05  # for filters and loops
    greatest_inner_step: float = 0.5
    move_size: float = 0.75  # of the center, in steps
    step_growth: float = 1.12
    step_decay: float = 0.89
    trail_memory: float = 0.7
    # Pairs go to groups by their numbers of weights. Filters count for less.
    inner_claim: float = 0.5
    greatest_inner_claim: float = 0.03  # beside the weights to the outputs
    least_claim: float = 0.08

    # Trials. Their gains are in units of an ordinary pair's.
    trial_fraction: float = 0.25
    trial_fading: float = 0.96  # on that fraction, in each generation that adopts nothing,
    least_trial_fraction: float = 0.08  # down to this
    trial_attempts: int = 32
    trial_pairs: int = 5
    repeated_gain: float = 1.2  # that a change must show twice running
    refining_gain: float = 1.0  # the same for refining, which costs little
    settling: int = 8  # generations after a change, in which nothing is removed
    fair_novelty: float = 0.3  # a head that adds less to what the outputs read must gain more
    decisive_gain: float = 5.0  # that it need show only once
