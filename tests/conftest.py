import os

import pytest
from hypothesis import HealthCheck, settings

os.environ["CXX2CL_CHECK"] = "last"

# Every property test gives the same examples on every run, however slow the machine.
settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=HealthCheck
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--update-golden", action="store_true", help="rewrite the golden outputs")


@pytest.fixture
def golden(request):
    """Compare text with a file, or with --update-golden write it there."""

    def compare(path, text):
        if request.config.getoption("--update-golden"):
            path.write_text(text)
        assert text == path.read_text(), "if the change is intended, run pytest --update-golden"

    return compare


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """An empty working folder, with a space in its name."""
    path = tmp_path / "my project"
    path.mkdir()
    monkeypatch.chdir(path)
    return path


@pytest.fixture
def check_each_pass(monkeypatch):
    """It makes a translation several times slower, so most tests check only the last pass."""
    monkeypatch.setenv("CXX2CL_CHECK", "1")


@pytest.fixture(autouse=True)
def _no_program_cache(monkeypatch):
    monkeypatch.setenv("CXX2CL_NO_CACHE", "1")
