"""Write the explorer as one file that needs no server, no network and no Python."""

from __future__ import annotations

import gzip
import os
from pathlib import Path

from neat_k2.errors import DrawError, LimitError, RunFileError
from neat_k2.plugin.run import Run, open_run
from neat_k2.viewer.page import page
from neat_k2.viewer.snapshot import Snapshot
from neat_k2.viewer.values import to_json

SMALLEST_MEGABYTES = 0.25


def write_report(
    run: Run | str | os.PathLike[str], path: str | os.PathLike[str], *, max_megabytes: float = 5.0
) -> list[str]:
    """Write a run, open or given by its file, to an .html file. Returns what was left out.

    The best genome, its relatives and each generation's champion go in first, and then as much
    more as fits in `max_megabytes`.
    """
    if not isinstance(run, Run):
        with open_run(run) as opened:
            return write_report(opened, path, max_megabytes=max_megabytes)
    target = Path(path)
    if target.suffix.lower() not in (".html", ".htm"):
        raise DrawError(f"A report is a web page, so {target} must end in .html.")
    if target.is_dir():
        raise DrawError(f"Cannot write {target}: it is a folder. Name a file.")
    if not target.parent.is_dir():
        raise DrawError(f"Cannot write {target}: there is no folder {target.parent}.")
    if not SMALLEST_MEGABYTES <= max_megabytes <= 1000:
        raise LimitError(f"A report takes {SMALLEST_MEGABYTES} to 1,000 MB, not {max_megabytes}.")
    if not run.generations:
        raise RunFileError(f"Run {run.id} of {run.path} has no generations to report on.")
    room = int(max_megabytes * 1e6) - len(page(run.path.name, b"-"))
    snapshot = Snapshot(run, room * 3 // 4)  # base64 makes four bytes of three
    document = page(run.path.name, gzip.compress(to_json(snapshot.contents()), 6, mtime=0))
    if len(document) > max_megabytes * 1e6:
        raise LimitError(
            f"Even the least of this run takes {len(document) / 1e6:.2f} MB. Allow a larger report."
        )
    try:
        target.write_bytes(document)
    except OSError as error:
        raise DrawError(f"Cannot write {target}: {error.strerror}. Choose another path.") from None
    return snapshot.left_out()
