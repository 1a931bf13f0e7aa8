"""What the add-on's tests look at, and feed it."""

import bpy
import numpy as np
import soundfile

from kineme_backend.formats import write_motion
from kineme_backend.motion import HeadMotion
from tests.blender_addon.scene.rigs import turned
from tests.rotations import to_angles


def played(rig, frames=None, chest="chest"):
    """(frames, 3) degrees of the head against the chest, as Blender evaluates them."""
    return to_angles(turned(rig, chest=chest, frames=frames))


def nodding_file(path, seconds=6, rate_hz=30, gap=None):
    """Two nods at 1 s and a shake at 4 s."""
    times = np.arange(seconds * rate_hz + 1) / rate_hz
    angles = np.zeros((len(times), 3))
    angles[:, 0] = -5 * (1 - np.cos(2 * np.pi * 2.5 * np.clip(times - 1, 0, 0.8)))
    angles[:, 1] = 9 * np.sin(2 * np.pi * 2 * np.clip(times - 4, 0, 1))
    if gap:
        angles[(times > gap[0]) & (times < gap[1])] = np.nan
    write_motion(HeadMotion(times, angles), path)
    return str(path)


def swaying_file(path, seconds=20, rate_hz=24, start_s=0.0, pace=1.0):
    times = np.arange(seconds * rate_hz + 1) / rate_hz
    angles = [5, 9, 3] * np.sin(pace * times[:, None] * [4.1, 2.3, 3.2] + [0.5, 1, 2]) + 2 * np.sin(times)[:, None]
    write_motion(HeadMotion(start_s + times, angles), path)
    return str(path)


def reopened(path, name="Hero"):
    """The character, after saving the file and opening it again."""
    bpy.ops.wm.save_as_mainfile(filepath=str(path))
    bpy.ops.wm.open_mainfile(filepath=str(path))
    return bpy.data.objects[name, None]


def speech_file(path, silent_s=0.0, seconds=3.0):
    times = np.arange(round(seconds * 16_000)) / 16_000
    voice = 0.3 * np.sin(2 * np.pi * 150 * times) * np.sin(4 * np.pi * times) ** 2 * (times > silent_s)
    soundfile.write(path, voice, 16_000)
    return str(path)
