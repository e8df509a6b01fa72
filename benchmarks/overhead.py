"""What `EvolutionReporter` and `record` add to a generation: of a game, and with no real work."""

import tempfile
from collections.abc import Callable
from pathlib import Path

from benchmarks.contestants import CONTESTANTS
from benchmarks.suite.plain_python import _in_plain_python
from benchmarks.suite.tuning import TUNING
from benchmarks.timing import Line, duration, race, ratio
from benchmarks.workload import QUICK, SIZES, Evolution, Size, usual_fitness

GAMES = ("flappy", "pong", "lander")
GAME_POPULATIONS = (30, 150)
GAME_TARGET, IDLE_TARGET = 1.05, 3
SMALL = (Size(5, 3, 30, 10, 10), *SIZES[:2])
# A stock generation of these sizes takes seconds, which hides any overhead.
LARGE = (SIZES[2], Size(100, 100, 150, 3, 4), Size(784, 10, 50, 3, 4))
IMAGES = {
    Size(32 * 32, 32 * 32, 150, 2, 2): ("32 32", "32 32"),
    Size(84 * 84, 4, 50, 2, 2): ("84 84", "4"),
}


def measure(quick: bool) -> list[Line]:
    if quick:
        return [_idle(name, QUICK, rounds=1) for name in ("k2", "neat")]
    games = [(game, size) for game in GAMES for size in GAME_POPULATIONS]
    return [
        *(_game(name, *game) for name in ("k2", "neat") for game in games),
        *(_idle("k2", size) for size in (*SMALL, *LARGE, *IMAGES)),
        *(_idle(name, size) for name in ("neat", "adaptive") for size in SMALL),
    ]


def _game(name: str, game: str, population: int) -> Line:
    """A game in plain Python, played through `neat.nn`."""
    plain = _in_plain_python(TUNING[game])
    size = Size(plain.num_inputs, plain.num_outputs, population, 5, 600 // population)

    def start() -> Evolution:
        return Evolution(name, size, plain().evaluate, **plain.style)

    return _line(name, f"{plain.title}, population {population}", start, 5, GAME_TARGET)


def _idle(name: str, size: Size, rounds: int = 5) -> Line:
    """Four activations of each network."""
    shapes = dict(zip(("input_shape", "output_shape"), IMAGES.get(size, ()), strict=False))

    def start() -> Evolution:
        return Evolution(name, size, usual_fitness(name, size), **shapes)

    return _line(name, f"{size}{', an image' * bool(shapes)}", start, rounds, IDLE_TARGET)


def _line(name: str, work: str, start: Callable[[], Evolution], rounds: int, target: float) -> Line:
    bare, watched = start(), start()
    with tempfile.TemporaryDirectory() as folder:
        watched.watch(Path(folder, "run.k2run"))
        samples = race({"bare": bare.warm_up(), "watched": watched.warm_up()}, rounds)
    median, text = ratio(samples["watched"], samples["bare"])
    return {
        "genome": CONTESTANTS[name].genome,
        "work": work,
        "bare": duration(samples["bare"]),
        "watched": duration(samples["watched"]),
        "ratio": text,
        "rounds": rounds,
        "target": f"≤ {target}×",
        "met": median <= target,
    }
