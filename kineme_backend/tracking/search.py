"""Where and when to look for faces that are not being followed yet."""

from collections.abc import Iterator

import cv2
import numpy as np

from ..core.arrays import Array
from ..media.frames import Frame, window
from .networks import Networks, centre, side

LEVELS = 4
"""Each level halves the tiles. The detector finds a face of an eighth of its tile, or more."""
SMALLEST_TILE_PX = 150
OVERLAP = 0.25
THUMBNAIL_PX = 96
CHANGED_GREYS = 12
EVERY_S = 0.2
SPARE_TILES = 40
TILES_A_SECOND = 2
TILES_A_SECOND_WITH_NO_FACE = 60


class Search:
    """Tiles cover the picture at several scales. One is searched again only once it has changed, on a budget.

    The budget starts with more than a search of everything, and is full again when a face is lost.
    """

    def __init__(self, frame: Frame) -> None:
        self.size = frame.size
        self._tiles = list(_tiles(*frame.size))
        self._scale = THUMBNAIL_PX / max(frame.size)
        self._sides = np.array([side(tile) for tile in self._tiles])
        self._tile_cells = [self._cells(tile) for tile in self._tiles]
        self._seen: dict[int, Array] = {}
        self._searched_s = np.full(len(self._tiles), -1.0)
        self._budget, self._last_s = 0.0, -np.inf

    def renew(self) -> None:
        self._last_s = -np.inf

    def run(self, networks: Networks, frame: Frame, followed: list[Array]) -> list[Array]:
        """Windows around likely faces. `followed` holds the windows of those that are known."""
        if followed and frame.time < self._last_s + EVERY_S - 1e-3:
            return []
        rate = TILES_A_SECOND if followed else TILES_A_SECOND_WITH_NO_FACE
        self._budget = min(self._budget + rate * (frame.time - self._last_s), len(self._tiles) + SPARE_TILES)
        self._last_s = frame.time
        if self._budget < 1:
            return []
        width, height = (max(round(length * self._scale), 1) for length in self.size)
        thumbnail = frame.whole((width, height), grey=True)
        free = np.ones_like(thumbnail, bool)
        for area in followed:
            # Hair and shoulders move with a known face.
            for below, size in (0, 1.25), (1.3, 1.8):
                free[self._cells(window(centre(area) + np.array([0, below * side(area)]), size * side(area)))] = False
        found = []
        # The longer a tile has waited and the larger it is, the sooner its turn.
        for index in np.argsort((self._searched_s - frame.time) * self._sides**2, kind="stable"):
            cells, before = self._tile_cells[index], self._seen.get(index)
            now = thumbnail[cells]
            if before is None or _changed(before, now, free[cells]):
                found += networks.find(frame, self._tiles[index])
                self._seen[index], self._searched_s[index] = now, frame.time
                self._budget -= 1
                if self._budget < 1:
                    break
        return found

    def _cells(self, area: Array) -> tuple[slice, slice]:
        corners = centre(area) + np.array([[-0.5], [0.5]]) * side(area)
        (left, top), (right, bottom) = np.maximum(corners * self._scale, 0)
        return slice(int(top), int(bottom) + 1), slice(int(left), int(right) + 1)


def _changed(before: Array, now: Array, free: Array) -> bool:
    return bool(np.count_nonzero((cv2.absdiff(before, now) > CHANGED_GREYS) & free) > 0.01 * now.size)


def _tiles(width: int, height: int) -> Iterator[Array]:
    for level in range(LEVELS):
        length = max(width, height) / 2**level
        if level and length < SMALLEST_TILE_PX:
            return
        xs, ys = (
            np.linspace(length / 2, extent - length / 2, int(np.ceil((extent / length - 1) / (1 - OVERLAP))) + 1)
            if extent > length
            else [extent / 2]
            for extent in (width, height)
        )
        yield from (window(np.array([x, y]), length) for y in ys for x in xs)
