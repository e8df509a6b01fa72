"""The run that questions are asked about, and how the server comes by it."""

from __future__ import annotations

import functools
import threading
from pathlib import Path

from neat_k2.draw.networks.diagram import diagram_of
from neat_k2.encoding.kinds import Genome
from neat_k2.errors import RunFileError
from neat_k2.measures.changes import changes
from neat_k2.runs.run import Run
from neat_k2.viewer.answers import identity
from neat_k2.viewer.names import Names

_KEPT_GENOMES = 64
_KEPT_SECONDS = 15


class Subject:
    """A run, with the latest genomes and comparisons at hand: relatives have many in common."""

    def __init__(self, run: Run) -> None:
        self.run = run
        self.identity = identity(run)
        run.refresh()  # so that no answer is older than the identity says
        self.genome = genome = functools.lru_cache(_KEPT_GENOMES)(run.genome)
        self.diagram = functools.lru_cache(1)(lambda key: diagram_of(genome(key), run.config))
        self.changes = functools.lru_cache(_KEPT_GENOMES)(
            lambda before, after: changes(genome(before), genome(after), run.config)
        )
        self.simplified: dict[int, Genome] = {}

    @functools.cached_property
    def names(self) -> Names:
        return Names(self.run.node_names, self.run.config)


class Subjects:
    """Gives a run as it stands now, in whichever file has this path now.

    A run closes when the last reference to it goes, so never under a question that is using it.
    """

    def __init__(self, path: Path) -> None:
        self._path = path
        self._kept: Subject | None = None
        self._timer: threading.Timer | None = None
        self._checked: set[tuple[str, int]] = set()
        self._lock = threading.Lock()

    def open(self, run_id: int | None) -> Subject:
        """The one that was kept, if the file has not changed since."""
        try:
            subject = Subject(Run(self._path, run_id, checked=False))
        except RunFileError:
            self.keep(None)
            raise
        if (kept := self._kept) is not None and kept.identity == subject.identity:
            subject = kept
        met = subject.identity["file"], subject.run.id
        if met not in self._checked:
            subject.run.check(quickly=True)
            self._checked.add(met)
        return subject

    def keep(self, subject: Subject | None) -> None:
        """Keep what a run has read, but only for a while: Windows cannot delete an open file."""
        with self._lock:
            self._kept = subject
            if self._timer is not None:
                self._timer.cancel()
            if subject is not None:
                self._timer = threading.Timer(_KEPT_SECONDS, self.keep, [None])
                self._timer.daemon = True
                self._timer.start()
