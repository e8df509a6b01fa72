"""What the page shows of one genome's make-up: its network, genes, scores and changes."""

from __future__ import annotations

import itertools
from collections.abc import Callable
from typing import Any

from neat_k2 import draw
from neat_k2.draw.saving import render
from neat_k2.draw.style import typeset
from neat_k2.encoding.kinds import is_k2
from neat_k2.errors import DrawError
from neat_k2.measures.changes import Alteration, Gene, gene_values
from neat_k2.runs.sources import with_estimate
from neat_k2.viewer.answers import ranked_parents
from neat_k2.viewer.sketch import sketch
from neat_k2.viewer.subject import Subject
from neat_k2.viewer.values import MAX_TABLE_ROWS, Answer, cell, number, table

FIGURES = ("network", "genes", "changes", "lineage")
PARENTS_COMPARED = 2

Values = dict[str, Any]


def network(subject: Subject, key: int) -> Answer:
    """The sketch of a genome's network."""
    return {"sketch": sketch(subject.diagram(key), subject.names)}


def genes(subject: Subject, key: int) -> Answer:
    """A table for each kind of gene."""
    genome = subject.genome(key)
    kinds: dict[str, list[tuple[Gene, Values]]] = {}
    for gene, values in gene_values(genome).items():
        if values:
            kinds.setdefault(f"{gene.kind.capitalize()}s", []).append((gene, values))
    tables = [
        {"title": title, **_gene_table(listed, subject.names.genes_of(genome))}
        for title, listed in kinds.items()
    ]
    return {"k2": is_k2(genome), "tables": tables}


def origins(subject: Subject, key: int) -> Answer:
    """The genome and generation in which each gene first appeared, by the gene's id."""
    return {"origins": {str(gene): origin for gene, origin in subject.run.origins(key).items()}}


def scores(subject: Subject, key: int) -> Answer:
    """A genome's named scores, and each fitness that it got."""
    named, evaluations = subject.run.scores(key), subject.run.evaluations(key)
    return {
        "named": table(named.items(), len(named)),
        "evaluations": table(evaluations[-MAX_TABLE_ROWS:], len(evaluations)),
    }


def changes(subject: Subject, key: int) -> Answer:
    """How a genome differs from the parents with the greatest shares."""
    parents = ranked_parents(subject.run.info(key))[:PARENTS_COMPARED]
    return {"compared": [_comparison(subject, parent, key) for parent in parents]}


def figure(kind: str, subject: Subject, key: int) -> Answer:
    """One of the FIGURES of neat_k2.draw, as SVG."""
    run, names = subject.run, subject.names.given
    genome, parent = with_estimate(run, key), run.info(key).main_parent
    if kind == "lineage":
        picture = draw.lineage(run, key)
    elif kind != "changes":
        picture = getattr(draw, kind)(genome, run.config, node_names=names)
    elif parent is None:
        raise DrawError(f"Genome {key} has no parent on record to differ from.")
    else:
        picture = draw.changes(with_estimate(run, parent), genome, run.config, node_names=names)
    return {"svg": render(picture, "svg").decode()}


def _gene_table(listed: list[tuple[Gene, Values]], name: Callable[[Gene], str]) -> Answer:
    """A column for each attribute, except that those common to all the genes are said once."""
    if len(listed) > MAX_TABLE_ROWS:
        listed.sort(key=lambda gene: -abs(_main_value(gene[1]) or 0.0))
    first = listed[0][1]
    attributes = [each for each in first if each not in ("key", "innovation")]
    common = [
        each
        for each in attributes
        if each not in ("weight", "bias")
        and isinstance(first[each], str | float | int)
        and all(values.get(each) == first[each] for _, values in listed)
    ]
    columns = [each for each in attributes if each not in common]
    rows = ([name(gene), *map(values.get, columns)] for gene, values in listed)
    return {
        "common": [[each, cell(first[each])] for each in common],
        "columns": ["gene", *columns],
        "ids": [str(gene) for gene, _ in listed[:MAX_TABLE_ROWS]],
        **table(rows, len(listed)),
    }


def _comparison(subject: Subject, parent_key: int, key: int) -> Answer:
    parent, child = subject.genome(parent_key), subject.genome(key)
    found = subject.changes(parent_key, key)
    old_name, name = map(subject.names.genes_of, (parent, child))
    new = gene_values(child) if found.added else {}
    old = gene_values(parent) if found.removed else {}
    rows = itertools.chain(
        ([name(gene), "added", None, _main_value(new[gene])] for gene in found.added),
        ([old_name(gene), "removed", _main_value(old[gene]), None] for gene in found.removed),
        ([name(gene), *change] for gene, *change in sorted(found.altered, key=_prominence)),
    )
    return {
        "parent": parent_key,
        "summary": typeset(found.summary()),
        "difference": number(found.difference),
        **table(rows, len(found.added) + len(found.removed) + len(found.altered)),
    }


def _main_value(values: Values) -> float | None:
    """A connection's weight, or a node's bias."""
    value: float | None = values.get("weight", values.get("bias"))
    return value


def _prominence(change: Alteration) -> tuple[int, float]:
    """Switches come first, then values by how far they moved, and mutation steps last."""
    if not (isinstance(change.before, float) and isinstance(change.after, float)):
        return 0, 0.0
    return 1 + change.attribute.endswith("step"), -abs(change.after - change.before)
