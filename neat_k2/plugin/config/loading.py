"""Load a neat-python config file, as it is, for any kind of genome."""

from __future__ import annotations

import os
import warnings
from collections.abc import Mapping
from typing import Any

import neat
from neat.config import UnknownConfigItemError

from neat_k2 import host
from neat_k2.errors import ConfigError, ConfigWarning, SettingError
from neat_k2.plugin.config import keys
from neat_k2.plugin.config.file import ConfigFile, read_text
from neat_k2.plugin.config.section import Section, defaults_of, texts_of
from neat_k2.plugin.k2_genome import K2Genome
from neat_k2.plugin.reproduction import K2Reproduction

# The classes that a config names besides the genome's, with the stock section of each.
STOCK_PARTS = {
    "species_set": "DefaultSpeciesSet",
    "stagnation": "DefaultStagnation",
    "reproduction": "DefaultReproduction",
}


def load_config(
    path: str | os.PathLike[str],
    genome: type[Any] = K2Genome,
    *,
    reproduction: type[Any] | None = None,
    species_set: type[Any] = neat.DefaultSpeciesSet,
    stagnation: type[Any] = neat.DefaultStagnation,
    **overrides: Any,
) -> neat.Config:
    """Read a config file and return a `neat.Config` that evolves genomes of the class `genome`.

        config = neat_k2.load_config("config-feedforward", pop_size=300, seed=1)

    Genome keys come from the class's own section, or else from `[DefaultGenome]`. K2 genomes are
    bred by K2Reproduction, as are others if the file has a `[K2Reproduction]` section; pass
    `reproduction=neat.DefaultReproduction` for neat-python's own. Any other keyword replaces the
    key of that name, in whichever section it belongs, and None removes it.

    Raises ConfigError, naming the file, section and key, for a setting that cannot be used.
    """
    file = ConfigFile(read_text(path), os.fspath(path), strict=True)
    if reproduction is None:
        for_k2 = isinstance(genome, type) and issubclass(genome, K2Genome)
        ours = for_k2 or "K2Reproduction" in file
        reproduction = K2Reproduction if ours else neat.DefaultReproduction
    classes = {
        "species_set": species_set,
        "stagnation": stagnation,
        "reproduction": reproduction,
        "genome": genome,
    }
    for role, cls in classes.items():
        if f"{role}_type" in overrides:  # what neat.Config calls them
            raise ConfigError(f"load_config has no {role}_type. Write {role}= instead.")
        if not (isinstance(cls, type) and hasattr(cls, "parse_config")):
            raise ConfigError(f"load_config takes classes, such as neat_k2.K2Genome, not {cls!r}.")
    config, remarks = _build(file, classes, overrides)
    for remark in remarks:
        warnings.warn(remark, ConfigWarning, stacklevel=2)
    return config


def config_from_text(
    text: str, genome: type[Any] = K2Genome, source: str = "config"
) -> neat.Config:
    """Rebuild a config from what `config.save` wrote.

    It has run before, so nothing is warned of, and the keys of the user's own classes are skipped.
    """
    file = ConfigFile(text, source, strict=False)
    classes = {role: getattr(neat, name) for role, name in STOCK_PARTS.items()}
    if "K2Reproduction" in file:
        classes["reproduction"] = K2Reproduction
    return _build(file, classes | {"genome": genome}, {})[0]


def table_of(role: str, cls: type) -> keys.Table:
    """The keys that we know for a class in one of the roles of STOCK_PARTS."""
    return keys.SECTIONS["K2Reproduction" if issubclass(cls, K2Reproduction) else STOCK_PARTS[role]]


def _build(
    file: ConfigFile, classes: Mapping[str, type], overrides: Mapping[str, Any]
) -> tuple[neat.Config, list[str]]:
    """The config, and what to warn of."""
    _check_sections(file, classes)
    names = {role: [*_section_names(classes[role]), stock] for role, stock in STOCK_PARTS.items()}
    tables = {role: table_of(role, classes[role]) for role in names} | {"neat": keys.NEAT}
    sections = {role: file.section(*each) for role, each in names.items()}
    sections |= {"neat": file.section("NEAT"), "genome": _genome_section(file, classes["genome"])}
    unplaced = _override(sections, tables, overrides)

    # neat.Config's own constructor reads only files, and only those with every key.
    config = neat.Config.__new__(neat.Config)
    vars(config).update(_read_neat(sections["neat"]), config_information=None)
    vars(config).update({f"{role}_type": cls for role, cls in classes.items()})
    missing = []
    for role, stock in STOCK_PARTS.items():
        section = sections[role]
        section.fallbacks = texts_of(defaults_of(tables[role]) | unplaced)
        setattr(config, f"{role}_config", _parse_part(classes[role], section, tables[role]))
        unplaced = {key: value for key, value in unplaced.items() if key not in section.asked}
        unset = [key for key in keys.SECTIONS[stock] if key not in {*section, *host.KEYS_SINCE_2_1}]
        if unset and not any(name in file for name in names[role]):
            used = ", ".join(f"{key} = {section.fallbacks[key]}" for key in unset)
            missing.append(f"no [{stock}] section, so it uses {used}")
    if issubclass(classes["reproduction"], K2Reproduction):
        ignored = [key for key in keys.REPRODUCTION if key in host.KEYS_SINCE_2_1]
        sections["reproduction"].remark_on_changed(ignored, "by K2Reproduction")
    for key, value in unplaced.items():
        sections["genome"].override(key, value)
    config.genome_config = _parse_genome(classes["genome"], sections["genome"])

    remarks = [f"{file.source} has {'; and '.join(missing)}."] if missing else []
    return config, remarks + [each.warning for each in sections.values() if each.remarks]


def _check_sections(file: ConfigFile, classes: Mapping[str, type]) -> None:
    own = [cls.__name__ for cls in classes.values()]
    file.refuse_misspelt_sections([*keys.SECTIONS, "K2Genome", "AdaptiveGenome", *own])
    if ("phenotype" in file or "genetic" in file) and not file.sections_with("num_inputs"):
        raise ConfigError(
            f"{file.source} was written for neat-python 0.8 or earlier, whose sections and keys "
            "have other names. Copy its values into a newer file, such as the XOR example's."
        )
    if "NEAT" not in file:
        raise ConfigError(f"{file.source} has no [NEAT] section. Is it a neat-python config file?")


def _section_names(cls: type) -> list[str]:
    return [base.__name__ for base in cls.__mro__[:-1]]


def _genome_section(file: ConfigFile, genome: type) -> Section:
    """The sections of the class and its bases together, up to the first that has num_inputs."""
    names = [*_section_names(genome), "DefaultGenome"]
    complete = file.sections_with("num_inputs")
    for count, name in enumerate(names, 1):
        if name.lower() in map(str.lower, complete):
            return file.section(*names[:count])
    if any(name in file for name in names):
        return file.section(*names)
    if len(complete) != 1:
        wanted = " or ".join(f"[{name}]" for name in dict.fromkeys((names[0], "DefaultGenome")))
        raise ConfigError(f"{file.source} has no {wanted} section. Add one.")
    section = file.section(complete[0])
    spiking = complete[0] == "IZGenome"
    advice = "neat.iznn.IZGenome for spiking networks" if spiking else "... to evolve another class"
    section.remarks.append(f"is read as {names[0]}'s section. Pass genome={advice}.")
    return section


def _override(
    sections: Mapping[str, Section], tables: Mapping[str, keys.Table], overrides: Mapping[str, Any]
) -> dict[str, Any]:
    """Put each keyword in its section. Return the rest, which may be for a user's own class."""
    unplaced = {}
    for key, value in overrides.items():
        homes = [sections[role] for role, table in tables.items() if key in table]
        homes += [section for section in sections.values() if key in section]
        if value is None:
            for section in homes:
                section.pop(key, None)
        elif homes:
            homes[0].override(key, value)
        else:
            unplaced[key] = value
    return unplaced


def _read_neat(section: Section) -> dict[str, Any]:
    section.drop_unknown(keys.NEAT)
    found = defaults_of(keys.NEAT) | section.read(keys.NEAT)
    if "fitness_threshold" not in section and not found["no_fitness_termination"]:
        problem = "this key is missing. Add it, or set no_fitness_termination = True."
        raise section.error("fitness_threshold", problem)
    return found


def _parse_part(cls: Any, section: Section, table: keys.Table) -> Any:
    section.tidy(section.read(table))
    try:
        return _parse(cls, section)
    except ConfigError as error:
        if not isinstance(error.__cause__, UnknownConfigItemError):
            section.refuse_typos({*table, *section.asked})
            raise
    # The class refused a key that it does not take. Those that it does take are now in `asked`,
    # unless it read a copy of the section.
    taken = set(section.asked or table)
    untaken = [key for key in table if key not in {*taken, *host.KEYS_SINCE_2_1}]
    section.remark_on_changed(untaken, f"by {cls.__name__}")
    for key in untaken:
        section.pop(key, None)
    section.drop_unknown(taken)
    return _parse(cls, section)


def _parse_genome(genome: type[Any], section: Section) -> Any:
    # K2GenomeConfig reads the text itself; stock classes need it tidy and complete.
    if not issubclass(genome, K2Genome):
        table = keys.STOCK_GENOME | keys.DISTANCE_TERMS
        section.tidy(defaults_of(table) | section.read_genome(table))
    parsed = _parse(genome, section)
    known = {*keys.STOCK_GENOME, *keys.K2_ONLY, *section.asked, *getattr(parsed, "__dict__", ())}
    # neat-python ignores unknown keys in this section, so a misplaced one is no error here.
    section.drop_unknown(known, refuse_misplaced=False)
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
