"""What a kind of founder is."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod

import numpy as np

from neat_k2.encoding.design.model import Model
from neat_k2.encoding.design.parts import Bias, Loop, Path
from neat_k2.encoding.genes import Floats, Genes
from neat_k2.encoding.settings import Settings, WeightSettings
from neat_k2.encoding.variation.sites import Sites
from neat_k2.encoding.variation.tuning import Tuning


class Founder(ABC):
    """One way to join the inputs to the outputs."""

    def __init__(self, settings: Settings, tuning: Tuning, sites: Sites) -> None:
        self.settings, self.tuning, self.sites = settings, tuning, sites
        self.substrate = sites.substrate

    @abstractmethod
    def likelihood(self) -> float:
        """How likely this kind is, beside the others; 0 if it does not suit the config."""

    @abstractmethod
    def found(self, rng: np.random.Generator) -> Genes:
        """One founder's genes."""


class DesignedFounder(Founder):
    """A kind whose genes have a design."""

    def allows_designs(self) -> bool:
        """Designs need the default nested layout, and weights that may be tied and may move."""
        settings, weight = self.settings, self.settings.weight
        scheme = settings.initial_connection
        stays_partial = scheme.startswith("partial") and not settings.conn_add_prob
        return (
            self.tuning.designs
            and self.substrate.pin_level > 1
            and not self.substrate.has_explicit_locations
            and settings.link_sharing
            and weight.mutate_rate * weight.mutate_power * (weight.max_value - weight.min_value) > 0
            and not (stays_partial or scheme.startswith("fs_neat"))
        )

    def fill(self, heads: tuple[Path, ...], rng: np.random.Generator) -> Genes:
        """Genes with these heads and random weights, for inputs of a guessed size."""
        settings = self.settings
        model = Model.empty(self.substrate)
        if settings.initial_connection != "unconnected":
            model = model.with_heads(heads)
        unit = self.tuning.guessed_units[rng.integers(len(self.tuning.guessed_units))]
        for path, (sources, targets) in model.design.shapes.items():
            family = settings.bias if path[-1] == Bias() else settings.weight
            values = initial(family, sources * targets, rng).reshape(sources, targets)
            if isinstance(path[-1], Bias | Loop):
                values *= self.tuning.designed_bias_size
            else:
                reads_maps = any(path[:length] in model.design.maps for length in range(len(path)))
                values /= math.sqrt(sources) * (1 if reads_maps else unit)
                if settings.initial_connection.startswith("partial"):
                    values *= rng.random(values.shape) < settings.connection_fraction
            model[path][:] = values
        step = self.tuning.first_step * settings.weight.mutate_power / unit
        return model.within(settings).genes(step, is_founder=True)


def initial(settings: WeightSettings, count: int, rng: np.random.Generator) -> Floats:
    """Fresh weights or biases, as the `*_init_*` keys say."""
    unit = rng.uniform(-2, 2, count) if settings.init_uniform else rng.normal(size=count)
    return settings.init_mean + settings.init_stdev * unit
