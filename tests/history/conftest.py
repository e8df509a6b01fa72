import pytest


@pytest.fixture
def path(tmp_path):
    """A run file's place, with a name that a careless SQLite URI would misread."""
    return tmp_path / "my run #1 100%ü.k2run"
