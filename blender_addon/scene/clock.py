"""Seconds and frames."""

from typing import Any


def frame_rate(scene: Any) -> float:
    return float(scene.render.fps / scene.render.fps_base)


def set_frame_rate(scene: Any, rate_hz: float) -> None:
    scene.render.fps = max(round(rate_hz), 1)
    scene.render.fps_base = scene.render.fps / rate_hz


def to_frames(seconds: Any, scene: Any, start_frame: float = 0) -> Any:
    """Frames, with their fraction, for a number or an array of seconds since `start_frame`."""
    return start_frame + seconds * frame_rate(scene)


def to_seconds(frames: Any, scene: Any, start_frame: float = 0) -> Any:
    return (frames - start_frame) / frame_rate(scene)
