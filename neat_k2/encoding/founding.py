"""First genomes. A population starts with several kinds, and selection finds which suits the task."""

from __future__ import annotations

import enum
import math

import numpy as np

from neat_k2.encoding.blueprint import Blueprint, Draft, Role
from neat_k2.encoding.genes import (
    CHILD,
    COLUMNS,
    FIRST_ROOT,
    NODE,
    STEP,
    WEIGHT,
    Floats,
    Genes,
    Ints,
)
from neat_k2.encoding.layout import region_level, spatial_axes
from neat_k2.encoding.settings import Settings, WeightSettings
from neat_k2.encoding.sites import CODE, SOURCE_LEVEL, TARGET_LEVEL, Sites
from neat_k2.encoding.substrate import Substrate

MAX_FREE_WEIGHTS = 2560
MAX_SPARE_WEIGHTS = 200
FEW_OUTPUTS = 12
MAX_FILTER_AXES = 3
KNOB = dict(
    fan=4.0,
    scaffold=0.05,
    tail=0.3,
    bare=0.22,
    smooth=0.3,
    tie=0.85,
    rec=1.0,
    pm=0.0,
    ps=1.0,
    pb=1.0,
    orth=0,
    hout=1.0,
    init=1.1,
    step=1.2,
)


class Kind(enum.Enum):
    """What joins the inputs to the outputs."""

    FREE = "a weight for each pair of pins, or of patches when there are too many"
    PRODUCT = "one shared node for each level: a Kronecker product"
    FILTER = "the same local filter at every place of an image"


class Founder:
    """Draws the genes of generation 0."""

    def __init__(self, settings: Settings, substrate: Substrate, sites: Sites) -> None:
        self._settings, self._substrate, self._sites = settings, substrate, sites
        self._blueprints: dict[tuple[Kind, int, int], Blueprint] = {}
        self._free_level = self._finest_affordable_level(settings.num_hidden)
        self.kinds = self._kinds()
        fan_in = self._cells(sites.inputs, self._free_level)
        self._spare_hidden = min(settings.spare_hidden, MAX_SPARE_WEIGHTS // fan_in)
        # The size of a new weight that leaves a neuron's sum in its working range.
        self.weight_scale = min(1.0, math.sqrt(KNOB["fan"] / fan_in))

    def found(self, rng: np.random.Generator) -> Genes:
        """One founder's genes."""
        settings, k = self._settings, self._substrate.k
        if settings.initial_connection == "unconnected":
            return Genes(k, np.empty((0, COLUMNS)))
        kind = self.kinds[rng.integers(len(self.kinds))]
        hidden = settings.num_hidden
        if kind == Kind.FREE and self._spare_hidden and rng.random() >= KNOB["bare"]:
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

    def _kinds(self) -> list[Kind]:
        substrate, settings = self._substrate, self._settings
        if substrate.pin_level == 1 or substrate.num_outputs <= FEW_OUTPUTS:
            return [Kind.FREE]
        kinds = [Kind.FREE, Kind.PRODUCT]
        direct = settings.initial_connection.endswith("_direct") or not settings.num_hidden
        if (
            direct
            and not settings.initial_connection.startswith("fs_neat")
            and self._is_image_map()
        ):
            kinds.append(Kind.FILTER)
        return kinds if settings.link_sharing else [Kind.FREE]

    def _is_image_map(self) -> bool:
        """Whether inputs and outputs are plain grids, laid out alike by default."""
        substrate = self._substrate
        for shape in (substrate.input_shape, substrate.output_shape):
            if shape is None or not 2 <= substrate.dimensions <= MAX_FILTER_AXES:
                return False
            axes = spatial_axes(shape, substrate.dimensions)
            if len(axes) < 2 or math.prod(shape[axis] for axis in axes) < math.prod(shape):
                return False
        explicit = any("location" in key for key in substrate.recipe or ["location"])
        levels = {substrate.input_level, substrate.output_level}
        return not explicit and levels == {int(self._sites.inputs[0, SOURCE_LEVEL])}

    def _cells(self, sites: Ints, level: int) -> int:
        return len(np.unique(sites[:, CODE] >> self._substrate.shift(level)))

    def _finest_affordable_level(self, hidden: int) -> int:
        sites = self._sites
        deepest = max(int(sites.inputs[0, SOURCE_LEVEL]), int(sites.outputs[0, TARGET_LEVEL]))
        for level in range(max(deepest, sites.hidden_level), 1, -1):
            inputs, outputs = self._cells(sites.inputs, level), self._cells(sites.outputs, level)
            if inputs * (outputs + hidden) <= MAX_FREE_WEIGHTS:
                return level
        return 1

    def _draft(self, kind: Kind, hidden_count: int, only_input: int) -> Blueprint:
        settings, substrate, sites = self._settings, self._substrate, self._sites
        scheme = settings.initial_connection
        inputs = sites.inputs if only_input < 0 else sites.inputs[[only_input]]
        hidden, outputs = sites.hidden[:hidden_count], sites.outputs
        level = self._free_level if kind == Kind.FREE else region_level(substrate.bits)
        hidden_level = max(self._free_level, sites.hidden_level)
        scale = self.weight_scale if kind == Kind.FREE and only_input < 0 else 1.0
        draft = Draft(substrate)
        if kind == Kind.FILTER:
            draft.convolve(1 / math.sqrt(3**substrate.dimensions))
        elif (
            scheme.endswith("_direct")
            or only_input >= 0
            or not (settings.num_hidden and len(hidden))
        ):
            draft.join(inputs, outputs, level, Role.WEIGHT, scale, name=level)
        draft.join(inputs, hidden, hidden_level, Role.WEIGHT, self.weight_scale, name=100)
        draft.join(hidden, outputs, hidden_level, Role.WEIGHT, scale * KNOB["hout"], name=200)
        draft.join(sites.bias, outputs, level, Role.BIAS, scale)
        draft.join(sites.bias, hidden, hidden_level, Role.BIAS, self.weight_scale)
        if not substrate.feed_forward:
            few = outputs if len(outputs) <= FEW_OUTPUTS else outputs[:0]
            for neuron in np.vstack([hidden, few])[:, None]:
                draft.join(neuron, neuron, sites.read_level, Role.WEIGHT, scale * KNOB["rec"])
        return draft.finish()

    def _fill(self, blueprint: Blueprint, kind: Kind, rng: np.random.Generator) -> Floats:
        cells, roles, ties, scales = blueprint
        weight, bias = self._settings.weight, self._settings.bias
        values = _initial(weight, len(cells), rng) * scales * KNOB["init"]
        steps = weight.mutate_power * scales * KNOB["step"]

        chosen = roles == Role.BIAS
        values[chosen] = _initial(bias, int(chosen.sum()), rng) * scales[chosen]
        steps[chosen] = bias.mutate_power * scales[chosen] * KNOB["step"]
        chosen = roles == Role.TAP
        values[chosen] = (_initial(weight, ties.max() + 1, rng)[ties] * scales)[chosen]
        steps[chosen] *= KNOB["tail"]
        chosen = roles == Role.TAIL
        noise = rng.normal(size=len(cells))
        if kind == Kind.FREE and (self._substrate.input_shape or rng.random() < 0.5):
            noise = (1 + KNOB["smooth"] * noise) * scales  # about the mean of each patch
        elif kind == Kind.PRODUCT and rng.random() < KNOB["tie"]:
            # About the same pattern at every scale.
            noise = rng.normal(size=ties.max() + 1)[ties] + 0.05 * noise
        values[chosen] = (noise * scales)[chosen]
        steps[chosen] *= KNOB["tail"]
        chosen = roles == Role.SCAFFOLD
        values[chosen] = 1.0
        steps[chosen] *= KNOB["scaffold"]

        table = np.zeros((len(cells), COLUMNS))
        table[:, : CHILD + 1], table[:, STEP] = cells, steps
        lowest, highest = (
            np.where(roles == Role.BIAS, getattr(bias, bound), getattr(weight, bound))
            for bound in ("min_value", "max_value")
        )
        table[:, WEIGHT] = np.clip(values, lowest, highest)
        if self._settings.initial_connection.startswith("partial") and kind == Kind.FREE:
            dropped = rng.random(len(cells)) >= self._settings.connection_fraction
            table = _reachable(table[~(dropped & (roles == Role.WEIGHT))])
        return table


def _reachable(table: Floats) -> Floats:
    while not (kept := np.isin(table[:, NODE], np.append(table[:, CHILD], FIRST_ROOT))).all():
        table = table[kept]
    return table


def _initial(settings: WeightSettings, count: int, rng: np.random.Generator) -> Floats:
    unit = rng.uniform(-2, 2, count) if settings.init_uniform else rng.normal(size=count)
    return settings.init_mean + settings.init_stdev * unit
