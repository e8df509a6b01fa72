"""For each cause: how it is planted in a healthy case, and what following its advice changes."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

from benchmarks.diagnosis.case import Case
from neat_k2 import K2Reproduction

Change = Callable[[Case], Case]


class Fault(NamedTuple):
    kinds: tuple[str, ...]
    """The kinds of genome that heed the settings."""
    plant: Change
    mend: Change | None = None
    """None for a cause that comes with no advice."""


def _task(**fields: Any) -> Change:
    return lambda case: replace(case, **fields)


def _config(**keys: Any) -> Change:
    return lambda case: replace(case, keys=tuple(sorted({**dict(case.keys), **keys}.items())))


def _both(**keys: float) -> dict[str, float]:
    return {f"{gene}_{key}": value for gene in ("weight", "bias") for key, value in keys.items()}


def _structure(add: float, delete: float) -> dict[str, float]:
    rates = {"add_prob": add, "delete_prob": delete}
    return {f"{gene}_{key}": rate for gene in ("conn", "node") for key, rate in rates.items()}


def _out_of_reach(case: Case) -> Case:
    """A game with a top score, and a threshold a little, some way or far above it."""
    return replace(case, ceiling=0.5, threshold=(0.501, 0.75, 5.0)[case.seed // 2 % 3])


def _wrong_size(case: Case) -> Case:
    return replace(case, input_size=(300.0, 30.0, 0.002)[case.seed // 2 % 3])


FAULTS = {
    "luck": Fault(("stock", "K2"), _task(noise=0.4), _task(noise=0.4 / 5**0.5)),
    "badly scaled inputs": Fault(("stock",), _wrong_size, _task(input_size=1.0)),
    "saturated neurons": Fault(
        ("stock",),
        _config(**_both(init_stdev=30, mutate_power=10), compatibility_weight_coefficient=0.02),
        _config(**_both(init_stdev=1, mutate_power=0.5)),
    ),
    "one behavior": Fault(("stock",), _task(cost_of_acting=8.0), _task(cost_of_acting=0.8)),
    "flat fitness": Fault(("stock", "K2"), _task(all_or_nothing=True), _task(all_or_nothing=False)),
    "dead networks": Fault(
        ("stock",),
        _config(initial_connection="unconnected", conn_add_prob=0.05),
        _config(initial_connection="full_direct", conn_add_prob=0.5),
    ),
    "broken fitness": Fault(("stock",), _task(failure=math.nan), _task(failure=0.0)),
    "collapsed diversity": Fault(
        ("stock",),
        _config(**_both(mutate_power=0.002, replace_rate=0), **_structure(0, 0)),
        _config(**_both(mutate_power=0.5, mutate_rate=0.8)),
    ),
    "collapsed steps": Fault(
        ("adaptive",),
        _config(
            step_adaptation=3, survival_threshold=0.05, **_both(replace_rate=0), **_structure(0, 0)
        ),
    ),
    "too many species": Fault(
        ("stock",),
        _config(compatibility_threshold=0.3, reproduction=K2Reproduction),
        _config(compatibility_threshold=3.0),
    ),
    "bloat": Fault(("stock",), _config(**_structure(0.9, 0)), _config(**_structure(0.2, 0.2))),
    "threshold out of reach": Fault(("stock", "K2"), _out_of_reach, _task(threshold=0.5)),
}
