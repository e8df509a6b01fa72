"""Mutations of a design. Each is drawn in proportion to its config key."""

from neat_k2.encoding.variation.changes.activation import ChangeActivation
from neat_k2.encoding.variation.changes.base import Change, Context
from neat_k2.encoding.variation.changes.maps import AddMaps
from neat_k2.encoding.variation.changes.refine import Refine
from neat_k2.encoding.variation.changes.relations import AddRelation, MoveRelation
from neat_k2.encoding.variation.changes.remove import Remove

__all__ = ["CHANGES", "Change", "Context"]

CHANGES: tuple[type[Change], ...] = (
    AddRelation,
    MoveRelation,
    AddMaps,
    Refine,
    Remove,
    ChangeActivation,
)
