import contextlib
import copy
import itertools
import math
import pickle
import random
import sys
import threading

import neat
import numpy as np
import pytest
from neat.attributes import IntegerAttribute
from neat.genes import DefaultConnectionGene, DefaultNodeGene
from neat.genome import DefaultGenomeConfig
from neat.iznn import IZNN, IZGenome

import neat_k2
from neat_k2 import open_run, record
from neat_k2.errors import GenomeError, RunFileError
from neat_k2.history import blocks
from tests.history.support import (
    KINDS,
    MANY_SPECIES,
    Witness,
    by_weights,
    exactly,
    new_population,
    recorded,
)
from tests.support import eval_xor, make_config, xor_fitness


def noisy(genomes, config):
    for _, genome in genomes:
        genome.fitness = np.float64(random.random())


@pytest.mark.parametrize("reproduction", [neat.DefaultReproduction, neat_k2.K2Reproduction])
@pytest.mark.parametrize("kind", KINDS)
def test_everything_comes_back(path, kind, reproduction):
    witness = recorded(path, kind, fitness=noisy, reproduction=reproduction)
    with open_run(path) as run:
        witness.assert_matches(run)
        assert type(run.best) is run.config.genome_type is kind
        assert run.config.reproduction_type is reproduction
        assert run.best.fitness == max(max(got.values()) for got in witness.fitnesses.values())
        assert (run.status, run.seed, run.config.pop_size) == ("finished", 1, 20)
        assert run.versions["neat-python"].split(".")[0] == neat.__version__.split(".")[0]
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.parametrize("kind", [neat.DefaultGenome, neat_k2.K2Genome])
def test_a_generation_may_span_many_blocks(path, kind, monkeypatch):
    monkeypatch.setattr(blocks, "GENES_PER_BLOCK", 40)
    witness = recorded(path, kind, 3, num_inputs=60, num_outputs=2)
    with open_run(path) as run:
        witness.assert_matches(run)


@pytest.mark.parametrize("kind", KINDS)
def test_measures_centers_and_networks_are_those_of_the_live_run(path, kind):
    population = new_population(kind)
    population.add_reporter(reporter := neat_k2.EvolutionReporter())
    witness = Witness(population)
    record(population, path)
    winner = population.run(eval_xor, 4)
    with open_run(path) as run:
        assert run.generations == list(reporter.history)
        assert exactly(run.best) == exactly(winner)
        assert xor_fitness(run.best, run.config) == winner.fitness
        center = neat_k2.center([witness.genomes[k] for k in witness.members[2]], population.config)
        assert neat_k2.difference(run.center(2), center, run.config) == pytest.approx(0, abs=1e-6)


@pytest.mark.parametrize("kind", KINDS)
def test_watching_changes_nothing(path, kind):
    outcomes = []
    for watched in (False, True):
        population = new_population(kind, pop_size=40, **MANY_SPECIES)
        if watched:
            record(population, path)
        population.run(noisy, 3)
        population.run(noisy, 3)
        genomes = [exactly(genome) for genome in population.population.values()]
        outcomes.append((genomes, population.species.genome_to_species, random.getstate()))
    assert outcomes[0] == outcomes[1]


def test_running_a_script_again_adds_a_run(path):
    witnesses = [recorded(path, seed=1), recorded(path, neat_k2.K2Genome, 2, seed=2)]
    with open_run(path) as run:
        assert (run.id, run.runs) == (2, [1, 2])
        assert [info.generations for info in run.catalog] == [6, 2]
    for number, witness in enumerate(witnesses, 1):
        with open_run(path, number) as run:
            witness.assert_matches(run)


def test_two_runs_may_write_to_one_file_at_once(path):
    def run_the_other(genomes, config):
        other.run(by_weights, 1)
        by_weights(genomes, config)

    other = new_population(seed=2)
    witnesses = [Witness(other)]
    record(other, path)
    witnesses.append(recorded(path, fitness=run_the_other))
    for number, witness in enumerate(witnesses, 1):
        with open_run(path, number) as run:
            witness.assert_matches(run)


def test_a_solved_generation_that_is_run_again_keeps_both_fitnesses(path):
    population = new_population(fitness_threshold=0.0)
    record(population, path)
    population.run(noisy, 5)
    first = population.population[1].fitness
    with open_run(path) as run:
        assert (run.status, len(run.generations)) == ("solved", 1)
    population.config.fitness_threshold = 9.0
    population.run(noisy, 2)
    with open_run(path) as run:
        assert (run.runs, run.status, run.config.fitness_threshold) == ([1], "finished", 9.0)
        assert [each.generation for each in run.generations] == [0, 1]
        assert run.evaluations(1)[0] == (0, first)
        assert run.evaluations(1)[1] == (0, run.fitnesses(1)[0]) != (0, first)


@pytest.mark.parametrize(
    ("error", "status"), [(KeyboardInterrupt, "interrupted"), (ZeroDivisionError, "failed")]
)
def test_a_stopped_run_is_whole_and_can_go_on(path, error, status):
    def stopping(genomes, config):
        if population.generation == 3:
            raise error
        by_weights(genomes, config)

    population = new_population()
    witness = Witness(population)
    record(population, path)
    with pytest.raises(error):
        population.run(stopping, 9)
    assert list(path.parent.iterdir()) == [path]
    with open_run(path) as run:
        assert (run.status, len(run.generations)) == (status, 3)
        population.run(by_weights, 2)
        assert run.refresh()
        witness.assert_matches(run)


def test_ctrl_c_at_any_line_of_writing_loses_nothing(path):
    def interrupt(frame, event, argument):
        nonlocal lines_left
        if not frame.f_code.co_filename.endswith(("writer.py", "recorder.py", "ancestry.py")):
            return None
        if event == "line" and (lines_left := lines_left - 1) == 0:
            raise KeyboardInterrupt
        return interrupt

    def fitness_then_interrupt(genomes, config):
        by_weights(genomes, config)
        sys.settrace(interrupt)

    class Disarm(neat.reporting.BaseReporter):
        def post_evaluate(self, *arguments):
            sys.settrace(tracer)

    tracer = sys.gettrace()
    population = new_population(pop_size=4, elitism=1, compatibility_threshold=99)
    population.add_reporter(Disarm())
    witness = Witness(population)
    record(population, path)
    for line in itertools.count(1, 2):
        lines_left = line
        with contextlib.suppress(KeyboardInterrupt):
            population.run(fitness_then_interrupt, 1)
            break
        sys.settrace(tracer)
        with open_run(path) as run:
            assert run.status == "interrupted"
        population.run(by_weights, 1)
    assert line > 100
    with open_run(path) as run:
        assert run.runs == [1]
        witness.assert_matches(run)


def flat(genomes, config):
    for _, genome in genomes:
        genome.fitness = 1.0


def test_extinction(path):
    doomed = {"fitness": flat, "max_stagnation": 2, "species_elitism": 0}
    with pytest.raises(neat.CompleteExtinctionException):
        recorded(path, generations=20, **doomed)
    with open_run(path) as run:
        assert run.status == "extinct"
        last = run.generations[-1].generation
    witness = recorded(path, generations=last + 2, reset_on_extinction=True, **doomed)
    with open_run(path) as run:
        witness.assert_matches(run)
        assert {run.parents(key) for key in run.members(last + 1)} == {()}


def test_fitness_that_is_not_finite_is_kept_and_nan_ranks_last(path):
    def wild(genomes, config):
        for key, genome in genomes:
            genome.fitness = {1: math.nan, 2: -math.inf, 3: math.inf}.get(key, key)

    recorded(path, generations=1, fitness=wild)
    with open_run(path) as run:
        assert run.members(0) == [3, *range(20, 3, -1), 2, 1]
        assert repr([run.genome(key).fitness for key in (1, 2, 3)]) == "[nan, -inf, inf]"
        assert (run.best.key, run.generations[0].non_finite) == (3, 3)


def test_a_run_is_read_while_it_is_written_and_from_other_threads(path):
    seen = []

    def look():
        seen.append((run.refresh(), run.status, len(run.generations), 21 in run))

    def looking(genomes, config):
        thread = threading.Thread(target=look)
        thread.start()
        thread.join()
        by_weights(genomes, config)

    population = new_population()
    record(population, path)
    with open_run(path) as run:
        with pytest.raises(RunFileError, match="no generation has been evaluated"):
            _ = run.best
        population.run(looking, 3)
        assert len(run.generations) == 2
        look()
        # With a reader still there, the file alone is already complete.
        (backup := path.with_suffix(".copy")).write_bytes(path.read_bytes())
    assert seen == [
        (False, "running", 0, False),
        (True, "running", 1, False),
        (True, "running", 2, True),
        (True, "finished", 3, True),
    ]
    with open_run(backup) as run:
        assert len(run.generations) == 3
    assert set(path.parent.iterdir()) == {path, backup}


def test_scores_and_names(path):
    def scoring(genomes, config):
        by_weights(genomes, config)
        for key, genome in genomes:
            neat_k2.score(genome, seen=np.int64(population.generation), genome="é'); --")
            neat_k2.score(genome, **{"$": math.inf, "key": key})

    population = new_population()
    record(population, path, node_names={-1: '<a & "b">', 0: "出力"})
    winner = population.run(scoring, 3)
    neat_k2.score(winner, held_out=0.5)
    neat_k2.score(neat.DefaultGenome(winner.key), stranger=1)
    assert list(path.parent.iterdir()) == [path]
    with open_run(path) as run:
        expected = {"seen": 2, "genome": "é'); --", "$": math.inf, "key": winner.key}
        assert run.scores(winner.key) == run.best.scores == expected | {"held_out": 0.5}
        assert run.score_names == sorted(run.best.scores)
        assert run.node_names == {-1: '<a & "b">', 0: "出力"}
    with pytest.raises(GenomeError, match="'errors' is a list"):
        neat_k2.score(winner, errors=[1, 2])


class DelayedConnection(DefaultConnectionGene):
    _gene_attributes = (
        *DefaultConnectionGene._gene_attributes,
        IntegerAttribute("delay"),
    )


class Walker(neat.DefaultGenome):
    @classmethod
    def parse_config(cls, params):
        params.update(node_gene_type=DefaultNodeGene, connection_gene_type=DelayedConnection)
        params.update(delay_min_value="0", delay_max_value="9", delay_mutate_power="2")
        params.update(delay_mutate_rate="0.5", delay_replace_rate="0.1")
        return DefaultGenomeConfig(params, "Walker")


def test_a_subclass_comes_back_as_its_base_with_every_plain_attribute(path):
    def decorating(genomes, config):
        by_weights(genomes, config)
        for key, genome in genomes:
            genome.legs = (np.arange(key), {"gait": None})
            genome.scores = [key]
            genome._cache = object()
            genome.net = object() if key == 1 else "none"
            if key % 2:
                genome.nodes[0].label = f"n{key}"

    with pytest.warns(UserWarning, match="'net' is not plain data") as caught:
        witness = recorded(path, Walker, 2, fitness=decorating)
    assert len(caught) == 1
    with open_run(path) as run:
        witness.assert_matches(run)
        genome = run.genome(3)
        assert type(genome) is neat.DefaultGenome
        assert run.setup.classes["genome"] == "Walker"
        assert repr((genome.legs, genome.scores)) == repr(((np.arange(3), {"gait": None}), [3]))
        assert genome.net == "none"
        assert not hasattr(run.genome(1), "net")


@pytest.mark.parametrize("key", [1, 7])
def test_an_attribute_of_a_single_connection_is_kept(path, key):
    population = new_population()
    next(iter(population.population[key].connections.values())).frozen = True
    witness = Witness(population)
    record(population, path)
    population.run(by_weights, 1)
    with open_run(path) as run:
        witness.assert_matches(run)
        assert "frozen" in exactly(run.genome(key))[1]


def test_an_object_on_every_connection_is_left_out(path):
    population = new_population()
    for genome in population.population.values():
        for gene in genome.connections.values():
            gene._cache = object()
    record(population, path)
    winner = population.run(by_weights, 1)
    for gene in winner.connections.values():
        del gene._cache
    with open_run(path) as run:
        assert exactly(run.best) == exactly(winner)


def test_spiking_genomes_come_back_and_run(path):
    items = {"init_mean": 0.1, "init_stdev": 0.1, "max_value": 9, "min_value": -9}
    items |= {"mutate_power": 0.1, "mutate_rate": 0.5, "replace_rate": 0, "init_type": "gaussian"}
    keys = {f"{name}_{item}": value for name in "abcd" for item, value in items.items()}
    witness = recorded(path, IZGenome, 3, **keys)
    with open_run(path) as run:
        witness.assert_matches(run)
        assert IZNN.create(run.best, run.config).neurons[0].a == run.best.nodes[0].a


@pytest.mark.parametrize("kind", [neat.DefaultGenome, neat_k2.K2Genome])
def test_a_users_activation_is_asked_for_only_when_the_network_runs(path, kind):
    def bent(z):
        return z / (1 + abs(z))

    config = make_config(kind, pop_size=10, activation_default="bent", activation_options="bent")
    config.genome_config.add_activation("bent", bent)
    population = neat.Population(config)
    record(population, path)
    winner = population.run(eval_xor, 2)
    with open_run(path) as run:
        with pytest.raises(GenomeError, match=r"add_activation\('bent'"):
            xor_fitness(run.best, run.config)
        run.config.genome_config.add_activation("bent", bent)
        assert xor_fitness(run.best, run.config) == winner.fitness


def test_recording_may_start_late_and_stop_early(path):
    population = new_population()
    population.run(by_weights, 2)
    with record(population, path):
        population.run(by_weights, 2)
    population.run(by_weights, 1)
    with open_run(path) as run:
        assert [each.generation for each in run.generations] == [2, 3]
        assert {run.parents(key) for key in run.members(2)} == {()}
        assert run.ancestors(max(run.members(3))) <= set(run.members(2))
    with pytest.warns(UserWarning, match="just before 5 are not in"):
        record(population, path)
    population.run(by_weights, 1)
    with open_run(path) as run:
        assert (run.id, run.catalog[1].parent, len(run.generations)) == (2, None, 1)


def test_recording_twice_as_in_a_notebook_keeps_one_run(path):
    population = new_population()
    witness = Witness(population)
    for _ in range(2):
        record(population, path)
        population.run(by_weights, 2)
    with pytest.raises(RunFileError, match="is being recorded in"):
        record(population, path.with_name("other.k2run"))
    with open_run(path) as run:
        assert run.runs == [1]
        witness.assert_matches(run)


def test_a_genome_that_returns_from_a_hall_of_fame_is_not_born_again(path):
    population = new_population(elitism=0)
    record(population, path)
    population.run(by_weights, 1)
    champion = population.best_genome
    population.run(by_weights, 2)
    population.population[champion.key] = champion
    population.species.speciate(population.config, population.population, population.generation)
    population.run(by_weights, 1)
    with open_run(path) as run:
        assert list(run.fitnesses(champion.key)) == [0, 3]


@pytest.mark.filterwarnings("ignore::DeprecationWarning")  # neat-python pickles itertools.count
@pytest.mark.parametrize("clone", [copy.deepcopy, lambda it: pickle.loads(pickle.dumps(it))])
def test_a_copy_of_a_population_runs_unrecorded(path, clone):
    population = recorded(path, generations=2).population
    twin = clone(population)
    twin.run(by_weights, 1)
    assert (population.generation, twin.generation) == (2, 3)
    with open_run(path) as run:
        assert len(run.generations) == 2


def test_wrong_arguments_are_refused_before_a_file_is_made(path):
    population = new_population()
    with pytest.raises(RunFileError, match=r"takes a neat\.Population"):
        record(population.config, path)
    with pytest.raises(RunFileError, match="node_names maps node keys"):
        record(population, path, node_names=["a", "b"])
    assert not path.exists()


def test_a_config_that_the_script_changed_still_opens(path):
    config = make_config(neat.DefaultGenome, pop_size=10, no_fitness_termination=True)
    config.fitness_threshold, config.stagnation_config.max_stagnation = None, math.inf
    config.genome_config.input_keys.append(-3)
    population = neat.Population(config)
    record(population, path)
    winner = population.run(by_weights, 2)
    with open_run(path) as run:
        outputs = neat_k2.Network.create(run.best, run.config).activate([1, 2, 3])
    assert outputs == neat_k2.Network.create(winner, config).activate([1, 2, 3])


def test_a_statistics_reporters_copy_can_be_scored_but_not_another_runs_twin(path):
    population, other = new_population(), new_population()
    population.add_reporter(statistics := neat.StatisticsReporter())
    record(population, path)
    twin = other.run(by_weights, 1)
    population.run(by_weights, 4)
    for champion in statistics.most_fit_genomes:
        neat_k2.score(champion, held_out=champion.key)
    neat_k2.score(twin, held_out=-1)
    with open_run(path) as run:
        keys = [champion.key for champion in statistics.most_fit_genomes]
        assert exactly(run.genome(twin.key)) == exactly(twin)
        assert run.scores_of(keys) == {key: {"held_out": key} for key in keys}


@pytest.mark.parametrize("stage", ["speciation", "reporting"])
@pytest.mark.parametrize("reproduction", [neat.DefaultReproduction, neat_k2.K2Reproduction])
def test_ctrl_c_after_breeding_leaves_each_generation_its_own_number(path, reproduction, stage):
    def interrupt(*_):
        delattr(owner, method)
        raise KeyboardInterrupt

    uninterrupted = recorded(path, generations=3, reproduction=reproduction)
    population = new_population(reproduction=reproduction)
    record(population, path)
    population.add_reporter(reporter := neat.reporting.BaseReporter())
    stages = {
        "speciation": (population.species, "speciate"),
        "reporting": (reporter, "end_generation"),
    }
    owner, method = stages[stage]
    setattr(owner, method, interrupt)
    with pytest.raises(KeyboardInterrupt):
        population.run(by_weights, 1)
    population.run(by_weights, 2)
    with open_run(path, 2) as run:
        uninterrupted.assert_matches(run)


def test_shares_follow_a_fitness_that_a_later_reporter_adjusted(path):
    class Negating(neat.reporting.BaseReporter):
        def post_evaluate(self, config, population, species, best_genome):
            for genome in population.values():
                genome.fitness = -genome.fitness

    population = new_population(elitism=0)
    record(population, path)
    population.add_reporter(Negating())
    population.run(by_weights, 5)
    with open_run(path) as run:
        children = run.infos(run.members(4)).values()
        couples = [(c.main_parent, c.shares) for c in children if 0.5 < max(c.shares.values()) < 1]
        assert couples
        for main_parent, shares in couples:
            assert main_parent == min(shares, key=lambda key: run.info(key).fitness)


def test_a_reproduction_may_clear_its_elites_fitness(path):
    class Forgetful(neat.DefaultReproduction):
        def reproduce(self, *arguments):
            population = super().reproduce(*arguments)
            for genome in population.values():
                genome.fitness = None
            return population

    witness = recorded(path, reproduction=Forgetful, elitism=2)
    with open_run(path) as run:
        witness.assert_matches(run)
