"""A genome's family tree, as a Graphviz graph that fits a page."""

from __future__ import annotations

import math

from neat_k2.draw import labels, style
from neat_k2.draw.graph import Graph, new_graph
from neat_k2.draw.heredity import lineage_labels as wording
from neat_k2.draw.heredity import lineage_layout as layout
from neat_k2.draw.heredity.family import GenomeOrKey, find_family
from neat_k2.draw.heredity.lineage_layout import ARROW, BOX_HEIGHT, BOX_WIDTH, COLUMN, ROW, Point
from neat_k2.draw.heredity.lineage_plan import (
    ChartPlan,
    ChartRow,
    GroupBox,
    Link,
    plan_summary,
    plan_whole,
)
from neat_k2.draw.progress import progress
from neat_k2.draw.run_source import RunSource, opened
from neat_k2.runs.run import Run

_NOTE_WIDTH = 160
_MARGIN_COLUMN = 48
_MAX_INCHES = 60  # a larger chart is scaled down, so that its PNG fits in memory


def lineage(
    run: RunSource,
    key: GenomeOrKey = None,
    view: str = "ancestors",
    *,
    generations: int | None = None,
    rows: int = 12,
    width: int = 3,
    full: bool = False,
) -> Graph:
    """The "ancestors" or "descendants" of a genome, or "both".

        draw.save(draw.lineage("xor.k2run"), "lineage.svg")

    `key` is a genome or its key: by default the champion, or for descendants the founder of its
    main line. `generations` limits how far its relatives are from it. The chart folds the main line
    into `rows` rows with `width` boxes beside it, and counts the rest; `full=True` draws them all.
    """
    with opened(run, key) as source:
        family = find_family(source, key, view, generations)
        plan = plan_whole(family) if full else plan_summary(family, rows, width)
        return _Chart(source, plan, full).graph


def _notes(run: Run, plan: ChartPlan, scale: wording.FitnessScale) -> dict[int, list[str]]:
    """Lines of text for each drawn genome of the main line: what it gained, and what changed."""
    family = plan.family
    gains, notable = family.gains(), set(family.notable_gains())
    single = {row.line[0] for row in plan.rows if len(row.line) == 1}
    notes = {}
    for index, key in enumerate(progress(family.line, "Comparing genomes")):
        if key not in single:
            continue
        if index == 0:
            origin = "" if family.infos[key].parents else wording.origin(key, run.setup)
            notes[key] = [labels.note(origin, 9)]
            continue
        summary = style.typeset(run.changes(key, family.line[index - 1]).summary(4))
        summary = ", ".join(part.replace(" ", "\N{NO-BREAK SPACE}") for part in summary.split(", "))
        notes[key] = wording.wrapped(
            summary, _NOTE_WIDTH, style.INK if key in notable else style.MUTED
        )
        if key in gains:
            words = scale.gain(gains[key], family.infos[key].fitness)
            notes[key].insert(0, labels.text(words, 9, style.GAINED, bold=key in notable))
    return notes


class _Chart:
    """Builds the `graph`. Places are in points, as lineage_layout.py gives them."""

    def __init__(self, run: Run, plan: ChartPlan, full: bool) -> None:
        self.plan, self.scale, self.full = plan, wording.FitnessScale(plan), full
        self.notes = _notes(run, plan, self.scale)
        self.estimates = run.estimates(plan.drawn) if run.noise else {}
        self.places = layout.place_boxes(plan)
        leftmost = min(-COLUMN, *(x for x, _ in self.places.values()))
        self.left = leftmost - COLUMN / 2 - _MARGIN_COLUMN * (2 if plan.left_out else 1)
        self.right = COLUMN / 2 + 4 + _NOTE_WIDTH
        # "nop2" draws nodes and edges at the places that they are given.
        self.graph = new_graph(
            "lineage", layout="nop2", outputorder="edgesfirst", size=str(_MAX_INCHES), tooltip=" "
        )
        self.graph.node_attr.update(shape="box", fixedsize="shape", margin="0", tooltip=" ")
        self.graph.edge_attr.update(arrowsize=str(ARROW / 10), fontsize="7.5")
        self._texts = 0
        self._labelled: set[Point] = set()
        for number in range(len(plan.rows) + 1):  # first, to lie under everything else
            self._rule((number - 0.5) * ROW)
        self._add_heading(wording.heading(plan, self.estimates, run.setup))
        for number, row in enumerate(plan.rows):
            self._add_row(number, row)
        for link in sorted(plan.links, key=lambda link: link.main):
            self._add_link(link)
        self._add_legend()

    def _add_heading(self, heading: list[str]) -> None:
        self._text(heading, self.left, -ROW - 6 - 5 * len(heading), self.right - self.left)
        titles = ["generation", "left out"][: 2 if self.plan.left_out else 1]
        for column, title in enumerate(titles):
            self._margin(title, column, -ROW / 2 - 8, style.MUTED)
        self._text([labels.note("main line", 9)], -COLUMN / 2, -ROW / 2 - 8, COLUMN, "CENTER")
        self._note([labels.note("what changed from its parent", 9)], -ROW / 2 - 8)

    def _add_row(self, number: int, row: ChartRow) -> None:
        y = number * ROW
        self._margin(wording.span(row.first, row.last), 0, y, style.INK)
        if row.left_out:
            self._margin(f"{row.left_out:,}", 1, y, style.MUTED)
        if row.folded:
            self._add_fold(GroupBox("fold", number), row.line)
        elif row.line:
            self._add_genome(row.line[0], main=True)
            self._note(self.notes[row.line[0]], y)
        for key in row.beside:
            self._add_genome(key, main=False)
        if row.more_parents:
            words = [f"{len(row.more_parents):,} {'more' if row.beside else 'other'}", "parents"]
            self._add_group(GroupBox("more", number), words, row.more_parents)

    def _add_genome(self, key: int, main: bool) -> None:
        info = self.plan.family.infos[key]
        focus = key == self.plan.family.focus
        border = 4 if focus else 2 if main else 0
        self._box(
            _name(key),
            wording.genome_box(info, self.scale),
            self.places[key],
            border,
            color=style.HIGHLIGHT if focus else style.INK if main else "white",
            tooltip=wording.genome_tooltip(info, self.estimates.get(key)),
        )

    def _add_fold(self, fold: GroupBox, keys: list[int]) -> None:
        family = self.plan.family
        self._add_group(fold, [f"{len(keys):,} genomes", "folded"], keys)
        fitnesses = [family.infos[key].fitness for key in keys]
        finite = [fitness for fitness in fitnesses if math.isfinite(fitness)] or [math.nan]
        ends = dict.fromkeys(map(self.scale.text, (min(finite), max(finite))))
        words = f"fitness {' to '.join(ends)}"
        if gains := len(family.gains().keys() & set(keys)):
            words += f", {style.counted(gains, 'gain')}".replace(" g", "\N{NO-BREAK SPACE}g")
        self._note(wording.wrapped(words, _NOTE_WIDTH, style.MUTED), self.places[fold][1])

    def _add_group(self, group: GroupBox, words: list[str], keys: list[int]) -> None:
        self._box(
            _name(group),
            wording.lines([labels.note(line) for line in words], "CENTER"),
            self.places[group],
            0,
            penwidth="1",
            style="rounded,dashed",
            color=style.INK if group.kind == "fold" else style.MUTED,
            tooltip=" ".join(f"#{key}" for key in keys[:100]) + " …" * (len(keys) > 100),
        )

    def _add_link(self, link: Link) -> None:
        points, label_place = layout.route(link, self.places)
        tip = (points[-1][0], points[-1][1] + ARROW)
        share = wording.percent(link.share)
        joins_line = self.places[link.child][0] == 0
        colour = style.INK if link.main else style.MUTED if joins_line else style.FAINT
        labelled = link.main or (joins_line and not self.full)
        while labelled and label_place in self._labelled:
            label_place = (label_place[0], label_place[1] - 8)
        if labelled:
            self._labelled.add(label_place)
        self.graph.edge(
            _name(link.parent),
            _name(link.child),
            pos=f"e,{_point(tip)} {' '.join(map(_point, points))}",
            color=colour,
            penwidth=f"{(1.2 if link.main else 0.4) + 1.4 * link.share:.2f}",
            tooltip=style.dot_tooltip(share),
            **({"label": style.dot_text(share), "lp": _point(label_place)} if labelled else {}),
        )

    def _add_legend(self) -> None:
        y = (len(self.plan.rows) - 0.5) * ROW
        sample = (self.left + BOX_WIDTH / 2 + 2, y + 22)
        self._box("legend", wording.sample_box(), sample, 0, color="white")
        start = self.left + COLUMN
        self._text([wording.fitness_ramp(self.scale)], start, y + 22, 190, "TABLE")
        words = (
            "The stripe is the species (sp.). An arrow's width and percentage are the parent's "
            "share of the child. Green marks a new best on the main line. Genes were added (+), "
            "removed (−) or altered."
        )
        width = self.right - self.left
        self._text(wording.wrapped(words, width, style.MUTED), self.left, y + 54, width)

    def _box(self, name: str, label: str, place: Point, border: float, **attributes: str) -> None:
        size = _inches(BOX_WIDTH + border, BOX_HEIGHT + border)
        attributes = {"penwidth": str(border), **size, **attributes}
        self.graph.node(name, f"<{label}>", pos=_point(place), **attributes)

    def _margin(self, text: str, column: int, y: float, colour: str) -> None:
        left = self.left + column * _MARGIN_COLUMN
        self._text([labels.text(text, 9, colour)], left, y, _MARGIN_COLUMN, "CENTER")

    def _note(self, pieces: list[str], y: float) -> None:
        self._text(pieces, self.right - _NOTE_WIDTH, y, _NOTE_WIDTH)

    def _text(
        self, pieces: list[str], left: float, y: float, width: float, align: str = "LEFT"
    ) -> None:
        content = pieces[0] if align == "TABLE" else wording.lines(pieces, align)
        side = "CENTER" if align == "CENTER" else "LEFT"
        label = f"<{labels.table([[labels.cell(content, width=round(width), align=side)]])}>"
        self._texts += 1
        place = _point((left + width / 2, y))
        self.graph.node(f"text{self._texts}", label, pos=place, shape="plain", fixedsize="false")

    def _rule(self, y: float) -> None:
        ends = [(self.left, y), (self.right, y)]
        names = [f"rule{y:.0f}{side}" for side in "ab"]
        for name, end in zip(names, ends, strict=True):
            self.graph.node(name, "", pos=_point(end), shape="point", style="invis")
        path = " ".join(_point(end) for end in ends for _ in range(2))
        self.graph.edge(*names, pos=path, color=style.PANEL, arrowhead="none", tooltip=" ")


def _name(box: int | GroupBox) -> str:
    return f"{box.kind}{box.row}" if isinstance(box, GroupBox) else f"genome{box}"


def _point(point: Point) -> str:
    return f"{point[0]:.1f},{-point[1]:.1f}"


def _inches(width: float, height: float) -> dict[str, str]:
    return {"width": f"{width / 72:.3f}", "height": f"{height / 72:.3f}"}
