"""The command: `python -m benchmarks.suite [TASK]...`."""

from __future__ import annotations

import functools
import os
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

# Every search gets one core. This must be set before numpy loads.
os.environ["OPENBLAS_NUM_THREADS"] = "1"

import click

from benchmarks import options
from benchmarks.suite import records as stored
from benchmarks.suite import text
from benchmarks.suite.comparison import SLOW, bar_of, overall
from benchmarks.suite.rows import GROUPS, TASKS, Entrant, Row, rows_of
from benchmarks.suite.searches import OURS, SEARCHES

TRIAL_SEED = 1000
TEAMS = ("peers", "leaders")


@click.command(epilog=f"Groups of tasks: {', '.join(GROUPS)}. Tasks: {', '.join(TASKS)}.")
@click.argument("tasks", nargs=-1, type=click.Choice([*GROUPS, *TASKS]), metavar="[TASK]...")
@click.option("--searches", default="k2", help=f"Any of {', '.join([*TEAMS, *SEARCHES])}.")
@click.option("--population", type=options.COUNT, help="Only the rows with this population.")
@click.option("--seeds", type=options.COUNT, default=20, show_default=True)
@click.option("--budget", type=options.COUNT, help="Evaluations, in place of each task's own.")
@click.option("--trial", is_flag=True, help=f"Use seeds from {TRIAL_SEED}, and save nothing.")
@click.option("--set", "changes", multiple=True, metavar="KEY=VALUE", help="Makes it a trial.")
@click.option("--curves", is_flag=True, help="Also print the median at each checkpoint.")
@click.option("--jobs", type=options.COUNT, default=1, help="Processes for the seeds.")
@click.option("--results", "folder", type=click.Path(path_type=Path), default=stored.FOLDER)
def main(
    tasks: tuple[str, ...],
    searches: str,
    population: int | None,
    seeds: int,
    budget: int | None,
    trial: bool,
    changes: tuple[str, ...],
    curves: bool,
    jobs: int,
    folder: Path,
) -> None:
    """Run searches on the tasks (the tuning ones by default), and compare them with the peers.

    Our own searches run afresh. A peer runs only the seeds that it lacks, and "leaders" are the
    peers that set a row's bar. `python -m benchmarks --render` then rewrites the page.
    """
    overrides = options.overrides(changes)
    chosen = options.names(searches, [*TEAMS, *SEARCHES], "--searches")
    trial = trial or bool(overrides)
    records = stored.load(folder)
    names = [name for task in tasks or ["tuning"] for name in GROUPS.get(task, [task])]
    rows = [row for name in names for row in rows_of(name) if population in (None, row.population)]

    def run(entrant: Entrant) -> None:
        checkpoints = TASKS[entrant.task].checkpoints
        limit = max(c for c in checkpoints if c <= max(budget or checkpoints[-1], checkpoints[0]))
        kept = [] if trial or entrant.search in OURS else records.get(entrant, [])
        if kept and kept[0].checkpoints[-1] != limit:
            if kept[0].checkpoints[-1] > limit:
                limit = kept[0].checkpoints[-1]  # a short run must not replace a long one
            else:
                kept = []
        first = TRIAL_SEED * trial
        numbers = range(first + (len(kept[0].seeds) if kept else 0), first + seeds)
        if not numbers:
            return
        one_run = functools.partial(entrant.run, limit, overrides)
        runs = (pool.map if jobs > 1 else map)(one_run, numbers)
        new = stored.summarise(entrant, dict(zip(numbers, runs, strict=True)))
        if kept:
            stored.extend(kept, new)
        records[entrant] = kept or new
        if not trial:
            stored.save(folder, entrant, records[entrant])

    def run_leaders(row: Row) -> None:
        """More seeds may show a leader to have been lucky, and then the next takes its turn."""
        done = set()
        while (bar := bar_of(row, records)) and (
            waiting := {bar.best.entrant, bar.quickest.entrant} - done
        ):
            run(min(waiting))
            done.add(min(waiting))

    with ProcessPoolExecutor(jobs) as pool:
        for search in chosen:
            pairs = []
            for row in rows:
                if search == "leaders":
                    run_leaders(row)
                else:
                    for entrant in row.peers if search == "peers" else [row.entrant(search)]:
                        run(entrant)
                bar = bar_of(row, records)
                ours = records[row.entrant(search)][0] if search in OURS else None
                click.echo(text.progress(row, bar, ours, curves))
                pairs += [(bar, ours)] if bar and ours else []
            if pairs:
                lead, slow, never = overall(pairs)
                click.echo(
                    f"{search}: geometric mean {lead:.2f}× over {len(pairs)} rows; {slow} need "
                    f"over {SLOW} times the peer's evaluations, and {never} never reach the goal"
                )


if __name__ == "__main__":
    main()
