"""Accept a run in each of the forms that users hold one."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterator, Sequence

from neat import StatisticsReporter

from neat_k2.encoding.kinds import is_genome
from neat_k2.errors import DrawError
from neat_k2.measures.record import GenerationRecord
from neat_k2.measures.statistics_records import records_of
from neat_k2.plugin.reporter import EvolutionReporter
from neat_k2.runs.run import Run, open_run

RunSource = Run | str | os.PathLike[str]
HistorySource = RunSource | EvolutionReporter | Sequence[GenerationRecord]


@contextlib.contextmanager
def opened(source: object, genome: object = None) -> Iterator[Run]:
    """An open run with at least one generation. A path is opened for the block and closed again.

    Of a file's runs, this is the latest, or the one that holds `genome` if that is a genome.
    """
    if isinstance(source, str | os.PathLike):
        with open_run(source, _run_with(source, genome)) as run, opened(run):
            yield run
        return
    if not isinstance(source, Run):
        raise DrawError(
            f"This picture needs a recorded run, not a {type(source).__name__}. Call "
            "neat_k2.record(population, path) before evolving, then pass the path."
        )
    if not source.genome_count:
        raise DrawError(f"Run {source.id} of {source.path} is empty: no generation has finished.")
    yield source


def _run_with(path: str | os.PathLike[str], genome: object) -> int | None:
    if not is_genome(genome):
        return None
    with open_run(path) as latest:
        candidates = [latest.id, *reversed(latest.runs)]
    for candidate in dict.fromkeys(candidates):
        with open_run(path, candidate) as run:
            if run.place_of(genome, genome.key)[1]:
                return candidate
    return None


def records_in(source: object) -> list[GenerationRecord] | None:
    """The records of a reporter, ours or neat-python's, or of a history; None for anything else."""
    records = source.history if isinstance(source, EvolutionReporter) else source
    if isinstance(source, StatisticsReporter):
        records = records_of(source)
    if isinstance(records, str) or not isinstance(records, Sequence):
        return None
    if not records:
        raise DrawError("There is nothing to draw: no generation has finished.")
    return list(records) if isinstance(records[0], GenerationRecord) else None
