"""The constants of guided breeding. One set serves every task; the ablations vary it."""

from __future__ import annotations

from typing import NamedTuple


class GuidedTuning(NamedTuple):
    """Sizes of weights are for inputs that have been brought to a spread of about 1.

    The *step* is how much a child's output sums differ from the center's, as a root mean square.
    """

    # Inputs. Both fall short of 1, since an input's zero, and equal units, often mean something.
    centering: float = 0.8  # the part of an input's mean that is taken off
    evening: float = 0.7  # how far unequal spreads are made equal, as a power
    rows: int = 64  # on which behaviors are compared

    # Structure.
    first_hidden: int = 4
    stall_hidden: int = 2  # added when fitness stalls
    growth_evaluations: int = 150  # for each neuron added while a sure model keeps gaining
    size_in: float = 0.6  # of a new neuron's sum
    size_out: float = 0.1  # of the weights out of the first neurons
    size_loop: float = 0.1  # of a new neuron's recurrent weights
    inherited: float = 0.15  # the size of the weights that the first center takes from founders
    largest_sum: float = 2.5  # past this, output neurons would saturate

    # Children.
    step: float = 0.45
    least_step: float = 0.004
    step_spread: float = 0.3  # of the log of a factor on each child's step
    damping: float = 0.5  # 0 gives every change of behavior one size, and infinity every weight
    hidden_step: float = 0.5  # a factor for hidden neurons' weights while fitness is mostly luck
    parent_spread: float = 0.8  # how much of the differences among parents the children keep
    most_parents: int = 16

    # The model of fitness.
    archive: int = 300  # evaluations that it is fitted to, or one generation if that is more
    reach: float = 1.5  # its length scale, in typical distances between siblings
    sure_noise: float = 0.06  # with no more luck than this, the model is *sure*

    # Moving the center up the model. Distances are in typical distances of a child.
    ascents: int = 4
    radius: float = 1.2
    sure_ascents: int = 8
    sure_radius: float = 3.0
    caution: float = 0.05  # what a move of 1 must gain, in standard deviations of fitness
    newton_damping: float = 0.1
    step_rate: float = 0.5  # how quickly the step follows the length of a sure model's moves

    # Stalls.
    patience: int = 1500  # evaluations with no gain, unless max_stagnation generations are more
    least_gain: float = 0.1  # in standard deviations of a generation's fitness
