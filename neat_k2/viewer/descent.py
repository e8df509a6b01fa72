"""The long views of a run: a genome's story and strip, and the population's map."""

from __future__ import annotations

import itertools

from neat_k2.draw.evolution.population_projection import MapGeneration, project
from neat_k2.draw.heredity.center_panels import drop_rare, stage_centers
from neat_k2.draw.heredity.family import Family, estimated_infos, find_family
from neat_k2.draw.networks.diagram import diagram_of
from neat_k2.draw.style import typeset
from neat_k2.draw.timelines import evenly
from neat_k2.encoding.genes import Floats
from neat_k2.runs.run import Run
from neat_k2.viewer.answers import rows
from neat_k2.viewer.sketch import sketch
from neat_k2.viewer.subject import Subject
from neat_k2.viewer.values import Answer, number

MILESTONES = 10
_MAX_STRIP_POINTS = 400
_PHRASES = 4


def main_line(run: Run, key: int) -> Family:
    """A genome's main line by its estimates, without the cost of reading its other ancestors."""
    line, noise = run.main_line(key), run.noise or 0.0
    infos = estimated_infos(run, line)
    return Family(key, "ancestors", None, infos, line, run.setup.minimises, noise)


def story(subject: Subject, key: int) -> Answer:
    """The milestones of a genome's main line, each compared with the milestone before it."""
    family = main_line(subject.run, key)
    line, kept = family.line, set(family.milestones()[:MILESTONES])
    places = [place for place, ancestor in enumerate(line) if ancestor in kept]
    milestones: list[Answer] = [{"folded": 0}]
    for before, place in itertools.pairwise(places):
        words = subject.changes(line[before], line[place]).summary(_PHRASES)
        milestones.append({"folded": place - before - 1, "summary": typeset(words)})
    genomes = rows(subject.run, (line[place] for place in places))
    return {"milestones": milestones, "genomes": genomes, "length": len(line)}


def strip(subject: Subject, key: int) -> Answer:
    """A genome's main line, and at a few stages the center of the cluster that it was in."""
    run, stages = subject.run, []
    family = find_family(run, key)
    for info, center, size in stage_centers(run, family):
        drop_rare(center, run.config)
        network = sketch(diagram_of(center, run.config), subject.names)
        stages.append({"key": info.key, "size": size, "sketch": network})
    line = family.line
    kept = {*evenly(line, _MAX_STRIP_POINTS), *(stage["key"] for stage in stages)}
    return {"stages": stages, "genomes": rows(run, (each for each in line if each in kept))}


def population_map(run: Run) -> Answer:
    """A sample of the run's genomes, at their places on the map of weight space."""
    projection = project(run, None, None)
    return {
        "samples": list(map(_sample, projection.generations)),
        "explained": list(map(number, projection.explained.tolist())),
        "champion": projection.champion_key,
    }


def _sample(sample: MapGeneration) -> Answer:
    facts = zip(sample.keys, sample.points, sample.fitness.tolist(), sample.species, strict=True)
    dots = [[key, *_place(point), number(fitness), kind] for key, point, fitness, kind in facts]
    ancestor = sample.ancestor
    return {
        "generation": sample.generation,
        "dots": dots[::-1],  # best first
        "center": _place(sample.center),
        "ancestor": None if ancestor is None else [sample.ancestor_key, *_place(ancestor)],
    }


def _place(point: Floats) -> list[object]:
    # These are drawn and never written, so more digits would only make a report larger.
    return [number(float(f"{value:.6g}")) for value in point]
