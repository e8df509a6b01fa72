"""A progress bar that appears only when a picture takes a while."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TypeVar

from tqdm import tqdm

Item = TypeVar("Item")


def progress(items: Iterable[Item], doing: str) -> tqdm[Item]:
    """The same items, with a bar on a terminal's stderr once they have taken two seconds."""
    look = "{desc}: {percentage:3.0f}%|{bar}| {remaining} left"
    return tqdm(items, doing, leave=False, mininterval=0.5, disable=None, bar_format=look, delay=2)
