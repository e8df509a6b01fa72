"""A progress bar that appears only when a picture takes a while."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TypeVar

from tqdm import tqdm

Item = TypeVar("Item")


def progress(items: Iterable[Item], doing: str) -> Iterable[Item]:
    """The same items, with a bar on stderr once they have taken two seconds."""
    layout = "{desc}: {percentage:3.0f}%|{bar}| {remaining} left"
    return tqdm(items, desc=doing, delay=2, mininterval=0.5, leave=False, bar_format=layout)
