"""One section of a config: its text values, where each came from, and the checks on them."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping
from typing import Any

from neat_k2.errors import ConfigError
from neat_k2.host import KEYS_SINCE_2_1
from neat_k2.plugin.config.keys import FAMILIES, REQUIRED, SECTIONS, Table
from neat_k2.plugin.config.values import as_text, closest

# The section that each key belongs in.
_HOMES = {key: name for name, table in reversed(SECTIONS.items()) for key in table}


class Section(dict[str, Any]):
    """The dict that a class's `parse_config` receives, with what is needed for good messages.

    `strict` is for a file that a person wrote, and not for the text that a run file keeps.
    """

    def __init__(self, place: str, texts: Mapping[str, Any], strict: bool = True) -> None:
        super().__init__(texts)
        self.strict = strict
        self.place = place  # the file and the section
        self.places = dict.fromkeys(texts, place)  # the same for each key, with its line
        self.overridden: set[str] = set()  # the keys that came as arguments of load_config
        # Defaults that only `get` finds, since neat-python refuses keys that a class does not take.
        self.fallbacks: dict[str, str] = {}
        self.asked: set[str] = set()  # the keys that the class has looked up
        self.remarks: list[str] = []  # they become one warning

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

    def tidy(self, found: Mapping[str, Any]) -> None:
        """Spell every value as neat-python expects, before a class's `parse_config` reads it."""
        self.update({key: clean(text) for key, text in self.items()} | texts_of(found))
        self.asked.clear()

    def read(self, table: Table, shapes_networks: bool = False) -> dict[str, Any]:
        """The values of the table's keys that this section sets.

        A recorded config may hold whatever a script put there, such as `max_stagnation = inf`.
        The default then stands in, unless that could change how a genome runs.
        """
        found = {}
        for name, key in table.items():
            if name not in self:
                if key.default is REQUIRED:
                    self.refuse_typos(table)
                    raise self.error(name, f"this key is missing. Add a line `{name} = ...`.")
                continue
            text = clean(self[name])
            try:
                found[name] = key.read(text)
            except ValueError as error:
                given = None if self.strict else _as_given(name, text, key.default)
                if given is None and (self.strict or shapes_networks or key.default is REQUIRED):
                    raise self.error(name, refusal(text, error)) from None
                found[name] = key.default if given is None else given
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
        """Raise ConfigError for a key that looks like a misspelling of a known one."""
        for key in sorted(self.keys() - known - _HOMES.keys()) if self.strict else ():
            # If the key that it resembles is there too, only a very close match is a slip.
            if closest(key, set(known) - self.places.keys(), 0.8) or closest(key, known, 0.93):
                raise self.error(key, _unknown(key, known))

    def drop_unknown(self, known: Collection[str], refuse_misplaced: bool = True) -> None:
        """Refuse unknown keys that look like mistakes, and drop the rest with a remark."""
        self.refuse_typos(known)
        unknown = [key for key in self.places if key in self and key not in known]
        too_new = [key for key in unknown if key in KEYS_SINCE_2_1]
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
        """Say that these keys have no effect, unless they only repeat their defaults."""
        defaults = {key: as_text(SECTIONS[_HOMES[key]][key].default) for key in ignored}
        if changed := [key for key, text in defaults.items() if self.get(key, text) != text]:
            self.remarks.append(f"{_are_ignored(changed)} {why}.")

    @property
    def warning(self) -> str:
        return " ".join([self.place, *self.remarks])


def clean(text: object) -> str:
    """A value without its inline comment and quotes."""
    bare = re.sub(r"[#;].*", "", str(text)).strip().replace("−", "-")
    return bare[1:-1] if re.fullmatch(r"""(['"])[^'"]*\1""", bare) else bare


def refusal(text: str, error: ValueError) -> str:
    """A whole sentence from a reader's error."""
    if not text:
        return f"the value is empty, but it {error}."
    shown = text if len(text) <= 60 else f"{text[:57]}..."
    return f"{shown!r} {error}."


def texts_of(found: Mapping[str, Any]) -> dict[str, str]:
    return {name: as_text(value) for name, value in found.items()}


def defaults_of(table: Table) -> dict[str, Any]:
    return {name: key.default for name, key in table.items() if key.default is not REQUIRED}


def _as_given(name: str, text: str, default: object) -> Any:
    """A value that we would refuse but neat-python accepts, or None if it refuses it too."""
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
