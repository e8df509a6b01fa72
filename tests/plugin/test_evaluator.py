import multiprocessing
import os
import random
import signal
import subprocess
import sys
import time
import warnings
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial

import neat
import numpy as np
import psutil
import pytest
from distributed import Client, LocalCluster

import neat_k2
from neat_k2 import Evaluator
from neat_k2.errors import ConfigError, EvaluationError
from neat_k2.network import input_log
from neat_k2.plugin.evaluation.pool import usable_cores
from tests.plugin.fitness_functions import (
    dying_once,
    failing,
    noisy,
    noisy_while_dask_works,
    on_random_inputs,
    process_id,
)
from tests.support import ROOT, checkpoint_before, make_config

GENOMES = [neat_k2.K2Genome, neat.DefaultGenome]


def population_of(genome=neat.DefaultGenome):
    config = make_config(genome, pop_size=20, node_add_prob=0.8, min_species_size=1, elitism=1)
    return neat.Population(config, seed=3)


def history(evaluator, population, generations=3):
    """Every key, fitness, score and neuron of a short run."""
    rows = []

    def evaluate(genomes, config):
        evaluator.evaluate(genomes, config)
        rows.extend((key, g.fitness, dict(g.scores), sorted(g.nodes)) for key, g in genomes)

    with evaluator:
        population.run(evaluate, generations)
    return rows


def serial_history(genome=neat.DefaultGenome):
    return history(Evaluator(noisy, workers=1), population_of(genome))


def evaluated(evaluator):
    population = population_of()
    with evaluator:
        evaluator.evaluate(population.population.items(), population.config)
    return population.population


def inputs_seen(evaluator):
    population = population_of(neat_k2.K2Genome)
    input_log.listen(population.config, list(population.population.values())[::3])
    with evaluator:
        evaluator.evaluate(population.population.items(), population.config)
    seen = input_log.seen_inputs(population.config)
    assert (len(set(seen.owners)), seen.activations) == (7, 50)
    return seen.rows.tolist(), seen.owners.tolist()


@pytest.fixture(scope="class")
def client():
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 50}
    with (
        LocalCluster(n_workers=2, threads_per_worker=2, **options) as cluster,
        Client(cluster) as client,
    ):
        yield client


@pytest.mark.parametrize("genome", GENOMES)
def test_processes_and_threads_agree_with_a_serial_run(genome):
    serial = serial_history(genome)
    assert history(Evaluator(noisy, workers=2), population_of(genome)) == serial
    with ThreadPoolExecutor(3) as threads:
        assert history(Evaluator(noisy, threads, chunk_size=3), population_of(genome)) == serial


def test_the_inputs_that_networks_saw_come_back_from_workers():
    serial = inputs_seen(Evaluator(on_random_inputs, workers=1))
    assert inputs_seen(Evaluator(on_random_inputs, workers=2)) == serial
    with ThreadPoolExecutor(3) as threads:
        assert inputs_seen(Evaluator(on_random_inputs, threads)) == serial


def test_spawned_workers_agree_with_a_serial_run():
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as executor:
        spawned = history(Evaluator(noisy, executor), population_of(neat_k2.K2Genome))
    assert spawned == serial_history(neat_k2.K2Genome)


class TestOnDask:
    """One cluster, whose threads have gone before any other test forks."""

    def test_it_agrees_with_a_serial_run_though_a_worker_is_killed(self, client, tmp_path):
        function = partial(dying_once, tmp_path / "died")
        population = population_of(neat_k2.K2Genome)
        neat_k2.record(population, tmp_path / "run.k2run")
        rows = history(Evaluator(function, client.get_executor(pure=False), timeout=90), population)
        assert (tmp_path / "died").exists()
        assert rows == serial_history(neat_k2.K2Genome)
        with neat_k2.open_run(tmp_path / "run.k2run") as run:
            assert len(run.generations) == 3
            key, _, scores, _ = rows[-1]
            assert run.scores(key) == scores

    def test_the_inputs_that_networks_saw_come_back(self, client):
        on_dask = inputs_seen(Evaluator(on_random_inputs, client.get_executor(pure=False)))
        assert on_dask == inputs_seen(Evaluator(on_random_inputs, workers=1))

    def test_a_cluster_without_workers_is_pointed_out(self):
        options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
        with (
            LocalCluster(n_workers=0, **options) as cluster,
            Client(cluster, set_as_default=False) as empty,
            pytest.warns(RuntimeWarning, match="has no workers"),
            pytest.raises(EvaluationError),
        ):
            evaluated(Evaluator(noisy, empty.get_executor(pure=False), timeout=2.1))

    def test_a_workers_own_chores_leave_an_evaluations_stream_alone(self, client):
        evaluator = Evaluator(noisy_while_dask_works, client.get_executor(pure=False))
        assert history(evaluator, population_of()) == serial_history()

    def test_its_messages_leave_the_random_stream_alone(self, client):
        Evaluator(noisy, client.get_executor(pure=False))
        before = random.getstate()
        client.gather(client.map(len, [bytes(100_000 + extra) for extra in range(20)]))
        assert random.getstate() == before

    def test_it_takes_a_lambda_and_names_the_genome_that_fails(self, client):
        executor = client.get_executor(pure=False)
        with pytest.raises(EvaluationError, match=r"Genome 7: .*ZeroDivisionError"):
            evaluated(Evaluator(lambda genome, config: 1 / (genome.key - 7), executor))
        assert evaluated(Evaluator(lambda genome, config: genome.key, executor))[9].fitness == 9


def test_the_work_is_done_in_other_processes():
    processes = {int(g.fitness) for g in evaluated(Evaluator(process_id, workers=2)).values()}
    assert os.getpid() not in processes
    assert not any(map(psutil.pid_exists, processes))


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="needs Linux")
def test_only_the_cores_that_may_be_used_are_counted(tmp_path):
    allowed = os.sched_getaffinity(0)
    (tmp_path / "cpu.max").write_text("max 100000\n")
    assert usable_cores(tmp_path) == len(allowed)
    os.sched_setaffinity(0, [min(allowed)])
    try:
        assert usable_cores(tmp_path) == 1
    finally:
        os.sched_setaffinity(0, allowed)
    (tmp_path / "cpu.max").write_text("50000 100000\n")
    assert usable_cores(tmp_path) == 1


def test_a_score_that_parallel_evaluator_would_drop_is_warned_of():
    population = population_of()
    strict = {"initializer": warnings.simplefilter, "initargs": ("error", RuntimeWarning)}
    with (
        neat.ParallelEvaluator(1, noisy, **strict) as evaluator,
        pytest.raises(RuntimeWarning, match=r"Use neat_k2\.Evaluator"),
    ):
        population.run(evaluator.evaluate, 1)
    with ProcessPoolExecutor(1, **strict) as executor:
        assert evaluated(Evaluator(noisy, executor))[1].scores


def test_the_callers_generators_are_left_alone():
    population = population_of()
    before = random.getstate(), np.random.get_state()[1].tolist(), np.random.get_state()[2]
    Evaluator(noisy, workers=1).evaluate(population.population.items(), population.config)
    assert (
        random.getstate(),
        np.random.get_state()[1].tolist(),
        np.random.get_state()[2],
    ) == before


def test_every_evaluation_draws_its_own_numbers():
    rows = serial_history()
    assert len({key for key, *_ in rows}) < len(rows), "an elite should be evaluated again"
    draws = [draw for _, _, scores, _ in rows for draw in scores.values()]
    assert len(set(draws)) == len(draws)


def test_a_generation_can_share_one_seed():
    rows = history(Evaluator(noisy, workers=1, seeding="generation"), population_of())
    assert len({scores["python"] for _, _, scores, _ in rows}) == 3


def test_without_seeding_the_function_draws_from_the_callers_stream():
    population = population_of()
    twin = random.Random()
    twin.setstate(random.getstate())
    Evaluator(noisy, workers=1, seeding=None).evaluate(
        population.population.items(), population.config
    )
    assert [g.scores["python"] for g in population.population.values()] == [
        twin.random() for _ in range(20)
    ]


def test_seeds_survive_a_checkpoint(tmp_path):
    population = population_of(neat_k2.K2Genome)
    population.add_reporter(neat.Checkpointer(2, filename_prefix=str(tmp_path / "at-")))
    whole = history(Evaluator(noisy, workers=1), population, 3)
    restored = neat_k2.restore_checkpoint(checkpoint_before(2, tmp_path / "at-"))
    resumed = history(Evaluator(noisy, workers=1), restored, 1)
    assert resumed
    assert resumed == whole[-len(resumed) :]


@pytest.mark.parametrize("workers", [1, 2])
@pytest.mark.parametrize(
    ("how", "said"),
    [
        ("raise", "raised ZeroDivisionError"),
        ("nan", "returned nan"),
        ("none", "returned None"),
        ("list", r"returned \[1.0, 2.0\]"),
    ],
)
def test_a_failure_names_its_genome(workers, how, said):
    with pytest.raises(EvaluationError, match=f"Genome 7: the fitness function {said}") as caught:
        evaluated(Evaluator(partial(failing, how), workers=workers))
    assert caught.value.genome.key == 7
    assert ("return 1 / 0" in str(caught.value.__cause__)) == (how == "raise")


@pytest.mark.filterwarnings("ignore:A worker process died")
@pytest.mark.parametrize("how", ["raise", "nan", "crash"])
def test_a_failure_can_be_given_a_fitness(how):
    evaluator = Evaluator(partial(failing, how), workers=2, chunk_size=5, failed_fitness=-1)
    with pytest.warns(RuntimeWarning, match="Genome 7: .* gets the fitness -1"):
        genomes = evaluated(evaluator)
    assert {key: g.fitness for key, g in genomes.items()} == {key: key for key in genomes} | {7: -1}


def test_a_dead_local_worker_is_replaced(tmp_path):
    with pytest.warns(RuntimeWarning, match="worker process died"):
        rows = history(Evaluator(partial(dying_once, tmp_path / "x"), workers=2), population_of())
    assert rows == serial_history()


@pytest.mark.filterwarnings("ignore:A worker process died")
def test_a_genome_that_always_crashes_its_worker_is_named():
    with pytest.raises(EvaluationError, match=r"Genome 7: .* crashed its worker"):
        evaluated(Evaluator(partial(failing, "crash"), workers=2, chunk_size=5))


def test_a_broken_executor_is_reported():
    with ProcessPoolExecutor(1) as executor, pytest.raises(EvaluationError, match=r"died.* 7, "):
        evaluated(Evaluator(partial(failing, "crash"), executor))


def test_a_stuck_evaluation_times_out_and_the_evaluator_still_works():
    population = population_of()
    genomes = list(population.population.items())
    with Evaluator(partial(failing, "hang"), workers=2, timeout=10) as evaluator:
        with pytest.raises(EvaluationError, match="in 10 s, with genome 7 unfinished"):
            evaluator.evaluate(genomes, population.config)
        evaluator.evaluate(genomes[10:], population.config)


def test_a_lambda_is_refused_with_advice():
    with pytest.raises(EvaluationError, match="top level of a file"):
        evaluated(Evaluator(lambda genome, config: 0.0, workers=2))


def test_progress_is_shown_for_a_slow_generation(capsys):
    def slow(genome, config):
        time.sleep(0.07)
        return 0.0

    evaluated(Evaluator(slow, workers=1, progress=True))
    assert "/20" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("arguments", "keywords"),
    [
        ((4, noisy), {}),
        ((noisy, 4), {}),
        ((noisy,), {"workers": 0}),
        ((noisy,), {"chunk_size": 2.5}),
        ((noisy,), {"seeding": True}),
        ((noisy,), {"failed_fitness": float("nan")}),
        ((noisy,), {"workers": 1, "timeout": 5}),
    ],
)
def test_wrong_arguments_are_refused(arguments, keywords):
    with pytest.raises(ConfigError):
        Evaluator(*arguments, **keywords)


SCRIPT = """
import multiprocessing, os, neat, neat_k2
from tests.plugin.fitness_functions import process_id
from tests.support import make_config

def main():
    population = neat.Population(make_config(neat.DefaultGenome, pop_size=4))
    evaluator = neat_k2.Evaluator(process_id, workers=2, chunk_size=4)
    print(int(population.run(evaluator.evaluate, 1).fitness), flush=True)
    os._exit(0)

multiprocessing.set_start_method(os.environ["START_METHOD"], force=True)
"""
WITH_PROGRAMS = """
import functools, signal, sys, neat, neat_k2
from tests.plugin.fitness_functions import starting_a_program
from tests.support import make_config

if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.default_int_handler)
    population = neat.Population(make_config(neat.DefaultGenome, pop_size=8))
    function = functools.partial(starting_a_program, sys.argv[1])
    population.run(neat_k2.Evaluator(function, workers=2, chunk_size=4).evaluate, 1)
"""
SCRIPT_ENV = os.environ | {"PYTHONPATH": os.pathsep.join([str(ROOT), *sys.path])}


def run_script(tmp_path, ending, start_method="spawn"):
    script = tmp_path / "script.py"
    script.write_text(SCRIPT + ending)
    return subprocess.run(
        [sys.executable, script],
        env=SCRIPT_ENV | {"START_METHOD": start_method},
        capture_output=True,
        text=True,
        timeout=120,
    )


def test_workers_end_with_a_script_that_is_killed(tmp_path):
    # The workers hold the script's output pipe, so this returns only once they have gone.
    done = run_script(tmp_path, "if __name__ == '__main__': main()")
    assert int(done.stdout) > 0


@pytest.mark.parametrize("method", sorted({*multiprocessing.get_all_start_methods()} - {"fork"}))
def test_a_script_without_a_main_guard_is_told_so(tmp_path, method):
    last_line = run_script(tmp_path, "main()", method).stderr.rpartition("EvaluationError")[2]
    assert "die as they start" in last_line


@pytest.mark.skipif(os.name == "nt", reason="sends POSIX signals")
@pytest.mark.parametrize("stop", ["SIGINT", "SIGKILL"])
def test_programs_that_the_function_started_end_with_the_script(tmp_path, stop):
    (tmp_path / "script.py").write_text(WITH_PROGRAMS)
    (started := tmp_path / "started").mkdir()
    command = [sys.executable, tmp_path / "script.py", started]
    with subprocess.Popen(command, env=SCRIPT_ENV, stderr=subprocess.PIPE) as script:
        while len(list(started.iterdir())) < 2:
            assert script.poll() is None, script.stderr.read()
            time.sleep(0.05)
        script.send_signal(getattr(signal, stop))
        # The programs hold the script's error pipe, so this returns only once they have gone.
        script.communicate(timeout=60)
    assert len(list(started.iterdir())) == 2
