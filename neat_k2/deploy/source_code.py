"""What the exporters of source code have in common: the activations, and filling in a template."""

from __future__ import annotations

import functools
import textwrap
from collections.abc import Iterable
from typing import Any

import jinja2

from neat_k2.deploy.formulas import formulas_of
from neat_k2.deploy.model import Exported
from neat_k2.deploy.packing import pack
from neat_k2.network.functions import AGGREGATIONS

MOST_TERMS_IN_FORMULAS = 500  # past this, formulas are unreadable and tables are far smaller
_WIDTH = 100

# neat-python's activations, in the arithmetic common to the three languages. Three parts are a
# condition, the value if it holds, and the value otherwise.
ACTIVATIONS = {
    "sigmoid": ["1.0 / (1.0 + exp(-clamp(5.0 * z, 60.0)))"],
    "tanh": ["tanh(clamp(2.5 * z, 60.0))"],
    "sin": ["sin(clamp(5.0 * z, 60.0))"],
    "gauss": ["exp(-5.0 * (clamp(z, 3.4) * clamp(z, 3.4)))"],
    "relu": ["z > 0.0", "z", "0.0"],
    "elu": ["z > 0.0", "z", "exp(z) - 1.0"],
    "lelu": ["z > 0.0", "z", "0.005 * z"],
    "selu": ["z > 0.0", "1.0507009873554805 * z", "1.7580993408473766 * (exp(z) - 1.0)"],
    "softplus": ["0.2 * log(1.0 + exp(clamp(5.0 * z, 60.0)))"],
    "clamped": ["clamp(z, 1.0)"],
    "inv": ["z == 0.0", "0.0", "1.0 / z"],
    "log": ["z > 1e-7", "log(z)", "log(1e-7)"],
    "exp": ["exp(clamp(z, 60.0))"],
    "abs": ["fabs(z)"],
    "hat": ["fabs(z) < 1.0", "1.0 - fabs(z)", "0.0"],
    "square": ["z * z"],
    "cube": ["z * z * z"],
}
# How each aggregation but the median takes in one more term, in C and JavaScript.
FOLDS = {
    "product": "z * term",
    "max": "(term > z ? term : z)",
    "min": "(term < z ? term : z)",
    "maxabs": "(fabs(term) > fabs(z) ? term : z)",
    "mean": "z + term",
}


def fill(template: str, model: Exported, **more: Any) -> bytes:
    """A template's text for this model: with `formulas` if it is small, or else with tables."""
    plan = model.plan
    activations = {name: ACTIVATIONS[name] for name in plan.functions if name in ACTIVATIONS}
    values = {
        "model": model,
        "plan": plan,
        "activations": activations,
        "aggregations": [name for name in plan.functions if name in AGGREGATIONS],
        "clamps": any("clamp(" in parts[0] for parts in activations.values()),
        "folds": FOLDS,
        "formulas": None,
    }
    if plan.num_terms <= MOST_TERMS_IN_FORMULAS:
        values["formulas"] = formulas_of(model)
    else:
        sources, weight_numbers, weights = plan.tables()
        tables = {"sources": sources, "weight_numbers": weight_numbers, "outputs": plan.outputs}
        if model.recurrent:
            tables["kept"] = plan.kept
        values |= {"weights": weights, "tables": {name: pack(t) for name, t in tables.items()}}
    return _templates().get_template(template).render(values | more).encode("ascii")


def _listed(numbers: Any, indent: int = 4) -> str:
    """An array as indented lines of numbers and commas. `repr` loses no digit."""
    return _wrapped((f"{number!r}," for number in numbers.ravel().tolist()), indent, "")


def _wrapped(pieces: Iterable[str], indent: int, space: str = " ") -> str:
    """Pieces of code in indented lines, broken only between pieces."""
    lines = [""]
    for piece in pieces:
        if lines[-1] and indent + len(lines[-1]) + len(space) + len(piece) > _WIDTH:
            lines.append("")
        lines[-1] += space + piece if lines[-1] else piece
    return textwrap.indent("\n".join(lines), " " * indent)


def _with_commas(pieces: Iterable[str]) -> list[str]:
    return [f"{piece}," for piece in pieces]


@functools.cache
def _templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("neat_k2.deploy"),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {"listed": _listed, "wrapped": _wrapped, "with_commas": _with_commas}
    return environment
