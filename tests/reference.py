"""The rules of the K2 Graph, written naively with dense matrices, and random genomes to try."""

import numpy as np
from neat.activations import ActivationFunctionSet

from neat_k2.encoding.genes import Genes
from neat_k2.encoding.layout import lay_out
from neat_k2.errors import SettingError


def expand(genes, depth):
    """The adjacency matrix, and a mask of the entries whose unlinked cell is above the diagonal."""
    k, matrices = genes.k, genes.matrices()
    links = {(link.parent, link.element): link for link in genes.links()}
    matrix = np.zeros((k**depth, k**depth))
    above = np.zeros(matrix.shape, bool)

    def fill(node, top, left, side, scale):
        m = side // k
        for row in range(k):
            for column in range(k):
                i, j = top + row * m, left + column * m
                link = links.get((node, row * k + column))
                if link:
                    fill(link.child, i, j, m, scale * link.weight)
                else:
                    matrix[i : i + m, j : j + m] = scale * matrices[node][row, column] / m
                    above[i : i + m, j : j + m] = i + m <= j

    fill(genes.root, 0, 0, k**depth, 1.0)
    return matrix, above


def neuron_at(point, k, depth):
    low, high, index = [-1.0] * len(point), [1.0] * len(point), 0
    for bit in range(depth * (k.bit_length() - 1)):
        axis = bit % len(point)
        middle = (low[axis] + high[axis]) / 2
        upper = point[axis] >= middle
        (low if upper else high)[axis] = middle
        index = 2 * index + int(upper)
    return index


def drivers(substrate, depth):
    """For each neuron, the input that drives it (num_inputs for the bias), or -1."""
    k, inputs = substrate.k, list(substrate.input_locations)
    pins = [*inputs, substrate.bias_location, *substrate.output_locations]

    def level_of(group):
        def all_alone(level):
            cells = [neuron_at(pin, k, level) for pin in pins]
            return all(cells.count(cells[pin]) == 1 for pin in group)

        return next(filter(all_alone, range(1, 61)))

    driver = np.full(k**depth, -1)
    for group in (range(len(inputs)), [len(inputs)]):
        level = level_of(group)
        size = k ** (depth - level)
        for pin in group:
            cell = neuron_at(pins[pin], k, level)
            driver[cell * size : (cell + 1) * size] = pin
    return driver


def expressed(genes, substrate, depth):
    matrix, above = expand(genes, depth)
    driven = drivers(substrate, depth) >= 0
    matrix[:, driven] = 0
    if substrate.feed_forward:
        matrix[~above & ~driven[:, None]] = 0
    return matrix


def least_depth(genes, substrate):
    return max([substrate.depth_for(genes.depth), *(level for level, _, _ in genes.activations)])


def run(genes, substrate, activation, rows, depth=None):
    """The outputs for each row in turn, without a reset."""
    depth = depth or least_depth(genes, substrate)
    names = np.full(genes.k**depth, activation, object)
    for level, cell, name in sorted(genes.activations):
        names.reshape(genes.k**level, -1)[cell] = name
    functions = ActivationFunctionSet()
    matrix, driver = expressed(genes, substrate, depth), drivers(substrate, depth)
    readers = [neuron_at(point, genes.k, depth) for point in substrate.output_locations]
    values, outputs = np.zeros(len(driver)), []
    for row in rows:
        values[driver >= 0] = np.array([*row, 1.0])[driver[driver >= 0]]
        seen = values if substrate.feed_forward else values.copy()
        for neuron in np.flatnonzero(driver < 0):
            values[neuron] = functions.get(names[neuron])(float(seen @ matrix[:, neuron]))
        outputs.append(values[readers].copy())
    return np.array(outputs)


def random_genes(rng, k, depth):
    """Genes at most `depth` deep, with shared children, skipped levels and empty nodes."""
    levels = [[1]]
    for _ in range(depth - 1):
        levels.append([levels[-1][-1] + 1 + i for i in range(rng.integers(1, 4))])
    nodes, links, reached = {}, [], {1}
    for level, ids in enumerate(levels):
        below = [node for deeper in levels[level + 1 :] for node in deeper]
        for node in (node for node in ids if node in reached):
            density = rng.choice([0.0, 0.3, 0.8, 1.0], p=[0.05, 0.25, 0.5, 0.2])
            nodes[node] = rng.normal(size=(k, k)) * (rng.random((k, k)) < density)
            for element in np.flatnonzero(rng.random(k * k) < (0.45 if below else 0)):
                child = int(rng.choice(levels[level + 1] if rng.random() < 0.8 else below))
                links.append((node, child, int(element), rng.normal()))
                reached.add(child)
    return Genes.from_matrices(k, nodes, links, step=0.5)


def random_substrate(rng, k, depth, feed_forward=None):
    """Pins anywhere, cell borders included, that a network `depth` deep tells apart."""
    dimensions = int(rng.integers(1, 4))
    feed_forward = bool(rng.integers(2)) if feed_forward is None else feed_forward
    while True:
        inputs, outputs = int(rng.integers(1, 4)), int(rng.integers(1, 3))
        points = [tuple(p) for p in rng.integers(-8, 9, (inputs + outputs + 1, dimensions)) / 8]
        try:
            substrate = lay_out(
                inputs,
                outputs,
                feed_forward,
                k=k,
                input_locations=tuple(points[:inputs]),
                output_locations=tuple(points[inputs:-1]),
                bias_location=points[-1],
            )
        except SettingError:
            continue
        if substrate.depth_for(1) <= depth:
            return substrate


def random_genome(rng, feed_forward=None, activations=False):
    """Random genes and a substrate for them, small enough to expand one level deeper."""
    k, depth = [(2, 3), (2, 5), (4, 2), (4, 3), (8, 2)][rng.integers(5)]
    genes = random_genes(rng, k, int(rng.integers(1, depth + 1)))
    if activations:
        levels = rng.integers(1, depth + 1, rng.integers(12))
        names = ["sigmoid", "tanh", "clamped", "sin", "gauss", "hat"]
        genes = genes.with_activations(
            (n, rng.integers(k**n), str(rng.choice(names))) for n in levels
        )
    return genes, random_substrate(rng, k, depth, feed_forward)
