"""What a model's neurons do on a sample of the inputs."""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np

from neat_k2.encoding.design.model import Model
from neat_k2.encoding.design.parts import OUTSIDE, Bias, Path, Pool
from neat_k2.encoding.design.sheets import grids, reads_at
from neat_k2.encoding.genes import Floats

# Applies the named activation, or for None the genome's own.
Activate = Callable[[str | None, Floats], Floats]
MAX_PATCH_VALUES = 2**20


class Sample:
    """Rows of inputs. It remembers each sheet's values, so use it for models with equal filters.

    Loops are left out, as if the network had settled without them.
    """

    def __init__(self, rows: Floats, activate: Activate) -> None:
        self._rows, self._activate = rows, activate
        self._values: dict[Path, Floats] = {}

    def values(self, model: Model, path: Path) -> Floats:
        """A sheet's values by position, row and channel. The last position, `OUTSIDE`, holds 0."""
        if path not in self._values:
            substrate = model.design.substrate
            if not path:
                values = self._rows[:, grids(substrate)[0].pins].transpose(1, 0, 2)
            elif isinstance(path[-1], Pool):
                reads, source = reads_at(substrate, path), self.values(model, path[:-1])
                sizes = (reads != OUTSIDE).sum(axis=1).astype(source.dtype)
                values = source[reads].sum(axis=1) / sizes[:, None, None]
            else:
                reads, source = reads_at(substrate, path), self.values(model, path[:-1])
                filters = model[path].astype(source.dtype)
                # A few positions at a time, since windows overlap.
                parts = math.ceil(len(reads) * source.shape[1] * len(filters) / MAX_PATCH_VALUES)
                pieces = [_patches(source[each]) @ filters for each in np.array_split(reads, parts)]
                sums = np.concatenate(pieces) + model[(*path, Bias())].astype(source.dtype)
                values = self._activate(model.activations.get(path), sums)
            self._values[path] = np.concatenate([values, np.zeros_like(values[:1])])
        return self._values[path]

    def features(self, model: Model, path: Path, most: int, seed: int = 0, lag: int = 0) -> Floats:
        """What the block of weights at `path` reads.

        There is a row for each place and input row, or for `most` of them, which the seed picks.
        With a `lag`, each is from the same place in an earlier input row.
        """
        reads = reads_at(model.design.substrate, path)
        cases = len(reads) * len(self._rows)
        if cases <= most:
            chosen = np.arange(cases)
        else:
            chosen = np.random.default_rng(seed).integers(cases, size=most)
        places, rows = np.divmod(chosen, len(self._rows))
        values = self.values(model, path[:-1])[reads[places], rows[:, None] - lag]
        return np.asarray(values.reshape(len(rows), -1), float)


def _patches(windows: Floats) -> Floats:
    places, taps, rows, channels = windows.shape
    return windows.transpose(0, 2, 1, 3).reshape(places, rows, taps * channels)
