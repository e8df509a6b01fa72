"""A progress bar that appears only when a picture takes a while."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, NoReturn, TypeVar

from tqdm import tqdm

Item = TypeVar("Item")

_LOOK: dict[str, Any] = {
    "disable": None,  # on a terminal only
    "delay": 2,
    "mininterval": 0.5,
    "leave": False,
    "bar_format": "{desc}: {percentage:3.0f}%|{bar}| {remaining} left",
}


def progress(items: Iterable[Item], doing: str) -> Iterable[Item]:
    """The same items, with a bar on stderr once they have taken two seconds."""
    return tqdm(items, desc=doing, **_LOOK)


def progress_bar(doing: str) -> tqdm[NoReturn]:
    """The same bar, for work that reports its own progress."""
    return tqdm(desc=doing, **_LOOK)
