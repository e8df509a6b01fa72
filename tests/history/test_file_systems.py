"""A run survives what users and their file systems do to its file."""

import contextlib
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from neat_k2 import open_run, record, score
from neat_k2.errors import RunFileError
from neat_k2.history import file_system, written_file
from tests.history.support import ENVIRONMENT, Witness, by_weights, new_population, recorded

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="tries what only Linux allows")


@pytest.fixture(params=[0, 1e9], ids=["slow generations", "quick generations"])
def either_speed(request, monkeypatch):
    monkeypatch.setattr(written_file, "FOLD_SECONDS", request.param)


def disturbed(path, disturb, generations=5):
    """Record a run, and call `disturb` while its generation 3 is evaluated."""

    def evaluate(genomes, config):
        by_weights(genomes, config)
        if population.generation == 3:
            disturb()

    population = new_population()
    witness = Witness(population)
    record(population, path)
    population.run(evaluate, generations)
    return witness


def assert_whole(witness, path):
    with open_run(path, 1) as run:
        witness.assert_matches(run)
        assert (run.runs, run.status) == ([1], "finished")


@pytest.mark.usefixtures("either_speed")
@pytest.mark.parametrize("what", ["file", "every file", "folder"])
def test_a_file_that_is_deleted_during_the_run_comes_back(path, what):
    remove = {
        "file": path.unlink,
        "every file": lambda: [file.unlink() for file in path.parent.iterdir()],
        "folder": lambda: shutil.rmtree(path.parent),
    }
    with pytest.warns(UserWarning, match="was removed during the run"):
        witness = disturbed(path, remove[what])
    assert list(path.parent.iterdir()) == [path]
    assert_whole(witness, path)


@pytest.mark.usefixtures("either_speed")
@pytest.mark.parametrize("renamed", [True, False])
def test_a_second_script_may_take_the_old_name(path, renamed):
    def make_way():
        path.rename(new) if renamed else path.unlink()
        others.append(recorded(path, generations=2, seed=2))

    new, others = path.with_stem(f"{path.stem}-{'old' if renamed else 'rescued-1'}"), []
    with pytest.warns(UserWarning, match="was renamed" if renamed else "was removed"):
        witness = disturbed(path, make_way)
    assert set(path.parent.iterdir()) == {path, new}
    assert_whole(witness, new)
    assert_whole(others[0], path)


def test_the_file_alone_holds_every_slow_generation(path, monkeypatch):
    monkeypatch.setattr(written_file, "FOLD_SECONDS", 0)
    disturbed(path, lambda: shutil.copy(path, path.with_name("copy")))
    with open_run(path.with_name("copy")) as run:
        assert len(run.generations) == 3


@pytest.fixture
def killed(tmp_path, monkeypatch):
    """A folder with what a kill leaves: a run file whose three generations are all in its log."""
    monkeypatch.setattr(written_file, "FOLD_SECONDS", 1e9)
    (live := tmp_path / "live").mkdir()
    disturbed(live / "killed.k2run", lambda: shutil.copytree(live, tmp_path / "left"), 4)
    assert (tmp_path / "left" / "killed.k2run-wal").stat().st_size
    return tmp_path / "left"


@contextlib.contextmanager
def read_only_copy(folder):
    with tempfile.TemporaryDirectory() as copy:
        shutil.copytree(folder, copy, dirs_exist_ok=True)
        Path(copy).chmod(0o555)
        user = os.geteuid()
        os.seteuid(user or 65534)  # root may write anywhere
        try:
            yield Path(copy)
        finally:
            os.seteuid(user)


@pytest.mark.parametrize("state", ["killed", "killed, less its -shm", "opened since", "watched"])
def test_a_run_is_read_from_a_folder_that_cannot_be_written_to(killed, state):
    path = killed / "killed.k2run"
    with open_run(shutil.copytree(killed, killed.with_name("twin")) / path.name) as run:
        expected = run.best.fitness
    if state == "opened since":
        open_run(path).close()
    elif state == "watched":
        with open_run(path):
            recorded(path, generations=1)
    elif "-shm" in state:
        Path(f"{path}-shm").unlink()
    with read_only_copy(killed) as folder, open_run(folder / path.name, 1) as run:
        assert (run.status, len(run.generations), run.best.fitness) == ("killed", 3, expected)
        with pytest.raises(RunFileError, match="permissions"):
            score(run.best, held_out=1)


def test_a_folder_that_other_machines_share_gets_no_log(tmp_path, monkeypatch):
    (shared := tmp_path / "home of all" / "me").mkdir(parents=True)
    place = str(shared.parent).replace(" ", r"\040")
    (tmp_path / "mounts").write_text(f"disk / ext4 rw 0 0\nserver:/x {place} nfs4 rw 0 0\n")
    monkeypatch.setattr(file_system, "MOUNTS", tmp_path / "mounts")
    monkeypatch.setattr(written_file, "FOLD_SECONDS", 1e9)
    logs = []
    for folder in (tmp_path, shared):
        path = folder / "run.k2run"
        assert_whole(disturbed(path, lambda: logs.append(any(tmp_path.rglob("*-wal")))), path)
    assert logs == [True, False]


@pytest.mark.skipif(not shutil.which("cc"), reason="needs a C compiler")
@pytest.mark.parametrize("lacks", ["mmap", "locks and mmap"])
def test_a_file_system_without_locks_or_memory_mapping(tmp_path, killed, lacks):
    source, shim = Path(__file__).with_name("bare_file_system.c"), tmp_path / "bare.so"
    subprocess.run(["cc", "-shared", "-fPIC", "-o", shim, source, "-ldl"], check=True)
    (bare := tmp_path / "bare").mkdir()
    subprocess.run(
        [sys.executable, "-m", "tests.history.on_a_bare_file_system", killed, lacks],
        env=ENVIRONMENT | {"LD_PRELOAD": str(shim), "BARE_FOLDER": f"{bare}/", "BARE_LACKS": lacks},
        cwd=bare,
        check=True,
    )
