"""Settings, layout and tuning packed into the one array that the variation kernels take."""

from __future__ import annotations

import dataclasses

import numpy as np

from neat_k2.encoding.genes import Floats
from neat_k2.encoding.settings import Settings
from neat_k2.encoding.sites import Sites
from neat_k2.encoding.substrate import Substrate
from neat_k2.encoding.tuning import Tuning

# The rows, and then the columns of each. The first two rows follow the fields of WeightSettings.
WEIGHTS, BIASES, CHANCES, LAYOUT, OPTIONS, STEPS, OPERATORS = range(7)
INIT_MEAN, INIT_STDEV, INIT_UNIFORM, LOWEST, HIGHEST, POWER, MUTATE_RATE, REPLACE_RATE = range(8)
ADD_NODE, DELETE_NODE, ADD_CONNECTION, DELETE_CONNECTION = range(4)
BITS, INPUTS, HIDDEN_CELLS, HIDDEN_LEVEL, MAX_DEPTH, FEED_FORWARD, WEIGHT_SCALE, PIN_LEVEL = range(
    8
)
ONE_AT_A_TIME, LINK_SHARING = range(2)
SHARED_DRIFT, COLUMN_DRIFT, OWN_DRIFT, LEAST_STEP, GREATEST_STEP = range(5)
GAIN_SPREAD, ECHO_CHANCE, REFINE_CHANCE, SIMPLIFY_CHANCE = range(4)

# Past this many weights, changes that move them all together shrink, as in evolution strategies.
FEW_WEIGHTS = 64
# A link that only leads to other cells starts at 1, with a step this much smaller than theirs.
SCAFFOLD_STEP = 0.05


def pack_rules(
    settings: Settings,
    tuning: Tuning,
    substrate: Substrate,
    sites: Sites,
    max_depth: int,
    weight_scale: float,
) -> Floats:
    """One array, since each argument adds to the cost of calling a kernel."""
    adaptation = settings.step_adaptation
    rows = [
        dataclasses.astuple(settings.weight),
        dataclasses.astuple(settings.bias),
        (
            settings.node_add_prob,
            settings.node_delete_prob,
            settings.conn_add_prob,
            settings.conn_delete_prob,
        ),
        (
            substrate.bits,
            substrate.num_inputs,
            len(sites.hidden),
            sites.hidden_level,
            max_depth,
            substrate.feed_forward,
            weight_scale,
            substrate.pin_level,
        ),
        (settings.single_structural_mutation, settings.link_sharing),
        (
            adaptation * tuning.shared_drift,
            adaptation * tuning.column_drift,
            adaptation * tuning.own_drift,
            weight_scale**0.5 * tuning.least_step,
            tuning.greatest_step,
        ),
        (tuning.gain_spread, tuning.echo_chance, tuning.refine_chance, tuning.simplify_chance),
    ]
    return np.array([(*row, *[0] * (8 - len(row))) for row in rows], float)
