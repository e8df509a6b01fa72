import random

import numpy as np
import pytest

from neat_k2 import K2Genome, Network
from neat_k2.encoding.genes import CHILD, NO_CHILD, STEP, WEIGHT
from neat_k2.encoding.settings import Settings
from neat_k2.encoding.variation import Variation
from neat_k2.network.k2_program import genes_connect
from tests import reference
from tests.support import make_config

IMAGE = {"num_inputs": 36, "num_outputs": 36, "input_shape": (6, 6), "output_shape": (6, 6)}
LAYOUTS = [
    {},
    {"k": 2},
    {"k": 4, "feed_forward": False},
    {"k": 8, "dimensions": 3, "num_hidden": 9, "initial_connection": "full_nodirect"},
    {"num_inputs": 70, "num_outputs": 3, "initial_connection": "partial_direct 0.3"},
    {"num_inputs": 70, "num_outputs": 20, "max_depth": 2},
    {"num_inputs": 9, "initial_connection": "fs_neat_hidden", "num_hidden": 2},
    {"initial_connection": "unconnected", "single_structural_mutation": True},
    {"input_locations": "-1,-0.5 -1,0.5", "output_locations": "1,0", "bias_location": "-1,-0.49"},
    IMAGE,
    IMAGE | {"link_sharing": False},
    IMAGE | {"k": 8, "feed_forward": False, "num_hidden": 2},
]
STILL = {
    f"{family}_{rate}_rate": 0 for family in ("weight", "bias") for rate in ("mutate", "replace")
} | dict.fromkeys(["conn_add_prob", "conn_delete_prob", "node_add_prob", "node_delete_prob"], 0)


def founders(config, count=12):
    genomes = [K2Genome(key) for key in range(count)]
    for genome in genomes:
        genome.configure_new(config.genome_config)
    return genomes


def mutated(genome, config, times):
    for _ in range(times):
        genome.mutate(config.genome_config)
    return genome


@pytest.mark.parametrize("keys", LAYOUTS)
def test_every_variation_is_valid_and_leaves_its_parents_alone(keys):
    config = make_config(node_add_prob=0.8, node_delete_prob=0.4, weight_max_value=2, **keys)
    variation = config.genome_config.variation
    pool = [genome.genes for genome in founders(config, 6)]
    for _ in range(100):
        parents = random.choices(pool, k=2)
        before = [parent.table.copy() for parent in parents]
        child = variation.mutate(variation.cross(*parents, random)[0], random)
        child.check()
        assert len(np.unique(child.table[:, :2], axis=0)) == len(child.table)
        assert child.depth <= variation.max_depth or (child.design and "max_depth" not in keys)
        assert (child.table[:, STEP] > 0).all()
        assert all(np.array_equal(p.table, copy) for p, copy in zip(parents, before, strict=True))
        pool[random.randrange(len(pool))] = child


@pytest.mark.parametrize("seed", range(15))
def test_hand_built_genes_vary_on_any_substrate(seed):
    genes, substrate = reference.random_genome(np.random.default_rng(seed))
    variation = Variation(Settings(node_add_prob=0.9, node_delete_prob=0.5), substrate)
    variation.found(random).check()
    root = genes.root
    for _ in range(40):
        genes = variation.mutate(genes, random)
        genes.check()
        assert genes.root == root


@pytest.mark.parametrize(
    ("inputs", "outputs"),
    [(1, 1), (2, 3), (40, 5), (65, 1), (1, 70), (300, 300), (100_000, 2), (2, 100_000)],
)
def test_free_founders_tell_inputs_and_outputs_apart(inputs, outputs):
    config = make_config(
        num_inputs=inputs,
        num_outputs=outputs,
        activation_default="identity",
        activation_options="identity",
        link_sharing=False,
    )
    pins = sorted({0, 1 % inputs, inputs // 2, inputs - 1})
    rows = np.zeros((len(pins) + 1, inputs))
    rows[np.arange(len(pins)), pins] = 1
    for genome in founders(config, 3):
        results = Network.create(genome, config).activate_batch(rows)
        assert len(np.unique(results, axis=0)) == len(rows)
        assert len(np.unique(results[0])) > 0.99 * outputs


@pytest.mark.parametrize("keys", [{}, {"k": 4}, {"num_inputs": 70}])
def test_the_substrate_grows_past_the_pins_but_not_past_max_depth(keys):
    config = make_config(node_add_prob=1, node_delete_prob=0, link_sharing=False, **keys)
    settings = config.genome_config
    deepest = max(mutated(genome, config, 400).depth for genome in founders(config, 4))
    assert settings.substrate.pin_level < deepest <= settings.variation.max_depth


@pytest.mark.parametrize("keys", [{}, {"k": 4}, {"feed_forward": False}, IMAGE])
def test_splitting_and_unsharing_change_no_output(keys):
    config = make_config(**STILL | {"node_add_prob": 1, "link_sharing": False} | keys)
    rows = np.random.normal(size=(3, config.genome_config.num_inputs))
    neutral = 0
    for genome in founders(config, 4):
        for _ in range(120):
            parent = genome.get_pruned_copy(config.genome_config)
            genome.mutate(config.genome_config)
            # A new neuron adds cells to the nodes that were there; these two add one new node.
            new = set(genome.node_genes) - set(parent.node_genes)
            old_rows = genome.genes.table[~np.isin(genome.genes.table[:, 0], list(new))]
            if len(new) == 1 and len(old_rows) == len(parent.genes.table):
                was, now = (
                    Network.create(g, config).activate_batch(rows) for g in (parent, genome)
                )
                np.testing.assert_allclose(now, was, atol=1e-9)
                neutral += 1
    assert neutral > 3


def test_with_every_rate_at_zero_nothing_changes():
    config = make_config(**STILL, **IMAGE)
    for genome in founders(config):
        before = genome.genes.table
        assert np.array_equal(mutated(genome, config, 5).genes.table, before)


def test_step_sizes_adapt_one_by_one_unless_told_not_to():
    for adaptation, distinct in ((1, 3), (0, 1)):
        config = make_config(
            **STILL | {"weight_mutate_rate": 1, "bias_mutate_rate": 1},
            spare_hidden=0,
            step_adaptation=adaptation,
        )
        [genome] = founders(config, 1)
        assert len(set(mutated(genome, config, 3).genes.table[:, STEP])) == distinct


@pytest.mark.parametrize(("power", "single"), [(0.5, True), (1e-9, False)])
def test_weights_are_rounded_only_where_their_steps_are_far_coarser(power, single):
    config = make_config(weight_mutate_power=power, bias_mutate_power=power)
    for genome in founders(config):
        weights = mutated(genome, config, 3).genes.table[:, WEIGHT]
        assert np.array_equal(weights.astype(np.float32), weights) == single


def test_weights_and_biases_follow_their_own_keys():
    config = make_config(
        weight_min_value=-0.25,
        weight_max_value=0.25,
        bias_init_mean=5,
        bias_min_value=4,
        max_depth=1,
    )
    for genome in founders(config):
        root = mutated(genome, config, 20).node_genes[1]
        bias = root[2]
        assert np.abs(np.delete(root, 2, axis=0)).max() <= 0.25
        assert (bias[bias != 0] >= 4).all()


def test_weights_that_start_at_zero_still_evolve():
    config = make_config(weight_init_stdev=0, bias_init_stdev=0)
    [genome] = founders(config, 1)
    assert not genes_connect(genome.genes, genome.substrate)
    assert genes_connect(mutated(genome, config, 3).genes, genome.substrate)


def test_initial_connection_and_num_hidden():
    def edges(scheme):
        config = make_config(num_inputs=5, num_hidden=2, spare_hidden=0, initial_connection=scheme)
        return set(founders(config, 1)[0].connections)

    assert edges("unconnected") == set()
    assert len(edges("full_direct")) == 5 * 2 + 2 + 5
    assert edges("full_direct") - edges("full_nodirect") == {(-i, 0) for i in range(1, 6)}
    assert edges("partial_direct 0.5") < edges("full_direct")
    assert len(edges("fs_neat_nohidden")) == 1
    assert len({source for source, _ in edges("fs_neat_hidden") if source < 0}) == 1


def test_a_child_has_the_fitter_parents_structure_and_mixes_what_both_have():
    config = make_config(k=2)
    fitter = K2Genome.from_genes({1: [[1, 2], [0, 0]], 2: [[1, 0], [0, 0]]}, [(1, 2, 3, 1)], config)
    mate = K2Genome.from_genes({1: [[1.5, 0], [7, 1]]}, [], config)
    fitter.fitness, mate.fitness = 2, 1
    for parents in ((fitter, mate), (mate, fitter)):
        child = K2Genome(3)
        child.configure_crossover(*parents, config.genome_config)
        assert np.array_equal(child.genes.table[:, :3], fitter.genes.table[:, :3])
        assert (child.genes.table[:, WEIGHT] != fitter.genes.table[:, WEIGHT]).tolist() == [
            1,
            0,
            0,
            0,
        ]
    child.configure_crossover(fitter, mate, config.genome_config, fitness_criterion="min")
    assert (child.genes.table[:, CHILD] == NO_CHILD).all()


def test_distance_is_symmetric_and_zero_only_for_clones():
    config = make_config(**IMAGE)
    settings, genomes = config.genome_config, founders(config, 6)
    for a in genomes:
        for b in genomes:
            assert a.distance(b, settings) == pytest.approx(b.distance(a, settings))
            assert (a.distance(b, settings) == 0) == (a is b)


@pytest.mark.parametrize("keys", [{}, {"feed_forward": False}, {"num_inputs": 70}])
def test_a_frozen_topology_has_exactly_its_hidden_neurons(keys):
    frozen = {key: 0 for key in STILL if key.endswith("_prob")}
    config = make_config(num_hidden=3, **frozen, **keys)
    for genome in founders(config):
        assert len(genome.nodes) == len(mutated(genome, config, 10).nodes) == 3 + 1


@pytest.mark.parametrize(("disjoint", "weight"), [(1, 0.5), (1.1, 1.1), (2, 3), (2, 0)])
@pytest.mark.parametrize("start", ["unconnected", "full_direct"])
def test_unrelated_genomes_make_few_species_at_any_usual_coefficients(disjoint, weight, start):
    config = make_config(
        num_inputs=8,
        num_outputs=5,
        initial_connection=start,
        compatibility_disjoint_coefficient=disjoint,
        compatibility_weight_coefficient=weight,
    )
    species = []
    for genome in founders(config, 100):
        mutated(genome, config, 5)
        if all(genome.distance(other, config.genome_config) >= 3 for other in species):
            species.append(genome)
    assert len(species) <= 4


def test_each_neuron_follows_the_activation_keys():
    options = {"activation_options": "sigmoid relu sin", "num_outputs": 3, "num_hidden": 4}
    for keys, mixed in (
        ({"activation_mutate_rate": 0}, False),
        ({"activation_mutate_rate": 0.2}, True),
        ({"activation_mutate_rate": 0, "activation_default": "random"}, True),
    ):
        config = make_config(**options, **keys)
        used = [
            {node.activation for node in mutated(genome, config, 10).nodes.values()}
            for genome in founders(config)
        ]
        assert set.union(*used) == ({"sigmoid", "relu", "sin"} if mixed else {"sigmoid"})
        assert any(len(names) == 3 for names in used) == mixed
