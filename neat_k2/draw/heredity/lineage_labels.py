"""The words and Graphviz HTML labels of a lineage chart."""

from __future__ import annotations

import math
import textwrap
from collections.abc import Mapping, Sequence

from neat_k2.draw import labels, style
from neat_k2.draw.heredity.lineage_layout import BOX_HEIGHT, BOX_WIDTH
from neat_k2.draw.heredity.lineage_plan import ChartPlan
from neat_k2.history.facts import GenomeInfo, Setup
from neat_k2.measures.estimate import Estimate

_STRIPE = 14
_RAMP_COLOURS = 16
_MAX_DIGITS = 6
_BOX_LETTERS = 7
_LETTER_WIDTH = 4.9  # on average at 9 points, in the widest font that may stand in for Helvetica


class FitnessScale:
    """Colours over the range of the drawn fitnesses, and enough digits to tell the gains apart."""

    def __init__(self, plan: ChartPlan) -> None:
        infos = plan.family.infos
        finite = [infos[key].fitness for key in plan.drawn if math.isfinite(infos[key].fitness)]
        self.low, self.high = min(finite, default=0.0), max(finite, default=0.0)
        self._padded = not all(float(fitness).is_integer() for fitness in finite)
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
            text = style.fitness(fitness, digits, self._padded)
            if len(text) <= _BOX_LETTERS:
                break
        return text

    def gain(self, gain: float, fitness: float) -> str:
        """Words for a gain that led to this fitness, with a figure if the boxes can show it."""
        if not math.isfinite(gain):
            return "new best"
        if gain < abs(fitness) * 10.0**-self._digits:
            return "slight gain"
        return f"{'−' if self._minimises else '+'}{style.number(gain)} fitness"


def lines(pieces: Sequence[str], align: str = "LEFT") -> str:
    """Pieces of a label, one to a line."""
    return "".join(f'{piece}<BR ALIGN="{align}"/>' for piece in pieces)


def wrapped(text: str, width: float, colour: str = style.INK) -> list[str]:
    """The text in lines of about `width` points."""
    return [
        labels.text(line, 9, colour) for line in textwrap.wrap(text, int(width / _LETTER_WIDTH))
    ]


def genome_box(info: GenomeInfo, scale: FitnessScale) -> str:
    """The key and fitness on the fitness's colour, beside a stripe for the species."""
    species = "" if info.species is None else str(info.species)
    stripe, fill = style.species_colour(info.species), scale.colour(info.fitness)
    return _box(species, stripe, f"#{info.key}", scale.text(info.fitness), fill)


def genome_tooltip(info: GenomeInfo, estimate: Estimate | None) -> str:
    fitness = f"{info.fitness:.10g}" if estimate is None else estimate.in_words()
    parents = ", ".join(f"#{key} ({percent(share)})" for key, share in info.shares.items())
    return style.dot_tooltip(
        f"Genome {info.key}: fitness {fitness}, species {info.species}\n"
        f"Lived in generations {span(info.birth, info.last_generation)}\n"
        f"{style.counted(info.nodes, 'node gene')}, {style.counted(info.weights, 'weight')}\n"
        f"Parents: {parents or 'none'}"
    )


def percent(share: float) -> str:
    return "<1%" if 0 < share < 0.005 else f"{share:.0%}"


def span(first: int, last: int) -> str:
    return str(first) if first == last else f"{first}–{last}"


def origin(key: int, setup: Setup) -> str:
    """What to call a genome that has no parents."""
    if setup.imported:
        return "parents unknown"
    return "given at the start" if key in setup.started_from else "founder"


def heading(plan: ChartPlan, estimates: Mapping[int, Estimate], setup: Setup) -> list[str]:
    """The title, a count of what is drawn and what is not, and anything that could mislead."""
    family = plan.family
    relatives = "Ancestors and descendants" if family.view == "both" else family.view.capitalize()
    noun = "relative" if family.view == "both" else family.view.removesuffix("s")
    counts = {"drawn": len(plan.drawn) - 1, "folded": plan.folded, "left out": plan.left_out}
    tally = ", ".join(f"{count:,} {name}" for name, count in counts.items() if count)
    total = style.counted(len(family.infos) - 1, noun)
    if family.generations is not None:
        total += f" within {style.counted(family.generations, 'generation')} of descent"
    notes = [f"{total}: {tally}" if tally else total]
    if estimates:
        focus = f"#{family.focus}: {estimates[family.focus].in_words(style.fitness)}"
        luck = style.number(float(f"{family.noise:.2g}"))
        notes.append(f"Luck is ± {luck} an evaluation, and most boxes had one. {focus}.")
    if setup.imported:
        notes.append("This run was imported from checkpoints, which do not hold parents.")
    title = labels.text(f"{relatives} of genome {family.focus}", 13, bold=True)
    return [title, *(labels.note(note, 9) for note in notes)]


def sample_box() -> str:
    """The legend's box, which names its parts."""
    return _box("sp.", style.species_colour(1), "#key", "fitness", style.PANEL)


def fitness_ramp(scale: FitnessScale) -> str:
    """The legend's bar of fitness colours."""
    parts = [index / (_RAMP_COLOURS - 1) for index in range(_RAMP_COLOURS)]
    colours = [scale.colour(scale.low * (1 - part) + scale.high * part) for part in parts]
    cells = [labels.cell(bgcolor=colour, width=5, height=9) for colour in colours]
    low = labels.text(f"fitness {scale.text(scale.low)} ")
    high = labels.text(f" {scale.text(scale.high)}")
    return labels.table([[labels.cell(low), *cells, labels.cell(high)]])


def _box(species: str, stripe: str, name: str, fitness: str, fill: str) -> str:
    ink = style.ink_on(fill)
    number = labels.text(species, 7 if len(species) < 4 else 5, style.ink_on(stripe))
    words = f"{labels.text(name, 7.5, ink)}<BR/>{labels.text(fitness, 9, ink, bold=True)}"
    left = labels.cell(number, width=_STRIPE, height=BOX_HEIGHT, bgcolor=stripe)
    right = labels.cell(words, width=BOX_WIDTH - _STRIPE, height=BOX_HEIGHT, bgcolor=fill)
    return labels.table([[left, right]])
