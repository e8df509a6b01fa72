"""The words and Graphviz HTML labels of a lineage chart."""

from __future__ import annotations

import math
import textwrap
from collections.abc import Sequence

from neat_k2.draw import style
from neat_k2.draw.heredity.lineage_layout import BOX_HEIGHT, BOX_WIDTH
from neat_k2.draw.heredity.lineage_plan import Plan
from neat_k2.history.facts import GenomeInfo

_STRIPE = 14
_RAMP_STEPS = 16
_MAX_DIGITS = 6
_BOX_LETTERS = 7
_LETTER_WIDTH = 4.9  # on average at 9 points, in the widest font that may stand in for Helvetica


class FitnessScale:
    """Colours over the range of the drawn fitnesses, and enough digits to tell the steps apart."""

    def __init__(self, plan: Plan) -> None:
        infos = plan.family.infos
        finite = [infos[key].fitness for key in plan.drawn if math.isfinite(infos[key].fitness)]
        self.low, self.high = min(finite, default=0.0), max(finite, default=0.0)
        self._minimises = plan.family.minimises
        gains = {infos[key].fitness for key in set(plan.family.notable_gains()) & set(plan.drawn)}
        self._digits = next(
            (n for n in range(4, _MAX_DIGITS) if len({f"{f:.{n}g}" for f in gains}) == len(gains)),
            _MAX_DIGITS,
        )

    def colour(self, fitness: float) -> str:
        """Brightest for the best."""
        if self._minimises:
            return style.fitness_colour(-fitness, -self.high, -self.low)
        return style.fitness_colour(fitness, self.low, self.high)

    def text(self, fitness: float) -> str:
        """As many of those digits as fit a box."""
        for digits in range(self._digits, 1, -1):
            text = style.number(fitness, digits)
            if abs(fitness) < 100 and not float(fitness).is_integer():
                text = f"{fitness:#.{digits}g}".replace("-", "−")  # so that 3.99999 is not "4"
            if len(text) <= _BOX_LETTERS:
                break
        return text


def font(text: object, size: float = 9, colour: str = style.INK, bold: bool = False) -> str:
    """Text as a piece of an HTML label."""
    escaped = style.html_text(text)
    inner = f"<B>{escaped}</B>" if bold else escaped
    return f'<FONT POINT-SIZE="{size}" COLOR="{colour}">{inner}</FONT>'


def lines(pieces: Sequence[str], align: str = "LEFT") -> str:
    """Pieces of a label, one to a line."""
    return "".join(f'{piece}<BR ALIGN="{align}"/>' for piece in pieces)


def wrapped(text: str, width: float, colour: str = style.INK) -> list[str]:
    """The text in lines of about `width` points."""
    return [font(line, 9, colour) for line in textwrap.wrap(text, int(width / _LETTER_WIDTH))]


def genome_box(info: GenomeInfo, scale: FitnessScale) -> str:
    """The key and fitness on the fitness's colour, beside a stripe for the species."""
    species = "" if info.species is None else str(info.species)
    stripe, fill = style.species_colour(info.species), scale.colour(info.fitness)
    return _box(species, stripe, f"#{info.key}", scale.text(info.fitness), fill)


def genome_tooltip(info: GenomeInfo) -> str:
    parents = ", ".join(f"#{key} ({percent(share)})" for key, share in info.shares.items())
    return style.dot_tooltip(
        f"Genome {info.key}: fitness {info.fitness:.10g}, species {info.species}\n"
        f"Lived in generations {span(info.birth, info.last_generation)}\n"
        f"{style.counted(info.nodes, 'node')}, {style.counted(info.weights, 'weight')}\n"
        f"Parents: {parents or 'none'}"
    )


def percent(share: float) -> str:
    return "<1%" if share < 0.005 else f"{share:.0%}"


def span(first: int, last: int) -> str:
    return str(first) if first == last else f"{first}–{last}"


def heading(plan: Plan) -> list[str]:
    """The title, and a count of what is drawn and what is not."""
    family = plan.family
    relatives = "Ancestors and descendants" if family.view == "both" else family.view.capitalize()
    noun = "relative" if family.view == "both" else family.view.removesuffix("s")
    counts = {"drawn": len(plan.drawn) - 1, "folded": plan.folded, "left out": plan.left_out}
    tally = ", ".join(f"{count:,} {name}" for name, count in counts.items() if count)
    total = style.counted(len(family.infos) - 1, noun)
    if family.generations is not None:
        total += f" within {style.counted(family.generations, 'step')} of descent"
    return [
        font(f"{relatives} of genome {family.focus}", 13, bold=True),
        font(f"{total}: {tally}" if tally else total, 9, style.MUTED),
    ]


def sample_box() -> str:
    """The legend's box, which names its parts."""
    return _box("sp.", style.species_colour(1), "#key", "fitness", style.PANEL)


def fitness_ramp(scale: FitnessScale) -> str:
    """The legend's bar of fitness colours."""
    parts = [step / (_RAMP_STEPS - 1) for step in range(_RAMP_STEPS)]
    colours = [scale.colour(scale.low * (1 - part) + scale.high * part) for part in parts]
    cells = "".join(f'<TD BGCOLOR="{colour}" WIDTH="5" HEIGHT="9"></TD>' for colour in colours)
    low, high = font(f"fitness {scale.text(scale.low)} "), font(f" {scale.text(scale.high)}")
    return _table(f"<TD>{low}</TD>{cells}<TD>{high}</TD>")


def _box(species: str, stripe: str, name: str, fitness: str, fill: str) -> str:
    ink = style.ink_on(fill)
    cells = (
        (_STRIPE, stripe, font(species, 7 if len(species) < 4 else 5, style.ink_on(stripe))),
        (BOX_WIDTH - _STRIPE, fill, f"{font(name, 7.5, ink)}<BR/>{font(fitness, 9, ink, True)}"),
    )
    return _table(
        "".join(
            f'<TD WIDTH="{width}" HEIGHT="{BOX_HEIGHT}" BGCOLOR="{colour}">{text}</TD>'
            for width, colour, text in cells
        )
    )


def _table(cells: str) -> str:
    return f'<TABLE BORDER="0" CELLSPACING="0" CELLPADDING="0"><TR>{cells}</TR></TABLE>'
