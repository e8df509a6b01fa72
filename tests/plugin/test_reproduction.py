import math
import random
from collections import Counter

import neat
import pytest
from neat.graphs import creates_cycle

from neat_k2 import AdaptiveGenome, K2Genome, K2Reproduction, restore_checkpoint
from neat_k2.encoding.genes import STEP, WEIGHT
from neat_k2.errors import ConfigError
from neat_k2.plugin.reproduction import REMEMBERED_GENERATIONS
from tests.support import checkpoint_before, eval_xor, make_config

KINDS = [neat.DefaultGenome, AdaptiveGenome, K2Genome]
SCHEMES = {
    "crossover": {"recombination": "crossover"},
    "discrete": {"recombination": "sexual", "num_parents": 3, "mixing": "discrete"},
    "averaged": {"recombination": "sexual", "num_parents": 3, "mixing": "average"},
    "panmictic": {"recombination": "panmictic", "mixing": "discrete"},
    "panmictic-averaged": {"recombination": "panmictic", "mixing": "average"},
}


def breeding(kind=K2Genome, scheme="crossover", **keys):
    defaults = {"pop_size": 24, "seed": 1, "no_fitness_termination": True} | SCHEMES[scheme]
    return neat.Population(make_config(kind, reproduction=K2Reproduction, **defaults | keys))


def by_chance(genomes, config):
    for _, genome in genomes:
        genome.fitness = random.random()


def genes_of(genome):
    """{name: (weight, step)} for any kind of genome."""
    if isinstance(genome, K2Genome):
        return {
            tuple(row[:WEIGHT]): (row[WEIGHT], row[STEP]) for row in genome.genes.table.tolist()
        }
    nodes = {key: (node.bias, getattr(node, "bias_step", 1)) for key, node in genome.nodes.items()}
    return nodes | {key: (c.weight, getattr(c, "step", 1)) for key, c in genome.connections.items()}


def unmutated_children(kind, scheme):
    """Each child with its parents and their shares, from unrelated parents in one species."""
    barren = type(kind.__name__, (kind,), {"mutate": lambda self, config: None})
    keys = {"compatibility_threshold": 1000, "survival_threshold": 0.5, "num_inputs": 12}
    population = breeding(barren, scheme, elitism=0, **keys)
    parents = dict(population.population)
    for parent in parents.values():
        for _ in range(4):
            kind.mutate(parent, population.config.genome_config)
    before = {key: genes_of(parent) for key, parent in parents.items()}
    population.run(by_chance, 1)
    assert before == {key: genes_of(parent) for key, parent in parents.items()}
    for key, child in population.population.items():
        family = [parents[parent] for parent in population.reproduction.ancestors[key]]
        assert genes_of(child).keys() == genes_of(family[0]).keys()
        yield child, family, population.reproduction.shares[key]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("scheme", ["discrete", "panmictic"])
def test_discrete_genes_come_whole_from_the_parents_named(kind, scheme):
    sizes = []
    for child, family, shares in unmutated_children(kind, scheme):
        genes, offers = genes_of(child), {parent.key: genes_of(parent) for parent in family}
        donors = [[key for key in offers if offers[key].get(n) == genes[n]] for n in genes]
        assert all(donors)
        surely = Counter(keys[0] for keys in donors if len(keys) == 1)
        maybe = Counter(key for keys in donors for key in keys)
        for key, share in shares.items():
            assert surely[key] <= round(share * len(genes)) <= maybe[key]
        sizes.append(len(family))
    assert max(sizes) == 3 if scheme == "discrete" else max(sizes) > 4


@pytest.mark.parametrize("kind", KINDS)
def test_averaging_takes_the_mean_of_the_parents_that_have_a_gene(kind):
    for child, family, shares in unmutated_children(kind, "averaged"):
        assert len(family) == 3
        assert family[0].fitness == max(parent.fitness for parent in family)
        genes, given = genes_of(child), Counter()
        for name, found in genes.items():
            held = {p.key: genes_of(p)[name] for p in family if name in genes_of(p)}
            weights, steps = zip(*held.values(), strict=True)
            count = len(held)
            assert found == pytest.approx((sum(weights) / count, math.prod(steps) ** (1 / count)))
            given.update(dict.fromkeys(held, 1 / count / len(genes)))
        assert shares == pytest.approx(given)


@pytest.mark.parametrize("kind", KINDS)
def test_panmictic_averaging_is_halfway_to_one_mate(kind):
    for child, family, shares in unmutated_children(kind, "panmictic-averaged"):
        offers = [genes_of(parent) for parent in family]
        assert shares[family[0].key] >= 0.5
        for name, (weight, _) in genes_of(child).items():
            halves = [
                (offers[0][name][0] + other[name][0]) / 2 for other in offers if name in other
            ]
            assert min(abs(weight - half) for half in halves) < 1e-12


def test_k2_crossover_shares_say_how_far_the_weights_moved_to_the_mate():
    blended = 0
    for child, family, shares in unmutated_children(K2Genome, "crossover"):
        assert sum(shares.values()) == pytest.approx(1)
        if len(family) == 2:
            genes, own, other = map(genes_of, (child, *family))
            matched = genes.keys() & other.keys()
            moved, apart = (sum(each[n][0] - own[n][0] for n in matched) for each in (genes, other))
            expected = min(moved / apart, 1) * len(matched) / len(genes)
            assert shares[family[1].key] == pytest.approx(expected)
            blended += 1
    assert blended


def test_crossover_shares_count_the_weights_that_were_really_inherited():
    for child, family, shares in unmutated_children(neat.DefaultGenome, "crossover"):
        genes, own = genes_of(child), genes_of(family[0])
        kept = sum(genes[name] == own[name] for name in genes)
        assert shares[family[0].key] == pytest.approx(kept / len(genes))
        assert family[0].fitness >= family[-1].fitness


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("scheme", SCHEMES)
def test_every_generation_is_whole_and_valid(kind, scheme):
    population = breeding(kind, scheme, conn_add_prob=0.9, node_add_prob=0.5, elitism=1)
    reproduction = population.reproduction
    for _ in range(6):
        before, species = population.population, dict(population.species.genome_to_species)
        population.run(eval_xor, 1)
        assert len(population.population) == 24
        assert max(before, key=lambda key: (before[key].fitness, key)) in population.population
        for key in population.population.keys() - before.keys():
            assert sum(reproduction.shares[key].values()) == pytest.approx(1)
            assert len({species[parent] for parent in reproduction.ancestors[key]}) == 1
    for genome in population.population.values():
        if kind is K2Genome:
            genome.genes.check()
        else:
            assert not any(creates_cycle(genome.connections, edge) for edge in genome.connections)
            assert len(set(genome.connections.values())) == len(genome.connections)


@pytest.mark.parametrize("scheme", SCHEMES)
def test_nested_and_empty_k2_genomes(scheme):
    for keys in ({"num_inputs": 64, "num_outputs": 64}, {"initial_connection": "unconnected"}):
        population = breeding(K2Genome, scheme, pop_size=12, **keys)
        population.run(by_chance, 3)
        for key, genome in population.population.items():
            genome.genes.check()
            assert sum(population.reproduction.shares[key].values()) in (0, pytest.approx(1))


@pytest.mark.parametrize("elitism", [0, 2, 30])
def test_more_species_than_the_population_can_hold(elitism):
    population = breeding(compatibility_threshold=0, elitism=elitism, min_species_size=2)
    assert len(population.species.species) == 24
    founders = population.population
    population.run(by_chance, 1)
    best = max(founders, key=lambda key: founders[key].fitness)
    parents = population.reproduction.ancestors
    assert any(best in (key, *parents[key]) for key in population.population)
    population.run(by_chance, 3)
    assert len(population.population) == 24


def test_a_fitter_species_grows():
    population = breeding(neat.DefaultGenome, pop_size=60, compatibility_threshold=1, elitism=0)
    favoured = set(min(population.species.species.values(), key=lambda s: len(s.members)).members)

    def evaluate(genomes, config):
        for key, genome in genomes:
            genome.fitness = float(key in favoured)

    population.run(evaluate, 1)
    parents = population.reproduction.ancestors
    assert sum(parents[key][0] in favoured for key in population.population) > len(favoured) + 10


def test_stagnant_species_die_out():
    def flat(genomes, config):
        for _, genome in genomes:
            genome.fitness = 1.0

    population = breeding(max_stagnation=2, species_elitism=0, compatibility_threshold=1000)
    with pytest.raises(neat.CompleteExtinctionException):
        population.run(flat, 5)
    assert population.generation == 2


@pytest.mark.parametrize("kind", KINDS)
def test_nan_neither_breeds_nor_poisons_a_species(kind):
    wild = [math.nan] * 9 + [math.inf, -math.inf, 1e308]

    def evaluate(genomes, config):
        for index, (_, genome) in enumerate(genomes):
            genome.fitness = wild[index % len(wild)]

    population = breeding(kind, compatibility_threshold=1000)
    founders = population.population
    population.run(evaluate, 1)
    used = {p for key in population.population for p in population.reproduction.ancestors[key]}
    assert {founders[key].fitness for key in used} == {math.inf, 1e308}
    assert sum(math.isnan(genome.fitness) for genome in founders.values()) == 18
    wild = [math.nan]
    population.run(evaluate, 2)
    assert len(population.population) == 24
    assert all(map(math.isfinite, population.species.species[1].fitness_history))


def test_ancestry_does_not_grow_without_bound():
    population = breeding(pop_size=8)
    population.run(by_chance, 3 * REMEMBERED_GENERATIONS)
    reproduction = population.reproduction
    assert population.population.keys() <= reproduction.ancestors.keys()
    assert reproduction.ancestors.keys() == reproduction.shares.keys()
    assert len(reproduction.ancestors) <= 8 * REMEMBERED_GENERATIONS


@pytest.mark.parametrize("scheme", ["crossover", "panmictic"])
def test_a_restored_run_equals_the_uninterrupted_one(scheme, tmp_path):
    population = breeding(K2Genome, scheme)
    population.add_reporter(neat.Checkpointer(1, None, str(tmp_path / "saved-")))
    population.run(eval_xor, 5)
    restored = restore_checkpoint(checkpoint_before(3, str(tmp_path / "saved-")))
    restored.run(eval_xor, 2)
    assert list(map(str, restored.population.values())) == list(
        map(str, population.population.values())
    )


def test_a_subclass_inherits_its_own_attributes():
    class Discounted(neat.DefaultGenome):
        discount = None

        def configure_new(self, config):
            super().configure_new(config)
            self.discount = random.random()

        def configure_crossover(self, genome1, genome2, config, **keywords):
            super().configure_crossover(genome1, genome2, config, **keywords)
            self.discount = genome1.discount

    population = breeding(Discounted, "panmictic")
    population.run(eval_xor, 2)
    assert all(genome.discount for genome in population.population.values())


@pytest.mark.parametrize(
    ("key", "value"), [("recombination", "all"), ("mixing", "mean"), ("num_parents", 0)]
)
def test_impossible_settings_are_named(key, value):
    with pytest.raises(ConfigError, match=key):
        breeding(**{key: value})
