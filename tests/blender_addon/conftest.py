import bpy
import kineme_blender
import pytest
from kineme_blender import models

from tests.blender_addon.scene.rigs import build_rig
from tests.blender_addon.watching import swaying_file


@pytest.fixture
def ops(tmp_path, monkeypatch):
    """`bpy.ops.kineme` in an empty scene of 96 frames at 24 a second, with a models folder of its own."""
    monkeypatch.setattr(models, "models_folder", lambda: tmp_path / "models")
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    bpy.context.scene.frame_end = 96
    kineme_blender.register()
    yield bpy.ops.kineme
    kineme_blender.unregister()
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)


@pytest.fixture
def hero(ops):
    """An animator's own rig, as the active object."""
    return build_rig(bpy.context.scene, name="Hero")


@pytest.fixture
def sway(ops, hero, tmp_path):
    """The file of a take of 20 s, which the hero plays on frames 1 to 481."""
    ops.import_motion(filepath=(path := swaying_file(tmp_path / "sway.csv")), analyze=False)
    return path
