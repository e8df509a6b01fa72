import os
import subprocess
import sys

from tests.support import ROOT

SCRIPT = """
from neat_k2.jit import kernel

@kernel
def double(x):
    return 2 * x

@kernel
def halve(x):
    return x / 2

print(double(3), halve(3))
"""


def test_kernels_run_where_nothing_can_be_cached(tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT, encoding="utf-8")
    # A file in each cache folder's way stops root too, which permissions would not.
    blocked = tmp_path / "__pycache__"
    blocked.touch()
    folders = dict.fromkeys(("HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"), str(blocked))
    done = subprocess.run(
        [sys.executable, tmp_path / "script.py"],
        env=os.environ | folders | {"PYTHONPATH": str(ROOT)},
        capture_output=True,
        text=True,
        check=True,
    )
    assert done.stdout.split() == ["6", "1.5"]
    if sys.platform != "win32":  # where no variable moves the user's cache
        assert done.stderr.count("NUMBA_CACHE_DIR") == 1
