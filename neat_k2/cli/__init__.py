"""The `neat-k2` command. Each module here is one subcommand, which it exports as `command`."""

from __future__ import annotations

import io
import sys
import warnings
from typing import Any

import click

from neat_k2 import __version__
from neat_k2.cli import compare, demo, export, import_, info, lineage, network, plot, report, view
from neat_k2.errors import NeatK2Error
from neat_k2.plugin.config.values import closest

# In the order that --help lists them.
_MODULES = demo, info, view, report, lineage, network, plot, compare, export, import_
COMMANDS = {str(module.command.name): module.command for module in _MODULES}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in COMMANDS and (likely := closest(args[0], COMMANDS)):
            ctx.fail(f"No such command {args[0]!r}. Did you mean {likely}?")
        return super().resolve_command(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly, as `neat-k2 export ... | head` needs
        except NeatK2Error as error:
            raise click.ClickException(" ".join(str(error).splitlines())) from None
        except MemoryError:
            raise click.ClickException("Out of memory. Ask for less; see --help.") from None
        except OSError as error:
            named = error.filename and error.strerror
            message = f"{error.filename}: {error.strerror}." if named else str(error)
            raise click.ClickException(message) from None


@click.group(
    cls=_Commands, commands=COMMANDS, context_settings={"help_option_names": ["-h", "--help"]}
)
@click.version_option(__version__, prog_name="neat-k2")
def main() -> None:
    """Look into neat-python runs recorded with neat_k2.record. Start with `neat-k2 demo`."""
    warnings.formatwarning = lambda message, *_, **__: f"Warning: {message}\n"
    # A legacy Windows code page cannot print every node name.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
