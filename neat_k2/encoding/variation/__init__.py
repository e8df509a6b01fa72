"""Make the first genes of a run, mutate them, cross them and measure their distance."""

from __future__ import annotations

import functools
from typing import TYPE_CHECKING, Protocol

import numpy as np

from neat_k2.encoding.design import Model
from neat_k2.encoding.genes import STEP, Genes
from neat_k2.encoding.layout import Substrate
from neat_k2.encoding.settings import Settings
from neat_k2.encoding.variation import activations
from neat_k2.encoding.variation.designed import mutate_model
from neat_k2.encoding.variation.founders import FOUNDERS, Founder, FreeFounder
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
        room = max(1, tuning.growth_bits // substrate.bits)
        default = min(self._sites.read_level + room, substrate.deepest_level)
        self.max_depth = settings.max_depth or default
        self._blend = float(tuning.mate_share), float(tuning.mate_share_spread), tuning.few_weights
        self._terms = _distance_terms(settings, tuning)

    @property
    def has_designs(self) -> bool:
        """Whether founders have designs."""
        return self._free not in self._founders

    def found(self, rng: RandomBits) -> Genes:
        """The genes of a founder."""
        generator, settings = _generator(rng), self.settings
        founders, chances = zip(*self._founders.items(), strict=True)
        kind = generator.choice(len(founders), p=chances) if len(founders) > 1 else 0
        genes: Genes = founders[kind].found(generator)
        if settings.activation_default.lower() in ("none", "random") and not genes.design:
            # Sites with no neuron get a function too, for a neuron that is added there later.
            sites = np.arange(self.substrate.num_inputs + 1, len(self._sites.table))
            sites = sites[: self.tuning.most_drawn_activations]
            return activations.redraw(
                genes, self._sites, sites, settings.activation_options, generator
            )
        return genes

    def mutate(self, genes: Genes, rng: RandomBits) -> Genes:
        """A mutated copy."""
        if genes.k != self.substrate.k:
            raise self.substrate.mismatch(genes.k)
        if genes.design and self.has_designs and (model := Model.read(genes, self.substrate)):
            step = float(genes.table[0, STEP])
            return mutate_model(model, step, self.settings, self.tuning, _generator(rng))
        table = self._mutator.mutate(genes, rng.getrandbits(63))
        return self._mutate_activations(Genes(genes.k, table, genes.root, genes.activations), rng)

    def _mutate_activations(self, genes: Genes, rng: RandomBits) -> Genes:
        """The genes, with each neuron's function drawn anew by `activation_mutate_rate`."""
        rate, options = self.settings.activation_mutate_rate, self.settings.activation_options
        if not rate or (len(options) == 1 and options[0] == self.settings.activation_default):
            return genes
        outputs = np.arange(len(self._sites.table))[-self.substrate.num_outputs :]
        sites, generator = np.append(self._mutator.live_sites(genes), outputs), _generator(rng)
        rate = min(rate, self.tuning.most_activation_changes / len(sites))
        chosen = sites[generator.random(len(sites)) < rate]
        return activations.redraw(genes, self._sites, chosen, options, generator)

    def cross(self, fitter: Genes, mate: Genes, rng: RandomBits) -> tuple[Genes, float]:
        """A child with the fitter parent's structure, and the mate's share in it."""
        if fitter is mate:
            return fitter, 0.0
        table, share = _pairing.cross(fitter.table, mate.table, *self._blend, rng.getrandbits(63))
        return fitter.with_table(table), share

    def distance(self, first: Genes, second: Genes, activations_differ: bool = False) -> float:
        """The speciation distance, scaled for the usual threshold of 3."""
        disjoint, weight, size, few = self._terms
        if first.design and second.design:
            size = 0.0  # their sizes depend more on the layout than on the design
        distance: float = _pairing.distance(first.table, second.table, disjoint, weight, size, few)
        differing = 1.0 if activations_differ else activations.difference(first, second)
        return distance + differing * weight / self.tuning.weight_term

    @functools.cached_property
    def _free(self) -> FreeFounder:
        return FreeFounder(self.settings, self.tuning, self._sites)

    @functools.cached_property
    def _founders(self) -> dict[Founder, float]:
        """The kinds that suit the config, and the chance of each."""
        kinds = [kind(self.settings, self.tuning, self._sites) for kind in FOUNDERS]
        likely = {kind: likelihood for kind in kinds if (likelihood := kind.likelihood())}
        return {kind: likely[kind] / sum(likely.values()) for kind in likely} or {self._free: 1.0}

    @functools.cached_property
    def _mutator(self) -> Mutator:
        scale = self._free.weight_scale
        rules = pack_rules(self.settings, self.tuning, self._sites, self.max_depth, scale)
        mutator: Mutator = _mutations.Mutator(self.settings, self._sites.table, rules)
        return mutator


def _generator(rng: RandomBits) -> np.random.Generator:
    return np.random.default_rng(rng.getrandbits(63))


def _distance_terms(settings: Settings, tuning: Tuning) -> tuple[float, float, float, int]:
    """The config's coefficients, scaled down to keep unrelated genomes of one size together.

    With many weights, all unrelated genomes are about equally far apart. If that distance were over
    the threshold, each would be a species of its own. So only their sizes divide them into species.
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
