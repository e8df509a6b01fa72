"""Export a network as a file that runs without neat-k2 or neat-python."""

from __future__ import annotations

import importlib
import os
from pathlib import Path

from neat_k2.deploy.model import NodeNames, model_of
from neat_k2.encoding.kinds import Config, Genome
from neat_k2.errors import ExportError
from neat_k2.history.file_system import write_whole

# A file's ending, and the module whose `write(model)` gives its content. Loaded on first use.
_EXPORTERS = {
    ".py": "python",
    ".js": "javascript",
    ".mjs": "javascript",
    ".c": "c",
    ".h": "c",
    ".onnx": "onnx_graph",
}
ENDINGS = tuple(_EXPORTERS)

__all__ = ["ENDINGS", "export_network", "render"]


def export_network(
    genome: Genome, config: Config, path: str | os.PathLike[str], *, node_names: NodeNames = None
) -> Path:
    """Write a genome's network as .py, .js, .c or .onnx, and return the path.

        neat_k2.export_network(winner, config, "player.js", node_names={-1: "speed", 0: "jump"})

    The file needs neither neat-k2 nor neat-python, and gives the same outputs as `Network`.
    """
    if not isinstance(path, str | os.PathLike):
        raise ExportError("export_network takes a genome, then its neat.Config, and then the path.")
    target = Path(path)
    content = render(genome, config, target.suffix, node_names=node_names, name=target.stem)
    try:
        write_whole(target, content)
    except OSError as error:
        raise ExportError(f"Cannot write {path}: {error.strerror}. Choose another path.") from None
    return target


def render(
    genome: Genome,
    config: Config,
    ending: str,
    *,
    node_names: NodeNames = None,
    name: str = "network",
) -> bytes:
    """What `export_network` writes to a file of this name and ending, such as ".js"."""
    if ending.lower() not in _EXPORTERS:
        raise ExportError(
            f"Cannot export a network {f'as {ending}' if ending else 'without a file ending'}. "
            f"Use {', '.join(ENDINGS[:-1])} or {ENDINGS[-1]}; save_genome writes .json."
        )
    exporter = importlib.import_module(f"{__name__}.{_EXPORTERS[ending.lower()]}")
    content: bytes = exporter.write(model_of(genome, config, name, node_names))
    return content
