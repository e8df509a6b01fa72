"""Groups: the weights of a model that are varied together, with one step size."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from neat_k2.encoding.design.model import Model
from neat_k2.encoding.design.parts import Dense, Loop, Path
from neat_k2.encoding.design.sheets import grids
from neat_k2.encoding.genes import Floats
from neat_k2.encoding.variation.directions import Basis, Whitener, shift

# A group is named by the path of its maps, or by one of these.
DENSE, RELATIONS, LOOPS = "dense", "relations", "loops"
Name = Path | str


class Group(NamedTuple):
    """Blocks of weights with the same targets, and those targets' biases."""

    name: Name
    basis: Basis
    targets: int

    @property
    def dimensions(self) -> float:
        """How many weights it has in effect: targets × (Σλ)² / Σλ², the participation ratio."""
        variances = np.append(self.basis.variances, 1.0)
        return float(self.targets * variances.sum() ** 2 / (variances**2).sum())

    def draw(self, model: Model, rng: np.random.Generator) -> Floats:
        """A random change of the weights, which moves the targets' sums by about 1."""
        change = model.with_weights(np.zeros(model.design.size))
        if self.name == LOOPS:
            for path in model.design.shapes:
                if path[-1] == Loop():
                    change[path][:] = rng.normal(size=change[path].shape)
            return change.weights
        amounts = unit_draw(np.append(self.basis.variances, 1.0), self.targets, rng)
        shift(change, self.basis, amounts[:-1])
        change.add_to_bias(self.basis.paths[0] if self.basis.paths else (), amounts[-1])
        return change.weights


def unit_draw(variances: Floats, targets: int, rng: np.random.Generator) -> Floats:
    """Normal amounts of each component for each target, scaled to a mean square of 1 in all."""
    amounts = rng.normal(size=(len(variances), targets))
    scaled: Floats = amounts / math.sqrt(np.mean(variances @ amounts**2))
    return scaled


def name_of(head: Path) -> str:
    return DENSE if isinstance(head[-1], Dense) else RELATIONS


def groups_of(model: Model, whitener: Whitener) -> dict[Name, Group]:
    """Divide the weights into groups. Only the outputs' biases can be in two of them."""
    design = model.design
    members: dict[Name, list[Path]] = {} if design.heads else {RELATIONS: []}
    for head in design.heads:
        members.setdefault(name_of(head), []).append(head)
    members |= {path: [path] for path in design.maps}
    if not design.substrate.feed_forward:
        members[LOOPS] = []
    channels = grids(design.substrate)[1].pins.shape[1]
    return {
        name: Group(
            name, whitener.basis(model, paths), model[paths[0]].shape[1] if paths else channels
        )
        for name, paths in members.items()
    }
