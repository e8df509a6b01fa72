"""The strategy for large K2 genomes: a `Climber`, fed with the inputs that they have seen."""

from __future__ import annotations

import functools
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from neat_k2 import host
from neat_k2.encoding.design import Model
from neat_k2.encoding.design.design import is_founder
from neat_k2.encoding.design.sample import Sample
from neat_k2.encoding.genes import STEP, Floats
from neat_k2.encoding.kinds import Config, Genome, is_k2
from neat_k2.encoding.layout.transfer import same_pins
from neat_k2.encoding.variation import Variation
from neat_k2.encoding.variation.climber import CENTER, Climber
from neat_k2.encoding.variation.designed import fit_to_inputs
from neat_k2.encoding.variation.directions import Whitener
from neat_k2.measures.fitness import merit
from neat_k2.network.input_log import listen, seen_inputs
from neat_k2.plugin.breeding.strategy import LISTENERS, Birth, Brood, Strategy
from neat_k2.plugin.breeding.vectors import distinct_rows, has_plain_genomes
from neat_k2.plugin.k2_genome import K2Genome, settings_of

MAX_ROWS, MAX_VALUES = 768, 2**21  # of the sample, which checkpoints hold
KNOTS = 1024
HUGE = 1e15  # sums of values this large are still finite in single precision


class Climbing(Strategy):
    """All species are bred as one. It starts from the fittest genome, or from a fitter newcomer."""

    restarts = True

    def __init__(self) -> None:
        self._climber: Climber | None = None
        self._children: list[int] = []  # their keys, in the climber's order
        self._activation = ""
        self._from_founder = False  # whether its weights were drawn before any input was seen
        self._rows: Floats | None = None

    @classmethod
    def suits(cls, genomes: Sequence[Genome], config: Config) -> bool:
        if not has_plain_genomes(config) or not all(is_k2(g) and g.genes.design for g in genomes):
            return False
        variation = settings_of(config).variation
        best = _fittest(genomes, config)
        return variation.has_designs and Model.read(best.genes, variation.substrate) is not None

    def prepare(self, genomes: Sequence[Genome], config: Config) -> None:
        super().prepare(genomes, config)
        listen(config, genomes[:: max(1, len(genomes) // LISTENERS)])

    def breed(
        self, broods: Sequence[Brood], keys: Iterator[int], config: Config, rng: np.random.Generator
    ) -> Iterable[Birth]:
        variation, sign = settings_of(config).variation, host.direction(config)
        settings, tuning = variation.settings, variation.tuning
        members = {genome.key: genome for brood in broods for genome in brood.members}
        best = _fittest(members.values(), config)
        had_no_inputs = self._rows is None
        self._remember_inputs(config)
        if self._climber and (
            best.key not in self.members
            or members.keys().isdisjoint(self._children)
            or not same_pins(self._climber.center.design.substrate, variation.substrate)
            or (had_no_inputs and self._rows is not None and self._from_founder)
        ):
            self._climber = None
        if self._climber is None:
            self._activation = best.activation
            self._from_founder = is_founder(best.genes) or (had_no_inputs and self._from_founder)
        activate = functools.partial(_activate, config, self._activation)
        sample = (
            None if self._rows is None or not tuning.whitening else Sample(self._rows, activate)
        )
        whitener = Whitener(sample, settings, tuning, int(rng.integers(2**63)))
        if self._climber:
            # A child that the user's code has taken away counts as the worst.
            worst = min(sign * genome.fitness for genome in members.values())
            merits = [sign * members[k].fitness if k in members else worst for k in self._children]
            portions = self._climber.tell(np.array(merits, float), settings, tuning)
            order = np.argsort(-portions, kind="stable")[: np.count_nonzero(portions)]
            shares = {self._children[place]: float(portions[place]) for place in order}
        else:
            self._climber, shares = (
                _start_from(best, self._from_founder, whitener, variation),
                {best.key: 1.0},
            )

        self._children = []
        for model in self._climber.ask(sum(brood.children for brood in broods), whitener, rng):
            self._children.append(key := next(keys))
            genes = model.genes(self._climber.step)
            yield Birth(
                type(best).assemble(key, genes, self._activation, variation.substrate), dict(shares)
            )
        self.favorite = self._children[CENTER]

    def _remember_inputs(self, config: Config) -> None:
        """Put the rows that are new before the older ones."""
        width = config.genome_config.num_inputs
        if self._rows is not None and self._rows.shape[1] != width:
            self._rows = None
        if (seen := seen_inputs(config)) is None:
            return
        known = np.isfinite(seen.rows)
        means = np.where(known, seen.rows, 0).sum(axis=0) / np.maximum(known.sum(axis=0), 1)
        rows: Any = np.where(known, seen.rows, means).clip(-HUGE, HUGE).astype(np.float32)
        rows = rows if self._rows is None else np.vstack([rows, self._rows])
        self._rows = rows[distinct_rows(rows)[: min(MAX_ROWS, max(32, MAX_VALUES // width))]]


def _start_from(
    genome: K2Genome, is_blind: bool, whitener: Whitener, variation: Variation
) -> Climber:
    model = Model.read(genome.genes, variation.substrate)
    assert model is not None  # `suits` has read it
    step = float(genome.genes.table[0, STEP])
    if whitener.sample and is_blind:
        step = variation.tuning.first_step * variation.settings.weight.mutate_power
        model = fit_to_inputs(model, whitener, step)
    return Climber(model, step)


def _fittest(genomes: Iterable[Any], config: Config) -> Any:
    sign = host.direction(config)
    return max(genomes, key=lambda genome: (merit(genome.fitness, sign), genome.key))


def _activate(config: Config, default: str, name: str | None, sums: Floats) -> Floats:
    """Any activation, a user's own too, on a large array: by a table of its values."""
    function = config.genome_config.activation_defs.get(name or default)
    low, high = float(sums.min()), float(sums.max())
    table = np.array([function(z) for z in np.linspace(low, high, KNOTS).tolist()], sums.dtype)
    places = (sums - low) * ((KNOTS - 1) / (high - low or 1.0)) + 0.5
    return np.nan_to_num(table).clip(-HUGE, HUGE).take(places.astype(np.intp), mode="clip")
