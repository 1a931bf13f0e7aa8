import pytest

from kineme_backend.training import train
from tests.emotion.corpora import corpus, small, write_corpus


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
