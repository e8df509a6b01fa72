"""`conn_add_prob`: add or move a tied weight between each output and a related position."""

from __future__ import annotations

import dataclasses
from dataclasses import dataclass
from typing import cast

import numpy as np

from neat_k2.encoding.design.model import Model
from neat_k2.encoding.design.parts import Path, Relation
from neat_k2.encoding.design.sheets import grids, sheet_at
from neat_k2.encoding.variation.changes.base import Change, Context, Growth, kinship


@dataclass(frozen=True)
class AddRelation(Growth):
    """A random relation, or one beside a relation that the model has, most often a strong one."""

    @classmethod
    def chance(cls, model: Model, context: Context) -> float:
        rate = context.settings.conn_add_prob * context.tuning.relation_rate
        return rate * kinship(model.design.substrate)

    @classmethod
    def draw(cls, model: Model, context: Context) -> Change | None:
        known = _relations(model)
        if known and context.rng.random() < context.tuning.beside_chance:
            strengths = np.array([(model[head] ** 2).sum() for head in known]) + 1e-12
            chosen = context.rng.choice(len(known), p=strengths / strengths.sum())
            head = _beside(known[chosen], context)
        else:
            head = (random_relation(model, (), context),)
        return None if head in known else cls(head)

    def apply(self, model: Model) -> Model:
        return model.with_heads((*model.design.heads, self.head))


@dataclass(frozen=True)
class MoveRelation(Change):
    """A relation takes its weight one position along, or starts or stops wrapping round."""

    old: Path
    new: Path

    @classmethod
    def chance(cls, model: Model, context: Context) -> float:
        return context.settings.conn_add_prob * context.tuning.move_rate * bool(_relations(model))

    @classmethod
    def draw(cls, model: Model, context: Context) -> Change | None:
        old = context.pick(known := _relations(model))
        relation = cast(Relation, old[-1])
        toggled = (*old[:-1], dataclasses.replace(relation, wraps=not relation.wraps))
        new = context.pick([toggled, _beside(old, context)])
        return None if new in known else cls(old, new)

    def apply(self, model: Model) -> Model:
        moved = model.with_heads(
            tuple(self.new if h == self.old else h for h in model.design.heads)
        )
        moved[self.new][:] = model[self.old]
        return moved


def random_relation(model: Model, source: Path, context: Context) -> Relation:
    """Start from "the same position", and perhaps exchange axes, reflect, shift and stretch."""
    substrate, rng, tuning = model.design.substrate, context.rng, context.tuning
    lengths, outputs = sheet_at(substrate, source).positions, grids(substrate)[1].positions
    axes = list(range(len(outputs)))
    if rng.random() < tuning.exchange_chance:
        rng.shuffle(axes)
    turned, shifted = rng.random() < tuning.reflect_chance, rng.random() < tuning.shift_chance
    reflected = rng.integers(1, 2 ** len(axes)) if turned else 0
    # Short shifts are likelier than long ones, the more so when there are more axes to search.
    reach = 1 + tuning.mean_shift / len(axes) ** 2
    most = tuning.greatest_stretch
    stretch = int(rng.integers(2, most + 1)) if rng.random() < tuning.stretch_chance else 1
    strides, offsets = [], []
    for axis, length in enumerate(lengths):
        ratio = length / outputs[axes[axis]]
        stride = stretch * (round(ratio) if ratio >= 1 else 1 / round(1 / ratio))
        strides.append(float(-stride if reflected >> axis & 1 else stride))
        distance = shifted * int(rng.geometric(1 / reach) - (len(axes) > 1))
        offsets.append(context.pick([-1, 1]) * (distance % length))
    wraps = (any(offsets) or stretch > 1) and rng.random() < tuning.wrap_chance
    return Relation(tuple(axes), tuple(strides), tuple(offsets), wraps)


def _relations(model: Model) -> list[Path]:
    return [head for head in model.design.heads if isinstance(head[-1], Relation)]


def _beside(head: Path, context: Context) -> Path:
    relation = cast(Relation, head[-1])
    offsets = list(relation.offsets)
    offsets[context.rng.integers(len(offsets))] += context.pick([-1, 1])
    return (*head[:-1], dataclasses.replace(relation, offsets=tuple(offsets)))
