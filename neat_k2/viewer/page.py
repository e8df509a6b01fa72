"""Assemble the explorer as one HTML document, with its styles and modules inside."""

from __future__ import annotations

import base64
import gzip
import hashlib
import json
from importlib import resources
from urllib.parse import quote

import jinja2

from neat_k2.draw import style
from neat_k2.viewer.answers import MAX_DEPTH

_FITNESS_SHADES = 64
_COLOURS = ("positive", "negative", "gained", "highlight", "ink", "muted", "faint", "panel")


def page(title: str, excerpt: bytes = b"") -> bytes:
    """The page. It reads `excerpt`, which is JSON, if there is one, and else asks its server."""
    static = resources.files("neat_k2.viewer") / "static"
    files = {file.name: file.read_text("utf-8") for file in static.iterdir() if file.is_file()}
    boot = files.pop("boot.js")
    # Browsers load no modules from file: addresses, but an import map can name data: ones.
    modules = {
        f"explorer/{name}": f"data:text/javascript;charset=utf-8,{quote(files[name])}"
        for name in sorted(files)
        if name.endswith(".js")
    }
    import_map = json.dumps({"imports": modules})
    policy = [
        "default-src 'none'",
        f"script-src data: {_digest(boot)} {_digest(import_map)}",
        "style-src 'unsafe-inline'",
        "img-src data:",
        *([] if excerpt else ["connect-src 'self'"]),
    ]
    text: str = jinja2.Template(files["page.html"], autoescape=True).render(
        title=style.printable(title),
        policy="; ".join(policy),
        colours={name: getattr(style, name.upper()) for name in _COLOURS} | style.ROLE_FILLS,
        style="".join(files[name] for name in sorted(files) if name.endswith(".css")),
        boot=boot,
        modules=_packed(import_map.encode()),
        palette=_palette(),
        max_depth=MAX_DEPTH,
        excerpt=excerpt and _packed(excerpt),
    )
    return text.encode()


def _palette() -> dict[str, object]:
    shades = [
        style.fitness_colour(shade, 0, _FITNESS_SHADES - 1) for shade in range(_FITNESS_SHADES)
    ]
    return {
        "species": style.SPECIES,
        "fitness": [(shade, style.ink_on(shade)) for shade in shades],
    }


def _digest(script: str) -> str:
    """What allows a script under the page's security policy."""
    return f"'sha256-{base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()}'"


def _packed(content: bytes) -> str:
    """What boot.js unpacks."""
    return base64.b64encode(gzip.compress(content, 6, mtime=0)).decode()
