"""The visual language of every picture: colours, scales, fonts and safe text.

Sign is blue (positive) against vermilion (negative), fitness is viridis, and species take Paul
Tol's "muted" scheme. The single colours are Okabe and Ito's. All suit colour-blind readers.
"""

from __future__ import annotations

import html
import math
import re
from collections.abc import Iterable

import numpy as np
from matplotlib import colormaps
from matplotlib.colors import LinearSegmentedColormap, to_hex, to_rgb

from neat_k2.encoding.genes import Floats

POSITIVE = "#0072b2"
NEGATIVE = "#d55e00"
GAINED = "#009e73"
LOST = "#cc79a7"
HIGHLIGHT = "#e69f00"
INK = "#222222"
MUTED = "#6b6b6b"
FAINT = "#c8c8c8"
PANEL = "#f2f2f2"
ROLE_FILLS = {"input": "#ececec", "hidden": "#ffffff", "output": "#fdf0cf"}
SERIES = (POSITIVE, NEGATIVE, GAINED, LOST, HIGHLIGHT, "#56b4e9", INK)
SPECIES = (
    *("#88ccee", "#cc6677", "#ddcc77", "#117733", "#332288"),
    *("#aa4499", "#44aa99", "#999933", "#882255"),
)
SIGN_MAP = LinearSegmentedColormap.from_list(
    "sign", ["#9c3d00", NEGATIVE, "#f0b48a", "#ffffff", "#8fc3e0", POSITIVE, "#004a78"], N=255
).with_extremes(bad=FAINT)
SIZE_MAP = LinearSegmentedColormap.from_list("size", ["#ffffff", "#9e8fd0", "#332288"])
FITNESS_MAP = colormaps["viridis"].with_extremes(bad=FAINT)
GRAPH_FONT = "Arial,Helvetica,sans-serif"  # measured by Graphviz as browsers will draw it

_WIDEST_SCALE = 1e150  # so that sums and products along a scale cannot overflow
# XML cannot hold these, and Graphviz stops at them.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def largest(values: Iterable[float] | Floats) -> float:
    """The largest finite magnitude, to scale by; 1 if there is none."""
    sizes = np.abs(values if isinstance(values, np.ndarray) else np.array(list(values), float))
    return min(float(sizes[np.isfinite(sizes)].max(initial=0.0)), _WIDEST_SCALE) or 1.0


def fraction_of(value: float, limit: float) -> float:
    """A magnitude as a fraction of the limit, from 0 to 1 even if it has overflowed."""
    return min(abs(value) / limit, 1.0) if math.isfinite(value) else 1.0


def sign_colour(value: float) -> str:
    """The colour of a line with this sign."""
    return NEGATIVE if value < 0 else POSITIVE


def value_colour(value: float, limit: float) -> str:
    """The fill for a signed value: white at 0, darkest at ±limit, grey for NaN."""
    return to_hex(SIGN_MAP(0.5 + 0.5 * float(value) / (float(limit) or 1.0)))


def fitness_colour(fitness: float | None, low: float, high: float) -> str:
    """The fill for a fitness between low and high; grey if it is missing or not finite."""
    if fitness is None or not math.isfinite(fitness):
        return FAINT
    span = high / 2 - low / 2  # halved so that it cannot overflow
    return to_hex(FITNESS_MAP((fitness / 2 - low / 2) / span if span > 0 else 1.0))


def species_colour(species: int | None) -> str:
    """A species' colour, the same in every picture."""
    return FAINT if species is None else SPECIES[(species - 1) % len(SPECIES)]


def ink_on(fill: str) -> str:
    """A text colour that can be read on this fill."""
    red, green, blue = to_rgb(fill)
    return INK if 0.299 * red + 0.587 * green + 0.114 * blue > 0.55 else "#ffffff"


def number(value: float | None, digits: int = 3) -> str:
    """A short figure with a true minus sign."""
    if value is None:
        return "none"
    text = f"{value:,.0f}" if 10**digits - 1 <= abs(value) < 1e7 else f"{value + 0.0:.{digits}g}"
    return text.replace("-", "−")


def fitness(value: float | None, digits: int = 4, padded: bool = False) -> str:
    """A `number` that keeps its zeros unless it is whole, so that 3.99999 does not read as "4".

    `padded` keeps them even then, to match its neighbours.
    """
    if value is None or not 1e-3 <= abs(value) < 10 ** (digits - 1) - 1:
        return number(value, digits)
    if float(value).is_integer() and not padded:
        return number(value, digits)
    return f"{value:#.{digits}g}".replace("-", "−")


def typeset(words: str) -> str:
    """Plain words about genes, such as "-1 node, tanh -> relu", with true minuses and arrows."""
    return words.replace("->", "→").replace("-", "−")


def counted(count: int, noun: str) -> str:
    """'1 input', '1,120 inputs'."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def printable(text: object) -> str:
    """The text with a space for each control character."""
    return _UNPRINTABLE.sub(" ", str(text))


def shortened(text: object, length: int) -> str:
    """Printable text, cut with an ellipsis if it is longer than this."""
    whole = printable(text)
    return whole if len(whole) <= length else whole[: length - 1] + "…"


def dot_text(text: object) -> str:
    """Text for a plain DOT label. Line breaks are kept."""
    lines = (printable(line).replace("\\", "\\\\") for line in str(text).split("\n"))
    return "\\n".join(html.escape(line, quote=False).replace('"', "&quot;") for line in lines)


def dot_tooltip(text: object) -> str:
    """Text for a DOT tooltip, whose backslashes Graphviz reads twice. Line breaks are kept."""
    return dot_text(str(text).replace("\\", "\\\\"))


def html_text(text: object) -> str:
    """Text for use within an HTML-like DOT label. Never empty, which Graphviz refuses."""
    escaped = html.escape(printable(text)).replace("&#x27;", "'").replace("]", "&#93;")
    return escaped.replace("\\", "\\\\") or " "


def plot_text(text: object) -> str:
    """Text for matplotlib, which would read dollar signs as mathematics. Line breaks are kept."""
    return "\n".join(map(printable, str(text).split("\n"))).replace("$", r"\$")
