"""How a face has moved since its mesh was fitted, from optical flow, at a fraction of the mesh's cost."""

from dataclasses import dataclass

import cv2
import numpy as np

from ..core.arrays import Array
from ..media.frames import Frame, window
from .networks import Mesh, side

PATCH = (112, 112)
# On the nose, the cheeks, the forehead and beside the eyes: a spread of depths is what tells a turn from a shift.
POINTS = [4, 1, 195, 6, 168, 9, 151, 48, 278, 45, 275, 129, 358, 244, 464, 226, 446, 117, 346, 50, 280, 105, 334]
POINTS += [70, 300, 143, 372, 123, 352, 119, 348, 107, 336]
SETTINGS = {
    "winSize": (8, 8),
    "maxLevel": 2,
    "criteria": (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 8, 0.02),
    "flags": cv2.OPTFLOW_USE_INITIAL_FLOW | cv2.OPTFLOW_LK_GET_MIN_EIGENVALS,
}
MAX_MISFIT_PX = 0.8
PRIOR_RADIANS = 0.03
MEMORY = 0.99


@dataclass(frozen=True, eq=False)
class Step:
    """A face's change since its mesh, in the axes of the mesh's window.

    change: (6,) radians about x, y and z, the zoom, and the shift along x and y in sides of the window.
    area: the window, moved, turned and scaled along with the face.
    """

    change: Array
    area: Array


class Flow:
    def __init__(self, frame: Frame, mesh: Mesh) -> None:
        self.mesh = mesh
        scale = side(mesh.area) / PATCH[0]
        self._turn = np.eye(3)
        self._turn[:2, :2] = mesh.area[:2, :2] / side(mesh.area)
        self._patch = frame.crop(mesh.area, PATCH, grey=True)
        points = mesh.points[POINTS]
        self._start = ((points - [*mesh.area[:2, 2], 0]) @ self._turn / scale)[:, :2].astype(np.float32) - 0.5
        self._latest = self._start.copy()
        # What a small turn about x, y and z, a zoom and a shift each do to the points' places in the patch.
        x, y, z = ((points - mesh.nose) @ self._turn / scale).T
        zero, one = np.zeros_like(x), np.ones_like(x)
        effects = np.array([[zero, z, -y, x, one, zero], [-z, zero, x, y, zero, one]])
        self._effects = effects.transpose(2, 0, 1).reshape(-1, 6)

    def step(self, frame: Frame) -> Step | None:
        """None if the points no longer move as one solid thing: the face is hidden, gone or too fast."""
        patch = frame.crop(self.mesh.area, PATCH, grey=True)
        places, found, texture = cv2.calcOpticalFlowPyrLK(self._patch, patch, self._start, self._latest, **SETTINGS)
        if 2 * np.count_nonzero(found) < len(found):
            return None
        # Compression leaves smooth skin standing while the face moves, so points count by their texture.
        weights = trust = np.sqrt(np.where(found, abs(texture), 0)).ravel() + 1e-9
        moves = (places - self._start).ravel()
        for _ in range(2):
            weighted = self._effects.T * weights.repeat(2)
            change = cv2.solve(weighted @ self._effects, weighted @ moves[:, None], flags=cv2.DECOMP_CHOLESKY)[
                1
            ].ravel()
            fitted = self._effects @ change
            misfit = np.hypot(*(fitted - moves).reshape(-1, 2).T)
            usual = np.sort(misfit)[len(misfit) // 2]
            weights = trust / (1 + (misfit / (3 * usual + 0.05)) ** 2)
        if not usual < MAX_MISFIT_PX:
            return None
        self._latest = self._start + fitted.reshape(-1, 2).astype(np.float32)
        change[4:] /= PATCH[0]
        return Step(change, self.mesh.area @ window(0.5 + change[4:], 1 + change[3], change[2]))

    def pose_after(self, move: Array) -> tuple[Array, Array]:
        """The mesh's axes and its nose's place after a (5,) turn and shift, in the units of `Step`."""
        rotation = cv2.Rodrigues(self._turn @ move[:3])[0]
        return self.mesh.axes @ rotation.T, self.mesh.nose[:2] + self.mesh.area[:2, :2] @ move[3:]

    def move_to(self, mesh: Mesh) -> Array:
        """The (5,) turn and shift that lead to a later mesh."""
        turn = self._turn.T @ cv2.Rodrigues(mesh.axes.T @ self.mesh.axes)[0].ravel()
        shift = (mesh.nose - self.mesh.nose) @ self._turn / side(self.mesh.area)
        return np.concatenate([turn, shift[:2]])


class Calibration:
    """From a change in the flow to the turn that the mesh would have seen, learnt from one person as they move.

    The flow alone misjudges turns by up to a third, as a face is deeper or flatter than its mesh. And where the
    camera and the body are steady, a shift tells a turn more exactly than the parallax does.
    """

    def __init__(self) -> None:
        self._prior = PRIOR_RADIANS**2 * np.eye(6)
        self._products = np.zeros((6, 9))
        self._weights = np.eye(6, 3)

    def learn(self, change: Array, turn: Array) -> None:
        self._products = MEMORY * self._products + np.outer(change, np.r_[change, turn])
        self._weights = np.linalg.solve(self._products[:, :6] + self._prior, self._products[:, 6:] + self._prior[:, :3])

    def turn(self, change: Array) -> Array:
        return change @ self._weights
