"""Give a genome another kind, or more inputs or outputs, without changing what it computes."""

from __future__ import annotations

import copy

from neat_k2.encoding.kinds import Config, Genome, functions_used, is_k2, is_k2_config
from neat_k2.errors import GenomeError
from neat_k2.plugin.conversion.graph import check_functions, graph_of
from neat_k2.plugin.conversion.pins import moved, new_places
from neat_k2.plugin.conversion.to_direct import to_direct
from neat_k2.plugin.conversion.to_k2 import keeps_genes, to_k2

__all__ = ["convert"]


def convert(genome: Genome, config: Config, new_config: Config) -> Genome:
    """A genome for `new_config` that gives the same outputs as this one does under `config`.

        k2_winner = neat_k2.convert(winner, stock_config, neat_k2.load_config("config-feedforward"))

    The new config may be for another kind of genome, and may have more inputs or outputs. New
    inputs start with no effect. What cannot be exact raises a `GenomeError` with the reason.
    """
    if not all(hasattr(each, "genome_config") for each in (config, new_config)):
        raise GenomeError("convert takes a genome, its neat.Config, and then the new neat.Config.")
    old, new = config.genome_config, new_config.genome_config
    if is_k2(genome) != is_k2_config(old):
        raise GenomeError(
            f"The genome is a {type(genome).__name__}, but the first config is for "
            f"{config.genome_type.__name__}. Pass the config that evolved it, and then the new one."
        )
    if old.feed_forward != new.feed_forward:
        raise GenomeError(
            f"The genome evolved with feed_forward = {old.feed_forward}, and the new config says "
            f"{new.feed_forward}. In a recurrent network every connection delays its signal by one "
            "tick, so the outputs would change. Give both configs the same feed_forward."
        )
    for side in ("input", "output"):
        new_places(side, old, new)  # which refuses a config with too few
    if is_k2(genome) and is_k2_config(new) and keeps_genes(genome, config, new.substrate):
        check_functions(functions_used(genome, "activation"), "activation", old, new)
        parts = genome.genes, genome.activation, new.substrate
        result: Genome = new_config.genome_type.assemble(genome.key, *parts)
    else:
        graph = moved(graph_of(genome, config), old, new)
        build = to_k2 if is_k2_config(new) else to_direct
        result = build(genome.key, graph, old, new_config)
    result.fitness = genome.fitness
    if "scores" in vars(genome):
        vars(result)["scores"] = copy.copy(vars(genome)["scores"])
    return result
