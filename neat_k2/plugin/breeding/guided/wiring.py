"""A flat K2 network's structure, to be run under many vectors of weights at once."""

from __future__ import annotations

import numpy as np

from neat_k2.encoding.genes import CHILD, COLUMNS, ELEMENT, NO_CHILD, NODE, Floats, Genes, Ints
from neat_k2.encoding.kinds import K2Base
from neat_k2.encoding.layout import Substrate
from neat_k2.network.batch import run_variants
from neat_k2.network.functions import IDENTITY
from neat_k2.network.k2_program import flat_program
from neat_k2.network.program import END, Program
from neat_k2.plugin.k2_genome import K2Genome

SUM_LIMIT = 1e12  # a recurrent network of unbounded neurons can overflow


def is_flat(genome: K2Base) -> bool:
    """Whether each gene is one connection, between two of the root's k cells."""
    genes = genome.genes
    return all(level == 1 for level, _, _ in genes.activations) and (
        not len(genes.table) or genes.table[:, CHILD].max() == NO_CHILD
    )


class Wiring:
    """The connections and activations of one genome, its `model`."""

    def __init__(self, model: K2Genome) -> None:
        # A bare copy, since checkpoints hold it and a script may hang anything on a genome.
        self.model = K2Genome.assemble(None, model.genes, model.activation, model.substrate)
        self.sources, self.targets = np.divmod(
            model.genes.table[:, ELEMENT].astype(np.int64), model.genes.k
        )
        self._outputs = model.substrate.num_outputs
        program, rows = flat_program(model.genes, model.substrate, model.activation)
        self._program, edges = _ending_in_sums(program, model.substrate)
        self._rows = rows[edges]

    def __len__(self) -> int:
        return len(self.sources)

    def sums(self, weights: Floats, rows: Floats) -> Floats:
        """For each vector of weights, what each output sums for each row, before its activation.

        Sums go on showing the effect of a weight where the activation has levelled off.
        """
        weights = np.atleast_2d(weights)
        padded = np.ones((len(weights), len(self) + 1))  # row -1 is for edges that copy
        padded[:, :-1] = weights
        sums = run_variants(self._program, padded.take(self._rows, axis=1), rows, self._outputs)
        return np.fmin(np.fmax(sums, -SUM_LIMIT, sums), SUM_LIMIT, sums).reshape(len(sums), -1)

    def matrix(self, weights: Floats) -> Floats:
        """The weights as a k×k matrix from source to target, with NaN for no connection."""
        matrix = np.full((self.model.genes.k,) * 2, np.nan)
        matrix[self.sources, self.targets] = weights
        return matrix

    def rewired(self, matrix: Floats, names: dict[int, str]) -> tuple[Wiring, Floats]:
        """The wiring and weights of such a matrix. `names` gives some cells another activation."""
        model, elements = self.model, np.flatnonzero(~np.isnan(matrix))
        table = np.zeros((len(elements), COLUMNS))
        table[:, NODE], table[:, ELEMENT], table[:, CHILD] = model.genes.root, elements, NO_CHILD
        names = {cell: name for _, cell, name in model.genes.activations} | names
        own = [
            (1, cell, name)
            for cell, name in names.items()
            if name != model.activation and not np.isnan(matrix[:, cell]).all()
        ]
        genes = Genes(model.genes.k, table, model.genes.root).with_activations(own)
        genome = K2Genome.assemble(None, genes, model.activation, model.substrate)
        return Wiring(genome), matrix.ravel()[elements]

    def activation(self, cell: int) -> str:
        """The name of the function of the neuron in this cell."""
        return self.model.genes.activation_of(1, cell, self.model.activation)


def name_of(genome: K2Genome) -> object:
    """Something that is equal for genomes of one wiring."""
    return genome.genes.table[:, ELEMENT].tobytes(), genome.activation, genome.genes.activations


def _ending_in_sums(program: Program, substrate: Substrate) -> tuple[Program, Ints]:
    """The program with the output neurons' sums as its outputs, and the old place of each edge."""
    count = substrate.num_outputs
    ends = np.append(0, program.operations[:, END]).astype(np.int64)
    # The last operations only copy the output neurons; each becomes a twin with no activation.
    neurons = program.sources[-count:].astype(np.int64) - substrate.num_inputs - 1
    twins = [np.arange(ends[neuron], ends[neuron + 1]) for neuron in neurons]
    body = np.arange(len(program.sources) - count)
    edges = np.concatenate([body, *twins])
    operations = program.operations.copy()
    operations[-count:] = [(end, IDENTITY) for end in len(body) + np.cumsum([*map(len, twins)])]
    return Program(operations, program.sources[edges], program.weights[edges]), edges
