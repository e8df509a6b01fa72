"""Whether a genome computes the same under another config."""

from __future__ import annotations

from neat_k2.encoding.kinds import Config, is_k2_config
from neat_k2.encoding.layout.transfer import check_feed_forward, check_transfer
from neat_k2.errors import GenomeError
from neat_k2.network.k2_program import substrate_of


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
