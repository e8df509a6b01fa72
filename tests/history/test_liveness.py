import os
import shutil

import neat
import pytest

from neat_k2 import open_run, record, restore_checkpoint
from tests.history.support import by_weights, new_population
from tests.support import checkpoint_before


def statuses(path):
    with open_run(path) as run:
        return [info.status for info in run.catalog]


def test_a_run_is_live_only_in_the_file_that_is_being_written(path):
    population = new_population()
    record(population, path)
    copy = shutil.copy(path, path.with_name("copy.k2run"))
    seen = [statuses(path)]

    def looking(genomes, config):
        by_weights(genomes, config)
        seen.append(statuses(path))

    for _ in range(2):
        population.run(looking, 2)
    assert seen == [["running"]] * 5
    assert statuses(copy) == ["killed"]
    assert sorted(path.parent.iterdir()) == sorted([path, copy])


def test_a_new_file_in_the_place_of_an_old_one_has_its_own_claims(path):
    first = record(new_population(), path)
    path.unlink()
    with record(new_population(), path):
        del first
        assert statuses(path) == ["running"]


def test_resuming_a_run_that_is_still_going_branches_from_it(path):
    population = new_population()
    population.add_reporter(neat.Checkpointer(2, filename_prefix=f"{path}-saved-"))
    record(population, path)

    def interloping(genomes, config):
        by_weights(genomes, config)
        if population.generation == 2:
            twin = restore_checkpoint(checkpoint_before(2, f"{path}-saved-"))
            record(twin, path)
            twin.run(by_weights, 1)
            assert statuses(path) == ["running", "finished"]

    population.run(interloping, 4)
    with open_run(path) as run:
        assert [(each.generations, each.parent) for each in run.catalog] == [(4, None), (3, 1)]


@pytest.mark.parametrize("generations", [2, 3], ids=["same run", "branch"])
def test_a_resumed_run_is_running_from_its_first_evaluation(path, tmp_path_factory, generations):
    def killing(genomes, config):
        by_weights(genomes, config)
        if population.generation == generations:
            shutil.copytree(path.parent, left, dirs_exist_ok=True)

    def looking(genomes, config):
        by_weights(genomes, config)
        with open_run(left / path.name) as run:
            seen.append((run.id, run.status, len(run.generations), run.catalog[-1].generations))

    population, left, seen = new_population(), tmp_path_factory.mktemp("left"), []
    population.add_reporter(neat.Checkpointer(2, filename_prefix=f"{path}-saved-"))
    record(population, path)
    population.run(killing, generations + 1)
    resumed = restore_checkpoint(checkpoint_before(2, f"{path}-saved-"))
    record(resumed, left / path.name)
    resumed.run(looking, 1)
    assert seen == [(generations - 1, "running", 2, 2)]


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore::DeprecationWarning")  # of forking a process with threads
def test_a_worker_that_outlives_its_killed_script_does_not_keep_the_run_alive(path):
    (started, starting), (ended, ending) = os.pipe(), os.pipe()
    if not (script := os.fork()):
        try:
            recorder = record(new_population(), path)
            if not os.fork():
                os.write(starting, str(recorder.path).encode())
                os.read(ended, 1)
        finally:
            os._exit(0)
    os.close(starting)
    try:
        os.waitpid(script, 0)
        assert os.read(started, 1)
        assert statuses(path) == ["killed"]
    finally:
        os.write(ending, b".")


def test_a_twin_that_fails_at_once_leaves_the_live_run_running(path):
    population = new_population()
    population.add_reporter(neat.Checkpointer(2, filename_prefix=f"{path}-saved-"))
    record(population, path)
    seen = []

    def interloping(genomes, config):
        by_weights(genomes, config)
        if population.generation == 2:
            twin = restore_checkpoint(checkpoint_before(2, f"{path}-saved-"))
            record(twin, path)
            with pytest.raises(ZeroDivisionError):
                twin.run(lambda *_: 1 / 0, 1)
            seen.extend(statuses(path))

    population.run(interloping, 3)
    assert seen == ["running", "failed"]
