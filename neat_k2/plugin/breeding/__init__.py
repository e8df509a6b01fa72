"""Strategies that make children from evaluated species."""

from neat_k2.plugin.breeding.climbing import Climbing
from neat_k2.plugin.breeding.guided import Guided
from neat_k2.plugin.breeding.mating import Crossover, Panmictic, Sexual
from neat_k2.plugin.breeding.strategy import Strategy

# For each value of the `recombination` key, its strategies: the first that suits is used.
STRATEGIES: dict[str, tuple[type[Strategy], ...]] = {
    "guided": (Climbing, Guided, Crossover),
    "crossover": (Crossover,),
    "sexual": (Sexual,),
    "panmictic": (Panmictic,),
}
