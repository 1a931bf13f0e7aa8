import logging

import pytest

from kineme_backend.formats import ReadOptions, read_motion
from tests.formats.writers import write


@pytest.fixture
def read(tmp_path, caplog):
    """Read text as a motion, from a file whose name tells nothing."""
    caplog.set_level(logging.INFO, "kineme")
    return lambda text, **options: read_motion(write(tmp_path / "take.dat", text), ReadOptions(**options))
