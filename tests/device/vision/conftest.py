import pytest


@pytest.fixture
def config(tmp_path):
    """A log beside the settings, and every check at its default."""
    (path := tmp_path / "door.toml").write_text('[log]\npath = "log.sqlite"\n')
    return path
