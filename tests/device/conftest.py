import pytest


@pytest.fixture
def paired(tmp_path, pins, monkeypatch):
    """A console in this process, with a door that is paired and ready to run."""
    from paired_doors import paired_site  # most tests of a door need no console

    with paired_site(tmp_path, monkeypatch) as site:
        yield site
