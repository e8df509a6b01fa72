"""Pictures of networks, family trees and whole runs. Each is loaded when it is first used.

from neat_k2 import draw

draw.save(draw.network(winner, config), "winner.svg")
"""

from __future__ import annotations

import importlib
from typing import Any

# Public name: its module. No module may share a public name, which importing it would replace.
_MODULES = {
    "save": "saving",
    "network": "network_graph",
    "weights": "weight_maps",
    "activity": "activity_animation",
    "report_card": "scorecard",
    "changes": "change_graph",
    "genes": "gene_graph",
    "adjacency": "adjacency_matrix",
    "substrate": "substrate_space",
    "lineage": "lineage_chart",
    "tree_centers": "center_panels",
    "strip": "center_panels",
    "overview": "overview_chart",
    "population_map": "population_chart",
    "population_animation": "population_chart",
    "compare": "comparison_chart",
}

__all__ = sorted(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"neat_k2.draw has no {name!r}; it has {', '.join(__all__)}.")
    return getattr(importlib.import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
