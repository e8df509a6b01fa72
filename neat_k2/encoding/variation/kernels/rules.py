"""The settings, layout and tuning as one numpy record, whose fields a kernel reads by name."""

from __future__ import annotations

import dataclasses
import functools
from collections.abc import Sequence
from typing import Any, cast

import numpy as np

from neat_k2.encoding.genes import Floats
from neat_k2.encoding.settings import Settings
from neat_k2.encoding.variation.sites import Sites
from neat_k2.encoding.variation.tuning import Tuning

WEIGHTS, BIASES = range(2)  # the two families of config keys


class Rules(Tuning):
    """The type of that record: every field of `Tuning`, and these."""

    # The `weight_*` and `bias_*` keys, as in `rules.min_value[BIASES]`.
    init_mean: Floats
    init_stdev: Floats
    init_uniform: Floats
    min_value: Floats
    max_value: Floats
    mutate_power: Floats
    mutate_rate: Floats
    replace_rate: Floats
    # Other keys.
    link_sharing: bool
    step_adaptation: float
    max_depth: int
    # The layout.
    bits: int  # log2 of k
    feed_forward: bool
    pin_level: int
    hidden_level: int
    bias_site: int
    first_output_site: int
    weight_scale: float  # on a new weight, so that a neuron's sum stays in its working range


# An array of one record. Passing that to a kernel is ten times as quick as passing the record.
PackedRules = Sequence[Rules]


def pack_rules(
    settings: Settings, tuning: Tuning, sites: Sites, max_depth: int, weight_scale: float
) -> PackedRules:
    """One record, since each argument adds to the cost of calling a kernel."""
    substrate, biases = sites.substrate, dataclasses.asdict(settings.bias)
    numbers = [item for item in Tuning._field_defaults.items() if not isinstance(item[1], tuple)]
    fields = {
        # Each takes its default's type, or a 0 in place of 0.0 would compile the kernels again.
        **{name: type(d)(getattr(tuning, name)) for name, d in numbers},
        **{
            name: np.array([getattr(settings.weight, name), biases[name]], float) for name in biases
        },
        "link_sharing": settings.link_sharing,
        "step_adaptation": float(settings.step_adaptation),
        "max_depth": max_depth,
        "bits": substrate.bits,
        "feed_forward": substrate.feed_forward,
        "pin_level": substrate.pin_level,
        "hidden_level": sites.hidden_level,
        "bias_site": substrate.num_inputs,
        "first_output_site": len(sites.table) - substrate.num_outputs,
        "weight_scale": weight_scale,
    }
    types = tuple((name, np.asarray(each).dtype, np.shape(each)) for name, each in fields.items())
    return cast(PackedRules, np.array([tuple(fields.values())], _record_type(types)))


@functools.cache
def _record_type(types: tuple[Any, ...]) -> np.dtype[np.void]:
    # Always the same object, or numba would compare the types field by field at every call.
    return np.dtype(list(types), align=True)
