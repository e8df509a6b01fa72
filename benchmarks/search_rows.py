"""The search rows: a task, a budget, the peers that can run it, and a target."""

from __future__ import annotations

import pkgutil
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from examples.tasks.task import Task


class Budget(NamedTuple):
    generations: int
    seeds: int


class Target(NamedTuple):
    """A bound on K2's median figure, and the fraction of its runs that must solve the task."""

    text: str
    bound: float | None = None
    solved: float = 0.0
    fraction_of_peer: float | None = None


@dataclass(frozen=True)
class SearchRow:
    """`figure` is "evaluations" or "generations" to a solution, or a key of the task's report."""

    title: str
    source: str
    figure: str
    budget: Budget
    #: A peer's budget, or None for the row's own.
    peers: Mapping[str, Budget | None]
    target: Target | None = None
    arguments: Mapping[str, object] = field(default_factory=dict)
    held_out: bool = False
    note: str = ""

    def task(self, seed: int) -> Task:
        # By name, so that a row imports only the libraries of its own task.
        return pkgutil.resolve_name(f"examples.tasks.{self.source}")(seed, **self.arguments)


_PEERS = dict.fromkeys(("neat", "neat-hidden", "neat-0.92"))
_SLOW_PEERS = {"neat-0.92": Budget(60, 1), "hyperneat": Budget(60, 5)}
_ONLY_OLD = "neat-python 2.0.0 is left out, as its crossover is quadratic in the connections."


def _mirror(
    bits: int, peers: Mapping[str, Budget | None], seeds: int = 5, **rest: object
) -> SearchRow:
    title = f"Mirror {bits:,} bits"
    budget = Budget(60, seeds)
    return SearchRow(
        title, "mirror:Mirror", "generations", budget, peers, arguments={"bits": bits}, **rest
    )


SEARCH_ROWS = {
    "xor": SearchRow(
        "XOR",
        "xor:Xor",
        "evaluations",
        Budget(300, 20),
        _PEERS,
        Target("all solved, ≤ 800", 800, solved=1),
    ),
    "double-pole": SearchRow(
        "Double pole with velocities",
        "double_pole:DoublePole",
        "evaluations",
        Budget(200, 20),
        _PEERS,
        Target("all solved, ≤ 1,800", 1800, solved=1),
    ),
    "double-pole-blind": SearchRow(
        "Double pole without velocities",
        "double_pole:DoublePole",
        "evaluations",
        Budget(200, 20),
        _PEERS,
        Target("≤ half of the better neat-python's", fraction_of_peer=0.5),
        arguments={"velocities": False},
    ),
    "multiplexer": SearchRow(
        "6-multiplexer",
        "multiplexer:Multiplexer",
        "generations",
        Budget(100, 20),
        _PEERS,
        Target("90% within 100", solved=0.9),
    ),
    "mirror-16": _mirror(
        16, dict.fromkeys(("neat-0.92", "neat-0.92-hidden", "hyperneat")), note=_ONLY_OLD
    ),
    "mirror-64": _mirror(64, _SLOW_PEERS, seeds=20, note=_ONLY_OLD),
    "mirror-256": _mirror(
        256,
        {},
        note="No peer ran: a stock population would start with 10 million connection genes.",
    ),
    "mirror-1024": _mirror(
        1024,
        {},
        target=Target("within 60", 60),
        note="No peer ran: a stock population would start with 157 million connection genes.",
    ),
    "boxes": SearchRow(
        "Boxes, 11 × 11",
        "boxes:Boxes",
        "cells off",
        Budget(250, 5),
        {"neat-0.92": Budget(25, 1), "hyperneat": Budget(100, 2)},
        Target("≤ 0.35", 0.35),
        note=_ONLY_OLD + " A stock genome cannot run on a larger field.",
    ),
    "digits": SearchRow(
        "Digits",
        "digits:Digits",
        "test accuracy",
        Budget(300, 5),
        {"neat-0.92": Budget(300, 3), "neat-0.92-hidden": Budget(300, 2)},
        Target("≥ 88%", 0.88),
        note=_ONLY_OLD,
    ),
    "cartpole": SearchRow(
        "Gymnasium's CartPole",
        "cartpole:CartPole",
        "evaluations",
        Budget(50, 20),
        _PEERS,
        held_out=True,
    ),
    "mountain-car": SearchRow(
        "Gymnasium's MountainCar",
        "mountain_car:MountainCar",
        "evaluations",
        Budget(50, 20),
        _PEERS,
        held_out=True,
    ),
    "wine": SearchRow("Wine", "wine:Wine", "test accuracy", Budget(50, 20), _PEERS, held_out=True),
    "recall": SearchRow(
        "Recall a bit two steps later",
        "recall:Recall",
        "evaluations",
        Budget(100, 20),
        _PEERS,
    ),
    "shift-64": SearchRow(
        "Cyclic shift of 64 bits",
        "shift:Shift",
        "fresh error",
        Budget(60, 20),
        _SLOW_PEERS,
        arguments={"bits": 64},
        note=_ONLY_OLD,
    ),
}
