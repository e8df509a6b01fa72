"""The sample of inputs that a run file keeps, so that its networks can be tried out later."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from neat_k2.encoding.genes import Floats
from neat_k2.encoding.kinds import Config, Genome
from neat_k2.host import direction
from neat_k2.measures.behavior import with_gaps_filled
from neat_k2.measures.fitness import merit
from neat_k2.network.input_log import seen_inputs
from neat_k2.network.inputs import thinned

# The sample has about MOST_VALUES numbers in all, and from FEWEST_ROWS to MOST_ROWS rows.
MOST_VALUES, FEWEST_ROWS, MOST_ROWS = 2**17, 16, 512
PLAYERS = 2  # of the genomes whose inputs were noted, only this many of the fittest give rows


class InputSample:
    """The rows that the user `given`, or else those that the latest generations were run on."""

    def __init__(self, given: Floats | None) -> None:
        self._given = given is not None
        self._rows = None if given is None else thinned(given, _row_limit(given))

    def look(self, config: Config, members: Mapping[int, Genome]) -> None:
        """Take in what the generation that has just been evaluated was run on."""
        if self._given or (seen := seen_inputs(config, watching=True)) is None:
            return
        # A poor player soon crashes, and never sees the situations that the champion has to handle.
        sign, owners = direction(config), sorted(members.keys() & set(seen.owners.tolist()))
        fittest = sorted(owners, key=lambda key: merit(members[key].fitness, sign))[-PLAYERS:]
        rows = seen.rows[np.isin(seen.owners, fittest)] if fittest else seen.rows
        rows = thinned(rows, _row_limit(rows))
        if self._rows is not None and self._rows.shape[1] == rows.shape[1]:
            rows = np.concatenate([rows, self._rows])[: _row_limit(rows)]
        self._rows = rows

    def rows(self) -> Floats | None:
        """The sample so far, if there is one."""
        if self._rows is None or self._given:
            return self._rows
        # Rows with no gaps are best, if there are enough of them.
        whole = self._rows[np.isfinite(self._rows).all(axis=1)]
        rows = whole if len(whole) >= FEWEST_ROWS else with_gaps_filled(self._rows)
        distinct: Floats = np.array(list({row.tobytes(): row for row in rows}.values()))
        return distinct


def _row_limit(rows: Floats) -> int:
    return int(np.clip(MOST_VALUES // rows.shape[1], FEWEST_ROWS, MOST_ROWS))
