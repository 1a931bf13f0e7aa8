"""Files that earlier versions saved still open, and mean the same. tools/fixtures.py makes them."""

import json
from pathlib import Path

import numpy as np
import pytest

from kineme_backend.analysis import analyze
from kineme_backend.model import load_model
from kineme_backend.motion import HeadMotion
from kineme_backend.spans import Span
from kineme_backend.synthesis.direction import Direction
from kineme_backend.synthesis.generation import generate

every_version = pytest.mark.parametrize(
    "folder", sorted(Path(__file__).with_name("fixtures").iterdir()), ids=lambda folder: folder.name
)


@every_version
def test_the_model(folder):
    model, expected = load_model(folder / "small.kineme"), json.loads((folder / "small.json").read_text())
    result = analyze(HeadMotion.at_rate(expected["angles"], 30), model)
    assert result.probabilities == pytest.approx(expected["probabilities"], abs=1e-3)
    assert [span.label for span in result.kinemes] == expected["kinemes"]
    assert np.ptp(generate(Direction("lively", seconds=3), model).motion.angles, axis=0).max() > 1


@every_version
def test_the_blend(folder):
    bpy = pytest.importorskip("bpy")
    import kineme_blender
    from kineme_blender.scene.labels import read_labels
    from kineme_blender.scene.layer import refresh_layer, remove_layer

    def nose_height():
        bpy.context.scene.frame_set(5)
        head = rig.pose.bones["head"]
        return -(head.matrix @ head.bone.matrix_local.inverted())[2][1]

    kineme_blender.register()
    try:
        bpy.ops.wm.open_mainfile(filepath=str(folder / "labelled.blend"))
        rig = bpy.data.objects["Rig"]
        assert read_labels(rig).at(5) == {"movements": Span(3, 12, "nod", 0.5)}
        refresh_layer(rig, bpy.context.scene)
        assert nose_height() == pytest.approx(0.5, abs=1e-3)
        remove_layer(rig)
        assert nose_height() == pytest.approx(0, abs=1e-3)
    finally:
        kineme_blender.unregister()
        bpy.ops.wm.read_factory_settings(use_empty=True)
