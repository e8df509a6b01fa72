"""Building and activating image-to-image networks, beside MultiNEAT and a dense product."""

import numpy as np

import neat_k2
from benchmarks.contestants import CONTESTANTS
from benchmarks.hyperneat import SmallestCppn
from benchmarks.shared_nodes import dense_genome, image_settings
from benchmarks.timing import Line, Sampler, duration, race, repeated, speed_up
from benchmarks.workload import Fit, Size, in_turn

ROUNDS = 5
GENERATIONS = 20


def measure(quick: bool) -> list[Line]:
    if quick:
        return [*_beside_hyperneat(8, (1, 1), 1, rounds=1), _beside_numpy(16, 1, rounds=1)]
    return [
        *_beside_hyperneat(11, (20, 5), GENERATIONS, ROUNDS),
        *_beside_hyperneat(33, (200, 50), GENERATIONS, ROUNDS),
        _beside_numpy(64, 20, ROUNDS),
    ]


def _beside_hyperneat(
    side: int, targets: tuple[float, float], generations: int, rounds: int
) -> list[Line]:
    size = Size(side**2, side**2, population=30, warm_up=0, generations=generations)
    fit = Fit(size)
    fit.target_array = (fit.input_array > 0).astype(float)  # so that every input matters
    population = CONTESTANTS["k2"].population({**size.settings, **image_settings(side)}, seed=0)
    population.run(in_turn(fit.batch), generations)
    config, peer, row = population.config, SmallestCppn(side), fit.inputs[0]
    genomes = list(population.population.values())
    networks = [neat_k2.Network.create(genome, config) for genome in genomes]
    genomes, networks = zip(
        *((g, n) for g, n in zip(genomes, networks, strict=True) if _responds(n, fit)), strict=True
    )

    build = repeated(lambda: [neat_k2.Network.create(genome, config) for genome in genomes])
    activate = repeated(lambda: [network.activate(row) for network in networks])
    works = {
        "Build": (lambda: build() / len(genomes), repeated(peer.build)),
        "Activate": (lambda: activate() / len(genomes), repeated(peer.activate, row)),
    }
    return [
        _line(f"{work} {_pins(side)}", *samplers, "MultiNEAT", target, rounds)
        for (work, samplers), target in zip(works.items(), targets, strict=True)
    ]


def _responds(network: neat_k2.Network, fit: Fit) -> bool:
    return bool(np.ptp(network.activate_batch(fit.input_array), axis=0).any())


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
