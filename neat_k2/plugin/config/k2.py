"""The genome section of a config, for K2 genomes."""

from __future__ import annotations

import dataclasses
import warnings
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any, TextIO

from neat.activations import ActivationFunctionSet
from neat.aggregations import AggregationFunctionSet

from neat_k2.encoding.kinds import K2ConfigBase
from neat_k2.encoding.layout import Substrate, lay_out
from neat_k2.encoding.settings import Settings, WeightSettings
from neat_k2.encoding.variation import Variation
from neat_k2.errors import ConfigWarning, SettingError
from neat_k2.network.aggregations import K2Aggregations
from neat_k2.plugin.config.keys import DISTANCE_TERMS, K2_GENOME, K2_ONLY, LAYOUT, STOCK_GENOME
from neat_k2.plugin.config.section import Section, defaults_of, refusal
from neat_k2.plugin.config.values import as_text, optional, probability

_READERS = {name: key.read for name, key in K2_GENOME.items()}
_READERS["connection_fraction"] = optional(probability)
_PIN_KEYS = {"num_inputs": "input_keys", "num_outputs": "output_keys"}
_CACHES = ("substrate", "variation", *_PIN_KEYS.values())


class K2GenomeConfig(K2ConfigBase):
    """`config.genome_config` of a K2 run: an attribute for each key of the genome section.

    Assigning to one checks the value, and takes effect from the next genome that is bred.
    """

    connection_fraction: float | None = None
    innovation_tracker: Any = None

    def __init__(self, params: Mapping[str, Any]) -> None:
        section = params if isinstance(params, Section) else Section("[K2Genome]", params)
        self.activation_defs = ActivationFunctionSet()
        self.aggregation_defs = AggregationFunctionSet()
        for name, value in section.read_genome(K2_GENOME).items():
            self._store(name, value)
        try:
            _ = self.variation  # which checks the keys against one another
        except SettingError as error:
            raise section.error(error.key, error.problem) from None
        if unused := self._settings_without_effect():
            section.remarks.append(f"K2 genomes ignore {'; '.join(unused)}.")
        if section is not params:  # neat.Config is the caller, so load_config will not do this
            section.drop_unknown(K2_GENOME, refuse_misplaced=False)
            if section.remarks:
                warnings.warn(section.warning, ConfigWarning, stacklevel=4)

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any: ...

    def __setattr__(self, name: str, value: Any) -> None:
        if name not in _READERS:
            super().__setattr__(name, value)
            return
        text = as_text(value)
        if name == "initial_connection" and text.startswith("partial") and " " not in text:
            text = f"{text} {self.connection_fraction}"
        try:
            self._store(name, _READERS[name](text))
        except ValueError as error:
            raise SettingError(name, refusal(text, error)) from None
        for cache in ("substrate", "variation", _PIN_KEYS.get(name, "")):
            vars(self).pop(cache, None)

    def _store(self, name: str, value: Any) -> None:
        if name == "initial_connection":
            value, *fraction = value.split()
            vars(self)["connection_fraction"] = float(fraction[0]) if fraction else None
        vars(self)[name] = value

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name not in _CACHES}

    @property
    def aggregation_function_defs(self) -> AggregationFunctionSet:
        """The config's aggregations, which also notice which genome `neat.nn` is building."""
        return K2Aggregations(self)

    @aggregation_function_defs.setter
    def aggregation_function_defs(self, functions: AggregationFunctionSet) -> None:
        self.aggregation_defs = functions

    @cached_property
    def input_keys(self) -> list[int]:
        return list(range(-1, -self.num_inputs - 1, -1))

    @cached_property
    def output_keys(self) -> list[int]:
        return list(range(self.num_outputs))

    @cached_property
    def substrate(self) -> Substrate:
        """Where the inputs, the outputs and the bias lie."""
        layout = {name: getattr(self, name) for name in LAYOUT}
        return lay_out(
            self.num_inputs, self.num_outputs, self.feed_forward, self.num_hidden, **layout
        )

    @cached_property
    def variation(self) -> Variation:
        """The founding, mutation and crossover that these settings describe."""
        fields = {
            field.name: getattr(self, field.name)
            for field in dataclasses.fields(Settings)
            if field.name in K2_GENOME
        }
        if self.connection_fraction is not None:
            fields["connection_fraction"] = self.connection_fraction
        settings = Settings(weight=self._family("weight"), bias=self._family("bias"), **fields)
        return Variation(settings, self.substrate)

    def _family(self, prefix: str) -> WeightSettings:
        fields = {
            field.name: getattr(self, f"{prefix}_{field.name}")
            for field in dataclasses.fields(WeightSettings)
            if field.name != "init_uniform"
        }
        uniform = getattr(self, f"{prefix}_init_type") == "uniform"
        return WeightSettings(init_uniform=uniform, **fields)

    def add_activation(self, name: str, func: Callable[[float], float]) -> None:
        self.activation_defs.add(name, func)

    def add_aggregation(self, name: str, func: Callable[..., float]) -> None:
        self.aggregation_function_defs.add(name, func)

    def save(self, f: TextIO) -> None:
        """Write the section's keys. A K2 key that was never set goes on following its default."""
        texts = {
            name: as_text(getattr(self, name))
            for name in (*STOCK_GENOME, *K2_ONLY)
            if name in STOCK_GENOME or vars(self).get(name) is not None
        }
        if self.initial_connection.startswith("partial"):
            texts["initial_connection"] += f" {self.connection_fraction}"
        width = max(map(len, texts))
        f.writelines(f"{name:{width}} = {text}\n" for name, text in texts.items())

    def _settings_without_effect(self) -> list[str]:
        """The stock settings that K2 lacks, where they would have changed a stock run."""
        unused = []
        possible = {self.aggregation_default} - {"random"}
        if not possible or self.aggregation_mutate_rate:
            possible.update(self.aggregation_options)
        if possible != {"sum"}:
            unused.append("aggregation_* (a neuron always sums its inputs)")
        if self._varies("response"):
            unused.append("response_* (it is always 1, and the weights do its work)")
        if self._varies("time_constant"):
            unused.append("time_constant_* (there are none, so CTRNNs need a stock genome)")
        # Nearly every file has the examples' enabled_mutate_rate of 0.01, which changes little.
        toggling = self.enabled_mutate_rate + max(
            self.enabled_rate_to_true_add, self.enabled_rate_to_false_add
        )
        if self.enabled_default != "true" or toggling > 0.05:
            unused.append("enabled_* (conn_add_prob and conn_delete_prob set and clear cells)")
        return unused + [
            f"{name} (their distance has no such term)"
            for name, key in DISTANCE_TERMS.items()
            if getattr(self, name)
            not in (key.default, str(self.compatibility_disjoint_coefficient))
        ]

    def _varies(self, prefix: str) -> bool:
        family = self._family(prefix)
        return family.min_value < family.max_value and bool(
            family.init_mean != 1 or family.init_stdev or family.mutate_rate * family.mutate_power
        )


# As class attributes, defaults are quick to read and stay out of pickles and saved files.
for _name, _default in defaults_of(K2_GENOME).items():
    setattr(K2GenomeConfig, _name, _default)
