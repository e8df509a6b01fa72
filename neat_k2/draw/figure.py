"""Matplotlib figures in the house style. They need no display, and show themselves in Jupyter."""

from __future__ import annotations

import contextlib
import functools
import io
import re
import threading
from collections.abc import Iterator
from typing import Any

import matplotlib
from matplotlib import font_manager
from matplotlib.animation import FuncAnimation
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure, SubFigure
from matplotlib.rcsetup import cycler

from neat_k2.draw import style
from neat_k2.draw.progress import progress
from neat_k2.errors import DrawError

# For the scripts that DejaVu Sans lacks, on Linux, Windows and macOS.
_FALLBACK_FONTS = (
    *("Noto Sans CJK JP", "Noto Sans CJK SC", "WenQuanYi Zen Hei", "Noto Sans Devanagari"),
    *("Noto Sans Thai", "Microsoft YaHei", "Yu Gothic", "Malgun Gothic", "Nirmala UI"),
    *("Leelawadee UI", "Hiragino Sans", "Arial Unicode MS"),
)
_ICONS = (
    *(("minus", "−"), ("plus", "+"), ("fast-backward", "|◂◂"), ("step-backward", "|◂")),
    *(("play", "►"), ("play.fa-flip-horizontal", "◄"), ("pause", "||")),
    *(("step-forward", "▸|"), ("fast-forward", "▸▸|")),
)
# Constrained layout alone lets the title and legend of a square chart run off the page.
FITTED: dict[str, Any] = {"bbox_inches": "tight", "pad_inches": 0.08}
_SETTINGS_LOCK = threading.RLock()  # matplotlib's settings are global


@functools.cache
def _settings() -> dict[Any, Any]:
    installed = set(font_manager.get_font_names())
    fallbacks = [font for font in _FALLBACK_FONTS if font in installed]
    return {
        "font.family": ["DejaVu Sans", *fallbacks, "sans-serif"],
        "font.size": 9,
        "text.color": style.INK,
        "text.usetex": False,
        "axes.titlesize": 10,
        "axes.titlelocation": "left",
        "axes.edgecolor": style.MUTED,
        "axes.labelcolor": style.INK,
        "axes.linewidth": 0.6,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.prop_cycle": cycler(color=style.SERIES),
        "figure.titlesize": 11,
        "grid.color": "#e6e6e6",
        "legend.frameon": False,
        "legend.fontsize": 8,
        "xtick.labelsize": 8,
        "ytick.labelsize": 8,
        "xtick.color": style.MUTED,
        "ytick.color": style.MUTED,
        "svg.fonttype": "none",
        "svg.hashsalt": "neat-k2",
        "animation.embed_limit": 1024,  # MB; past it matplotlib drops frames
    }


@contextlib.contextmanager
def styled() -> Iterator[None]:
    """Draw in the house style within this block, or within a function under `@styled()`."""
    with _SETTINGS_LOCK, matplotlib.rc_context(_settings()):
        yield


class _Sheet(Figure):
    """A figure that pyplot does not hold, so it opens no window and is freed like any object."""

    def savefig(self, *arguments: Any, **options: Any) -> None:
        with styled():
            super().savefig(*arguments, **options)

    def _repr_png_(self) -> bytes:
        image = io.BytesIO()
        self.savefig(image, format="png", **FITTED)
        return image.getvalue()

    def _let_axes_display(self) -> None:
        for axes in self.axes:
            vars(axes)["_repr_png_"] = self._repr_png_


def new_figure(width: float, height: float) -> Figure:
    """An empty figure of this size in inches, with constrained layout."""
    figure = _Sheet(figsize=(width, height), dpi=100, layout="constrained", facecolor="white")
    FigureCanvasAgg(figure)
    figure.add_axobserver(lambda _: figure._let_axes_display())
    return figure


def axes_or_new(ax: Axes | None, width: float, height: float, **options: Any) -> Axes:
    """The caller's axes, or else the only axes of a new figure."""
    axes: Axes = new_figure(width, height).add_subplot(**options) if ax is None else ax
    return axes


def room_or_new(ax: Axes | None, width: float, height: float) -> Figure | SubFigure:
    """For a picture of several panels: a subfigure in place of the caller's axes, or a figure."""
    if ax is None:
        return new_figure(width, height)
    cell = ax.get_subplotspec()
    if cell is None:
        raise DrawError("This picture has several panels, so it needs axes from `subplots`.")
    room = ax.figure.add_subfigure(cell)
    ax.remove()
    return room


def laid_out_once(figure: Any) -> Any:
    """Fix a figure's layout, so that an animation's panels do not shift from frame to frame."""
    figure.draw_without_rendering()
    figure.set_layout_engine("none")
    return figure


class Animation(FuncAnimation):
    """A `FuncAnimation` that plays in Jupyter, and shows progress when saving takes a while."""

    def save(self, *arguments: Any, **options: Any) -> None:
        with progress(range(0), "Animating") as bar:  # the frames are counted as they are drawn

            def advance(_: int, total: int | None) -> None:
                bar.total = total
                bar.update()

            options.setdefault("progress_callback", advance)
            super().save(*arguments, **options)

    def __del__(self) -> None:
        """Matplotlib would warn here that nothing was rendered, after a failed save's error."""

    def _repr_html_(self) -> str:
        return player(self)


def player(animation: matplotlib.animation.Animation) -> str:
    """Matplotlib's HTML player, with plain characters for the icons that it would download."""
    with styled():
        page = animation.to_jshtml()
    icons = "".join(
        f'.anim-buttons .fa-{name}::before{{content:"{icon}"}}' for name, icon in _ICONS
    )
    plain = ".anim-buttons .fa{font-style:normal}"
    return re.sub("<link[^>]*>", f"<style>{plain}{icons}</style>", page, count=1)
