"""The way from a recorded genome back to its run file, for a score that it gets afterwards."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from neat_k2.encoding.kinds import Genome
from neat_k2.history.blocks import SCORE_KEEPER
from neat_k2.history.rounds import Scores


class ScoreKeeper:
    """Kept on a genome, for `neat_k2.score` to call. Copies keep it, and pickles drop it."""

    __slots__ = ("own_key", "recorded_key", "write")

    def __init__(self, own_key: Any, recorded_key: int, write: Callable[[Scores], None]) -> None:
        self.own_key, self.recorded_key, self.write = own_key, recorded_key, write

    def __call__(self, genome: Genome, named: Mapping[str, Any]) -> None:
        if genome.key == self.own_key:  # a copy under another key is another genome
            self.write({self.recorded_key: named})

    def __deepcopy__(self, memo: object) -> ScoreKeeper:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return tuple, ()


def keep_scores(genome: Genome, recorded_key: int, write: Callable[[Scores], None]) -> None:
    """From now on, pass this genome's new scores to `write`."""
    vars(genome)[SCORE_KEEPER] = ScoreKeeper(genome.key, recorded_key, write)


def recorded_key_of(genome: Genome, write: Callable[[Scores], None]) -> int | None:
    """The key that `keep_scores` was given for this genome, if that was with this `write`."""
    keeper = vars(genome).get(SCORE_KEEPER)
    ours = isinstance(keeper, ScoreKeeper) and (keeper.own_key, keeper.write) == (genome.key, write)
    return keeper.recorded_key if keeper and ours else None
