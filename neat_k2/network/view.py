"""A K2 network as the node and connection genes that neat-python's own code reads."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import repeat
from typing import Any, NamedTuple

from neat_k2.encoding.genes import Floats, Genes, Ints
from neat_k2.encoding.layout import Substrate
from neat_k2.errors import LimitError
from neat_k2.jit import lazy_module
from neat_k2.network.k2_program import compile_genes
from neat_k2.network.read_only import Lacking, ReadOnlyDict, refuse_change
from neat_k2.network.taps import Listing, SumName

MAX_CONNECTIONS = 2_000_000
_kernel = lazy_module("neat_k2.network.flatten_kernel")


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

    keys: Ints
    biases: Floats
    activations: list[str]
    sources: Ints
    targets: Ints
    weights: Floats


def flatten(genes: Genes, substrate: Substrate, activation: str = "") -> Flattened:
    """The network of these genes, without the sums that its program reuses."""
    palette = list(dict.fromkeys([activation, *[name for _, _, name in genes.activations]]))
    program, _, names = compile_genes(genes, substrate, activation, palette.index)
    capacity = len(program.sources)
    while True:
        count, keys, functions, biases, *edges = _kernel.flatten(
            *program, names, substrate.num_inputs, substrate.num_outputs, capacity
        )
        if 0 <= count <= MAX_CONNECTIONS:
            activations = [palette[function] for function in functions.tolist()]
            return Flattened(keys, biases, activations, *edges)
        if capacity >= MAX_CONNECTIONS:
            raise LimitError(
                f"This network has over {MAX_CONNECTIONS:,} connections, too many to list one by "
                "one. Run it with neat_k2.Network.create(genome, config)."
            )
        capacity = min(16 * capacity, MAX_CONNECTIONS)


class NeatView:
    """Read-only `nodes` and `connections`, with which `neat.nn` gives the K2 network's outputs."""

    def __init__(
        self, genes: Genes, substrate: Substrate, activation: str, owner: Any = None
    ) -> None:
        flat = flatten(genes, substrate, activation)
        keys, biases = flat.keys.tolist(), flat.biases.tolist()
        sources, targets, weights = (array.tolist() for array in flat[3:])
        activations = flat.activations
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
