"""Pieces of Graphviz's HTML-like labels: text, heat maps and the legend under a graph."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import numpy as np
from matplotlib.colors import to_hex

from neat_k2.draw import style
from neat_k2.encoding.genes import Floats


def text(words: object, size: float = 9, colour: str = style.INK, bold: bool = False) -> str:
    safe = style.html_text(words)
    return f'<font point-size="{size}" color="{colour}">{f"<b>{safe}</b>" if bold else safe}</font>'


def note(words: str, size: float = 8) -> str:
    """Small grey text."""
    return text(words, size, style.MUTED)


def cell(content: str = "", **attributes: object) -> str:
    return f"<td{_attributes(attributes)}>{content}</td>"


def table(rows: Iterable[Iterable[str]], **attributes: object) -> str:
    """A table of rows of cells, with no borders or spacing unless they are asked for."""
    plain = {"border": 0, "cellborder": 0, "cellspacing": 0, "cellpadding": 0}
    body = "".join(f"<tr>{''.join(row)}</tr>" for row in rows)
    return f"<table{_attributes(plain | attributes)}>{body}</table>"


def stack(parts: Iterable[str], padding: int = 1) -> str:
    """Parts one above another."""
    return table(([cell(part)] for part in parts), cellpadding=padding)


def centred(row: Iterable[str]) -> str:
    """Cells kept together: Graphviz spreads spare width among columns, so empty ones take it."""
    margin = [cell(cellpadding=0)] * 12
    return table([[*margin, *row, *margin]], cellpadding=1)


def patch(colour: str, width: int, height: int) -> str:
    """A cell of plain colour."""
    return cell(bgcolor=colour, width=width, height=height, fixedsize="true")


def heat_map(values: Floats, limit: float, width: int, height: int) -> str:
    """A framed map of signed values, in cells of this size."""
    with np.errstate(over="ignore"):
        colours = style.SIGN_MAP(0.5 + 0.5 * values / limit)
    rows = ([patch(to_hex(colour), width, height) for colour in row] for row in colours)
    size = {"width": values.shape[1] * width + 2, "height": values.shape[0] * height + 2}
    return table(rows, border=1, color=style.FAINT, fixedsize="true", **size)


def line_key(colour: str, meaning: str) -> list[str]:
    """A legend entry: a stroke of colour and what it means."""
    return [
        cell(table([[patch(colour, 16, 3)]])),
        cell(text(meaning), align="left"),
        cell(width=5),
    ]


def scale_key(limit: float, meaning: str) -> list[str]:
    """A legend entry: the colour scale from −limit to limit."""
    ramp = heat_map(np.linspace(-1, 1, 11)[None], 1, 6, 8)
    low, high = style.number(-limit, 2), style.number(limit, 2)
    start = cell(text(f"{meaning}  {low}".strip()), align="right")
    return [start, cell(ramp), cell(text(high), align="left")]


def legend(title: str, keys: Sequence[Sequence[str]], notes: Iterable[str]) -> str:
    """A graph's label: its title, rows of legend entries, and notes."""
    rows = [centred(row) for row in keys if row]
    small = [note(words, 9) for words in notes if words]
    return f"<{stack([text(' ', 4), text(title, 11, bold=True), *rows, *small])}>"


def _attributes(attributes: dict[str, object]) -> str:
    return "".join(f' {name}="{value}"' for name, value in attributes.items())
