"""The face detector and the face mesh, run by OpenCV."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np
from threadpoolctl import threadpool_limits

from ..core.arrays import Array
from ..media.frames import Frame, window
from .face_models import DETECTOR, MESH

DETECTOR_PX = 128
MESH_PX = 192
MARGIN = 1.5
"""The mesh was trained on crops this much larger than the face."""
# The detector's anchors: two in each cell of a 16 by 16 grid, then six in each cell of an 8 by 8 one.
ANCHORS = np.concatenate(
    [np.repeat((np.indices((n, n))[::-1].reshape(2, -1).T + 0.5) / n, each, axis=0) for n, each in ((16, 2), (8, 6))]
)

# Points of the mesh that speech and blinks hardly move. Each of LEFT mirrors that of RIGHT.
RIGHT = np.array([33, 133, 127, 234, 162, 21, 54, 103, 67, 143, 116, 117, 118, 119, 111, 188, 198, 129])
LEFT = np.array([263, 362, 356, 454, 389, 251, 284, 332, 297, 372, 345, 346, 347, 348, 340, 412, 420, 358])
UPPER = [10, 151, 109, 338, 67, 297, 108, 337, 103, 332]
LOWER = [2, 98, 327, 50, 280, 101, 330, 205, 425, 203, 423]
NOSE = [6, 197, 195, 5, 4]


@dataclass(frozen=True, eq=False)
class Mesh:
    """points: (468, 3) pixels; x to the right, y down and z away from the camera. presence: from 0 to 1."""

    points: Array
    presence: float

    @cached_property
    def axes(self) -> Array:
        """(3, 3) unit vectors toward the subject's left, their forehead and their front."""
        points = self.points
        left, up = (points[LEFT] - points[RIGHT]).sum(axis=0), points[UPPER].mean(axis=0) - points[LOWER].mean(axis=0)
        up -= left * (left @ up) / (left @ left)
        axes = np.array([left, up, np.cross(left, up)])
        return axes / np.linalg.norm(axes, axis=1, keepdims=True)

    @cached_property
    def nose(self) -> Array:
        return self.points[NOSE].mean(axis=0)

    @cached_property
    def area(self) -> Array:
        """The window in which to fit this face again."""
        x, y, _ = self.points[263] - self.points[33]
        upright = np.array([[x, -y], [y, x]]) / np.hypot(x, y)
        flat = self.points[:, :2] @ upright
        low, high = flat.min(axis=0), flat.max(axis=0)
        return window(upright @ (low + high) / 2, MARGIN * (high - low).max(), np.arctan2(y, x))


def centre(area: Array) -> Array:
    return area[:2] @ [0.5, 0.5, 1]


def side(area: Array) -> float:
    return float(np.hypot(*area[:2, 0]))


def same_place(one: Array, other: Array) -> bool:
    """Whether two windows are too close to hold different faces."""
    return bool(np.hypot(*centre(one) - centre(other)) < 0.25 * max(side(one), side(other)))


@contextmanager
def one_thread() -> Iterator[None]:
    """On pictures this small, OpenCV's and BLAS's threads mostly wait, and take cores from the decoder."""
    threads = cv2.getNumThreads()
    cv2.setNumThreads(1)
    try:
        with threadpool_limits(1, "blas"):
            yield
    finally:
        cv2.setNumThreads(threads)


class Networks:
    def __init__(self, folder: Path) -> None:
        # OpenCV cannot open every path that Python can on Windows, so it gets the bytes.
        self._detector, self._mesh = (
            cv2.dnn.readNetFromTFLite(np.fromfile(folder / name, np.uint8)) for name in (DETECTOR, MESH)
        )

    def find(self, frame: Frame, tile: Array) -> list[Array]:
        """A window around each likely face in an upright tile, the likeliest first."""
        self._detector.setInput(cv2.dnn.blobFromImage(frame.crop(tile, (DETECTOR_PX,) * 2), 2 / 255, mean=(127.5,) * 3))
        boxes, logits = self._detector.forward(["regressors", "classificators"])
        boxes, logits = boxes.reshape(len(ANCHORS), -1) / DETECTOR_PX, logits.ravel()
        areas: list[Array] = []
        for index in sorted(np.flatnonzero(logits > 0), key=lambda index: -logits[index]):
            box = boxes[index]
            x, y = box[6:8] - box[4:6]  # From one eye to the other.
            area = tile @ window(ANCHORS[index] + box[:2], MARGIN * box[2:4].max(), np.arctan2(y, x))
            if not any(same_place(area, other) for other in areas):
                areas.append(area)
        return areas

    def fit(self, frame: Frame, area: Array) -> Mesh | None:
        """The mesh of the face in a window, if there is one."""
        self._mesh.setInput(cv2.dnn.blobFromImage(frame.crop(area, (MESH_PX,) * 2), 1 / 255))
        points, logit = self._mesh.forward(["conv2d_21", "conv2d_31"])
        if not logit.item() > 0:
            return None
        points = points.reshape(-1, 3) / MESH_PX
        points = np.c_[points[:, :2] @ area[:2, :2].T + area[:2, 2], points[:, 2] * side(area)]
        return Mesh(points, 1 / (1 + np.exp(-logit.item())))

    def settle(self, frame: Frame, area: Array) -> Mesh | None:
        """The mesh from a rough window, fitted until it stays put. What only resembles a face seldom does."""
        for attempt in range(4):
            mesh = self.fit(frame, area)
            if mesh is None or (attempt and np.abs(mesh.area - area).max() < 0.06 * side(area)):
                return mesh
            area = mesh.area
        return None
