"""A naive record of a run, held in memory, for the run file to be checked against."""

import copy
import os
import sys

import neat

import neat_k2
from tests.support import ROOT, make_config

ENVIRONMENT = os.environ | {"PYTHONPATH": os.pathsep.join([str(ROOT), *sys.path])}
KINDS = [neat.DefaultGenome, neat_k2.AdaptiveGenome, neat_k2.K2Genome]
MANY_SPECIES = {"compatibility_threshold": 2.0, "elitism": 1, "min_species_size": 1}


def new_population(genome=neat.DefaultGenome, **keys):
    defaults = {"pop_size": 20, "seed": 1, "fitness_threshold": 1e9}
    return neat.Population(make_config(genome, **defaults | keys))


def by_weights(genomes, config):
    """A quick fitness that depends on the genes alone, and needs no network."""
    for _, genome in genomes:
        if isinstance(genome, neat_k2.K2Genome):
            total = float(genome.genes.table[:, 3].sum())
        else:
            total = sum(gene.weight for gene in genome.connections.values())
        genome.fitness = -abs(total - 25.0)


def exactly(genome):
    """Everything in a genome's genes, in order, down to the type and last bit of each value."""
    if isinstance(genome, neat_k2.K2Genome):
        genes = genome.genes
        traits = genome.key, genome.activation, genome.genes.activations, genome.mate_share
        return *traits, genes.k, genes.root, genes.table.tobytes()
    sets = (genome.nodes, genome.connections)
    return genome.key, repr([[(k, sorted(vars(g).items())) for k, g in s.items()] for s in sets])


class Witness(neat.reporting.BaseReporter):
    def __init__(self, population):
        self.genomes, self.parents, self.birth, self.fitnesses, self.species = {}, {}, {}, {}, {}
        self.members = {}
        self.watch(population)

    def __reduce__(self):
        return neat.reporting.BaseReporter, ()

    def watch(self, population):
        self.population = population
        population.add_reporter(self)

    def post_evaluate(self, config, population, species, best_genome):
        generation = self.population.generation
        self.members[generation] = list(population)
        for key, genome in population.items():
            if key not in self.genomes:
                self.genomes[key], self.birth[key] = copy.deepcopy(genome), generation
                parents = self.population.reproduction.ancestors.get(key, ())
                self.parents[key] = tuple(dict.fromkeys(parents))
            self.fitnesses.setdefault(key, {})[generation] = genome.fitness
            self.species[key] = species.get_species_id(key)

    def ancestors(self, key, generations=None):
        found, row = set(), {key}
        for _ in range(len(self.members) if generations is None else generations):
            row = {parent for child in row for parent in self.parents[child]}
            found |= row
        return found

    def assert_matches(self, run):
        assert [record.generation for record in run.generations] == list(self.members)
        assert run.genome_count == len(self.genomes)
        genomes = run.genomes(self.genomes)
        for key, info in run.infos(self.genomes).items():
            assert exactly(genomes[key]) == exactly(self.genomes[key])
            assert (info.parents, info.birth) == (self.parents[key], self.birth[key])
            assert (info.species, info.last_generation) == (
                self.species[key],
                max(self.fitnesses[key]),
            )
            assert (info.nodes, info.weights) == self.genomes[key].size()
            assert run.fitnesses(key) == self.fitnesses[key]
            assert info.fitness == genomes[key].fitness == self.fitnesses[key][info.last_generation]
        for generation, keys in self.members.items():
            ranked = sorted(keys, key=lambda key: -self.fitnesses[key][generation])
            assert run.members(generation) == ranked


def recorded(path, genome=neat.DefaultGenome, generations=6, fitness=by_weights, **keys):
    """Record a short run, and return its witness."""
    population = new_population(genome, **keys)
    witness = Witness(population)
    neat_k2.record(population, path)
    population.run(fitness, generations)
    return witness
