"""`activation_mutate_rate`: another function for a sheet of maps, or for the outputs."""

from __future__ import annotations

from dataclasses import dataclass

from neat_k2.encoding.design.model import Model
from neat_k2.encoding.design.parts import Path
from neat_k2.encoding.variation.changes.base import Change, Context


@dataclass(frozen=True)
class ChangeActivation(Change):
    sheet: Path
    name: str

    @classmethod
    def chance(cls, model: Model, context: Context) -> float:
        settings, sheets = context.settings, 1 + len(model.design.maps)
        return settings.activation_mutate_rate * sheets * (len(settings.activation_options) > 1)

    @classmethod
    def draw(cls, model: Model, context: Context) -> Change | None:
        sheet = context.pick([(), *model.design.maps])
        name = context.pick(context.settings.activation_options)
        return None if model.activations.get(sheet) == name else cls(sheet, name)

    def apply(self, model: Model) -> Model:
        return Model(
            model.design, model.weights.copy(), {**model.activations, self.sheet: self.name}
        )
