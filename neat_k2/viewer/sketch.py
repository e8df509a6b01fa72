"""A network as the neurons in layers and the connections that sketch.js draws."""

from __future__ import annotations

from neat_k2.draw.networks.diagram import Diagram, hidden_layers
from neat_k2.viewer.names import Names
from neat_k2.viewer.values import Answer, number

MAX_LINKS = 150
MAX_PINS = 24
THINNED_LINKS = 30


def sketch(whole: Diagram | None, names: Names) -> Answer | None:
    """All of a small network, the strongest part of a large one, or None if it cannot be listed."""
    if whole is None:
        return None
    shown = whole.without_idle_pins(MAX_PINS)
    groups = shown.inputs, shown.hidden, shown.outputs
    if len(whole.weights) > MAX_LINKS or max(map(len, groups)) > MAX_PINS:
        shown = whole.strongest(THINNED_LINKS).without_idle_pins(MAX_PINS)
    layers = hidden_layers(shown.hidden, shown.sources, shown.targets)
    layers |= dict.fromkeys(shown.outputs, max(layers.values(), default=0) + 1)
    neurons: list[list[object]] = []
    for key, role in shown.roles().items():
        neuron = whole.neurons.get(key)
        computes = [] if neuron is None else [number(neuron.bias), neuron.activation]
        called = names.neuron(key), names.label(key)
        neurons.append([key, *called, role, layers.get(key, 0), *computes])
    place = {key: index for index, key in enumerate(shown.keys)}
    values = zip(shown.pairs, shown.weights.tolist(), shown.steps.tolist(), strict=True)
    return {
        "neurons": neurons,
        "links": [[place[a], place[b], number(w), number(step)] for (a, b), w, step in values],
        "activations": sorted({neuron.activation for neuron in whole.neurons.values()} - {""}),
        "counts": {
            "inputs": len(whole.inputs),
            "hidden": len(whole.hidden),
            "outputs": len(whole.outputs),
            "connections": len(whole.weights),
        },
    }
