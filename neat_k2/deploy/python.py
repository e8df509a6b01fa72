"""Export to a Python module that needs only the standard library."""

from __future__ import annotations

from neat_k2.deploy.model import Exported
from neat_k2.deploy.source_code import fill


def write(model: Exported) -> bytes:
    return fill("network.py.jinja", model, quoted=ascii)
