"""A sample of the inputs that a few genomes are run on, for breeding and the measures.

The logs live on the genome config. `multiprocessing` workers write to these same logs. Any other
pickle or copy of the config, such as a checkpoint, gets breeding's logs as plain Python values.
"""

from __future__ import annotations

import zlib
from collections.abc import Iterable, Mapping
from multiprocessing.reduction import ForkingPickler
from typing import Any, NamedTuple

import numpy as np

from neat_k2.encoding.genes import Floats, Ints
from neat_k2.encoding.kinds import Config, Genome
from neat_k2.network.row_sample import RowSample

_ATTRIBUTE = "neat_k2_input_logs"
_SCATTER = 0x9E3779B1  # odd, so that 2**n genomes in a row start at 2**n different offsets


class Seen(NamedTuple):
    """Inputs that the listened genomes were run on.

    `neat.nn` shows only the inputs that a genome is connected to; the others are NaN in its rows.
    """

    rows: Floats
    owners: Ints  # the key of the genome that was run on each row
    activations: float  # the mean number of rows that a listened genome was run on
    tapped: bool = False  # whether any of them ran in `neat.nn`


class _Logs(dict[Any, RowSample]):
    """Each listened genome's sample, by key."""

    for_watching = False

    def __reduce__(self) -> Any:
        kept = {} if self.for_watching else self
        return dict, ([(key, log.state()) for key, log in kept.items()],)


def listen(config: Config, genomes: Iterable[Genome]) -> None:
    """Drop the logs, and start one for each of these few genomes. Call it before evaluation."""
    keys = [genome.key for genome in genomes]
    start, width = zlib.crc32(" ".join(map(str, keys)).encode()), config.genome_config.num_inputs
    _install(config, {key: RowSample(width, start + i * _SCATTER) for i, key in enumerate(keys)})


def watch(config: Config, genomes: Iterable[Genome]) -> None:
    """`listen` for a reporter. It leaves breeding's logs alone, and breeding never sees its own."""
    logs = logs_on(config.genome_config)
    if not isinstance(logs, _Logs) or logs.for_watching:
        listen(config, genomes)
        logs_on(config.genome_config).for_watching = True


def seen_inputs(config: Config, watching: bool = False) -> Seen | None:
    """The rows logged since `listen`, if any; when `watching`, since `listen` or `watch`."""
    logs = logs_on(config.genome_config)
    if not logs or (logs.for_watching and not watching):
        return None
    samples = [log.rows() for log in logs.values()]
    rows = np.concatenate(samples)
    if not len(rows):
        return None
    counts = [log.count for log in logs.values() if log.count]
    owners = np.repeat(list(logs), [len(sample) for sample in samples])
    return Seen(rows, owners, sum(counts) / len(counts), any(log.tapped for log in logs.values()))


def logs_of(config: Config, genomes: Iterable[Genome]) -> dict[Any, RowSample]:
    """The logs of those genomes that have one. They pickle whole, to travel to another machine."""
    logs = logs_on(config.genome_config)
    return {genome.key: logs[genome.key] for genome in genomes if genome.key in logs}


def attach(config: Config, logs: Mapping[Any, RowSample]) -> None:
    """Make these the logs of their genomes: on a worker, and again when they come back."""
    if isinstance(own := logs_on(config.genome_config), _Logs):
        own.update(logs)
    elif logs:
        _install(config, logs)


def log_of(config: Config, genome: Genome) -> RowSample | None:
    """The log that this genome's networks write to."""
    logs = logs_on(config.genome_config)
    log: RowSample | None = logs.get(getattr(genome, "key", None)) if logs else None
    return log


def logs_on(genome_config: object) -> Any:
    """Each listened genome's log, by key."""
    logs = getattr(genome_config, _ATTRIBUTE, {})
    if logs and not isinstance(logs, _Logs):  # the config was unpickled
        logs = _Logs({key: RowSample.from_state(state) for key, state in logs.items()})
        setattr(genome_config, _ATTRIBUTE, logs)
    return logs


def _install(config: Config, samples: Mapping[Any, RowSample]) -> None:
    setattr(config.genome_config, _ATTRIBUTE, _Logs(samples))


def _for_workers(logs: _Logs) -> Any:
    return _Logs, ([(key, log.for_worker()) for key, log in logs.items()],)


ForkingPickler.register(_Logs, _for_workers)
