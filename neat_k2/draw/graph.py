"""A Graphviz graph in the house style that renders with or without the `dot` program."""

from __future__ import annotations

import importlib.util
import shutil
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import graphviz

from neat_k2.draw import style
from neat_k2.errors import DrawError

# Our pygraphviz's folder replaces the working folder on the path, so that no file there is run.
_RENDER = """
import sys
folder, engine, format = sys.argv[1:]
sys.path = [*filter(None, sys.path), folder]
sys.tracebacklimit = 0
import pygraphviz
graph = pygraphviz.AGraph(string=sys.stdin.buffer.read().decode())
sys.stdout.buffer.write(graph.draw(format=format, prog=engine))
"""


class Graph(graphviz.Digraph):  # type: ignore[misc]
    """A `graphviz.Digraph` that falls back on the Graphviz inside pygraphviz."""

    def _pipe_lines(self, engine: str, format: str, lines: Iterable[str], **options: Any) -> bytes:
        if shutil.which("dot"):
            return bytes(super()._pipe_lines(engine, format, lines, **options))
        return _render_with_pygraphviz("".join(lines), engine, format)

    def _pipe_lines_string(self, *arguments: Any, encoding: str, **options: Any) -> str:
        return self._pipe_lines(*arguments, input_encoding=encoding, **options).decode(encoding)

    def _render(self, engine: str, format: str, filepath: str, **options: Any) -> str:
        if shutil.which("dot"):
            return str(super()._render(engine, format, filepath, **options))
        target = Path(options.get("outfile") or f"{filepath}.{format}")
        target.write_bytes(_render_with_pygraphviz(self.source, engine, format))
        return str(target)


def new_graph(name: str, **attributes: str) -> Graph:
    """An empty graph with the house fonts and colours, and these graph attributes."""
    text = {"fontname": style.GRAPH_FONT, "fontcolor": style.INK}
    return Graph(
        name,
        graph_attr={**text, "fontsize": "11", "bgcolor": "white", "pad": "0.15", **attributes},
        node_attr={**text, "fontsize": "11", "color": style.MUTED},
        edge_attr={**text, "fontsize": "9", "color": style.MUTED, "arrowsize": "0.6"},
    )


def _render_with_pygraphviz(source: str, engine: str, format: str) -> bytes:
    """Render in a process of its own, as with `dot`: the library prints warnings from C."""
    found = importlib.util.find_spec("pygraphviz")
    if found is None or found.origin is None:
        raise DrawError(
            "Drawing a graph needs Graphviz: install it, or `pip install 'pygraphviz>=2'`. "
            "Saving as .dot needs neither."
        )
    command = [sys.executable, "-c", _RENDER, str(Path(found.origin).parents[1]), engine, format]
    done = subprocess.run(command, input=source.encode(), capture_output=True, check=False)
    if done.returncode:
        raise graphviz.CalledProcessError(done.returncode, "pygraphviz", done.stdout, done.stderr)
    return done.stdout
