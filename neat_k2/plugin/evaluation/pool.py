"""The local worker processes that an Evaluator uses when it is given no executor."""

from __future__ import annotations

import multiprocessing
import os
import signal
import threading
from concurrent.futures import ProcessPoolExecutor


class LocalPool(ProcessPoolExecutor):
    """A process pool that leaves Ctrl-C to its parent, and whose workers never outlive it."""

    def __init__(self, workers: int | None) -> None:
        super().__init__(workers, initializer=_follow_parent)

    def kill(self) -> None:
        """Stop at once, without waiting for evaluations that are under way."""
        for process in list((self._processes or {}).values()):
            process.kill()
        self.shutdown(cancel_futures=True)


def _follow_parent() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)
