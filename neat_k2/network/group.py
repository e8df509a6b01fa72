"""Many networks run in one call."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from neat_k2.encoding.genes import Floats, Ints
from neat_k2.encoding.kinds import Config, Genome
from neat_k2.errors import InputError
from neat_k2.jit import lazy_module
from neat_k2.network.inputs import as_rows
from neat_k2.network.network import Network
from neat_k2.network.program import Program
from neat_k2.network.row_sample import RowSample

_run = lazy_module("neat_k2.network.run_kernel")


class NetworkGroup:
    """A population's networks, for vectorised environments and games with many agents.

    group = neat_k2.NetworkGroup.create(genomes, config)
    actions = group.activate(observations)          # one row for each genome
    actions = group.activate(observations[alive], alive)  # only the agents still playing
    """

    _logs: Mapping[int, RowSample] = {}

    def __init__(self, networks: list[Network], num_inputs: int, num_outputs: int) -> None:
        self.num_inputs = num_inputs
        self.num_outputs = num_outputs
        self._input_shape = networks[0].input_shape if networks else None
        self._everyone = np.arange(len(networks), dtype=np.int64)
        # A user's own Python function cannot run in a kernel, so then each network is called.
        self._separate = networks
        if networks and all(type(network) is Network for network in networks):
            self._separate = []
            programs = [network.program for network in networks]
            sizes = [(len(p.operations), len(p.sources)) for p in programs]
            self._starts: Ints = np.cumsum([(0, 0), *sizes], axis=0, dtype=np.int64)
            self._program = [np.concatenate(arrays) for arrays in zip(*programs, strict=True)]
            self._logs = {i: n.input_log for i, n in enumerate(networks) if n.input_log is not None}
            self._is_logged = np.isin(self._everyone, list(self._logs))
            self._values = np.zeros(self._starts[-1, 0] + len(networks) * (num_inputs + 1))

    @staticmethod
    def create(genomes: Iterable[Genome | tuple[Any, Genome]], config: Config) -> NetworkGroup:
        """Compile genomes, or the `(key, genome)` pairs that a fitness function is given."""
        networks = [Network.create(g[1] if isinstance(g, tuple) else g, config) for g in genomes]
        settings = config.genome_config
        return NetworkGroup(networks, settings.num_inputs, settings.num_outputs)

    def __len__(self) -> int:
        return len(self._everyone)

    def activate(self, rows: ArrayLike, members: ArrayLike | None = None) -> Floats:
        """Run each network on its own row. `members`, indices or a mask, picks which ones."""
        chosen, inputs = self._chosen(members), as_rows(rows, self.num_inputs, self._input_shape)
        if len(inputs) != len(chosen):
            raise InputError(
                f"Expected one row for each of {len(chosen)} networks, got {len(inputs)} rows. "
                "To run only some networks, pass their indices or a mask as `members`."
            )
        outputs = np.empty((len(chosen), self.num_outputs))
        if self._separate or not len(chosen):
            for row, member in enumerate(chosen):
                outputs[row] = self._separate[member].activate(inputs[row])
        else:
            if self._logs:
                for row in self._is_logged[chosen].nonzero()[0].tolist():
                    self._logs[chosen.item(row)].add(inputs[row])
            program = Program._make(self._program)
            _run.tick_group(program, self._values, self._starts, chosen, inputs, outputs)
        return outputs

    def reset(self, members: ArrayLike | None = None) -> None:
        """Forget the recurrent state of all the networks, or of these `members`."""
        for member in self._chosen(members).tolist():
            if self._separate:
                self._separate[member].reset()
            else:
                first, last = self._starts[member : member + 2, 0]
                pins = self.num_inputs + 1
                self._values[first + member * pins : last + (member + 1) * pins] = 0.0

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_logs": {}}

    def _chosen(self, members: ArrayLike | None) -> Ints:
        if members is None:
            return self._everyone
        index = np.atleast_1d(members)
        if index.size == len(self) and index.dtype.kind in "iu" and _is_ones_and_zeros(index):
            raise InputError(
                "`members` holds a 0 or a 1 for each network, which as indices would pick only "
                "networks 0 and 1. Pass a mask of True and False, such as `alive == 1`."
            )
        try:
            return self._everyone[index].ravel() if index.size else self._everyone[:0]
        except IndexError as error:
            raise InputError(
                f"`members` must be indices or a mask of the {len(self)} networks: {error}."
            ) from None


def _is_ones_and_zeros(index: Ints) -> bool:
    """Whether this must be meant as a mask. [0, 1] and [1, 0] may well be indices."""
    values = index.ravel().tolist()
    return len(values) > len(set(values)) and set(values) <= {0, 1}
