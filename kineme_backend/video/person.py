"""One person's face through a video: a mesh several times a second, and optical flow on the frames between."""

from array import array

import cv2
import numpy as np

from ..arrays import Array
from .flow import Flow, Step
from .frames import Frame, window
from .networks import Mesh, Networks, centre, side

MESH_EVERY_S = 0.2
MESH_EVERY_DEGREES = 6.0
STRANGER = 0.55
"""Looks that differ by more than this are two people's."""
HEAD = window(np.array([0.5, 0.42]), 0.7)
ROW = 10
"""The frame's number, the two axes, the nose's place and the presence."""


def look_of(frame: Frame, mesh: Mesh) -> Array:
    """A unit vector of the colours of a head's hair and face, in three bands, which its pose changes little."""
    head = cv2.cvtColor(frame.crop(mesh.area @ HEAD, (24, 24)), cv2.COLOR_RGB2YCrCb)
    ranges = [0, 256, 104, 176, 88, 160]
    head = np.clip(head, ranges[::2], np.array(ranges[1::2]) - 1).astype(np.uint8)
    counts = [cv2.calcHist([band], [0, 1, 2], None, [6, 6, 6], ranges).ravel() for band in np.split(head, 3)]
    return np.sqrt(np.concatenate(counts) / head[..., 0].size)


class Person:
    def __init__(self, look: Array) -> None:
        self.look = look
        self.rows = array("d")
        self.area = np.eye(3)
        self.last_seen_s = 0.0
        self._flow: Flow | None = None
        self._mesh_s = 0.0
        self._between: list[tuple[float, Array]] = []

    @property
    def followed(self) -> bool:
        return self._flow is not None

    def unlike(self, look: Array) -> float:
        """From 0, the same colours, to 1, none in common."""
        return float(np.sqrt(max(1 - self.look @ look / np.linalg.norm(self.look), 0)))

    def distance(self, mesh: Mesh) -> float:
        """From where this person was last seen, in widths of the window around a face."""
        return float(np.hypot(*centre(mesh.area) - centre(self.area)) / side(self.area))

    def start(self, number: int, frame: Frame, mesh: Mesh, look: Array) -> None:
        self.rows.extend(_row(number, mesh, mesh.presence))
        self.look = 0.9 * self.look + 0.1 * look
        self.area, self._flow = mesh.area, Flow(frame, mesh)
        self.last_seen_s = self._mesh_s = frame.time

    def stop(self) -> None:
        for _, row in self._between:
            self.rows.extend(row)
        self._flow, self._between = None, []

    def follow(self, networks: Networks, number: int, frame: Frame) -> None:
        """Measure the face in the next frame, or stop."""
        assert self._flow
        step, elapsed_s = self._flow.step(frame), frame.time - self._mesh_s
        if step and elapsed_s < MESH_EVERY_S - 1e-3 and step.turned < MESH_EVERY_DEGREES:
            self._between.append((elapsed_s, _row(number, step, self._flow.mesh.presence)))
            self.area, self.last_seen_s = step.area, frame.time
            return
        mesh = networks.fit(frame, step.area) if step else networks.settle(frame, self.area)
        look = look_of(frame, mesh) if mesh else self.look
        if mesh and step:
            # The flow's drift shows against the mesh, and is shared out over the frames between.
            drift = _row(number, mesh, mesh.presence) - _row(number, step, self._flow.mesh.presence)
            self._between = [(time, row + drift * time / elapsed_s) for time, row in self._between]
        self.stop()
        if mesh and (step or self.unlike(look) < STRANGER):
            self.start(number, frame, mesh, look)


def _row(number: int, pose: Mesh | Step, presence: float) -> Array:
    return np.concatenate([[number], pose.axes.ravel(), pose.nose[:2], [presence]])
