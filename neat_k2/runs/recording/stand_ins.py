"""What a recorder puts on a population. Each pickles as something that needs no neat-k2."""

from __future__ import annotations

import functools
from typing import Any


class Bookmarker(functools.partial[dict[str, Any]]):
    """Pickles as what its function gives: a dict of how far the run file has got at that moment."""

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (self(),)


class WatchedRun(functools.partial[Any]):
    """Stands in for `population.run`, since neat-python tells no reporter that a run has ended.

    Its one argument is the population, which gets the plain method back if it is pickled or copied.
    """

    def __reduce__(self) -> tuple[Any, ...]:
        return functools.partial, (type(self.args[0]).run, *self.args)
