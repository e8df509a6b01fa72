"""The local worker processes that an Evaluator uses when it is given no executor."""

from __future__ import annotations

import contextlib
import math
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from pathlib import Path
from typing import Any

import psutil

from neat_k2.plugin.evaluation.chunk import MAY_START

# The most that a ProcessPoolExecutor takes on Windows.
MAX_WORKERS = 61 if sys.platform == "win32" else sys.maxsize


class LocalPool(ProcessPoolExecutor):
    """A process pool that leaves Ctrl-C to its parent, and leaves no process behind it."""

    def __init__(self, workers: int | None) -> None:
        super().__init__(min(workers or usable_cores(), MAX_WORKERS), initializer=_follow_parent)

    def submit(self, function: Callable[..., Any], /, *arguments: Any, **named: Any) -> Future[Any]:
        try:
            return super().submit(function, *arguments, **named)
        except (ConnectionError, EOFError) as error:
            # From Python 3.14 a server process starts the workers, and this is how its death shows.
            raise BrokenExecutor from error

    def kill(self) -> None:
        """Stop at once, without waiting for evaluations that are under way."""
        processes = list((self._processes or {}).values())
        for process in processes:
            with contextlib.suppress(psutil.Error):
                worker = psutil.Process(process.pid)
                worker.suspend()  # or it would go on to the next genome, and start more programs
                _kill_children(worker)
        # Kill the workers only now: as soon as one dies, the pool ends all the others.
        for process in processes:
            process.kill()
        self.shutdown(cancel_futures=True)


def usable_cores(limits: Path = Path("/sys/fs/cgroup")) -> int:
    """The cores that this process may use: a cluster's job or a container often gets only a few."""
    cores = os.cpu_count() or 1
    if hasattr(psutil.Process, "cpu_affinity"):  # macOS has none
        cores = len(psutil.Process().cpu_affinity() or range(cores))
    # A container's limit is so much processor time in each period. Linux has two ways to state it.
    for files in (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"]):
        with contextlib.suppress(OSError, ValueError):
            time, period = map(int, " ".join((limits / f).read_text() for f in files).split())
            if time > 0:
                cores = min(cores, math.ceil(time / period))
    return cores


def _kill_children(process: psutil.Process) -> None:
    """End the programs that a fitness function has started, such as a game."""
    for child in process.children(recursive=True):
        with contextlib.suppress(psutil.Error):
            child.kill()


def _follow_parent() -> None:
    # Not SIG_IGN, which programs that the fitness function starts would inherit.
    signal.signal(signal.SIGINT, lambda number, frame: None)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    MAY_START.acquire()
    _kill_children(psutil.Process())
    os._exit(1)
