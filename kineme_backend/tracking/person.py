"""One person's face through a video: a mesh whenever it has turned a little, and optical flow on the frames between."""

from array import array

import cv2
import numpy as np

from ..core.arrays import Array
from ..media.frames import Frame, window
from .flow import Calibration, Flow, Step
from .networks import Mesh, Networks, centre, side

MESH_EVERY_S = 0.5
MESH_EVERY_RADIANS = np.radians(2)
LEAST_TRUST = 0.25
STRANGER = 0.55
"""Looks that differ by more than this are two people's."""
LOOKS_REMEMBERED = 30
HEAD = window(np.array([0.5, 0.42]), 0.7)
COLOUR_RANGES = [0, 256, 104, 176, 88, 160]
"""Of Y, Cr and Cb: where skin and hair are found."""
NOTHING = np.zeros(5)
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
        self._meshes, self._mesh_s, self._offset = 0, 0.0, NOTHING
        self._between: list[tuple[int, float, Step]] = []
        self._previous: Frame | None = None

    @property
    def followed(self) -> bool:
        return self._flow is not None

    def unlike(self, look: Array) -> float:
        """From 0, the same colours, to 1, none in common."""
        return float(np.sqrt(max(1 - self.look @ look / np.sqrt((self.look @ self.look) * (look @ look)), 0)))

    def distance(self, mesh: Mesh) -> float:
        """From where this person was last seen, in sides of the window around a face."""
        return float(np.hypot(*centre(mesh.area) - centre(self.area)) / side(self.area))

    def start(self, frame: Frame, mesh: Mesh, look: Array, offset: Array = NOTHING) -> None:
        """offset: (5,) how far the turn and the place that are reported stand from this mesh's."""
        self._meshes += 1
        self.look = self.look + (look - self.look) / min(self._meshes, LOOKS_REMEMBERED)
        self.area, self._flow, self._offset = mesh.area, Flow(frame, mesh), offset
        self.last_seen_s = self._mesh_s = frame.time
        self._add(frame.number, self._flow, offset)

    def follow(self, networks: Networks, frame: Frame) -> None:
        """Measure the face in the next frame, or stop."""
        assert self._flow
        step = self._flow.step(frame)
        if step is None and self._previous:
            # A mesh on the frame before ends the stretch without a jump, and the flow may get through from there.
            self._anchor(networks, self._previous, self._between.pop()[2])
            if not self._flow:
                return
            step = self._flow.step(frame)
        elapsed_s = frame.time - self._mesh_s
        if step is None:
            self.stop()
            # The face in the window may now be another's, as after a cut.
            if (mesh := networks.settle(frame, self.area)) and self.unlike(look := look_of(frame, mesh)) < STRANGER:
                self.start(frame, mesh, look)
        elif elapsed_s < MESH_EVERY_S - 1e-3 and np.linalg.norm(step.change[:3]) < MESH_EVERY_RADIANS:
            self._between.append((frame.number, elapsed_s, step))
            self.area, self.last_seen_s, self._previous = step.area, frame.time, frame
        else:
            self._anchor(networks, frame, step)

    def _anchor(self, networks: Networks, frame: Frame, step: Step) -> None:
        """Fit the mesh where the flow has led, and set the flow right by it."""
        assert self._flow
        if (mesh := networks.fit(frame, step.area)) is None:
            self.stop()
            return
        moved = self._flow.move_to(mesh)
        self._calibration.learn(step.change, moved[:3])
        miss = moved - self._move(step)
        # Where the flow saw next to nothing happen, most of the miss is the mesh's own jitter.
        trust = np.clip(np.linalg.norm(step.change[:3]) / MESH_EVERY_RADIANS, LEAST_TRUST, 1)
        self.stop(trust * miss / (frame.time - self._mesh_s))
        self.start(frame, mesh, look_of(frame, mesh), (trust - 1) * miss)

    def samples(self) -> Array:
        """A `SAMPLE` for each frame with this face, up to the last stop."""
        return np.frombuffer(self._samples, SAMPLE).copy()

    def stop(self, drift: Array = NOTHING) -> None:
        """drift: (5,) what the flow's turn and place lost each second against the next mesh, to be made up."""
        if self._flow:
            for number, elapsed_s, step in self._between:
                self._add(number, self._flow, self._move(step) + drift * elapsed_s)
        self._flow, self._between, self._previous = None, [], None

    def _move(self, step: Step) -> Array:
        return self._offset + np.concatenate([self._calibration.turn(step.change), step.change[4:]])

    def _add(self, number: int, flow: Flow, move: Array) -> None:
        axes, nose = flow.pose_after(move)
        self._samples.extend([number, *axes.ravel().tolist(), *nose.tolist(), flow.mesh.presence, side(flow.mesh.area)])
