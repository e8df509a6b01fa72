"""Whether a saved genome computes under another config what it computed under its own."""

from __future__ import annotations

from collections import defaultdict
from graphlib import CycleError, TopologicalSorter

from neat_k2 import host
from neat_k2.encoding.kinds import Config, Genome, is_k2
from neat_k2.errors import GenomeError
from neat_k2.history.facts import Setup
from neat_k2.network.config_check import check_computes_alike
from neat_k2.runs.genomes import kind_of
from neat_k2.runs.setup import FUNCTION_ROLES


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
        for name in sorted(_names_used(genome, role) & (then ^ now) & functions.keys()):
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
    sources = defaultdict(list)
    for (source, target), connection in genome.connections.items():
        if connection.enabled:
            sources[target].append(source)
    used = -min((source for source, _ in genome.connections), default=0)
    if used > settings.num_inputs:
        problem = f"uses {used} inputs, but the config has num_inputs = {settings.num_inputs}"
    elif not genome.nodes.keys() >= set(settings.output_keys):
        problem = f"has fewer outputs than the config's num_outputs = {settings.num_outputs}"
    elif settings.feed_forward:
        try:
            TopologicalSorter(sources).prepare()
        except CycleError:
            problem = "has loops, but the config has feed_forward = True"
    if problem:
        raise GenomeError(f"The genome {problem}. Use the config that it evolved with.")


def _names_used(genome: Genome, role: str) -> set[str]:
    if not is_k2(genome):
        return {getattr(node, role, "") for node in genome.nodes.values()}
    if role == "aggregation":
        return {"sum"}
    return {genome.activation, *(name for *_, name in genome.genes.activations)}
