"""Find genomes and configs among inert objects, and build ones that work from their data.

They are known by their attributes and not by their classes, which may be the user's own.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import neat

from neat_k2.encoding.kinds import Genome
from neat_k2.encoding.layout import check_transfer, from_recipe
from neat_k2.errors import NeatK2Error, RunFileError
from neat_k2.history.blocks import GenomeData
from neat_k2.history.facts import Setup
from neat_k2.history.values import is_plain
from neat_k2.host import STOCK_FUNCTIONS
from neat_k2.plugin.config.loading import STOCK_PARTS
from neat_k2.plugin.config.values import as_text
from neat_k2.plugin.k2_genome import K2Genome
from neat_k2.runs.genomes import build_genome
from neat_k2.runs.pickles.inert import UNREADABLE, fields
from neat_k2.runs.setup import FUNCTION_ROLES

_NOT_IN_A_CONFIG_FILE = ("input_keys", "output_keys", "connection_fraction", "config_information")


@contextmanager
def interpreting(path: Path) -> Iterator[None]:
    """Report a pickle whose objects are not what they seemed."""
    try:
        yield
    except NeatK2Error:
        raise
    except (*UNREADABLE, AssertionError) as error:
        raise RunFileError(f"{path} does not hold what neat-python saves ({error!r}).") from error


def kind_of_genome(inert: Any) -> str | None:
    """The key in `KINDS` of a pickled genome, or None if this is no genome."""
    state = fields(inert)
    if "genes" in state.get("attributes", ()) and "format" in state:
        return "k2"
    if not all(isinstance(state.get(name), dict) for name in ("nodes", "connections")):
        return None
    node = fields(next(iter(state["nodes"].values()), None))
    if "bias" not in node:
        return None
    return "izhikevich" if "d" in node else "adaptive" if "bias_step" in node else "direct"


def attributes_of(inert: Any) -> dict[str, Any]:
    """A pickled genome's attributes, such as `key` and `fitness`."""
    state = fields(inert)
    return state["attributes"] if kind_of_genome(inert) == "k2" else state


def revive(inert: Any, config: neat.Config) -> Genome:
    """A genome of the config's class, with the genes and plain attributes of a pickled one."""
    attributes = attributes_of(inert)
    plain = {name: value for name, value in attributes.items() if is_plain(value)}
    if kind_of_genome(inert) == "k2":
        unchecked = K2Genome(None)
        unchecked.__setstate__(fields(inert))
        own_substrate = from_recipe(*attributes["substrate"].arguments)
        check_transfer(own_substrate, config.genome_config.substrate)
        genes = unchecked.genes.with_activations(unchecked.genes.activations)
        data = GenomeData(_without(plain, "genes"), genes, mate_share=unchecked.mate_share)
    else:
        nodes, connections = (
            [_plain_fields(gene) for gene in attributes[name].values()]
            for name in ("nodes", "connections")
        )
        data = GenomeData(_without(plain, "nodes", "connections"), None, nodes, connections)
    return build_genome(attributes["key"], data, config)


def is_config(inert: Any) -> bool:
    """Whether this is a pickled `neat.Config`."""
    return {"genome_config", "genome_type", "pop_size"} <= fields(inert).keys()


def setup_of(inert: Any, kind: str, minimises: bool) -> Setup:
    """The setup that a pickled config describes."""
    config = fields(inert)
    classes = {role: config[f"{role}_type"].__name__ for role in ("genome", *STOCK_PARTS)}
    sections = {"NEAT": config} | {classes[r]: fields(config[f"{r}_config"]) for r in classes}
    genome = sections[classes["genome"]]
    return Setup(
        kind=kind,
        classes=classes,
        config="\n".join(f"[{name}]\n{_lines(keys)}" for name, keys in sections.items()),
        versions={},
        seed=config.get("seed"),
        node_names={},
        minimises=minimises,
        functions={role: _own_functions(genome[f"{role}_defs"]) for role in FUNCTION_ROLES},
    )


def _lines(section: dict[str, Any]) -> str:
    texts = {
        key: as_text(value)
        for key, value in _without(section, *_NOT_IN_A_CONFIG_FILE).items()
        if value is not None and not isinstance(value, dict) and is_plain(value) and key[0] != "_"
    }
    if texts.get("initial_connection", "").startswith("partial"):
        texts["initial_connection"] += f" {section['connection_fraction']}"
    return "".join(f"{key} = {' '.join(text.split())}\n" for key, text in texts.items())


def _own_functions(function_set: Any) -> list[str]:
    return [
        name
        for name, function in fields(function_set)["functions"].items()
        if name not in STOCK_FUNCTIONS
        or function.module not in ("neat.activations", "neat.aggregations")
    ]


def _plain_fields(inert: Any) -> dict[str, Any]:
    return {name: value for name, value in fields(inert).items() if is_plain(value)}


def _without(values: dict[str, Any], *names: str) -> dict[str, Any]:
    return {name: value for name, value in values.items() if name not in names}
