"""A K2 network as the node and connection genes that neat-python's own code reads."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import islice, pairwise, repeat
from typing import Any, NamedTuple

from neat_k2.encoding.genes import Genes
from neat_k2.encoding.layout import Substrate
from neat_k2.errors import LimitError
from neat_k2.network.k2_program import compile_genes
from neat_k2.network.program import END, FUNCTION, Program
from neat_k2.network.read_only import Lacking, ReadOnlyDict, refuse_change
from neat_k2.network.taps import Listing, SumName

Sum = dict[int, float]  # the weight of each neuron, input and bias in it, by key

MAX_CONNECTIONS = 2_000_000
_TOO_MANY = (
    f"This network has over {MAX_CONNECTIONS:,} connections, too many to list one by one. "
    "Run it with neat_k2.Network.create(genome, config)."
)


class Neuron(NamedTuple):
    """A node of a network, with the attributes of neat-python's node gene."""

    key: int
    bias: float
    response: float
    activation: str
    aggregation: str


class Connection(NamedTuple):
    """An edge of a network, with the attributes of neat-python's connection gene."""

    key: tuple[int, int]
    weight: float
    enabled: bool


for _gene in (Neuron, Connection):
    _gene.__setattr__ = refuse_change  # type: ignore[method-assign]
_USE_OTHER = "Use neat.nn.RecurrentNetwork or neat_k2.Network, or keep the stock genome here."
Neuron.time_constant = Lacking(  # type: ignore[attr-defined]
    f"K2 genomes have no time constants, which neat.ctrnn needs. {_USE_OTHER}"
)
Neuron.a = Lacking(  # type: ignore[attr-defined]
    f"K2 genomes have no spiking parameters, which neat.iznn needs. {_USE_OTHER}"
)


class Flattened(NamedTuple):
    """The neurons that reach an output, and then their connections."""

    keys: list[int]
    biases: list[float]
    activations: list[str]
    sources: list[int]
    targets: list[int]
    weights: list[float]


def flatten(genes: Genes, substrate: Substrate, activation: str = "") -> Flattened:
    """The network of these genes, under neat-python's keys."""
    palette = list(dict.fromkeys([activation, *[name for _, _, name in genes.activations]]))
    program, _, names = compile_genes(genes, substrate, activation, palette.index)
    bias, outputs = substrate.num_inputs, substrate.num_outputs
    slots = dict(enumerate(program.sources[-outputs:].tolist()))  # each neuron's, by key
    key_of = {slot: key for key, slot in reversed(slots.items())}
    for slot, name in enumerate(names.tolist(), bias + 1):
        if name and slot not in key_of:
            key_of[slot], slots[outputs - 1 + name] = outputs - 1 + name, slot
    key_of |= {slot: -1 - slot for slot in range(bias + 1)}

    sums, functions = _written_out(program, key_of, bias + 1), program.operations[:, FUNCTION]
    biases = {slot: sums[slot].pop(key_of[bias], 0.0) for slot in set(slots.values())}
    flat = Flattened(list(slots), [biases[slot] for slot in slots.values()], [], [], [], [])
    for key, slot in slots.items():
        flat.activations.append(palette[functions.item(slot - bias - 1)])
        flat.sources.extend(sums[slot])
        flat.targets.extend([key] * len(sums[slot]))
        flat.weights.extend(sums[slot].values())
        if len(flat.sources) > MAX_CONNECTIONS:
            raise LimitError(_TOO_MANY)
    return flat


def _written_out(program: Program, key_of: dict[int, int], first_slot: int) -> dict[int, Sum]:
    """Each operation's sum, by slot. A source that has no key is replaced by its own sum."""
    edges = zip(program.sources.tolist(), program.weights.tolist(), strict=True)
    spans = pairwise([0, *program.operations[:, END].tolist()])
    sums: dict[int, Sum] = {}
    room = 2 * MAX_CONNECTIONS  # for the neurons, and as much again for the sums that they reuse
    for slot, (start, end) in enumerate(spans, first_slot):
        total = sums[slot] = {}
        for source, weight in islice(edges, end - start):
            if (key := key_of.get(source)) is not None:
                total[key] = total.get(key, 0.0) + weight
            else:
                for key, factor in sums[source].items():
                    total[key] = total.get(key, 0.0) + weight * factor
        if (room := room - len(total)) < 0:
            raise LimitError(_TOO_MANY)
    return sums


class NeatView:
    """Read-only `nodes` and `connections`, with which `neat.nn` gives the K2 network's outputs."""

    def __init__(
        self, genes: Genes, substrate: Substrate, activation: str, owner: Any = None
    ) -> None:
        keys, biases, activations, sources, targets, weights = flatten(genes, substrate, activation)
        if not substrate.feed_forward and (unfed := sorted(set(keys).difference(targets))):
            # RecurrentNetwork never updates a node with no incoming connection, but K2 does. So
            # such nodes get a weight of 0 from an extra one. A connection to themselves would do
            # too, but FeedForwardNetwork skips every node on a loop.
            extra = max(keys) + 1
            keys, biases, activations = [*keys, extra], [*biases, 0.0], [*activations, activation]
            sources += [extra] * len(unfed)
            targets += unfed
            weights += [0.0] * len(unfed)
        # tuple.__new__ through map builds named tuples without running any Python code.
        make = tuple.__new__
        listing = Listing(owner, substrate, sources, targets, weights)
        sums = list(map(SumName, repeat("sum", len(keys))))
        for name, key in zip(sums, keys, strict=True):
            name.listing, name.neuron = listing, key
        neurons = zip(keys, biases, repeat(1.0), activations, sums)
        pairs = list(zip(sources, targets, strict=True))
        edges = map(make, repeat(Connection), zip(pairs, weights, repeat(True)))
        self.nodes: Mapping[int, Neuron] = ReadOnlyDict(
            zip(keys, map(make, repeat(Neuron), neurons), strict=True)
        )
        self.connections: Mapping[tuple[int, int], Connection] = ReadOnlyDict(
            zip(pairs, edges, strict=True)
        )
