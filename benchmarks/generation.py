"""A whole generation: breed, speciate, create each network and activate it four times."""

from benchmarks.contestants import CONTESTANTS
from benchmarks.timing import Line, duration, fastest, race, speed_up
from benchmarks.workload import LARGEST, QUICK, SIZES, Evolution, Size, usual_fitness

TARGETS = dict(zip((*SIZES, LARGEST), (1, 2, 15, 50), strict=True))


def measure(quick: bool) -> list[Line]:
    if quick:
        return [_line(QUICK, 1, rounds=1)]
    return [_line(size, target, rounds=5) for size, target in TARGETS.items()]


def _line(size: Size, target: float, rounds: int) -> Line:
    # At the largest size, one generation of 2.0.0 takes over half a minute.
    peers = ["neat-0.92"] if size == LARGEST else ["neat", "neat-0.92"]
    names = ["k2", *peers]
    runs = {
        name: Evolution(name, size.timed_for(name), usual_fitness(name, size)).warm_up()
        for name in names
    }
    samples = race(runs, rounds)
    peer = fastest({name: samples[name] for name in peers})
    times = {CONTESTANTS[name].title: duration(samples[name]) for name in names}
    return {"size": str(size), **times, **speed_up(samples[peer], samples["k2"], target)}
