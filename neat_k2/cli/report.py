"""neat-k2 report"""

from __future__ import annotations

from pathlib import Path

import click

from neat_k2 import open_run
from neat_k2.cli.options import output_option, run_options


@click.command("report")
@run_options
@output_option("The page to write.  [default: FILE, ending in .html]")
@click.option(
    "--max-megabytes", type=float, default=5.0, show_default=True, help="The page's greatest size."
)
def command(file: Path, output: Path | None, run_id: int | None, max_megabytes: float) -> None:
    """Write the explorer as one offline page to share."""
    from neat_k2.viewer import write_report

    with open_run(file, run_id) as run:
        output = output or file.with_suffix(".html")
        left_out = write_report(run, output, max_megabytes=max_megabytes)
    click.echo(f"Wrote {click.format_filename(output)} ({output.stat().st_size / 1e6:.1f} MB).")
    if left_out:
        click.echo("\n  ".join(["It does not hold everything:", *left_out]))
