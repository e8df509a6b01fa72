"""Who competes: each contestant turns the base config and a task's settings into a population."""

from __future__ import annotations

import random
import tempfile
from collections.abc import Mapping
from configparser import ConfigParser
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from unittest import mock

import neat

import neat_k2
from benchmarks.ablations import retune
from benchmarks.old_neat import old_neat
from neat_k2.encoding.variation.tuning import Tuning
from neat_k2.plugin.breeding.guided import Guided
from neat_k2.plugin.breeding.guided.tuning import GuidedTuning

Settings = Mapping[str, object]

BASE_CONFIG = Path(__file__).with_name("base.ini")
# K2's founders have about 6 hidden neurons on the small tasks, and at most 4 on the larger ones,
# where only 0.92 is quick enough to compete.
PEER_HIDDEN, OLD_PEER_HIDDEN = 6, 4


@dataclass(frozen=True)
class Contestant:
    """A genome class and its settings, on the installed neat-python or on 0.92."""

    title: str
    genome: str = "K2Genome"
    old: bool = False
    #: Whether neat_k2.Population runs K2 genomes, in place of neat.Population.
    retests: bool = True
    settings: Settings = field(default_factory=dict)

    @property
    def host(self) -> Any:
        """The `neat` package that evolves this contestant."""
        return old_neat() if self.old else neat

    def config(self, settings: Settings) -> Any:
        """The base config with these keys changed; `Section.key` names a new key's section."""
        parser = ConfigParser()
        parser.read(BASE_CONFIG, encoding="utf-8")
        homes = {key: section for section in parser.sections() for key in parser[section]}
        changes = {**settings, **self.settings}
        for name, value in changes.items():
            if name in Tuning._fields or name in GuidedTuning._fields:
                continue
            section, _, key = name.rpartition(".")
            parser[section or homes.get(key, "DefaultGenome")][key] = str(value)
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "config.ini")
            with path.open("w", encoding="utf-8") as file:
                parser.write(file)
            if self.genome != "DefaultGenome":
                config = neat_k2.load_config(path, getattr(neat_k2, self.genome))
                retune(config.genome_config, changes)
                return config
            host = self.host
            parts = host.DefaultReproduction, host.DefaultSpeciesSet, host.DefaultStagnation
            return host.Config(host.DefaultGenome, *parts, str(path))

    def tuned(self, settings: Settings) -> AbstractContextManager[object]:
        """While this is entered, guided breeding has the settings that are GuidedTuning's."""
        changes = {**settings, **self.settings}
        fields = {key: changes[key] for key in changes if key in GuidedTuning._fields}
        return mock.patch.object(Guided, "tuning", Guided.tuning._replace(**fields))

    def population(self, settings: Settings, seed: int) -> Any:
        """A new population, with `random` seeded for its whole run."""
        config = self.config(settings)
        random.seed(seed)
        ours = self.retests and self.genome == "K2Genome"
        return (neat_k2 if ours else self.host).Population(config)


_HIDDEN = {"num_hidden": OLD_PEER_HIDDEN}
# Founders share no hidden node, so at 3.0 each is a species, and 2.0.0 refuses to breed so many.
_HIDDEN_TOGETHER = {"num_hidden": PEER_HIDDEN, "compatibility_threshold": 4.0}
_CROSSOVER = {"DefaultReproduction.recombination": "crossover"}
CONTESTANTS = {
    "k2": Contestant("K2"),
    "k2-crossover": Contestant("K2, `recombination = crossover`", settings=_CROSSOVER),
    "k2-neat-population": Contestant("K2 in `neat.Population`", retests=False),
    "adaptive": Contestant("AdaptiveGenome", "AdaptiveGenome"),
    "neat": Contestant("neat-python 2.0.0", "DefaultGenome"),
    "neat-hidden": Contestant(
        f"2.0.0, {PEER_HIDDEN} hidden", "DefaultGenome", settings=_HIDDEN_TOGETHER
    ),
    "neat-0.92": Contestant("neat-python 0.92", "DefaultGenome", old=True),
    "neat-0.92-hidden": Contestant(
        f"0.92, {OLD_PEER_HIDDEN} hidden", "DefaultGenome", old=True, settings=_HIDDEN
    ),
    "hyperneat": Contestant("MultiNEAT's HyperNEAT", "CPPN"),  # see hyperneat.py
}
OURS = ("k2",)
