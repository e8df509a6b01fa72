"""The population's map in weight space, still and animated."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LinearSegmentedColormap, Normalize, to_rgba_array
from matplotlib.lines import Line2D
from matplotlib.markers import MarkerStyle
from matplotlib.ticker import MaxNLocator

from neat_k2.draw import style
from neat_k2.draw.evolution.population_projection import MapGeneration, Projection, project
from neat_k2.draw.figure import Animation, axes_or_new, laid_out_once, styled
from neat_k2.draw.run_source import RunSource, opened
from neat_k2.draw.timelines import evenly, plottable
from neat_k2.encoding.genes import Floats
from neat_k2.errors import DrawError

COLOURINGS = ("generation", "fitness", "species")
_TIME_MAP = LinearSegmentedColormap.from_list(
    "time", ["#cfe6f3", "#56b4e9", style.POSITIVE, "#00304f"]
)
_MARKERS = [MarkerStyle(shape) for shape in "o^svDP"]
_LISTED_SPECIES = 18
_FRAME_MILLISECONDS = 250


@styled()
def population_map(
    run: RunSource,
    ax: Axes | None = None,
    *,
    color: str = "fitness",
    snapshots: int | None = None,
    sample: int | None = None,
) -> Axes:
    """The run's genomes on the two principal axes of weight space, with the path of their center.

    `color` is "fitness", "generation" or "species". The map shows about `sample` genomes from at
    most `snapshots` evenly spaced generations: by default 2,000 from 40, or fewer large ones.
    """
    chart = _Map(run, ax, color, snapshots, sample)
    shown = chart.snapshots
    count = sum(len(snapshot.points) for snapshot in shown)
    chart.show_dots(slice(None), np.clip(500 / count**0.5, 9, 30))
    chart.show_paths(len(shown))
    chart.label_path()
    span = f"generations {shown[0].generation} to {shown[-1].generation}"
    chart.ax.set_title(f"The population in weight space: {count:,} genomes from {span}")
    return chart.ax


@styled()
def population_animation(
    run: RunSource,
    *,
    color: str = "species",
    snapshots: int | None = None,
    sample: int | None = None,
) -> Animation:
    """`population_map` a generation at a time, on fixed axes. Save it as .gif or .html."""
    chart = _Map(run, None, color, snapshots, sample)
    trail = chart.ax.scatter([], [], s=6, color=style.FAINT, alpha=0.5, lw=0, zorder=1)
    title = chart.ax.set_title("The population in weight space")

    def show(frame: int) -> tuple[()]:
        snapshot = chart.snapshots[frame]
        trail.set_offsets(np.concatenate([each.points for each in chart.snapshots[: frame + 1]]))
        chart.show_dots(slice(frame, frame + 1), 24)
        chart.show_paths(frame + 1)
        title.set_text(f"The population in weight space: generation {snapshot.generation}")
        return ()

    figure = laid_out_once(chart.ax.figure)
    chart.ax.autoscale()
    return Animation(figure, show, len(chart.snapshots), interval=_FRAME_MILLISECONDS)


class _Map:
    """The axes, legend and empty marks of a map."""

    def __init__(
        self, run: RunSource, ax: Axes | None, color: str, snapshots: int | None, sample: int | None
    ) -> None:
        if color not in COLOURINGS:
            raise DrawError(
                f"A map's color is 'fitness', 'generation' or 'species', not {color!r}."
            )
        with opened(run) as source:
            self.projection: Projection = project(source, snapshots, sample)
            self.minimises = source.setup.minimises
        self.snapshots = self.projection.generations
        self.ax = ax = axes_or_new(ax, 7.2, 5.6)
        self.dots = ax.scatter([], [], lw=0, alpha=0.85, zorder=2)
        self.by_species = color == "species"
        (self.path,) = ax.plot(
            [], [], "o-", color=style.INK, lw=1.3, ms=2.5, zorder=4, label="center's path"
        )
        (self.line,) = ax.plot([], [], color=style.NEGATIVE, lw=1, zorder=3, label="main line")
        best = f"champion (#{self.projection.champion_key})"
        (self.star,) = ax.plot(
            [], [], "*", color=style.NEGATIVE, mec="white", mew=0.6, ms=14, zorder=7, label=best
        )
        handles = [self.path, self.line, self.star]
        if self.by_species:
            self.colours = [
                to_rgba_array([style.species_colour(key) for key in snapshot.species])
                for snapshot in self.snapshots
            ]
            ax.add_artist(self._species_legend()).set_clip_on(False)
        else:
            self.colours = self._colour_bar(color)
        ax.legend(handles=handles, loc="upper center", bbox_to_anchor=(0.5, -0.1), ncols=3)
        for snapshot in self.snapshots:
            ax.update_datalim([*snapshot.points, snapshot.center, *_ancestors([snapshot])])
        ax.set_aspect("equal", adjustable="datalim")
        ax.margins(0.08)
        first, second = self.projection.explained
        ax.set_xlabel(f"first principal axis ({first:.0%} of the variance)")
        ax.set_ylabel(f"second principal axis ({second:.0%})")

    def show_dots(self, part: slice, size: float) -> None:
        """The genomes of these snapshots."""
        shown = self.snapshots[part]
        self.dots.set_offsets(np.concatenate([snapshot.points for snapshot in shown]))
        self.dots.set(facecolor=np.concatenate(self.colours[part]), sizes=[size])
        if self.by_species:
            markers = [_marker(key) for snapshot in shown for key in snapshot.species]
            self.dots.set_paths([m.get_path().transformed(m.get_transform()) for m in markers])

    def show_paths(self, count: int) -> None:
        """The center's path and the main line through the first `count` snapshots."""
        shown = self.snapshots[:count]
        self.path.set_data(*np.array([snapshot.center for snapshot in shown]).T)
        line = _ancestors(shown)
        self.line.set_data(*line.T)
        born = shown[-1].generation >= self.projection.champion_birth
        self.star.set_data(*(line[-1:] if born else line[:0]).T)

    def label_path(self) -> None:
        """Name the generation at the path's ends, and wherever else there is room."""
        middle = np.mean([snapshot.center for snapshot in self.snapshots], axis=0)
        reach = 0.08 * (max(self.ax.dataLim.size) or 1.0)
        taken: list[Floats] = []
        for snapshot in [self.snapshots[-1], *evenly(self.snapshots[:-1], 5)]:
            # Labels stand off from the path, which is often a tight knot.
            angle = np.arctan2(*(snapshot.center - middle)[::-1])
            outwards = np.array([np.cos(angle), np.sin(angle)])
            place = snapshot.center + reach * outwards
            if any(np.linalg.norm(place - other) < reach for other in taken):
                continue
            taken.append(place)
            self.ax.annotate(
                f"gen {snapshot.generation}",
                tuple(snapshot.center),
                xytext=tuple(28 * outwards),
                textcoords="offset points",
                ha="center",
                va="center",
                size=7.5,
                zorder=6,
                bbox={"boxstyle": "round,pad=0.2", "fc": "white", "ec": style.FAINT, "lw": 0.5},
                arrowprops={"arrowstyle": "-", "color": style.MUTED, "lw": 0.6, "shrinkB": 0},
            )

    def _colour_bar(self, color: str) -> list[Floats]:
        colours: Any = _TIME_MAP
        if color == "fitness":
            values = [plottable(s.fitness) for s in self.snapshots]
            colours = style.FITNESS_MAP.reversed() if self.minimises else style.FITNESS_MAP
        else:
            values = [np.full(len(s.points), float(s.generation)) for s in self.snapshots]
        joined = np.concatenate(values)
        finite = joined[np.isfinite(joined)]
        # The worst few would otherwise take most of the colours.
        ends = (0, 100) if color == "generation" else (0, 95) if self.minimises else (5, 100)
        scale = ScalarMappable(
            Normalize(*np.percentile(finite if len(finite) else [0], ends)), colours
        )
        extend = "neither" if color == "generation" else "max" if self.minimises else "min"
        bar = self.ax.figure.colorbar(scale, ax=self.ax, label=color, shrink=0.7, extend=extend)
        bar.locator = MaxNLocator(6, steps=(1, 2, 5, 10), integer=color == "generation")
        return [scale.to_rgba(each) for each in values]

    def _species_legend(self) -> Any:
        counts = Counter(key for snapshot in self.snapshots for key in snapshot.species)
        listed = sorted(key for key, _ in counts.most_common(_LISTED_SPECIES) if key is not None)
        handles = [
            Line2D([], [], marker=_marker(key), ls="", ms=5, color=style.species_colour(key))
            for key in listed
        ]
        title = "species" if len(listed) == len(counts) else f"largest of\n{len(counts)} species"
        names = list(map(str, listed))
        return self.ax.legend(handles, names, title=title, loc="upper left", bbox_to_anchor=(1, 1))


def _marker(species: int | None) -> MarkerStyle:
    """A new shape each time that the species' colours start again."""
    return _MARKERS[((species or 1) - 1) // len(style.SPECIES) % len(_MARKERS)]


def _ancestors(snapshots: Sequence[MapGeneration]) -> Floats:
    places = [snapshot.ancestor for snapshot in snapshots if snapshot.ancestor is not None]
    return np.array(places).reshape(-1, 2)
