"""Place a lineage chart's boxes and links, in points, with y growing downwards.

Generations fix the rows and the main line is one straight column, so no graph layout is needed:
that is instant at any size, and the same under every version of Graphviz.
"""

from __future__ import annotations

import statistics
from collections import defaultdict

from neat_k2.draw.heredity.lineage_plan import ChartPlan, GroupBox, Link

Point = tuple[float, float]

BOX_WIDTH, BOX_HEIGHT = 62, 26
COLUMN, ROW = 72, 52
ARROW = 5
_GUTTER = 20  # left of the main line, for links from further up it


def place_boxes(plan: ChartPlan) -> dict[int | GroupBox, Point]:
    """The middle of each box. The main line is at x = 0, and the rest lie to its left."""
    parents = defaultdict(list)
    for link in plan.links:
        parents[link.child].append(link.parent)
    places: dict[int | GroupBox, Point] = {}

    line = set(plan.family.line)
    mates = {link.parent for link in plan.links if link.child in line}

    def order(key: int) -> tuple[bool, float]:
        """Mates stay next to the main line; others go under their parents, so few links cross."""
        columns = [-places[parent][0] for parent in parents[key]]
        return (False, 0.0) if key in mates else (True, statistics.fmean(columns or [0.0]))

    for number, row in enumerate(plan.rows):
        if row.line:
            places[GroupBox("fold", number) if row.folded else row.line[0]] = (0, number * ROW)
        beside: list[int | GroupBox] = [*sorted(row.beside, key=order)]
        if row.more_parents:
            beside.append(GroupBox("more", number))
        for column, box in enumerate(beside, 1):
            places[box] = (-column * COLUMN - _GUTTER, number * ROW)
    return places


def route(link: Link, places: dict[int | GroupBox, Point]) -> tuple[list[Point], Point]:
    """A link's Bézier control points, which stop short for the arrowhead, and its label's place."""
    (x0, y0), (x1, y1) = places[link.parent], places[link.child]
    # Links from further away land further from the middle, so arrowheads do not pile up.
    columns = (x0 - x1) / COLUMN
    landing = x1 + (BOX_WIDTH / 2) * columns / (abs(columns) + 1.5)
    if columns == 0 and not link.main and y1 - y0 > ROW:
        landing -= BOX_WIDTH / 7
    start = x0, y0 + BOX_HEIGHT / 2
    end = landing, y1 - BOX_HEIGHT / 2 - ARROW - (4 if link.main else 2)
    if x1 == 0 and columns < -2 and y1 - y0 <= ROW:
        # Dip under the labels of the nearer parents.
        points = [start, (x0, end[1] + 4), (end[0], start[1] + 6), end]
    elif link.main or y1 - y0 <= ROW:
        points = [start, *_bend(start, end)]
    else:
        # Past other rows, a link keeps to the lane between two columns.
        side = 1 if x1 > x0 else -1
        start = (x0 + side * BOX_WIDTH / 2, y0 + BOX_HEIGHT / 4)
        lane = x0 + side * COLUMN / 2
        top, bottom = (lane, y0 + BOX_HEIGHT / 2 + 4), (lane, y1 - ROW + BOX_HEIGHT / 2)
        corner = (lane, start[1])
        points = [start, corner, corner, top, *_bend(top, bottom), *_bend(bottom, end)]
        return points, (lane + side * 11, bottom[1] - 4) if x0 == 0 else (lane - 9, bottom[1] + 6)
    if link.main:
        return points, (x1 + 16, y1 - ROW / 2 + 5)
    return points, (x0 - 12, start[1] + 5)


def _bend(start: Point, end: Point) -> list[Point]:
    middle = (start[1] + end[1]) / 2
    return [(start[0], middle), (end[0], middle), end]
