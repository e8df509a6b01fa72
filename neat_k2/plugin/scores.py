"""Named test scores, which a run file keeps beside a genome's fitness."""

from __future__ import annotations

import contextlib
import multiprocessing
import numbers
import os
import warnings
import weakref
from collections.abc import Callable, Iterator, Mapping
from contextvars import ContextVar
from typing import Any

from neat_k2.errors import GenomeError
from neat_k2.history.values import is_plain

Keeper = Callable[[Any, Mapping[str, Any]], None]

listeners: weakref.WeakSet[Any] = weakref.WeakSet()
# The process in which something will collect the scores. A forked worker inherits the value.
_collecting_in: ContextVar[int | None] = ContextVar("collecting_in", default=None)


class _KeptScores(dict[str, Any]):
    """The scores of a genome that is in a run file, with the function that adds to them there."""

    def __init__(self, scores: Mapping[str, Any], keeper: Keeper) -> None:
        super().__init__(scores)
        self.keeper = keeper

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (dict(self),)

    def __deepcopy__(self, memo: object) -> _KeptScores:
        return _KeptScores(self, self.keeper)  # a StatisticsReporter copies each best genome


def score(genome: Any, /, **scores: Any) -> None:
    """Attach named results to a genome, in `genome.scores`. They play no part in selection.

        neat_k2.score(genome, accuracy=0.93, steps=212)
        neat_k2.score(genome, **{"held-out error": 0.07})

    A score is a number, a truth value or text; a name that is used again takes the new value.
    """
    plain = {name: _plain(name, value) for name, value in scores.items()}
    if keeper := getattr(getattr(genome, "scores", None), "keeper", None):
        keeper(genome, plain)
    elif multiprocessing.parent_process() and _collecting_in.get() != os.getpid():
        warnings.warn(
            "This score is given in a worker process, and neat.ParallelEvaluator brings back only "
            "the fitness. Use neat_k2.Evaluator(eval_genome), which brings back scores too.",
            RuntimeWarning,
            stacklevel=2,
        )
    add_scores(genome, plain)
    for listener in list(listeners):
        listener.scored(genome, plain)


def add_scores(genome: Any, named: Mapping[str, Any]) -> None:
    """Put scores on a genome, and leave those of any copy of it as they are."""
    before = getattr(genome, "scores", {})
    after = {**before, **named}
    genome.scores = _KeptScores(after, before.keeper) if isinstance(before, _KeptScores) else after


def keep_later_scores(genome: Any, keeper: Keeper) -> None:
    """From now on, `score` also calls `keeper(genome, new scores)`, for this genome or a copy."""
    scores = getattr(genome, "scores", {})
    if type(scores) in (dict, _KeptScores):  # anything else of that name is the user's own
        genome.scores = _KeptScores(scores, keeper)


@contextlib.contextmanager
def collecting() -> Iterator[None]:
    """Wrap evaluations whose scores will be read, so that `score` does not warn of their loss."""
    token = _collecting_in.set(os.getpid())
    try:
        yield
    finally:
        _collecting_in.reset(token)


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
