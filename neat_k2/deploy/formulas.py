"""A small network as a line for each neuron, in arithmetic common to C, JavaScript and Python."""

from __future__ import annotations

import re
import unicodedata
from typing import NamedTuple

from neat_k2.deploy.model import Exported

_LONGEST_NAME = 40


class Line(NamedTuple):
    """`name = function(terms)`, where each term is text such as "-0.5 * in_speed"."""

    name: str
    function: str
    terms: list[str]

    @property
    def signed_terms(self) -> list[str]:
        """The terms of a sum: each after the first begins with its operator."""
        rest = (f"- {term[1:]}" if term[0] == "-" else f"+ {term}" for term in self.terms[1:])
        return [self.terms[0], *rest]


class Formulas(NamedTuple):
    """The variables of one tick. `inputs` and `state` hold only those that are read, by place."""

    inputs: dict[int, str]
    state: dict[int, str]
    lines: list[Line]
    outputs: list[str]
    kept: list[str]


def formulas_of(model: Exported) -> Formulas:
    """Name every value of a model, and spell out its operations."""
    plan, names = model.plan, _variables(model)
    one = plan.num_inputs
    lines: list[Line] = []
    read = {*plan.outputs.tolist(), *plan.kept.tolist()}
    for layer in plan.layers:
        for sources, weights in zip(
            layer.sources.T.tolist(), layer.weights.T.tolist(), strict=True
        ):
            terms = [
                repr(weight) if source == one else f"{weight!r} * {names[source]}"
                for source, weight in zip(sources, weights, strict=True)
            ]
            lines.append(Line(names[plan.first_result + len(lines)], layer.function, terms))
            read.update(sources)
    return Formulas(
        {slot: names[slot] for slot in range(one) if slot in read},
        {slot - one - 1: names[slot] for slot in range(one + 1, plan.first_result) if slot in read},
        lines,
        [names[slot] for slot in plan.outputs],
        [names[slot] for slot in plan.kept],
    )


def identifier(text: str) -> str:
    """The ASCII letters and digits of a text, with underscores between its words. May be empty."""
    plain = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
    return "_".join(re.findall("[A-Za-z0-9]+", plain[:_LONGEST_NAME]))


def _variables(model: Exported) -> list[str]:
    """A distinct variable for each value. Its prefix keeps it clear of any language's own words."""
    plan, taken = model.plan, set()

    def variable(prefix: str, key: int | None, otherwise: object) -> str:
        given = identifier(model.node_names.get(key, "")) if key is not None else ""
        name = first_choice = f"{prefix}_{given or otherwise}"
        count = 1
        while name in taken:
            count += 1
            name = f"{first_choice}_{count}"
        taken.add(name)
        return name

    inputs = [variable("in", -1 - place, place) for place in range(plan.num_inputs)]
    results: list[str] = []
    for layer in plan.layers:
        for key in model.keys[layer.origins].tolist():
            if key < 0:
                results.append(variable("part", None, len(results)))
            else:
                results.append(variable("out" if key < len(plan.outputs) else "h", key, key))
    names = [*inputs, "1.0", *(["state"] * len(plan.kept)), *results]
    for slot, source in enumerate(plan.kept.tolist(), plan.num_inputs + 1):
        names[slot] = variable("last", None, identifier(names[source]))
    return names
