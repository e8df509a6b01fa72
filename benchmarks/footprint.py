"""The cost of importing neat-k2, of compiling its kernels, and of a very large network."""

import os
import subprocess
import sys
import tempfile
import tracemalloc
from pathlib import Path

import numpy as np

import neat_k2
from benchmarks.shared_nodes import dense_genome
from benchmarks.timing import Line, duration, repeated

IMPORT = """
import sys, time
started = time.process_time()
import neat_k2
print(time.process_time() - started, *sorted({"numba", "matplotlib"} & set(sys.modules)))
"""
FIRST_GENERATION = """
import time, neat, neat_k2
from tests.support import eval_xor, make_config
population = neat_k2.Population(make_config(fitness_threshold=5))
population.add_reporter(neat_k2.EvolutionReporter(quiet=True))
population.run(eval_xor, 1)
print(time.process_time())
"""
FIRST_GENERATION_SECONDS = 8
COMPILE_SECONDS = 15
MEGABYTES = 200


def measure(quick: bool) -> list[Line]:
    return (
        [_import(1), _memory(16)]
        if quick
        else [_import(5), _first_generation(), _compile(), _memory(256)]
    )


def _python(*arguments: str, **environment: str) -> list[str]:
    command, checkout = [sys.executable, *arguments], Path(__file__).parents[1]
    return subprocess.check_output(
        command, cwd=checkout, env=os.environ | environment, text=True
    ).split()


def _import(rounds: int) -> Line:
    answers = [_python("-c", IMPORT) for _ in range(rounds)]
    loaded = answers[0][1:]
    seconds = duration([float(answer[0]) for answer in answers])
    return {
        "work": "`import neat_k2`",
        "figure": f"{seconds}, loading {' and '.join(loaded) or 'neither'}",
        "target": "without numba and matplotlib",
        "met": not loaded,
    }


def _first_generation() -> Line:
    with tempfile.TemporaryDirectory() as cache:
        seconds = float(_python("-c", FIRST_GENERATION, NUMBA_CACHE_DIR=cache)[-1])
    return {
        "work": "The first generation of XOR, with a reporter and nothing compiled yet",
        "figure": f"{seconds:.1f} s from the start of Python",
        "target": f"≤ {FIRST_GENERATION_SECONDS} s",
        "met": seconds <= FIRST_GENERATION_SECONDS,
    }


def _compile() -> Line:
    with tempfile.TemporaryDirectory() as cache:
        cold, warm = (
            float(_python("-m", "benchmarks.every_kernel", NUMBA_CACHE_DIR=cache)[-1])
            for _ in range(2)
        )
    return {
        "work": "Compile the kernels, once for each install",
        "figure": f"{cold - warm:.1f} s (a first use takes {cold:.1f} s, a later one {warm:.1f} s)",
        "target": f"≤ {COMPILE_SECONDS} s",
        "met": cold - warm <= COMPILE_SECONDS,
    }


def _memory(side: int) -> Line:
    neat_k2.Network.create(*dense_genome(8)).activate(np.ones(64))  # load the kernels first
    row = np.random.default_rng(0).normal(size=side**2)
    tracemalloc.start()
    network = neat_k2.Network.create(*dense_genome(side))
    network.activate(row)
    megabytes = tracemalloc.get_traced_memory()[1] / 1e6
    tracemalloc.stop()
    seconds = duration([repeated(network.activate, row)()])
    return {
        "work": f"Lay out, build and run a dense {side} × {side} → {side} × {side}",
        "figure": f"{megabytes:.0f} MB at the peak, against {8 * side**4 / 1e6:,.0f} MB as a "
        f"matrix; {seconds} an activation",
        "target": f"≤ {MEGABYTES} MB",
        "met": megabytes <= MEGABYTES,
    }
