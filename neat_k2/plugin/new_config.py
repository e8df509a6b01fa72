"""Move what a checkpoint holds under another config than the one that it was saved with."""

from __future__ import annotations

import neat

from neat_k2 import host
from neat_k2.encoding.kinds import Config, Genome, is_k2, is_k2_config
from neat_k2.encoding.layout import check_transfer
from neat_k2.errors import GenomeError
from neat_k2.network import input_log
from neat_k2.plugin.adaptive_genome import AdaptiveGenome
from neat_k2.plugin.conversion import convert


def move_to_config(
    saved: host.Checkpoint, best: Genome | None, config: Config
) -> tuple[host.Checkpoint, Genome | None]:
    """The checkpoint and its best genome, changed in place to suit `config`."""
    old = saved.config
    saved = saved._replace(species_set=saved.species_under(config))
    species = list(saved.species_set.species.values())
    if host.direction(config) != host.direction(old):
        best = None
        for each in species:
            each.fitness_history = []
        _forget_what_was_learnt(saved.species_set)

    # Keys cannot tell these apart: a reporter's copy of the best genome has the original's key.
    held = [*saved.genomes.values(), *(each.representative for each in species), best]
    genomes = {id(genome): genome for genome in held if genome is not None}
    if _needs_converting(old, config):
        new = {place: _converted(genome, old, config) for place, genome in genomes.items()}
        members = {key: new[id(genome)] for key, genome in saved.genomes.items()}
        for each in species:
            each.update(new[id(each.representative)], {key: members[key] for key in each.members})
            each.last_improved = saved.generation  # or a stalled run would die out at once
        _forget_what_was_learnt(saved.species_set)
        return saved._replace(genomes=members), best and new[id(best)]

    settings = config.genome_config
    if is_k2_config(settings) and settings.substrate.recipe != old.genome_config.substrate.recipe:
        for genome in filter(is_k2, genomes.values()):
            genome.substrate = settings.substrate  # such as a larger image
        _forget_what_was_learnt(saved.species_set)
    elif logs := input_log.logs_on(old.genome_config):
        input_log.listen(config, [])  # it may have the logs of another run
        input_log.attach(config, logs)
    return saved, best


def _needs_converting(old: Config, new: Config) -> bool:
    before, after = old.genome_config, new.genome_config
    if is_k2_config(before) and is_k2_config(after):
        try:
            check_transfer(before.substrate, after.substrate)
        except GenomeError:
            return True
        return False
    # A config may start to allow loops. To forbid them is an error, which `convert` explains.
    return _outline(old) != _outline(new) or after.feed_forward > before.feed_forward


def _outline(config: Config) -> tuple[bool, bool, int, int]:
    settings = config.genome_config
    adaptive = issubclass(config.genome_type, AdaptiveGenome)
    return is_k2_config(settings), adaptive, settings.num_inputs, settings.num_outputs


def _converted(genome: Genome, old: Config, new: Config) -> Genome:
    try:
        return convert(genome, old, new)
    except GenomeError as error:
        raise GenomeError(f"Genome {genome.key}: {error}") from None


def _forget_what_was_learnt(species_set: neat.DefaultSpeciesSet) -> None:
    """Empty what `memory.remembered` keeps, since it describes the genomes as they were."""
    for name, value in vars(species_set).items():
        if name.startswith("neat_k2_") and isinstance(value, tuple):
            setattr(species_set, name, (None, b""))
