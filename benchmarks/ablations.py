"""Parts of K2 that can be switched off, to see what each one earns."""

from __future__ import annotations

from typing import Any

from neat_k2.encoding.variation import Variation
from neat_k2.encoding.variation.tuning import Tuning

NO_GROWTH = "the pins' level"

# Each entry becomes a contestant: K2 with these config keys, or fields of Tuning, changed.
ABLATIONS: dict[str, dict[str, object]] = {
    "no-link-sharing": {"link_sharing": False},
    "no-spare-hidden": {"spare_hidden": 0},
    "no-crossover": {"mate_share": 0},
    "no-step-adaptation": {"step_adaptation": 0},
    "no-gain": {"gain_spread": 0},
    "no-node-add": {"node_add_prob": 0},
    "no-node-delete": {"node_delete_prob": 0},
    "no-conn-add": {"conn_add_prob": 0},
    "no-conn-delete": {"conn_delete_prob": 0},
    "no-split-or-unshare": {"refine_chance": 0},
    "no-relink-or-collapse": {"simplify_chance": 0},
    "no-growth": {"max_depth": NO_GROWTH},
}

# The search rows that they run on.
ABLATION_ROWS = ("xor", "double-pole", "multiplexer", "mirror-64", "boxes", "shift-64")


def config_keys(changes: dict[str, object]) -> dict[str, object]:
    """The changes that a config file can hold."""
    return {
        key: value
        for key, value in changes.items()
        if key not in Tuning._fields and value != NO_GROWTH
    }


def retune(genome_config: Any, changes: dict[str, Any]) -> None:
    """Make the other changes, to a loaded K2 config."""
    if changes.get("max_depth") == NO_GROWTH:
        genome_config.max_depth = genome_config.substrate.pin_level
    if tuning := {key: value for key, value in changes.items() if key in Tuning._fields}:
        settings = genome_config.variation.settings
        genome_config.variation = Variation(settings, genome_config.substrate, Tuning(**tuning))
