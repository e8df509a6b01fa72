"""Write any picture to a file, in the format that the file's ending names."""

from __future__ import annotations

import io
import os
import tempfile
from pathlib import Path
from typing import Any

import graphviz
from matplotlib.animation import Animation
from matplotlib.axes import Axes
from matplotlib.figure import FigureBase

from neat_k2.draw.figure import FITTED, player, styled
from neat_k2.errors import DrawError

PNG_DPI = 160
_GRAPH_FORMATS = ("svg", "png", "pdf", "dot", "gv")
_CHART_FORMATS = ("svg", "png", "pdf")
_ANIMATION_FORMATS = ("gif", "html")
_NO_DATE: dict[str, Any] = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}


def save(picture: Any, path: str | os.PathLike[str]) -> Path:
    """Write a graph, axes, figure or animation to `path`, and return the path.

    Graphs take .svg, .png, .pdf or .dot; charts .svg, .png or .pdf; animations .gif or .html.
    A picture that fails to render leaves an existing file as it was.
    """
    if not isinstance(path, str | os.PathLike):
        raise DrawError(
            "Pass the picture and then the path, as in draw.save(picture, 'name.svg'), not "
            f"{type(picture).__name__} and {type(path).__name__}."
        )
    target = checked_target(path)
    write(target, render(picture, target.suffix.lower().removeprefix(".")))
    return target


def checked_target(path: str | os.PathLike[str]) -> Path:
    """The path, unless it plainly cannot be written; that is best found before the work."""
    target = Path(path)
    if target.is_dir():
        raise DrawError(f"Cannot write {target}: it is a folder. Name a file.")
    if not target.parent.is_dir():
        raise DrawError(f"Cannot write {target}: there is no folder {target.parent}.")
    return target


def write(target: Path, content: bytes) -> None:
    try:
        target.write_bytes(content)
    except OSError as error:
        raise DrawError(f"Cannot write {target}: {error.strerror}. Choose another path.") from None


def render(picture: Any, format: str) -> bytes:
    """The bytes of a picture in a format such as "svg"."""
    if isinstance(picture, graphviz.Digraph | graphviz.Graph):
        _check(format, "a graph", _GRAPH_FORMATS)
        return _render_graph(picture, format)
    if isinstance(picture, Animation):
        _check(format, "an animation", _ANIMATION_FORMATS)
        return _render_animation(picture, format)
    if isinstance(picture, Axes | FigureBase):
        _check(format, "a chart", _CHART_FORMATS)
        figure: Any = picture.figure.figure  # through a subfigure, if there is one
        content = io.BytesIO()
        options = {"dpi": PNG_DPI, "metadata": _NO_DATE.get(format), **FITTED}
        with styled():
            figure.savefig(content, format=format, **options)
        return content.getvalue()
    raise DrawError(
        f"Cannot save {type(picture).__name__}. Pass what a neat_k2.draw function returned."
    )


def _check(format: str, kind: str, formats: tuple[str, ...]) -> None:
    if format not in formats:
        endings = ", ".join(f".{name}" for name in formats[:-1]) + f" or .{formats[-1]}"
        asked = f"as .{format}" if format else "without a file ending"
        raise DrawError(f"This picture is {kind}, which cannot be saved {asked}. Use {endings}.")


def _render_graph(graph: Any, format: str) -> bytes:
    if format in ("dot", "gv"):
        return str(graph.source).encode()
    if format == "png":
        graph = graph.copy()
        graph.graph_attr.setdefault("dpi", str(PNG_DPI))
    try:
        return bytes(graph.pipe(format=format, quiet=True))
    except graphviz.CalledProcessError as error:
        reason = " ".join(error.stderr.decode(errors="replace").split())[:200]
        raise DrawError(f"Graphviz could not draw this graph: {reason}") from None


def _render_animation(animation: Animation, format: str) -> bytes:
    with styled():
        if format == "html":
            head = '<!doctype html>\n<meta charset="utf-8">\n<title>neat-k2</title>\n'
            return (head + player(animation)).encode()
        with tempfile.TemporaryDirectory() as folder:
            movie = Path(folder, "animation.gif")
            animation.save(movie, writer="pillow")
            return movie.read_bytes()
