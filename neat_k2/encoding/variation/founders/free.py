"""A weight for each pair of pins, or for each patch if there are many. It suits any config."""

from __future__ import annotations

import math

import numpy as np

from neat_k2.encoding.expansion import reachable
from neat_k2.encoding.genes import CHILD, COLUMNS, STEP, WEIGHT, Floats, Genes
from neat_k2.encoding.settings import Settings
from neat_k2.encoding.variation.founders.base import Founder, initial
from neat_k2.encoding.variation.founders.blueprint import Draft, Role
from neat_k2.encoding.variation.sites import Sites
from neat_k2.encoding.variation.tuning import Tuning

CHAIN_TO_HIDDEN, CHAIN_FROM_HIDDEN = 100, 200  # chains to the outputs are named by their level


class FreeFounder(Founder):
    def __init__(self, settings: Settings, tuning: Tuning, sites: Sites) -> None:
        super().__init__(settings, tuning, sites)
        self._blueprints: dict[tuple[int, int], Floats] = {}
        targets = np.vstack([sites.hidden[: settings.num_hidden], sites.outputs])
        finest = min(sites.read_level, settings.max_depth or sites.read_level)
        self.free_level = sites.affordable_level(sites.inputs, targets, finest, tuning.free_weights)
        self.fan_in = sites.count_cells(sites.inputs, self.free_level)
        self.weight_scale = min(1.0, math.sqrt(tuning.full_size_fan_in / self.fan_in))

    def likelihood(self) -> float:
        return 1.0

    def found(self, rng: np.random.Generator) -> Genes:
        scheme = self.settings.initial_connection
        if scheme == "unconnected":
            return Genes(self.substrate.k, np.empty((0, COLUMNS)))
        hidden = min(self._count_hidden(rng), len(self.sites.hidden))
        if scheme in ("fs_neat", "fs_neat_nohidden"):
            hidden = 0
        only_input = -1
        if scheme.startswith("fs_neat"):
            only_input = int(rng.integers(self.substrate.num_inputs))
        if (hidden, only_input) not in self._blueprints:
            self._blueprints[hidden, only_input] = self._draft(hidden, only_input)
        return Genes(self.substrate.k, self._fill(self._blueprints[hidden, only_input], rng))

    def _count_hidden(self, rng: np.random.Generator) -> int:
        affordable = self.tuning.spare_weights // (self.fan_in + self.substrate.num_outputs)
        spare = min(self.settings.spare_hidden, affordable)
        # A config that never adds a node wants exactly num_hidden.
        if spare and self.settings.node_add_prob and rng.random() >= self.tuning.bare_chance:
            return self.settings.num_hidden + int(rng.integers(1, spare + 1))
        return self.settings.num_hidden

    def _joins_every_input_directly(self) -> bool:
        scheme, hidden = self.settings.initial_connection, self.settings.num_hidden
        through_hidden = hidden and len(self.sites.hidden) and not scheme.endswith("_direct")
        return not (through_hidden or scheme.startswith("fs_neat"))

    def _draft(self, hidden_count: int, only_input: int) -> Floats:
        sites, tuning = self.sites, self.tuning
        inputs = sites.inputs if only_input < 0 else sites.inputs[[only_input]]
        hidden, outputs = sites.hidden[:hidden_count], sites.outputs
        level, scale = self.free_level, self.weight_scale if only_input < 0 else 1.0
        hidden_level = max(self.free_level, sites.hidden_level)
        draft = Draft(self.substrate)
        if only_input >= 0 or self._joins_every_input_directly():
            draft.join(inputs, outputs, level, Role.WEIGHT, scale, name=level)
        for sources, targets, size, name in (
            (inputs, hidden, self.weight_scale, CHAIN_TO_HIDDEN),
            (hidden, outputs, scale * tuning.hidden_gain, CHAIN_FROM_HIDDEN),
        ):
            at = sites.affordable_level(sources, targets, hidden_level, 2 * tuning.free_weights)
            draft.join(sources, targets, at, Role.WEIGHT, size, name)
        draft.join(sites.bias, outputs, level, Role.BIAS, scale)
        draft.join(sites.bias, hidden, hidden_level, Role.BIAS, self.weight_scale)
        if not self.substrate.feed_forward:
            few = outputs if len(outputs) <= tuning.looped_outputs else outputs[:0]
            for neuron in np.vstack([hidden, few])[:, None]:
                draft.join(neuron, neuron, sites.read_level, Role.WEIGHT, scale)
        return reachable(draft.rows())  # without the chains that nothing came to link to

    def _fill(self, blueprint: Floats, rng: np.random.Generator) -> Floats:
        """A table with this blueprint's cells and fresh weights."""
        cells, roles, scales = blueprint[:, :3], blueprint[:, 3], blueprint[:, 4]
        weight, bias = self.settings.weight, self.settings.bias
        values = initial(weight, len(cells), rng) * scales
        steps = weight.mutate_power * scales

        chosen = roles == Role.BIAS
        values[chosen] = initial(bias, int(chosen.sum()), rng) * scales[chosen]
        steps[chosen] = bias.mutate_power * scales[chosen]
        chosen = roles == Role.TAIL
        noise = rng.normal(size=len(cells))
        if self.substrate.input_shape or rng.random() < self.tuning.patch_mean_chance:
            noise = (1 + self.tuning.patch_noise * noise) * scales
        values[chosen] = (noise * scales)[chosen]
        steps[chosen] *= self.tuning.tied_step
        chosen = roles == Role.SCAFFOLD
        values[chosen] = 1.0
        steps[chosen] *= self.tuning.scaffold_step

        table = np.zeros((len(cells), COLUMNS))
        table[:, : CHILD + 1], table[:, STEP] = cells, steps
        lowest, highest = (
            np.where(roles == Role.BIAS, getattr(bias, bound), getattr(weight, bound))
            for bound in ("min_value", "max_value")
        )
        table[:, WEIGHT] = np.clip(values, lowest, highest)
        if not self.settings.initial_connection.startswith("partial"):
            return table
        dropped = rng.random(len(table)) >= self.settings.connection_fraction
        return reachable(table[~(dropped & (roles == Role.WEIGHT))])
