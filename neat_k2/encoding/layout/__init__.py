"""The substrate, and where its pins go. A *pin* is an input, an output or the bias."""

from __future__ import annotations

import copyreg
from typing import Any

from neat_k2.encoding.layout.defaults import lay_out
from neat_k2.encoding.layout.substrate import Shape, Substrate
from neat_k2.encoding.layout.transfer import check_transfer

__all__ = ["Shape", "Substrate", "check_transfer", "from_recipe", "lay_out"]


def from_recipe(recipe: dict[str, Any]) -> Substrate:
    """Rebuild a substrate from its `recipe`. Pickles name this function."""
    return lay_out(**recipe)


# A recipe is a few numbers, where the locations of 100,000 pins are megabytes.
copyreg.pickle(Substrate, lambda substrate: (from_recipe, (substrate.recipe,)))
