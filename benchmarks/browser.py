"""Drive an installed browser, for the explorer's benchmark, tests and screenshot."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager

from playwright.sync_api import Browser, Page, sync_playwright

MISSING = "There is no chromium on PATH. Install it, or give Chrome's path in NEAT_K2_CHROMIUM."
_QUIET = ("gpu", "quic", "sync", "background-networking", "component-update")


def find_chromium() -> str | None:
    return os.environ.get("NEAT_K2_CHROMIUM") or shutil.which("chromium")


@contextmanager
def chromium() -> Iterator[Browser]:
    """A headless browser that makes no connections of its own."""
    if not (program := find_chromium()):
        raise FileNotFoundError(MISSING)
    with sync_playwright() as playwright:
        flags = ["--no-first-run", *(f"--disable-{feature}" for feature in _QUIET)]
        yield playwright.chromium.launch(executable_path=program, args=flags)


@contextmanager
def firefox(program: str) -> Iterator[Browser]:
    """An ordinary Firefox, headless and driven by WebDriver BiDi. It looks up no host names."""
    with sync_playwright() as playwright:
        quiet = {"network.dns.disabled": True}
        yield playwright.firefox.launch(
            channel="moz-firefox", executable_path=program, firefox_user_prefs=quiet
        )


def settle(tab: Page) -> None:
    """Wait until the explorer's tree, inspector and list of genomes have their answers."""
    tab.wait_for_function("() => !document.querySelector('[aria-busy=true]')")
