"""A design: which heads feed the outputs, where their sheets lie, and the gene table for them."""

from __future__ import annotations

import dataclasses
import functools
import json
import math
import zlib
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from neat_k2.encoding.design.folding import PATH_BITS, Connections, Folded, fold, spread
from neat_k2.encoding.design.parts import OUTSIDE, PARTS, Bias, Dense, Loop, Maps, Path, Pool
from neat_k2.encoding.design.sheets import grids, reads_at, sheet_at
from neat_k2.encoding.genes import CODE_BITS, Floats, Genes, Ints
from neat_k2.encoding.layout import Substrate, zorder
from neat_k2.encoding.layout.defaults import region_level

MAX_SHEETS = 16
HIDDEN_REGION = 2
OUTPUT_BIAS: Path = (Bias(),)


class Place(NamedTuple):
    """Where a sheet's neurons lie: their Z-order codes, by position and channel."""

    codes: Ints
    level: int  # at which they differ
    read_level: int  # at which others must read them: that of their deepest incoming weight


class Design:
    """The structure that many genomes have in common. Get one from `design_of`.

    Its weights are one vector. `shapes` gives each block of it, by path, as (sources, targets).
    """

    def __init__(self, substrate: Substrate, heads: tuple[Path, ...]) -> None:
        self.substrate, self.heads = substrate, heads
        found = dict.fromkeys(head[:length] for head in heads for length in range(1, len(head)))
        self.sheets = sorted(found, key=len)  # each after the one that it reads
        self.maps = [path for path in self.sheets if isinstance(path[-1], Maps)]
        self.is_dense = any(isinstance(head[-1], Dense) for head in heads)

        self.shapes: dict[Path, tuple[int, int]] = {}
        for path in (*heads, *self.maps):
            sheet = sheet_at(substrate, path)
            self.shapes[path] = sheet.fan_in, sheet.channels
        outputs = substrate.num_outputs if self.is_dense else grids(substrate)[1].pins.shape[1]
        owners = {(): outputs} | {path: self.shapes[path][1] for path in self.maps}
        ends: list[Bias | Loop] = [Bias()] if substrate.feed_forward else [Bias(), Loop()]
        self.shapes |= {(*path, end): (1, count) for end in ends for path, count in owners.items()}
        self.slices: dict[Path, slice] = {}
        self.size = 0
        for path, (sources, targets) in self.shapes.items():
            self.slices[path] = slice(self.size, self.size + sources * targets)
            self.size += sources * targets

    def __reduce__(self) -> tuple[Any, ...]:
        return design_of, (self.substrate, self.heads)

    @functools.cached_property
    def texts(self) -> tuple[str, str]:
        """For `Genes.design`: the heads as JSON, and the same marked as a founder's."""
        heads = [[[type(p).__name__, *dataclasses.astuple(p)] for p in h] for h in self.heads]
        plain, founder = {"heads": heads}, {"heads": heads, "founder": True}
        return json.dumps(plain, separators=(",", ":")), json.dumps(founder, separators=(",", ":"))

    @property
    def connections(self) -> int:
        """How many connections the network has, through tied weights."""
        tied = [path for path in (*self.heads, *self.maps) if path[-1] != Dense()]
        sheets = [sheet_at(self.substrate, path) for path in tied]
        return sum(sheet.size * sheet.fan_in for sheet in sheets)

    @functools.cached_property
    def is_bias(self) -> Any:
        """Which of the weights follow the `bias_*` keys."""
        kinds = [isinstance(path[-1], Bias) for path in self.shapes]
        return np.repeat(kinds, [math.prod(shape) for shape in self.shapes.values()])

    def cell_of(self, path: Path) -> tuple[int, int]:
        """The level and number of the cell that holds a sheet; for `()`, the outputs."""
        bits = self.substrate.bits
        top = region_level(bits)
        if not path:
            return top, (1 << top * bits) - 1
        # Each further level between a sheet and the inputs makes a filter's table longer.
        levels = math.ceil(max(1, (len(self.sheets) - 1).bit_length()) / bits)
        return top + levels, HIDDEN_REGION << levels * bits | self.sheets.index(path)

    def fits(self, max_depth: int | None) -> bool:
        """Whether a table no deeper than this can hold the design, with a row for each weight."""
        depth = min(max_depth or PATH_BITS, PATH_BITS // (2 * self.substrate.bits))
        if len(self.sheets) > MAX_SHEETS or self.depth > depth:
            return False
        return bool((self.readers >= 0).all())

    @functools.cached_property
    def depth(self) -> int:
        return max([self.substrate.pin_level, *(self._levels(path)[-1] for path in self.sheets)])

    @functools.cached_property
    def places(self) -> dict[Path, Place]:
        """Each sheet's neurons, and under `()` the inputs."""
        substrate = self.substrate
        level = substrate.input_level
        places: dict[Path, Place] = {
            (): Place(substrate.input_codes[grids(substrate)[0].pins], level, level)
        }
        for path in self.sheets:
            sheet, (top, middle, level) = sheet_at(substrate, path), self._levels(path)
            cells = np.indices(sheet.positions).reshape(len(sheet.positions), -1).T
            codes = zorder.interleave(cells, top * substrate.bits, middle * substrate.bits)
            codes |= self.cell_of(path)[1] << substrate.shift(top)
            codes = codes[:, None] | np.arange(sheet.channels) << substrate.shift(level)
            deepest = max(level, places[path[:-1]].read_level, substrate.bias_level)
            places[path] = Place(codes, level, deepest)
        return places

    def _levels(self, path: Path) -> tuple[int, int, int]:
        """The levels that tell apart the sheet, its positions, and its channels."""
        sheet, bits = sheet_at(self.substrate, path), self.substrate.bits
        top = middle = self.cell_of(path)[0]
        needed = [(length - 1).bit_length() for length in sheet.positions]
        while any(np.less(zorder.axis_bits(len(needed), top * bits, middle * bits), needed)):
            middle += 1
        return top, middle, middle + math.ceil((sheet.channels - 1).bit_length() / bits)

    @functools.cached_property
    def folded(self) -> Folded:
        """The gene table. Pooling's fixed weights are numbered from `size` on."""
        names = [
            zlib.crc32(repr(path).encode()) << 30 | np.arange(math.prod(shape))
            for path, shape in self.shapes.items()
        ]
        names.append(-1 - self._pool_sizes)
        return fold(list(self._wire()), np.concatenate(names), self.substrate.bits)

    def constants(self, weights: Floats) -> Floats:
        """What these weights add to each row of the table."""
        table, rows, numbers = self.folded
        values = np.append(weights, 1 / self._pool_sizes)[numbers]
        return np.asarray(np.bincount(rows, values, len(table)), float)

    @functools.cached_property
    def readers(self) -> Ints:
        """For each weight, a row of the table that holds it alone, or -1."""
        _, rows, numbers = self.folded
        alone = (np.bincount(rows)[rows] == 1) & (numbers < self.size)
        readers = np.full(self.size, -1)
        readers[numbers[alone]] = rows[alone]
        return readers

    @functools.cached_property
    def _pool_sizes(self) -> Ints:
        pools = [reads_at(self.substrate, p) for p in self.sheets if isinstance(p[-1], Pool)]
        sizes = [(reads != OUTSIDE).sum(axis=1) for reads in pools]
        return np.unique(np.concatenate([np.empty(0, np.int64), *sizes]))

    def _wire(self) -> Iterator[Connections]:
        """Every connection of the network, a block of weights at a time."""
        substrate, places, pins = self.substrate, self.places, grids(self.substrate)[1].pins
        deepest = max([substrate.pin_level] + [places[head[:-1]].read_level for head in self.heads])
        related = Place(substrate.output_codes[pins], substrate.output_level, deepest)
        dense = related._replace(codes=substrate.output_codes[None])
        bias = Place(np.array([[substrate.bias_code]]), substrate.bias_level, substrate.bias_level)

        def join(source: Place, target: Place) -> tuple[int, Ints, Ints]:
            depth = max(source.read_level, target.level)
            sources, targets = (
                spread(each.codes >> CODE_BITS - depth * substrate.bits, depth, substrate.bits)
                for each in (source, target)
            )
            return depth, sources << substrate.bits, targets

        def numbers(path: Path) -> Ints:
            return np.arange(self.size)[self.slices[path]].reshape(self.shapes[path])

        related_sources = {head[:-1] for head in self.heads if head[-1] != Dense()}
        for path in (*self.sheets, *self.heads):
            target = places.get(path) or (dense if isinstance(path[-1], Dense) else related)
            depth, sources, targets = join(places[path[:-1]], target)
            target_level = depth
            if path in self.heads and (substrate.output_shape or path[:-1] in related_sources):
                # Feed the output's whole cell, where a larger image would put several outputs.
                below = 2 * (depth - target.level) * substrate.bits
                targets, target_level = targets >> below << below, target.level
            reads = reads_at(substrate, path)
            position, tap = np.nonzero(reads != OUTSIDE)
            sources, targets = sources[reads[position, tap]], targets[position]
            if isinstance(path[-1], Pool):
                sizes = np.bincount(position)[position, None]
                paths, weights = sources | targets, self.size + self._pool_sizes.searchsorted(sizes)
            else:
                paths = sources[:, :, None] | targets[:, None]
                weights = numbers(path).reshape(-1, *paths.shape[1:])[tap]
            yield Connections(
                depth, paths.ravel(), np.broadcast_to(weights, paths.shape).ravel(), target_level
            )
        for path in self.shapes:
            if isinstance(path[-1], Bias | Loop):
                target = places[path[:-1]] if path[:-1] else dense if self.is_dense else related
                depth, sources, targets = join(bias if path[-1] == Bias() else target, target)
                weights = np.broadcast_to(numbers(path), targets.shape)
                yield Connections(depth, (sources | targets).ravel(), weights.ravel())


@functools.lru_cache(maxsize=128)
def design_of(substrate: Substrate, heads: tuple[Path, ...]) -> Design:
    return Design(substrate, heads)


def is_founder(genes: Genes) -> bool:
    """Whether the weights of these designed genes are as they were first drawn."""
    return bool(json.loads(genes.design).get("founder"))


@functools.lru_cache(maxsize=128)
def parse_heads(text: str) -> tuple[Path, ...]:
    """The heads that `Design.texts` list."""
    return tuple(
        tuple(
            PARTS[name](*(tuple(field) if isinstance(field, list) else field for field in fields))
            for name, *fields in head
        )
        for head in json.loads(text)["heads"]
    )
