"""Write the explorer as one file that needs no server, no network and no Python."""

from __future__ import annotations

import os

from neat_k2.draw.run_source import RunSource, opened
from neat_k2.draw.saving import checked_target, write
from neat_k2.errors import DrawError, LimitError
from neat_k2.viewer.excerpt import Excerpt
from neat_k2.viewer.page import page
from neat_k2.viewer.values import to_json

SMALLEST_MEGABYTES = 0.25


def write_report(
    run: RunSource, path: str | os.PathLike[str], *, max_megabytes: float = 5.0
) -> list[str]:
    """Write a run, open or given by its file, to an .html file. Returns what was left out.

    The champion, its relatives and each generation's best genome go in first, and then as much
    more as fits in `max_megabytes`.
    """
    target = checked_target(path)
    if target.suffix.lower() not in (".html", ".htm"):
        raise DrawError(f"A report is a web page, so {target} must end in .html.")
    if not SMALLEST_MEGABYTES <= max_megabytes <= 1000:
        raise LimitError(f"A report takes {SMALLEST_MEGABYTES} to 1,000 MB, not {max_megabytes}.")
    with opened(run) as source:
        name = source.path.name
        room = int(max_megabytes * 1e6) - len(page(name, b"-"))
        excerpt = Excerpt(source, room * 3 // 4)  # base64 makes four bytes of three
        document = page(name, to_json(excerpt.contents()))
        left_out = excerpt.left_out()
    if len(document) > max_megabytes * 1e6:
        raise LimitError(
            f"Even the least of this run takes {len(document) / 1e6:.2f} MB. Allow a larger report."
        )
    write(target, document)
    return left_out
