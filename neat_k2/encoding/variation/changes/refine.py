"""`conn_add_prob`: split each weight on a pooled block into a weight for each of its parts."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from neat_k2.encoding.design.model import Model
from neat_k2.encoding.design.parts import OUTSIDE, Dense, Path, Pool
from neat_k2.encoding.design.sheets import Sheet, reads_at, sheet_at
from neat_k2.encoding.genes import Ints
from neat_k2.encoding.layout import Substrate
from neat_k2.encoding.variation.changes.base import Change, Context, Growth
from neat_k2.encoding.variation.tuning import Tuning


@dataclass(frozen=True)
class Refine(Growth):
    """The outputs read a sheet more finely, which changes none of them.

    If they do not read the inputs at all, they start to.
    """

    coarse: Path | None

    def bar(self, tuning: Tuning) -> float:
        return tuning.refining_gain if self.coarse else tuning.repeated_gain

    @classmethod
    def chance(cls, model: Model, context: Context) -> float:
        return context.settings.conn_add_prob * context.tuning.refine_rate

    @classmethod
    def draw(cls, model: Model, context: Context) -> Change | None:
        dense = [head for head in model.design.heads if head[-1] == Dense()]
        choices: list[Path | None] = [head for head in dense if _parts(head)[1] > 1]
        if all(_parts(head)[0] for head in dense):
            choices.append(None)
        if not choices:
            return None
        coarse = context.pick(choices)
        source, size = _parts(coarse) if coarse else ((), np.inf)
        finer = [s for s in pool_sizes(sheet_at(model.design.substrate, source)) if s < size]
        size = finer[-1] if coarse else context.pick(finer)
        if not context.settings.node_add_prob:  # pooling takes neurons
            size = 1
        return cls((*pooled(source, size), Dense()), coarse)

    def apply(self, model: Model) -> Model:
        heads = [head for head in model.design.heads if head != self.coarse]
        refined = model.with_heads((*heads, self.head))
        if self.coarse:
            substrate = model.design.substrate
            old, new = _blocks(substrate, self.coarse), _blocks(substrate, self.head)
            parents = old[np.unique(new, return_index=True)[1]]
            fractions = np.bincount(new) / np.bincount(old)[parents]
            weights = model[self.coarse].reshape(old.max() + 1, -1)[parents] * fractions[:, None]
            refined[self.head][:] = weights.reshape(refined[self.head].shape)
        return refined


def pool_sizes(sheet: Sheet) -> list[int]:
    """The ways to pool a sheet, from not at all to its whole mean."""
    return [1 << level for level in range((max(sheet.positions) - 1).bit_length() + 1)]


def pooled(path: Path, size: int) -> Path:
    return (*path, Pool(size)) if size > 1 else path


def _parts(head: Path) -> tuple[Path, int]:
    """The sheet that a dense head reads, and the size of the blocks in which it does."""
    if len(head) > 1 and isinstance(pool := head[-2], Pool):
        return head[:-2], pool.size
    return head[:-1], 1


def _blocks(substrate: Substrate, head: Path) -> Ints:
    """The block that each position of that sheet lies in."""
    source, size = _parts(head)
    blocks = np.arange(np.prod(sheet_at(substrate, source).positions))
    if size > 1:
        reads = reads_at(substrate, head[:-1])
        blocks[reads[reads != OUTSIDE]] = np.nonzero(reads != OUTSIDE)[0]
    return blocks
