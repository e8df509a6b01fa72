"""Change the constants of mutation and founding, to see what each one earns."""

from __future__ import annotations

from typing import Any

from neat_k2.encoding.variation import Variation
from neat_k2.encoding.variation.tuning import Tuning


def retune(genome_config: Any, changes: dict[str, Any]) -> None:
    """Give a loaded K2 config those of the changes that are fields of Tuning."""
    if tuning := {key: value for key, value in changes.items() if key in Tuning._fields}:
        settings = genome_config.variation.settings
        genome_config.variation = Variation(settings, genome_config.substrate, Tuning(**tuning))
