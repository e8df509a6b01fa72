"""Named test scores, which a run file keeps beside a genome's fitness."""

from __future__ import annotations

import numbers
import weakref
from collections.abc import Mapping
from typing import Any, Protocol

from neat_k2.errors import GenomeError
from neat_k2.history.values import is_plain


class ScoreListener(Protocol):
    def scored(self, genome: Any, named: Mapping[str, Any], /) -> None:
        """Hear that a genome, perhaps someone else's, has these new scores."""


# Recorders, so that they also keep a score given after evaluation, such as the winner's.
listeners: weakref.WeakSet[ScoreListener] = weakref.WeakSet()


def score(genome: Any, /, **scores: Any) -> None:
    """Attach named results to a genome, in `genome.scores`. They play no part in selection.

        neat_k2.score(genome, accuracy=0.93, steps=212)
        neat_k2.score(genome, **{"held-out error": 0.07})

    A score is a number, a truth value or text; a name that is used again takes the new value.
    """
    plain = {name: _plain(name, value) for name, value in scores.items()}
    genome.scores = {**getattr(genome, "scores", {}), **plain}
    for listener in list(listeners):
        listener.scored(genome, plain)


def scores_of(genome: Any) -> dict[str, Any]:
    """The scores on a genome that can be saved, whether `score` or its owner put them there."""
    scores = getattr(genome, "scores", None)
    if not isinstance(scores, dict):
        return {}
    return {str(name): value for name, value in scores.items() if is_plain(value)}


def _plain(name: str, value: Any) -> float | str:
    if getattr(value, "ndim", None) == 0:  # numpy's scalars, and tensors of one number
        value = value.item()
    if isinstance(value, (int, float, str)):
        return value
    if isinstance(value, numbers.Real):
        return float(value)
    raise GenomeError(
        f"The score {name!r} is a {type(value).__name__}. Pass a number, a truth value or text, "
        "with one name for each result."
    )
