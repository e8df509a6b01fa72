import random
import signal
import sqlite3
from contextlib import closing

import pytest

from neat_k2 import open_run, record, score
from neat_k2.errors import NeatK2Error, RunFileError
from tests.history.support import Witness, by_weights, exactly, new_population, recorded


def execute(path, statement):
    with closing(sqlite3.connect(path, isolation_level=None)) as database:
        database.execute(statement)


def other_database(path):
    execute(path, "CREATE TABLE runs (x)")


def too_new(path):
    recorded(path, generations=1)
    execute(path, "PRAGMA user_version = 3")


def cut_short(path):
    recorded(path)
    path.write_bytes(path.read_bytes()[:-20000])


def overwritten(path):
    recorded(path)
    whole = path.read_bytes()
    path.write_bytes(whole[:16384] + bytes(len(whole) - 16384))


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda path: path.write_bytes(b"x"), "not a neat-k2 run file"),
        (lambda path: path.write_bytes(b"[NEAT]\n" * 999), "not a neat-k2 run file"),
        (other_database, "not a neat-k2 run file"),
        (too_new, "format version 3.*Upgrade"),
        (cut_short, "damaged or cut short"),
        (overwritten, "damaged or cut short"),
    ],
)
def test_a_bad_file_is_refused_and_left_as_it_was(path, make, message):
    make(path)
    before = path.read_bytes()
    population = new_population()
    for attempt in (open_run, lambda path: record(population, path)):
        with pytest.raises(RunFileError, match=message):
            attempt(path)
    assert path.read_bytes() == before
    assert list(path.parent.iterdir()) == [path]
    assert not population.reporters.reporters


def test_missing_empty_and_misplaced_files(path):
    with pytest.raises(RunFileError, match="does not exist"):
        open_run(path)
    with pytest.raises(RunFileError, match="is a folder"):
        open_run(path.parent)
    with pytest.raises(RunFileError, match=r"the folder .* does not exist"):
        record(new_population(), path / "run.k2run")
    path.touch()
    with pytest.raises(RunFileError, match="is empty"):
        open_run(path)
    recorded(path, generations=1)
    with pytest.raises(RunFileError, match="has no run 2"):
        open_run(path, 2)
    with open_run(path) as run:
        assert run.runs == [1]
    with pytest.raises(RunFileError, match="has been closed"):
        run.genome(1)


def test_reading_leaves_the_file_as_it_was(path):
    recorded(path)
    before = path.read_bytes()
    with open_run(path) as run:
        assert run.origins(run.best.key)
        assert list(path.parent.iterdir()) == [path]
    assert path.read_bytes() == before


def everything_in(path):
    with open_run(path) as run:
        keys = [info.key for born in run.births() for info in born]
        genomes = run.genomes(keys).values()
        return repr(
            [
                (run.catalog, run.setup, run.generations, run.species, run.champion.key),
                (run.infos(keys), run.estimates(keys), run.descendants(1), run.inputs.tolist()),
                [(exactly(genome), genome.scores) for genome in genomes],
                [run.members(record.generation) for record in run.generations],
            ]
        )


def test_a_flipped_bit_gets_our_own_error_or_changes_nothing(path):
    def scoring(genomes, config):
        by_weights(genomes, config)
        for key, genome in genomes:
            score(genome, half=key / 2)

    population = new_population(pop_size=8)
    record(population, path, inputs=[[0, 1], [1, 0]])
    population.run(scoring, 3)
    whole, expected = path.read_bytes(), everything_in(path)
    used = [place for place, byte in enumerate(whole) if byte]
    refused = 0
    for place in random.sample(used, 200):
        flipped = whole[place] ^ 1 << random.randrange(8)
        path.write_bytes(whole[:place] + bytes([flipped]) + whole[place + 1 :])
        try:
            assert everything_in(path) == expected
        except NeatK2Error:
            refused += 1
    assert refused > 100


def test_a_full_disk_stops_the_run_and_loses_nothing(path):
    resource = pytest.importorskip("resource")
    population = new_population()
    witness = Witness(population)
    record(population, path)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    handler = signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (600_000, limits[1]))
    try:
        with pytest.raises(RunFileError, match="the disk is full"):
            population.run(by_weights, 100)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)
    with open_run(path) as run:
        assert len(run.generations) == population.generation > 0
        population.run(by_weights, 2)
        run.refresh()
        witness.assert_matches(run)


def test_a_file_that_was_removed_or_replaced_between_runs_is_not_written_to(path):
    population = new_population()
    recorder = record(population, path)
    population.run(by_weights, 2)
    path.unlink()
    with pytest.raises(RunFileError, match="has gone"):
        population.run(by_weights, 1)
    other = recorded(path, generations=2, seed=2)
    with pytest.raises(RunFileError, match="has been replaced"):
        population.run(by_weights, 1)
    recorder.close()
    population.run(by_weights, 1)
    with open_run(path) as run:
        other.assert_matches(run)
