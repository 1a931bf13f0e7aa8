"""Kineme's motion CSV, and other plain tables of Euler angles, quaternions or a 2D track."""

from functools import lru_cache
from pathlib import Path

import numpy as np

from ...core.arrays import Array
from ...core.errors import KinemeError
from ...core.rotations import normalised
from ...motion import AXES, COLUMNS, HeadMotion
from ..axes import angles_of, direction, from_euler, subject_axes
from ..openface import POSE
from ..options import ReadOptions
from .further import further_columns, with_further
from .rows import write_rows
from .samples import OWN_UNITS, Samples
from .table import Table, key_named
from .units import could_be_counts, could_be_radians

ABOUT_AXES, QUATERNION, TRACK = ("rx", "ry", "rz"), ("qw", "qx", "qy", "qz"), ("x", "y")
_NAMES = {
    "time": "time timestamp t seconds sec secs s ms milliseconds elapsed elapsedtime times zeit temps tiempo",
    "frame": "frame frames framenumber frameno frameid frameindex sample",
    "face": "faceid face personid trackid",
    "confidence": "confidence faceconfidence poseconfidence trackingconfidence",
    "success": "success valid isvalid tracked istracked facedetected",
    **{axis: f"{axis} head{axis} pose{axis} {axis}angle headpose{axis}" for axis in AXES},
    **{f"r{a}": f"r{a} rot{a} rotation{a} {a}rot {a}rotation euler{a} headr{a} headrot{a}" for a in "xyz"},
    **{f"q{a}": f"q{a} quat{a} quaternion{a} r{a} rot{a} rotation{a} orientation{a} headq{a} {a}" for a in "wxyz"},
    **{axis: axis for axis in TRACK},
}
KEYS = {role: names.split() for role, names in _NAMES.items()}


@lru_cache(maxsize=64)
def _chosen(keys: tuple[str, ...], options: ReadOptions) -> dict[str, str]:
    """The key of each role that the table has."""
    chosen = {role: key for role, known in KEYS.items() if (key := next((k for k in known if k in keys), None))}
    for role, name in options.columns.items():
        key = key_named(name, keys)
        chosen = {other: taken for other, taken in chosen.items() if taken != key and other != role}
        if key in keys:
            chosen[role] = key
    return chosen


def _pose_roles(keys: list[str], options: ReadOptions) -> tuple[str, ...]:
    chosen = _chosen(tuple(keys), options)
    kinds = sorted((AXES, QUATERNION, ABOUT_AXES, TRACK), key=lambda roles: options.columns.keys().isdisjoint(roles))
    # Beside a z, x and y are no place in a picture.
    flat = "x" in options.columns or not {"z", *AXES} & set(keys)
    whole = (roles for roles in kinds if chosen.keys() >= set(roles) and (flat or roles != TRACK))
    return next(whole, ()) if chosen.keys() >= options.columns.keys() else ()


def is_header(keys: list[str], options: ReadOptions) -> bool:
    return bool(_pose_roles(keys, options)) and not is_numbers(keys)


def absent_angles(keys: list[str]) -> list[str]:
    """Which of pitch, yaw and roll a header lacks, or of OpenFace's three where it has one of those."""
    if any(key in keys for key in POSE):
        return [f"pose_R{key[-1]}" for key in POSE if key not in keys]
    return [axis for axis in AXES if set(KEYS[axis]).isdisjoint(keys)]


def is_numbers(keys: list[str]) -> bool:
    return sum(key[:1].isdigit() for key in keys) > max(1, len(keys) / 2)


def read_motion_table(table: Table, options: ReadOptions) -> HeadMotion:
    chosen, roles = _chosen(tuple(table.keys), options), _pose_roles(table.keys, options)
    if not roles:
        raise KinemeError(f"{table.name}: has {len(table.keys)} columns, in which --columns does not give a whole pose")
    tracked = roles == TRACK or (roles == AXES and chosen.keys() >= set(TRACK) and "z" not in table.keys)
    wanted = ("time", "frame", *roles, *TRACK * tracked, "confidence", "success", "face")
    columns = {role: table.find(chosen[role]) for role in wanted if role in chosen}
    if "time" in columns and not options.rate_hz:
        columns.pop("frame", None)
    further = further_columns(table, columns.values())
    table.rows.spare = further.values()
    samples = Samples.read(table, columns, options, further)
    for role in *roles, *TRACK * tracked:
        samples.values[role][_lost(samples)] = np.nan
    if "face" in samples.values:
        samples.choose_face(samples.values["face"], np.isfinite(samples.stack(*roles)).all(axis=1))
    position = samples.stack(*TRACK) if tracked else None
    if roles == TRACK:
        return samples.motion("2D track", np.full((len(samples.values["x"]), 3), np.nan), position)
    own = all(chosen.get(role) == role for role in ("time", *AXES)) and roles == AXES
    angles = _from_quaternions(samples) if roles == QUATERNION else _from_euler(samples, roles)
    format = "Kineme CSV" if own else "table of quaternions" if roles == QUATERNION else "table of Euler angles"
    return with_further(samples.motion(format, angles, position), samples)


def _lost(samples: Samples) -> Array:
    """(n,) the rows that the tracker itself disowns. A confidence that is never above 0 was not filled in."""
    sure = np.ones(len(next(iter(samples.values.values()))))
    success, confidence = (samples.values.get(role, sure) for role in ("success", "confidence"))
    return np.asarray((success == 0) | ((confidence <= 0) & (confidence > 0).any()))


def _axes(samples: Samples) -> Array:
    up, forward = samples.options.up, samples.options.forward
    return subject_axes(direction(up or "y"), direction(forward) if forward else None, samples.table.name)


def _from_euler(samples: Samples, roles: tuple[str, ...]) -> Array:
    options, table = samples.options, samples.table
    degrees, order = samples.degrees(*roles), options.order
    if roles == ABOUT_AXES:
        if order is None:
            raise KinemeError(f"{table.name}: turns about X, Y and Z need their order; give --order, such as ZXY")
        return angles_of(degrees, lambda block: from_euler(order, block), _axes(samples))
    if order in (None, "YXZ"):
        return degrees
    # The signs must be right before the turns are put together.
    signs = [-1 if axis in options.flip else 1 for axis in AXES]
    return angles_of(degrees * signs * [-1, 1, 1], lambda block: from_euler(str(order), block)) * signs


def _from_quaternions(samples: Samples) -> Array:
    quaternions = samples.stack("qw", "qx", "qy", "qz").clip(-1e9, 1e9)
    lengths = np.linalg.norm(quaternions, axis=1)
    quaternions[lengths < 1e-6] = np.nan
    if (lengths > 1e-6).any() and np.median(np.abs(lengths[lengths > 1e-6] - 1)) > 0.05:
        raise KinemeError(f"{samples.table.name}: its w, x, y and z are not unit quaternions; check --columns")
    return angles_of(quaternions, normalised, _axes(samples))


def write_motion_table(motion: HeadMotion, path: Path) -> None:
    groups = {
        "time": motion.times,
        ",".join(AXES): motion.angles if motion.has_angles or motion.position is None else None,
        **{",".join(names): getattr(motion, channel) for channel, names in COLUMNS.items()},
        ",".join(TRACK): motion.position,
        "confidence": motion.confidence,
        OWN_UNITS: np.ones(len(motion)) if _needs_units(motion) else None,
    }
    held = {names: values for names, values in groups.items() if values is not None}
    values = np.column_stack(list(held.values()))
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.write(",".join(held) + "\n")
        write_rows(file, ",".join(["%.6f"] * values.shape[1]) + "\n", values)


def _needs_units(motion: HeadMotion) -> bool:
    """Whether the file would be refused for want of a unit, judged on the numbers as they will be read."""
    times, angles = motion.times.round(6), motion.angles.round(6)
    if motion.confidence is not None and (motion.confidence.round(6) > 0).any():
        angles[motion.confidence.round(6) <= 0] = np.nan
    return could_be_radians(angles, times) or could_be_counts(times, angles)
