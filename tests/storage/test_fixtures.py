"""Files that each release saved still open, and give the answers that they gave then. tools/fixtures.py makes them."""

import json
from dataclasses import astuple
from pathlib import Path

import numpy as np
import pytest

from kineme_backend import Direction, HeadMotion, Span, analyze, detect, generate, load_model, revise
from tests.seeds import SEED

FIXTURES = Path(__file__).parents[1] / "fixtures"


@pytest.fixture(params=sorted(FIXTURES.iterdir()), ids=lambda folder: folder.name)
def folder(request):
    return request.param


@pytest.fixture
def answers(folder):
    return json.loads((folder / "answers.json").read_text())


@pytest.mark.parametrize("method", ["default", "hmm", "lstm", "svm-baseline", "hmm-baseline"])
def test_a_recogniser(folder, answers, method):
    found, expected = (
        analyze(HeadMotion.at_rate(answers["take"], 30), folder / f"{method}.kineme"),
        answers["recognisers"],
    )
    assert found.probabilities == pytest.approx(expected[method]["probabilities"], abs=1e-4)
    assert [span.label for span in found.kinemes] == expected[method]["kinemes"]


def test_a_style_generates_its_emotions_and_takes_notes(folder):
    """A seed may give other motion in a later version, so this asks for what the corpus taught."""
    model = load_model(folder / "style.kineme")
    assert model.performer.style == "swaying" and model.credit.startswith("Made-up motion")
    calm, lively = (generate(Direction(name, seconds=60, seed=SEED), model).motion for name in ("calm", "lively"))
    assert np.abs(np.diff(lively.angles, axis=0)).mean() > 3 * np.abs(np.diff(calm.angles, axis=0)).mean() > 0
    revised = revise(calm, [Span(10, 20, "redo lively"), Span(30, 30, "pose 5 -10 0")], Direction("calm"), model)
    assert revised.angles[360:540].std(axis=0).sum() > 2 * calm.angles[360:540].std(axis=0).sum()
    np.testing.assert_allclose(revised.angles[900], [5, -10, 0], atol=0.1)


@pytest.mark.parametrize("method", ["ensemble", "svm"])
def test_a_detector(folder, answers, method):
    found = detect(HeadMotion.at_rate(answers["gestures"], 30), folder / f"{method}.kineme")
    assert len(found) == len(answers["detectors"][method]) > 0
    for span, expected in zip(found, answers["detectors"][method], strict=True):
        assert list(astuple(span)[:4]) == pytest.approx(expected, abs=1e-3)


@pytest.fixture
def open_rig():
    bpy = pytest.importorskip("bpy")
    import kineme_blender

    def open_file(path):
        bpy.ops.wm.open_mainfile(filepath=str(path))
        return bpy.data.objects["Rig"], bpy.context.scene

    kineme_blender.register()
    yield open_file
    kineme_blender.unregister()
    bpy.ops.wm.read_factory_settings(use_empty=True)


def test_a_directed_character(folder, answers, open_rig):
    (rig, scene), expected = open_rig(folder / "directed.blend"), answers["blend"]
    from kineme_blender.scene.labels import read_labels
    from kineme_blender.scene.layer import refresh_layer
    from kineme_blender.scene.renamed_kinemes import RENAMED_KINEMES

    def noses():
        return [(scene.frame_set(frame), rig.pose.bones["head"].z_axis[:])[1] for frame in range(5, 97, 7)]

    assert {name: getattr(rig.kineme, name) for name in expected["panel"]} == expected["panel"]
    cues = [(cue.emotion, cue.frame_start, cue.frame_end) for cue in rig.kineme.cues]
    assert cues == [("joy", 1, 40), ("sadness", 41, 96)] and rig.kineme.cues[0].intensity == 1.5
    assert [(cue.kind, cue.frame, cue.size, cue.repeats) for cue in rig.kineme.gestures] == [("turn-right", 30, 1.5, 2)]
    name = RENAMED_KINEMES[expected["sequence"]] if folder.name == "0.1" else expected["sequence"]
    assert [item.kineme for item in rig.kineme.sequence] == [name]
    for tier, spans in expected["labels"].items():
        assert [list(astuple(span)[:3]) for span in getattr(read_labels(rig), tier)] == spans
    np.testing.assert_allclose(noses(), expected["noses"], atol=2e-4)
    refresh_layer(rig, scene)
    np.testing.assert_allclose(noses(), expected["noses"], atol=2e-3)


def test_an_analysed_character(open_rig):
    rig, scene = open_rig(FIXTURES / "0.1" / "labelled.blend")
    from kineme_blender.scene.labels import read_labels
    from kineme_blender.scene.layer import refresh_layer, remove_layer

    def nose_height():
        scene.frame_set(5)
        head = rig.pose.bones["head"]
        return -(head.matrix @ head.bone.matrix_local.inverted())[2][1]

    assert read_labels(rig).at(5) == {"movements": Span(3, 12, "nod", 0.5)}
    assert len(rig.kineme.takes) == 1 and rig.kineme.take
    refresh_layer(rig, scene)
    assert nose_height() == pytest.approx(0.5, abs=1e-3)
    remove_layer(rig)
    assert nose_height() == pytest.approx(0, abs=1e-3)


def test_a_layer_is_a_take_that_takes_notes(folder, answers, open_rig):
    import bpy

    rig, scene = open_rig(folder / "directed.blend")
    from kineme_blender.scene.labels import read_labels

    def noses():
        return np.array([(scene.frame_set(frame), rig.pose.bones["head"].z_axis[:])[1] for frame in range(5, 97, 7)])

    labels, before = read_labels(rig), noses()
    assert rig.kineme.take.version.startswith(folder.name) and rig.kineme.sequence[0].is_property_set("time")
    bpy.ops.kineme.add_note(kind="HIT", frame_start=82)
    change = np.abs(noses() - before).max(axis=1)
    assert change[:8].max() < 1e-6 and change[11] > 0.01
    bpy.ops.kineme.remove_note()
    np.testing.assert_allclose(noses(), answers["blend"]["noses"], atol=2e-4)
    assert read_labels(rig) == labels
    bpy.ops.kineme.generate()
    bpy.ops.kineme.switch_take()
    np.testing.assert_allclose(noses(), answers["blend"]["noses"], atol=2e-4)
    assert read_labels(rig) == labels
