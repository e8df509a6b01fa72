"""Whether a saved genome computes under another config what it computed under its own."""

from __future__ import annotations

from neat_k2.encoding.kinds import Config, Genome, is_k2, is_k2_config
from neat_k2.encoding.transfer import check_transfer
from neat_k2.errors import GenomeError
from neat_k2.history.facts import Setup
from neat_k2.runs.setup import FUNCTION_SETS, own_functions


def check_settings(own: Config, other: Config) -> None:
    """Raise GenomeError if the flow, the inputs or the outputs differ in a way that matters."""
    before, now = own.genome_config, other.genome_config
    if is_k2_config(before) and is_k2_config(now):
        check_transfer(before.substrate, now.substrate)
        changed = []
    else:
        # A further input is only left unused, but a further output would take a hidden node's key.
        changed = ["num_inputs"] * (len(now.input_keys) < before.num_inputs)
        changed += ["num_outputs"] * (len(now.output_keys) != before.num_outputs)
    changed += ["feed_forward"] * (now.feed_forward != before.feed_forward)
    if changed:
        old, new = (
            " and ".join(f"{key} = {getattr(settings, key)}" for key in changed)
            for settings in (before, now)
        )
        raise GenomeError(
            f"The genome evolved with {old}, but this config has {new}, under which it would "
            "compute something else. Use the config that evolved it, or leave the config out."
        )


def check_functions(genome: Genome, setup: Setup, config: Config) -> None:
    """Raise GenomeError if a function that it uses is built in on only one of the two sides."""
    for role, attribute in FUNCTION_SETS.items():
        functions = getattr(config.genome_config, attribute)
        then, now = set(setup.functions[role]), set(own_functions(functions))
        # A name that the config lacks may yet be added, and fails loudly if it is not.
        for name in sorted(_names_used(genome, role) & (then ^ now) & functions.functions.keys()):
            sides = ["the built-in one", "a function of the script's own"]
            raise GenomeError(
                f"The genome evolved with {sides[name in then]} as its {role} {name!r}, but this "
                f"config has {sides[name in now]}. Use the config that evolved it."
            )


def _names_used(genome: Genome, role: str) -> set[str]:
    if not is_k2(genome):
        return {getattr(node, role, "") for node in genome.nodes.values()}
    if role == "aggregation":
        return {"sum"}
    return {genome.activation, *(name for *_, name in genome.genes.activations)}
