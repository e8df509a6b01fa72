"""A genome's report card: its scores on named tests, among those of its peers."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from neat_k2.draw import style
from neat_k2.draw.figure import axes_or_new, styled
from neat_k2.draw.networks.diagram import title_of
from neat_k2.encoding.kinds import Genome
from neat_k2.errors import DrawError, LimitError

MAX_TESTS = 100
_MAX_PEER_MARKS = 200
_MAX_NAME_LENGTH = 40


@styled()
def report_card(
    genome: Genome,
    ax: Axes | None = None,
    *,
    scores: Mapping[str, float] | None = None,
    peers: Iterable[Genome | Mapping[str, float]] = (),
) -> Axes:
    """A bar for each named test, from `scores` or else from `neat_k2.score(genome, ...)`.

    `peers`, genomes or their score mappings, are marked beside each bar. Tests have their own
    units, so rows whose sizes differ more than twentyfold each get their own scale.
    """
    scores = _scores_of(genome) if scores is None else scores
    if not scores:
        raise DrawError(
            "This genome has no test scores. Attach them in the fitness function, "
            "with neat_k2.score(genome, name=value)."
        )
    if len(scores) > MAX_TESTS:
        raise LimitError(f"A report card holds {MAX_TESTS} tests, not {len(scores):,}. Pass fewer.")
    others = [_scores_of(peer) for peer in peers]
    own = [_figure(name, value) for name, value in scores.items()]
    fields = [np.array([_figure(name, s[name]) for s in others if name in s]) for name in scores]
    fields = [np.sort(field[np.isfinite(field)]) for field in fields]
    sizes = [
        style.largest(np.append(field, value)) for field, value in zip(fields, own, strict=True)
    ]
    one_scale = max(sizes) <= 20 * min(sizes)
    compared = any(map(len, fields))

    ax = axes_or_new(ax, 6.0, 1.2 + 0.3 * len(own) + 0.3 * compared)
    for row, (value, field, size) in enumerate(zip(own, fields, sizes, strict=True)):
        unit = 1.0 if one_scale else size
        length = value / unit if math.isfinite(value) else 0.0
        ax.barh(row - 0.12 * compared, length, 0.45, color=style.sign_colour(value))
        if len(field):
            marks = field[:: math.ceil(len(field) / _MAX_PEER_MARKS)] / unit
            ax.vlines(marks, row + 0.16, row + 0.38, color=style.MUTED, alpha=0.3, linewidth=0.8)
            ax.plot(np.median(field / unit), row + 0.27, "o", color=style.INK, markersize=3.5)
        place = ax.get_yaxis_transform()
        ax.text(1.02, row, style.number(value), transform=place, va="center", weight="bold")
    names = [style.plot_text(style.shortened(name, _MAX_NAME_LENGTH)) for name in scores]
    ax.set_yticks(range(len(own)), names, size=9, color=style.INK)
    ax.set(ylim=(len(own) - 0.4, -0.6), title=title_of(genome), xlabel="score")
    ax.tick_params(axis="y", length=0)
    ax.spines["left"].set_visible(False)
    ax.axvline(0, color=style.MUTED, linewidth=0.6)
    if not one_scale:
        ax.set(xticks=[0], xlabel="each test on its own scale")
    if compared:
        label = style.counted(len(others), "peer")
        handles = [
            Line2D([], [], ls="", marker="|", color=style.MUTED, label=label),
            Line2D([], [], ls="", marker="o", ms=3.5, color=style.INK, label="median"),
        ]
        spacing: dict[str, Any] = {"handletextpad": 0.1, "columnspacing": 0.8, "borderpad": 0}
        ax.legend(handles=handles, loc="lower right", bbox_to_anchor=(1, 1), ncols=2, **spacing)
    return ax


def _scores_of(holder: object) -> Mapping[str, float]:
    return holder if isinstance(holder, Mapping) else getattr(holder, "scores", None) or {}


def _figure(name: str, value: Any) -> float:
    try:
        return math.nan if value is None else float(value)
    except (TypeError, ValueError):
        raise DrawError(f"The score {name!r} must be a number, not {value!r}.") from None
