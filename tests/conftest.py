from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import settings

from kineme_backend.cli import main

settings.register_profile("quick", derandomize=True, max_examples=25, deadline=None, database=None)
settings.load_profile("quick")

SHARED = Path(__file__).parents[2] / "shared"


@pytest.fixture(scope="session")
def shared():
    """The reference data beside the checkout."""
    if not SHARED.is_dir():
        pytest.skip("needs the reference data in ../shared")
    return SHARED


@pytest.fixture(scope="session", autouse=True)
def own_records(tmp_path_factory):
    """The tests' outputs leave nothing in the user's cache."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("KINEME_RECORDS", str(tmp_path_factory.mktemp("records")))
        yield


@dataclass
class Outcome:
    status: int
    out: str
    err: str


@pytest.fixture
def kineme(capsys):
    """Run the command line in this process: `kineme("convert", path, "-o", out)`."""

    def run(*args, fails=False):
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main([str(arg) for arg in args])
        outcome = Outcome(stop.value.code or 0, *capsys.readouterr())
        assert bool(outcome.status) == fails, outcome.err
        return outcome

    return run
