"""The questions that both the server and a report can answer, by the names that the page uses."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from neat_k2.viewer import answers, behavior, descent, details
from neat_k2.viewer.subject import Subject
from neat_k2.viewer.values import Answer

ABOUT_A_RUN: dict[str, Callable[[Subject], Answer]] = {
    "pins": behavior.pins,
    "score_series": lambda subject: answers.score_series(subject.run),
    "map": lambda subject: descent.population_map(subject.run),
}

# In the order in which a report takes them.
ABOUT_A_GENOME: dict[str, Callable[[Subject, int], Answer]] = {
    "network": details.network,
    "trial": behavior.trial,
    "genes": details.genes,
    "scores": details.scores,
    "changes": details.changes,
    "story": descent.story,
    "importance": behavior.importance,
    "simplified": behavior.simplified,
    "strip": descent.strip,
    "origins": details.origins,
    **{
        f"{kind}.{ending}": partial(behavior.export, kind, ending)
        for kind in ("network", "simplified")
        for ending in behavior.ENDINGS
    },
    **{f"{kind}.svg": partial(details.figure, kind) for kind in details.FIGURES},
}
