"""Assemble the explorer as one HTML document, with its styles and modules inside."""

from __future__ import annotations

import base64
import hashlib
import json
from importlib import resources

import jinja2

from neat_k2.draw import style
from neat_k2.viewer.answers import MAX_DEPTH

_FITNESS_SHADES = 64
_COLOURS = ("positive", "negative", "gained", "highlight", "ink", "muted", "faint", "panel")


def page(title: str, snapshot: bytes = b"") -> bytes:
    """The page. It reads `snapshot`, gzipped JSON, if there is one, and else asks its server."""
    static = resources.files("neat_k2.viewer") / "static"
    files = {file.name: file.read_bytes() for file in static.iterdir() if file.is_file()}
    # Browsers load no modules from file: addresses, but an import map can name data: ones.
    modules = {
        f"explorer/{name}": f"data:text/javascript;base64,{_base64(files[name])}"
        for name in sorted(files)
        if name.endswith(".js")
    }
    main = modules.pop("explorer/main.js")
    import_map = json.dumps({"imports": modules})
    policy = [
        "default-src 'none'",
        f"script-src data: 'sha256-{_base64(hashlib.sha256(import_map.encode()).digest())}'",
        "style-src 'unsafe-inline'",
        "img-src data:",
        *([] if snapshot else ["connect-src 'self'"]),
    ]
    text: str = jinja2.Template(files["page.html"].decode(), autoescape=True).render(
        title=style.printable(title),
        policy="; ".join(policy),
        style="".join(files[name].decode() for name in sorted(files) if name.endswith(".css")),
        import_map=import_map,
        main=main,
        palette=_palette(),
        max_depth=MAX_DEPTH,
        snapshot=_base64(snapshot),
    )
    return text.encode()


def _palette() -> dict[str, object]:
    shades = [
        style.fitness_colour(shade, 0, _FITNESS_SHADES - 1) for shade in range(_FITNESS_SHADES)
    ]
    return {
        **{name: getattr(style, name.upper()) for name in _COLOURS},
        **style.ROLE_FILLS,
        "species": style.SPECIES,
        "fitness": [(shade, style.ink_on(shade)) for shade in shades],
    }


def _base64(content: bytes) -> str:
    return base64.b64encode(content).decode()
