"""What an exported file is made from: a genome's plan, and the names that go with it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from neat_k2 import host
from neat_k2.deploy.plan import Plan, plan_of
from neat_k2.encoding.genes import Ints
from neat_k2.encoding.kinds import Config, Genome, functions_used, is_k2
from neat_k2.errors import ExportError, GenomeError
from neat_k2.network.compiling import compile_genome

NodeNames = Mapping[int, object] | None


@dataclass(frozen=True)
class Exported:
    """A network to export."""

    name: str
    plan: Plan
    keys: Ints  # for each operation of the program, the key of its neuron, or -1 for a plain sum
    node_names: dict[int, str]

    @property
    def recurrent(self) -> bool:
        return len(self.plan.kept) > 0

    @property
    def input_names(self) -> list[str]:
        """A name for each input, or none if the user named no input."""
        return self._names("in", range(-1, -1 - self.plan.num_inputs, -1))

    @property
    def output_names(self) -> list[str]:
        """A name for each output, or none if the user named no output."""
        return self._names("out", range(len(self.plan.outputs)))

    def _names(self, side: str, keys: range) -> list[str]:
        if not any(key in keys for key in self.node_names):
            return []
        return [self.node_names.get(key, f"{side} {place}") for place, key in enumerate(keys)]


def model_of(genome: Genome, config: Config, name: str, node_names: NodeNames) -> Exported:
    """Compile a genome for export."""
    try:
        compiled, settings = compile_genome(genome, config), config.genome_config
    except AttributeError as error:
        raise GenomeError(
            f"Exporting takes a K2 or stock genome and then its neat.Config: {error}."
        ) from None
    if compiled is None:
        raise GenomeError(
            f"This genome uses {_own_functions(genome, config)}, which you wrote in Python, so it "
            "cannot be exported. Evolve with neat-python's built-in functions, or keep the genome "
            "with save_genome and run it with Network."
        )
    program, keys = compiled
    if is_k2(genome) and len(program.sources) > 2 * len(genome.genes.table):
        # The quickest program multiplies links' weights together. The file is smaller without that.
        factored = compile_genome(genome, config, inline=False)
        if factored and 2 * len(np.unique(factored[0].weights)) < len(np.unique(program.weights)):
            program, keys = factored
    if not np.isfinite(program.weights).all():
        raise GenomeError(
            "This genome has a weight that is NaN or infinite, so it cannot be exported. "
            "Export another, or narrow weight_min_value and weight_max_value and evolve again."
        )
    plan = plan_of(program, settings.num_inputs, settings.num_outputs, settings.feed_forward)
    try:
        names = {int(key): str(text) for key, text in (node_names or {}).items()}
    except (AttributeError, TypeError, ValueError):
        raise ExportError(
            'Give node_names by key, with inputs from -1 and outputs from 0: {-1: "x", 0: "jump"}.'
        ) from None
    return Exported(name, plan, keys, names)


def _own_functions(genome: Genome, config: Config) -> str:

    return " and ".join(
        f"the {role} {name!r}"
        for role in ("activation", "aggregation")
        for name in sorted(functions_used(genome, role))
        if not host.is_built_in(config.genome_config, role, name)
    )
