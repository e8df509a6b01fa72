"""Run by test_file_systems.py, in a folder that lacks locks or memory mapping."""

import shutil
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import pytest

import neat_k2
from neat_k2.errors import RunFileError
from neat_k2.history import liveness
from tests.history.support import Witness, by_weights, new_population, recorded


def check(killed_elsewhere, has_locks):
    with closing(sqlite3.connect("plain")) as plain, pytest.raises(sqlite3.Error, match="I/O"):
        plain.executescript("PRAGMA journal_mode = WAL; CREATE TABLE t (x)")

    def looking(genomes, config):
        by_weights(genomes, config)
        live.refresh()
        assert (live.status, len(live.generations)) == ("running", population.generation)
        if population.generation == 1 and not has_locks:
            with pytest.raises(RunFileError, match="Another script is writing"):
                recorded("run.k2run")

    liveness.BEAT_SECONDS, liveness.STALE_SECONDS = 0.05, 1.0
    population = new_population()
    witness = Witness(population)
    neat_k2.record(population, "run.k2run")
    with neat_k2.open_run("run.k2run") as live:
        population.run(looking, 3)
        live.add_scores(1, late=1)
        assert (live.status, live.scores(1)) == ("finished", {"late": 1})
        witness.assert_matches(live)
    assert list(Path().glob("run.*")) == [Path("run.k2run")]

    # A killed run from an ordinary disk, with its log, and a killed writer's mark from this one.
    shutil.copytree(killed_elsewhere, ".", dirs_exist_ok=True)
    Path("killed.k2run-writer").write_text("\n")
    with neat_k2.open_run("killed.k2run") as run:
        assert (run.status, len(run.generations)) == ("killed", 3)
    recorded("killed.k2run", generations=1)
    with neat_k2.open_run("killed.k2run") as run:
        assert [(each.status, each.generations) for each in run.catalog] == [
            ("killed", 3),
            ("finished", 1),
        ]


if __name__ == "__main__":
    check(sys.argv[1], sys.argv[2] == "mmap")
