"""Export to a JavaScript module, for browsers and node."""

from __future__ import annotations

import json

from neat_k2.deploy.model import Exported
from neat_k2.deploy.source_code import fill


def write(model: Exported) -> bytes:
    return fill("network.js.jinja", model, quoted=_quoted)


def _quoted(text: str) -> str:
    # With "<" escaped, the module can be pasted into a page's <script>.
    return json.dumps(text).replace("<", r"\u003c")
