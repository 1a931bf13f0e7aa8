import av
import pytest

from kineme_backend.motion import HeadMotion
from kineme_backend.rendering import RenderSettings, render
from kineme_backend.video.tracking import track
from tests.video.footage import ANGLES, FPS, SIZE, TIMES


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
