"""docs/api.md lists the public names, all of them, with their real parameters."""

import inspect
import pkgutil
import re

import click
import pytest

import neat_k2
from neat_k2.cli import main
from tests.support import ROOT

PAGE = (ROOT / "docs" / "api.md").read_text(encoding="utf-8")
SECTIONS = {
    heading.strip("`"): {
        name: parameters.split(", ") if parameters else []
        for cell in re.findall(r"^\| (`.*?) \|", body, re.MULTILINE)
        for name, parameters in re.findall(r"`(\w+)(?:\((.*?)\))?`", cell)
    }
    for heading, _, body in (part.partition("\n") for part in PAGE.split("\n## ")[1:])
}


def public_names(module):
    names = getattr(module, "__all__", dir(module))
    return {name for name in names if name[0] != "_" and callable(getattr(module, name))}


@pytest.mark.parametrize("suffix", ["", ".measures", ".draw", ".deploy", ".viewer", ".errors"])
def test_a_module_has_exactly_the_listed_names(suffix):
    module = pkgutil.resolve_name(f"neat_k2{suffix}")
    names = public_names(module)
    listed_above = {
        name for name in names if suffix and getattr(module, name) is getattr(neat_k2, name, None)
    }
    assert names - listed_above == set(SECTIONS[f"neat_k2{suffix}"])


@pytest.mark.parametrize("owner", [heading for heading in SECTIONS if heading != "Commands"])
def test_the_listed_parameters_are_the_first_ones(owner):
    for name, listed in SECTIONS[owner].items():
        member = getattr(pkgutil.resolve_name(owner), name)
        if listed:
            real = [each for each in inspect.signature(member).parameters if each != "self"]
            assert real[: len(listed)] == listed


def test_every_command_is_listed():
    assert set(main.list_commands(click.Context(main))) == set(SECTIONS["Commands"])
