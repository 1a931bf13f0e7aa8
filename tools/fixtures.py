"""Make a folder in tests/fixtures: one model of each kind and a .blend, with the answers that they give.

Every later version must open them and give those answers. When a stored format changes, run
`python -m tools.fixtures VERSION` with PyTorch and the oldest Blender that is supported, and keep the earlier folders.
"""

import json
import sys
from dataclasses import astuple
from pathlib import Path
from typing import Any, get_args

import bpy
import kineme_blender
import numpy as np
from kineme_blender.scene.curves import curves_of
from kineme_blender.scene.labels import TIERS, read_labels

import kineme_backend as kineme
from kineme_backend.emotion.settings import Method

FIXTURES = Path(__file__).parents[1] / "tests" / "fixtures"
CREDIT = "Made-up motion"


def swaying(pace: float, seed: int, seconds: int = 6) -> kineme.HeadMotion:
    random = np.random.default_rng(seed)
    phases = np.arange(30 * seconds)[:, None] / 30 * pace * random.uniform(1, 3, 3) + random.uniform(0, 6, 3)
    return kineme.HeadMotion.at_rate((4 * pace * np.sin(phases) + random.normal(0, 0.05, phases.shape)).round(3), 30)


def gesturing(seed: int, seconds: int) -> kineme.Clip:
    """A nod or a shake every three seconds."""
    times, angles = np.arange(30 * seconds) / 30, np.random.default_rng(seed).normal(0, 0.03, (30 * seconds, 3))
    labels = [kineme.Span(start, start + 1, ("nod", "shake")[start % 2]) for start in range(1, seconds - 1, 3)]
    for span in labels:
        angles[:, int(span.label == "shake")] -= 8 * np.sin(4 * np.pi * np.clip(times - span.start, 0, 1))
    return kineme.Clip(kineme.HeadMotion.at_rate(angles.round(3), 30), speaker=f"speaker {seed}", labels=tuple(labels))


def make_recognisers(folder: Path) -> dict[str, Any]:
    paces = {"calm": 1, "lively": 3}
    clips = [
        kineme.Clip(swaying(paces[name], seed), name, f"speaker {seed % 3}") for name in paces for seed in range(12)
    ]
    take, answers = swaying(1.7, seed=99), {}
    for method in get_args(Method):
        codebook = kineme.CodebookSettings("paper" if method in ("hmm", "lstm") else "movement", bases=4, kinemes=4)
        model = kineme.train(clips, kineme.TrainingSettings(method, codebook=codebook, states=2), CREDIT)
        if method == "default":
            style = kineme.adapt_style([swaying(2, seed) for seed in range(20, 28)], model, "swaying")
        # The style has a generator, which is most of a file's size.
        parts = {name: part for name, part in model.parts.items() if name != "performer"}
        kineme.Model(CREDIT, parts).save(folder / f"{method}.kineme")
        found = kineme.analyze(take, folder / f"{method}.kineme")
        answers[method] = {"probabilities": found.probabilities, "kinemes": [span.label for span in found.kinemes]}
    style.save(folder / "style.kineme")
    return {"take": take.angles.tolist(), "recognisers": answers}


def make_detectors(folder: Path) -> dict[str, Any]:
    take, answers = gesturing(99, 9).motion, {}
    for method in "ensemble", "svm":
        model = kineme.train_detector(
            [gesturing(seed, 30) for seed in range(2)], kineme.DetectorSettings(method), CREDIT
        )
        model.save(folder / f"{method}.kineme")
        answers[method] = [astuple(span)[:4] for span in kineme.detect(take, model)]
    return {"gestures": take.angles.tolist(), "detectors": answers}


def add_rig() -> Any:
    bpy.ops.object.armature_add(enter_editmode=True)
    rig = bpy.context.object
    rig.name, parent = "Rig", rig.data.edit_bones[0]
    parent.name = "chest"
    for height, name in enumerate(("neck", "head"), 1):
        bone = rig.data.edit_bones.new(name)
        bone.head, bone.tail, bone.parent = (0, 0, height), (0, 0, height + 1), parent
        parent = bone
    bpy.ops.object.mode_set(mode="OBJECT")
    return rig


def make_blend(folder: Path) -> dict[str, Any]:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    kineme_blender.register()
    scene, rig, ops = bpy.context.scene, add_rig(), bpy.ops.kineme
    ops.set_chain(head="head", chest="chest")
    ops.add_cue(emotion="joy", intensity=1.5, frame_start=1, frame_end=40)
    ops.add_cue(emotion="sadness", frame_start=41, frame_end=96)
    ops.add_gesture(kind="turn-right", frame=30, size=1.5, repeats=2)
    ops.add_kineme()
    ops.generate(emotion="anger", frame_end=48)
    ops.generate(timeline="LIST", frame_start=5, frame_end=96, neck_share=0.25, tolerance=0.5, eyes=False)
    ops.add_note(label="redo fear seed=3", frame_start=10, frame_end=45)
    ops.add_note(label="pose 5 -10 0", frame_start=19)
    list(curves_of(rig.kineme.take.action).values())[-1].keyframe_points[2].co_ui.y += 0.05
    ops.add_markers()
    panel = {"emotion": "fear", "seed": 7, "tempo": 1.5, "transition": 0.5, "timeline": "LIST", "dialogue": "SCENE"}
    for name, value in panel.items():
        setattr(rig.kineme, name, value)
    noses = []
    for frame in range(5, 97, 7):
        scene.frame_set(frame)
        noses.append([round(value, 4) for value in rig.pose.bones["head"].z_axis])
    labels = {tier: [astuple(span)[:3] for span in getattr(read_labels(rig), tier)] for tier in TIERS}
    answers = {"panel": panel, "noses": noses, "labels": labels, "sequence": rig.kineme.sequence[0].kineme}
    # Saving the whole file would store this machine's folders in it.
    bpy.data.libraries.write(str(folder / "directed.blend"), {scene}, compress=True)
    kineme_blender.unregister()
    return {"blend": answers}


if __name__ == "__main__":
    target = FIXTURES / sys.argv[1]
    target.mkdir(parents=True, exist_ok=True)
    (target / "answers.json").write_text(
        json.dumps(make_recognisers(target) | make_detectors(target) | make_blend(target))
    )
