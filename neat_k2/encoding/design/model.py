"""A model: a design together with its weights. It is another view of one genome's genes."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from neat_k2.encoding.design.design import OUTPUT_BIAS, Design, design_of, parse_heads
from neat_k2.encoding.design.parts import Bias, Path, Pool
from neat_k2.encoding.design.sheets import grids
from neat_k2.encoding.genes import STEP, WEIGHT, Floats, Genes
from neat_k2.encoding.layout import Substrate
from neat_k2.encoding.settings import Settings

# A design from a file is ignored if it claims more connections than this, which would fill memory.
MAX_CONNECTIONS = 2**24


class Model:
    """`model[path]` is a block of the weights. `activations` names those that differ from the
    genome's own, by the path of their maps, or by `()` for the outputs."""

    def __init__(self, design: Design, weights: Floats, activations: Mapping[Path, str]) -> None:
        self.design, self.weights, self.activations = design, weights, activations

    @classmethod
    def empty(cls, substrate: Substrate) -> Model:
        design = design_of(substrate, ())
        return cls(design, np.zeros(design.size), {})

    @classmethod
    def read(cls, genes: Genes, substrate: Substrate) -> Model | None:
        """The model of these genes, or None if their design does not give exactly their cells."""
        try:
            design = design_of(substrate, parse_heads(genes.design))
            if design.connections + design.size > MAX_CONNECTIONS or not design.fits(None):
                return None
        except Exception:  # the text came from a file, which may hold anything
            return None
        if not np.array_equal(design.folded.table[:, :WEIGHT], genes.table[:, :WEIGHT]):
            return None
        names = {
            path: genes.activation_of(*design.cell_of(path), "") for path in ((), *design.maps)
        }
        weights = genes.table[design.readers, WEIGHT]
        return cls(design, weights, {path: name for path, name in names.items() if name})

    def __getitem__(self, path: Path) -> Floats:
        return self.weights[self.design.slices[path]].reshape(self.design.shapes[path])

    def with_weights(self, weights: Floats) -> Model:
        return Model(self.design, weights, self.activations)

    def with_heads(self, heads: tuple[Path, ...]) -> Model:
        """Another design, with the weights that both have. New weights are 0."""
        design = design_of(self.design.substrate, heads)
        kept = {path: name for path, name in self.activations.items() if path in ((), *design.maps)}
        model = Model(design, np.zeros(design.size), kept)
        pins = grids(design.substrate)[1].pins
        for path, shape in design.shapes.items():
            if self.design.shapes.get(path) == shape:
                model[path][:] = self[path]
            elif path in self.design.shapes and design.is_dense:  # each output now has its own
                model[path][0, pins] = self[path]
            elif path in self.design.shapes:
                model[path][0] = self[path][0, pins].mean(axis=0)
        return model

    def within(self, settings: Settings, parent: Model | None = None) -> Model:
        """Clip the weights to the config's range. If biases may not mutate, take `parent`'s."""
        weight, bias, is_bias = settings.weight, settings.bias, self.design.is_bias
        weights = np.clip(self.weights, weight.min_value, weight.max_value)
        source = parent if parent and not bias.mutate_rate * bias.mutate_power else self
        weights[is_bias] = np.clip(source.weights[is_bias], bias.min_value, bias.max_value)
        return self.with_weights(weights)

    def genes(self, step: float, is_founder: bool = False) -> Genes:
        """The genes, with this step size in every cell."""
        design = self.design
        table = design.folded.table.copy()
        table[:, WEIGHT] += design.constants(self.weights)
        table[:, STEP] = step
        pools = {path: "identity" for path in design.sheets if isinstance(path[-1], Pool)}
        named = [
            (*design.cell_of(path), name) for path, name in (pools | dict(self.activations)).items()
        ]
        return Genes(
            design.substrate.k,
            table,
            activations=tuple(sorted(named)),
            design=design.texts[is_founder],
        )

    def add_to_bias(self, path: Path, shifts: Floats) -> None:
        """Add to the biases of what a block of weights feeds: one shift for each of its columns."""
        bias = self[(*path, Bias()) if path in self.design.maps else OUTPUT_BIAS][0]
        if len(bias) == len(shifts):
            bias += shifts
        else:
            bias[grids(self.design.substrate)[1].pins] += shifts
