"""Describe a config in plain data, and build a working one from that description alone."""

from __future__ import annotations

import dataclasses
import functools
import io
import numbers
import platform
import re
from collections.abc import Mapping
from importlib import metadata
from typing import Any

import neat

from neat_k2 import host
from neat_k2.encoding.kinds import GenomeConfig
from neat_k2.errors import GenomeError, RunFileError
from neat_k2.history.facts import Setup
from neat_k2.plugin.config.loading import STOCK_PARTS, config_from_text
from neat_k2.runs.genomes import KINDS, kind_of

FUNCTION_ROLES = ("activation", "aggregation")


def describe(config: neat.Config, node_names: Mapping[int, str], seed: int | None) -> Setup:
    """What a run file keeps of a config. It is never pickled, which would change a seeded run."""
    if not isinstance(node_names, Mapping) or not all(
        isinstance(key, numbers.Integral) for key in node_names
    ):
        raise RunFileError(
            'node_names maps node keys to names, such as {-1: "x", 0: "y"}: '
            "inputs are -1, -2, ... and outputs 0, 1, ..."
        )
    text = io.StringIO()
    host.write_neat_section(text, config)
    classes = {role: getattr(config, f"{role}_type") for role in ("genome", *STOCK_PARTS)}
    for role, cls in classes.items():
        text.write(f"\n[{cls.__name__}]\n")
        # Only config.save needs this method, so users' classes often lack it.
        if hasattr(cls, "write_config"):
            cls.write_config(text, getattr(config, f"{role}_config"))
    return Setup(
        kind=kind_of(config.genome_type),
        classes={role: cls.__name__ for role, cls in classes.items()},
        config=_with_pin_counts(text.getvalue(), config.genome_config),
        versions=_versions(),
        seed=getattr(config, "seed", None) if seed is None else seed,
        node_names={int(key): str(name) for key, name in node_names.items()},
        minimises=host.direction(config) < 0,
        functions={role: host.own_functions(config.genome_config, role) for role in FUNCTION_ROLES},
    )


def build_config(setup: Setup, source: str) -> neat.Config:
    """A config for the built-in classes that are nearest to those that the run used."""
    genome = KINDS[setup.kind]
    stock = {**STOCK_PARTS, "genome": genome.__name__}
    names = {name: stock[role] for role, name in setup.classes.items() if name != "K2Reproduction"}
    text = re.sub(
        r"(?m)^\[(.*)\]$", lambda match: f"[{names.get(match[1], match[1])}]", setup.config
    )
    config = config_from_text(text, genome, source)
    for role in FUNCTION_ROLES:
        functions = host.functions_of(config.genome_config, role)
        functions |= {own: _MissingFunction(role, own) for own in setup.functions[role]}
    return config


def _with_pin_counts(text: str, settings: GenomeConfig) -> str:
    """Correct num_inputs and num_outputs, in case the script has added to the lists of keys."""
    counts = {"inputs": len(settings.input_keys), "outputs": len(settings.output_keys)}
    pattern = r"(?m)^(num_(inputs|outputs) *= *)\d+$"
    return re.sub(pattern, lambda match: f"{match[1]}{counts[match[2]]}", text)


@dataclasses.dataclass(frozen=True)
class _MissingFunction:
    """Holds the place of a user's own function, whose code is not in the file."""

    role: str
    name: str

    def __call__(self, value: Any) -> float:
        raise GenomeError(
            f"The {self.role} {self.name!r} was defined by the script that made this run. To run "
            f"the network, call config.genome_config.add_{self.role}({self.name!r}, function)."
        )


@functools.cache
def _versions() -> dict[str, str]:
    names = ("neat-k2", "neat-python", "numpy")
    # Empty for a package that runs from a checkout.
    found = {name: [each.version for each in metadata.distributions(name=name)] for name in names}
    return {name: each[0] for name, each in found.items() if each} | {
        "python": platform.python_version()
    }
