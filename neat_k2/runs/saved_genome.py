"""One genome and its config as JSON, which unlike a pickle is safe to load from a stranger."""

from __future__ import annotations

import json
import os
from pathlib import Path
from typing import Any

import neat
import numpy as np

from neat_k2.encoding.genes import COLUMNS, WEIGHT, Genes
from neat_k2.encoding.kinds import Genome, is_k2
from neat_k2.errors import GenomeError, NeatK2Error, RunFileError
from neat_k2.history.blocks import CELL_COLUMNS, GenomeData, genome_data
from neat_k2.history.database import is_database
from neat_k2.history.facts import Setup
from neat_k2.history.file_system import write_whole
from neat_k2.history.values import from_json, tagged
from neat_k2.network.k2_program import substrate_for
from neat_k2.plugin.scores import scores_of
from neat_k2.runs.genomes import build_genome, kind_of
from neat_k2.runs.setup import build_config, describe
from neat_k2.runs.suitability import check_computes_alike, check_functions

FORMAT = "neat-k2 genome"
FORMAT_VERSION = 2


def save_genome(genome: Genome, config: neat.Config, path: str | os.PathLike[str]) -> None:
    """Write a genome, its fitness, its scores and its config to a JSON file."""
    if not isinstance(config, neat.Config):
        raise GenomeError("save_genome takes a genome, then its neat.Config, and then the path.")
    text = genome_json(genome, describe(config, {}, None))
    if is_k2(genome):
        substrate_for(genome, config)
    if is_database(Path(path)):
        raise RunFileError(f"{path} is a run file. Save to another name, such as winner.json.")
    try:
        write_whole(Path(path), text.encode())
    except OSError as error:  # name the user's file, not the draft
        raise OSError(error.errno, error.strerror, os.fspath(path)) from None


def load_genome(
    path: str | os.PathLike[str], config: neat.Config | None = None
) -> tuple[Genome, neat.Config]:
    """Read what `save_genome` or `neat-k2 export` wrote: the genome, and a config to run it with.

        genome, config = neat_k2.load_genome("winner.json")
        net = neat_k2.Network.create(genome, config)

    Pass your own `config` to get your own classes and activation functions back. One under which
    the genome would compute something else is refused.
    """
    return read_saved_genome(path, config)[:2]


def is_saved_genome(path: Path) -> bool:
    """Whether a file starts as JSON does, also after an editor has put a byte order mark first."""
    with path.open("rb") as file:
        return file.read(64).strip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n").startswith(b"{")


def read_saved_genome(
    path: str | os.PathLike[str], config: neat.Config | None = None
) -> tuple[Genome, neat.Config, Setup]:
    """`load_genome`, and the setup that the genome was saved with."""
    try:
        saved = from_json(Path(path).read_bytes())
        if saved["format"] != FORMAT:
            raise ValueError(f"its format is {saved['format']!r}")
        if saved["version"] > FORMAT_VERSION:
            raise GenomeError(
                f"{path} has format version {saved['version']}, but this neat-k2 reads up to "
                f"{FORMAT_VERSION}. Upgrade neat-k2."
            )
        data = _data(saved)
        setup = Setup(**saved["setup"])
        own_config = build_config(setup, f"the config in {path}")
        if config is not None:
            check_computes_alike(own_config, config)
        genome = build_genome(saved["key"], data, config or own_config)
        if config is not None:
            check_functions(genome, setup, config)
        genome.fitness = saved["fitness"]
        if saved["scores"]:
            vars(genome)["scores"] = saved["scores"]
    except NeatK2Error:
        raise
    except (ValueError, TypeError, LookupError, OverflowError, RecursionError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise GenomeError(
            f"{path} is not a genome from save_genome or `neat-k2 export`, or is damaged ({cause})."
        ) from error
    return genome, config or own_config, setup


def genome_json(genome: Genome, setup: Setup) -> str:
    """The text of a genome file, with a line for each gene."""
    if (kind_of(type(genome)) == "k2") != (setup.kind == "k2"):
        raise GenomeError(f"The config is for {setup.classes['genome']}, not for this genome.")
    data = genome_data(genome)
    fields = {
        "format": FORMAT,
        "version": FORMAT_VERSION,
        "key": genome.key,
        "fitness": None if genome.fitness is None else float(genome.fitness),
        "scores": scores_of(genome),
        "attributes": data.attributes,
    }
    if data.genes is None:
        tables: dict[str, Any] = {"nodes": data.nodes, "connections": data.connections}
    else:
        fields["mate_share"] = data.mate_share
        fields |= {"k": data.genes.k, "root": data.genes.root, "columns": list(CELL_COLUMNS)}
        fields |= {"design": data.genes.design, "activations": [*map(list, data.genes.activations)]}
        rows = data.genes.table.tolist()
        tables = {"cells": [[*map(int, row[:WEIGHT]), *row[WEIGHT:]] for row in rows]}
    texts = {name: _text(value) for name, value in fields.items()}
    for name, rows in tables.items():
        texts[name] = "[" + ",".join(f"\n    {_text(row)}" for row in rows) + "\n  ]"
    texts["setup"] = _text(vars(setup))
    return "{\n" + ",\n".join(f'  "{name}": {text}' for name, text in texts.items()) + "\n}\n"


def _text(value: Any) -> str:
    return json.dumps(tagged(value))


def _data(saved: dict[str, Any]) -> GenomeData:
    if "cells" not in saved:
        return GenomeData(saved["attributes"], None, saved["nodes"], saved["connections"])
    table = np.array(saved["cells"], float).reshape(len(saved["cells"]), COLUMNS)
    genes = Genes(int(saved["k"]), table, int(saved["root"]), design=str(saved.get("design", "")))
    genes = genes.with_activations(saved.get("activations", ()))  # format 1 has neither
    return GenomeData(saved["attributes"], genes, mate_share=float(saved["mate_share"]))
