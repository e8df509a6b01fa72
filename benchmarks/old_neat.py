"""Import neat-python 0.92 beside the installed version, so that the two can take turns."""

import functools
import importlib
import subprocess
import sys
from pathlib import Path
from types import ModuleType

FOLDER = Path(__file__).parents[1] / "build" / "neat-python-0.92"


@functools.cache
def old_neat() -> ModuleType:
    """The package `neat` at 0.92, which pip fetches into a folder of its own on first use."""
    if not (FOLDER / "neat").is_dir():
        install = ["install", "--quiet", "--target", str(FOLDER), "neat-python==0.92"]
        subprocess.run([sys.executable, "-m", "pip", *install], check=True)
    installed = _take_modules()
    sys.path.insert(0, str(FOLDER))
    try:
        return importlib.import_module("neat")
    finally:
        # 0.92 imports all of its modules at once, so it needs their names no longer.
        sys.path.remove(str(FOLDER))
        _take_modules()
        sys.modules.update(installed)


def _take_modules() -> dict[str, ModuleType]:
    names = [name for name in sys.modules if name.partition(".")[0] == "neat"]
    return {name: sys.modules.pop(name) for name in names}
