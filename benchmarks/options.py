"""Options that the two commands share."""

from __future__ import annotations

import ast
import contextlib
from collections.abc import Collection, Iterable

import click

COUNT = click.IntRange(min=1)


def overrides(changes: Iterable[str]) -> dict[str, object]:
    """Read `--set KEY=VALUE`. A value that is no Python literal stays text."""
    found: dict[str, object] = {}
    for change in changes:
        key, equals, found[key] = change.partition("=")
        if not equals:
            raise click.BadParameter("write it as KEY=VALUE.", param_hint="--set")
        with contextlib.suppress(ValueError, SyntaxError):
            found[key] = ast.literal_eval(found[key])
    return found


def names(text: str, known: Collection[str], option: str) -> list[str]:
    """Read a list with commas."""
    chosen = text.split(",")
    if unknown := set(chosen) - set(known):
        raise click.BadParameter(f"{min(unknown)!r} is unknown.", param_hint=option)
    return chosen
