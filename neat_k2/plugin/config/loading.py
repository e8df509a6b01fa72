"""Load a neat-python config file, as it is, for any kind of genome."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Mapping
from typing import Any

import neat
from neat.config import UnknownConfigItemError

from neat_k2.errors import ConfigError, SettingError
from neat_k2.plugin.config import keys
from neat_k2.plugin.config.file import ConfigFile, read_text
from neat_k2.plugin.config.section import Section, clean, defaults_of, texts_of
from neat_k2.plugin.config.values import as_text
from neat_k2.plugin.k2_genome import K2Genome

_OUR_SECTIONS = ("K2Genome", "AdaptiveGenome")


def load_config(
    path: str | os.PathLike[str],
    genome: Any = K2Genome,
    *,
    reproduction: Any = None,
    species_set: Any = neat.DefaultSpeciesSet,
    stagnation: Any = neat.DefaultStagnation,
    **overrides: Any,
) -> neat.Config:
    """Read a config file and return a `neat.Config` that evolves genomes of the class `genome`.

        config = neat_k2.load_config("config-feedforward", pop_size=300, seed=1)

    Genome keys come from the class's own section, or else from `[DefaultGenome]`. Unless
    `reproduction` names a class, a `[K2Reproduction]` section selects K2Reproduction. Any other
    keyword replaces the key of that name, in whichever section it belongs.

    Raises ConfigError, naming the file, section and key, for a setting that cannot be used.
    """
    for role in ("genome", "reproduction", "species_set", "stagnation"):
        if f"{role}_type" in overrides:  # what neat.Config calls them
            raise ConfigError(f"load_config has no {role}_type. Write {role}= instead.")
    file = ConfigFile(read_text(path), os.fspath(path), strict=True)
    return _build(file, genome, reproduction, species_set, stagnation, overrides)


def config_from_text(text: str, genome: Any = K2Genome, source: str = "config") -> neat.Config:
    """Rebuild a config from what `config.save` wrote.

    It has run before, so nothing is mentioned, and the keys of the user's own classes are skipped.
    """
    file = ConfigFile(text, source, strict=False)
    return _build(file, genome, None, neat.DefaultSpeciesSet, neat.DefaultStagnation, {})


def _build(
    file: ConfigFile,
    genome: Any,
    reproduction: Any,
    species_set: Any,
    stagnation: Any,
    overrides: Mapping[str, Any],
) -> neat.Config:
    if reproduction is None:
        reproduction = neat.DefaultReproduction
        if "K2Reproduction" in file:
            from neat_k2.plugin.reproduction import K2Reproduction

            reproduction = K2Reproduction
    parts = {
        "species_set": (species_set, "DefaultSpeciesSet"),
        "stagnation": (stagnation, "DefaultStagnation"),
        "reproduction": (reproduction, "DefaultReproduction"),
    }
    classes = [genome, species_set, stagnation, reproduction]
    for cls in classes:
        if not hasattr(cls, "parse_config"):
            raise ConfigError(f"load_config takes classes, such as neat_k2.K2Genome, not {cls!r}.")
    file.refuse_misspelt_sections([*keys.SECTIONS, *_OUR_SECTIONS, *(c.__name__ for c in classes)])
    if "NEAT" not in file:
        raise ConfigError(f"{file.source} has no [NEAT] section. Is it a neat-python config file?")

    # neat.Config's own constructor reads only files, and only those with every key.
    config = neat.Config.__new__(neat.Config)
    config.config_information = None
    left = dict(overrides)
    vars(config).update(_read_neat(_override(file.section("NEAT"), left, keys.NEAT)))
    for role, (cls, stock_name) in parts.items():
        table = keys.SECTIONS[stock_name]
        section = file.section(*_section_names(cls), stock_name)
        known = {*table, *_keys_of(cls, table)}
        setattr(config, f"{role}_type", cls)
        setattr(config, f"{role}_config", _parse_part(cls, _override(section, left, known), table))
    config.genome_type = genome
    section = _override(_genome_section(file, genome), left, list(left))
    config.genome_config = _parse_genome(genome, section)
    return config


def _section_names(cls: type) -> list[str]:
    return [base.__name__ for base in cls.__mro__[:-1]]


def _genome_section(file: ConfigFile, genome: type) -> Section:
    """The nearest section that is whole, with any nearer ones that only add keys to it."""
    names = [*_section_names(genome), "DefaultGenome"]
    whole = file.sections_with("num_inputs")
    for count, name in enumerate(names, 1):
        if name.lower() in map(str.lower, whole):
            return file.section(*names[:count])
    if any(name in file for name in names):
        return file.section(*names)
    if len(whole) != 1:
        wanted = " or ".join(f"[{name}]" for name in dict.fromkeys((names[0], "DefaultGenome")))
        raise ConfigError(f"{file.source} has no {wanted} section. Add one.")
    section = file.section(whole[0])
    section.mention(f"is read as {names[0]}'s section. Pass genome= to evolve another class.")
    return section


def _override(section: Section, overrides: dict[str, Any], known: Any) -> Section:
    """Move into the section the overrides that are among its keys. None removes a key."""
    for key in [key for key in overrides if key in known]:
        value = overrides.pop(key)
        section.pop(key, None)
        if value is not None:
            section[key] = as_text(value)
            section.places[key] = f"{section.place} argument"
            section.overridden.add(key)
    return section


def _read_neat(section: Section) -> dict[str, Any]:
    # A later neat-python may have more keys than the table.
    params = neat.Config._Config__params
    later = {p.name: p for p in params if p.name not in keys.NEAT}
    section.refuse_unknown({*keys.NEAT, *later})
    found = defaults_of(keys.NEAT) | section.read(keys.NEAT)
    for name, param in later.items():
        found[name] = param.interpret(section) if name in section else param.default
    if "fitness_threshold" not in section and not found["no_fitness_termination"]:
        problem = "this key is missing. Add it, or set no_fitness_termination = True."
        raise section.error("fitness_threshold", problem)
    return found


def _keys_of(cls: Any, table: keys.Table) -> set[str]:
    """The keys that a class takes, found by letting it parse an empty section."""
    probe = Section("", {})
    probe.fallbacks = texts_of(defaults_of(table))
    with contextlib.suppress(RuntimeError, KeyError, ValueError):  # it has keys with no default
        return _param_names(cls.parse_config(probe)) | probe.asked
    return probe.asked


def _param_names(parsed: object) -> set[str]:
    return {param.name for param in getattr(parsed, "_params", ())}


def _parse_part(cls: Any, section: Section, table: keys.Table) -> Any:
    section.update({key: clean(text) for key, text in section.items()})
    section.update(texts_of(section.read(table)))
    section.fallbacks = texts_of(defaults_of(table))
    known = _keys_of(cls, table)
    if not section.strict:
        for key in section.keys() - known:
            del section[key]
    try:
        return _parse(cls, section)
    except ConfigError as error:
        if isinstance(error.__cause__, UnknownConfigItemError):
            section.refuse_unknown(known | section.asked)
        section.refuse_typos(known | section.asked)
        raise


def _parse_genome(genome: Any, section: Section) -> Any:
    # K2GenomeConfig reads the text itself; stock classes need it tidy and complete.
    if not issubclass(genome, K2Genome):
        section.update({key: clean(text) for key, text in section.items()})
        found = section.read_genome(keys.STOCK_GENOME)
        section.update(texts_of(defaults_of(keys.STOCK_GENOME) | found))
    parsed = _parse(genome, section)
    added = section.keys() - section.given
    known = {*keys.K2_GENOME, *_param_names(parsed), *section.asked, *added}
    section.refuse_unknown(known, tolerant=True)
    return parsed


def _parse(cls: Any, section: Section) -> Any:
    try:
        return cls.parse_config(section)
    except SettingError as error:
        raise section.error(error.key, error.problem) from None
    except ConfigError:
        raise
    except KeyError as error:
        raise section.error(str(error.args[0]), "this key is missing. Add it.") from error
    except (RuntimeError, UnknownConfigItemError) as error:
        raise ConfigError(f"{section.place} {' '.join(str(error).split())}") from error
