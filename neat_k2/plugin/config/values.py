"""Turn the text of one config value into Python, and back.

A reader raises ValueError with the rest of a sentence: what the value must be.
"""

from __future__ import annotations

import difflib
import math
import re
from collections.abc import Callable, Collection, Iterable
from configparser import ConfigParser
from typing import Any

Reader = Callable[[str], Any]
Point = tuple[float, ...]

CONNECTIONS = (
    "unconnected",
    *("full", "full_direct", "full_nodirect"),
    *("partial", "partial_direct", "partial_nodirect"),
    *("fs_neat", "fs_neat_hidden", "fs_neat_nohidden"),
)


def closest(word: str, known: Iterable[str], cutoff: float = 0.6) -> str | None:
    """The known word that `word` most resembles, if any."""
    spellings = {name.lower(): name for name in known}
    matches = difflib.get_close_matches(word.lower()[:100], spellings, 1, cutoff)
    return spellings[matches[0]] if matches else None


def as_text(value: object) -> str:
    """Write a value as its reader expects it."""
    if isinstance(value, str) or not isinstance(value, Iterable):
        return str(value)
    return " ".join(
        str(item)
        if isinstance(item, str) or not isinstance(item, Iterable)
        else ",".join(map(str, item))
        for item in value
    )


def number(low: float = -math.inf, high: float = math.inf, infinite: bool = False) -> Reader:
    def read(text: str) -> float:
        try:
            value = float(text)
        except ValueError:
            hint = ", with a decimal point and no commas" if "," in text else ""
            raise ValueError(f"must be a number{hint}") from None
        if math.isnan(value) or (math.isinf(value) and not infinite):
            raise ValueError("must be a finite number")
        return _within(value, low, high)

    return read


def whole_number(low: float = -math.inf, high: float = math.inf) -> Reader:
    def read(text: str) -> int:
        try:
            value = int(text)
        except ValueError:
            # 1e3 and 150.0 are whole numbers, but 1.000 may be one or a thousand.
            if not re.fullmatch(r"[+-]?\d+(\.0{0,2}|[eE]\+?\d{1,2})", text):
                raise ValueError("must be a whole number, with no separators") from None
            value = int(float(text))
        return int(_within(value, low, high))

    return read


def _within(value: float, low: float, high: float) -> float:
    if not low <= value <= high:
        raise ValueError(
            f"must be {low:,} or more" if high == math.inf else f"must be from {low:,} to {high:,}"
        )
    return value


probability = number(0, 1)


def boolean(text: str) -> bool:
    try:
        return ConfigParser.BOOLEAN_STATES[text.lower()]
    except KeyError:
        raise ValueError("must be True or False") from None


def choice(*options: str) -> Reader:
    def read(text: str) -> str:
        if text.lower() in options:
            return text.lower()
        likely = closest(text, options)
        hint = f" (did you mean {likely}?)" if likely else ""
        raise ValueError(f"must be one of {', '.join(options)}{hint}")

    return read


def boolean_or(*words: str) -> Reader:
    """neat-python keeps these values as text."""

    def read(text: str) -> str:
        state = ConfigParser.BOOLEAN_STATES.get(text.lower(), text)
        return str(choice("true", "false", *words)(str(state)))

    return read


def word_or(word: str, reader: Reader) -> Reader:
    """neat-python keeps these values as text too."""
    return lambda text: word if text.lower() == word else str(reader(text))


def optional(reader: Reader) -> Reader:
    return lambda text: None if text.lower() in ("", "none", "auto") else reader(text)


def distribution(text: str) -> str:
    if "gauss" in text.lower() or "normal" in text.lower():
        return "gaussian"
    return str(choice("gaussian", "uniform")(text))


def connection(text: str) -> str:
    """`initial_connection`: a scheme, and after a partial one its fraction."""
    word, *rest = text.split() or [""]
    scheme: str = choice(*CONNECTIONS)(word)
    if not scheme.startswith("partial"):
        if rest:
            raise ValueError(f"must be {scheme} alone; only the partial schemes take a fraction")
        return scheme
    try:
        return f"{scheme} {probability(' '.join(rest))}"
    except ValueError:
        raise ValueError(f"must end with a fraction from 0 to 1, as in {scheme} 0.5") from None


def function_name(built_in: Collection[str]) -> Reader:
    """A built-in function, or one that the user's script adds after loading the config."""

    def read(text: str) -> str:
        if len(text.split()) != 1:
            raise ValueError("must be one function's name")
        if text.lower() in ("random", "none"):
            return "random"
        if text.lower() in built_in:
            return text.lower()
        for name in built_in:
            if _misspells(text.lower(), name):
                raise ValueError(
                    f"must name a function (did you mean {name}? "
                    "If it is your own, give it a more distinct name)"
                )
        return text

    return read


def _misspells(word: str, name: str) -> bool:
    # Narrow on purpose: gelu, lrelu, sinc, relu6 and my_sigmoid are somebody's own functions.
    swapped = sorted(word) == sorted(name)
    doubled = re.sub(r"(.)\1", r"\1", word) == re.sub(r"(.)\1", r"\1", name)
    if swapped or doubled:
        return True
    return len(word) <= len(name) and len(name) >= 6 and closest(word, [name], 0.85) is not None


def function_names(built_in: Collection[str]) -> Reader:
    def read(text: str) -> list[str]:
        names = re.findall(r"""[^\s,'"\[\]]+""", text)
        if not names:
            raise ValueError("must name at least one function")
        return list(map(function_name(built_in), names))

    return read


def shape(text: str) -> tuple[int, ...]:
    sides = re.split(r"[\s,xX×*]+", text.strip("()[], "))
    if not all(side.isdecimal() and int(side) > 0 for side in sides):
        raise ValueError("must be the length of each side, as in 28 28 or 28x28")
    return tuple(map(int, sides))


def points(text: str) -> tuple[Point, ...]:
    # Brackets end a point; otherwise a comma binds the numbers on both sides of it.
    tight = re.sub(r"\s*,\s*", ",", " ".join(text.split()))
    words = [word.strip(",") for word in re.split(r"[\s()\[\]]+", tight)]
    try:
        return tuple(tuple(map(number(), word.split(","))) for word in words if word)
    except ValueError:
        raise ValueError(
            "must have commas within a point and spaces between points, as in -1,-0.5 -1,0.5"
        ) from None


def point(text: str) -> Point:
    found = points(text)
    if len(found) == 1 or {len(each) for each in found} == {1}:  # alone, it needs no commas
        return sum(found, ())
    raise ValueError("must be one point, as in -1,0.5")
