"""Split the text of a config file into sections, as people type and save it."""

from __future__ import annotations

import configparser
import json
import os
import re
from collections.abc import Collection
from pathlib import Path

from neat_k2.errors import ConfigError
from neat_k2.plugin.config.section import Section, clean
from neat_k2.plugin.config.values import closest

MAX_BYTES = 50_000_000
_HEADER = re.compile(r"\[\s*(?P<header>[^\]]*?)\s*\]")
# Text pasted from web pages and word processors has curly quotes, dashes for minus signs and
# invisible marks. Saved in a Windows code page, each of them is decoded as U+DC00 plus its byte.
_PASTED = str.maketrans(
    "\u2018\u2019\u201c\u201d\u2013\u2212\xa0\udc91\udc92\udc93\udc94\udc96\udca0",
    "''\"\"-- ''\"\"- ",
    "\u200b\u200e\u2060\ufeff",
)


def read_text(path: str | os.PathLike[str]) -> str:
    if not isinstance(path, str | os.PathLike):
        raise ConfigError(f"load_config takes the config file's path first, not {path!r}.")
    file = Path(path)
    try:
        with file.open("rb") as stream:
            data = stream.read(MAX_BYTES + 1)
    except FileNotFoundError:
        others = [other.name for other in file.parent.glob("*") if other.is_file()]
        longer = [name for name in others if name.startswith(file.name)]  # Windows hides ".txt"
        likely = closest(file.name, longer or others, 0 if longer else 0.6)
        hint = f"Did you mean {likely}?" if likely else "Check the path and the working folder."
        raise ConfigError(f"There is no config file {file.absolute()}. {hint}") from None
    except OSError as error:
        raise ConfigError(f"Cannot read the config file {file}: {error.strerror}.") from None
    if len(data) > MAX_BYTES:
        raise ConfigError(f"{file} is over {MAX_BYTES // 10**6} MB, too large for a config file.")
    try:
        return data.decode(json.detect_encoding(data), "surrogateescape").translate(_PASTED)
    except UnicodeDecodeError:
        raise ConfigError(f"{file} is not text. If it is a config, save it as UTF-8.") from None


class ConfigFile:
    """The sections of one config, whatever the case of their names. `strict` is as in Section."""

    def __init__(self, text: str, source: str, strict: bool) -> None:
        self.source = source
        self.strict = strict
        self._lines = [_unindent(line) for line in re.split(r"\r\n?|\n", text)]
        self._parser = configparser.ConfigParser(inline_comment_prefixes=("#", ";"))
        self._parser.SECTCRE = _HEADER
        try:
            self._parser.read_file(self._lines, source)
        except configparser.Error as error:
            raise ConfigError(f"{source}, {self._explain(error)}") from None
        self._names: dict[str, str] = {}
        for name in self._parser.sections():
            if (first := self._names.setdefault(name.lower(), name)) != name:
                raise ConfigError(f"{source} has both [{first}] and [{name}]. Merge them.")

    def __contains__(self, section: str) -> bool:
        return section.lower() in self._names

    def sections_with(self, key: str) -> list[str]:
        return [name for name in self._parser.sections() if self._parser.has_option(name, key)]

    def refuse_misspelt_sections(self, known: Collection[str]) -> None:
        """Unknown sections are the user's own, unless one nearly spells a missing section."""
        for name in self._names.values() if self.strict else ():
            likely = closest(name, known, 0.86) or closest(f"Default{name}", known, 1)
            if likely and likely not in self:
                raise ConfigError(
                    f"{self.source}: there is no such section as [{name}]. Did you mean [{likely}]?"
                )

    def section(self, *layers: str) -> Section:
        """The keys of these sections together; an earlier section's key wins."""
        names = [self._names[layer.lower()] for layer in layers if layer in self]
        section = Section(f"{self.source}, [{(names or layers)[0]}]", {}, self.strict)
        for name in reversed(names):
            lines = self._line_numbers(name)
            for key in self._parser.options(name):
                line = f" line {lines[key]}," if key in lines else ""
                section.places[key] = f"{self.source},{line} [{name}]"
                try:
                    section[key] = self._parser.get(name, key)
                except configparser.InterpolationError:
                    text = clean(self._parser.get(name, key, raw=True))
                    if "%" in text:
                        problem = f"{text!r} has a stray %. Write 50% as 0.5."
                        raise section.error(key, problem) from None
                    section[key] = text
        return section

    def _line_numbers(self, section: str) -> dict[str, int]:
        numbers, inside = {}, False
        for number, line in enumerate(self._lines, 1):
            if header := _HEADER.match(line):
                inside = header["header"] == section
            elif inside:
                numbers[re.split("[=:]", line, maxsplit=1)[0].strip().lower()] = number
        return numbers

    def _explain(self, error: configparser.Error) -> str:
        if isinstance(error, configparser.DuplicateOptionError):
            place = f"line {error.lineno}, [{error.section}] {error.option}"
            return f"{place}: this key is set twice. Remove one of the two lines."
        if isinstance(error, configparser.DuplicateSectionError):
            return f"line {error.lineno}: [{error.section}] appears twice. Merge the two."
        if isinstance(error, configparser.MissingSectionHeaderError):
            return (
                f"line {error.lineno}: {error.line[:60]!r} comes before any section. "
                "A config starts with [NEAT], and a comment with #."
            )
        assert isinstance(error, configparser.ParsingError)
        number = error.errors[0][0]
        return (
            f"line {number}: cannot read {self._lines[number - 1][:60]!r}. "
            "Write `key = value`, or start a comment with #."
        )


def _unindent(line: str) -> str:
    """configparser would take an indented key or header for more of the value above it."""
    return line.lstrip() if re.match(r"\s*(\w+\s*[=:]|\[\s*[A-Za-z])", line) else line
