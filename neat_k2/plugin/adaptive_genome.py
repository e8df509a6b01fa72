"""A direct NEAT genome whose every weight evolves its own mutation step size."""

from __future__ import annotations

import math
import random
from collections.abc import Iterable
from typing import Any, ClassVar

import neat
from neat.attributes import FloatAttribute
from neat.config import ConfigParameter
from neat.genes import BaseGene, DefaultConnectionGene, DefaultNodeGene
from neat.genome import DefaultGenomeConfig

from neat_k2 import host
from neat_k2.errors import SettingError

# A step size stays within these multiples of its `*_mutate_power`.
SMALLEST_STEP, LARGEST_STEP = 1e-4, 3.0
MAX_ADAPTATION = 10.0


class _Adapted(FloatAttribute):  # type: ignore[misc]
    """A weight or bias. The genome mutates it, since the rule depends on the genome's size."""

    def mutate_value(self, value: float, config: DefaultGenomeConfig) -> float:
        return value


class _Step:
    """The attribute for a weight's or bias's step, which starts at its `*_mutate_power`."""

    def __init__(self, name: str, adapted: _Adapted) -> None:
        self.name = name
        self.adapted = adapted

    def get_config_params(self) -> list[ConfigParameter]:
        return []

    def validate(self, config: DefaultGenomeConfig) -> None:
        if self.init_value(config) < 0:
            raise SettingError(self.adapted.mutate_power_name, "a step size cannot be negative.")

    def init_value(self, config: DefaultGenomeConfig) -> float:
        return float(getattr(config, self.adapted.mutate_power_name))

    def mutate_value(self, value: float, config: DefaultGenomeConfig) -> float:
        return value

    def mutate(
        self, genes: Iterable[BaseGene], config: DefaultGenomeConfig, common: float, own: float
    ) -> None:
        """Change each step size and then use it, so that selection judges the new one."""
        adapted, power = self.adapted, self.init_value(config)
        rate = getattr(config, adapted.mutate_rate_name)
        rate_with_replacing = rate + getattr(config, adapted.replace_rate_name)
        for gene in genes:
            draw = random.random()
            if draw < rate:
                step = getattr(gene, self.name) * math.exp(random.gauss(common, own))
                step = min(max(step, SMALLEST_STEP * power), LARGEST_STEP * power)
                setattr(gene, self.name, step)
                value = random.gauss(getattr(gene, adapted.name), step)
                setattr(gene, adapted.name, adapted.clamp(value, config))
            elif draw < rate_with_replacing:
                setattr(gene, adapted.name, adapted.init_value(config))

    def extend(self, attributes: list[Any]) -> list[Any]:
        """A gene's attributes, with its weight or bias adapted and this step added."""
        name = self.adapted.name
        return [*(self.adapted if each.name == name else each for each in attributes), self]


_WEIGHT_STEP = _Step("step", _Adapted("weight"))
_BIAS_STEP = _Step("bias_step", _Adapted("bias"))


class AdaptiveConnectionGene(DefaultConnectionGene):  # type: ignore[misc]
    """A connection with a `step`: the standard deviation of its weight's mutations."""

    _gene_attributes: ClassVar[list[Any]] = _WEIGHT_STEP.extend(
        host.gene_attributes(DefaultConnectionGene)
    )
    step: float

    @classmethod
    def get_config_params(cls) -> list[ConfigParameter]:
        return [*super().get_config_params(), ConfigParameter("step_adaptation", float, 1.0)]

    def crossover(self, gene2: BaseGene) -> BaseGene:
        child = super().crossover(gene2)
        child.step = (self if child.weight == self.weight else gene2).step
        return child


class AdaptiveNodeGene(DefaultNodeGene):  # type: ignore[misc]
    """A node with a `bias_step`: the standard deviation of its bias's mutations."""

    _gene_attributes: ClassVar[list[Any]] = _BIAS_STEP.extend(host.gene_attributes(DefaultNodeGene))
    bias_step: float

    def crossover(self, gene2: BaseGene) -> BaseGene:
        child = super().crossover(gene2)
        child.bias_step = (self if child.bias == self.bias else gene2).bias_step
        return child


class AdaptiveGenome(neat.DefaultGenome):  # type: ignore[misc]
    """A `DefaultGenome` with a self-adaptive step size for each weight and bias.

        config = neat_k2.load_config("config-feedforward", neat_k2.AdaptiveGenome)

    Step sizes follow Schwefel's log-normal rule from evolution strategies: with n weights, each
    is multiplied by exp(N/√(2n) + Nᵢ/√(2√n)), where N is drawn once and Nᵢ for each weight.
    """

    @classmethod
    def parse_config(cls, param_dict: dict[str, Any]) -> DefaultGenomeConfig:
        param_dict["node_gene_type"] = AdaptiveNodeGene
        param_dict["connection_gene_type"] = AdaptiveConnectionGene
        param_dict.setdefault("step_adaptation", "1.0")  # neat-python 1.1 applies no defaults
        config = DefaultGenomeConfig(param_dict, cls.__name__)
        if not 0 <= config.step_adaptation <= MAX_ADAPTATION:
            raise SettingError(
                "step_adaptation", f"use a value from 0 (fixed step sizes) to {MAX_ADAPTATION:g}."
            )
        return config

    def mutate(self, config: DefaultGenomeConfig) -> None:
        super().mutate(config)
        count = len(self.connections) + len(self.nodes)
        common = random.gauss(0.0, config.step_adaptation / math.sqrt(2 * count))
        own = config.step_adaptation / math.sqrt(2 * math.sqrt(count))
        _WEIGHT_STEP.mutate(self.connections.values(), config, common, own)
        _BIAS_STEP.mutate(self.nodes.values(), config, common, own)
