"""Renders as arrays, and what can be read off them."""

import av
import numpy as np
from PIL import Image

from kineme_backend.api.render_settings import RenderSettings
from kineme_backend.api.rendering import render
from kineme_backend.motion import HeadMotion


def poses(*angles, rate_hz=30):
    return HeadMotion.at_rate(angles, rate_hz)


def rendered(folder, takes, size=(96, 96), rig=None, **settings):
    """(frames, height, width, 3), with no loss to compression."""
    render(takes, folder / "frames.png", RenderSettings(size, **settings), rig=rig)
    return np.array([np.array(Image.open(file)) for file in sorted((folder / "frames").iterdir())], int)


def decoded(path):
    with av.open(str(path)) as container:
        frames = np.array([frame.to_ndarray(format="rgb24") for frame in container.decode(video=0)], int)
        return frames, float(container.streams.video[0].guessed_rate)


def figure(picture):
    """Where the picture is not its backdrop."""
    return abs(picture - picture[0, -1]).max(axis=-1) > 20


def middle(mask):
    """The mean (x, y) of a mask, with y down."""
    assert mask.any()
    return np.argwhere(mask).mean(axis=0)[::-1]
