"""Make the model and the .blend in tests/fixtures, which every later version must open.

Run `python -m tools.fixtures NAME` with the oldest Blender that is supported when a stored format changes, and keep
the earlier folders.
"""

import json
import sys
from pathlib import Path

import bpy
import kineme_blender
import numpy as np
from kineme_blender.scene.labels import Labels, write_labels
from kineme_blender.scene.layer import apply_motion

from kineme_backend.analysis import analyze
from kineme_backend.corpus import Clip
from kineme_backend.emotion.settings import TrainingSettings
from kineme_backend.kinemes.settings import CodebookSettings
from kineme_backend.motion import HeadMotion
from kineme_backend.spans import Span
from kineme_backend.training import train

FIXTURES = Path(__file__).parents[1] / "tests" / "fixtures"


def made_up(pace: float, seed: int) -> HeadMotion:
    random = np.random.default_rng(seed)
    phases = np.arange(180)[:, None] / 30 * pace * random.uniform(1, 3, 3) + random.uniform(0, 6, 3)
    return HeadMotion.at_rate(8 * np.sin(phases) + random.normal(0, 0.05, phases.shape), 30)


def make_model(folder: Path) -> None:
    paces = {"calm": 1, "lively": 3}
    clips = [Clip(made_up(paces[name], seed), name, f"speaker {seed % 3}") for name in paces for seed in range(12)]
    model = train(clips, TrainingSettings(codebook=CodebookSettings(bases=4, kinemes=4), states=2), "Made-up motion")
    model.save(folder / "small.kineme")
    take = made_up(3, seed=99)
    result = analyze(take, model)
    expected = {"angles": take.angles.tolist(), "probabilities": dict(result.probabilities)}
    (folder / "small.json").write_text(json.dumps(expected | {"kinemes": [span.label for span in result.kinemes]}))


def make_blend(folder: Path) -> None:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    kineme_blender.register()
    bpy.ops.object.armature_add(enter_editmode=True)
    rig = bpy.context.object
    rig.name, parent = "Rig", rig.data.edit_bones[0]
    parent.name = "chest"
    for height, name in enumerate(("neck", "head"), 1):
        bone = rig.data.edit_bones.new(name)
        bone.head, bone.tail, bone.parent = (0, 0, height), (0, 0, height + 1), parent
        parent = bone
    bpy.ops.object.mode_set(mode="OBJECT")
    apply_motion(rig, HeadMotion.at_rate(np.tile([30, 0, 0], (25, 1)), 24), bpy.context.scene)
    write_labels(rig, Labels("joy", {"joy": 1.0}, movements=[Span(3, 12, "nod", 0.5)]))
    # Saving the whole file would store this machine's folders in it.
    bpy.data.libraries.write(str(folder / "labelled.blend"), {bpy.context.scene}, compress=True)
    kineme_blender.unregister()


if __name__ == "__main__":
    target = FIXTURES / sys.argv[1]
    target.mkdir(parents=True, exist_ok=True)
    make_model(target)
    make_blend(target)
