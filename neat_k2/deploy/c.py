"""Export to C99 that allocates nothing, and that also compiles as C++."""

from __future__ import annotations

import re

from neat_k2.deploy.formulas import identifier
from neat_k2.deploy.model import Exported
from neat_k2.deploy.source_code import fill


def write(model: Exported) -> bytes:
    # C has no modules, so every name starts with the network's, and two fit in one program.
    prefix = identifier(model.name).lower()
    if not prefix[:1].isalpha():
        prefix = f"network_{prefix}".rstrip("_")
    return fill("network.c.jinja", model, prefix=prefix, quoted=_quoted)


def _quoted(text: str) -> str:
    # "?" is escaped too, since C reads "??/" as a backslash.
    unsafe = rb"[^\w ()+,.:;=<>/-]"
    escaped = re.sub(unsafe, lambda byte: b"\\%03o" % byte[0][0], text.encode(errors="replace"))
    return f'"{escaped.decode()}"'
