"""What the network pictures draw: any genome's named neurons and weighted connections."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import neat
import numpy as np
from numpy.typing import NDArray

from neat_k2.draw import style
from neat_k2.encoding.genes import Floats, Genes, Ints
from neat_k2.encoding.kinds import Config, Genome, is_genome, is_k2
from neat_k2.errors import DrawError, LimitError
from neat_k2.measures.points import CENTER_KEY
from neat_k2.network.view import Neuron
from neat_k2.network.wiring import NetworkWiring, wiring

NodeNames = Mapping[int, object] | None
MAX_NAME_LENGTH = 32
_MAX_HIDDEN_LAYERS = 1000


@dataclass(frozen=True)
class Diagram:
    """All or part of the network `whole`: neurons by key, and connections as parallel arrays."""

    inputs: list[int]
    hidden: list[int]
    outputs: list[int]
    neurons: Mapping[int, Neuron]
    sources: Ints
    targets: Ints
    weights: Floats
    steps: Floats
    whole: NetworkWiring

    @property
    def keys(self) -> list[int]:
        return [*self.inputs, *self.hidden, *self.outputs]

    @property
    def pairs(self) -> list[tuple[int, int]]:
        return list(zip(self.sources.tolist(), self.targets.tolist(), strict=True))

    def roles(self) -> dict[int, str]:
        groups = {"input": self.inputs, "hidden": self.hidden, "output": self.outputs}
        return {key: role for role, keys in groups.items() for key in keys}

    def names(self, node_names: NodeNames) -> dict[int, str]:
        return names_of([*self.inputs, *self.outputs], self.hidden, node_names)

    def reaching_outputs(self) -> set[int]:
        """The outputs, and every neuron with a path to one."""
        found, known = np.array(self.outputs), 0
        while len(found) > known:
            known = len(found)
            found = np.union1d(found, self.sources[np.isin(self.targets, found)])
        return set(found.tolist())

    def only(self, kept: NDArray[Any]) -> Diagram:
        """The same with these connections alone, and the hidden neurons that they touch."""
        sources, targets = self.sources[kept], self.targets[kept]
        touched = {*sources.tolist(), *targets.tolist()}
        return replace(
            self,
            hidden=[key for key in self.hidden if key in touched],
            sources=sources,
            targets=targets,
            weights=self.weights[kept],
            steps=self.steps[kept],
        )

    def strongest(self, count: int, cut: float = 0.0) -> Diagram:
        """At most `count` connections, none of them weaker than `cut` × the strongest."""
        strength = np.abs(self.weights)
        order = np.argsort(-strength, kind="stable")[:count]
        kept = np.sort(order[~(strength[order] < cut * style.largest(strength))])
        return self if len(kept) == len(strength) else self.only(kept)

    def without_idle_pins(self, most: int) -> Diagram:
        """Drop the unconnected inputs, or outputs, where there are more than `most` in all."""
        touched = {*self.sources.tolist(), *self.targets.tolist()}
        inputs, outputs = (
            keys if len(keys) <= most else [key for key in keys if key in touched]
            for keys in (self.inputs, self.outputs)
        )
        return replace(self, inputs=inputs, outputs=outputs)


def diagram_of(genome: Genome, config: Config) -> Diagram | None:
    """The diagram of any genome; None for a K2 network with too many connections to list."""
    if not (is_genome(genome) and isinstance(config, neat.Config)):
        raise DrawError(
            "Pass a genome and then its neat.Config, "
            f"not {type(genome).__name__} and {type(config).__name__}."
        )
    try:
        whole = wiring(genome, config)
    except LimitError:
        if not is_k2(genome):
            raise
        return None
    hidden = sorted(whole.nodes.keys() - set(whole.output_keys))
    connections = whole.sources, whole.targets, whole.weights, whole.steps
    return Diagram(whole.input_keys, hidden, whole.output_keys, whole.nodes, *connections, whole)


def k2_genes(genome: Genome, picture: str = "genes") -> Genes:
    if not is_k2(genome):
        raise DrawError(
            f"Only a K2 genome has {picture}, and this one's class is {type(genome).__name__}. "
            "Draw its network or its weights instead."
        )
    return genome.genes


def name_of(key: int, node_names: NodeNames) -> str:
    """The user's name for a pin, or else 'in 0' or 'out 0' by its place in the row."""
    if node_names and key in node_names:
        return style.shortened(node_names[key], MAX_NAME_LENGTH)
    return f"in {-key - 1}" if key < 0 else f"out {key}"


def names_of(pins: Iterable[int], hidden: Iterable[int], node_names: NodeNames) -> dict[int, str]:
    """A name for each neuron. Unless the user named it, a hidden one is 'h' and its key."""
    names = {key: name_of(key, node_names) for key in pins}
    for key in hidden:
        names[key] = name_of(key, node_names) if key in (node_names or ()) else f"h{key}"
    return names


def title_of(genome: Genome) -> str:
    """'Genome 12, fitness 3.9', as far as either is known."""
    title = {None: "Network", CENTER_KEY: "Center"}.get(genome.key, f"Genome {genome.key}")
    return title if genome.fitness is None else f"{title}, fitness {style.fitness(genome.fitness)}"


def hidden_layers(hidden: list[int], sources: Ints, targets: Ints) -> dict[int, int]:
    """Each hidden neuron's layer, from 1: the longest path to it, once cycles are cut."""
    keys = np.array(sorted(hidden), np.int64)
    inner = np.isin(sources, keys) & np.isin(targets, keys) & (sources != targets)
    tails, heads = np.searchsorted(keys, sources[inner]), np.searchsorted(keys, targets[inner])
    layers = np.zeros(len(keys), int)
    for layer in range(1, _MAX_HIDDEN_LAYERS + 1):
        waiting = layers == 0
        if not waiting.any():
            break
        unmet = np.bincount(heads, minlength=len(keys))
        ready = waiting & (unmet == unmet[waiting].min())
        layers[waiting if layer == _MAX_HIDDEN_LAYERS else ready] = layer
        pending = ~ready[tails] & ~ready[heads]
        tails, heads = tails[pending], heads[pending]
    return dict(zip(keys.tolist(), layers.tolist(), strict=True))
