"""Choose what a lineage chart shows, as plain data, and count what it leaves out.

The *main line* follows the parent with the greatest share, from the chosen genome (the *focus*)
back to a founder. Each row of the chart holds one genome of that line, or several *folded* into one
box, and beside it a few relatives that lived in the row's generations.
"""

from __future__ import annotations

import bisect
import itertools
from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from neat_k2.draw.heredity.family import Family
from neat_k2.errors import DrawError, LimitError
from neat_k2.history.facts import GenomeInfo

MAX_GENOMES = 10_000
MAX_LINKS = 50_000
FEWEST_ROWS = 6  # a founder, the focus and its best descendant, two folds, and later descendants
_NOTABLE_SHARE = 0.1


@dataclass
class ChartRow:
    """The generations from `first` to `last`."""

    first: int
    last: int
    line: list[int] = field(default_factory=list)
    """A genome of the main line, or several that are folded together."""
    beside: list[int] = field(default_factory=list)
    more_parents: list[int] = field(default_factory=list)
    """Parents of the next row's main genome that did not fit."""
    left_out: int = 0
    """The relatives born in these generations that are neither drawn nor folded."""

    @property
    def folded(self) -> bool:
        return len(self.line) > 1


class GroupBox(NamedTuple):
    """Genomes that are drawn as one box: a row's "fold" or its "more" parents."""

    kind: str
    row: int


class Link(NamedTuple):
    """Descent from a genome or group to another; `main` if it is on the main line."""

    parent: int | GroupBox
    child: int | GroupBox
    share: float
    main: bool


@dataclass(frozen=True)
class ChartPlan:
    """A chart's rows and links. Every relative is drawn, folded or left out."""

    family: Family
    rows: list[ChartRow]
    links: list[Link]

    @property
    def drawn(self) -> list[int]:
        """The genomes with a box of their own."""
        return [key for row in self.rows for key in row.beside + ([] if row.folded else row.line)]

    @property
    def folded(self) -> int:
        return sum(len(row.line) for row in self.rows if row.folded)

    @property
    def left_out(self) -> int:
        return sum(row.left_out for row in self.rows)


def plan_summary(family: Family, rows: int, width: int) -> ChartPlan:
    """The story in at most `rows` rows, with at most `width` boxes beside the main line."""
    if rows < FEWEST_ROWS or width < 1:
        raise DrawError(f"A lineage chart needs at least {FEWEST_ROWS} rows and a width of 1.")
    if rows * (width + 1) > MAX_GENOMES:
        raise LimitError(
            f"A lineage chart holds up to {MAX_GENOMES:,} genomes. Lower its rows or width."
        )
    last_birth = max(info.birth for info in family.infos.values())
    goes_on = last_birth > family.infos[family.line[-1]].birth
    table = _line_rows(family, _fold(family, rows - goes_on))
    table += _later_rows(table[-1].last + 1, last_birth, rows - len(table))
    if not any(row.folded for row in table):
        _split_crowded(family, table, rows)
    born: list[list[int]] = [[] for _ in table]
    lasts = [row.last for row in table]
    for key, info in family.infos.items():
        born[bisect.bisect_left(lasts, info.birth)].append(key)
    _add_mates(family, table, width)
    _add_forebears(family, table, width)
    _add_offspring(family, table, born, width)
    placed = {key for row in table for key in row.line + row.beside}
    for row, keys in zip(table, born, strict=True):
        row.left_out = len(set(keys) - placed)
    return ChartPlan(family, table, _links(family, table, _NOTABLE_SHARE))


def plan_whole(family: Family) -> ChartPlan:
    """Every relative, in the row of its birth."""
    infos = family.infos
    links = sum(parent in infos for info in infos.values() for parent in info.parents)
    if len(infos) > MAX_GENOMES or links > MAX_LINKS:
        raise LimitError(
            f"This family has {len(infos):,} genomes and {links:,} links; a full chart holds up to "
            f"{MAX_GENOMES:,} and {MAX_LINKS:,}. Limit its generations, or draw the summary."
        )

    def place(info: GenomeInfo) -> tuple[int, bool]:
        """In a run that began from given genomes, their children are of the same generation."""
        return info.birth, any(infos[p].birth == info.birth for p in info.parents if p in infos)

    rows = {at: ChartRow(at[0], at[0]) for at in sorted(set(map(place, infos.values())))}
    line = set(family.line)
    for key, info in infos.items():
        (rows[place(info)].line if key in line else rows[place(info)].beside).append(key)
    return ChartPlan(family, list(rows.values()), _links(family, list(rows.values()), 0.0))


def _fold(family: Family, rows: int) -> list[list[int]]:
    """Cut the main line into at most `rows` stretches, with its milestones alone in theirs."""
    line = family.line
    if len(line) <= rows:
        return [[key] for key in line]
    index = {key: i for i, key in enumerate(line)}
    cuts = {0, len(line)}
    for key in family.milestones():
        more = cuts | {index[key], index[key] + 1}
        if len(more) - 1 > rows:
            break
        cuts = more
    return [line[start:stop] for start, stop in itertools.pairwise(sorted(cuts))]


def _line_rows(family: Family, stretches: list[list[int]]) -> list[ChartRow]:
    """An ancestor's row runs on until it breeds; a descendant's starts after its parent's birth."""
    rows = [ChartRow(family.infos[s[0]].birth, family.infos[s[-1]].birth, s) for s in stretches]
    for above, below in itertools.pairwise(rows):
        if below.first <= family.infos[family.focus].birth:
            above.last = max(above.last, below.first - 1)
        else:
            below.first = min(below.first, above.last + 1)
    return rows


def _later_rows(first: int, last: int, most: int) -> list[ChartRow]:
    """A row for each generation from `first`, as far as they fit, and one for all the rest."""
    rows = [ChartRow(generation, generation) for generation in range(first, last + 1)[:most]]
    if rows:
        rows[-1].last = last
    return rows


def _split_crowded(family: Family, rows: list[ChartRow], most: int) -> None:
    """Spend any spare rows on halving those in which most relatives were born."""
    births = sorted(info.birth for info in family.infos.values())

    def born_in(row: ChartRow) -> range:
        return range(bisect.bisect_left(births, row.first), bisect.bisect_right(births, row.last))

    def crowd(row: ChartRow) -> int:
        born = born_in(row)
        return 0 if row.folded or not born or births[born[0]] == births[born[-1]] else len(born)

    while len(rows) < most and crowd(row := max(rows, key=crowd)):
        born = born_in(row)
        middle = (births[born[0]] + births[born[-1]]) // 2
        halves = [ChartRow(row.first, middle), ChartRow(middle + 1, row.last)]
        if row.line:
            halves[family.infos[row.line[0]].birth > middle].line = row.line
        index = rows.index(row)
        rows[index : index + 1] = halves


def _add_mates(family: Family, rows: list[ChartRow], width: int) -> None:
    """Put the other parents of each genome down to the focus in the row above it."""
    placed = set(family.line)
    for above, row in itertools.pairwise(rows):
        if row.first > family.infos[family.focus].birth or len(row.line) != 1:
            continue
        shares = family.infos[row.line[0]].shares
        mates = sorted(set(shares) - placed, key=lambda key: (-shares[key], key))
        room = width if len(mates) <= width else width - 1
        above.beside, above.more_parents = mates[:room], mates[room:]
        placed.update(above.beside)


def _add_forebears(family: Family, rows: list[ChartRow], width: int) -> None:
    """Where there is room, add the parents of those mates, and theirs, in the rows just above."""
    placed = {key for row in rows for key in row.line + row.beside + row.more_parents}
    for index in reversed(range(len(rows))):
        shares = [pair for key in rows[index].beside for pair in family.infos[key].shares.items()]
        for parent, share in sorted(shares, key=lambda pair: -pair[1]):
            if parent in placed or parent not in family.infos or share < _NOTABLE_SHARE:
                continue
            info = family.infos[parent]
            for row in rows[max(index - 2, 0) : index]:
                room = len(row.beside) + bool(row.more_parents) < width
                if room and row.first <= info.last_generation and info.birth <= row.last:
                    row.beside.append(parent)
                    placed.add(parent)
                    break


def _add_offspring(family: Family, rows: list[ChartRow], born: list[list[int]], width: int) -> None:
    """Below the focus, add the children of drawn genomes that went on to breed most."""
    broods = Counter(parent for info in family.infos.values() for parent in info.parents)
    drawn = {family.focus}
    for row, keys in zip(rows, born, strict=True):
        if row.first <= family.infos[family.focus].birth:
            continue
        others = set(keys).difference(row.line)
        children = [key for key in others if not drawn.isdisjoint(family.infos[key].parents)]
        children.sort(key=lambda key: (-broods[key], -family.merit(key), key))
        row.beside = children[:width]
        drawn.update(row.beside, [] if row.folded else row.line)


def _links(family: Family, rows: list[ChartRow], least_share: float) -> list[Link]:
    """Links from parents. Off the main line, one under `least_share` is dropped, unless first."""
    line_parent = {child: parent for parent, child in itertools.pairwise(family.line)}
    boxes: dict[int, int | GroupBox] = {}
    links = []
    more: dict[int, int | GroupBox] = {}
    for number, row in enumerate(rows):
        box: int | GroupBox | None = (
            GroupBox("fold", number) if row.folded else next(iter(row.line), None)
        )
        if box is not None:
            shares = family.infos[row.line[0]].shares
            main = boxes.get(line_parent.get(row.line[0], -1))
            parts: dict[int | GroupBox, float] = {}
            for parent, share in shares.items():
                source = boxes.get(parent, more.get(parent))
                if source is not None and (source == main or not row.folded):
                    parts[source] = parts.get(source, 0.0) + share
            links += [Link(source, box, share, source == main) for source, share in parts.items()]
        for key in row.beside:
            shares = family.infos[key].shares
            drawn = sorted((p for p in shares if boxes.get(p) == p), key=lambda p: -shares[p])
            notable = drawn[:1] + [parent for parent in drawn[1:] if shares[parent] >= least_share]
            links += [Link(parent, key, shares[parent], False) for parent in notable]
        if box is not None:
            boxes.update(dict.fromkeys(row.line, box))
        boxes.update({key: key for key in row.beside})
        more = dict.fromkeys(row.more_parents, GroupBox("more", number))
    return links
