"""MultiNEAT's HyperNEAT: the C++ peer for large substrates, in speed and in search."""

import math
from typing import Any

import multineat
import numpy as np

from examples.tasks.task import Floats, TableTask

# The changes to MultiNEAT's defaults that make its networks CPPNs, at our population size.
PARAMETERS = {
    "PopulationSize": 150,
    "RecurrentProb": 0.0,
    "AllowLoops": False,
    "CompatTreshold": 2.0,
    "OverallMutationRate": 0.75,
    "WeightMutationMaxPower": 0.5,
    "MutateAddNeuronProb": 0.1,
    "MutateAddLinkProb": 0.2,
    "MutateNeuronActivationTypeProb": 0.1,
    "MutateOutputActivationFunction": True,
    "ActivationFunction_UnsignedSigmoid_Prob": 0.0,
    "ActivationFunction_Tanh_Prob": 1.0,
    "ActivationFunction_SignedGauss_Prob": 1.0,
    "ActivationFunction_SignedSine_Prob": 1.0,
    "ActivationFunction_Linear_Prob": 1.0,
}
# neat-python's sigmoid is five times as steep as MultiNEAT's, so weights get room to match.
MAX_WEIGHT = 30.0


class Sheets:
    """A line or square of inputs and a bias, wholly connected to a like one of outputs."""

    def __init__(self, shape: tuple[int, ...], with_distance: bool) -> None:
        axes = np.meshgrid(*(np.linspace(-1, 1, side) for side in shape), indexing="ij")
        points = np.stack(axes, axis=-1).reshape(-1, len(shape)).tolist()
        # Inputs and outputs share a plane, so that distance is sideways. The bias lies above it.
        # The bindings take each point as an iterator.
        inputs, outputs = ([iter((*point, 0.0)) for point in points] for _ in range(2))
        bias = iter((*[0.0] * len(shape), 1.0))
        self.substrate = substrate = multineat.Substrate([*inputs, bias], [], outputs)
        substrate.m_allow_input_output_links = substrate.m_query_weights_only = True
        substrate.m_with_distance = with_distance
        substrate.m_max_weight_and_bias = MAX_WEIGHT
        substrate.m_output_nodes_activation = multineat.UNSIGNED_SIGMOID
        self._random = multineat.RNG()

    def population(self, seed: int) -> Any:
        parameters, tanh = multineat.Parameters(), multineat.TANH
        for key, value in PARAMETERS.items():
            setattr(parameters, key, value)
        pins = self.substrate.GetMinCPPNInputs(), 0, self.substrate.GetMinCPPNOutputs()
        founder = multineat.Genome(0, *pins, False, tanh, tanh, 0, parameters, 0)
        return multineat.Population(founder, parameters, True, 1.0, seed)

    def build(self, genome: Any) -> Any:
        network = multineat.NeuralNetwork()
        genome.BuildHyperNEATPhenotype(network, self.substrate, self._random)
        return network

    def outputs(self, genome: Any, rows: Floats) -> Floats:
        network = self.build(genome)
        return np.array([list(_activate(network, [*row, 1.0])) for row in rows.tolist()])


class SmallestCppn:
    """The quickest network that HyperNEAT can build between two square images."""

    def __init__(self, side: int) -> None:
        self._sheets = Sheets((side, side), with_distance=False)
        self._population = self._sheets.population(seed=0)
        self._genome = multineat.GetGenomeList(self._population)[0]
        self._network = self.build()

    def build(self) -> Any:
        return self._sheets.build(self._genome)

    def activate(self, row: list[float]) -> Any:
        return _activate(self._network, [*row, 1.0])


def evolve(task: TableTask, generations: int, seed: int) -> dict[str, Any]:
    """Search on a task with as many outputs as inputs; the result is as for other contestants."""
    shape = str(task.settings.get("input_shape", task.settings["num_inputs"]))
    sheets = Sheets(tuple(map(int, shape.split())), with_distance=True)
    population = sheets.population(seed)
    best, best_fitness, sizes = None, -math.inf, []
    while len(sizes) < generations and best_fitness < task.settings["fitness_threshold"]:
        if sizes:
            population.Epoch()
        genomes = multineat.GetGenomeList(population)
        fitnesses = np.array([task.fitness(sheets.outputs(g, task.inputs)) for g in genomes])
        sizes.append(len(genomes))
        if fitnesses.max() > best_fitness:
            best, best_fitness = multineat.Genome(genomes[fitnesses.argmax()]), fitnesses.max()
        multineat.ZipFitness(genomes, np.exp(fitnesses).tolist())  # it must be positive
    scores = task.scores(sheets.outputs(best, task.fresh))
    return {
        "solved": bool(best_fitness >= task.settings["fitness_threshold"]),
        "generations": len(sizes),
        "evaluations": sum(sizes),
        "fitness": float(best_fitness),
        "scores": scores,
        "weights": best.NumLinks(),
        "species": len(population.Species),
    }


def _activate(network: Any, row: list[float]) -> Any:
    network.Input(row)
    network.Activate()
    return network.Output()
