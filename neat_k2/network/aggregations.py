"""A K2 config's aggregations, through which it sees what `neat.nn` builds.

`neat.nn` reads `genome.connections` without saying which config they are for. But it then asks the
config for each neuron's aggregation, by a name that came from the genome. Ours is a `SumName`,
which knows its genome. So the config can refuse a genome that was laid out for other inputs, and
can log the inputs that a genome is run on.
"""

from __future__ import annotations

from typing import Any

from neat.aggregations import AggregationFunctionSet

from neat_k2.encoding.kinds import K2ConfigBase
from neat_k2.encoding.layout.transfer import check_transfer, same_pins
from neat_k2.errors import GenomeError
from neat_k2.network.input_log import logs_on
from neat_k2.network.taps import SumName


class K2Aggregations(AggregationFunctionSet):  # type: ignore[misc]
    """`aggregation_function_defs`: the functions of a genome config's `aggregation_defs`."""

    def __init__(self, genome_config: K2ConfigBase) -> None:
        self.functions, self._config = genome_config.aggregation_defs.functions, genome_config

    def get(self, name: str) -> Any:
        function = self.functions.get(name) or super().get(name)
        if type(name) is not SumName:
            return function
        listing, substrate = name.listing, self._config.substrate
        if listing.substrate is not substrate and not same_pins(listing.substrate, substrate):
            check_transfer(listing.substrate, substrate)
            raise GenomeError(
                "This genome's connections are for the inputs and outputs that it evolved with, "
                "and this config has others. Use neat_k2.Network.create(genome, config), or pass "
                "genome.get_pruned_copy(config.genome_config), which is laid out for this config."
            )
        log = logs_on(self._config).get(listing.owner)
        return function if log is None else listing.tapped(name.neuron, function, log)

    def __reduce__(self) -> Any:
        return AggregationFunctionSet, (), {"functions": self.functions}
