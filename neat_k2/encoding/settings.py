"""The config's settings for making the first K2 genes, and for mutating them."""

from __future__ import annotations

from dataclasses import dataclass, field


@dataclass(frozen=True)
class WeightSettings:
    """One family of stock keys, `weight_*` or `bias_*`."""

    init_mean: float = 0.0
    init_stdev: float = 1.0
    init_uniform: bool = False
    min_value: float = -30.0
    max_value: float = 30.0
    mutate_power: float = 0.5
    mutate_rate: float = 0.8
    replace_rate: float = 0.1


@dataclass(frozen=True)
class Settings:
    """Everything about variation that a config can say. Fields are named after their keys."""

    weight: WeightSettings = field(default_factory=WeightSettings)
    bias: WeightSettings = field(default_factory=WeightSettings)
    conn_add_prob: float = 0.5
    conn_delete_prob: float = 0.5
    node_add_prob: float = 0.2
    node_delete_prob: float = 0.2
    single_structural_mutation: bool = False
    compatibility_disjoint_coefficient: float = 1.0
    compatibility_weight_coefficient: float = 0.5
    num_hidden: int = 0
    initial_connection: str = "full_direct"
    connection_fraction: float = 1.0
    activation_default: str = "sigmoid"
    activation_options: tuple[str, ...] = ("sigmoid",)
    activation_mutate_rate: float = 0.0
    # Keys that only K2 has.
    max_depth: int | None = None
    spare_hidden: int = 16
    step_adaptation: float = 1.0
    link_sharing: bool = True

    @property
    def has_free_weights(self) -> bool:
        """Whether weights and biases may move, and take either sign."""
        return all(
            each.mutate_rate and each.mutate_power and each.min_value < 0 < each.max_value
            for each in (self.weight, self.bias)
        )
