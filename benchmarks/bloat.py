"""Whether genomes keep growing in a run that goes on long after its task is solved or stuck."""

import statistics
import time
from typing import Any

from benchmarks.contestants import CONTESTANTS
from benchmarks.search_rows import SEARCH_ROWS
from benchmarks.timing import Line, duration
from examples.tasks.task import Genomes

RUNS = (
    ("xor", "k2"),
    ("xor", "neat"),
    ("multiplexer", "k2"),
    ("mirror-64", "k2"),
)
MARKS = (10, 100, 300, 1000)


def measure(quick: bool) -> list[Line]:
    if quick:
        return [_line("xor", "k2", (1, 2))]
    return [_line(row, name, MARKS) for row, name in RUNS]


def _line(row: str, name: str, marks: tuple[int, ...]) -> Line:
    task = SEARCH_ROWS[row].task(0)
    population = CONTESTANTS[name].population({**task.settings, "no_fitness_termination": True}, 0)
    starts, sizes = [], []

    def evaluate(genomes: Genomes, config: Any) -> None:
        starts.append(time.process_time())
        task.evaluate(genomes, config)
        if len(starts) - 1 in marks:
            sizes.append(statistics.fmean(genome.size()[1] for _, genome in genomes))

    population.run(evaluate, marks[-1] + 1)
    line: Line = {"task": SEARCH_ROWS[row].title, "genome": CONTESTANTS[name].title}
    for mark, size in zip(marks, sizes, strict=True):
        recent = [starts[i + 1] - starts[i] for i in range(max(0, mark - 9), mark)]
        line[f"generation {mark:,}"] = f"{size:,.0f} weights, {duration(recent)}"
    return line
