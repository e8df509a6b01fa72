"""Read a recorded run, with neither the script nor the config file that made it."""

from __future__ import annotations

import functools
import os
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import neat

from neat_k2.encoding.kinds import Genome
from neat_k2.errors import GenomeError, RunFileError
from neat_k2.history.blocks import GenomeData
from neat_k2.history.evidence import Evidence
from neat_k2.history.facts import Origin, Setup
from neat_k2.history.file_errors import decoding
from neat_k2.history.origins import origins
from neat_k2.history.writer import add_scores
from neat_k2.measures import center
from neat_k2.measures.changes import Changes, Gene, changes
from neat_k2.measures.diagnosis import Verdict, verdict
from neat_k2.plugin.conversion import convert
from neat_k2.plugin.scores import score
from neat_k2.runs.genomes import build_genome
from neat_k2.runs.sameness import KEY_SPACING, imprint, same_genes
from neat_k2.runs.score_keeper import keep_scores
from neat_k2.runs.setup import build_config
from neat_k2.runs.suitability import needs_no_conversion


def open_run(path: str | os.PathLike[str], run: int | None = None) -> Run:
    """Open the run in a file that was written to last, or else the one whose id is `run`.

        with neat_k2.open_run("xor.k2run") as run:
            for key in run.main_line(run.champion.key)[1:]:
                print(key, run.info(key).fitness, run.changes(key).summary())

    The run may still be in progress; `refresh` catches up with it. Nothing in the file is run.
    """
    return Run(path, run)


class Run(Evidence):
    """A run's measures, family tree and genomes. A key that it lacks raises RunFileError."""

    @functools.cached_property
    def config(self) -> neat.Config:
        """The run's latest config, with built-in classes in place of the user's own."""
        with decoding(self.path):
            return build_config(self.setup, f"the config in {self.path}")

    def refresh(self) -> bool:
        """Catch up with a run in progress, and say whether it has changed."""
        setup = getattr(self, "setup", None)
        changed = super().refresh()
        if self.setup != setup:
            vars(self).pop("config", None)
        return changed

    @property
    def seed(self) -> int | None:
        """The config's seed, or the one given to `record`."""
        return self.setup.seed

    @property
    def versions(self) -> dict[str, str]:
        """The versions of Python and the packages that the run last used."""
        return self.setup.versions

    @property
    def best(self) -> Genome:
        """The first genome to get the run's best fitness, with that fitness."""
        key, fitness = self._best()
        genome = self.genome(key)
        genome.fitness = fitness
        return genome

    @property
    def champion(self) -> Genome:
        """The genome that the evidence shows to be best, with `estimate` and `standard_error`.

        It is `best` if fitness repeats exactly. Its `fitness` is its estimate.
        """
        key, estimate = self._champion()
        genome = self.genome(key)
        genome.fitness = estimate.fitness
        vars(genome).update(estimate=estimate.fitness, standard_error=estimate.standard_error)
        return genome

    @property
    def verdict(self) -> Verdict:
        """How the run stands, what holds it back, and what to change."""
        return verdict(self.generations, self.config)

    def genome(self, key: int) -> Genome:
        """A genome, with its latest fitness and its scores."""
        return self.genomes([key])[key]

    def genomes(self, keys: Iterable[int]) -> dict[int, Genome]:
        """`genome` for many keys at once, by key, in the order given."""
        infos = self.infos(keys)
        with decoding(self.path):
            genomes = {key: self._build(key, *each) for key, each in self._data(infos).items()}
        write = functools.partial(add_scores, self._absolute_path, self._row)
        for key, genome in genomes.items():
            keep_scores(genome, key, write)
            genome.fitness = infos[key].fitness
        for key, scores in self.scores_of(infos).items():
            vars(genomes[key])["scores"] = scores
        return genomes

    def add_scores(self, key: int, /, **scores: Any) -> None:
        """Write named scores for a genome to the file, as `neat_k2.score` does during a run."""
        score(self.genome(key), **scores)
        self.refresh()

    def key_of(self, genome: Genome) -> int:
        """The key under which this run holds a genome, found by its genes."""
        key, found = self.place_of(genome, genome.key)
        if not found:
            raise RunFileError(
                f"{self._name} has no genome with the genes of this genome {genome.key!r}. It is "
                "from another run, or has been changed. `neat-k2 info` lists the file's runs."
            )
        return key

    def place_of(self, genome: Genome, key: int) -> tuple[int, bool]:
        """The key that holds this genome and True, or else the key that it would get and False.

        A genome whose own `key` was taken is recorded a multiple of KEY_SPACING further on.
        """
        genes = imprint(genome)
        while key in self:
            if same_genes(genes, imprint(self.genome(key))):
                return key, True
            key += KEY_SPACING
        return key, False

    def changes(self, key: int, parent: int | None = None) -> Changes:
        """What changed to make a genome from its main parent, or from any other genome."""
        parent = self.info(key).main_parent if parent is None else parent
        if parent is None:
            raise RunFileError(
                f"Genome {key} is a founder and has no parent. Name a genome to compare it with."
            )
        return changes(self.genome(parent), self.genome(key), self.config)

    def origins(self, key: int) -> dict[Gene, Origin]:
        """For each of a genome's genes, the ancestor (or itself) in which it first appeared."""
        return origins(self, key, self.genome)

    def center(self, generation: int) -> Genome:
        """The mean of a generation's genomes in weight space, as a genome."""
        return self._center(self.members(generation))

    def tree_centers(self, keys: Iterable[int]) -> dict[int, Genome]:
        """The center of those of `keys` that were born in each generation, oldest first."""
        born = defaultdict(list)
        for key, info in self.infos(keys).items():
            born[info.birth].append(key)
        return {generation: self._center(born[generation]) for generation in sorted(born)}

    def _build(self, key: int, born: int, data: GenomeData) -> Genome:
        """A genome from the round `born`, converted if the run later changed to another kind."""
        first, setup = next(each for each in reversed(self._setups()) if each[0] <= born)
        own = self._once(f"config {first}", lambda: self._unlike_config(setup))
        genome = build_genome(key, data, own or self.config)
        if own is not None:
            with suppress(GenomeError):  # one that cannot be converted stays as it was
                return convert(genome, own, self.config)
        return genome

    def _unlike_config(self, setup: Setup) -> neat.Config | None:
        """An earlier setup's config, if its genomes do not suit the latest one."""
        if (setup.kind, setup.config) == (self.setup.kind, self.setup.config):
            return None
        own = build_config(setup, f"an earlier config in {self.path}")
        return None if needs_no_conversion(own, self.config) else own

    def _center(self, keys: Iterable[int]) -> Genome:
        return center(list(self.genomes(sorted(keys)).values()), self.config)
