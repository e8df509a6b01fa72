"""The file holds the genes that earned each fitness, whatever a script does with its keys."""

import copy

import neat
import pytest

import neat_k2
from neat_k2 import draw, open_run, record
from neat_k2.errors import RunFileError
from tests.history.support import by_weights, exactly, new_population, recorded
from tests.support import checkpoint_before

SECOND = 10**9  # added to the key of a second genome that has it

pytestmark = pytest.mark.parametrize("kind", [neat.DefaultGenome, neat_k2.K2Genome])


def shift_weights(genome):
    if isinstance(genome, neat_k2.K2Genome):
        table = genome.genes.table.copy()
        table[:, 3] += 1
        genome.genes = genome.genes.with_table(table)
    else:
        for connection in genome.connections.values():
            connection.weight += 1


def assert_true_to_its_genes(run):
    for record_ in run.generations:
        genomes = run.genomes(run.members(record_.generation))
        by_weights(genomes.items(), run.config)
        for key, genome in genomes.items():
            assert run.fitnesses(key)[record_.generation] == genome.fitness
        assert genomes[record_.best_key].fitness == record_.best_fitness


@pytest.mark.parametrize("whose_key", ["a dead genome's", "an elite's", "a child's", "an unborn's"])
def test_a_migrant_is_a_founder_with_its_own_genes(path, kind, whose_key):
    migrant = new_population(kind, seed=2, node_add_prob=0).run(by_weights, 12)
    population = new_population(kind, elitism=2 * ("unborn" not in whose_key), node_add_prob=0)
    record(population, path)
    population.run(by_weights, 3)
    members = population.population
    migrant.key = key = {
        "a dead genome's": min(set(range(1, 21)) - members.keys()),
        "an elite's": min(members),
        "a child's": max(members),
        "an unborn's": max(members) + 3,
    }[whose_key]
    members[key] = migrant
    population.species.speciate(population.config, members, population.generation)
    population.run(by_weights, 3)
    with open_run(path) as run:
        assert_true_to_its_genes(run)
        name = run.key_of(migrant)
        assert name == key + SECOND * (whose_key in ("a dead genome's", "an elite's"))
        assert (run.info(name).birth, run.parents(name)) == (3, ())
        assert run.children(name)
        if whose_key == "an unborn's":
            assert set(run.parents(key + SECOND)) == set(population.reproduction.ancestors[key])


def test_an_elite_that_the_script_changes_descends_from_what_it_was(path, kind):
    def learning(genomes, config):
        for _, genome in genomes:
            if genome.fitness is not None:
                shift_weights(genome)
        by_weights(genomes, config)

    population = new_population(kind, elitism=2)
    population.add_reporter(neat.Checkpointer(3, filename_prefix=f"{path}-saved-"))
    record(population, path)
    population.run(learning, 3)
    population = neat_k2.restore_checkpoint(checkpoint_before(3, f"{path}-saved-"))
    record(population, path)
    population.run(learning, 2)
    with open_run(path) as run:
        assert_true_to_its_genes(run)
        assert run.noise is None
        for generation in range(1, 5):
            changed = [key for key in run.members(generation) if key > SECOND]
            assert changed
            for key in changed:
                assert run.shares(key) == {key - SECOND: 1}
            for key in run.members(generation):
                assert set(run.parents(key)) <= set(run.members(generation - 1))


def test_a_picture_finds_the_run_that_a_genome_is_from(path, kind):
    first, second = (recorded(path, kind, 3, seed=seed) for seed in (1, 2))
    genome = first.genomes[30]
    assert exactly(genome) != exactly(second.genomes[30])
    with open_run(path, 1) as run:
        assert draw.lineage(path, genome).source == draw.lineage(run, 30).source
    with open_run(path, 2) as run, pytest.raises(RunFileError, match="from another run"):
        draw.lineage(run, genome)
    shift_weights(changed := copy.deepcopy(genome))
    with pytest.raises(RunFileError, match="has been changed"):
        draw.strip(path, changed)
