"""What every kind of founder has: hidden neurons, biases and loops, as the config asks."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod

import numpy as np

from neat_k2.encoding.genes import CHILD, COLUMNS, STEP, WEIGHT, Floats, Genes, Ints
from neat_k2.encoding.layout import region_level
from neat_k2.encoding.settings import Settings, WeightSettings
from neat_k2.encoding.variation.founders.blueprint import Blueprint, Draft, Role
from neat_k2.encoding.variation.sites import Sites
from neat_k2.encoding.variation.tuning import Tuning

CHAIN_TO_HIDDEN, CHAIN_FROM_HIDDEN = 100, 200  # chains to the outputs are named by their level


class Founder(ABC):
    """One way to join the inputs to the outputs."""

    def __init__(self, settings: Settings, tuning: Tuning, sites: Sites) -> None:
        self.settings, self.tuning, self.sites = settings, tuning, sites
        self.substrate = sites.substrate
        self._blueprints: dict[tuple[int, int], Blueprint] = {}
        targets = np.vstack([sites.hidden[: settings.num_hidden], sites.outputs])
        finest = min(sites.read_level, settings.max_depth or sites.read_level)
        self.free_level = sites.affordable_level(sites.inputs, targets, finest, tuning.free_weights)
        self.fan_in = sites.count_cells(sites.inputs, self.free_level)
        self.weight_scale = min(1.0, math.sqrt(tuning.full_size_fan_in / self.fan_in))

    @abstractmethod
    def suits(self) -> bool:
        """Whether this kind is for this config."""

    @abstractmethod
    def fill_chains(self, blueprint: Blueprint, rng: np.random.Generator) -> tuple[Floats, float]:
        """Values for the cells of chains, and a factor on their steps."""

    def found(self, rng: np.random.Generator) -> Genes:
        """One founder's genes."""
        scheme = self.settings.initial_connection
        hidden = min(self.count_hidden(rng), len(self.sites.hidden))
        if scheme in ("fs_neat", "fs_neat_nohidden"):
            hidden = 0
        only_input = -1
        if scheme.startswith("fs_neat"):
            only_input = int(rng.integers(self.substrate.num_inputs))
        if (hidden, only_input) not in self._blueprints:
            self._blueprints[hidden, only_input] = self._draft(hidden, only_input)
        return Genes(self.substrate.k, self.fill(self._blueprints[hidden, only_input], rng))

    def count_hidden(self, rng: np.random.Generator) -> int:
        return self.settings.num_hidden

    def level_and_scale(self) -> tuple[int, float]:
        """The level of the weights to the outputs, and their size."""
        return region_level(self.substrate.bits), 1.0

    def join_directly(self, draft: Draft, inputs: Ints, level: int, scale: float) -> None:
        draft.join(inputs, self.sites.outputs, level, Role.WEIGHT, scale, name=level)

    def joins_every_input_directly(self) -> bool:
        scheme, hidden = self.settings.initial_connection, self.settings.num_hidden
        through_hidden = hidden and len(self.sites.hidden) and not scheme.endswith("_direct")
        return not (through_hidden or scheme.startswith("fs_neat"))

    def _draft(self, hidden_count: int, only_input: int) -> Blueprint:
        sites, tuning = self.sites, self.tuning
        inputs = sites.inputs if only_input < 0 else sites.inputs[[only_input]]
        hidden, outputs = sites.hidden[:hidden_count], sites.outputs
        level, scale = self.level_and_scale()
        scale = scale if only_input < 0 else 1.0
        hidden_level = max(self.free_level, sites.hidden_level)
        draft = Draft(self.substrate)
        if only_input >= 0 or self.joins_every_input_directly():
            self.join_directly(draft, inputs, level, scale)
        for sources, targets, size, name in (
            (inputs, hidden, self.weight_scale, CHAIN_TO_HIDDEN),
            (hidden, outputs, scale * tuning.hidden_gain, CHAIN_FROM_HIDDEN),
        ):
            at = sites.affordable_level(sources, targets, hidden_level, 2 * tuning.free_weights)
            draft.join(sources, targets, at, Role.WEIGHT, size, name)
        draft.join(sites.bias, outputs, level, Role.BIAS, scale)
        draft.join(sites.bias, hidden, hidden_level, Role.BIAS, self.weight_scale)
        if not self.substrate.feed_forward:
            few = outputs if len(outputs) <= tuning.few_outputs else outputs[:0]
            for neuron in np.vstack([hidden, few])[:, None]:
                draft.join(neuron, neuron, sites.read_level, Role.WEIGHT, scale)
        return draft.finish()

    def fill(self, blueprint: Blueprint, rng: np.random.Generator) -> Floats:
        """A table with this blueprint's cells and fresh weights."""
        cells, roles, ties, scales = blueprint
        weight, bias = self.settings.weight, self.settings.bias
        values = _initial(weight, len(cells), rng) * scales
        steps = weight.mutate_power * scales

        chosen = roles == Role.BIAS
        values[chosen] = _initial(bias, int(chosen.sum()), rng) * scales[chosen]
        steps[chosen] = bias.mutate_power * scales[chosen]
        chosen = roles == Role.TAP
        values[chosen] = (_initial(weight, ties.max() + 1, rng)[ties] * scales)[chosen]
        steps[chosen] *= self.tuning.tied_step
        chosen = roles == Role.TAIL
        chains, step = self.fill_chains(blueprint, rng)
        values[chosen] = (chains * scales)[chosen]
        steps[chosen] *= step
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
        return table


def _initial(settings: WeightSettings, count: int, rng: np.random.Generator) -> Floats:
    unit = rng.uniform(-2, 2, count) if settings.init_uniform else rng.normal(size=count)
    return settings.init_mean + settings.init_stdev * unit
