"""neat-k2 view"""

from __future__ import annotations

import time
import webbrowser
from contextlib import suppress
from pathlib import Path

import click

from neat_k2.cli.options import run_options


@click.command("view")
@run_options
@click.option(
    "--port", type=click.IntRange(0, 65535), default=0, help="The port.  [default: any free one]"
)
@click.option("--no-browser", is_flag=True, help="Only print the address.")
def command(file: Path, run_id: int | None, port: int, no_browser: bool) -> None:
    """Explore a run in the browser, even while it goes on."""
    from neat_k2.viewer import Viewer

    with Viewer(file, run_id, port) as viewer, suppress(KeyboardInterrupt):
        click.echo(f"Exploring {click.format_filename(file)} at {viewer.url} (Ctrl-C to stop)")
        if not no_browser:
            webbrowser.open(viewer.url)
        while True:
            time.sleep(3600)  # unlike waiting on a thread, Ctrl-C ends this on Windows too
