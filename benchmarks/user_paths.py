"""Whole generations through each way to evaluate a population, by the wall clock."""

from __future__ import annotations

import contextlib
import functools
import io
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import neat

import neat_k2
from benchmarks.contestants import CONTESTANTS
from benchmarks.old_neat import old_neat
from benchmarks.timing import Line, duration, fastest, race, ratio
from benchmarks.workload import QUICK, Evolution, Fit, Size, in_turn

SIZES = (Size(8, 4, 150, 3, 2), Size(8, 4, 1500, 1, 1))
ROWS = 100
WORKERS = 2


def measure(quick: bool) -> list[Line]:
    sizes, rounds = ((QUICK,), 1) if quick else (SIZES, 3)
    return [line for size in sizes for line in _lines(size, rounds)]


def _lines(size: Size, rounds: int) -> list[Line]:
    with contextlib.ExitStack() as stack:
        stack.enter_context(contextlib.redirect_stderr(io.StringIO()))  # ParallelEvaluator's bars
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        paths = _paths(Fit(size, ROWS), stack)
        runs = {}
        for number, (name, path, evaluate) in enumerate(paths):
            runs[name, path, False] = Evolution(name, size, evaluate, time.perf_counter)
            if not CONTESTANTS[name].old:
                runs[name, path, True] = Evolution(name, size, evaluate, time.perf_counter)
                runs[name, path, True].watch(folder / f"{number}.k2run")
        samples = race({key: run.warm_up() for key, run in runs.items()}, rounds)
    peers = {name: samples[name, "`neat.nn`", False] for name in ("neat", "neat-0.92")}
    return [
        {
            "population": f"{size.population:,}",
            "genome": CONTESTANTS[name].title,
            "path": path,
            "a generation": duration(samples[name, path, False]),
            "with reporter and record": duration(watched)
            if (watched := samples.get((name, path, True)))
            else None,
            "speed-up": ratio(peers[fastest(peers)], samples[name, path, False])[1],
            "rounds": rounds,
        }
        for name, path, _ in paths
    ]


def _paths(fit: Fit, stack: contextlib.ExitStack) -> list[tuple[str, str, Callable[..., None]]]:
    old, stock, network = (
        functools.partial(fit.row_by_row, kind.create)
        for kind in (old_neat().nn.FeedForwardNetwork, neat.nn.FeedForwardNetwork, neat_k2.Network)
    )
    stock_pool = stack.enter_context(neat.ParallelEvaluator(WORKERS, stock))
    pool = stack.enter_context(neat.ParallelEvaluator(WORKERS, network))
    evaluator = stack.enter_context(neat_k2.Evaluator(network, workers=WORKERS))
    return [
        ("neat-0.92", "`neat.nn`", in_turn(old)),
        ("neat", "`neat.nn`", in_turn(stock)),
        ("neat", "`neat.nn` in `ParallelEvaluator`", stock_pool.evaluate),
        ("k2", "`neat.nn`", in_turn(stock)),
        ("k2", "`Network.activate`", in_turn(network)),
        ("k2", "`Network.activate_batch`", in_turn(fit.batch)),
        ("k2", "`NetworkGroup`", fit.group),
        ("k2", "`Network` in `ParallelEvaluator`", pool.evaluate),
        ("k2", "`Network` in `Evaluator`", evaluator.evaluate),
    ]
