from dataclasses import dataclass
from pathlib import Path

import av
import pytest
from hypothesis import settings

from kineme_backend.api.render_settings import RenderSettings
from kineme_backend.api.rendering import render
from kineme_backend.api.training import train
from kineme_backend.cli import main
from kineme_backend.motion import HeadMotion
from kineme_backend.tracking.poses import track
from tests.emotion.corpora import corpus, small, write_corpus
from tests.synthesis.measures import write_voice
from tests.tracking.footage import ANGLES, FPS, SIZE, TIMES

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


@pytest.fixture(scope="session")
def trained():
    return train(corpus(each=8), small(), "synthetic actors")


@pytest.fixture(scope="session")
def trained_file(trained, tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "actors.kineme"
    trained.save(path)
    return path


@pytest.fixture(scope="session")
def emotion_manifest(tmp_path_factory):
    return write_corpus(tmp_path_factory.mktemp("actors"), corpus())


@pytest.fixture(scope="session")
def voice(tmp_path_factory):
    return write_voice(tmp_path_factory.mktemp("sound") / "voice.wav")


@pytest.fixture(scope="session")
def rendered(tmp_path_factory):
    path = tmp_path_factory.mktemp("footage") / "known.mp4"
    render(HeadMotion(TIMES, ANGLES), path, RenderSettings((SIZE, SIZE), FPS, labels=False))
    return path


@pytest.fixture(scope="session")
def pictures(rendered):
    with av.open(str(rendered)) as container:
        return [frame.to_ndarray(format="rgb24") for frame in container.decode(video=0)]


@pytest.fixture(scope="session")
def tracked(rendered):
    return track(rendered)
