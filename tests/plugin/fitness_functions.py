"""Fitness functions that worker processes import by name."""

import os
import random
import subprocess
import sys
import time
from pathlib import Path

import neat
import numpy as np

import neat_k2


def noisy(genome, config):
    """Depends on the genes and on both global generators."""
    neat_k2.score(genome, python=random.random(), numpy=np.random.random())
    weights = sum(connection.weight for connection in genome.connections.values())
    return genome.scores["python"] + genome.scores["numpy"] + weights / 100


def noisy_while_dask_works(genome, config):
    """Has its worker's event loop size and compress some data, and then behaves as `noisy`."""
    from dask.sizeof import sizeof
    from distributed import get_worker
    from distributed.protocol.compression import byte_sample
    from distributed.utils import sync

    async def housekeeping():
        sizeof(list(range(100)))
        byte_sample(memoryview(bytes(100_000)), 10, 5)

    sync(get_worker().loop, housekeeping)
    return noisy(genome, config)


def on_random_inputs(genome, config):
    """Through both kinds of network, since each notes its inputs in its own way."""
    maker = neat_k2.Network if genome.key % 2 else neat.nn.FeedForwardNetwork
    net = maker.create(genome, config)
    return sum(net.activate([random.random(), random.random()])[0] for _ in range(50))


def starting_a_program(folder, genome, config):
    """Waits for a program that leaves its process id in the folder, and then sleeps."""
    code = "import os, time; open(str(os.getpid()), 'w'); time.sleep(100)"
    return subprocess.call([sys.executable, "-S", "-c", code], cwd=folder)


def process_id(genome, config):
    return os.getpid()


def failing(how, genome, config):
    """Goes wrong for genome 7 alone."""
    if genome.key != 7:
        return genome.key
    if how == "raise":
        return 1 / 0
    if how == "crash":
        os._exit(1)
    if how == "hang":
        time.sleep(60)
    return {"nan": float("nan"), "none": None, "list": [1.0, 2.0]}[how]


def dying_once(marker, genome, config):
    """Kills its worker in the middle of the second generation, and then behaves as `noisy`."""
    if genome.key == config.pop_size + 5 and not Path(marker).exists():
        Path(marker).touch()
        os._exit(1)
    return noisy(genome, config)
