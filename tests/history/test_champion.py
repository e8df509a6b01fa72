"""The champion, its evidence, later scores and the sample of inputs."""

import pickle
import random
import statistics

import neat
import numpy as np
import pytest

import neat_k2
from neat_k2 import open_run, record
from neat_k2.errors import InputError
from tests.history.support import by_weights, exactly, new_population, recorded
from tests.support import XOR_CASES, eval_xor, make_config


def with_luck(spread):
    def evaluate(genomes, config):
        by_weights(genomes, config)
        for _, genome in genomes:
            genome.fitness += random.gauss(0, spread)

    return evaluate


def test_without_luck_the_champion_is_the_best(path):
    recorded(path)
    with open_run(path) as run:
        champion = run.champion
        assert exactly(champion) == exactly(run.best)
        assert (champion.estimate, champion.standard_error, run.noise) == (run.best.fitness, 0, 0)


def test_one_lucky_evaluation_does_not_make_a_champion(path):
    def evaluate(genomes, config):
        for key, genome in genomes:
            first = genome.fitness is None
            genome.fitness = {1: 30 if first else 0, 2: 10 + random.random()}.get(key, -99)

    recorded(path, fitness=evaluate, elitism=2, compatibility_threshold=99)
    with open_run(path) as run:
        later = [fitness for _, fitness in run.evaluations(2)][1:]
        assert (run.best.key, run.champion.key, run.estimate(1).fitness) == (1, 2, 0)
        assert run.champion.fitness == pytest.approx(statistics.mean(later))
        assert run.champion.standard_error > 0


def test_a_last_genome_that_leads_by_more_than_luck_is_the_champion(path):
    def evaluate(genomes, config):
        with_luck(1e-9)(genomes, config)
        if population.generation == 3:
            genomes[-1][1].fitness = 1e9

    population = new_population()
    record(population, path)
    winner = population.run(evaluate, 9)
    with open_run(path) as run:
        assert (run.status, run.champion.key) == ("solved", winner.key)


@pytest.mark.parametrize("kind", [neat.DefaultGenome, neat_k2.K2Genome])
def test_re_tests_and_the_winner_of_our_population_are_recorded(path, kind):
    def counting(genomes, config):
        with_luck(3)(genomes, config)
        given.extend(genome.fitness for _, genome in genomes)

    given = []
    population = neat_k2.Population(make_config(kind, pop_size=30, seed=1, fitness_threshold=99))
    record(population, path)
    winner = population.run(counting, 8)
    neat_k2.score(winner, held_out=1)
    with open_run(path) as run:
        champion = run.champion
        assert exactly(champion) == exactly(winner)
        assert (champion.fitness, champion.standard_error) == (
            winner.fitness,
            winner.standard_error,
        )
        assert champion.scores == {"held_out": 1}
        keys = [info.key for born in run.births() for info in born]
        assert sorted(f for key in keys for _, f in run.evaluations(key)) == sorted(given)
        assert sum(each.retests for each in run.generations) > 0


def test_scores_can_be_added_to_a_finished_run(path):
    recorded(path), recorded(path, seed=2)
    with open_run(path, 1) as run:
        founder, best = run.genome(3), run.best
        run.add_scores(3, key=0.5)
        assert run.scores(3) == {"key": 0.5}
    neat_k2.score(founder, more=True)
    neat_k2.score(best, held_out=0.9)
    neat_k2.score(pickle.loads(pickle.dumps(best)), stray=1)
    with open_run(path, 1) as run:
        run.check()
        assert run.scores_of([3, best.key]) == {
            3: founder.scores | {"key": 0.5},
            best.key: best.scores,
        }
        assert run.scores_in(0)[3] == {"key": 0.5, "more": True}
    with open_run(path) as run:
        assert (run.id, run.score_names) == (2, [])


def test_each_generation_has_its_own_scores(path):
    def evaluate(genomes, config):
        by_weights(genomes, config)
        for _, genome in genomes:
            neat_k2.score(genome, seen=population.generation)

    population = new_population()
    record(population, path)
    population.run(evaluate, 3)
    with open_run(path) as run:
        for generation in range(3):
            expected = {key: {"seen": generation} for key in run.members(generation)}
            assert run.scores_in(generation) == expected


def test_given_inputs_are_kept_and_checked_first(path):
    rows = np.random.normal(size=(5000, 2))
    population = new_population()
    with pytest.raises(InputError):
        record(population, path, inputs=rows[:, :1])
    assert not path.exists()
    record(population, path, inputs=rows)
    population.run(by_weights, 1)
    with open_run(path) as run:
        assert len(run.inputs) == 512
        assert set(map(tuple, run.inputs)) < set(map(tuple, rows))
        assert run.generations[0].inputs_source == "given"


def test_the_inputs_that_the_networks_ran_on_are_kept(path):
    recorded(path, neat_k2.K2Genome, 3, eval_xor)
    with open_run(path) as run:
        assert set(map(tuple, run.inputs)) >= {inputs for inputs, _ in XOR_CASES}
    recorded(path, generations=2)
    with open_run(path) as run:
        assert run.inputs is None


def test_the_kept_inputs_are_those_of_good_players(path):
    def playing(genomes, config):
        for key, genome in genomes:
            genome.fitness = key % 10
            neat_k2.Network.create(genome, config).activate([key, genome.fitness])

    recorded(path, neat_k2.K2Genome, 9, playing, pop_size=40)
    with open_run(path) as run:
        assert run.inputs[:, 1].mean() > 6  # of all players, it is 4.5


def test_the_verdict_is_the_live_one(path):
    population = new_population()
    population.add_reporter(reporter := neat_k2.EvolutionReporter(quiet=True))
    record(population, path)
    population.run(with_luck(30), 12)
    with open_run(path) as run:
        assert run.verdict == reporter.verdict
