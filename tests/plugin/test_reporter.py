import dataclasses
import json
import math
import pickle
import random
import statistics

import neat
import numpy as np
import pytest
from neat.reporting import BaseReporter

import neat_k2
from neat_k2 import EvolutionReporter
from neat_k2.measures.story import PATIENCE
from neat_k2.measures.tracker import Tracker
from tests.support import eval_xor, make_config

KINDS = [neat.DefaultGenome, neat_k2.AdaptiveGenome, neat_k2.K2Genome]


class Generations(BaseReporter):
    def __init__(self):
        self.members, self.fitnesses = [], []

    def post_evaluate(self, config, population, species, best_genome):
        self.members.append(dict(population))
        self.fitnesses.append([genome.fitness for genome in population.values()])


def watched(kind=neat_k2.K2Genome, quiet=True, **keys):
    config = make_config(kind, **{"pop_size": 20, "seed": 1, "fitness_threshold": 9} | keys)
    population, reporter = neat.Population(config), EvolutionReporter(quiet=quiet)
    population.add_reporter(reporter)
    return population, reporter


def rated(*fitnesses):
    def evaluate(genomes, config):
        for index, (_, genome) in enumerate(genomes):
            genome.fitness = fitnesses[index % len(fitnesses)]

    return evaluate


@pytest.mark.parametrize(
    ("kind", "inputs"), [*((kind, 2) for kind in KINDS), (neat_k2.K2Genome, 100)]
)
def test_history_agrees_with_the_functions(kind, inputs):
    population, reporter = watched(kind, num_inputs=inputs, num_outputs=inputs // 2)
    population.add_reporter(seen := Generations())
    population.run(eval_xor if inputs == 2 else rated(1.0, 2.0, 4.0), 4)
    config, members, last = population.config, seen.members, reporter.history[-1]

    assert [record.generation for record in reporter.history] == [0, 1, 2, 3]
    assert [record.leap is None for record in reporter.history] == [True, False, False, False]
    assert [record.heading is None for record in reporter.history] == [True, True, False, False]
    expected = {
        "diversity": neat_k2.diversity(members[3], config),
        "normalized_diversity": neat_k2.diversity(members[3], config, normalized=True),
        "inertia": neat_k2.inertia(members[3], config),
        "leap": neat_k2.leap(*members[2:], config),
        "heading": neat_k2.heading(*members[1:], config),
        "volatility": statistics.fmean(neat_k2.volatility(g, config) for g in members[3].values()),
        "mean_nodes": statistics.fmean(g.size()[0] for g in members[3].values()),
        "mean_weights": statistics.fmean(g.size()[1] for g in members[3].values()),
        "best_fitness": max(seen.fitnesses[3]),
        "mean_fitness": statistics.fmean(seen.fitnesses[3]),
        "median_fitness": statistics.median(seen.fitnesses[3]),
        "stdev_fitness": statistics.pstdev(seen.fitnesses[3]),
    }
    assert {name: getattr(last, name) for name in expected} == pytest.approx(expected)
    assert last.fixed_volatility == (kind is neat.DefaultGenome)
    assert sum(last.species_sizes.values()) == last.population_size == len(members[3])
    assert neat_k2.difference(reporter.center, neat_k2.center(members[3], config), config) == 0
    json.dumps(dataclasses.asdict(last), allow_nan=False)


def eval_on_rows(genomes, config):
    rows = np.random.default_rng(0).uniform(0, 255, (9, config.genome_config.num_inputs))
    for _, genome in genomes:
        genome.fitness = neat_k2.Network.create(genome, config).activate_batch(rows)[:, 0].std()


@pytest.mark.parametrize(
    ("kind", "keys"),
    [
        *((kind, {}) for kind in KINDS),
        (neat_k2.K2Genome, {"num_inputs": 81, "input_shape": (9, 9)}),
    ],
)
def test_watching_changes_nothing_and_is_not_pickled(kind, keys):
    outcomes = []
    for watching in (True, False):
        population, reporter = watched(kind, **keys)
        if not watching:
            population.remove_reporter(reporter)
        population.run(eval_on_rows, 5)
        outcomes.append((pickle.dumps(population.population), random.getstate()))
        assert len(pickle.dumps(reporter)) < 300
        assert len(reporter.history) == 5 * watching
    assert outcomes[0] == outcomes[1]


@pytest.mark.parametrize("kind", KINDS)
def test_one_line_a_generation_or_none(kind, capsys):
    watched(kind)[0].run(eval_xor, 2)
    assert capsys.readouterr().out == ""
    watched(kind, quiet=False)[0].run(eval_xor, 2)
    first, second = capsys.readouterr().out.splitlines()
    assert first.split()[:3] == ["gen", "0", "best"]
    assert first.index("volatility") == second.index("volatility")
    assert ("(fixed)" in first) == (kind is neat.DefaultGenome)


def test_non_finite_fitness_is_counted_and_left_out(capsys):
    keys = {"reproduction": neat_k2.K2Reproduction, "no_fitness_termination": True}
    population, reporter = watched(quiet=False, **keys)
    population.run(rated(math.nan, math.inf, -1.7e308, 1.7e308), 1)
    population.run(rated(math.nan), 1)
    some, none = reporter.history
    assert (some.non_finite, some.best_key, some.best_fitness) == (10, 4, 1.7e308)
    assert (some.mean_fitness, some.stdev_fitness) == pytest.approx((0, 1.7e308), abs=1e295)
    assert (none.non_finite, none.best_key, none.mean_fitness) == (20, None, None)
    assert "non-finite 20" in capsys.readouterr().out


@pytest.mark.parametrize("kind", KINDS)
def test_a_stalled_run_of_dead_networks_says_why(kind):
    frozen = {"conn_add_prob": 0, "node_add_prob": 0, "initial_connection": "unconnected"}
    species = {"max_stagnation": 5, "species_elitism": 1, "compatibility_threshold": 100}
    population, reporter = watched(kind, **frozen, **species)
    population.run(rated(1.0), PATIENCE + 1)
    last = reporter.history[-1]
    assert (last.dead_share, last.species_stagnation) == (1, {1: PATIENCE})
    assert not reporter.history[-2].reading.startswith("stalled")
    for words in ("stalled for 15", "100% of the first networks", "initial_connection"):
        assert words in last.reading


def test_stagnation_is_what_neat_python_goes_on_to_count():
    population, reporter = watched(neat.DefaultGenome)
    for generation in range(12):
        population.run(eval_xor, 1)
        idle = reporter.history[-1].species_stagnation
        for key in idle.keys() & population.species.species.keys():
            assert idle[key] == generation - population.species.species[key].last_improved


def test_a_repeated_generation_replaces_itself():
    population, reporter = watched()
    population.run(eval_xor, 3)
    population.run(rated(10.0), 1)
    solved = reporter.history[-1]
    population.run(rated(11.0), 1)
    assert [record.generation for record in reporter.history] == [0, 1, 2, 3]
    again = reporter.history[-1]
    assert (again.best_fitness, again.leap, again.heading) == (11, solved.leap, solved.heading)


def test_extinction_a_population_of_one_and_a_second_population():
    keys = {"max_stagnation": 1, "species_elitism": 0, "reset_on_extinction": True}
    population, reporter = watched(pop_size=1, elitism=0, min_species_size=1, **keys)
    population.run(rated(1.0), 6)
    assert [record.diversity for record in reporter.history] == [0] * 6

    other, _ = watched()
    other.add_reporter(reporter)
    other.run(eval_xor, 1)
    assert [record.leap for record in reporter.history] == [None]


def test_watchers_of_one_population_share_their_records():
    population, first = watched()
    population.add_reporter(second := EvolutionReporter(quiet=True))
    population.run(eval_xor, 3)
    assert all(a is b for a, b in zip(first.history, second.history, strict=True))


def test_a_resumed_tracker_carries_on_unbroken():
    population, reporter = watched()
    population.add_reporter(seen := Generations())
    population.run(eval_xor, 12)
    restored = pickle.loads(pickle.dumps(population.species))
    tracker = Tracker()
    past = {generation: seen.members[generation] for generation in (10, 11)}
    tracker.resume(restored, population.config, reporter.history, past, reporter.carry())
    eval_xor(population.population.items(), population.config)
    resumed = tracker.measure(12, population.population, restored, population.config)
    direct = Tracker().measure(12, population.population, population.species, population.config)
    assert resumed is not direct
    assert resumed.heading is not None
    assert dataclasses.replace(resumed, species_stagnation=direct.species_stagnation) == direct


def test_the_argument_that_stdout_reporter_takes_does_not_silence_it():
    with pytest.raises(TypeError):
        EvolutionReporter(True)


def test_advice_is_printed_once_in_a_while_and_a_lucky_finish_is_called_one(capsys):
    population, reporter = watched(neat.DefaultGenome, quiet=False)
    population.run(
        lambda genomes, _: [setattr(g, "fitness", random.random()) for _, g in genomes], 20
    )
    assert capsys.readouterr().out.count("> Luck: about") == 1
    assert "five or more tries" in reporter.history[-1].reading
    population.run(rated(9.5, 0.0), 1)
    assert "may be luck" in capsys.readouterr().out


def test_the_best_genome_survives_a_checkpoint(tmp_path):
    population, _ = watched(neat.DefaultGenome, elitism=0, no_fitness_termination=True)
    population.add_reporter(neat.Checkpointer(1, filename_prefix=f"{tmp_path}/saved-"))
    population.run(rated(100.0), 1)
    population.run(rated(1.0), 2)
    assert neat_k2.restore_checkpoint(max(tmp_path.iterdir())).best_genome.fitness == 100


@pytest.mark.parametrize(
    ("create", "hints"), [(neat.nn.FeedForwardNetwork.create, 1), (neat_k2.Network.create, 0)]
)
def test_network_is_mentioned_once_to_those_who_use_neat_nn(create, hints, capsys, monkeypatch):
    monkeypatch.setattr("neat_k2.plugin.speed_hint.SLOW_GENERATION", 0)
    monkeypatch.setattr("neat_k2.plugin.speed_hint.WORTHWHILE", 1e-9)  # however long it took

    def evaluate(genomes, config):
        for _, genome in genomes:
            genome.fitness = create(genome, config).activate([1.0, 2.0])[0]

    watched(quiet=False)[0].run(evaluate, 5)
    assert capsys.readouterr().out.count("neat_k2.Network.create") == hints
