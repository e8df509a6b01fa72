"""What the page calls neurons and genes."""

from __future__ import annotations

import itertools
import operator
from collections import Counter
from collections.abc import Callable, Mapping

from neat_k2.draw.k2.root_cells import root_cell_names
from neat_k2.draw.networks.diagram import MAX_NAME_LENGTH, name_of
from neat_k2.draw.style import printable, shortened
from neat_k2.encoding.describe import hidden_name
from neat_k2.encoding.genes import ELEMENT, NODE
from neat_k2.encoding.kinds import Config, Genome, K2Base, is_k2
from neat_k2.measures.changes import Gene

_LABEL_LENGTH = 15
_KEPT_START = 4


class Names:
    """The user's names where there are any, shortened so that they still differ."""

    def __init__(self, given: Mapping[int, str], config: Config) -> None:
        self.given = abbreviated(given, MAX_NAME_LENGTH)
        self._labels = abbreviated(given, _LABEL_LENGTH)
        self._outputs = config.genome_config.num_outputs

    def neuron(self, key: int) -> str:
        """Such as "speed", "in 0" or "h27"."""
        return self.given.get(key) or (name_of(key, None) if key < self._outputs else f"h{key}")

    def label(self, key: int) -> str:
        """A neuron's name at the length that fits beside it in a sketch."""
        return self._labels.get(key) or self.neuron(key)

    def genes_of(self, genome: Genome) -> Callable[[Gene | None], str]:
        """A function that names a genome's genes by the neurons that they join."""
        name = self._k2_genes_of(genome) if is_k2(genome) else self._direct_gene
        return lambda gene: "genome" if gene is None else name(gene)

    def _direct_gene(self, gene: Gene) -> str:
        return " → ".join(map(self.neuron, [gene.key] if gene.kind == "node" else gene.key))

    def _k2_genes_of(self, genome: K2Base) -> Callable[[Gene], str]:
        genes, substrate = genome.genes, genome.substrate
        pins = root_cell_names(substrate, self.given)
        uses = Counter(pins.values())  # several cells may hold "16 inputs"
        fed = set(genes.table[genes.table[:, NODE] == genes.root, ELEMENT] % genes.k)

        def root_cell(cell: int) -> str:
            if cell in pins:
                return pins[cell] if uses[pins[cell]] == 1 else f"{pins[cell]} (cell {cell})"
            # Cells that nothing feeds all have one value, so the network has one neuron for them.
            own, pooled = hidden_name(substrate, cell), hidden_name(substrate, 0, level=0)
            return own if cell in fed else f"{pooled} (cell {cell})"

        def name(gene: Gene) -> str:
            if gene.kind == "node":
                return str(gene)
            node, (source, target) = gene.key[0], divmod(gene.key[-1], genes.k)
            # Only the root's cells have one place in the network. Other nodes may be used in many.
            if node == genes.root:
                ends = f"{root_cell(source)} → {root_cell(target)}"
            else:
                ends = f"node {node}: {source} → {target}"
            return f"{ends}, by node {gene.key[1]}" if gene.kind == "link" else ends

        return name


def abbreviated(names: Mapping[int, str], length: int) -> dict[int, str]:
    """Names cut to a length. One that starts like another keeps the part where the two differ."""
    ordered = sorted(set(names.values()))
    short = {}
    for place, name in enumerate(ordered):
        neighbours = ordered[max(place - 1, 0) : place] + ordered[place + 1 : place + 2]
        common = max((_common_start(name, other) for other in neighbours), default=0)
        cut = name
        if len(name) > length and common >= length - 1:
            room = length - _KEPT_START - 1
            cut = f"{name[:_KEPT_START]}…{name[min(common - room // 2, len(name) - room) :]}"
        short[name] = shortened(cut, length)
    uses = Counter(short.values())
    return {
        key: short[name] if uses[short[name]] == 1 else printable(name)
        for key, name in names.items()
    }


def _common_start(one: str, other: str) -> int:
    return sum(itertools.takewhile(bool, map(operator.eq, one, other)))
