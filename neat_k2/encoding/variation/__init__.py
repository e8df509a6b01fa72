"""Founding, mutation, crossover and distance, for one config."""

from __future__ import annotations

import functools
from typing import TYPE_CHECKING, Protocol

import numpy as np

from neat_k2.encoding.genes import COLUMNS, Genes
from neat_k2.encoding.settings import Settings
from neat_k2.encoding.substrate import Substrate
from neat_k2.encoding.variation.founders import FOUNDERS, Founder
from neat_k2.encoding.variation.kernels.rules import pack_rules
from neat_k2.encoding.variation.sites import Sites
from neat_k2.encoding.variation.tuning import Tuning
from neat_k2.errors import SettingError
from neat_k2.jit import lazy_module

if TYPE_CHECKING:
    from neat_k2.encoding.variation.mutations import Mutator

MAX_SPARE_HIDDEN = 32
MAX_STEP_ADAPTATION = 10
_mutations = lazy_module("neat_k2.encoding.variation.mutations")
_pairing = lazy_module("neat_k2.encoding.variation.kernels.pairing_kernel")


class RandomBits(Protocol):
    """The `random` module, or a `random.Random`."""

    def getrandbits(self, count: int, /) -> int: ...


class Variation:
    """Makes new genes. Every result is a valid graph, and no parent is ever changed."""

    def __init__(
        self, settings: Settings, substrate: Substrate, tuning: Tuning | None = None
    ) -> None:
        _check(settings, substrate)
        self.settings = settings
        self.substrate = substrate
        self.tuning = tuning = tuning or Tuning()
        self._sites = Sites(substrate, settings.num_hidden, settings.max_depth)
        # Room for each neuron to divide into about sixteen.
        room = max(1, 4 // substrate.bits)
        default = min(self._sites.read_level + room, substrate.deepest_level)
        self.max_depth = settings.max_depth or default
        self._blend = float(tuning.mate_share), float(tuning.mate_share_spread), tuning.few_weights
        self._terms = _distance_terms(settings, tuning)

    def found(self, rng: RandomBits) -> Genes:
        """The genes of a founder."""
        generator = np.random.default_rng(rng.getrandbits(63))
        if self.settings.initial_connection == "unconnected":
            return Genes(self.substrate.k, np.empty((0, COLUMNS)))
        return self._founders[generator.integers(len(self._founders))].found(generator)

    def mutate(self, genes: Genes, rng: RandomBits) -> Genes:
        """A mutated copy."""
        if genes.k != self.substrate.k:
            raise self.substrate.mismatch(genes.k)
        return Genes(genes.k, self._mutator.mutate(genes, rng.getrandbits(63)), genes.root)

    def cross(self, fitter: Genes, mate: Genes, rng: RandomBits) -> tuple[Genes, float]:
        """A child with the fitter parent's structure, and the mate's share in it."""
        if fitter is mate:
            return fitter, 0.0
        table, share = _pairing.cross(fitter.table, mate.table, *self._blend, rng.getrandbits(63))
        return Genes(fitter.k, table, fitter.root), share

    def distance(self, first: Genes, second: Genes, activations_differ: bool = False) -> float:
        """The speciation distance, scaled for the usual threshold of 3."""
        distance: float = _pairing.distance(first.table, second.table, *self._terms)
        return distance + activations_differ * self._terms[1] / self.tuning.weight_term

    @functools.cached_property
    def _founders(self) -> list[Founder]:
        kinds = [kind(self.settings, self.tuning, self._sites) for kind in FOUNDERS]
        return [founder for founder in kinds if founder.suits()]

    @functools.cached_property
    def _mutator(self) -> Mutator:
        scale = self._founders[0].weight_scale
        rules = pack_rules(self.settings, self.tuning, self._sites, self.max_depth, scale)
        mutator: Mutator = _mutations.Mutator(self.settings, self._sites.table, rules)
        return mutator


def _distance_terms(settings: Settings, tuning: Tuning) -> tuple[float, float, float, int]:
    """The config's coefficients, scaled down to keep unrelated genomes of one size together.

    With many weights all such genomes are equally far apart, so past the threshold each would be a
    species of its own. Their sizes part them into a few.
    """
    disjoint = settings.compatibility_disjoint_coefficient
    weight = settings.compatibility_weight_coefficient * tuning.weight_term
    scale = tuning.unrelated_distance / max(disjoint + weight, tuning.unrelated_distance)
    return scale * disjoint, scale * weight, min(disjoint, 1.0) * tuning.size_term, tuning.few_genes


def _check(settings: Settings, substrate: Substrate) -> None:
    deepest = substrate.deepest_level
    if settings.max_depth is not None and not 1 <= settings.max_depth <= deepest:
        raise SettingError(
            "max_depth",
            f"{settings.max_depth} is out of range. With k = {substrate.k}, use 1 to {deepest}, "
            "or leave the key out.",
        )
    if not 0 <= settings.spare_hidden <= MAX_SPARE_HIDDEN:
        raise SettingError("spare_hidden", f"use a value from 0 to {MAX_SPARE_HIDDEN}.")
    if not 0 <= settings.step_adaptation <= MAX_STEP_ADAPTATION:
        raise SettingError(
            "step_adaptation", f"use a value from 0 (fixed step sizes) to {MAX_STEP_ADAPTATION}."
        )
