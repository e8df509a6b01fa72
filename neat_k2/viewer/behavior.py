"""What the page shows of what a network does: trying it, explaining it, and taking it away."""

from __future__ import annotations

import base64

import numpy as np

from neat_k2 import deploy, explain
from neat_k2.draw.networks.diagram import diagram_of
from neat_k2.draw.networks.images import pin_shape
from neat_k2.draw.timelines import evenly
from neat_k2.encoding.genes import Floats
from neat_k2.encoding.kinds import Genome
from neat_k2.measures.behavior import PROBE_SCALES, probes
from neat_k2.viewer.sketch import sketch
from neat_k2.viewer.subject import Subject
from neat_k2.viewer.values import MAX_TABLE_ROWS, Answer, number, table

ENDINGS = ("py", "js", "c", "onnx")
MAX_SLIDERS = 64
_MAX_ROWS, _MAX_VALUES = 100, 200_000
# Past this, a K2 network is tried in its compact form, in which hidden neurons have no keys.
_MAX_LISTED_CONNECTIONS = 20_000


def pins(subject: Subject) -> Answer:
    """The inputs and outputs, with some rows of inputs that the run saw and each input's range."""
    run, name = subject.run, subject.names.neuron
    settings = run.config.genome_config
    count, seen = len(settings.input_keys), subject.run.inputs
    ranges = np.tile([-1.0, 1.0], (count, 1))
    rows = []
    if seen is not None:
        low, high = seen.min(axis=0), seen.max(axis=0)
        ranges = np.column_stack([low, high]) + ranges * (low == high)[:, None]
        distinct = seen[np.sort(np.unique(seen, axis=0, return_index=True)[1])]
        rows = evenly(distinct.tolist(), int(np.clip(_MAX_VALUES // count, 1, _MAX_ROWS)))
    shape = pin_shape(run.config, "input")
    sliders = 0 if shape and count > MAX_SLIDERS else MAX_SLIDERS
    return {
        "count": count,
        "inputs": [[name(key), subject.names.label(key)] for key in settings.input_keys[:sliders]],
        "ranges": ranges.tolist(),
        "rows": rows,
        "shape": shape,
        "outputs": list(map(name, settings.output_keys[:MAX_TABLE_ROWS])),
        "output_count": len(settings.output_keys),
        "recurrent": not settings.feed_forward,
    }


def trial(subject: Subject, key: int) -> Answer:
    """A network as JavaScript, which gives the value of each neuron in `watched`."""
    diagram, config = subject.diagram(key), subject.run.config
    if diagram is None or len(diagram.weights) > _MAX_LISTED_CONNECTIONS:
        network, watched = (subject.genome(key), config), config.genome_config.output_keys
    else:
        network, watched = diagram.whole.every_neuron_an_output(), diagram.whole.nodes
    return {"code": deploy.render(*network, ".js").decode(), "watched": list(watched)}


def importance(subject: Subject, key: int) -> Answer:
    """How much each input moves the outputs: the greatest first, and any image of them all."""
    run, inputs = subject.run, _inputs(subject)
    values = np.ravel(explain.importance(subject.genome(key), run.config, inputs))
    order = np.argsort(-values, kind="stable").tolist()
    shape = pin_shape(run.config, "input")
    return {
        **table(([subject.names.neuron(-1 - at), float(values[at])] for at in order), len(order)),
        "shape": shape,
        "pixels": shape and list(map(number, values.tolist())),
        "sampled": len(inputs),
        "recorded": subject.run.inputs is not None,
    }


def simplified(subject: Subject, key: int) -> Answer:
    """The sketch of the simplified network, and how many connections the whole one has."""
    whole = subject.diagram(key)
    simple = diagram_of(_simplify(subject, key), subject.run.config)
    return {"sketch": sketch(simple, subject.names), "before": whole and len(whole.weights)}


def export(kind: str, ending: str, subject: Subject, key: int) -> Answer:
    """The file that `export_network` writes of a genome's "network" or its "simplified" one."""
    run = subject.run
    genome = _simplify(subject, key) if kind == "simplified" else subject.genome(key)
    content = deploy.render(genome, run.config, f".{ending}", node_names=run.node_names, name=kind)
    return {"base64": base64.b64encode(content).decode()}


def _simplify(subject: Subject, key: int) -> Genome:
    if key not in subject.simplified:
        genome, config = subject.genome(key), subject.run.config
        subject.simplified[key] = explain.simplify(genome, config, _inputs(subject))
    return subject.simplified[key]


def _inputs(subject: Subject) -> Floats:
    """The rows that the run saw, or else made-up ones between -1 and 1."""
    count = len(subject.run.config.genome_config.input_keys)
    return probes(count)[:: len(PROBE_SCALES)] if subject.run.inputs is None else subject.run.inputs
