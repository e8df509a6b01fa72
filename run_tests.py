"""Install neat-k2 and its test tools in .venv, and run the tests. Arguments go to pytest."""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def run(*arguments: object) -> None:
    # One BLAS thread for each test process, as there is already a process for each core.
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    if code := subprocess.call([PYTHON, *map(str, arguments)], cwd=ROOT, env=environment):
        sys.exit(code)


if __name__ == "__main__":
    if not PYTHON.exists():
        venv.create(VENV, with_pip=True, symlinks=os.name != "nt")
    print(f"Installing into {VENV}", flush=True)
    run("-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--editable", ".[dev]")
    run("-m", "pytest", "--numprocesses=auto", "--maxprocesses=4", "--dist=loadfile", *sys.argv[1:])
