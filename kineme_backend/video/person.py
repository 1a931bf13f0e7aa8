"""One person's face through a video: a mesh several times a second, and optical flow on the frames between."""

from array import array

import cv2
import numpy as np

from ..arrays import Array
from .flow import Calibration, Flow, Step
from .frames import Frame, window
from .networks import Mesh, Networks, centre, side

MESH_EVERY_S = 0.2
MESH_EVERY_RADIANS = np.radians(2)
STRANGER = 0.55
"""Looks that differ by more than this are two people's."""
HEAD = window(np.array([0.5, 0.42]), 0.7)
COLOUR_RANGES = [0, 256, 104, 176, 88, 160]
"""Of Y, Cr and Cb: where skin and hair are found."""
NO_DRIFT = np.zeros(5)
SAMPLE = np.dtype([("frame", float), ("axes", float, (3, 3)), ("nose", float, 2), ("presence", float), ("side", float)])


def look_of(frame: Frame, mesh: Mesh) -> Array:
    """A unit vector of the colours of a head's hair and face, in three bands, which its pose changes little."""
    head = cv2.cvtColor(frame.crop(mesh.area @ HEAD, (24, 24)), cv2.COLOR_RGB2YCrCb)
    head = np.clip(head, COLOUR_RANGES[::2], np.subtract(COLOUR_RANGES[1::2], 1)).astype(np.uint8)
    counts = [cv2.calcHist([band], [0, 1, 2], None, [6, 6, 6], COLOUR_RANGES).ravel() for band in np.split(head, 3)]
    return np.sqrt(np.concatenate(counts) / head[..., 0].size)


class Person:
    def __init__(self, look: Array) -> None:
        self.look = look
        self.area = np.eye(3)
        self.last_seen_s = 0.0
        self._samples = array("d")
        self._calibration = Calibration()
        self._flow: Flow | None = None
        self._mesh_s = 0.0
        self._between: list[tuple[int, float, Step]] = []

    @property
    def followed(self) -> bool:
        return self._flow is not None

    def unlike(self, look: Array) -> float:
        """From 0, the same colours, to 1, none in common."""
        return float(np.sqrt(max(1 - self.look @ look / np.linalg.norm(self.look), 0)))

    def distance(self, mesh: Mesh) -> float:
        """From where this person was last seen, in sides of the window around a face."""
        return float(np.hypot(*centre(mesh.area) - centre(self.area)) / side(self.area))

    def start(self, frame: Frame, mesh: Mesh, look: Array) -> None:
        self._add(frame.number, mesh, mesh.axes, mesh.nose[:2])
        self.look = 0.9 * self.look + 0.1 * look
        self.area, self._flow = mesh.area, Flow(frame, mesh)
        self.last_seen_s = self._mesh_s = frame.time

    def follow(self, networks: Networks, frame: Frame) -> None:
        """Measure the face in the next frame, or stop."""
        assert self._flow
        flow, step, elapsed_s = self._flow, self._flow.step(frame), frame.time - self._mesh_s
        if step and elapsed_s < MESH_EVERY_S - 1e-3 and np.linalg.norm(step.change[:3]) < MESH_EVERY_RADIANS:
            self._between.append((frame.number, elapsed_s, step))
            self.area, self.last_seen_s = step.area, frame.time
            return
        mesh = networks.fit(frame, step.area) if step else networks.settle(frame, self.area)
        drift = NO_DRIFT
        if mesh and step:
            self._calibration.learn(step.change, turn := flow.turn_to(mesh))
            drift = np.r_[turn - self._calibration.turn(step.change), mesh.nose[:2] - flow.nose_after(step)] / elapsed_s
        self.stop(drift)
        if mesh:
            look = look_of(frame, mesh)
            # Where the flow broke, the face in the window may be another's, as after a cut.
            if step or self.unlike(look) < STRANGER:
                self.start(frame, mesh, look)

    def samples(self) -> Array:
        """A `SAMPLE` for each frame with this face, up to the last stop."""
        return np.frombuffer(self._samples, SAMPLE).copy()

    def stop(self, drift: Array = NO_DRIFT) -> None:
        """drift: what the flow's turn and place lost each second against the next mesh, to be made up."""
        if flow := self._flow:
            for number, elapsed_s, step in self._between:
                axes = flow.axes_after(self._calibration.turn(step.change) + drift[:3] * elapsed_s)
                self._add(number, flow.mesh, axes, flow.nose_after(step) + drift[3:] * elapsed_s)
        self._flow, self._between = None, []

    def _add(self, number: int, mesh: Mesh, axes: Array, nose: Array) -> None:
        self._samples.extend([number, *axes.ravel().tolist(), *nose.tolist(), mesh.presence, side(mesh.area)])
