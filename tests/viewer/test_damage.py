"""Which damage stops the explorer from starting."""

import sqlite3
from contextlib import closing

import pytest

from neat_k2 import open_run
from neat_k2.errors import RunFileError
from neat_k2.history import rows
from neat_k2.viewer import Viewer
from tests.history.support import recorded


def damaged(folder, table):
    recorded(path := folder / "run.k2run")
    with closing(sqlite3.connect(path)) as database, database:
        database.execute(f"UPDATE {table} SET fitness = fitness + 1")
    return path


@pytest.mark.parametrize(("limit", "table"), [(10**6, "genomes"), (1, "survivals")])
def test_damage_is_reported_at_the_start(tmp_path, monkeypatch, limit, table):
    monkeypatch.setattr(rows, "CHECKED_GENOMES", limit)
    with pytest.raises(RunFileError, match=f"{table} fail their checksum"):
        Viewer(damaged(tmp_path, table))


def test_a_huge_runs_genomes_are_checked_only_on_request(tmp_path, monkeypatch):
    monkeypatch.setattr(rows, "CHECKED_GENOMES", 1)
    path = damaged(tmp_path, "genomes")
    Viewer(path).close()
    with open_run(path) as run, pytest.raises(RunFileError, match="genomes fail their checksum"):
        run.check()
