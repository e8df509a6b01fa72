"""Small networks with known weights, and ways to read a finished picture."""

from xml.etree import ElementTree

import neat
import numpy as np

from neat_k2 import K2Genome
from neat_k2.draw.saving import render
from tests.support import make_config

AWKWARD_NAMES = {-1: 'a "b" <c> &lt;', -2: r"$x$ \N \n 速度" + "\\", 0: "<b>]]>'"}


def stock(weights, biases=None, genome_type=neat.DefaultGenome, **keys):
    """A direct genome with exactly these connections, and its config."""
    config = make_config(genome_type, **keys)
    settings = config.genome_config
    genome = genome_type(7)
    for key in {*settings.output_keys, *(key for pair in weights for key in pair if key >= 0)}:
        genome.nodes[key] = genome.create_node(settings, key)
        genome.nodes[key].bias = (biases or {}).get(key, 0.0)
    for innovation, (pair, weight) in enumerate(weights.items()):
        genome.connections[pair] = genome.create_connection(settings, *pair, innovation)
        genome.connections[pair].weight = weight
    return genome, config


def dense_stock(inputs, outputs, **keys):
    rng = np.random.default_rng(0)
    weights = {(-i - 1, o): rng.normal() for i in range(inputs) for o in range(outputs)}
    return stock(weights, num_inputs=inputs, num_outputs=outputs, **keys)


def chain(side, seed=0):
    """A K2 genome that joins every pixel of a square image to every pixel of another."""
    shape = (side, side)
    config = make_config(
        K2Genome, num_inputs=side**2, num_outputs=side**2, input_shape=shape, output_shape=shape
    )
    rng, depth = np.random.default_rng(seed), side.bit_length()
    nodes = {n: np.zeros((4, 4)) for n in range(1, depth)} | {depth: rng.normal(size=(4, 4))}
    links = [(n, n + 1, e, rng.normal()) for n in range(2, depth) for e in range(16)]
    return K2Genome.from_genes(nodes, [(1, 2, 3, 1.0), *links], config), config


def svg_of(picture):
    return ElementTree.fromstring(render(picture, "svg"))


def texts(picture):
    """Every piece of text that a reader sees."""
    return ["".join(text.itertext()) for text in svg_of(picture).iterfind(".//{*}text")]


def words(picture):
    return " | ".join(texts(picture))


def edges(graph):
    """The drawn edges by 'tail->head', each as the attributes of its line."""
    groups = svg_of(graph).iterfind(".//{*}g[@class='edge']")
    return {g.find("{*}title").text: g.find(".//{*}path").attrib for g in groups}
