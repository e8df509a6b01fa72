"""Settings and layout packed into the two arrays that the mutation kernels take."""

from __future__ import annotations

import dataclasses

import numpy as np

from neat_k2.encoding.genes import Floats
from neat_k2.encoding.settings import Settings
from neat_k2.encoding.sites import Sites
from neat_k2.encoding.substrate import Substrate

# The rows. The first two follow the fields of WeightSettings.
WEIGHTS, BIASES, CHANCES, LAYOUT, OPTIONS, KNOBS, KNOBS2 = range(7)
INIT_MEAN, INIT_STDEV, INIT_UNIFORM, LOWEST, HIGHEST, POWER, MUTATE_RATE, REPLACE_RATE = range(8)
ADD_NODE, DELETE_NODE, ADD_CONNECTION, DELETE_CONNECTION = range(4)
BITS, INPUTS, HIDDEN_CELLS, HIDDEN_LEVEL, MAX_DEPTH, FEED_FORWARD, WEIGHT_SCALE, PIN_LEVEL = range(
    8
)
ONE_AT_A_TIME, STEP_ADAPTATION, LINK_SHARING = range(3)
KNOB = dict(
    tg=0.3,
    tl=0.15,
    rep=0.06,
    sparse=0.0,
    weak=3,
    out=0.25,
    gain=0.08,
    smax=4.0,
    big=64,
    addw=0.8,
    smin=0.05,
    drift=0.02,
    gmean=0.0,
    soft=0.8,
    echomax=1e9,
    echo=0.7,
)


def pack_rules(
    settings: Settings, substrate: Substrate, sites: Sites, max_depth: int, weight_scale: float
) -> Floats:
    """One array, since each argument adds to the cost of calling a kernel."""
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
        (settings.single_structural_mutation, settings.step_adaptation, settings.link_sharing),
        tuple(KNOB.values())[:8],
        tuple(KNOB.values())[8:],
    ]
    return np.array([(*row, *[0] * (8 - len(row))) for row in rows], float)
