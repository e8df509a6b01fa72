"""A large K2 network as the few parts that it is made of, which docs/images.md describes.

A *sheet* is a grid of hidden neurons, and a *head* is a set of weights that leads to the outputs.
"""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from neat_k2.draw import style
from neat_k2.encoding.design import Model
from neat_k2.encoding.design.parts import Dense, Maps, Path, Pool, Relation
from neat_k2.encoding.design.sheets import grids, sheet_at
from neat_k2.encoding.genes import Floats, Ints
from neat_k2.encoding.kinds import Config, Genome, K2Base, is_k2, is_k2_config
from neat_k2.network.k2_program import substrate_for, substrate_of
from neat_k2.network.wiring import with_outputs_at

INPUTS = -1  # as the source of a sheet or of a head
FEW_CONNECTIONS = 150  # up to here, a picture can show them one by one


@dataclass(frozen=True)
class DrawnSheet:
    """Hidden neurons on a grid: feature maps, or the pooled values of the sheet before."""

    title: str
    note: str
    source: int  # the index of the sheet that it reads, or INPUTS
    codes: Ints  # each neuron's place on the substrate, by map and then position
    filters: Floats | None  # by source map, map, and the axes of the window; None for pooling


@dataclass(frozen=True)
class Head:
    """Weights from one sheet to the outputs."""

    source: int
    relation: str | None  # which position each output reads; None if it reads them all
    weights: Floats  # row is source and column is target


@dataclass(frozen=True)
class Sheets:
    genome: K2Base
    hidden: list[DrawnSheet]
    heads: list[Head]
    connections: int
    output_activation: str

    @property
    def neurons(self) -> int:
        return sum(sheet.codes.size for sheet in self.hidden)

    @property
    def maps(self) -> list[DrawnSheet]:
        return [sheet for sheet in self.hidden if sheet.filters is not None]


def sheets_of(genome: Genome, config: Config) -> Sheets | None:
    """The sheets of a genome that has any, or has relations, and is too large to draw plainly."""
    settings = getattr(config, "genome_config", None)  # `diagram_of` reports a wrong argument
    if not (is_k2(genome) and genome.genes.design and is_k2_config(settings)):
        return None
    model = Model.read(genome.genes, substrate_for(genome, config))
    if model is None:
        return None
    design = model.design
    dense = [head for head in design.heads if head[-1] == Dense()]
    pooled = [sheet_at(design.substrate, p[:-1]) for p in design.sheets if isinstance(p[-1], Pool)]
    connections = design.connections + sum(model[head].size for head in dense)
    connections += sum(sheet.size for sheet in pooled)
    if connections <= FEW_CONNECTIONS or design.heads in ((), ((Dense(),),)):
        return None
    index: dict[Path, int] = {(): INPUTS} | {path: i for i, path in enumerate(design.sheets)}
    hidden = [_sheet(model, path, index[path[:-1]], genome.activation) for path in design.sheets]
    dimensions = len(grids(design.substrate)[1].positions)
    heads = [
        Head(index[head[:-1]], _relation(head[-1], dimensions), model[head])
        for head in design.heads
    ]
    return Sheets(genome, hidden, heads, connections, model.activations.get((), genome.activation))


def responses(sheets: Sheets, config: Config, rows: Floats) -> list[Floats]:
    """Each sheet's values by row, map and position, and last the outputs by row."""
    codes = [sheet.codes for sheet in sheets.hidden]
    codes.append(substrate_of(config).output_codes)
    network = with_outputs_at(sheets.genome, config, np.concatenate(codes, axis=None))
    values = network.activate_batch(rows)
    parts = np.split(values, np.cumsum([each.size for each in codes])[:-1], axis=1)
    return [part.reshape(-1, *each.shape) for part, each in zip(parts, codes, strict=True)]


def sides(shape: tuple[int, ...]) -> str:
    return " × ".join(f"{side:,}" for side in shape)


def _sheet(model: Model, path: Path, source: int, default: str) -> DrawnSheet:
    substrate, part = model.design.substrate, path[-1]
    own, before = sheet_at(substrate, path), sheet_at(substrate, path[:-1])
    codes = model.design.places[path].codes.T.reshape(own.channels, *own.positions)
    if isinstance(part, Pool):
        block = tuple(min(part.size, side) for side in before.positions)
        title = f"{style.counted(own.channels, 'pooled map')} of {sides(own.positions)}"
        return DrawnSheet(title, f"means of {sides(block)}", source, codes, None)
    assert isinstance(part, Maps)
    window, activation = part.window_on(before.positions), model.activations.get(path, default)
    filters = np.moveaxis(model[path].reshape(*window, before.channels, -1), (-2, -1), (0, 1))
    if math.prod(own.positions) == 1:
        title = style.counted(own.channels, "hidden neuron")
        return DrawnSheet(title, activation, source, codes, filters)
    title = f"{style.counted(own.channels, 'feature map')} of {sides(own.positions)}"
    note = f"filters of {sides(window)}" + f", stride {part.stride}" * (part.stride > 1)
    return DrawnSheet(title, f"{note}, {activation}", source, codes, filters)


def _relation(part: object, dimensions: int) -> str | None:
    """Such as "[y, x] reads [y + 1, last − x]"."""
    if not isinstance(part, Relation):
        return None
    letters, terms = "i" if dimensions == 1 else "zyx"[-dimensions:] + "uvwabcdefghjk", []
    for axis, stride, offset in zip(part.axes, part.strides, part.offsets, strict=True):
        term = ("" if abs(stride) == 1 else f"{abs(stride):.3g}") + letters[axis]
        shift = -offset if stride < 0 else offset
        term += f" {'+' if shift > 0 else '−'} {abs(shift)}" * bool(shift)
        terms.append(f"last − {term}" if stride < 0 else term)
    reads = f"[{', '.join(letters[:dimensions])}] reads [{', '.join(terms)}]"
    return reads + ", wrapping round" * part.wraps
