"""Whether a saved genome computes under another config what it computed under its own."""

from __future__ import annotations

from neat_k2 import host
from neat_k2.encoding.kinds import Config, Genome, functions_used, is_k2, is_k2_config
from neat_k2.encoding.layout.transfer import check_feed_forward, check_transfer
from neat_k2.errors import GenomeError
from neat_k2.history.facts import Setup
from neat_k2.network.direct_program import feeding_outputs, in_order
from neat_k2.network.k2_program import substrate_of
from neat_k2.runs.genomes import kind_of
from neat_k2.runs.setup import FUNCTION_ROLES


def check_computes_alike(own: Config, other: Config) -> None:
    """Raise GenomeError if a genome that evolved under `own` would mean something else now."""
    before, now = own.genome_config, other.genome_config
    if is_k2_config(before):
        check_transfer(before.substrate, substrate_of(other))
        return
    check_feed_forward(before.feed_forward, now.feed_forward)
    # Further inputs are merely unused, but a further output would take a hidden node's key.
    if now.num_inputs < before.num_inputs or now.num_outputs != before.num_outputs:
        raise GenomeError(
            f"The genome evolved with num_inputs = {before.num_inputs} and num_outputs = "
            f"{before.num_outputs}, but this config has {now.num_inputs} and {now.num_outputs}. "
            "Use the config that evolved the genome."
        )


def needs_no_conversion(own: Config, other: Config) -> bool:
    """Whether genomes from `own` are of the kind that `other` has, and mean the same under it."""
    try:
        check_computes_alike(own, other)
    except GenomeError:
        return False
    return kind_of(own.genome_type) == kind_of(other.genome_type)


def check_functions(genome: Genome, setup: Setup, config: Config) -> None:
    """Raise GenomeError if a function in use was built in then and is not now, or the reverse."""
    for role in FUNCTION_ROLES:
        functions = host.functions_of(config.genome_config, role)
        then, now = set(setup.functions[role]), set(host.own_functions(config.genome_config, role))
        # A name that the config lacks may yet be added, and fails loudly if it is not.
        for name in sorted(functions_used(genome, role) & (then ^ now) & functions.keys()):
            sides = ["the built-in one", "a function of the script's own"]
            raise GenomeError(
                f"The genome evolved with {sides[name in then]} as its {role} {name!r}, but this "
                f"config has {sides[name in now]}. Use the config that evolved it."
            )


def check_fits(genome: Genome, config: Config) -> None:
    """Raise GenomeError if a genome that came with no config of its own cannot be this one's."""
    if is_k2(genome):
        return  # a K2 genome carries its own layout, which was checked when it was read
    settings, problem = config.genome_config, ""
    used = -min((source for source, _ in genome.connections), default=0)
    if used > settings.num_inputs:
        problem = f"uses {used} inputs, but the config has num_inputs = {settings.num_inputs}"
    elif not genome.nodes.keys() >= set(settings.output_keys):
        problem = f"has fewer outputs than the config's num_outputs = {settings.num_outputs}"
    elif settings.feed_forward:
        in_order(feeding_outputs(genome, settings))  # which refuses loops
    if problem:
        raise GenomeError(f"The genome {problem}. Use the config that it evolved with.")
