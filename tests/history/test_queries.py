import math

import neat
import pytest

import neat_k2
from neat_k2 import open_run
from neat_k2.errors import RunFileError
from neat_k2.measures.changes import gene_values
from tests.history.support import MANY_SPECIES, recorded


@pytest.fixture(scope="module", params=[neat.DefaultGenome, neat_k2.K2Genome])
def history(request, tmp_path_factory):
    path = tmp_path_factory.mktemp("queries") / "run.k2run"
    keys = MANY_SPECIES | {"compatibility_threshold": 2.5}
    if request.param is neat_k2.K2Genome:
        keys["recombination"] = "crossover"
    witness = recorded(path, request.param, 12, pop_size=30, **keys)
    with open_run(path) as run:
        yield run, witness


@pytest.mark.parametrize("generations", [0, 1, 3, None])
def test_ancestors_and_descendants(history, generations):
    run, witness = history
    ancestors = {key: witness.ancestors(key, generations) for key in witness.genomes}
    for key in witness.genomes:
        assert run.ancestors(key, generations) == ancestors[key]
        below = {other for other, above in ancestors.items() if key in above}
        assert run.descendants(key, generations) == below
        if generations == 1:
            assert run.children(key) == tuple(sorted(below))


def test_common_ancestors(history):
    run, witness = history
    keys = list(witness.genomes)[::13] + run.main_line(run.best_key)[-2:]
    for a in keys:
        for b in keys:
            above_a, above_b = witness.ancestors(a), witness.ancestors(b)
            assert run.common_ancestors(a, b) == above_a & above_b
            latest = max((above_a | {a}) & (above_b | {b}), default=None)
            assert run.latest_common_ancestor(a, b) == latest


def names(genome):
    return {*genome.nodes, *((gene.innovation,) for gene in genome.connections.values())}


def test_shares_follow_the_crossover_and_the_main_line_follows_the_shares(history):
    run, witness = history
    uneven = 0
    for key, parents in witness.parents.items():
        if len(parents) < 2:
            assert run.shares(key) == dict.fromkeys(parents, 1.0)
            continue
        other, fitter = sorted(parents, key=lambda parent: witness.genomes[parent].fitness)
        if hasattr(witness.genomes[key], "genes"):
            share = witness.genomes[key].mate_share
        else:
            genes = names(witness.genomes[fitter])
            share = len(genes & names(witness.genomes[other])) / len(genes) / 2
        assert run.shares(key) == pytest.approx({other: share, fitter: 1 - share})
        if witness.genomes[other].fitness != witness.genomes[fitter].fitness:
            assert run.main_line(key) == [*run.main_line(other if share > 0.5 else fitter), key]
        uneven += 0 < share < 0.5
    assert uneven
    assert run.main_line(1) == [1]


def test_a_gene_first_appears_in_an_ancestor_whose_parents_lack_it(history):
    run, witness = history

    def has(key, gene, innovation):
        values = gene_values(witness.genomes[key]).get(gene)
        return values is not None and values.get("innovation") == innovation

    births = set()
    for key in run.members(11)[::3]:
        genes, origins = gene_values(witness.genomes[key]), run.origins(key)
        assert list(origins) == list(genes)
        for gene, (origin, generation) in origins.items():
            innovation = genes[gene].get("innovation")
            assert origin in witness.ancestors(key) | {key}
            assert generation == witness.birth[origin]
            assert has(origin, gene, innovation)
            assert not any(has(parent, gene, innovation) for parent in witness.parents[origin])
            births.add(generation)
    assert len(births) > 2


def test_changes_are_from_the_main_parent(history):
    run, witness = history
    key = max(witness.genomes)
    parent, child = (witness.genomes[each] for each in run.main_line(key)[-2:])
    changes = run.changes(key)
    assert set(changes.added) == gene_values(child).keys() - gene_values(parent).keys()
    assert changes.difference == pytest.approx(neat_k2.difference(parent, child, run.config))
    assert run.changes(key, key).summary() == "no change"
    with pytest.raises(RunFileError, match="Genome 1 is a founder"):
        run.changes(1)


def test_tree_centers(history):
    run, witness = history
    keys = run.ancestors(max(witness.genomes))
    centers = run.tree_centers(keys)
    assert list(centers) == sorted({witness.birth[key] for key in keys})
    for generation, center in centers.items():
        born = [witness.genomes[key] for key in keys if witness.birth[key] == generation]
        expected = neat_k2.center(born, run.config)
        assert neat_k2.difference(center, expected, run.config) == pytest.approx(0, abs=1e-6)


def test_a_new_species_descends_from_its_founders_main_parents(tmp_path):
    path = tmp_path / "run.k2run"
    recorded(path, generations=15, pop_size=80, elitism=0, compatibility_threshold=2.0)
    with open_run(path) as run:
        infos = [info for born in run.births() for info in born]
        later = [species for species in run.species.values() if species.first > 0]
        assert len({species.parent for species in later}) > 1
        for species in run.species.values():
            members = [info for info in infos if info.species == species.key]
            assert (species.first, species.last) == (members[0].birth, members[-1].birth)
            founder = members[0].main_parent
            assert species.parent == (founder and run.info(founder).species)


@pytest.mark.parametrize("key", [0, 10**6, 10**30, "1", None, math.nan])
def test_an_unknown_key_or_generation_is_named(history, key):
    run, _ = history
    queries = "genome parents shares children info fitnesses scores ancestors descendants"
    for query in [*queries.split(), "main_line", "changes", "origins"]:
        with pytest.raises(RunFileError, match=f"has no genome {key!r}"):
            getattr(run, query)(key)
    if key != 0:
        with pytest.raises(RunFileError, match=f"no generation {key!r}; it has 0 to 11"):
            run.center(key)
