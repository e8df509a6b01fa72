"""Building and activating image-to-image networks, beside MultiNEAT and a dense product."""

import numpy as np

import neat_k2
from benchmarks.hyperneat import SmallestCppn
from benchmarks.shared_nodes import dense_genome, first_build, product_genome
from benchmarks.timing import Line, Sampler, duration, race, repeated, speed_up
from neat_k2.network.wiring import wiring

ROUNDS = 5


def measure(quick: bool) -> list[Line]:
    if quick:
        return [*_beside_hyperneat(8, (1, 1), rounds=1), _beside_numpy(16, 1, rounds=1)]
    return [
        *_beside_hyperneat(11, (20, 5), ROUNDS),
        *_beside_hyperneat(33, (200, 50), ROUNDS),
        _beside_numpy(64, 20, ROUNDS),
    ]


def _beside_hyperneat(side: int, targets: tuple[float, float], rounds: int) -> list[Line]:
    genome, config = product_genome(side)
    if np.count_nonzero(wiring(genome, config).sources < 0) < side**4:
        raise RuntimeError("The product is no longer fully connected.")
    network, peer = neat_k2.Network.create(genome, config), SmallestCppn(side)
    row = np.random.default_rng(0).uniform(-1, 1, side**2).tolist()
    works = {
        "Build": (repeated(first_build, genome, config), repeated(peer.build)),
        "Activate": (repeated(network.activate, row), repeated(peer.activate, row)),
    }
    return [
        _line(f"{work} {_pins(side)}", *samplers, "MultiNEAT", target, rounds)
        for (work, samplers), target in zip(works.items(), targets, strict=True)
    ]


def _beside_numpy(side: int, target: float, rounds: int) -> Line:
    genome, config = dense_genome(side)
    network = neat_k2.Network.create(genome, config)
    matrix = network.activate_batch(np.eye(side**2))
    row = np.random.default_rng(0).normal(size=side**2)
    if not (matrix.all() and np.allclose(network.activate(row), row @ matrix)):
        raise RuntimeError("The shared nodes no longer describe a dense matrix.")
    work = f"Activate {_pins(side)}, dense from {len(genome.node_genes)} nodes"
    samplers = repeated(network.activate, row), repeated(np.matmul, row, matrix)
    return _line(work, *samplers, "numpy's product", target, rounds)


def _line(work: str, ours: Sampler, theirs: Sampler, peer: str, target: float, rounds: int) -> Line:
    samples = race({"K2": ours, peer: theirs}, rounds)
    times = {"K2": duration(samples["K2"]), "peer": f"{peer}, {duration(samples[peer])}"}
    return {"work": work, **times, **speed_up(samples[peer], samples["K2"], target)}


def _pins(side: int) -> str:
    return f"{side} × {side} → {side} × {side}"
