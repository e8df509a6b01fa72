import subprocess
import sys

import pytest

from tests.support import ROOT

HEAVY = {"numba", "matplotlib", "scipy", "graphviz", "pygraphviz", "dask", "distributed"}
HEAVY |= {"onnx", "jinja2"}
HELP = "from neat_k2.cli import main; main(['--help'], standalone_mode=False)"
LOAD = "import neat_k2; neat_k2.load_config('tests/fixtures/config-xor')"


@pytest.mark.parametrize("code", ["import neat_k2", HELP, LOAD])
def test_heavy_libraries_wait_until_they_are_used(code):
    command = [sys.executable, "-c", f"{code}; import sys; print(*sys.modules)"]
    loaded = set(subprocess.check_output(command, cwd=ROOT, text=True).splitlines()[-1].split())
    assert "neat_k2" in loaded
    assert not loaded & HEAVY
