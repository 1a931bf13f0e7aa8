"""A readable name for each kineme, from its waveform."""

from collections import defaultdict

import numpy as np

from ..core.arrays import Array

# For pitch, yaw and roll in turn: the word for the positive way, then for the negative.
WAYS = (("up", "down"), ("left", "right"), ("right", "left"))
ONE_WAY = ("look", "sweep", "tilt")
AND_BACK = ("nod", "glance", "sway")
POSTURES = (("raised", "lowered"), ("turned left", "turned right"), ("tilted right", "tilted left"))
REPEATED = ("nodding", "shaking", "wobbling")
RESTLESS = ("restless",) * 3
OSCILLATIONS = ("nod, repeated", "shake, repeated", "wobble, repeated")

STILL_DEG = 2.0
POSTURE_DEG = 4.0
RESTLESS_DEG_S = 10.0


def name_kinemes(waveforms: Array, speeds: Array, unseen: tuple[str, str, str] = REPEATED) -> tuple[str, ...]:
    """Distinct names, such as "nod down", "sweep left, early" and "still, lowered".

    waveforms: (kinemes, window, 3) degrees.
    speeds: (kinemes, 3) the mean degrees a second of each kineme's windows, which shows the movement that cancels
        out in a waveform.
    unseen: the word for such movement about each axis.
    """
    names = [_name(waveform, speed, unseen) for waveform, speed in zip(waveforms, speeds, strict=True)]
    timing = np.array([np.linalg.norm(_detour(w), axis=1).argmax() / (len(w) - 1) for w in waveforms])
    sizes = np.linalg.norm(speeds, axis=1)
    for group in _namesakes(names):
        timed = names[group[0]] not in OSCILLATIONS and np.ptp(waveforms[group], axis=1).max() >= STILL_DEG
        if timed and np.ptp(timing[group]) > 0.15:
            for k in group:
                names[k] += ", early" if timing[k] < 0.43 else ", late" if timing[k] > 0.57 else ""
    for group in _namesakes(names):
        if np.ptp(waveforms[group], axis=1).max() >= STILL_DEG:
            names[group[sizes[group].argmax()]] += ", large"
    for group in _namesakes(names):
        for rank, k in enumerate(group[np.argsort(sizes[group])][1:], 2):
            names[k] += f" {rank}"
    return tuple(names)


def _namesakes(names: list[str]) -> list[Array]:
    groups = defaultdict(list)
    for index, name in enumerate(names):
        groups[name].append(index)
    return [np.array(group) for group in groups.values() if len(group) > 1]


def _name(waveform: Array, speed: Array, unseen: tuple[str, str, str]) -> str:
    ranges = np.ptp(waveform, axis=0)
    second, first = np.argsort(ranges)[1:]
    if ranges[first] < STILL_DEG:
        pose = waveform.mean(axis=0)
        axes = [axis for axis in np.argsort(-np.abs(pose))[:2] if abs(pose[axis]) >= POSTURE_DEG]
        activity = unseen[speed.argmax()] if speed.max() >= RESTLESS_DEG_S else "still"
        return ", ".join([activity, *(POSTURES[axis][int(pose[axis] < 0)] for axis in axes)])
    if np.abs(np.diff(waveform[:, first])).sum() > 3 * ranges[first]:
        return OSCILLATIONS[first]
    verb, way = _movement(waveform[:, first], first)
    if ranges[second] < max(0.6 * ranges[first], STILL_DEG):
        return f"{verb} {way}"
    other_verb, other_way = _movement(waveform[:, second], second)
    # Left and right alone would not say whether the head turns or tilts.
    return f"{verb} {way} and {other_way if first + second == 1 else f'{other_verb} {other_way}'}"


def _movement(curve: Array, axis: int) -> tuple[str, str]:
    net = curve[-1] - curve[0]
    if abs(net) > 0.55 * np.ptp(curve):
        return ONE_WAY[axis], WAYS[axis][int(net < 0)]
    away = _detour(curve)
    return AND_BACK[axis], WAYS[axis][int(away[np.abs(away).argmax()] < 0)]


def _detour(curve: Array) -> Array:
    """The distance from the straight way between the curve's ends."""
    return np.asarray(curve - np.linspace(curve[0], curve[-1], len(curve)))
