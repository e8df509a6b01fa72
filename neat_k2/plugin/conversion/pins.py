"""Give a network more inputs or outputs."""

from __future__ import annotations

import numpy as np

from neat_k2 import host
from neat_k2.encoding.kinds import GenomeConfig
from neat_k2.errors import GenomeError
from neat_k2.plugin.conversion.graph import PlainGenes

MOST_NEW_CONNECTIONS = 2048  # beyond this, mutation is left to add those that it needs


def moved(graph: PlainGenes, old: GenomeConfig, new: GenomeConfig) -> PlainGenes:
    """The graph under the new config's keys, with nodes for the new outputs."""
    inputs, outputs = new_places("input", old, new), new_places("output", old, new)
    added = new.num_outputs - len(outputs)
    keys = {key: key + added for key in graph.nodes}
    keys |= dict(enumerate(outputs))
    keys |= {-1 - was: -1 - place for was, place in enumerate(inputs)}
    nodes = {keys[key]: gene for key, gene in graph.nodes.items()}
    connections = {
        (keys[source], keys[target]): gene
        for (source, target), gene in graph.connections.items()
        if source in keys and target in keys  # stock genomes may hold connections that lead nowhere
    }
    new_inputs = set(new.input_keys) - set(keys.values())
    new_outputs = [key for key in new.output_keys if key not in nodes]
    for key in new_outputs:
        activation = host.default_function(new, "activation")
        nodes[key] = {"bias": 0.0, "response": 1.0, "activation": activation, "aggregation": "sum"}

    # New connections of weight 0 change no sum, and evolution can tune them at once. But a
    # recurrent node with no connection is never updated, so giving it one would change its output.
    fed = {target for (_, target), gene in connections.items() if gene["enabled"]}
    summing = [
        key
        for key in outputs
        if nodes[key]["aggregation"] == "sum"
        and host.is_built_in(new, "aggregation", "sum")
        and (new.feed_forward or key in fed)
    ]
    for sources, targets in ((sorted(new_inputs), summing), (new.input_keys, new_outputs)):
        if len(sources) * len(targets) <= MOST_NEW_CONNECTIONS:
            for target in targets:
                for source in sources:
                    connections[source, target] = {"weight": 0.0, "enabled": True}
    return PlainGenes(nodes, connections)


def new_places(side: str, old: GenomeConfig, new: GenomeConfig) -> list[int]:
    """Where the old inputs or outputs lie among the new: first, or at the same pixels."""
    count, new_count = (getattr(each, f"num_{side}s") for each in (old, new))
    shape, new_shape = (getattr(each, f"{side}_shape", None) for each in (old, new))
    if new_count < count:
        raise GenomeError(
            f"The genome has {count:,} {side}s and the new config only {new_count:,}. A genome can "
            f"gain {side}s, but not lose them: set num_{side}s to {count:,} or more."
        )
    if not shape or not new_shape:
        return list(range(count))
    padded = (*shape, *[1] * (len(new_shape) - len(shape)))  # a grey image gains channels
    if len(padded) != len(new_shape) or any(np.greater(padded, new_shape)):
        raise GenomeError(
            f"The genome's {side}_shape is {shape}, which does not fit within the new config's "
            f"{new_shape}. Make each axis at least as long as it was."
        )
    places: list[int] = np.ravel_multi_index(tuple(np.indices(padded)), new_shape).ravel().tolist()
    return places
