"""What the page shows about one genome: its network, genes, scores and changes."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Callable
from typing import Any

from neat_k2 import draw
from neat_k2.draw.fitness_history import genome_to_draw
from neat_k2.draw.networks.diagram import diagram_of, hidden_layers, name_of, names_of
from neat_k2.draw.saving import render
from neat_k2.draw.style import typeset
from neat_k2.encoding.kinds import is_k2
from neat_k2.errors import DrawError
from neat_k2.measures.changes import Alteration, Changes, Gene, changes, gene_values
from neat_k2.runs.run import Run
from neat_k2.viewer.answers import ranked_parents
from neat_k2.viewer.values import MAX_TABLE_ROWS, Answer, cell, fitness, number, table

MAX_SKETCH_LINKS = 150
MAX_SKETCH_PINS = 24
THINNED_SKETCH_LINKS = 30
PARENTS_COMPARED = 2
_GENOMES_KEPT = 32


class Inspector:
    """Everything that needs a genome's genes. Relatives share parents, so it remembers its work."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self._label = _labeller(run)
        self._genome = functools.lru_cache(_GENOMES_KEPT)(run.genome)
        self._comparison = functools.cache(self._compare)

    def detail(self, key: int) -> Answer:
        """A genome's network, genes, scores, fitnesses and changes."""
        parents = ranked_parents(self._run.info(key))[:PARENTS_COMPARED]
        genome = self._genome(key)
        scores = getattr(genome, "scores", {})
        evaluations = self._run.evaluations(key)
        latest = [[when, fitness(value)] for when, value in evaluations[-MAX_TABLE_ROWS:]]
        return {
            "k2": is_k2(genome),
            "network": _sketch(self._run, genome),
            "genes": _gene_tables(genome, self._label),
            "scores": table(scores.items(), len(scores)),
            "evaluations": {"rows": latest, "total": len(evaluations)},
            "changes": [self._comparison(parent, key)[1] for parent in parents],
        }

    def describe(self, key: int) -> str:
        """A few words on what changed to make a genome from its main parent."""
        return self._comparison(ranked_parents(self._run.info(key))[0], key)[0]

    def _compare(self, parent_key: int, key: int) -> tuple[str, Answer]:
        parent, child = self._genome(parent_key), self._genome(key)
        found = changes(parent, child, self._run.config)
        return typeset(found.summary(4)), {
            "parent": parent_key,
            "summary": typeset(found.summary()),
            "difference": number(found.difference),
            "gain": number(child.fitness - parent.fitness),
            **_change_table(found, self._label),
        }


def detail(run: Run, key: int) -> Answer:
    """`Inspector.detail` for one genome."""
    return Inspector(run).detail(key)


def origins(run: Run, key: int) -> Answer:
    """The genome and generation in which each gene first appeared, by the gene's label."""
    label = _labeller(run)
    return {"origins": {label(gene): origin for gene, origin in run.origins(key).items()}}


def figure(run: Run, kind: str, key: int) -> Answer:
    """One of the pictures of neat_k2.draw, as SVG."""
    genome, config, names = genome_to_draw(run, key), run.config, run.node_names
    parent = run.info(key).main_parent
    pictures = {
        "network": lambda: draw.network(genome, config, node_names=names),
        "genes": lambda: draw.genes(genome, config, node_names=names),
        "lineage": lambda: draw.lineage(run, key),
    }
    if parent is not None:
        pictures["changes"] = lambda: draw.changes(
            genome_to_draw(run, parent), genome, config, node_names=names
        )
    if kind not in pictures:
        raise DrawError(f"Genome {key} has no {kind!r} figure; it has {', '.join(pictures)}.")
    return {"svg": render(pictures[kind](), "svg").decode()}


def _sketch(run: Run, genome: Any) -> Answer | None:
    """The network in layers, or the strongest part of a large one."""
    whole = diagram_of(genome, run.config)
    if whole is None:
        return None
    shown = whole.without_idle_pins(MAX_SKETCH_PINS)
    groups = shown.inputs, shown.hidden, shown.outputs
    if len(whole.weights) > MAX_SKETCH_LINKS or max(map(len, groups)) > MAX_SKETCH_PINS:
        shown = whole.strongest(THINNED_SKETCH_LINKS).without_idle_pins(MAX_SKETCH_PINS)
    names = names_of([*shown.inputs, *shown.outputs], whole.hidden, run.node_names)
    layers = hidden_layers(shown.hidden, shown.sources, shown.targets)
    layers |= dict.fromkeys(shown.outputs, max(layers.values(), default=0) + 1)
    neurons: list[list[object]] = []
    for key, role in shown.roles().items():
        neuron = whole.neurons.get(key)
        computes = [] if neuron is None else [number(neuron.bias), neuron.activation]
        neurons.append([names[key], role, layers.get(key, 0), *computes])
    place = {key: index for index, key in enumerate(shown.keys)}
    values = zip(shown.pairs, shown.weights.tolist(), shown.steps.tolist(), strict=True)
    return {
        "neurons": neurons,
        "links": [[place[a], place[b], number(w, 4), number(s, 3)] for (a, b), w, s in values],
        "activations": sorted({neuron.activation for neuron in whole.neurons.values()} - {""}),
        "counts": {
            "inputs": len(whole.inputs),
            "hidden": len(whole.hidden),
            "outputs": len(whole.outputs),
            "connections": len(whole.weights),
        },
    }


def _labeller(run: Run) -> Callable[[Gene | None], str]:
    """A function that names genes, those of a direct genome by the names of their neurons."""
    outputs, names = run.config.genome_config.num_outputs, run.node_names

    def neuron(key: int) -> str:
        return name_of(key, names) if key < outputs or key in names else f"h{key}"

    def label(gene: Gene | None) -> str:
        if gene is None or run.setup.kind == "k2":
            return str(gene or "genome").replace("->", "→")
        return neuron(gene.key) if gene.kind == "node" else " → ".join(map(neuron, gene.key))

    return label


def _gene_tables(genome: Any, label: Callable[[Gene], str]) -> list[Answer]:
    kinds: dict[str, list[tuple[Gene, dict[str, Any]]]] = {}
    for gene, values in gene_values(genome).items():
        if values:
            kinds.setdefault(f"{gene.kind.capitalize()}s", []).append((gene, values))
    return [{"title": title, **_gene_table(genes, label)} for title, genes in kinds.items()]


def _gene_table(genes: list[tuple[Gene, dict[str, Any]]], label: Callable[[Gene], str]) -> Answer:
    """A column for each attribute, except that those common to all the genes are said once."""
    if len(genes) > MAX_TABLE_ROWS:
        genes.sort(key=lambda gene: -abs(gene[1].get("weight", gene[1].get("bias", 0.0))))
    first = genes[0][1]
    names = [name for name in first if name not in ("key", "innovation")]
    common = [
        name
        for name in names
        if name not in ("weight", "bias")
        and isinstance(first[name], str | float | int)
        and all(values.get(name) == first[name] for _, values in genes)
    ]
    columns = [name for name in names if name not in common]
    return {
        "common": [[name, cell(first[name])] for name in common],
        "columns": ["gene", *columns],
        **table(([label(gene), *map(values.get, columns)] for gene, values in genes), len(genes)),
    }


def _change_table(found: Changes, label: Callable[[Gene | None], str]) -> Answer:
    altered = sorted(found.altered, key=_prominence)
    rows = itertools.chain(
        ([label(gene), "added", None, None] for gene in found.added),
        ([label(gene), "removed", None, None] for gene in found.removed),
        ([label(gene), *change] for gene, *change in altered),
    )
    return table(rows, len(found.added) + len(found.removed) + len(altered))


def _prominence(change: Alteration) -> tuple[int, float]:
    """Switches come first, then values by how far they moved, and step sizes last."""
    if not (isinstance(change.before, float) and isinstance(change.after, float)):
        return 0, 0.0
    return 1 + change.attribute.endswith("step"), -abs(change.after - change.before)
