"""The constants of the search. One set serves every task; the benchmarks' ablations vary it."""

from __future__ import annotations

from typing import NamedTuple


class Tuning(NamedTuple):
    """How strongly each operator acts. A chance of 0 switches its operator off.

    A *step* is the size of a weight's mutations, here in units of the config's mutate power.
    docs/glossary.md explains the other words, and the module in each heading has the formulas.
    """

    # Founders, the genomes of generation 0 (founders/free.py).
    bare_chance: float = 0.25  # that a founder has no spare hidden neurons
    spare_weights: int = 128  # the most that spare neurons may add, since each slows neat.nn
    free_weights: int = 2560  # with more pairs of pins, a patch of neighbours gets one weight
    full_size_fan_in: int = 4  # with more inputs than this, weights start smaller
    hidden_gain: float = 2.0  # on a hidden neuron's outgoing weights, so that it can sway an output
    looped_outputs: int = 12  # with more, recurrent outputs start with no connection to themselves
    patch_mean_chance: float = 0.5  # that a patch of flat inputs starts as about their mean
    patch_noise: float = 0.3  # how far from that mean
    tied_step: float = 0.3  # a weight that acts in many places moves less
    scaffold_step: float = 0.05  # and a link that only leads to other cells hardly moves

    # Crossover. The mate's share is drawn once for each child, from this normal distribution.
    mate_share: float = 0.42
    mate_share_spread: float = 0.3
    # Distance (kernels/pairing_kernel.py).
    size_term: float = 1.9  # what a difference in size can add
    weight_term: float = 2.0  # times compatibility_weight_coefficient
    unrelated_distance: float = 2.0  # the most between genomes of one size
    few_genes: int = 12  # smaller genomes count as if they had more genes in common

    # Weights (mutations/weights_kernel.py). A drift is the spread of the change in a step's log.
    few_weights: int = 64  # with more, changes that move all of them together are smaller
    genome_drift: float = 0.3  # drawn once for all weights
    column_drift: float = 0.4  # once for each column, whose weights feed the same neurons
    own_drift: float = 0.1  # once for each weight
    least_step: float = 0.04
    greatest_step: float = 3.0
    gain_spread: float = 0.12  # of the log of one factor on all the root's weights

    # Adding. New weights start small where they could undo what the network already does.
    free_growth: int = 256  # with more weights, the chance of adding falls in proportion
    new_connection_size: float = 0.4
    new_neuron_size: float = 0.25
    new_neuron_inputs: int = 8
    refine_chance: float = 0.75  # that adding a node splits or copies genes, in a nested layout
    flat_refine_chance: float = 0.02  # the same in a flat layout
    growth_chance: float = 0.1  # that a split may go deeper than the pins, which adds neurons
    growth_bits: int = 4  # the default max_depth lets each neuron divide into 2 ** this
    small_split: int = 64  # a split into more cells than this may at most double the genes
    attempts: int = 32  # at drawing a cell that a mutation can change

    # Deleting. A weight is *weak* if it lies within so many of its own steps from 0, and only weak
    # ones go. So much is deleted while the steps are large, and little once they have settled.
    weak_connection_steps: float = 1.7
    weak_neuron_steps: float = 4.0
    deletion_candidates: int = 3  # the weakest of so many random cells is the one to go
    simplify_chance: float = 0.75  # that deleting a node removes a node gene, and not a neuron
    collapse_chance: float = 0.25  # that a node gene which tells pins apart may become a constant

    most_activation_changes: float = 2.0  # in a child, on average
    most_drawn_activations: int = 256  # in a founder

    # Founders with a design (founders/dense.py and related.py).
    designs: bool = True
    related_founders: float = 2.0  # to each dense one, where inputs and outputs are alike in shape
    least_related: float = 0.01  # where the square of that likeness is no more, there are none
    first_patches: int = 128  # an image is first read in at most so many patches,
    first_flat_weights: int = 1024  # and flat inputs with at most so many weights
    guessed_units: tuple[float, ...] = (1.0, 1.0, 16.0, 256.0)  # how large the inputs may be
    designed_bias_size: float = 0.1
    hidden_spread: float = 0.5  # of a hidden neuron's sum, once the inputs have been seen

    # The most that a design may grow to (changes/base.py).
    most_weights: int = 8192
    connections_a_pin: int = 256
    most_connections: int = 2**16
    connections_an_output: int = 256  # allowed even past most_connections

    # Changes to a design. A rate multiplies the chance that the change's config key gives.
    relation_rate: float = 8.0
    move_rate: float = 2.0
    maps_rate: float = 2.5
    refine_rate: float = 1.0
    remove_rate: float = 2.0
    blind_change_rate: float = 1.0  # for all of them, in a breeding that has no trials
    weak_head_steps: float = 1.0  # a head may be removed if it moves the outputs by less
    # New relations (changes/relations.py).
    beside_chance: float = 0.5  # of lying one position from a relation that the genome has
    reflect_chance: float = 0.35
    exchange_chance: float = 0.4  # of shuffling the axes
    shift_chance: float = 0.6
    mean_shift: float = 3.0
    stretch_chance: float = 0.1
    greatest_stretch: int = 3
    wrap_chance: float = 0.5
    # New feature maps (changes/maps.py).
    windows: tuple[int, ...] = (3, 4, 5)
    strides: tuple[int, ...] = (1, 2)
    channels: tuple[int, ...] = (4, 8)
    unpooled_chance: float = 0.85  # of reading their source as it is; else again for each halving
    first_features: int = 320  # the most values that new maps are pooled into
    stack_chance: float = 0.25  # of reading other maps, and not the inputs
    plain_chance: float = 0.5  # of plain neurons in place of maps, on flat inputs,
    plain_image_chance: float = 0.125  # and on inputs with a shape
    filter_gain: float = 1.3  # a new filter's sum on the window that it was drawn from
    thresholds: tuple[float, float] = (0.1, 0.6)  # the fraction of that sum which its bias cancels

    # Whitening (directions.py and emphasis.py).
    whitening: bool = True
    whitening_cases: int = 1024
    first_breadth: float = 50.0  # so many components, times targets, are searched at full size,
    pairs_a_weight: float = 26.0  # and one more for each so many pairs of children
    least_rank: int = 5  # but never fewer components than this
    faded_components: int = 3  # so many times that number are searched at all
    least_variance: float = 0.01
    least_block_variance: float = 0.1  # values that vary less are not scaled up any further
    range_in_units: float = 8.0  # a value's unit, and a bias's room, is its range over this
    weight_range_in_units: float = 4.0  # the least unit of a value is this over the weights' range
    smoothness: float = 0.75  # how much likelier a smooth pattern is to matter; 0 for no likelier

    # The center and its pairs (climber.py). These steps are in the sums that the weights feed.
    first_step: float = 0.4  # times the mutate power, as is the greatest
    greatest_center_step: float = 2.0
    greatest_relative_step: float = 0.2  # or this much of the sums' spread, if that is more
    spread_cases: int = 256  # on which that spread is measured
    least_center_step: float = 1e-6
    inner_step: float = 0.05  # for the *inner* weights: filters and loops
    greatest_inner_step: float = 0.5
    move_size: float = 0.75  # of the center, in steps
    step_growth: float = 1.12
    step_decay: float = 0.89
    trail_memory: float = 0.7
    trail_reach: float = 0.5  # how much of the trail the pair that follows it goes along
    # Each group of weights claims pairs in proportion to its size. Inner ones count for less.
    inner_claim: float = 0.5
    greatest_inner_claim: float = 0.03  # as a fraction of the claim of the weights to the outputs
    least_claim: float = 0.08
    collapsed_step: float = 0.25  # below this fraction of inner_step, a group gets fewer turns

    # Trials (trials.py). A gain is in units of what an ordinary pair gains.
    trial_fraction: float = 0.25  # of the children
    trial_fading: float = 0.96  # on that fraction, in each generation that adopts nothing,
    least_trial_fraction: float = 0.08  # down to this
    negligible_gain: float = 1e-3  # as a fraction of the greatest recent spread of the merits,
    spread_fading: float = 0.95  # which fades by this factor in each generation
    trial_attempts: int = 32
    trial_pairs: int = 5
    repeated_gain: float = 1.2  # that a change must show twice running
    refining_gain: float = 1.0  # the same for refining, which costs little
    decisive_gain: float = 5.0  # that a change need show only once
    removal_loss: float = 0.25  # that a removal may cost
    settling: int = 8  # generations after a change, in which nothing is removed
    least_novelty: float = 0.5  # a head with fewer new components than this is not tried
    fair_novelty: float = 0.3  # a head that adds less to what the outputs read must gain more
