import pytest

from kineme_backend.api.applying import apply
from kineme_backend.retarget.settings import LayerSettings, RigChoice
from tests.gltf.figures import File, swaying


@pytest.fixture(autouse=True)
def no_blender(monkeypatch):
    """As where bpy is not installed."""
    monkeypatch.setattr("kineme_backend.parallel.blender_child.find_spec", lambda name: None)


@pytest.fixture
def applied(tmp_path):
    """Put a motion on a built file, and return the result, which is also `out.glb`."""

    def run(file, motion=None, settings=None, armature=None, head=None, **options):
        rig = RigChoice(file.save(tmp_path / "rig.glb"), armature, head)
        apply(motion or swaying(), tmp_path / "out.glb", LayerSettings(**settings or {}), rig=rig, **options)
        return File.load(tmp_path / "out.glb")

    return run
