"""Shrink a long list of whole numbers that repeats itself, as a K2 network's wiring does.

The list is replaced by the differences between neighbours, so that the same pattern at another
place of an image reads the same. A stretch of differences that was seen before is then replaced
by a note of where, as in LZ77 (Ziv and Lempel, 1977). Undoing this takes ten lines in any language.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from neat_k2.encoding.genes import Ints

_WINDOWS = (4, 16, 64, 256, 1024, 4096)  # the lengths of the stretches that are looked up
_LEAST_COPY = 6  # a note is three numbers, so a shorter copy saves nothing
_MIXER = np.uint64(0x9E3779B97F4A7C15)


class Packed(NamedTuple):
    """Each row of `copies` says: take this many `fresh` differences, then go this far back, and
    repeat this many from there. A copy may run into what it has itself just written."""

    fresh: Ints
    copies: Ints
    length: int


def pack(numbers: Ints) -> Packed:
    """The packed form of these numbers."""
    differences = np.diff(numbers, prepend=0)
    earlier = _earlier_places(differences)
    is_fresh = np.ones(len(numbers), bool)
    copies, written = [], 0
    repeats = np.flatnonzero(earlier[0] >= 0)
    turn = 0
    while turn < len(repeats):
        place = int(repeats[turn])
        starts = {int(places[place]) for places in earlier} - {-1}
        length, start = max((_common_length(differences, s, place), s) for s in starts)
        if length < _LEAST_COPY:
            turn += 1
            continue
        copies.append((place - written, place - start, length))
        written = place + length
        is_fresh[place:written] = False
        turn = int(np.searchsorted(repeats, written))
    copies.append((len(numbers) - written, 0, 0))
    return Packed(differences[is_fresh], np.array(copies, np.int64), len(numbers))


def _earlier_places(differences: Ints) -> list[Ints]:
    """For each window and place, the last earlier place whose window has the same hash, or -1."""
    hashes, width, found = differences.astype(np.uint64), 1, []
    for window in _WINDOWS:
        while width < window:
            following = np.concatenate([hashes[width:], np.zeros(width, np.uint64)])[: len(hashes)]
            hashes = (hashes ^ hashes >> np.uint64(29)) * _MIXER + following
            width *= 2
        order = np.argsort(hashes, kind="stable")
        same = hashes[order[1:]] == hashes[order[:-1]]
        places = np.full(len(hashes), -1)
        places[order[1:][same]] = order[:-1][same]
        found.append(places)
    return found


def _common_length(differences: Ints, start: int, place: int) -> int:
    length, stride, room = 0, 64, len(differences) - place
    while length < room:
        stop = min(length + stride, room)
        unequal = (
            differences[start + length : start + stop]
            != differences[place + length :][: stop - length]
        )
        if unequal.any():
            return length + int(unequal.argmax())
        length, stride = stop, 4 * stride
    return length
