"""What neat-k2 relies on neat-python to do. A failure here means that the host has changed."""

import contextlib
import copy
import gzip
import itertools
import math
import pickle
import random
import sys
from pathlib import Path
from types import SimpleNamespace

import neat
import numpy as np
import pytest

from neat_k2 import EvolutionReporter, K2Genome, host, record
from neat_k2.plugin.population import Population
from tests.support import XOR_CONFIG, checkpoint_before, eval_xor, make_config

STOCK = (neat.DefaultReproduction, neat.DefaultSpeciesSet, neat.DefaultStagnation)
NEAT_1 = not any(
    a.name == "time_constant" for a in host.gene_attributes(neat.genes.DefaultNodeGene)
)


@pytest.fixture
def stock_config(tmp_path):
    """neat.Config itself, on the XOR file with some text replaced."""

    def load(old="", new="", genome=neat.DefaultGenome):
        (tmp_path / "config").write_text(XOR_CONFIG.read_text().replace(old, new))
        config = neat.Config(genome, *STOCK, tmp_path / "config")
        config.pop_size = 30
        return config

    return load


@pytest.fixture
def population(stock_config):
    config = stock_config()
    config.fitness_threshold = 99
    return neat.Population(config)


@pytest.fixture
def checkpoint(population, tmp_path):
    """The file saved after generation 2, of a run that went on to generation 4."""
    population.add_reporter(neat.Checkpointer(3, filename_prefix=str(tmp_path / "at-")))
    population.run(eval_xor, 5)
    return checkpoint_before(3, tmp_path / "at-")


class Listener(neat.reporting.BaseReporter):
    def __init__(self):
        self.calls = []

    def start_generation(self, generation):
        self.calls.append(generation)

    def post_evaluate(self, config, population, species, best_genome):
        self.calls.append(("post_evaluate", all(g.fitness for g in population.values())))

    def end_generation(self, config, population, species_set):
        self.calls.append(("end_generation", all(g.fitness for g in population.values())))

    def post_reproduction(self, config, population, species):
        self.calls.append("post_reproduction")

    def found_solution(self, config, generation, best):
        self.calls.append("found_solution")

    def complete_extinction(self):
        self.calls.append("complete_extinction")


def listen(population):
    listener = Listener()
    population.add_reporter(listener)
    return listener.calls


def test_a_section_is_named_after_its_class(stock_config):
    class Mine(neat.DefaultGenome):
        pass

    assert stock_config("[DefaultGenome]", "[Mine]", Mine).genome_config.num_inputs == 2


def test_a_typo_in_the_genome_section_passes(stock_config):
    config = stock_config("# Structure", "num_hiden = 3")
    assert config.genome_config.num_hidden == 0


def test_an_omitted_single_structural_mutation_is_not_false(stock_config):
    if NEAT_1:
        with pytest.raises(RuntimeError, match="single_structural_mutation"):
            stock_config("single_structural_mutation", "#")
    else:
        config = stock_config("single_structural_mutation", "#")
        assert config.genome_config.single_structural_mutation == "false"


def test_an_inline_comment_becomes_options(stock_config):
    config = stock_config("options      = sigmoid", "options = sigmoid # note")
    assert config.genome_config.activation_options == ["sigmoid", "#", "note"]


def test_a_file_without_no_fitness_termination_is_refused(stock_config):
    with pytest.raises(RuntimeError, match="no_fitness_termination"):
        stock_config("no_fitness_termination", "#")


def test_a_config_holds_nothing_that_load_config_leaves_out(stock_config):
    assert vars(stock_config()).keys() == vars(make_config(neat.DefaultGenome)).keys()


def test_the_criterion_min_minimises_from_2_1_on(population):
    population.config.fitness_criterion = "min"
    population = neat.Population(population.config)
    genomes = list(population.population.values())
    best = min if host.direction(population.config) < 0 else max
    assert population.run(eval_xor, 1).fitness == best(genome.fitness for genome in genomes)


def test_reproduction_assigns_the_innovation_tracker(population):
    tracker = population.config.genome_config.innovation_tracker
    assert tracker is population.reproduction.innovation_tracker


def duck(weights):
    """A genome and config with only the attributes that K2's view offers."""
    node = SimpleNamespace(bias=1.0, response=1.0, activation="identity", aggregation="sum")
    genome = SimpleNamespace(
        nodes={0: node},
        connections={k: SimpleNamespace(key=k, enabled=True, weight=w) for k, w in weights.items()},
    )
    genome_config = SimpleNamespace(
        input_keys=[-1],
        output_keys=[0],
        activation_defs=neat.activations.ActivationFunctionSet(),
        aggregation_function_defs=neat.aggregations.AggregationFunctionSet(),
    )
    return genome, SimpleNamespace(genome_config=genome_config)


@pytest.mark.parametrize("network", [neat.nn.FeedForwardNetwork, neat.nn.RecurrentNetwork])
def test_networks_take_duck_typed_genomes(network):
    assert network.create(*duck({(-1, 0): 3.0})).activate([2.0]) == [7.0]


def test_a_recurrent_network_skips_a_neuron_without_connections():
    assert neat.nn.RecurrentNetwork.create(*duck({})).activate([2.0]) == [0.0]


def test_copying_a_gene_shares_its_arrays(population):
    gene = population.population[1].nodes[0]
    gene.bias = np.zeros(2)
    assert gene.copy().bias is gene.bias


def test_too_many_species_stop_the_stock_reproduction(population):
    population.config.species_set_config.compatibility_threshold = 1e-9
    with pytest.raises(RuntimeError, match="Configuration conflict"):
        neat.Population(population.config).run(eval_xor, 2)


def test_only_post_evaluate_sees_fitness_and_nothing_marks_the_end(population):
    calls = listen(population)
    population.run(eval_xor, 1)
    assert calls == [0, ("post_evaluate", True), ("end_generation", False)]


def test_a_solution_skips_end_generation_and_its_number_is_repeated(population):
    population.config.fitness_threshold = 0
    calls = listen(population)
    population.run(eval_xor, 5)
    population.run(eval_xor, 5)
    assert calls == [0, ("post_evaluate", True), "found_solution"] * 2


def test_extinction_skips_end_generation(population):
    vars(population.config.stagnation_config).update(max_stagnation=0, species_elitism=0)
    calls = listen(population)
    with pytest.raises(neat.CompleteExtinctionException):
        population.run(eval_xor, 5)
    assert calls == [0, ("post_evaluate", True), "complete_extinction"]


def test_elites_keep_their_keys_and_children_have_two_parents_that_may_be_one(population):
    founders = set(population.population)
    best = population.run(eval_xor, 1)
    assert population.population[best.key] is best
    parents = [
        population.reproduction.ancestors[k] for k in population.population.keys() - founders
    ]
    assert {len(pair) for pair in parents} == {2}
    assert {len(set(pair)) for pair in parents} == {1, 2}


def test_nan_on_the_first_genome_is_taken_as_the_best(population):
    def evaluate(genomes, config):
        eval_xor(genomes, config)
        genomes[0][1].fitness = math.nan

    assert population.run(evaluate, 1).key == 1


def test_a_checkpoint_pickles_the_reporters(checkpoint):
    with gzip.open(checkpoint) as file:
        species_set = pickle.load(file)[3]
    assert [type(reporter) for reporter in species_set.reporters.reporters] == [neat.Checkpointer]


def test_a_restore_drops_reporters_ancestors_and_the_best(checkpoint):
    restored = neat.Checkpointer.restore_checkpoint(checkpoint)
    assert restored.reporters.reporters == []
    assert restored.reproduction.ancestors == {}
    assert (restored.best_genome is None) != host.SAVES_EVALUATED


def test_a_checkpoint_holds_its_generation_evaluated_from_2_1_on(checkpoint):
    restored = neat.Checkpointer.restore_checkpoint(checkpoint)
    evaluated = None not in [genome.fitness for genome in restored.population.values()]
    assert evaluated == host.SAVES_EVALUATED == host.is_evaluated(restored)
    assert restored.generation == 3 - evaluated


def test_breed_is_the_second_half_of_the_hosts_loop(stock_config):
    theirs = neat.Population(stock_config(), seed=1)
    theirs.run(eval_xor, 1)
    ours = neat.Population(stock_config(), seed=1)
    eval_xor(ours.population.items(), ours.config)
    host.breed(ours)
    assert list(map(str, ours.population.values())) == list(map(str, theirs.population.values()))
    assert (ours.generation, ours.species.genome_to_species) == (
        1,
        theirs.species.genome_to_species,
    )


@contextlib.contextmanager
def ctrl_c_at_line(count):
    """Raises KeyboardInterrupt at that line of those that breeding and speciation run."""
    lines = itertools.count()

    def trace(frame, event, argument):
        if Path(frame.f_code.co_filename).stem not in ("population", "reproduction", "species"):
            return None
        if event == "line" and next(lines) == count:
            raise KeyboardInterrupt
        return trace

    before = sys.gettrace()
    sys.settrace(trace)
    try:
        yield
    finally:
        sys.settrace(before)


@pytest.mark.parametrize("part", ["K2 genomes", "reporter", "record", "Population"])
def test_a_run_goes_on_after_ctrl_c_at_any_line(part, tmp_path):
    genome = K2Genome if part == "K2 genomes" else neat.DefaultGenome
    keys = {"pop_size": 6, "elitism": 0, "min_species_size": 1, "fitness_threshold": 9}
    if genome is K2Genome:
        keys["recombination"] = "crossover"  # whose parents are all of the last generation
    config = make_config(genome, compatibility_threshold=1, max_stagnation=10**6, **keys)
    population = (Population if part == "Population" else neat.Population)(config)
    if part == "reporter":
        population.add_reporter(EvolutionReporter(quiet=True))
    elif part == "record":
        record(population, tmp_path / "run.k2run")
    for line in itertools.count(0, 23):
        try:
            with ctrl_c_at_line(line):
                population.run(eval_xor, 1)
        except KeyboardInterrupt:
            parents = set(population.population)
            population.run(eval_xor, 1)
            ancestors = population.reproduction.ancestors
            children = population.population.keys() - parents
            assert {key for child in children for key in ancestors[child]} <= parents
        else:
            break
    assert line > 100


def test_resuming_issues_keys_that_abandoned_generations_used(population, checkpoint):
    restored = neat.Checkpointer.restore_checkpoint(checkpoint)
    key = next(restored.reproduction.genome_indexer)
    assert key == max(restored.population) + 1
    assert key in population.reproduction.ancestors


def test_a_seed_in_the_config_overrides_the_restored_state(stock_config, checkpoint):
    config = stock_config("[NEAT]", "[NEAT]\nseed = 5")
    neat.Checkpointer.restore_checkpoint(checkpoint, config)
    assert random.getstate() == random.Random(5).getstate()


@pytest.mark.parametrize("duplicate", [pickle.dumps, copy.copy])
def test_pickling_or_copying_a_stock_config_advances_its_node_counter(stock_config, duplicate):
    genome_config = stock_config().genome_config
    first = genome_config.get_new_node_key({0: None})
    duplicate(genome_config)
    assert genome_config.get_new_node_key({0: None}) == first + 2


def test_pickling_a_species_set_advances_its_counter(population):
    first = next(population.species.indexer)
    pickle.dumps(population.species)
    assert next(population.species.indexer) == first + 2


def test_statistics_keep_a_deep_copy_of_the_best(population):
    statistics = neat.StatisticsReporter()
    population.add_reporter(statistics)
    best = population.run(eval_xor, 1)
    assert statistics.most_fit_genomes[0].nodes[0] is not best.nodes[0]
