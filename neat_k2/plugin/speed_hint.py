"""Notice a fitness function that spends most of its time running K2 genomes in `neat.nn`."""

from __future__ import annotations

import copy
import time
from collections.abc import Callable, Sequence
from typing import Any

import neat
import numpy as np

from neat_k2.encoding.kinds import Config, Genome
from neat_k2.network.input_log import seen_inputs
from neat_k2.network.network import Network, compile_network

SLOW_GENERATION = 0.1  # seconds; nobody minds a quicker one
WORTHWHILE = 2.0  # times as fast
TRIAL_ROWS = 5


def speed_hint(genomes: Sequence[Genome], config: Config, seconds: float) -> str | None:
    """Advice to use `Network`, if a generation that took `seconds` would be much quicker so."""
    seen = seen_inputs(config, watching=True) if seconds >= SLOW_GENERATION else None
    if seen is None or not seen.tapped:
        return None
    owner = next((genome for genome in genomes if genome.key == seen.owners[0]), None)
    # With a user's own function, `Network` runs `neat.nn` itself.
    if owner is None or type(compile_network(owner, config)) is not Network:
        return None
    genome = copy.copy(owner)
    genome.key = None  # so that its inputs are not logged
    rows = np.nan_to_num(seen.rows[:TRIAL_ROWS]).tolist()

    def cost(create: Callable[[Genome, Config], Any]) -> float:
        started = time.perf_counter()
        network = create(genome, config)
        built, times = time.perf_counter() - started, []
        for row in rows * 2:
            started = time.perf_counter()
            network.activate(row)
            times.append(time.perf_counter() - started)
        return len(genomes) * (built + seen.activations * min(times))

    feed_forward = config.genome_config.feed_forward
    stock = neat.nn.FeedForwardNetwork if feed_forward else neat.nn.RecurrentNetwork
    slow, quick = cost(stock.create), cost(compile_network)
    if slow - quick < seconds * (1 - 1 / WORTHWHILE):
        return None
    return (
        f"Speed: most of the time goes to running networks in neat.nn. Write "
        f"neat_k2.Network.create in place of neat.nn.{stock.__name__}.create. It gives the same "
        f"outputs, here about {slow / quick:.0f} times as fast."
    )
