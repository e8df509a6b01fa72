"""Pictures of networks, family trees and whole runs. Each is loaded when it is first used.

from neat_k2 import draw

draw.save(draw.network(winner, config), "winner.svg")
"""

from __future__ import annotations

import importlib
from typing import Any

# Public name: its module. No module may have a public name, which importing it would replace.
_MODULES = {
    "save": "saving",
    "network": "networks.network_graph",
    "weights": "networks.weight_maps",
    "activity": "networks.activity_animation",
    "report_card": "networks.scorecard",
    "changes": "networks.change_graph",
    "importance": "explained.importance_chart",
    "response": "explained.response_chart",
    "genes": "k2.gene_graph",
    "adjacency": "k2.adjacency_matrix",
    "substrate": "k2.substrate_space",
    "lineage": "heredity.lineage_chart",
    "tree_centers": "heredity.center_panels",
    "strip": "heredity.center_panels",
    "overview": "evolution.overview_chart",
    "population_map": "evolution.population_chart",
    "population_animation": "evolution.population_chart",
    "compare": "evolution.comparison_chart",
    "compare_table": "evolution.comparison_table",
}

__all__ = sorted(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"neat_k2.draw has no {name!r}; it has {', '.join(__all__)}.")
    return getattr(importlib.import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
