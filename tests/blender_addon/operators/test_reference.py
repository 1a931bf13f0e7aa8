"""A video's picture and sound, brought in with its motion."""

import bpy
import numpy as np
import pytest
import soundfile
from kineme_blender.operators import files

from kineme_backend.motion import HeadMotion
from tests.blender_addon.operators.stage import strips
from tests.media.clips import CUE_S, onsets, write_clip
from tests.tracking.footage import FPS


def imported(ops, monkeypatch, video, first_s=0.0, **options):
    """As if it had been tracked, for the clips show no face."""
    motion = HeadMotion.at_rate(np.outer(np.arange(FPS), (0.1, 0, 0)), FPS, first_s)
    monkeypatch.setattr(files, "_tracked", {(video, video.stat().st_mtime_ns, -1): motion})
    ops.import_motion(filepath=str(video), analyze=False, **options)
    return [item for item in bpy.context.scene.objects if item.type == "EMPTY"]


def shown(picture, frame):
    """The number of the video's picture on that frame, from 0."""
    bpy.context.scene.frame_set(frame)
    return picture.evaluated_get(bpy.context.evaluated_depsgraph_get()).image_user.frame_offset


@pytest.mark.parametrize(("fps", "first_s", "sound_s"), [(24, 0, 0), (60, 0.4, 0), (24, 0, 0.52)])
def test_the_flash_and_the_beep_come_with_their_moment_of_the_motion(
    ops, hero, monkeypatch, tmp_path, fps, first_s, sound_s
):
    scene = bpy.context.scene
    scene.render.fps, scene.frame_end = fps, 3 * fps
    video = write_clip(tmp_path / "face.mkv", pictures=(first_s, 2), sound=((sound_s, 2),))
    (picture,) = imported(ops, monkeypatch, video, first_s, reference=True, frame_start=11)
    cue = 11 + (CUE_S - first_s) * fps
    assert shown(picture, round(cue)) == round((CUE_S - first_s) * FPS)
    assert (shown(picture, 1), shown(picture, 900)) == (0, picture.data.frame_duration - 1)
    assert picture.animation_data.drivers[0].driver.is_simple_expression
    bpy.ops.sound.mixdown(filepath=str(tmp_path / "mix.wav"), container="WAV", codec="PCM")
    samples, rate_hz = soundfile.read(tmp_path / "mix.wav")
    assert onsets(samples[:, 0], rate_hz) == pytest.approx([(cue - 1) / fps], abs=0.025)


def test_it_comes_only_when_asked_and_in_place_of_the_last(ops, hero, monkeypatch, tmp_path):
    video, silent = write_clip(tmp_path / "face.mp4"), write_clip(tmp_path / "silent.mp4", sound=())
    assert not imported(ops, monkeypatch, video) and not strips()
    imported(ops, monkeypatch, video, reference=True)
    assert [strip.kineme_speaker for strip in strips()] == [hero]
    (picture,) = imported(ops, monkeypatch, silent, reference=True)
    assert picture.data.filepath == str(silent) and not strips()
