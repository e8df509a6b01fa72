"""What `EvolutionReporter` and `record` add to a generation: of a game, and with no real work."""

import functools
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from benchmarks.contestants import CONTESTANTS
from benchmarks.suite.plain_python import in_plain_python
from benchmarks.suite.tuning import TUNING
from benchmarks.timing import Line, duration, ratio
from benchmarks.workload import QUICK, SIZES, Evolution, Size, usual_fitness

GAMES = ("flappy", "pong", "lander")
GAME_ROUNDS = 3
GAME_TARGET, IDLE_TARGET = 1.05, 3
SMALL = (Size(5, 3, 30, 10, 10), Size(2, 1, 150, 5, 4), SIZES[1])
# A stock generation of these sizes takes seconds, which hides any overhead.
LARGE = (SIZES[2], Size(100, 100, 150, 3, 4), Size(784, 10, 50, 3, 4))
IMAGES = {
    Size(32 * 32, 32 * 32, 150, 2, 2): ("32 32", "32 32"),
    Size(84 * 84, 4, 50, 2, 2): ("84 84", "4"),
}


def measure(quick: bool) -> list[Line]:
    if quick:
        return [_idle(name, QUICK, rounds=1) for name in ("k2", "neat")]
    games = [*((game, 30) for game in GAMES), (GAMES[0], 150)]
    return [
        *(_game(name, *game) for name in ("k2", "neat") for game in games),
        *(_idle("k2", size) for size in (*SMALL, *LARGE, *IMAGES)),
        *(_idle(name, size) for name in ("neat", "adaptive") for size in SMALL),
    ]


def _game(name: str, game: str, population: int) -> Line:
    """A game in plain Python, played through `neat.nn`."""
    plain = in_plain_python(TUNING[game])
    size = Size(plain.num_inputs, plain.num_outputs, population, 3, max(150 // population, 2))
    evolution = Evolution(name, size, plain().evaluate, **plain.style)
    work = f"{plain.title}, population {population}"
    return _line(name, work, _timed(evolution, size, GAME_ROUNDS), GAME_TARGET)


def _idle(name: str, size: Size, rounds: int = 5) -> Line:
    """Four activations of each network."""
    shapes = dict(zip(("input_shape", "output_shape"), IMAGES.get(size, ()), strict=False))
    evolution = Evolution(name, size, usual_fitness(name, size), **shapes)
    work = f"{size}{', an image' * bool(shapes)}"
    return _line(name, work, _timed(evolution, size, rounds), IDLE_TARGET)


def _timed(evolution: Evolution, size: Size, rounds: int) -> dict[str, list[float]]:
    """A generation's time, with and without what is spent in the reporters.

    A second, unwatched run would differ by more than 5% by chance, and would share caches.
    """
    reporters, spent = evolution.population.reporters, []
    calls = ("start_generation", "post_evaluate", "end_generation")

    def timed(call: Callable[..., None], *arguments: object) -> None:
        started = time.process_time()
        call(*arguments)
        spent.append(time.process_time() - started)

    for call in calls:
        setattr(reporters, call, functools.partial(timed, getattr(reporters, call)))
    samples: dict[str, list[float]] = {"bare": [], "watched": []}
    with tempfile.TemporaryDirectory() as folder:
        evolution.watch(Path(folder, "run.k2run"))
        evolution.warm_up()
        for _ in range(rounds):
            seconds = evolution()
            watching = sum(spent[-len(calls) * size.generations :]) / size.generations
            samples["watched"].append(seconds)
            samples["bare"].append(seconds - watching)
    return samples


def _line(name: str, work: str, samples: dict[str, list[float]], target: float) -> Line:
    median, text = ratio(samples["watched"], samples["bare"])
    return {
        "genome": CONTESTANTS[name].genome,
        "work": work,
        "bare": duration(samples["bare"]),
        "watched": duration(samples["watched"]),
        "ratio": text,
        "rounds": len(samples["bare"]),
        "target": f"≤ {target}×",
        "met": median <= target,
    }
