"""Every config key that neat-k2 knows: how to read it, and its default.

A *family* is a set of keys with one prefix, such as `weight_init_mean` and `weight_max_value`.
"""

from __future__ import annotations

import dataclasses
import math
import typing
from typing import Any, NamedTuple

from neat.activations import ActivationFunctionSet
from neat.aggregations import AggregationFunctionSet
from neat.math_util import stat_functions

from neat_k2.encoding.settings import Settings, WeightSettings
from neat_k2.plugin.config import values
from neat_k2.plugin.config.values import Reader, boolean, number, optional, probability
from neat_k2.plugin.config.values import whole_number as whole

REQUIRED: Any = object()
MAX_PINS = 1_000_000


class Key(NamedTuple):
    """How to read one key, and its value when the file leaves it out."""

    read: Reader
    default: Any = REQUIRED


Table = dict[str, Key]

_DEFAULTS = Settings()


def _family(prefix: str, defaults: WeightSettings) -> Table:
    return {
        f"{prefix}_init_mean": Key(number(), defaults.init_mean),
        f"{prefix}_init_stdev": Key(number(0), defaults.init_stdev),
        f"{prefix}_init_type": Key(
            values.distribution, "uniform" if defaults.init_uniform else "gaussian"
        ),
        f"{prefix}_min_value": Key(number(infinite=True), defaults.min_value),
        f"{prefix}_max_value": Key(number(infinite=True), defaults.max_value),
        f"{prefix}_mutate_power": Key(number(0), defaults.mutate_power),
        f"{prefix}_mutate_rate": Key(probability, defaults.mutate_rate),
        f"{prefix}_replace_rate": Key(probability, defaults.replace_rate),
    }


def _functions(prefix: str, built_in: dict[str, Any], default: str) -> Table:
    return {
        f"{prefix}_default": Key(values.function_name(built_in), default),
        f"{prefix}_options": Key(values.function_names(built_in), (default,)),
        f"{prefix}_mutate_rate": Key(probability, 0.0),
    }


def _setting(name: str) -> Key:
    """The key of a field of Settings, from the field's name, type and default."""
    hint = typing.get_type_hints(Settings)[name]
    kind, *others = typing.get_args(hint) or [hint]
    readers: dict[type, Reader] = {bool: boolean, int: whole(0), float: number(0), str: str.lower}
    read = probability if name.endswith(("_prob", "_rate")) else readers[kind]
    return Key(optional(read) if others else read, getattr(_DEFAULTS, name))


def _strategy(text: str) -> Any:
    # Imported late, since strategies use the genomes, and those use this module.
    from neat_k2.plugin.breeding import STRATEGIES

    return values.choice(*STRATEGIES)(text)


NEAT: Table = {
    "pop_size": Key(whole(1)),
    "fitness_criterion": Key(values.choice("max", "min", "mean"), "max"),
    "fitness_threshold": Key(number(infinite=True), math.inf),
    "reset_on_extinction": Key(boolean, False),
    "no_fitness_termination": Key(boolean, False),
    "seed": Key(optional(whole()), None),
}
SPECIES: Table = {
    "compatibility_threshold": Key(number(0, infinite=True), 3.0),
    "target_num_species": Key(values.word_or("none", whole(1)), "none"),
    "threshold_adjust_rate": Key(number(0), 0.1),
    "threshold_min": Key(number(0), 0.1),
    "threshold_max": Key(number(0, infinite=True), 100.0),
}
STAGNATION: Table = {
    "species_fitness_func": Key(values.choice(*stat_functions), "mean"),
    "max_stagnation": Key(whole(0), 15),
    "species_elitism": Key(whole(0), 0),
}
REPRODUCTION: Table = {
    "elitism": Key(whole(0), 0),
    "survival_threshold": Key(probability, 0.2),
    "min_species_size": Key(whole(0), 1),
    "fitness_sharing": Key(values.choice("normalized", "canonical"), "normalized"),
    "spawn_method": Key(values.choice("smoothed", "proportional"), "smoothed"),
    "interspecies_crossover_prob": Key(probability, 0.0),
}
K2_REPRODUCTION: Table = {
    **REPRODUCTION,
    "recombination": Key(_strategy, "guided"),
    "mixing": Key(values.choice("discrete", "average"), "average"),
    "num_parents": Key(whole(1), 2),
}

_CONSTANT = WeightSettings(1.0, 0.0, mutate_power=0.0, mutate_rate=0.0, replace_rate=0.0)
FAMILIES = {
    "weight": _DEFAULTS.weight,
    "bias": _DEFAULTS.bias,
    "response": _CONSTANT,
    "time_constant": dataclasses.replace(_CONSTANT, min_value=0.01, max_value=10.0),
}

STOCK_GENOME: Table = {
    "num_inputs": Key(whole(1, MAX_PINS)),
    "num_outputs": Key(whole(1, MAX_PINS)),
    "num_hidden": Key(whole(0, MAX_PINS), 0),
    "feed_forward": Key(boolean, True),
    "initial_connection": Key(values.connection, "unconnected"),
    "conn_add_prob": _setting("conn_add_prob"),
    "conn_delete_prob": _setting("conn_delete_prob"),
    "node_add_prob": _setting("node_add_prob"),
    "node_delete_prob": _setting("node_delete_prob"),
    "single_structural_mutation": Key(boolean, False),
    "structural_mutation_surer": Key(values.boolean_or("default"), "default"),
    "compatibility_disjoint_coefficient": _setting("compatibility_disjoint_coefficient"),
    "compatibility_weight_coefficient": _setting("compatibility_weight_coefficient"),
    **_functions("activation", ActivationFunctionSet().functions, "sigmoid"),
    **_functions("aggregation", AggregationFunctionSet().functions, "sum"),
    **{
        name: key
        for prefix, defaults in FAMILIES.items()
        for name, key in _family(prefix, defaults).items()
    },
    "enabled_default": Key(values.boolean_or("random", "none"), "true"),
    "enabled_mutate_rate": Key(probability, 0.01),
    "enabled_rate_to_true_add": Key(number(-1, 1), 0.0),
    "enabled_rate_to_false_add": Key(number(-1, 1), 0.0),
}
# Terms of a stock genome's distance that K2's does not have.
DISTANCE_TERMS: Table = {
    "compatibility_excess_coefficient": Key(values.word_or("auto", number(0)), "auto"),
    "compatibility_include_node_genes": Key(boolean, True),
    "compatibility_enable_penalty": Key(number(0), 1.0),
}

LAYOUT: Table = {
    "k": Key(optional(whole()), None),
    "dimensions": Key(optional(whole()), None),
    "input_shape": Key(optional(values.shape), None),
    "output_shape": Key(optional(values.shape), None),
    "input_locations": Key(optional(values.points), None),
    "output_locations": Key(optional(values.points), None),
    "bias_location": Key(optional(values.point), None),
}
# Every other field of Settings is a key that only K2 has.
K2_ONLY: Table = LAYOUT | {
    field.name: _setting(field.name)
    for field in dataclasses.fields(Settings)
    if field.name not in {*STOCK_GENOME, *FAMILIES, "connection_fraction"}
}
K2_GENOME: Table = {
    **STOCK_GENOME,
    **DISTANCE_TERMS,
    "initial_connection": Key(values.connection, "full_direct"),
    **K2_ONLY,
}

# Each section's keys. The genome's section may have K2's keys under its stock name too.
SECTIONS: dict[str, Table] = {
    "NEAT": NEAT,
    "DefaultGenome": K2_GENOME,
    "DefaultSpeciesSet": SPECIES,
    "DefaultStagnation": STAGNATION,
    "DefaultReproduction": REPRODUCTION,
    "K2Reproduction": K2_REPRODUCTION,
}
