"""Named test scores, which a run file keeps beside a genome's fitness."""

from __future__ import annotations

import contextlib
import multiprocessing
import numbers
import os
import warnings
from collections.abc import Iterator
from contextvars import ContextVar
from typing import Any

from neat_k2.encoding.kinds import Genome
from neat_k2.errors import GenomeError
from neat_k2.history.blocks import SCORE_KEEPER
from neat_k2.history.values import is_plain

# The process in which something will collect the scores. A forked worker inherits the value.
_collecting_in: ContextVar[int | None] = ContextVar("collecting_in", default=None)


def score(genome: Genome, /, **scores: Any) -> None:
    """Attach named results to a genome, in `genome.scores`. They play no part in selection.

        neat_k2.score(genome, accuracy=0.93, steps=212)
        neat_k2.score(genome, **{"held-out error": 0.07})

    A score is a number, a truth value or text; a name that is used again takes the new value. If
    the genome is in a run file, the scores are written there too.
    """
    plain = {name: _plain(name, value) for name, value in scores.items()}
    if keeper := getattr(genome, SCORE_KEEPER, None):
        keeper(genome, plain)
    elif multiprocessing.parent_process() and _collecting_in.get() != os.getpid():
        warnings.warn(
            "This score is given in a worker process, and neat.ParallelEvaluator brings back only "
            "the fitness. Use neat_k2.Evaluator(eval_genome), which brings back scores too.",
            RuntimeWarning,
            stacklevel=2,
        )
    # A new dict, since a copy of the genome may hold the old one.
    genome.scores = {**getattr(genome, "scores", {}), **plain}  # type: ignore[union-attr]


@contextlib.contextmanager
def collecting() -> Iterator[None]:
    """Wrap evaluations whose scores will be read, so that `score` does not warn of their loss."""
    token = _collecting_in.set(os.getpid())
    try:
        yield
    finally:
        _collecting_in.reset(token)


def scores_of(genome: Genome) -> dict[str, Any]:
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
