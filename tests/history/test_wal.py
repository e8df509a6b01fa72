import shutil
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing

import pytest

from neat_k2 import open_run, record
from tests.history.support import ENVIRONMENT, Witness, by_weights, new_population, recorded

READ = "import sys, neat_k2; print(len(neat_k2.open_run(sys.argv[1], 1).generations))"
STATUS = "import sys, neat_k2; print(neat_k2.open_run(sys.argv[1]).status)"
WRITE = "import sys, tests.history.support as s; s.recorded(sys.argv[1], generations=1)"
QUERY = "import sys, sqlite3; sqlite3.connect(sys.argv[1]).execute('SELECT 1 FROM runs')"


def elsewhere(code, path):
    command = [sys.executable, "-c", code, str(path)]
    return subprocess.check_output(command, env=ENVIRONMENT, text=True)


@pytest.mark.parametrize("visit", [READ, WRITE, QUERY], ids=["reader", "writer", "sqlite"])
def test_a_backup_made_by_the_script_does_not_hide_later_generations(path, tmp_path_factory, visit):
    def backing_up(genomes, config):
        by_weights(genomes, config)
        if population.generation == 2:
            shutil.copy(path, tmp_path_factory.mktemp("backup"))
            elsewhere(visit, path)
        if population.generation == 5:  # another process sees what a kill would leave
            seen.append(int(elsewhere(READ, path)))

    population, seen = new_population(), []
    witness = Witness(population)
    record(population, path)
    population.run(backing_up, 6)
    assert seen == [5]
    assert list(path.parent.iterdir()) == [path]
    with open_run(path, 1) as run:
        witness.assert_matches(run)


def test_a_run_stays_live_when_the_script_copies_its_folder(path, tmp_path_factory):
    def backing_up(genomes, config):
        by_weights(genomes, config)
        if population.generation == 1:
            shutil.copytree(path.parent, tmp_path_factory.mktemp("backup"), dirs_exist_ok=True)
            seen.append(elsewhere(STATUS, path).strip())

    population, seen = new_population(), []
    witness = Witness(population)
    record(population, path)
    population.run(backing_up, 4)
    assert seen == ["running"]
    with open_run(path) as run:
        witness.assert_matches(run)


def test_a_writer_waits_its_turn_to_start_the_log(path):
    recorded(path, generations=1)
    with closing(sqlite3.connect(path, isolation_level=None, check_same_thread=False)) as other:
        other.execute("BEGIN IMMEDIATE")
        release = threading.Timer(0.2, other.rollback)
        release.start()
        witness = recorded(path, generations=1)
        release.join()
    with open_run(path, 2) as run:
        witness.assert_matches(run)
