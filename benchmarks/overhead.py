"""What `EvolutionReporter` and `record` add to a generation, for each size and kind of genome."""

import tempfile
from pathlib import Path

from benchmarks.contestants import CONTESTANTS
from benchmarks.timing import Line, duration, race, ratio
from benchmarks.workload import LARGEST, QUICK, SIZES, Evolution, Size, usual_fitness

KINDS = ("k2", "neat", "adaptive")


def measure(quick: bool) -> list[Line]:
    if quick:
        return [_line(name, QUICK, rounds=1) for name in KINDS]
    return [_line(name, size, _rounds(name, size)) for name in KINDS for size in (*SIZES, LARGEST)]


def _rounds(name: str, size: Size) -> int:
    if _target(name, size) < 2:  # a round is one generation, and varies by a third of this margin
        return 21
    return 3 if name != "k2" and size == LARGEST else 7


def _target(name: str, size: Size) -> float:
    return 1.1 if (name, size.inputs) == ("neat", 64) else 2


def _line(name: str, size: Size, rounds: int) -> Line:
    # Quadratic crossover would hide any overhead there, and only feed-forward genomes have it.
    feed_forward = name == "k2" or size != LARGEST
    evaluate = usual_fitness(name, size, feed_forward)
    bare, watched = (
        Evolution(name, size.timed_for(name), evaluate, feed_forward=feed_forward) for _ in range(2)
    )
    with tempfile.TemporaryDirectory() as folder:
        watched.watch(Path(folder, "run.k2run"))
        samples = race({"bare": bare.warm_up(), "watched": watched.warm_up()}, rounds)
    median, text = ratio(samples["watched"], samples["bare"])
    target = _target(name, size)
    return {
        "genome": CONTESTANTS[name].genome,
        "size": str(size) + ("" if feed_forward else ", recurrent"),
        "bare": duration(samples["bare"]),
        "watched": duration(samples["watched"]),
        "ratio": text,
        "rounds": rounds,
        "target": f"≤ {target}×",
        "met": median <= target,
    }
