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
    fading: float = 0.1  # of old generations' inputs, since better networks reach other states
    rows: int = 100  # on which behaviors are compared

    # Structure. A search starts with no spare hidden neurons, as fewer weights are learnt sooner.
    inherited: float = 0.15  # the size of the weights that the first center takes from founders
    first_hidden: int = 4  # added at once, as soon as one of these holds:
    hidden_promise: float = 1.25  # the founders' model expects this much more of them,
    hidden_wait: int = 300  # these evaluations have brought no gain,
    hidden_latest: int = 600  # or these have passed, with luck hiding whether they gain
    stall_hidden: int = 2  # added when fitness stalls
    growth_evaluations: int = 150  # for each neuron added while a sure model keeps gaining
    size_in: float = 0.9  # of a new neuron's sum
    size_out: float = 0.2  # of its weights out
    size_loop: float = 0.1  # of its recurrent weights
    largest_sum: float = 2.5  # past this, output neurons would saturate

    # Children.
    step: float = 0.45
    step_spread: float = 0.3  # of the log of a factor on each child's step
    damping: float = 1.2  # 0 gives every change of behavior one size, and infinity every weight
    parent_spread: float = 0.85  # how much of the differences among parents the children keep
    most_parents: int = 30
    output_bias: float = 0.3  # its moves over other weights'; a full one holds a button down

    # Noticing luck, from networks that are evaluated in two generations running.
    little_luck: float = 0.2  # in standard deviations of a generation's fitness
    quiet_checks: int = 5  # in a row before luck is gone, as an elite may score the same by chance
    luck_test_generations: int = 5  # with no elites, a copy of the best genome is tested this often

    # With luck, one generation's best say little, and all of its fitnesses say more.
    lucky_rate: float = 0.4  # the part of the way to the parents' mean that the center goes
    lucky_slope: float = 0.175  # how far it also goes up the slope of those fitnesses
    lucky_reach: float = 1.0  # in place of `reach`

    # Rivals. Fractions are of a generation's children.
    first_rivals: float = 0.35
    most_rivals: float = 0.65
    least_rivals: float = 0.08  # below this, the line ends
    rival_rate: float = 0.25  # at which the fraction follows their success, in a population of 100
    rival_parents: float = 0.1  # the part of the line that breeds
    judged_top: float = 0.2  # the part of a generation whose ranks count as success

    # The model of fitness. It is *sure* if it finds little luck, and its last center did well.
    archive: int = 200  # evaluations that it is fitted to, or one generation if that is more
    reach: float = 1.5  # its length scale, in typical distances between siblings
    level_variance: float = 0.03  # of a generation's own level: its episode may have been easier
    sure_noise: float = 0.06
    success: float = 0.25  # a center did well if it set a record, or at most these beat it

    # Moving the center up the model. Distances are in typical distances of a child.
    ascents: int = 4
    radius: float = 1.2
    caution: float = 0.05  # the gain that a distance of 1 must promise,
    lucky_caution: float = 9.0  # or this over the population's size, if there is luck
    sure_ascents: int = 8
    sure_radius: float = 3.0
    newton_damping: float = 0.1

    # Changing the step. Rates are for a population of 100, and floors are fractions of `step`.
    distance_rate: float = 0.5
    success_rate: float = 1.0
    least_step: float = 0.03
    least_lucky_step: float = 0.6  # smaller steps would drown in the luck
    plateau_factor: float = 1.3

    recurrent_wait: int = 300  # in place of the waits for more neurons, in a recurrent network

    # Stalls.
    patience: int = 1500  # evaluations with no gain, unless max_stagnation generations are more
    least_gain: float = 0.1  # in standard deviations of a generation's fitness
    negligible: float = 1e-3  # a gain under this fraction of all so far is only the last polish
