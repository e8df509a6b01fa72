"""What changed, gene by gene, from one genome to another."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np

from neat_k2.encoding.genes import NO_CHILD
from neat_k2.encoding.kinds import Config, Genome, is_k2
from neat_k2.errors import GenomeError
from neat_k2.measures import difference

_STRUCTURE = ("node", "connection", "link", "cell")


class Gene(NamedTuple):
    """A gene's name.

    A "node" has its key, and a direct "connection" (source, target). A K2 "link" has
    (parent, child, element), and a "cell" that holds a constant has (node, element).
    """

    kind: str
    key: Any

    def __str__(self) -> str:
        if self.kind == "connection":
            return "connection {} -> {}".format(*self.key)
        if self.kind == "link":
            return "link {0}[{2}] -> {1}".format(*self.key)
        return "cell {}[{}]".format(*self.key) if self.kind == "cell" else f"node {self.key}"


class Alteration(NamedTuple):
    """A new value in a gene that both genomes have; `gene` is None for the genome as a whole."""

    gene: Gene | None
    attribute: str
    before: Any
    after: Any


@dataclass(frozen=True)
class Changes:
    """The genes that were added, removed and altered, and the distance moved in weight space."""

    added: tuple[Gene, ...]
    removed: tuple[Gene, ...]
    altered: tuple[Alteration, ...]
    _measure: Callable[[], float] = field(repr=False, compare=False)

    @cached_property
    def difference(self) -> float:
        """The distance between the two genomes, which is worked out when first asked for."""
        return self._measure()

    def __bool__(self) -> bool:
        return bool(self.added or self.removed or self.altered)

    def __str__(self) -> str:
        return self.summary()

    def summary(self, most: int | None = None) -> str:
        """Such as "+1 node, +2 connections, 1 disabled, 5 weights"; structure comes first.

        `most` keeps only that many of the phrases.
        """
        phrases = []
        for kind in _STRUCTURE:
            for sign, genes in (("+", self.added), ("-", self.removed)):
                if count := sum(gene.kind == kind for gene in genes):
                    phrases.append(sign + _counted(count, kind))
        counts: Counter[str] = Counter()
        for gene, attribute, before, after in self.altered:
            if attribute == "enabled":
                counts["enabled" if after else "disabled"] += 1
            elif gene is None or isinstance(after, str):
                named = "" if isinstance(after, str) else f"{attribute} "
                phrases.append(f"{named}{before} -> {after}")
            else:
                counts[attribute] += 1
        for state in ("enabled", "disabled"):
            if count := counts.pop(state, 0):
                phrases.append(f"{count} {state}")
        # Step sizes move along with the weights, so they are named only if nothing else changed.
        steps = counts.pop("step", 0) + counts.pop("bias_step", 0)
        phrases += [_counted(count, name.replace("_", " ")) for name, count in counts.most_common()]
        if steps and not phrases:
            phrases.append(_counted(steps, "step size"))
        return ", ".join(list(dict.fromkeys(phrases))[:most]) or "no change"


def changes(parent: Genome, child: Genome, config: Config) -> Changes:
    """Compare two genomes of one kind. They need not be related."""
    if is_k2(parent) != is_k2(child):
        raise GenomeError("A K2 genome and a direct genome have no genes in common to compare.")
    old, new = gene_values(parent), gene_values(child)
    altered = _alterations(None, _traits(parent), _traits(child))
    for gene, values in new.items():
        if gene in old:
            altered += _alterations(gene, old[gene], values)
    return Changes(
        added=tuple(gene for gene in new if gene not in old),
        removed=tuple(gene for gene in old if gene not in new),
        altered=tuple(altered),
        _measure=partial(difference, parent, child, config),
    )


def gene_values(genome: Genome) -> dict[Gene, dict[str, Any]]:
    """Each gene of any kind of genome, with its attributes."""
    if not is_k2(genome):
        sets = (("node", genome.nodes), ("connection", genome.connections))
        return {Gene(kind, key): vars(gene) for kind, genes in sets for key, gene in genes.items()}
    values: dict[Gene, dict[str, Any]] = {Gene("node", key): {} for key in genome.genes.node_ids}
    for node, element, child, weight, step, _ in genome.genes.table.tolist():
        if child == NO_CHILD:
            gene = Gene("cell", (int(node), int(element)))
        else:
            gene = Gene("link", (int(node), int(child), int(element)))
        repeated = values[gene]["weight"] if gene in values else 0.0  # a center's rows add up
        values[gene] = {"weight": repeated + weight, "step": step}
    return values


def _traits(genome: Genome) -> dict[str, Any]:
    if is_k2(genome):
        return {"activation": genome.activation, "depth": genome.genes.depth}
    return {}


def _alterations(gene: Gene | None, old: dict[str, Any], new: dict[str, Any]) -> list[Alteration]:
    return [
        Alteration(gene, name, old[name], after)
        for name, after in new.items()
        if name in old and name != "innovation" and _differ(old[name], after)
    ]


def _differ(before: Any, after: Any) -> bool:
    if isinstance(before, np.ndarray) or isinstance(after, np.ndarray):
        return not np.array_equal(before, after)
    return bool(before != after)


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "es" if noun.endswith("s") else "s")
