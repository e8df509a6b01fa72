"""First genomes. A population starts with several kinds, and selection chooses among them."""

from __future__ import annotations

import enum
import math

import numpy as np

from neat_k2.encoding.blueprint import Blueprint, Draft, Role, reachable
from neat_k2.encoding.genes import (
    CHILD,
    COLUMNS,
    STEP,
    WEIGHT,
    Floats,
    Genes,
    Ints,
)
from neat_k2.encoding.layout import region_level, spatial_axes
from neat_k2.encoding.rules import SCAFFOLD_STEP
from neat_k2.encoding.settings import Settings, WeightSettings
from neat_k2.encoding.sites import CODE, SOURCE_LEVEL, Sites
from neat_k2.encoding.substrate import Substrate
from neat_k2.encoding.tuning import Tuning

MAX_FREE_WEIGHTS = 2560
MAX_HIDDEN_WEIGHTS = 2 * MAX_FREE_WEIGHTS
MAX_SPARE_WEIGHTS = 128  # what spare neurons may cost, which every neat.nn activation pays
FEW_OUTPUTS = 12
MAX_FILTER_AXES = 3
FULL_SIZE_FAN_IN = 4  # with more inputs than this, weights start smaller
HIDDEN_GAIN = 2.0  # on a hidden neuron's weights out, so that it can decide an output alone
SHARED_STEP = 0.3  # a shared weight acts in many places, so it takes smaller steps
PRODUCT_STEP = 1.5  # unless shared weights are all that there is
PATCH_NOISE, LEVEL_NOISE = 0.3, 0.05
CHAIN_TO_HIDDEN, CHAIN_FROM_HIDDEN = 100, 200  # chains to the outputs are named by their level


class Kind(enum.Enum):
    """What joins the inputs to the outputs."""

    FREE = "a weight for each pair of pins, or of patches when there are too many"
    PRODUCT = "one shared node for each level: a Kronecker product"
    FILTER = "the same local filter at every place of an image"


class Founder:
    """Draws the genes of generation 0."""

    def __init__(
        self, settings: Settings, tuning: Tuning, substrate: Substrate, sites: Sites
    ) -> None:
        self._settings, self._substrate, self._sites = settings, substrate, sites
        self._tuning = tuning
        self._blueprints: dict[tuple[Kind, int, int], Blueprint] = {}
        targets = np.vstack([sites.hidden[: settings.num_hidden], sites.outputs])
        finest = min(sites.read_level, settings.max_depth or sites.read_level)
        self._free_level = self._affordable_level(sites.inputs, targets, finest, MAX_FREE_WEIGHTS)
        self._kinds = self._suitable_kinds()
        fan_in = self._cells(sites.inputs, self._free_level)
        self._spare_hidden = min(
            settings.spare_hidden, MAX_SPARE_WEIGHTS // (fan_in + substrate.num_outputs)
        )
        # The size of a new weight that leaves a neuron's sum in its working range.
        self.weight_scale = min(1.0, math.sqrt(FULL_SIZE_FAN_IN / fan_in))

    def found(self, rng: np.random.Generator) -> Genes:
        """One founder's genes."""
        settings, k = self._settings, self._substrate.k
        if settings.initial_connection == "unconnected":
            return Genes(k, np.empty((0, COLUMNS)))
        kind = self._kinds[rng.integers(len(self._kinds))]
        hidden = settings.num_hidden
        if kind == Kind.FREE and self._spare_hidden and rng.random() >= self._tuning.bare_chance:
            hidden += int(rng.integers(1, self._spare_hidden + 1))
        hidden = min(hidden, len(self._sites.hidden))
        if settings.initial_connection in ("fs_neat", "fs_neat_nohidden"):
            hidden = 0
        only_input = -1
        if settings.initial_connection.startswith("fs_neat"):
            only_input = int(rng.integers(self._substrate.num_inputs))
        choice = (kind, hidden, only_input)
        if choice not in self._blueprints:
            self._blueprints[choice] = self._draft(*choice)
        return Genes(k, self._fill(self._blueprints[choice], kind, rng))

    def _suitable_kinds(self) -> list[Kind]:
        substrate, settings, kinds = self._substrate, self._settings, [Kind.FREE]
        # With few outputs, kinds with few genes lead at first, crowd out the free one, and stall.
        if (
            substrate.pin_level == 1
            or substrate.num_outputs <= FEW_OUTPUTS
            or not settings.link_sharing
        ):
            return kinds
        kinds.append(Kind.PRODUCT)
        if (
            self._tuning.filter_founders
            and self._joins_every_input_directly()
            and self._is_image_map()
        ):
            kinds.append(Kind.FILTER)
        return kinds

    def _joins_every_input_directly(self) -> bool:
        scheme, hidden = self._settings.initial_connection, self._settings.num_hidden
        through_hidden = hidden and len(self._sites.hidden) and not scheme.endswith("_direct")
        return not (through_hidden or scheme.startswith("fs_neat"))

    def _is_image_map(self) -> bool:
        """Whether inputs and outputs are plain grids, laid out alike by default."""
        substrate = self._substrate
        for shape in (substrate.input_shape, substrate.output_shape):
            if shape is None or not 2 <= substrate.dimensions <= MAX_FILTER_AXES:
                return False
            axes = spatial_axes(shape, substrate.dimensions)
            if len(axes) < 2 or math.prod(shape[axis] for axis in axes) < math.prod(shape):
                return False
        levels = {substrate.input_level, substrate.output_level}
        whole = levels == {int(self._sites.inputs[0, SOURCE_LEVEL])}
        return whole and not substrate.has_explicit_locations

    def _cells(self, sites: Ints, level: int) -> int:
        return len(np.unique(sites[:, CODE] >> self._substrate.shift(level)))

    def _affordable_level(self, sources: Ints, targets: Ints, finest: int, budget: int) -> int:
        """The deepest level, up to `finest`, with at most `budget` pairs of cells."""
        for level in range(finest, 1, -1):
            if self._cells(sources, level) * self._cells(targets, level) <= budget:
                return level
        return 1

    def _draft(self, kind: Kind, hidden_count: int, only_input: int) -> Blueprint:
        substrate, sites = self._substrate, self._sites
        inputs = sites.inputs if only_input < 0 else sites.inputs[[only_input]]
        hidden, outputs = sites.hidden[:hidden_count], sites.outputs
        level = self._free_level if kind == Kind.FREE else region_level(substrate.bits)
        hidden_level = max(self._free_level, sites.hidden_level)
        scale = self.weight_scale if kind == Kind.FREE and only_input < 0 else 1.0
        draft = Draft(substrate)
        if kind == Kind.FILTER:
            draft.convolve(1 / math.sqrt(3**substrate.dimensions))
        elif only_input >= 0 or self._joins_every_input_directly():
            draft.join(inputs, outputs, level, Role.WEIGHT, scale, name=level)
        for sources, targets, size, name in (
            (inputs, hidden, self.weight_scale, CHAIN_TO_HIDDEN),
            (hidden, outputs, scale * HIDDEN_GAIN, CHAIN_FROM_HIDDEN),
        ):
            pairs_at = self._affordable_level(sources, targets, hidden_level, MAX_HIDDEN_WEIGHTS)
            draft.join(sources, targets, pairs_at, Role.WEIGHT, size, name)
        draft.join(sites.bias, outputs, level, Role.BIAS, scale)
        draft.join(sites.bias, hidden, hidden_level, Role.BIAS, self.weight_scale)
        if not substrate.feed_forward:
            few = outputs if len(outputs) <= FEW_OUTPUTS else outputs[:0]
            for neuron in np.vstack([hidden, few])[:, None]:
                draft.join(neuron, neuron, sites.read_level, Role.WEIGHT, scale)
        return draft.finish()

    def _fill(self, blueprint: Blueprint, kind: Kind, rng: np.random.Generator) -> Floats:
        cells, roles, ties, scales = blueprint
        weight, bias = self._settings.weight, self._settings.bias
        values = _initial(weight, len(cells), rng) * scales
        steps = weight.mutate_power * scales

        chosen = roles == Role.BIAS
        values[chosen] = _initial(bias, int(chosen.sum()), rng) * scales[chosen]
        steps[chosen] = bias.mutate_power * scales[chosen]
        chosen = roles == Role.TAP
        values[chosen] = (_initial(weight, ties.max() + 1, rng)[ties] * scales)[chosen]
        steps[chosen] *= SHARED_STEP
        chosen = roles == Role.TAIL
        noise = rng.normal(size=len(cells))
        if kind == Kind.FREE and (self._substrate.input_shape or rng.random() < 0.5):
            noise = (1 + PATCH_NOISE * noise) * scales  # about the mean of each patch
        elif kind == Kind.PRODUCT:
            # About the same pattern at every scale.
            noise = rng.normal(size=ties.max() + 1)[ties] + LEVEL_NOISE * noise
        values[chosen] = (noise * scales)[chosen]
        steps[chosen] *= PRODUCT_STEP if kind == Kind.PRODUCT else SHARED_STEP
        chosen = roles == Role.SCAFFOLD
        values[chosen] = 1.0
        steps[chosen] *= SCAFFOLD_STEP

        table = np.zeros((len(cells), COLUMNS))
        table[:, : CHILD + 1], table[:, STEP] = cells, steps
        lowest, highest = (
            np.where(roles == Role.BIAS, getattr(bias, bound), getattr(weight, bound))
            for bound in ("min_value", "max_value")
        )
        table[:, WEIGHT] = np.clip(values, lowest, highest)
        if self._settings.initial_connection.startswith("partial") and kind == Kind.FREE:
            dropped = rng.random(len(cells)) >= self._settings.connection_fraction
            table = reachable(table[~(dropped & (roles == Role.WEIGHT))])
        return table


def _initial(settings: WeightSettings, count: int, rng: np.random.Generator) -> Floats:
    unit = rng.uniform(-2, 2, count) if settings.init_uniform else rng.normal(size=count)
    return settings.init_mean + settings.init_stdev * unit
