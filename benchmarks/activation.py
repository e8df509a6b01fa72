"""One call of `activate` on the same fully connected stock genome, given a list."""

import numpy as np

import neat_k2
from benchmarks.contestants import CONTESTANTS
from benchmarks.timing import Line, duration, fastest, race, repeated, speed_up
from benchmarks.workload import LARGEST, QUICK, SIZES, Fit, Size

TARGETS = dict(zip((*SIZES, LARGEST), (1.5, 3, 15, 30), strict=True))
PEERS = ("neat", "neat-0.92")


def measure(quick: bool) -> list[Line]:
    if quick:
        return [_line(QUICK, 1, rounds=1)]
    return [_line(size, target, rounds=9) for size, target in TARGETS.items()]


def _line(size: Size, target: float, rounds: int) -> Line:
    population = CONTESTANTS["neat"].population({**size.settings, "pop_size": 2}, seed=0)
    genome = population.population[1]
    networks = {"Network": neat_k2.Network.create(genome, population.config)}
    for peer in map(CONTESTANTS.get, PEERS):
        config = peer.config(size.settings)
        networks[peer.title] = peer.host.nn.FeedForwardNetwork.create(genome, config)
    row = Fit(size).inputs[0]
    for network in networks.values():
        np.testing.assert_allclose(network.activate(row), networks["Network"].activate(row))

    samples = race({name: repeated(net.activate, row) for name, net in networks.items()}, rounds)
    times = {name: duration(seconds) for name, seconds in samples.items()}
    ours = samples.pop("Network")
    pins = f"{size.inputs} × {size.outputs}"
    return {"size": pins, **times, **speed_up(samples[fastest(samples)], ours, target)}
