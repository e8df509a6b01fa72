"""The command: `python -m benchmarks [ROW...]`."""

from __future__ import annotations

import functools
import os
import pkgutil
import statistics
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

# Every contestant gets one core. This must be set before numpy loads.
os.environ["OPENBLAS_NUM_THREADS"] = "1"

import click

from benchmarks import options, results, tables
from benchmarks.contestants import CONTESTANTS, OURS
from benchmarks.measured_rows import MEASURED_ROWS
from benchmarks.search import Run, search
from benchmarks.search_rows import SEARCH_ROWS, Budget
from benchmarks.standing import Standing

GROUPS = {
    "search": [name for name, row in SEARCH_ROWS.items() if not row.held_out],
    "held-out": [name for name, row in SEARCH_ROWS.items() if row.held_out],
    "speed": [
        "generation",
        "activate",
        "substrate",
        "convolution",
        "paths",
        "overhead",
        "footprint",
    ],
}
ROWS = [*SEARCH_ROWS, *MEASURED_ROWS]
QUICK = Budget(generations=2, seeds=1)


@click.command(epilog=f"Rows: {', '.join(ROWS)}. Groups of rows: {', '.join(GROUPS)}.")
@click.argument("rows", nargs=-1, type=click.Choice([*ROWS, *GROUPS]), metavar="[ROW]...")
@click.option("--quick", is_flag=True, help="Only check that the rows run; saves nothing.")
@click.option(
    "--seeds", type=options.COUNT, help="How many seeds, in place of each row's own number."
)
@click.option("--first-seed", type=click.IntRange(min=0), default=0, help="Tune from 1000 up.")
@click.option("--generations", type=options.COUNT, help="The budget, in place of each row's own.")
@click.option("--contestants", help=f"Comma-separated: peers, ours, {', '.join(CONTESTANTS)}.")
@click.option("--jobs", type=options.COUNT, default=1, help="Processes for a row's seeds.")
@click.option("--set", "changes", multiple=True, metavar="KEY=VALUE", help="Saves nothing.")
@click.option("--no-save", is_flag=True, help="Print the figures and leave the files alone.")
@click.option("--render", is_flag=True, help="Run nothing; rewrite the page from the results.")
@click.option("--results", "path", type=click.Path(path_type=Path), default=results.RESULTS)
@click.option("--page", type=click.Path(exists=True, path_type=Path), help="The page to rewrite.")
def main(
    rows: tuple[str, ...],
    quick: bool,
    seeds: int | None,
    first_seed: int,
    generations: int | None,
    contestants: str | None,
    jobs: int,
    changes: tuple[str, ...],
    no_save: bool,
    render: bool,
    path: Path,
    page: Path | None,
) -> None:
    """Measure the rows (all by default), save the results and rewrite docs/benchmarks.md.

    The suite of tasks as users pose them has its own command, `python -m benchmarks.suite`, and
    images and sequences have `python -m benchmarks.images`.
    """
    overrides, known = options.overrides(changes), ["peers", "ours", *CONTESTANTS]
    chosen = options.names(contestants, known, "--contestants") if contestants else None
    save = not (quick or no_save or overrides)

    def run_search(row: str, name: str) -> None:
        budget = QUICK if quick else SEARCH_ROWS[row].peers.get(name) or SEARCH_ROWS[row].budget
        limit = generations or budget.generations
        one_run = functools.partial(search, row, name, limit, overrides)
        numbers = range(first_seed, first_seed + (seeds or budget.seeds))
        runs = list((pool.map if jobs > 1 else map)(one_run, numbers))
        entry = Standing.entry(SEARCH_ROWS[row], limit, runs)
        click.echo(f"{row:18}{name:23}{_progress(Standing(SEARCH_ROWS[row], **entry), runs)}")
        if save:
            results.merge(path, ("search", row, name), entry)

    names = [name for row in rows or ROWS for name in GROUPS.get(row, [row])]
    with ProcessPoolExecutor(jobs) as pool:
        for row in [] if render else names:
            if row in MEASURED_ROWS:
                lines = pkgutil.resolve_name(MEASURED_ROWS[row].source)(quick)
                if quick:  # the targets are for the full sizes
                    lines = [line | {"met": None} for line in lines]
                click.echo(tables.measured_table(lines) + "\n")
                if save:
                    results.merge(path, ("measured", row), {"lines": lines})
            else:
                for name in _entrants(row, chosen):
                    run_search(row, name)
    if save:
        tables.rewrite(page or tables.PAGE, results.load(path))


def _entrants(row: str, chosen: list[str] | None) -> list[str]:
    teams = {"ours": OURS, "peers": SEARCH_ROWS[row].peers}
    return [name for team in chosen or teams for name in teams.get(team, [team])]


def _progress(standing: Standing, runs: list[Run]) -> str:
    weights, species = (statistics.median(r[key] for r in runs) for key in ("weights", "species"))
    return (
        f"solved {standing.solved}/{len(runs)}, {standing.row.figure} {standing.text()} "
        f"({standing.text(0.25)} to {standing.text(0.75)}), {standing.others()}, "
        f"{weights:g} weights, {species:g} species, {sum(run['seconds'] for run in runs):.1f} s"
    )


if __name__ == "__main__":
    main()
