"""What changed from one network to another."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np

from neat_k2.draw import labels, style
from neat_k2.draw.graph import Graph
from neat_k2.draw.networks import network_graph
from neat_k2.draw.networks.diagram import Diagram, NodeNames, diagram_of, k2_genes, title_of
from neat_k2.draw.networks.layer_graph import layer_graph
from neat_k2.draw.networks.layers import layers_of, pooled_layers
from neat_k2.encoding.kinds import Config, Genome
from neat_k2.measures.changes import changes as gene_changes
from neat_k2.network.k2_program import substrate_of

_ROUNDING = 1e-9


def changes(
    before: Genome, after: Genome, config: Config, *, node_names: NodeNames = None
) -> Graph:
    """Two networks laid over one another, with what was added, removed and altered.

    Where they are large, only the changes are drawn; where those are many, maps of them.
    """
    old, new = diagram_of(before, config), diagram_of(after, config)
    summary = gene_changes(before, after, config)
    title = f"{title_of(before)}  →  {title_of(after)}"
    if old is None or new is None:
        layers = pooled_layers(k2_genes(after), substrate_of(config), minus=k2_genes(before))
        return layer_graph(layers, config, title, node_names, quantity="weight change")
    both, weights = _overlay(old, new)
    moved = (np.abs(both.weights) > _ROUNDING) | np.isnan(weights).any(axis=0)
    kept = np.ones(len(moved), bool)
    shown = both.without_idle_pins(network_graph.MAX_IDLE_PINS)
    if not network_graph.fits(shown):
        kept, shown = moved, both.only(moved)
        altered = [key for key in both.hidden if _neuron_changes(old, new, key)]
        shown = replace(shown, hidden=sorted({*shown.hidden, *altered}))
        shown = shown.without_idle_pins(network_graph.MAX_IDLE_PINS)
    if not network_graph.fits(shown):
        layers = layers_of(after, config, both.only(moved))
        return layer_graph(layers, config, title, node_names, quantity="weight change")

    graph = network_graph.frame("changes", shown)
    names = both.names(node_names)
    for key, role in shown.roles().items():
        lines, look = _neuron_changes(old, new, key), {}
        if lines:
            colour = {"added": style.GAINED, "removed": style.LOST}.get(lines[0], style.INK)
            look = {"color": colour, "penwidth": "1.8"}
        fill = style.ROLE_FILLS[role]
        network_graph.add_neuron(graph, key, role, names[key], lines, fill, **look)
    limit = style.largest(shown.weights)
    for pair, change, (was, now) in zip(shown.pairs, shown.weights, weights.T[kept], strict=True):
        label, look = _connection_change(was, now)
        width = 1 + 2.6 * style.fraction_of(change, limit) if label else 0.8
        tooltip = f"{names[pair[0]]} → {names[pair[1]]}: {label or style.number(now)}"
        look["tooltip"] = style.dot_tooltip(tooltip)
        network_graph.add_connection(graph, shown, pair, width, label, **look)
    meanings = {
        style.GAINED: "added",
        style.LOST: "removed",
        style.POSITIVE: "raised",
        style.NEGATIVE: "lowered",
        style.FAINT: "same",
    }
    key_row = [part for entry in meanings.items() for part in labels.line_key(*entry)]
    same = len(kept) - int(kept.sum())
    notes = [
        f"Genes: {style.typeset(summary.summary(6))}.",
        f"Width: size of the change. Distance in weight space: {style.number(summary.difference)}.",
        f"Left out: {style.counted(same, 'unchanged connection')}." if same else "",
    ]
    graph.graph_attr["label"] = labels.legend(title, [key_row], notes)
    return graph


def _overlay(old: Diagram, new: Diagram) -> tuple[Diagram, Any]:
    """Both networks in one, with the changes as weights; and each one's own weights, or NaN."""
    ends = np.concatenate([old.sources, new.sources, old.targets, new.targets])
    keys, places = np.unique(ends, return_inverse=True)
    tails, heads = places.reshape(2, -1)
    pairs, slots = np.unique(tails * len(keys) + heads, return_inverse=True)
    weights = np.full((2, len(pairs)), np.nan)
    weights[0, slots[: len(old.weights)]] = old.weights
    weights[1, slots[len(old.weights) :]] = new.weights
    sources, targets = keys[np.array(np.divmod(pairs, max(len(keys), 1)))]
    was, now = np.nan_to_num(weights)
    both = replace(
        new,
        hidden=sorted({*old.hidden, *new.hidden}),
        neurons={**old.neurons, **new.neurons},
        sources=sources,
        targets=targets,
        weights=now - was,
        steps=np.zeros(len(pairs)),
    )
    return both, weights


def _neuron_changes(old: Diagram, new: Diagram, key: int) -> list[str]:
    was, now = old.neurons.get(key), new.neurons.get(key)
    if was is None or now is None:
        return [] if was is now else ["added" if was is None else "removed"]
    numbers = {"bias": (was.bias, now.bias), "response": (was.response, now.response)}
    functions = (was.activation, now.activation), (was.aggregation, now.aggregation)
    return [
        *(f"{name} {_shift(a, b)}" for name, (a, b) in numbers.items() if abs(a - b) > _ROUNDING),
        *(f"{a} → {b}" for a, b in functions if a != b),
    ]


def _connection_change(was: float, now: float) -> tuple[str, dict[str, str]]:
    if np.isnan(was):
        return f"new {style.number(now, 2)}", {"color": style.GAINED}
    if np.isnan(now):
        return f"was {style.number(was, 2)}", {"color": style.LOST, "style": "dashed"}
    if abs(now - was) > _ROUNDING:
        return _shift(was, now), {"color": style.sign_colour(now - was)}
    return "", {"color": style.FAINT}


def _shift(was: float, now: float) -> str:
    """'1.2 → 1.5', with as many digits as it takes to tell them apart."""
    digits = next((n for n in (2, 3) if style.number(was, n) != style.number(now, n)), 4)
    return f"{style.number(was, digits)} → {style.number(now, digits)}"
