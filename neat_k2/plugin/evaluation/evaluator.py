"""Spread fitness evaluation over processes or machines, with the same results everywhere."""

from __future__ import annotations

import contextlib
import math
import pickle
import queue
import warnings
from collections.abc import Iterable
from concurrent.futures import BrokenExecutor, Executor, Future
from typing import Any, Literal

from neat_k2 import host
from neat_k2.encoding.kinds import Config, Genome
from neat_k2.errors import ConfigError, EvaluationError
from neat_k2.network import input_log
from neat_k2.plugin.best_genome import CONFIG_ATTRIBUTE, holder_on, keep_best
from neat_k2.plugin.evaluation import dask
from neat_k2.plugin.evaluation.chunk import Chunk, FitnessFunction, Outcome, seeds_for
from neat_k2.plugin.evaluation.pool import LocalPool, usable_cores
from neat_k2.plugin.evaluation.results import Results

CHUNK_SECONDS = 0.1  # long enough to hide the 10 ms that Dask spends on each task
FIRST_CHUNKS = 64  # in the first generation, before any evaluation has been timed
RESTARTS = 2  # of dead workers, before looking for the genome that kills them
# A wait is made of short ones, because Ctrl-C does not interrupt one on Windows.
WAIT_SECONDS = 0.5
WAITS_BETWEEN_WORKER_COUNTS = 4


class Evaluator(contextlib.AbstractContextManager["Evaluator"]):
    """Turn `function(genome, config) -> fitness` into a fitness function for `Population.run`.

        if __name__ == "__main__":
            with neat_k2.Evaluator(eval_genome) as evaluator:
                winner = population.run(evaluator.evaluate, 300)

    executor: any `concurrent.futures.Executor`, such as Dask's `client.get_executor(pure=False)`.
        It stays the caller's to shut down. By default, local processes.
    workers: the number of local processes, by default one for each core that this process may
        use; with 1, evaluation stays in this process. With an executor, the number of its workers,
        as a hint for chunk sizes.
    chunk_size: genomes for each task; by default, about a tenth of a second's work.
    seeding: `random` and `numpy.random` are seeded before each evaluation: for each "genome" on its
        own, alike for the whole "generation" so that all face the same trials, or not at all.
    failed_fitness: the fitness of a genome whose evaluation raises, returns NaN or crashes its
        local process. By default, that raises EvaluationError.
    timeout: raise EvaluationError when no task has finished for this many seconds.
    progress: show a bar once a generation has taken a second; by default, only on a terminal.
    """

    def __init__(
        self,
        function: FitnessFunction,
        executor: Executor | None = None,
        *,
        workers: int | None = None,
        chunk_size: int | None = None,
        seeding: Literal["genome", "generation"] | None = "genome",
        failed_fitness: float | None = None,
        timeout: float | None = None,
        progress: bool | None = None,
    ) -> None:
        if not callable(function):
            raise ConfigError(
                f"Evaluator takes the fitness function first, not {function!r}: "
                "write Evaluator(eval_genome, workers=4)."
            )
        if executor is not None and not isinstance(executor, Executor):
            raise ConfigError(
                f"{executor!r} is not a concurrent.futures.Executor. For local processes pass "
                "workers=4; for Dask, client.get_executor(pure=False)."
            )
        for name, count in (("workers", workers), ("chunk_size", chunk_size)):
            if count is not None and not (isinstance(count, int) and count > 0):
                raise ConfigError(f"{name} must be a whole number from 1, or None, not {count!r}.")
        if seeding not in ("genome", "generation", None):
            raise ConfigError(f'seeding must be "genome", "generation" or None, not {seeding!r}.')
        if failed_fitness is not None and math.isnan(failed_fitness):
            raise ConfigError("failed_fitness must not be NaN, which neat-python cannot rank.")
        self._in_process = executor is None and workers == 1
        if timeout is not None and (self._in_process or not timeout > 0):
            raise ConfigError("timeout must be above 0, and needs 2 or more workers.")
        self._dask_client = dask.client_of(executor)
        if self._dask_client and seeding:
            dask.give_dask_its_own_generator()
        self.function = function
        self._executor = executor
        self._workers = workers
        self._chunk_size = chunk_size
        self._seeding = seeding
        self._failed_fitness = failed_fitness
        self._timeout = timeout
        self._progress = progress
        self._pool: LocalPool | None = None
        self._seconds_each: float | None = None

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Stop the local processes. A later `evaluate` starts new ones."""
        if self._pool is not None:
            self._pool.shutdown()
            self._pool = None

    def evaluate(self, genomes: Iterable[tuple[int, Genome]], config: Config) -> None:
        """Set the `fitness` of every genome, and any scores that the function gave it."""
        members = [genome for _, genome in genomes]
        if not members:
            return
        labels = [genome.key if self._seeding == "genome" else "" for genome in members]
        work = Chunk(
            self.function,
            config if self._in_process else _for_workers(config),
            members,
            seeds_for(labels) if self._seeding else None,
            input_log.logs_of(config, members),
            stop_at_failure=self._failed_fitness is None,
        )
        chunks = work.split(self._chunk_size or self._fitting_size(len(members)))
        # An executor that draws from `random` as it sends and fetches must not change the run.
        kept = host.generators_restored() if self._seeding else contextlib.nullcontext()
        with kept, Results(config, len(members), self._failed_fitness, self._progress) as results:
            if self._in_process:
                for chunk in chunks:
                    results.add(chunk, chunk.run())
            elif self._executor is None:
                self._run_locally(chunks, results)
            elif lost := self._run_on(self._executor, chunks, results):
                raise EvaluationError(
                    f"A worker died and broke the executor, with {_named(lost)} unfinished. "
                    "Given no executor, Evaluator restarts its own workers."
                )
        self._seconds_each = results.seconds / len(members)
        keep_best(holder_on(config), config, members)

    def _fitting_size(self, count: int) -> int:
        workers = self._workers or usable_cores()
        if self._seconds_each is None:
            return math.ceil(count / max(FIRST_CHUNKS, 4 * workers))
        enough = CHUNK_SECONDS / max(self._seconds_each, 1e-9)
        return math.ceil(min(enough, count / (2 * workers)))

    def _run_locally(self, chunks: list[Chunk], results: Results) -> None:
        if self._pool is None:
            _check_picklable(chunks[0])
        for _ in range(RESTARTS):
            if not (chunks := self._run_on_pool(chunks, results)):
                return
            warnings.warn("A worker process died; its work is run again.", RuntimeWarning, 3)
        # Workers keep dying. If they die even on an empty chunk, no genome is to blame.
        if self._run_on_pool([Chunk(self.function, chunks[0].config, [], None, {})], results):
            raise EvaluationError(
                "The worker processes die as they start. Put the script's run under "
                '`if __name__ == "__main__":`, and define the fitness function at the top level of '
                "a file, not in a notebook. Or pass workers=1."
            )
        for single in (single for chunk in chunks for single in chunk.split(1)):
            if self._run_on_pool([single], results):
                crash = Outcome(math.nan, None, 0.0, "crashed its worker process")
                results.add(single, [crash])

    def _run_on_pool(self, chunks: list[Chunk], results: Results) -> list[Chunk]:
        """`_run_on` our own processes, which are kept for next time only if all went well."""
        pool = self._pool or LocalPool(self._workers)
        self._pool = None
        try:
            lost = self._run_on(pool, chunks, results)
            self._pool = None if lost else pool
        finally:
            if self._pool is None:
                pool.kill()
        return lost

    def _run_on(self, executor: Executor, chunks: list[Chunk], results: Results) -> list[Chunk]:
        """Run the chunks, and return those that were lost because the executor broke."""
        pending: dict[Future[list[Outcome]], Chunk] = {}
        finished: queue.SimpleQueue[Future[list[Outcome]]] = queue.SimpleQueue()
        run = dask.run_on_dask if self._dask_client else Chunk.run
        lost = []
        try:
            for chunk in chunks:
                try:
                    future = executor.submit(run, chunk)
                except BrokenExecutor:
                    lost.append(chunk)
                else:
                    pending[future] = chunk
                    future.add_done_callback(finished.put)
            while pending:
                future = self._next(finished, pending.values())
                chunk = pending.pop(future)
                try:
                    result = future.result()
                except BrokenExecutor:
                    lost.append(chunk)
                except Exception as error:
                    raise EvaluationError(
                        f"The executor failed to evaluate {_named([chunk])}: "
                        f"{type(error).__name__}: {error}"
                    ) from error
                else:
                    results.add(chunk, result)
        finally:
            if executor is self._executor:  # our own pool is killed instead
                for future in pending:
                    future.cancel()
        return lost

    def _next(self, finished: queue.SimpleQueue[Any], waiting: Iterable[Chunk]) -> Any:
        timeout, waits, warned = self._timeout or math.inf, 0, False
        while (left := timeout - waits * WAIT_SECONDS) > 0:
            with contextlib.suppress(queue.Empty):
                return finished.get(timeout=min(left, WAIT_SECONDS))
            waits += 1
            due = self._dask_client and waits % WAITS_BETWEEN_WORKER_COUNTS == 0
            if due and not warned and not self._dask_client.nthreads():
                # Not an error: a cluster's queue may take hours to start the first worker.
                warned = True
                warnings.warn(
                    "The Dask cluster has no workers, so evaluation waits for one. "
                    "Start some with `dask worker` or cluster.scale(n).",
                    RuntimeWarning,
                    stacklevel=4,
                )
        raise EvaluationError(
            f"No evaluation finished in {self._timeout:g} s, with {_named(waiting)} unfinished. "
            "Either the fitness function is stuck, no worker is left, or the timeout is too short."
        )


def _for_workers(config: Config) -> Config:
    portable: Config = host.without_counters(config)
    vars(portable).pop(CONFIG_ATTRIBUTE, None)
    input_log.listen(portable, [])  # each chunk brings its own genomes' logs
    return portable


def _check_picklable(chunk: Chunk) -> None:
    for part, name in ((chunk.function, "fitness function"), (chunk.config, "config")):
        try:
            pickle.dumps(part)
        except (pickle.PicklingError, AttributeError, TypeError) as error:
            raise EvaluationError(
                f"The {name} cannot be sent to a worker process ({error}). Define functions with "
                "def at the top level of a file, and bind arguments with functools.partial. "
                "Or pass workers=1."
            ) from None


def _named(chunks: Iterable[Chunk]) -> str:
    keys = sorted(genome.key for chunk in chunks for genome in chunk.genomes)
    more = f" and {len(keys) - 8} more" if len(keys) > 8 else ""
    return f"genome{'s' * (len(keys) > 1)} {', '.join(map(str, keys[:8]))}{more}"
