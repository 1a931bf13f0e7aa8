import pytest

from tests.synthesis.measures import write_voice


@pytest.fixture(scope="session")
def voice(tmp_path_factory):
    return write_voice(tmp_path_factory.mktemp("sound") / "voice.wav")
