"""A network as a weighted Graphviz graph."""

from __future__ import annotations

import itertools
from collections import Counter
from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from neat_k2.draw import labels, style
from neat_k2.draw.graph import Graph, new_graph
from neat_k2.draw.networks.diagram import Diagram, NodeNames, diagram_of, title_of
from neat_k2.draw.networks.layer_graph import layer_graph
from neat_k2.draw.networks.layers import layers_of
from neat_k2.draw.networks.network_layout import common_layout
from neat_k2.draw.networks.sheet_graph import sheet_graph
from neat_k2.draw.networks.sheets import sheets_of
from neat_k2.draw.networks.tracing import trace
from neat_k2.encoding.kinds import Config, Genome
from neat_k2.errors import DrawError
from neat_k2.measures.direct import left_out_of
from neat_k2.measures.points import CENTER_KEY
from neat_k2.network.view import Neuron

VIEWS = ("auto", "graph", "layers")
MAX_CONNECTIONS = 150
MAX_NEURONS = 70
MAX_COLUMN = 40
MAX_IDLE_PINS = 16
MAX_LABELS = 20
_CENTER_CUT = 0.05
_INPUT_ROW, _ROW, _COLUMN = 25, 52, 105  # points


def network(
    genome: Genome,
    config: Config,
    *,
    node_names: NodeNames = None,
    inputs: ArrayLike | None = None,
    view: str = "auto",
    cut: float | None = None,
    input_shape: tuple[int, ...] | None = None,
) -> Graph:
    """Any genome's network: signs, strengths, volatility, biases and activation functions.

    `inputs`, one row or several in turn, colours each neuron by its (last) value. A network too
    large to read is drawn as layers, and a feature map as its filter and its response.
    `view="graph"` shows the strongest connections instead.
    `cut` hides weights below that fraction of the strongest, and is on by default for a center.
    """
    if view not in VIEWS:
        raise DrawError(f"There is no view {view!r}. Use one of {', '.join(VIEWS)}.")
    if cut is not None and not 0 <= cut <= 1:
        raise DrawError(f"cut is a fraction of the strongest weight, from 0 to 1, not {cut}.")
    if view != "graph" and not cut and (sheets := sheets_of(genome, config)):
        return sheet_graph(genome, config, sheets, node_names, inputs)
    whole = diagram_of(genome, config)
    values = None if inputs is None else trace(genome, config, whole, inputs, last=True)[-1]
    title = title_of(genome)
    if whole is not None and view != "layers":
        usual = _CENTER_CUT if genome.key == CENTER_KEY else 0.0
        shown = whole.strongest(len(whole.weights), usual if cut is None else cut)
        shown = shown.without_idle_pins(MAX_IDLE_PINS)
        if view == "graph":
            shown = _strongest_that_fit(shown)
        if fits(shown):
            return _weighted_graph(genome, whole, shown, node_names, values)
    if whole is None and (view == "graph" or cut):
        raise DrawError(
            "This network has too many connections to list or cut. Use the view 'layers', uncut."
        )
    if whole is not None and cut:
        whole = whole.strongest(len(whole.weights), cut)
        title += f"; weights under {cut:.0%} of the strongest left out"
    layers = layers_of(genome, config, whole)
    return layer_graph(layers, config, title, node_names, input_shape, values)


def fits(diagram: Diagram) -> bool:
    """Whether every neuron and connection can be told apart on a page."""
    return (
        len(diagram.weights) <= MAX_CONNECTIONS
        and len(diagram.keys) <= MAX_NEURONS
        and max(len(diagram.inputs), len(diagram.outputs)) <= MAX_COLUMN
    )


def _strongest_that_fit(diagram: Diagram) -> Diagram:
    shown = diagram.strongest(MAX_CONNECTIONS).without_idle_pins(MAX_IDLE_PINS)
    while not fits(shown):
        kept = shown.only(np.argsort(-np.abs(shown.weights))[: len(shown.weights) * 9 // 10])
        shown = kept.without_idle_pins(0)
    return shown


def frame(name: str, diagram: Diagram) -> Graph:
    """A left-to-right graph with the pins in order at its two ends."""
    graph = new_graph(name, outputorder="edgesfirst")
    graph.node_attr.update(shape="box", style="filled,rounded", height="0.25", width="0.4")
    graph.node_attr["margin"] = "0.07,0.03"
    (_rank_neurons if len(diagram.weights) <= MAX_LABELS else _place_neurons)(graph, diagram)
    return graph


def _rank_neurons(graph: Graph, diagram: Diagram) -> None:
    """Leave the layout to dot, which makes room for the labels of a few connections."""
    graph.graph_attr.update(rankdir="LR", nodesep="0.14", ranksep="0.35", newrank="true")
    for rank, keys in (("source", diagram.inputs), ("sink", diagram.outputs)):
        with graph.subgraph(graph_attr={"rank": rank}) as column:
            for key in keys:
                column.node(str(key))
            for above, below in itertools.pairwise(keys):
                column.edge(str(above), str(below), style="invis")
    # Without these, dot would put a hidden neuron with no way in or out in a column of pins.
    pairs = [pair for pair in diagram.pairs if pair[0] != pair[1]]
    for key in diagram.hidden:
        if diagram.inputs and all(target != key for _, target in pairs):
            graph.edge(str(diagram.inputs[0]), str(key), style="invis", weight="0")
        if diagram.outputs and all(source != key for source, _ in pairs):
            graph.edge(str(key), str(diagram.outputs[0]), style="invis", weight="0")


def _place_neurons(graph: Graph, diagram: Diagram) -> None:
    """Fix the neurons in columns: dot would give every long connection a lane, in a tall tangle."""
    layout = common_layout([diagram])
    others = min(layout.rows, max(len(diagram.hidden), len(diagram.outputs)))
    height = max(_INPUT_ROW * len(diagram.inputs), _ROW * others, 260)
    width = max(_COLUMN * (layout.columns - 1), 0.6 * height, 380)
    graph.graph_attr.update(layout="nop", splines="true", overlap="scale", esep="+3")
    for key, (x, y) in layout.places.items():
        graph.node(str(key), pos=f"{x * width:.1f},{y * height:.1f}")


def add_neuron(
    graph: Graph, key: int, role: str, name: str, lines: list[str], fill: str, **look: str
) -> None:
    ink = style.ink_on(fill)
    parts = [labels.text(name, 11, ink, bold=role != "hidden")]
    parts += [labels.text(line, 8, ink) for line in lines]
    shape = {"style": "filled"} if role == "input" else {}
    tooltip = style.dot_tooltip(f"{name} ({role}, key {key})")
    label = f"<{labels.stack(parts, 0)}>"
    graph.node(str(key), label, fillcolor=fill, tooltip=tooltip, **shape | look)


def add_connection(
    graph: Graph, diagram: Diagram, pair: tuple[int, int], width: float, label: str, **look: str
) -> None:
    # Graphviz cannot always place a label on an edge within one column.
    level = pair[0] != pair[1] and all(key in diagram.outputs for key in pair)
    if label and len(diagram.weights) <= MAX_LABELS:
        look["xlabel" if level else "label"] = style.dot_text(label)
        look["fontcolor"] = look["color"][:7]  # without its paleness
    if level:
        look["constraint"] = "false"
    graph.edge(*map(str, pair), penwidth=f"{width:.2f}", arrowsize="0.5", **look)


def _left_out(whole: Diagram, shown: Diagram) -> str:
    """A note that counts what the picture does not show."""
    missing = {
        "weaker connection": len(whole.weights) - len(shown.weights),
        "input": len(whole.inputs) - len(shown.inputs),
        "hidden neuron": len(whole.hidden) - len(shown.hidden),
        "output": len(whole.outputs) - len(shown.outputs),
    }
    phrases = [style.counted(count, noun) for noun, count in missing.items() if count]
    reason = "" if missing["weaker connection"] else ", as unconnected"
    return f"Left out{reason}: {', '.join(phrases)}." if phrases else ""


def _weighted_graph(
    genome: Genome,
    whole: Diagram,
    shown: Diagram,
    node_names: NodeNames,
    values: Mapping[int, float] | None,
) -> Graph:
    graph = frame("network", shown)
    names = whole.names(node_names)
    activations = Counter(neuron.activation for neuron in whole.neurons.values())
    value_limit = style.largest((values or {}).get(key, 0.0) for key in shown.keys)
    idle = set(shown.hidden) - whole.reaching_outputs()
    for key, role in shown.roles().items():
        lines = [] if role == "input" else _traits(shown.neurons[key], len(activations) > 1)
        fill = style.ROLE_FILLS[role]
        if values is not None:
            faint = 0 < abs(values[key]) < 1e-4 * value_limit
            lines.insert(0, "≈ 0" if faint else f"= {style.number(values[key])}")
            fill = style.value_colour(values[key], value_limit)
        look = {"style": "filled,rounded,dashed"} if key in idle else {}
        add_neuron(graph, key, role, names[key], lines, fill, **look)

    limit = style.largest(shown.weights)
    low, high = shown.steps.min(initial=np.inf), shown.steps.max(initial=0.0)
    varied = high > low * 1.001
    for pair, weight, step in zip(shown.pairs, shown.weights, shown.steps, strict=True):
        figures, spread = style.number(weight, 2), f" ±{style.number(step, 2)}"
        paleness = style.fraction_of(step - low, high - low) if varied else 0.0
        add_connection(
            graph,
            shown,
            pair,
            0.5 + 3.2 * style.fraction_of(weight, limit),
            figures + spread * bool(varied),
            color=_pale(style.sign_colour(weight), paleness),
            tooltip=style.dot_tooltip(f"{names[pair[0]]} → {names[pair[1]]}: {figures}{spread}"),
        )

    keys = [
        labels.line_key(style.POSITIVE, "positive")
        + labels.line_key(style.NEGATIVE, "negative")
        + [labels.cell(labels.text(f"width: strength, up to {style.number(limit)}"))]
        if len(shown.weights)
        else []
    ]
    notes = [_summary(whole, activations), _left_out(whole, shown)]
    if idle:
        notes.append("A dashed neuron has no path to an output.")
    if resting := len(left_out_of(genome)):
        notes.append(f"Also left out, for closing cycles: {style.counted(resting, 'connection')}.")
    if varied:
        keys.append(
            labels.line_key(style.POSITIVE, f"settled (±{style.number(low, 2)})")
            + labels.line_key(_pale(style.POSITIVE, 1), f"volatile (±{style.number(high, 2)})")
            + [labels.cell(labels.text("±: mutation step size"))]
        )
    elif len(shown.steps):
        notes.insert(1, f"Every weight has the same mutation step size, ±{style.number(high, 2)}.")
    if values is not None:
        keys.append(labels.scale_key(value_limit, "neuron's value"))
    graph.graph_attr["label"] = labels.legend(title_of(genome), keys, notes)
    return graph


def _traits(neuron: Neuron, name_activation: bool) -> list[str]:
    lines = [f"bias {style.number(neuron.bias, 2)}"]
    if name_activation:
        lines.insert(0, neuron.activation)
    if neuron.response != 1:
        lines.append(f"response {style.number(neuron.response, 2)}")
    return lines if neuron.aggregation == "sum" else [*lines, f"{neuron.aggregation} of inputs"]


def _summary(whole: Diagram, activations: Counter[str]) -> str:
    kind = "Feed-forward" if whole.whole.feed_forward else "Recurrent"
    if len(activations) == 1 and all(activations):
        kind += f", {next(iter(activations))}"
    hidden = style.counted(len(whole.hidden), "hidden neuron")
    return f"{kind}; {hidden}, {style.counted(len(whole.weights), 'connection')}."


def _pale(colour: str, paleness: float) -> str:
    return f"{colour}{round(255 - 175 * paleness):02x}"
