from dataclasses import replace

import numpy as np
import pytest
from scipy.ndimage import binary_fill_holes, binary_opening

from kineme_backend.api.render_settings import RenderSettings
from kineme_backend.api.rendering import Shot, Take, render, render_gallery
from kineme_backend.core.errors import KinemeError
from kineme_backend.formats import write_motion
from kineme_backend.model import load_model
from kineme_backend.motion import EXPRESSION_SHAPES, HeadMotion, Source
from kineme_backend.retarget.settings import RigChoice
from kineme_backend.spans import Span
from tests.blender_addon.render.pictures import decoded, figure, middle, poses, rendered

LEVEL = (0, 0, 0)


def test_each_axis_moves_the_face_the_way_the_convention_says(tmp_path):
    frames = rendered(
        tmp_path, poses(LEVEL, (20, 0, 0), (0, 20, 0), (0, 0, 20), rate_hz=1), (200, 200), fps=1, labels=False
    )
    red, green, _ = np.moveaxis(frames, -1, 0)
    lips = [middle(binary_opening(mask)) for mask in (red > 160) & (red > 1.7 * green)]
    hair = [middle(mask) for mask in (red < 130) & (red > 1.3 * green) & (np.arange(200) < 60)[:, None]]
    lifted, turned, _ = np.subtract(lips[1:], lips[0])
    assert lifted[1] < -8 and abs(lifted[0]) < 2
    # She faces us, so her left is the picture's right.
    assert turned[0] > 8 and abs(turned[1]) < 3
    assert hair[3][0] < hair[0][0] - 15


def test_extreme_poses_open_no_hole_and_push_no_skin_through_the_jumper(tmp_path):
    extremes = [LEVEL, (45, 0, 0), (-45, 0, 0), (0, 80, 0), (0, -80, 0), (0, 0, 40), (0, 0, -40), (30, 60, -25)]
    frames = rendered(tmp_path, poses(*extremes, rate_hz=1), (256, 256), fps=1, labels=False)
    for frame in frames:
        collar = figure(frame)[200:]
        assert (binary_fill_holes(collar) & ~collar).sum() < 5
        assert not (frame[228:, :, 0] > frame[228:, :, 1]).any()


@pytest.mark.parametrize(
    ("rate_hz", "count", "fps", "frames", "rate"),
    [(30, 1, None, 1, 30), (25, 10, None, 10, 25), (120, 41, None, 11, 30), (30, 16, 10, 6, 10)],
)
def test_length_and_rate(tmp_path, rate_hz, count, fps, frames, rate):
    render(poses(*[LEVEL] * count, rate_hz=rate_hz), tmp_path / "a.mp4", RenderSettings((64, 48), fps))
    pictures, found = decoded(tmp_path / "a.mp4")
    assert pictures.shape == (frames, 48, 64, 3)
    assert found == rate


def test_a_long_gap_holds_the_pose(tmp_path):
    motion = poses(*[(0, 30, 0)] * 5, *[(np.nan,) * 3] * 20, *[(0, -30, 0)] * 5, rate_hz=10)
    frames = rendered(tmp_path, motion, fps=2, labels=False, eyes=False)
    np.testing.assert_array_equal(frames[3], frames[0])
    assert abs(frames[-1] - frames[0]).mean() > 3


def changed(frames):
    """For each frame after the first, where it differs from the first."""
    return abs(frames[1:] - frames[0]).max(axis=-1) > 25


@pytest.mark.parametrize("rig", ["woman", "man"])
def test_a_takes_gaze_blink_jaw_and_chest_each_show_where_they_should(tmp_path, rig):
    steps = np.identity(5)[:, 1:, None]
    jaw = 0.4 * (np.array(EXPRESSION_SHAPES) == "jawOpen")
    channels = {"eyes": steps[:, 0] * (0, 25), "blink": steps[:, 1, 0], "expression": steps[:, 2] * jaw}
    motion = replace(poses(*[LEVEL] * 5, rate_hz=1), chest=steps[:, 3] * (0, 0, 8), **channels)
    frames = rendered(tmp_path, motion, (200, 200), rig, fps=1, labels=False)
    rows = [np.flatnonzero(mask.any(axis=1)) for mask in changed(frames)]
    assert all(row[0] > 70 and row[-1] < 98 for row in rows[:2])
    assert rows[2][0] > 98 and rows[2][-1] < 150
    assert rows[3][-1] > 180
    # A camera that swung with the chest would keep the head nearer to the middle.
    assert middle(figure(frames[4])[:100])[0] < 85
    off = rendered(tmp_path, motion, (200, 200), rig, fps=1, labels=False, eyes=False, body=False, expression=False)
    assert not changed(off).any()


def test_derived_eyes_and_chest_do_not_depend_on_how_the_take_is_cut_into_pieces(tmp_path, monkeypatch):
    video = pytest.importorskip("kineme_blender.render.video")
    take = Take(poses(*np.sin(np.arange(300) / 9)[:, None] * [6, 20, 0]), labels={})
    shot = Shot([take], RenderSettings((96, 96), body=True), 1, 10, 1)
    for name, frames in ("whole", 600), ("cut", 3):
        monkeypatch.setattr(video, "KEYED_FRAMES", frames)
        video.render_shot(shot, tmp_path / f"{name}.mp4", RigChoice(), None)
    np.testing.assert_allclose(decoded(tmp_path / "cut.mp4")[0], decoded(tmp_path / "whole.mp4")[0], atol=12)


def test_takes_side_by_side_look_as_they_do_alone_and_the_shorter_holds(tmp_path):
    takes = [
        Take(poses((0, 10, 0), (0, 20, 0), (0, 30, 0)), "one"),
        Take(poses((10, 0, 0), (20, 0, 0)).starting_at(500), "two"),
        Take(poses((0, 0, 15))),
    ]
    sheet = rendered(tmp_path, takes, per_row=2)
    assert sheet.shape == (3, 192, 192, 3)
    for take, tile in zip(takes, [sheet[:, :96, :96], sheet[:, :96, 96:], sheet[:, 96:, :96]], strict=True):
        alone = rendered(tmp_path, take)
        np.testing.assert_allclose(tile, alone[np.minimum(np.arange(3), len(alone) - 1)], atol=2)


def test_labels_and_titles_follow_the_motions_clock_to_its_last_frame(tmp_path):
    motion = poses(*[LEVEL] * 5, rate_hz=1).starting_at(100)
    labels = {"kineme": [Span(100, 102, "nod down"), Span(103, 104, "nod down")]}
    frames = rendered(tmp_path, Take(motion, [Span(101, 102, "怒り")], labels), (200, 200), fps=1)
    letters = (frames.min(axis=-1) > 225).sum(axis=2)
    assert (letters[:, 165:].sum(axis=1) > 15).tolist() == [True, True, False, True, True]
    assert (frames[:, 2, 2].max(axis=-1) < 100).tolist() == [False, True, False, False, False]


def test_a_take_is_labelled_by_its_analysis_unless_too_short(tmp_path):
    nods = HeadMotion.at_rate(np.sin(np.arange(150) / 4)[:, None] * [8, 0, 0], 30)
    labelled, bare, short = (
        rendered(tmp_path, motion, (256, 256), fps=1, labels=labels, eyes=False)
        for motion, labels in [(nods, True), (nods, False), (nods[:3], True)]
    )
    np.testing.assert_array_equal(labelled[:, :200], bare[:, :200])
    np.testing.assert_array_equal(short[0], bare[0])
    assert (labelled[2, 220:].min(axis=-1) > 200).sum() > 100


@pytest.mark.parametrize("size", [(16, 16), (16, 300), (301, 17)])
def test_long_text_on_any_shape_of_picture(tmp_path, size):
    spans = [Span(0, 1, "long\n\udcff" * 500)]
    takes = [Take(poses(LEVEL), spans, dict.fromkeys("abcdef", spans)), Take(poses(LEVEL), plot=poses(LEVEL, LEVEL))]
    assert rendered(tmp_path, takes, size).shape == (1, size[1], 2 * size[0], 3)


def test_the_gallery_performs_each_kineme(tmp_path):
    render_gallery(tmp_path / "all.mp4", RenderSettings((96, 96), fps=6, labels=False))
    frames, _ = decoded(tmp_path / "all.mp4")
    waveforms = load_model().codebook.waveforms
    assert frames.shape[1:] == (384, 384, 3)
    tiles = frames.reshape(-1, 4, 96, 4, 96, 3).swapaxes(2, 3).reshape(len(frames), 16, -1)
    change = abs(tiles - tiles[0]).mean(axis=2).max(axis=0)
    assert np.corrcoef(change, np.linalg.norm(waveforms - waveforms[:, :1], axis=2).max(axis=1))[0, 1] > 0.7


@pytest.mark.parametrize(
    ("takes", "message"),
    [
        ([], "nothing to render"),
        ([poses(LEVEL)] * 300, "choose a smaller size"),
        (HeadMotion([0, 1e9], [LEVEL, LEVEL]), "check that its times are seconds"),
        (poses((np.nan,) * 3), "no head pose"),
    ],
)
def test_refusals(tmp_path, takes, message):
    with pytest.raises(KinemeError, match=message):
        render(takes, tmp_path / "a.mp4")
    assert not list(tmp_path.iterdir())


def test_a_rig_that_is_neither_a_file_nor_shipped_is_refused_with_the_names(tmp_path):
    with pytest.raises(KinemeError, match="the shipped characters are woman and man"):
        render(poses(LEVEL), tmp_path / "a.mp4", rig="boy")


@pytest.mark.parametrize("verb", ["apply", "render"])
@pytest.mark.parametrize(
    ("name", "more", "pitch"),
    [("a.mp4", [], 0), ("a.mp4", ["--neutral=recorded"], -20), ("a.csv", [], -20), ("a.csv", ["--neutral=median"], 0)],
)
def test_a_character_gets_the_panels_neutral_pose(kineme, tmp_path, monkeypatch, verb, name, more, pitch):
    seen, lowered = [], HeadMotion.at_rate([[-20, 0, 0]] * 9, 30)
    write_motion(lowered, tmp_path / "a.csv")
    monkeypatch.setattr("kineme_backend.tracking.poses.track", lambda *_: replace(lowered, source=Source("a", "video")))
    monkeypatch.setattr("kineme_backend.api.applying.call_blender", lambda _, motion, *__: seen.append(motion))
    monkeypatch.setattr(
        "kineme_backend.api.rendering.call_blender", lambda _, shot, *__: seen.append(shot.takes[0].motion)
    )
    kineme(verb, tmp_path / name, *more, "-o", tmp_path / {"apply": "out.blend", "render": "out.gif"}[verb])
    assert seen[0].angles[:, 0] == pytest.approx(pitch, abs=1e-6)
