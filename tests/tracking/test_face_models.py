import shutil
import subprocess

import pytest

from kineme_backend.core.errors import KinemeError
from kineme_backend.tracking import face_models
from kineme_backend.tracking.face_models import FOLDER_VARIABLE, MEMBERS, MESH, face_model_folder, fetch_face_models


@pytest.fixture
def copy(tmp_path, monkeypatch):
    """A user's own copy of the models, on a machine with an empty cache and a pip that finds nothing."""
    folder = shutil.copytree(fetch_face_models(), tmp_path / "mødels")
    failure = subprocess.CompletedProcess([], 1, "", "WARNING: Retrying\nERROR: No matching distribution\n")
    monkeypatch.setattr(face_models, "user_cache_path", lambda name: tmp_path / "cache")
    monkeypatch.setattr(subprocess, "run", lambda *args, **options: failure)
    monkeypatch.delenv(FOLDER_VARIABLE, raising=False)
    return folder


def test_the_cache_holds_the_models_and_their_licence():
    assert {file.name for file in fetch_face_models().iterdir()} >= set(MEMBERS)
    assert "Apache License" in (fetch_face_models() / face_models.LICENCE).read_text()


def test_a_named_or_bundled_folder_needs_no_pip(copy, monkeypatch):
    assert face_model_folder(copy) == copy
    with monkeypatch.context() as patch:
        patch.setenv(FOLDER_VARIABLE, str(copy))
        assert face_model_folder() == copy
    monkeypatch.setattr(face_models, "asset_path", lambda name: copy / name)
    assert face_model_folder() == copy


def test_another_file_under_a_models_name_is_refused(copy):
    (copy / MESH).write_bytes(b"other weights")
    with pytest.raises(KinemeError, match=f"{MESH}: is missing, or is not the file"):
        face_model_folder(copy)


def test_a_failed_download_names_the_cause_and_the_way_round(copy):
    with pytest.raises(KinemeError, match=f"No matching distribution.*{FOLDER_VARIABLE}"):
        face_model_folder()
