"""Time contestants in turns, so that a change in the machine's load falls on all of them."""

from __future__ import annotations

import gc
import statistics
import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any

#: Does some work and returns the seconds that one unit of it took.
Sampler = Callable[[], float]
Line = dict[str, Any]

SAMPLE_SECONDS = 0.05  # Windows counts processor time in ticks of 16 ms


def race(samplers: Mapping[str, Sampler], rounds: int) -> dict[str, list[float]]:
    """One sample from each sampler in every round."""
    samples: dict[str, list[float]] = {name: [] for name in samplers}
    for _ in range(rounds):
        for name, sampler in samplers.items():
            # Nobody should pay for the collector's visits to a rival's objects.
            gc.freeze()
            samples[name].append(sampler())
    gc.unfreeze()
    return samples


def repeated(function: Callable[..., object], *arguments: object) -> Sampler:
    """A sampler for a short call, repeated often enough to time."""

    def sample() -> float:
        started = time.process_time()
        for _ in range(count):
            function(*arguments)
        return (time.process_time() - started) / count

    function(*arguments)  # the first call may compile
    count = 1
    while sample() * count < SAMPLE_SECONDS:
        count *= 2
    return sample


def fastest(samples: Mapping[str, Sequence[float]]) -> str:
    """The name with the least median."""
    return min(samples, key=lambda name: statistics.median(samples[name]))


def duration(samples: Sequence[float]) -> str:
    """The median, in a unit that suits it."""
    seconds = statistics.median(samples)
    for unit, size in (("s", 1.0), ("ms", 1e-3)):
        if seconds >= size * 0.9995:
            return f"{seconds / size:.3g} {unit}"
    return f"{seconds * 1e6:.3g} µs"


def ratio(above: Sequence[float], below: Sequence[float]) -> tuple[float, str]:
    """The median of the rounds' own ratios, and that as text with the least and the greatest."""
    ratios = [a / b for a, b in zip(above, below, strict=True)]
    median = statistics.median(ratios)
    return median, f"{_times(median)}× ({_times(min(ratios))} to {_times(max(ratios))})"


def speed_up(peer: Sequence[float], ours: Sequence[float], target: float) -> Line:
    """The closing columns of a line that should be `target` times as fast as its peer."""
    median, text = ratio(peer, ours)
    return {
        "speed-up": text,
        "rounds": len(ours),
        "target": f"{target:g}×",
        "met": median >= target,
    }


def _times(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
