"""MultiNEAT's HyperNEAT, the C++ peer for large substrates."""

from typing import Any

import multineat
import numpy as np


class HyperNeat:
    """A sheet of inputs wholly connected to a sheet of outputs, by the smallest possible CPPN."""

    def __init__(self, side: int) -> None:
        axis = np.linspace(-1, 1, side).tolist()
        # The bindings take each point as an iterator.
        inputs, outputs = ([iter((x, y, z)) for x in axis for y in axis] for z in (-1.0, 1.0))
        self.substrate = substrate = multineat.Substrate(inputs, [], outputs)
        substrate.m_allow_input_output_links = substrate.m_query_weights_only = True
        substrate.m_output_nodes_activation = multineat.UNSIGNED_SIGMOID

        parameters, tanh = multineat.Parameters(), multineat.TANH
        pins = substrate.GetMinCPPNInputs(), 0, substrate.GetMinCPPNOutputs()
        founder = multineat.Genome(0, *pins, False, tanh, tanh, 0, parameters, 0)
        self.population = multineat.Population(founder, parameters, True, 1.0, 0)
        self.genome = multineat.GetGenomeList(self.population)[0]
        self.network = self.build()

    def build(self) -> Any:
        network = multineat.NeuralNetwork()
        self.genome.BuildHyperNEATPhenotype(network, self.substrate)
        return network

    def activate(self, row: list[float]) -> Any:
        self.network.Input(row)
        self.network.Activate()
        return self.network.Output()
