"""Designs, against plain loops over positions."""

import itertools
import pickle
import random

import neat
import numpy as np
import pytest

from neat_k2 import K2Genome, Network
from neat_k2.encoding.design import Model
from neat_k2.encoding.design.parts import Bias, Dense, Loop, Maps, Pool, Relation
from neat_k2.encoding.design.sample import Sample
from neat_k2.encoding.genes import WEIGHT, Genes
from neat_k2.encoding.variation.changes import CHANGES, Context
from neat_k2.encoding.variation.changes.base import is_affordable
from neat_k2.encoding.variation.directions import Whitener
from neat_k2.encoding.variation.groups import DENSE, groups_of
from tests.support import make_config

TANH = {"activation_default": "tanh", "activation_options": "tanh"}


def shaped(inputs, outputs, **keys):
    pins = {"num_inputs": int(np.prod(inputs)), "num_outputs": int(np.prod(outputs))}
    shapes = {"input_shape": inputs, "output_shape": outputs}
    return make_config(**TANH | pins | {k: v for k, v in shapes.items() if len(v) > 1} | keys)


def model_of(config, *heads):
    model = Model.empty(config.genome_config.substrate).with_heads(heads)
    return model.with_weights(np.random.default_rng(0).normal(size=model.design.size) / 5)


def genome_of(model):
    return K2Genome.assemble(0, model.genes(0.1), "tanh", model.design.substrate)


def outputs_of(model, config, rows):
    return Network.create(genome_of(model), config).activate_batch(rows)


def tanh(name, sums):
    return np.tanh(2.5 * sums)


def convolve(image, model, path):
    part, (height, width, _) = path[-1], image.shape
    if part.padded:
        image = np.pad(image, [(part.window // 2,) * 2] * 2 + [(0, 0)])
        height, width, _ = image.shape
    rows, columns = (range(0, n - part.window + 1, part.stride) for n in (height, width))
    windows = [
        [image[y : y + part.window, x : x + part.window].ravel() for x in columns] for y in rows
    ]
    return tanh(None, np.array(windows) @ model[path] + model[(*path, Bias())])


def pool(image, size):
    rows, columns = (range(0, n, size) for n in image.shape[:2])
    return np.array(
        [[image[y : y + size, x : x + size].mean((0, 1)) for x in columns] for y in rows]
    )


@pytest.mark.parametrize("k", [2, 4, 8])
@pytest.mark.parametrize("channels_first", [False, True])
def test_stacked_maps_are_convolutions_with_pooling(k, channels_first):
    config = shaped((3, 13, 11) if channels_first else (13, 11, 3), (5,), k=k)
    first = (Maps(3, 1, 5, padded=True),)
    second = (*first, Pool(2), Maps(3, 2, 6))
    deep, direct = (*second, Pool(2), Dense()), (Pool(4), Dense())
    model = model_of(config, deep, direct)
    image = np.random.default_rng(1).normal(size=(13, 11, 3))
    features = pool(convolve(pool(convolve(image, model, first), 2), model, second), 2)
    sums = features.ravel() @ model[deep] + pool(image, 4).ravel() @ model[direct]
    wanted = tanh(None, sums + model[(Bias(),)])
    row = (np.moveaxis(image, 2, 0) if channels_first else image).reshape(1, -1)

    np.testing.assert_allclose(outputs_of(model, config, row), wanted, atol=1e-9)
    np.testing.assert_allclose(Sample(row, tanh).features(model, deep, 9)[0], features.ravel())
    genome = genome_of(model)
    genome.genes.check()
    if k == 4:
        net = neat.nn.FeedForwardNetwork.create(genome, config)
        np.testing.assert_allclose(net.activate(row[0].tolist()), wanted[0], atol=1e-9)


@pytest.mark.parametrize(
    ("shape", "relation", "rule"),
    [
        ((100,), Relation((0,), (-1,), (0,)), lambda x: x[::-1]),
        ((77,), Relation((0,), (1,), (-3,), wraps=True), lambda x: np.roll(x, 3)),
        ((77,), Relation((0,), (1,), (2,)), lambda x: np.append(x[2:], [0, 0])),
        ((90,), Relation((0,), (3,), (1,)), lambda x: x[1::3]),
        ((30,), Relation((0,), (1 / 3,), (0,)), lambda x: x.repeat(3)),
        ((7, 10), Relation((1, 0), (1, -1), (0, 0)), np.rot90),
        (
            (3, 5, 6),
            Relation((2, 0, 1), (1, 1, -1), (0, 0, 0)),
            lambda x: np.moveaxis(x[..., ::-1], 0, 2),
        ),
    ],
)
def test_a_relation_is_one_weight_at_every_position(shape, relation, rule):
    values = np.random.default_rng(2).normal(size=shape)
    config = shaped(shape, rule(values).shape, dimensions=max(2, len(shape)))
    model = model_of(config, (relation,))
    weight, bias = model.weights
    found = outputs_of(model, config, values.reshape(1, -1))[0]
    np.testing.assert_allclose(found, tanh(None, weight * rule(values).ravel() + bias), atol=1e-12)


def test_a_relation_takes_a_few_nodes_a_level_at_any_size():
    for size in (100, 9_999, 100_003):
        model = model_of(shaped((size,), (size,)), (Relation((0,), (-1,), (3,), wraps=True),))
        genes = model.genes(0.1)
        assert len(genes.node_ids) <= 8 * genes.depth


def test_recurrent_neurons_have_loops():
    config = shaped((70,), (2,), feed_forward=False)
    hidden = (Maps(70, 1, 3),)
    model = model_of(config, (*hidden, Dense()))
    net, state, outputs = Network.create(genome_of(model), config), np.zeros(3), np.zeros(2)
    for row in np.random.default_rng(3).normal(size=(4, 70)):
        sums = state @ model[(*hidden, Dense())] + outputs * model[(Loop(),)] + model[(Bias(),)]
        inner = row @ model[hidden] + state * model[(*hidden, Loop())] + model[(*hidden, Bias())]
        outputs, state = tanh(None, sums[0]), tanh(None, inner[0])
        np.testing.assert_allclose(net.activate(row), outputs, atol=1e-12)


def test_a_model_is_read_back_from_genes_only_while_they_match_their_design():
    config = shaped((9, 9), (9, 9))
    maps, same = (Maps(3, 1, 2, padded=True),), Relation((0, 1), (1, 1), (0, 0))
    # The two relations meet on the diagonal, where one cell holds the sum of their weights.
    model = model_of(config, (same,), (Relation((1, 0), (1, 1), (0, 0)),), (*maps, same))
    model.activations = {maps: "relu"}
    genes, substrate = pickle.loads(pickle.dumps(genome_of(model))).genes, model.design.substrate
    read = Model.read(genes, substrate)
    assert (read.weights.tolist(), read.activations) == (model.weights.tolist(), {maps: "relu"})
    assert Model.read(genes.with_table(genes.table[:-1]), substrate) is None
    assert Model.read(genes, shaped((18, 18), (18, 18)).genome_config.substrate) is None
    huge = '{"heads":[[["Maps",3,1,1000000000],["Dense"]]]}'
    for text in ("", "[", '{"heads":[[["Pool",0],["Dense"]]]}', '{"heads":[[["eval"]]]}', huge):
        assert Model.read(Genes(genes.k, genes.table, design=text), substrate) is None


@pytest.mark.parametrize(
    ("inputs", "outputs"), [((11, 14, 3), (4,)), ((9, 7), (7, 9)), ((75,), (75,)), ((150,), (3,))]
)
def test_growth_changes_no_output_and_every_change_can_be_read_back(inputs, outputs):
    config = shaped(inputs, outputs, activation_options="tanh relu", activation_mutate_rate=0.1)
    variation, rng = config.genome_config.variation, np.random.default_rng(4)
    settings, tuning = variation.settings, variation.tuning._replace(most_connections=2**13)
    rows = rng.normal(size=(20, config.genome_config.num_inputs))
    model, grown = Model.read(variation.found(random.Random(0)), variation.substrate), 0
    for kind in itertools.islice(itertools.cycle(CHANGES), 30):
        whitener = Whitener(Sample(rows, tanh), settings, tuning)
        context = Context(settings, tuning, whitener, rng, 1.0)
        if not kind.chance(model, context):
            continue
        change = kind.draw(model, context)
        if change and is_affordable(changed := change.apply(model), settings, tuning):
            if change.grown:
                before, after = (outputs_of(each, config, rows) for each in (model, changed))
                np.testing.assert_allclose(after, before, atol=1e-9)
                grown += 1
            model = changed.with_weights(
                changed.weights + rng.normal(size=changed.design.size) / 50
            )
            read = Model.read(model.genes(0.1), variation.substrate)
            np.testing.assert_array_equal(read.weights, model.weights)
    assert grown >= 2


def test_a_direction_moves_the_outputs_alike_whatever_the_inputs_units():
    config = shaped((80,), (3,), activation_default="identity", activation_options="identity")
    variation, rng = config.genome_config.variation, np.random.default_rng(5)
    model = model_of(config, (Dense(),))
    for units in (1.0, 255.0, 10 ** rng.uniform(0, 4, 80)):
        rows = (rng.normal(size=(200, 80)) + 3) * units
        whitener = Whitener(Sample(rows, tanh), variation.settings, variation.tuning, breadth=60)
        change = model.with_weights(groups_of(model, whitener)[DENSE].draw(model, rng))
        assert np.sqrt(np.mean(outputs_of(change, config, rows) ** 2)) == pytest.approx(1, abs=0.3)


def test_mutation_and_crossover_keep_tied_weights_tied():
    config = shaped((60,), (60,), node_add_prob=0)
    variation = config.genome_config.variation
    pool = [variation.found(random) for _ in range(4)]
    for _ in range(15):
        child = variation.mutate(variation.cross(*random.sample(pool, 2), random)[0], random)
        respelled = Model.read(child, variation.substrate).genes(0.1)
        np.testing.assert_array_equal(respelled.table[:, WEIGHT], child.table[:, WEIGHT])
        pool[random.randrange(4)] = child


def test_maps_run_on_the_same_picture_in_finer_pixels():
    config, finer = shaped((6, 6), (6, 6)), shaped((24, 24), (24, 24))
    same = Relation((0, 1), (1, 1), (0, 0))
    model = model_of(config, (same,), (Maps(3, 1, 5, padded=True), same), (Pool(2), Dense()))
    image, block = np.random.default_rng(6).normal(size=(6, 6)), np.ones((4, 4))
    wanted = np.kron(outputs_of(model, config, image.reshape(1, -1)).reshape(6, 6), block)
    found = outputs_of(model, finer, np.kron(image, block).reshape(1, -1))
    np.testing.assert_allclose(found.reshape(24, 24), wanted, atol=1e-12)
