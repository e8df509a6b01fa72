"""Center networks through time: those of a family tree, and those of a winner's clusters."""

from __future__ import annotations

import bisect
import math
import textwrap
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure

from neat_k2.draw import style
from neat_k2.draw.figure import new_figure, styled
from neat_k2.draw.heredity.family import Family, GenomeOrKey, find_family
from neat_k2.draw.networks.diagram import NodeNames
from neat_k2.draw.networks.network_panels import draw_panels
from neat_k2.draw.networks.panel_maps import TILES_WIDTH
from neat_k2.draw.progress import progress
from neat_k2.draw.run_source import RunSource, opened
from neat_k2.draw.timelines import evenly, fitness_timeline, plottable
from neat_k2.encoding.kinds import Config, Genome, is_k2
from neat_k2.errors import DrawError, LimitError
from neat_k2.history.facts import GenomeInfo
from neat_k2.measures import center, clusters
from neat_k2.runs.run import Run

MAX_PANELS = 60
_COLUMNS = 6
_PANEL_WIDTH, _PANEL_HEIGHT = 1.75, 1.9
_TILES_MARGIN = 0.35  # inches, for a title and a scale
_COMPARED_WEIGHTS = 1e8  # pairs of genomes times their size, past which a generation is sampled
_FEWEST_CLUSTERED = 32
# Fewer clusters mix unlike networks, whose weights then average out.
_CLUSTERS = 8
_RARE = 0.1


def tree_centers(
    run: RunSource,
    key: GenomeOrKey = None,
    view: str = "ancestors",
    *,
    generations: int | None = None,
    panels: int = 12,
    node_names: NodeNames = None,
    input_shape: tuple[int, ...] | None = None,
) -> Figure:
    """The center network of each generation of a family tree, which is chosen as for `lineage`.

    A tree of more than `panels` generations shows that many, evenly spaced.
    """
    _check(panels)
    with opened(run, key) as source, styled():
        family = find_family(source, key, view, generations)
        born = defaultdict(set)
        for info in family.infos.values():
            born[info.birth].add(info.key)
        chosen = evenly(sorted(born), panels)
        centers = [source.tree_centers(born[g])[g] for g in progress(chosen, "Finding centers")]
        titles = []
        for generation in chosen:
            leader = next(key for key in source.members(generation) if key in born[generation])
            best = source.fitnesses(leader)[generation]
            count = style.counted(len(born[generation]), "genome")
            titles.append(f"generation {generation}\n{count}, best {style.fitness(best)}")
        relatives = "relatives" if view == "both" else view
        some = f"{len(chosen)} of {len(born):,} generations" if len(chosen) < len(born) else ""
        title = f"The center of genome {family.focus}'s {relatives} in {some or 'each generation'}"
        figure = _page(title, len(chosen), 0.8)
        _fill(figure, centers, titles, source, node_names, input_shape)
        return figure


def strip(
    run: RunSource,
    key: GenomeOrKey = None,
    *,
    panels: int = 6,
    by: str = "weights",
    node_names: NodeNames = None,
    input_shape: tuple[int, ...] | None = None,
) -> Figure:
    """From founder to winner: the center of the cluster that its main line was in, at each stage.

    The stages are spread over both time and fitness. Clusters are found in weight space, or with
    `by="species"` are the species. `key` is a genome or its key, by default the champion.
    """
    _check(panels)
    with opened(run, key) as source, styled():
        family = find_family(source, key)
        stages, centers, sizes = zip(*stage_centers(source, family, panels, by), strict=True)
        group = "species" if by == "species" else "cluster"
        titles = [
            f"{number}. generation {info.birth}\n{group} of {size:,}"
            for number, (info, size) in enumerate(zip(stages, sizes, strict=True), 1)
        ]
        title = f"From founder to genome {family.focus}: the centers of its ancestors' clusters"
        figure = _page(title, len(stages), 2.6)
        parts = figure.add_gridspec(2, height_ratios=_strip_heights(figure))
        above, below = figure.add_subfigure(parts[0]), figure.add_subfigure(parts[1])
        _draw_line(above.add_subplot(), source, family, [info.key for info in stages])
        _fill(below, centers, titles, source, node_names, input_shape)
        parts.set_height_ratios(_strip_heights(figure))
        return figure


def stage_centers(
    run: Run, family: Family, count: int = 6, by: str = "weights"
) -> list[tuple[GenomeInfo, Genome, int]]:
    """For each stage of the main line: the ancestor, and its cluster's center and size."""
    if by not in ("weights", "species"):
        raise DrawError(f"Clusters are by 'weights' or by 'species', not by {by!r}.")
    stages = []
    for key in progress(family.stages(count), "Clustering"):
        cluster = _cluster_of(run, key, family.infos[key].birth, by)
        stages.append((family.infos[key], center(cluster, run.config), len(cluster)))
    return stages


def _strip_heights(figure: Figure) -> tuple[float, float]:
    return 1.9, figure.get_figheight() - 2.2


def _check(panels: int) -> None:
    if not 1 <= panels <= MAX_PANELS:
        raise LimitError(f"A figure holds 1 to {MAX_PANELS} networks, not {panels}.")


def _cluster_of(run: Run, key: int, generation: int, by: str) -> list[Genome]:
    """The genomes of a generation that are in one cluster with `key`."""
    members = run.members(generation)
    if by == "species":
        species = run.species_of(generation)
        return list(run.genomes(k for k in members if species[k] == species[key]).values())
    most = max(_FEWEST_CLUSTERED, int((_COMPARED_WEIGHTS / (run.info(key).weights + 100)) ** 0.5))
    genomes = run.genomes(sorted({key, *evenly(members, most)}))
    count = max(1, min(_CLUSTERS, len(genomes) // 4))
    groups = clusters(list(genomes.values()), run.config, count).values()
    return next(group for group in groups if any(genome.key == key for genome in group))


def _draw_line(ax: Axes, run: Run, family: Family, stages: list[int]) -> None:
    """The main line's fitness against the population's, with each stage numbered."""
    line = [family.infos[key] for key in family.line]
    records = run.generations
    end = bisect.bisect_right([record.generation for record in records], line[-1].birth)
    fitness_timeline(ax, records[:end], spread=False)
    births = [info.birth for info in line]
    fitnesses = plottable([run.fitnesses(info.key)[info.birth] for info in line])
    look: dict[str, Any] = {"color": style.INK, "lw": 1, "zorder": 4}
    ax.step(births, fitnesses, where="post", label="main line", **look)
    badge = {"boxstyle": "circle,pad=0.2", "facecolor": style.HIGHLIGHT, "edgecolor": "white"}
    for number, key in enumerate(stages, 1):
        place = (family.infos[key].birth, fitnesses[family.line.index(key)])
        ax.annotate(str(number), place, ha="center", va="center", size=7.5, bbox=badge, zorder=5)
    ax.margins(x=0.02, y=0.12)
    ax.set(xlabel="generation", ylabel="fitness")
    ax.legend(loc="center left", bbox_to_anchor=(1, 0.5))


def drop_rare(center: Any, config: Config) -> int:
    """Remove and count the connections of a direct center that few of its genomes have."""
    if is_k2(center):
        return 0
    rare = [edge for edge, fraction in center.prevalence.items() if fraction < _RARE]
    for edge in rare:
        del center.connections[edge]
    if rare:
        wired = set(config.genome_config.output_keys).union(*center.connections)
        center.nodes = {key: node for key, node in center.nodes.items() if key in wired}
    return len(rare)


def _grid(count: int) -> tuple[int, int]:
    rows = math.ceil(count / _COLUMNS)
    return rows, math.ceil(count / rows)


def _page(title: str, count: int, extra_height: float) -> Figure:
    rows, columns = _grid(count)
    figure = new_figure(max(6.5, columns * _PANEL_WIDTH), rows * _PANEL_HEIGHT + extra_height)
    figure.suptitle(title, x=0.01, ha="left")
    return figure


def _fill(
    figure: Figure | SubFigure,
    genomes: Sequence[Genome],
    titles: list[str],
    run: Run,
    names: NodeNames,
    input_shape: tuple[int, ...] | None,
) -> None:
    grid = figure.add_gridspec(*_grid(len(genomes)))
    axes = [figure.add_subplot(grid[place]) for place in range(len(genomes))]
    rare = sum(drop_rare(genome, run.config) for genome in genomes)
    names = run.node_names if names is None else names
    caption = draw_panels(genomes, run.config, axes, names, rare, input_shape)
    for ax, title in zip(axes, titles, strict=True):
        ax.set_title(title, loc="center", size=8)
    if axes[0].get_aspect() != "auto":  # tiles keep their shape, so the sheet grows to fit them
        sheet: Any = figure.figure
        growth = TILES_WIDTH * min(axes[0].get_data_ratio(), 3) + _TILES_MARGIN - _PANEL_HEIGHT
        sheet.set_figheight(sheet.get_figheight() + grid.nrows * growth)
    letters = int(figure.bbox.width / figure.dpi * 16)
    figure.supxlabel(textwrap.fill(caption, letters), x=0.01, ha="left", size=8, color=style.MUTED)
