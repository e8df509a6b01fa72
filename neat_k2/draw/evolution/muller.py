"""A Muller plot: each species' part of the population, growing out of the one it split from."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.ticker import PercentFormatter

from neat_k2.draw import style
from neat_k2.encoding.genes import Floats
from neat_k2.measures.record import GenerationRecord

_LABELLED_HEIGHT = 0.05
_MAX_LABELS = 40

Band = list[tuple[float, float, float]]  # (generation, bottom, top)


def stacking_order(parents: Mapping[int, int | None]) -> list[int]:
    """Species from bottom to top. A parent comes twice, with its descendants in between."""
    children = defaultdict(list)
    for key, parent in sorted(parents.items()):
        children[parent if parent in parents else None].append(key)
    order = []
    waiting = [(key, True) for key in reversed(children[None])]
    while waiting:
        key, opening = waiting.pop()
        order.append(key)
        if opening and children[key]:
            waiting += [(key, False), *((child, True) for child in reversed(children[key]))]
    return order


def bands(
    records: Sequence[GenerationRecord], parents: Mapping[int, int | None]
) -> list[tuple[int, Band]]:
    """Each species' one or two bands, which taper to nothing before its birth and after its end."""
    parents = {key: parents.get(key) for record in records for key in record.species_sizes}
    order = stacking_order(parents)
    slots = defaultdict(list)
    for slot, key in enumerate(order):
        slots[key].append(slot)
    outlines: list[Band] = [[] for _ in order]
    for index, record in enumerate(records):
        nearby = {
            key for near in records[max(index - 1, 0) : index + 2] for key in near.species_sizes
        }
        total = sum(record.species_sizes.values()) or 1
        bottom = 0.0
        for slot in sorted(slot for key in nearby for slot in slots[key]):
            key = order[slot]
            top = bottom + record.species_sizes.get(key, 0) / total / len(slots[key])
            outlines[slot].append((record.generation, bottom, top))
            bottom = top
    return list(zip(order, outlines, strict=True))


def draw_muller(
    ax: Axes, records: Sequence[GenerationRecord], parents: Mapping[int, int | None]
) -> None:
    """Draw the plot, numbering the larger species. Without `parents` they are simply stacked."""
    shapes, colours = [], []
    floors: dict[int, Floats] = {}
    roofs: dict[int, Floats] = {}
    widest: dict[int, tuple[float, float, float]] = {}
    for key, band in bands(records, parents):
        if len(records) == 1:
            band = [(x + side, bottom, top) for x, bottom, top in band for side in (-0.5, 0.5)]
        x, bottom, top = np.array(band).T
        shapes.append(np.column_stack((np.r_[x, x[::-1]], np.r_[bottom, top[::-1]])))
        colours.append(style.species_colour(key))
        floors.setdefault(key, np.column_stack((x, bottom)))
        roofs[key] = np.column_stack((x, top))
        # A label goes where the band stays wide for a while, away from its ends.
        reach = min(max(len(records) // 50, 1), (len(x) - 1) // 2)
        windows = np.lib.stride_tricks.sliding_window_view
        floor = windows(bottom, 2 * reach + 1).max(axis=1)
        ceiling = windows(top, 2 * reach + 1).min(axis=1)
        at = int((ceiling - floor).argmax())
        place = (ceiling[at] - floor[at], x[at + reach], (ceiling[at] + floor[at]) / 2)
        widest[key] = max(place, widest.get(key, place))
    ax.add_collection(
        PolyCollection(shapes, facecolors=colours, edgecolors=colours, linewidths=0.3)
    )
    if len(widest) > len(style.SPECIES):  # neighbours may then have the same colour
        outlines = [*floors.values(), *roofs.values()]
        ax.add_collection(LineCollection(outlines, colors="white", linewidths=0.3))
    ends = {records[0].generation: "left", records[-1].generation: "right"} if records[1:] else {}
    for key in sorted(widest, key=widest.__getitem__, reverse=True)[:_MAX_LABELS]:
        room, middle, y = widest[key]
        if room >= _LABELLED_HEIGHT:
            ink = style.ink_on(style.species_colour(key))
            side = ends.get(int(middle), "center")
            ax.text(middle, y, f" {key} ", ha=side, va="center", size=7, color=ink, clip_on=True)
    ax.set_ylim(0, 1)
    ax.yaxis.set_major_formatter(PercentFormatter(1))
