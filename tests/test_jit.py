import shutil
import subprocess
import sys

from tests.support import ROOT

KERNEL = """
from package.jit import kernel
from package.part.constants import ANSWER

@kernel
def answer():
    return ANSWER
"""


def test_cached_code_is_not_used_once_another_file_changes(tmp_path):
    part = tmp_path / "package" / "part"
    part.mkdir(parents=True)
    shutil.copy(ROOT / "neat_k2" / "jit.py", part.parent)
    (part / "answer_kernel.py").write_text(KERNEL, encoding="utf-8")
    script = "from package.part.answer_kernel import answer; print(answer())"
    for value in (1, 22):
        (part / "constants.py").write_text(f"ANSWER = {value}", encoding="utf-8")
        assert int(subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path)) == value
    assert list(part.glob("__pycache__/*.nbi"))
