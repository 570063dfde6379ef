import pytest
from argon2 import PasswordHasher

from facevote_console.auth import passwords
from logins import Login


@pytest.fixture(autouse=True)
def quick_hashes(monkeypatch):
    """These tests give hundreds of passwords."""
    monkeypatch.setattr(passwords, "_hasher", PasswordHasher(1, 8, 1))


@pytest.fixture
def olga(local):
    """An owner with one-time codes."""
    return Login(local, "Olga", "owner").set_up()


@pytest.fixture
def mona(local):
    """A manager with one-time codes."""
    return Login(local, "Mona").set_up()
