"""The plain records that go into a run file and come out of it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

RUNNING, KILLED, IMPORTED = "running", "killed", "imported"


@dataclass(frozen=True)
class Setup:
    """What a run was started or resumed with."""

    kind: str  # "k2", "direct", "adaptive" or "izhikevich"
    classes: dict[str, str]  # the names of the config's classes, by role; never imported
    config: str  # in neat-python's INI format
    versions: dict[str, str]
    seed: int | None
    node_names: dict[int, str]
    minimises: bool
    functions: dict[str, list[str]]  # the names of the user's own activations and aggregations
    started_from: tuple[int, ...] = ()  # the keys of the genomes that `Population(start=)` got
    imported: bool = False  # whether it was made from checkpoints, which hold no parents

    @property
    def sign(self) -> float:
        """1 if a higher fitness is better, else -1."""
        return -1.0 if self.minimises else 1.0


class Bookmark(NamedTuple):
    """A place in a run file. The random token tells it from the same place in another file."""

    run: int
    round: int
    token: str


class RunInfo(NamedTuple):
    """One of a file's runs. A branch counts the generations that it has from its parent too."""

    id: int
    status: str
    generations: int
    parent: int | None
    branched_after: int | None  # the last generation that it has in common with the parent
    started: float  # in seconds since 1970
    updated: float
    first_generation: int  # above 0 if recording began late
    genome: str  # the name of the genomes' class


class GenomeInfo(NamedTuple):
    """What is known of a genome without its genes. Species and fitness are its latest."""

    key: int
    birth: int
    last_generation: int
    species: int | None
    fitness: float
    parents: tuple[int, ...]
    shares: dict[int, float]
    nodes: int
    weights: int
    main_parent: int | None


class SpeciesInfo(NamedTuple):
    """A species, the one that it split from, and its first and last generations."""

    key: int
    parent: int | None
    first: int
    last: int


class Origin(NamedTuple):
    """The genome in which a gene first appeared, and that genome's birth."""

    key: int
    generation: int
