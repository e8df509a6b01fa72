"""What the K2 pictures have in common: their substrate, and names for the root's cells."""

from __future__ import annotations

import numpy as np

from neat_k2.draw import style
from neat_k2.draw.networks.diagram import NodeNames, name_of
from neat_k2.encoding.kinds import Config, Genome, is_k2, is_k2_config
from neat_k2.encoding.layout import Substrate
from neat_k2.errors import DrawError
from neat_k2.network.k2_program import substrate_for


def k2_substrate(genome: Genome | None, config: Config | None) -> Substrate:
    """The config's substrate, or else the one that the genome evolved on."""
    if config is None and is_k2(genome):
        return genome.substrate
    if not is_k2_config(settings := getattr(config, "genome_config", None)):
        raise DrawError("Only K2 genomes have a substrate. Pass the neat.Config of a K2 run.")
    return substrate_for(genome, config) if is_k2(genome) else settings.substrate


def root_cell_names(substrate: Substrate, node_names: NodeNames) -> dict[int, str]:
    """What each root cell holds, for the cells that hold pins."""
    held: dict[int, list[str]] = {}
    for role, codes in (("input", substrate.input_codes), ("output", substrate.output_codes)):
        found = np.unique(codes >> substrate.shift(1), return_index=True, return_counts=True)
        for cell, first, count in zip(*(column.tolist() for column in found), strict=True):
            alone = name_of(-first - 1 if role == "input" else first, node_names)
            held.setdefault(cell, []).append(alone if count == 1 else style.counted(count, role))
    held.setdefault(substrate.bias_code >> substrate.shift(1), []).append("bias")
    return {cell: ", ".join(pins) for cell, pins in sorted(held.items())}
