"""One section of a config: its text values, where each came from, and the checks on them."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping
from typing import Any

from neat_k2.errors import ConfigError
from neat_k2.plugin.config.keys import FAMILIES, REQUIRED, SECTIONS, SINCE_2_1, Table
from neat_k2.plugin.config.values import as_text, closest

_HOMES = {key: name for name, table in reversed(SECTIONS.items()) for key in table}


class Section(dict[str, Any]):
    """The dict that a class's `parse_config` receives. It notes which keys the class asks for.

    `place` says where the section is, for messages, and `places` where each key that the user
    gave is. `get` finds `fallbacks` too, which are left out of the dict because neat-python
    refuses keys that a class does not take. `remarks` become one warning.
    """

    def __init__(self, place: str, texts: Mapping[str, Any], strict: bool = True) -> None:
        super().__init__(texts)
        self.place = place
        self.strict = strict
        self.places = dict.fromkeys(texts, place)
        self.overridden: set[str] = set()
        self.fallbacks: dict[str, str] = {}
        self.asked: set[str] = set()
        self.remarks: list[str] = []

    def get(self, key: str, default: Any = None) -> Any:
        self.asked.add(key)
        return super().get(key, self.fallbacks.get(key, default))

    def __getitem__(self, key: str) -> Any:
        self.asked.add(key)
        return super().__getitem__(key)

    def error(self, key: str, problem: str) -> ConfigError:
        return ConfigError(f"{self.places.get(key, self.place)} {key}: {problem}")

    def override(self, key: str, value: object) -> None:
        self[key], self.places[key] = as_text(value), f"{self.place} argument"
        self.overridden.add(key)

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
        for key in sorted(self.keys() - known - _HOMES.keys()) if self.strict else ():
            # Beside the key that it resembles, it is more likely the user's own than a slip.
            if closest(key, set(known) - self.places.keys(), 0.8) or closest(key, known, 0.93):
                raise self.error(key, _unknown(key, known))

    def drop_unknown(self, known: Collection[str], refuse_misplaced: bool = True) -> None:
        """Refuse the other keys that look like mistakes. The rest may be the script's own."""
        self.refuse_typos(known)
        unknown = [key for key in self.places if key in self and key not in known]
        too_new = [key for key in unknown if key in SINCE_2_1]
        own = [key for key in unknown if key not in too_new]
        for key in own if self.strict else ():
            if key in self.overridden or (refuse_misplaced and key in _HOMES):
                raise self.error(key, _unknown(key, known))
        self.remark_on_changed(too_new, "as in neat-python before 2.1")
        for key in unknown:
            del self[key]
        if len(own) == 1:
            self.remarks.append(f"{_are_ignored(own)}: {_unknown(own[0], known)}")
        elif own:
            self.remarks.append(f"{_are_ignored(own)}: this section has no such keys.")

    def remark_on_changed(self, ignored: Collection[str], why: str) -> None:
        """These keys of 2.1 have no effect, which matters only if they were changed."""
        defaults = texts_of(defaults_of(SINCE_2_1))
        if changed := [key for key in ignored if key in self and self[key] != defaults[key]]:
            self.remarks.append(f"{_are_ignored(changed)} {why}.")

    @property
    def warning(self) -> str:
        return " ".join([self.place, *self.remarks])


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


def _are_ignored(keys: list[str]) -> str:
    more = f" and {len(keys) - 4} more" if len(keys) > 4 else ""
    return f"{', '.join(keys[:4])}{more} {'are' if keys[1:] else 'is'} ignored"


def _unknown(key: str, known: Collection[str]) -> str:
    if key in _HOMES:
        return f"this key belongs in [{_HOMES[key]}]. Move it there."
    likely = closest(key, known, 0.8) or closest(key, _HOMES, 0.8) or closest(key, known, 0.7)
    advice = (
        f"Did you mean {likely}?" if likely else "If it is yours, give it a section of its own."
    )
    return f"there is no such key. {advice}"
