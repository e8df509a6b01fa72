"""A Graphviz graph in the house style that renders with or without the `dot` program."""

from __future__ import annotations

import shutil
import threading
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import graphviz

from neat_k2.draw import style
from neat_k2.errors import DrawError

_LIBRARY_LOCK = threading.Lock()  # the Graphviz library keeps global state


class Graph(graphviz.Digraph):  # type: ignore[misc]
    """A `graphviz.Digraph` that falls back on the Graphviz inside pygraphviz."""

    def _pipe_lines(self, engine: str, format: str, lines: Iterable[str], **options: Any) -> bytes:
        if shutil.which("dot"):
            return bytes(super()._pipe_lines(engine, format, lines, **options))
        return _render_in_process("".join(lines), engine, format)

    def _pipe_lines_string(self, *arguments: Any, encoding: str, **options: Any) -> str:
        return self._pipe_lines(*arguments, input_encoding=encoding, **options).decode(encoding)

    def _render(self, engine: str, format: str, filepath: str, **options: Any) -> str:
        if shutil.which("dot"):
            return str(super()._render(engine, format, filepath, **options))
        target = Path(options.get("outfile") or f"{filepath}.{format}")
        target.write_bytes(_render_in_process(self.source, engine, format))
        return str(target)


def new_graph(name: str, **attributes: str) -> Graph:
    """An empty graph with the shared fonts and colours, and these graph attributes."""
    text = {"fontname": style.GRAPH_FONT, "fontcolor": style.INK}
    return Graph(
        name,
        graph_attr={**text, "fontsize": "11", "bgcolor": "white", "pad": "0.15", **attributes},
        node_attr={**text, "fontsize": "11", "color": style.MUTED},
        edge_attr={**text, "fontsize": "9", "color": style.MUTED, "arrowsize": "0.6"},
    )


def _render_in_process(source: str, engine: str, format: str) -> bytes:
    try:
        import pygraphviz
    except ImportError:
        raise DrawError(
            "Drawing a graph needs Graphviz: install it, or `pip install 'pygraphviz>=2'`. "
            "Saving as .dot needs neither."
        ) from None
    with _LIBRARY_LOCK:
        return bytes(pygraphviz.AGraph(string=source).draw(format=format, prog=engine))
