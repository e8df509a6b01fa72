"""The fast network of any genome."""

from __future__ import annotations

import functools
import struct
from typing import Any

import neat
import numpy as np
from neat.activations import InvalidActivationFunction
from neat.aggregations import InvalidAggregationFunction
from numpy.typing import ArrayLike

from neat_k2.encoding.genes import Floats
from neat_k2.encoding.kinds import Config, Genome, is_k2
from neat_k2.encoding.layout import Shape
from neat_k2.errors import GenomeError
from neat_k2.jit import lazy_module
from neat_k2.network.batch import run_rows
from neat_k2.network.compiling import program_of
from neat_k2.network.input_log import log_of
from neat_k2.network.inputs import as_row, as_rows
from neat_k2.network.k2_program import substrate_of
from neat_k2.network.program import Program
from neat_k2.network.row_sample import RowSample
from neat_k2.network.view import NeatView

_run = lazy_module("neat_k2.network.run_kernel")


class Network:
    """A compiled network, feed-forward or recurrent as the config says.

        net = neat_k2.Network.create(genome, config)
        outputs = net.activate([0.0, 1.0])
        table = net.activate_batch([[0, 0], [0, 1], [1, 0], [1, 1]])

    It runs K2 genomes and neat-python's own, and stands in for `neat.nn.FeedForwardNetwork` and
    `neat.nn.RecurrentNetwork`.
    """

    input_log: RowSample | None = None

    def __init__(
        self,
        program: Program,
        num_inputs: int,
        num_outputs: int,
        feed_forward: bool,
        input_shape: Shape = None,
    ) -> None:
        self.program = program
        self.input_shape = input_shape
        self.num_inputs = num_inputs
        self.num_outputs = num_outputs
        self.feed_forward = feed_forward
        self._values = values = program.new_values(num_inputs)
        self._arguments = (*program, values)
        self._outputs = values[-num_outputs:]
        self._pack = _packer(num_inputs)

    @staticmethod
    def create(genome: Genome, config: Config) -> Network:
        """Compile a genome, for the inputs and outputs of this config."""
        network = compile_network(genome, config)
        network.input_log = log_of(config, genome)
        return network

    def activate(self, inputs: ArrayLike) -> list[float]:
        """The outputs for one row of inputs. An image is read in row-major order."""
        values = self._values
        if type(inputs) is np.ndarray:
            plain = inputs.shape == (self.num_inputs,) and inputs.dtype.kind == "f"
            values[: self.num_inputs] = inputs if plain else self._row(inputs)
        else:
            try:
                self._pack(values, 0, *inputs)  # type: ignore[misc]
            except (struct.error, TypeError):
                values[: self.num_inputs] = self._row(inputs)
        if self.input_log is not None:
            self.input_log.add(values)
        _run.tick(*self._arguments)
        outputs: list[float] = self._outputs.tolist()
        return outputs

    def activate_batch(self, rows: ArrayLike) -> Floats:
        """The outputs for many rows, as if each were passed to `activate` in turn."""
        inputs = self._logged_rows(rows)
        return run_rows(self.program, self._values, inputs, self.num_outputs, self.feed_forward)

    def reset(self) -> None:
        """Forget a recurrent network's state."""
        self._values[self.num_inputs + 1 :] = 0.0

    def __repr__(self) -> str:
        kind = "feed-forward" if self.feed_forward else "recurrent"
        return f"<Network, {kind}, {self.num_inputs} inputs, {self.num_outputs} outputs>"

    def _row(self, inputs: ArrayLike) -> Floats:
        return as_row(inputs, self.num_inputs, self.input_shape)

    def _logged_rows(self, rows: ArrayLike) -> Floats:
        inputs = as_rows(rows, self.num_inputs, self.input_shape)
        if self.input_log is not None:
            self.input_log.add_rows(inputs)
        return inputs

    def __reduce__(self) -> Any:
        settings = self.num_inputs, self.num_outputs, self.feed_forward, self.input_shape
        return Network, (self.program, *settings), self._values

    def __setstate__(self, values: Floats) -> None:
        self._values[:] = values


class _PythonNetwork(Network):
    """neat-python's own network, for genomes that use a function written by the user."""

    def __init__(self, genome: Genome | NeatView, config: Config, input_shape: Shape) -> None:
        settings = config.genome_config
        self.input_shape = input_shape
        self.num_inputs, self.num_outputs = len(settings.input_keys), len(settings.output_keys)
        self.feed_forward = settings.feed_forward
        kind = neat.nn.FeedForwardNetwork if self.feed_forward else neat.nn.RecurrentNetwork
        self._network = kind.create(genome, config)

    def activate(self, inputs: ArrayLike) -> list[float]:
        return list(self.activate_batch([self._row(inputs)])[0].tolist())

    def activate_batch(self, rows: ArrayLike) -> Floats:
        inputs = self._logged_rows(rows)
        outputs = [self._network.activate(row) for row in inputs.tolist()]
        return np.array(outputs, float).reshape(-1, self.num_outputs)

    def reset(self) -> None:
        if not self.feed_forward:
            self._network.reset()

    def __reduce__(self) -> Any:
        return object.__new__, (_PythonNetwork,), vars(self) | {"input_log": None}

    def __setstate__(self, state: Any) -> None:
        vars(self).update(state)


def compile_network(genome: Genome, config: Config) -> Network:
    """`Network.create` for measuring and drawing, whose inputs are never logged."""
    try:
        program, settings = program_of(genome, config), config.genome_config
    except (InvalidActivationFunction, InvalidAggregationFunction) as error:
        raise GenomeError(
            f"The genome uses a function that this config lacks. {error}. Register it first, with "
            "config.genome_config.add_activation or add_aggregation."
        ) from None
    except AttributeError as error:
        raise GenomeError(
            f"Network.create takes a K2 or stock genome and then its neat.Config: {error}."
        ) from error
    shape = substrate_of(config).input_shape if is_k2(genome) else None
    if program is not None:
        pins = len(settings.input_keys), len(settings.output_keys)
        return Network(program, *pins, settings.feed_forward, shape)
    if is_k2(genome):
        view = NeatView(genome.genes, substrate_of(config), genome.activation)
        return _PythonNetwork(view, config, shape)
    return _PythonNetwork(genome, config, shape)


def outputs_of(network: Network, rows: Floats) -> Floats:
    """The outputs for these rows in turn, from a fresh start."""
    network.reset()
    return network.activate_batch(rows)


@functools.lru_cache
def _packer(count: int) -> Any:
    """struct copies a list into an array three times as fast as numpy, and checks its length."""
    return struct.Struct(f"{count}d").pack_into
