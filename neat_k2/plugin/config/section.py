"""One section of a config: its text values, where each came from, and the checks on them."""

from __future__ import annotations

import re
import sys
import warnings
from collections.abc import Collection, Mapping
from typing import Any

from neat_k2.errors import ConfigError, ConfigWarning
from neat_k2.plugin.config.keys import FAMILIES, REQUIRED, SECTIONS, Table
from neat_k2.plugin.config.values import as_text, closest

# Keys of the original NEAT that turn up in working files, since neat-python skips them.
_NOT_TYPOS = {"compatibility_excess_coefficient", "compatibility_threshold"}


class Section(dict[str, Any]):
    """The dict that `parse_config` receives. It notes the keys that a class asks for."""

    def __init__(self, place: str, texts: Mapping[str, Any], strict: bool = True) -> None:
        super().__init__(texts)
        self.place = place
        self.strict = strict
        self.places: dict[str, str] = {}
        self.overridden: set[str] = set()
        self.fallbacks: dict[str, str] = {}
        self.asked: set[str] = set()

    @property
    def given(self) -> set[str]:
        """The keys that the user wrote, without any defaults that were filled in."""
        return set(self.places or self)

    def get(self, key: str, default: Any = None) -> Any:
        self.asked.add(key)
        return super().get(key, self.fallbacks.get(key, default))

    def __getitem__(self, key: str) -> Any:
        self.asked.add(key)
        return super().__getitem__(key)

    def error(self, key: str, problem: str) -> ConfigError:
        return ConfigError(f"{self.places.get(key, self.place)} {key}: {problem}")

    def mention(self, remark: str) -> None:
        """Warn from the user's own line, so that Python shows the remark once."""
        if not self.strict:
            return
        level, frame = 1, sys._getframe()
        while frame.f_back and re.match(r"neat(_k2)?\.", frame.f_globals.get("__name__", "")):
            level, frame = level + 1, frame.f_back
        warnings.warn(f"{self.place} {remark}", ConfigWarning, stacklevel=level)

    def read(self, table: Table, shapes_networks: bool = False) -> dict[str, Any]:
        """The values of the table's keys that this section sets.

        A recorded config may hold whatever a script put there, such as `max_stagnation = inf`.
        The default then stands in, unless that could change how a genome runs.
        """
        found = {}
        for name, key in table.items():
            if name in self:
                text = clean(self[name])
                try:
                    found[name] = key.read(text)
                except ValueError as error:
                    found[name] = None if self.strict else _as_given(name, text, key.default)
                    if found[name] is None:
                        if self.strict or shapes_networks or key.default is REQUIRED:
                            raise self.error(name, refusal(text, error)) from None
                        found[name] = key.default
            elif key.default is REQUIRED:
                self.refuse_typos(table)
                raise self.error(name, f"this key is missing. Add a line `{name} = ...`.")
        return found

    def read_genome(self, table: Table) -> dict[str, Any]:
        """As `read`, with the rules that span several genome keys."""
        found = self.read(table, shapes_networks=True)
        for prefix in ("activation", "aggregation"):
            first, options = found.get(f"{prefix}_default"), found.get(f"{prefix}_options", [])
            if first is None and options:
                found[f"{prefix}_default"] = "random" if len(options) > 1 else options[0]
            elif first not in (None, "random", *options):
                # neat-python 0.92 allowed a default that is not among the options.
                found[f"{prefix}_options"] = [*options, first]
        for prefix in FAMILIES:
            names = f"{prefix}_min_value", f"{prefix}_max_value"
            low, high = (found.get(name, table[name].default) for name in names)
            if low > high:
                raise self.error(names[0], f"{low:g} is above {names[1]}, {high:g}. Swap them.")
        return found

    def refuse_typos(self, known: Collection[str]) -> None:
        for key in sorted(self.keys() - known - _NOT_TYPOS) if self.strict else ():
            # Beside the key that it resembles, it is more likely a stray than a slip.
            if closest(key, set(known) - self.given, 0.8) or closest(key, known, 0.93):
                raise self.error(key, _unknown(key, known))

    def refuse_unknown(self, known: Collection[str], tolerant: bool = False) -> None:
        """Refuse other keys; or, where neat-python would skip them, only the likely mistakes."""
        self.refuse_typos(known)
        for key in [key for key in self if key not in known and self.strict]:
            if not tolerant or key in self.overridden:
                raise self.error(key, _unknown(key, known))
            self.mention(f"{key} is ignored: {_unknown(key, known)}")


def clean(text: object) -> str:
    """A value without its inline comment and quotes."""
    bare = re.sub(r"[#;].*", "", str(text)).strip().replace("−", "-")
    return bare[1:-1] if re.fullmatch(r"""(['"])[^'"]*\1""", bare) else bare


def refusal(text: str, error: ValueError) -> str:
    if not text:
        return f"the value is empty, but it {error}."
    shown = text if len(text) <= 60 else f"{text[:57]}..."
    return f"{shown!r} {error}."


def texts_of(found: Mapping[str, Any]) -> dict[str, str]:
    return {name: as_text(value) for name, value in found.items()}


def defaults_of(table: Table) -> dict[str, Any]:
    return {name: key.default for name, key in table.items() if key.default is not REQUIRED}


def _as_given(name: str, text: str, default: object) -> Any:
    """A value outside our range that neat-python may have run with; None if it cannot have."""
    if name in ("num_inputs", "num_outputs") or isinstance(default, bool):
        return None
    if isinstance(default, tuple):
        return text.split()
    try:
        return float(text) if isinstance(default, float) else int(text)
    except ValueError:
        return None if isinstance(default, int | float) else text


def _unknown(key: str, known: Collection[str]) -> str:
    for section, table in SECTIONS.items():
        if key in table:
            return f"this key belongs in [{section}]. Move it there."
    elsewhere = [name for table in SECTIONS.values() for name in table]
    likely = closest(key, known, 0.8) or closest(key, elsewhere, 0.8) or closest(key, known)
    return f"there is no such key. {f'Did you mean {likely}?' if likely else 'Remove it.'}"
