"""`Population`: the same run without luck, and a true winner with it."""

import pickle
import random
import statistics
import threading

import neat
import pytest

from neat_k2 import K2Genome, Network, Population
from neat_k2.errors import GenomeError, InputError
from neat_k2.measures.estimate import estimate, noise_of
from neat_k2.plugin.contest import Contest
from tests.support import XOR_CASES, eval_xor, make_config, xor_fitness

KINDS = [neat.DefaultGenome, K2Genome]


def small(kind=K2Genome, **keys):
    return make_config(kind, **{"pop_size": 40, "seed": 1} | keys)


def only_luck(genomes, config):
    for _, genome in genomes:
        genome.fitness = random.gauss(0.0, 1.0)


def noisy_xor(genomes, config):
    for _, genome in genomes:
        genome.fitness = xor_fitness(genome, config) + random.gauss(0.0, 0.5)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("elitism", [0, 2])
def test_repeatable_fitness_gives_neat_pythons_own_run(kind, elitism):
    runs = []
    for population_class in (neat.Population, Population):
        population = population_class(small(kind, elitism=elitism, fitness_threshold=9))
        winner = population.run(eval_xor, 6)
        runs.append((str(winner), list(map(str, population.population.values()))))
    assert runs[0] == runs[1]
    assert (winner.estimate, winner.standard_error) == (winner.fitness, 0.0)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("elitism", [0, 2])
def test_luck_alone_never_meets_a_threshold_that_single_results_pass(kind, elitism):
    population = Population(small(kind, elitism=elitism, fitness_threshold=1.0))
    winner = population.run(only_luck, 15)
    assert population.generation == 15
    assert abs(winner.fitness) < 4 * winner.standard_error
    assert winner is population.best_genome


def test_a_threshold_at_the_highest_score_is_met_once_the_luck_is_gone():
    def capped(genomes, config):
        for _, genome in genomes:
            genome.fitness = 500.0 if population.generation > 3 else random.choice([10.0, 500.0])

    population = Population(small(fitness_threshold=500, elitism=4))
    winner = population.run(capped, 40)
    assert 3 < population.generation < 40
    assert (winner.fitness, winner.standard_error) == (500, 0)


def test_the_function_gets_one_whole_list_for_each_generation():
    calls, members = [], []

    class Watcher(neat.reporting.BaseReporter):
        def post_evaluate(self, config, population, species, best_genome):
            members.append(len(population))

    def counting(genomes, config):
        calls.append(len(dict(genomes)))
        assert all(key == genome.key for key, genome in genomes)
        noisy_xor(genomes, config)

    population = Population(small(fitness_threshold=99))
    population.add_reporter(Watcher())
    population.run(counting, 8)
    assert calls == [40] * 8
    assert members[-1] == 36


def test_an_episode_that_a_whole_generation_plays_counts_once():
    def same_episode(genomes, config):
        luck = random.gauss(0.0, 1.0)
        for _, genome in genomes:
            genome.fitness = xor_fitness(genome, config) + luck

    population = Population(small(pop_size=100, fitness_threshold=99))
    population.run(same_episode, 6)
    assert population.champion[1].evaluations <= 5


def test_the_contest_finds_the_truly_best_among_lucky_genomes():
    class Player:
        def __init__(self, key):
            self.key, self.skill = key, rng.gauss(0.0, 0.5)

        def play(self):
            return self.skill + rng.gauss(0.0, 1.0)

    rng, crowned, luckiest = random.Random(0), [], []
    for _ in range(15):
        contest, results, players = Contest(), [], {0: Player(0)}
        for generation in range(20):
            players = {0: players[0]} | {k: Player(k) for k in range(generation * 50 + 1)[-49:]}
            merits, retests = {key: each.play() for key, each in players.items()}, {}
            for each in contest.plan(5):
                retests.setdefault(each.key, []).append(each.play())
            contest.observe(generation, players, merits, retests, None)
            results += [(merit, players[key].skill) for key, merit in merits.items()]
        crowned.append(contest.champion()[0].skill)
        luckiest.append(max(results)[1])
    assert statistics.mean(crowned) > statistics.mean(luckiest)


def test_a_good_elite_holds_the_title_against_a_poor_favorite():
    genomes = {key: neat.DefaultGenome(key) for key in range(5)}
    contest = Contest()
    contest.observe(0, genomes, {0: 9.0, 1: 2.0, 2: 1.0}, {}, None)
    contest.observe(1, genomes, {0: 8.5, 3: 0.5, 4: 8.7}, {}, favorite=3)
    genome, result = contest.champion()
    assert (genome.key, result.fitness) == (0, 8.5)


def test_an_estimate_is_the_mean_with_no_less_luck_than_the_run_has():
    assert noise_of([[1.0], [2.0]]) is None
    assert noise_of([[0.1] * 3, [5.0]]) == 0
    assert noise_of([[1.0, 3.0], [0.0, 2.0, 4.0]]) == pytest.approx((10 / 3) ** 0.5)
    assert estimate([5.0] * 4, 2.0) == (5.0, 1.0, 4)
    assert estimate([5.0] * 10, 2.0) == (5.0, 0.0, 10)
    assert not estimate([9.0] * 4, 0.1).reaches(5.0, 1.0)
    assert estimate([1.0] * 5, 0.1).reaches(5.0, -1.0)


def test_a_missing_fitness_is_named():
    with pytest.raises(RuntimeError, match="Fitness not assigned to genome 1"):
        Population(small()).run(lambda genomes, config: None, 1)


@pytest.mark.parametrize("old_kind", KINDS)
@pytest.mark.parametrize("kind", KINDS)
def test_a_population_starts_from_saved_winners(old_kind, kind):
    old = small(old_kind)
    winner = Population(old).run(eval_xor, 3)
    before = str(winner)
    population = Population(small(kind, fitness_threshold=9), start=[(winner, old)])
    [key] = population.started_from
    rows = [inputs for inputs, _ in XOR_CASES]
    outputs = Network.create(population.population[key], population.config).activate_batch(rows)
    assert outputs == pytest.approx(Network.create(winner, old).activate_batch(rows))
    ancestors = population.reproduction.ancestors
    assert [ancestors[each] for each in population.population] == [()] + [(key,)] * 39
    assert population.run(eval_xor, 3).fitness >= winner.fitness - 1e-9
    assert str(winner) == before


def test_unusable_starts_and_inputs_are_named():
    stock = next(iter(neat.Population(small(neat.DefaultGenome)).population.values()))
    for start, message in [
        ([], "holds 0"),
        (["winner.json"], "holds a str"),
        (stock, "own config"),
    ]:
        with pytest.raises(GenomeError, match=message):
            Population(small(), start=start)
    with pytest.raises(InputError, match="rows of 2 inputs"):
        Population(small(), inputs=[[1, 2, 3]])


@pytest.mark.parametrize("elitism", [0, 2])
def test_a_lucky_episode_that_all_play_does_not_end_the_run(elitism):
    def same_episode(genomes, config):
        luck = random.gauss(0.0, 1.0)
        for _, genome in genomes:
            genome.fitness = xor_fitness(genome, config) + luck

    for seed in range(4):
        population = Population(small(elitism=elitism, fitness_threshold=5.2, seed=seed))
        winner = population.run(same_episode, 12)
        assert population.generation == 12
        assert winner.standard_error > 0


def test_a_running_total_on_elites_is_not_taken_for_skill():
    def adding(genomes, config):
        for _, genome in genomes:
            genome.fitness = (genome.fitness or 0) + xor_fitness(genome, config) + random.random()

    population = Population(small(fitness_threshold=10))
    assert population.run(adding, 12).fitness < 6.5
    assert population.generation == 12


def test_an_easier_tasks_evidence_does_not_solve_a_harder_one():
    def scoring(level):
        def evaluate(genomes, config):
            for _, genome in genomes:
                genome.fitness = level + random.gauss(0.0, 0.1)

        return evaluate

    population = Population(small(fitness_threshold=99))
    population.run(scoring(10.0), 15)
    population.config.fitness_threshold = 5
    population.run(scoring(4.0), 1)
    assert population.generation == 16


@pytest.mark.parametrize("kind", KINDS)
def test_what_a_script_hangs_on_genomes_stops_neither_retests_nor_checkpoints(kind):
    def attaching(genomes, config):
        noisy_xor(genomes, config)
        for _, genome in genomes:
            genome.game = threading.Lock()

    population = Population(small(kind, elitism=0, fitness_threshold=99))
    winner = population.run(attaching, 5)
    assert winner.standard_error > 0
    assert pickle.loads(pickle.dumps(population.species)).species


def test_ctrl_c_keeps_the_best_genomes_fitness():
    def interrupted(genomes, config):
        for _, genome in genomes:
            genome.fitness = 0
        raise KeyboardInterrupt

    population = Population(small(fitness_threshold=99))
    fitness = population.run(eval_xor, 3).fitness
    with pytest.raises(KeyboardInterrupt):
        population.run(interrupted, 1)
    assert population.best_genome.fitness == fitness
