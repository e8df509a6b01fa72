"""The rows of docs/benchmarks-images.md: `python -m benchmarks.images [ROW]...`."""

from __future__ import annotations

import json
import os
import random
import re
import statistics
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # before numpy loads

import click
import numpy as np

import neat_k2
from benchmarks import image_tasks as tasks
from benchmarks.ablations import retune
from benchmarks.markdown import table
from examples.tasks.catch import Catch
from examples.tasks.task import Genomes, Task

CONFIG = Path(__file__).with_name("base.ini")
RESULTS = Path(__file__).with_name("images.json")
PAGE = Path(__file__).parents[1] / "docs" / "benchmarks-images.md"

Results = dict[str, list[list[float]]]


class Row(NamedTuple):
    """A task, and any fields of `Tuning` that an ablation changes."""

    section: str
    title: str
    task: Callable[[np.random.Generator], Task]
    generations: int
    seeds: int
    changes: dict[str, object] | None = None


ROWS = {
    **{
        f"mirror-{n}": Row(
            "tuned", f"Mirror {n:,} bits", lambda r, n=n: tasks.mirror(r, n), 60, seeds
        )
        for n, seeds in ((50, 10), (60, 10), (64, 10), (100, 10), (10_000, 3))
    },
    "shift-100": Row("tuned", "Shift 100 bits by 3", lambda r: tasks.shift(r, 100, 3), 60, 10),
    "shift": Row("tuned", "Shift 30 to 300 bits by up to ±5", tasks.shift, 60, 10),
    "changes": Row("tuned", "Mark where a bit changes", tasks.changes, 60, 5),
    "plus": Row("tuned", "Plus or cross in 12 × 12", tasks.plus_or_cross, 100, 5),
    "columns": Row("tuned", "Raw columns", tasks.raw_columns, 60, 3),
    "mnist-short": Row("tuned", "MNIST, shortened", tasks.mnist, 60, 2),
    "mnist": Row("tuned", "MNIST", tasks.mnist, 200, 3),
    "catch": Row("tuned", "Catch, 84 × 84", lambda r: Catch(int(r.integers(2**31))), 60, 3),
    "turn": Row("held-out", "Turn an image", tasks.turn, 60, 5),
    "thin": Row("held-out", "Thin a sequence", tasks.thin, 60, 5),
    "slide": Row("held-out", "Slide an image", tasks.slide, 60, 5),
    "life": Row("held-out", "Game of Life", tasks.life, 100, 3),
    "motif": Row("held-out", "Motif in a noisy sequence", tasks.motif, 60, 3),
    "sprite": Row("held-out", "Colour sprite in noise", tasks.sprite, 60, 3),
}
ABLATIONS: dict[str, tuple[str, str, dict[str, object]]] = {
    "no-designs": ("shift-100", "no designs", {"designs": False}),
    "no-related-founders": ("shift-100", "relations by mutation alone", {"related_founders": 0}),
    "no-moves": ("shift-100", "relations never move", {"move_rate": 0}),
    "no-maps": ("plus", "no maps", {"maps_rate": 0}),
    "no-sample": ("columns", "no sample of the inputs", {"whitening": False}),
    "coarse": ("mnist-short", "no refining", {"refine_rate": 0}),
}
ROWS |= {
    name: ROWS[row]._replace(
        section="ablations", title=f"{ROWS[row].title}: {text}", changes=changes
    )
    for name, (row, text, changes) in ABLATIONS.items()
}


def run(row: Row, seed: int, generations: int) -> list[float]:
    """The generations to a solution or 0, the winner's fresh score, and processor seconds."""
    task, started, count = row.task(np.random.default_rng(seed)), time.process_time(), 0
    config = neat_k2.load_config(CONFIG, **task.settings)
    retune(config.genome_config, row.changes or {})

    def evaluate(genomes: Genomes, config: Any) -> None:
        nonlocal count
        count += 1
        task.evaluate(genomes, config)

    random.seed(seed)
    winner = neat_k2.Population(config).run(evaluate, generations)
    solved, seconds = winner.fitness >= config.fitness_threshold, time.process_time() - started
    return [count * solved, round(task.report(winner, config)["right"], 4), round(seconds, 1)]


def line(row: Row, runs: list[list[float]]) -> list[str]:
    ends, scores, seconds = zip(*runs, strict=True)
    solved = [end for end in ends if end]
    return [
        row.title,
        f"{statistics.median(scores):.1%} ({min(scores):.1%} to {max(scores):.1%})",
        f"{len(solved)}, in {statistics.median(solved):g} ({min(solved)} to {max(solved)})"
        if solved
        else "",
        f"{len(runs)} × {row.generations}",
        f"{statistics.median(seconds):g}",
    ]


def load() -> Results:
    results: Results = json.loads(RESULTS.read_text(encoding="utf-8"))
    return results


def with_tables(page: str, results: Results) -> str:
    """The page, with a new table between each pair of markers."""
    header = [
        "Task",
        "Right on fresh cases",
        "Solved, in generations",
        "Seeds × generations",
        "Seconds",
    ]

    def block(match: re.Match[str]) -> str:
        names = [name for name in ROWS if name in results and ROWS[name].section == match[2]]
        return f"{match[1]}{table(header, [line(ROWS[n], results[n]) for n in names])}\n{match[3]}"

    marked = re.compile(r"(<!-- begin (\S+) -->\n).*?(<!-- end \2 -->)", re.DOTALL)
    return marked.sub(block, page)


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(list(ROWS)), metavar="[ROW]...")
@click.option("--seeds", type=click.IntRange(min=1), help="In place of each row's own number.")
@click.option("--quick", is_flag=True, help="Only check that the rows run; saves nothing.")
def main(names: tuple[str, ...], seeds: int | None, quick: bool) -> None:
    """Measure the rows (all by default), save the results and rewrite the page's tables."""
    for name in names or ROWS:
        row = ROWS[name]
        count, generations = (1, 2) if quick else (seeds or row.seeds, row.generations)
        runs = [run(row, seed, generations) for seed in range(count)]
        click.echo(" | ".join(line(row, runs)))
        if not quick:
            results = load() | {name: runs}
            lines = [f" {json.dumps(key)}: {json.dumps(value)}" for key, value in results.items()]
            RESULTS.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")
            page = with_tables(PAGE.read_text(encoding="utf-8"), results)
            PAGE.write_text(page, encoding="utf-8")


if __name__ == "__main__":
    main()
