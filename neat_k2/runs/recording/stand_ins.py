"""What a recorder puts on a population. Each pickles as something that needs no neat-k2."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

import neat


class Bookmarker:
    """Pickles as a bookmark: a dict that tells how far the run file had got at that moment."""

    def __init__(self, bookmark: Callable[[], dict[str, Any]]) -> None:
        self._bookmark = bookmark

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (self._bookmark(),)


class WatchedRun:
    """Stands in for `population.run`, since neat-python tells no reporter that a run has ended.

    A pickled or copied population gets the plain method back.
    """

    def __init__(self, population: neat.Population, run: Callable[..., Any]) -> None:
        self._population = population
        self._run = run

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return self._run(*arguments, **keywords)

    def __reduce__(self) -> tuple[Any, ...]:
        return functools.partial, (type(self._population).run, self._population)
