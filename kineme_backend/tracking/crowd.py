"""Everyone in a video, each keeping one identity while they are lost and found again."""

import numpy as np

from ..core.arrays import Array
from ..media.frames import Frame, window
from .networks import Networks, centre, same_place, side
from .person import STRANGER, Person, look_of
from .search import Search

RECENT_S = 1.5
"""For this long, a lost face is looked for on every frame where it was last seen."""
SURELY_THE_SAME = 0.45
ELSEWHERE = 0.2
"""What turning up in another place adds to the difference in looks, to choose among people who look alike."""


class Crowd:
    def __init__(self, networks: Networks) -> None:
        self._networks = networks
        self._people: list[Person] = []
        self._search: Search | None = None

    def see(self, frame: Frame) -> None:
        """Follow the known faces into the next frame, and look for more."""
        if self._search is None or self._search.size != frame.size:
            self._search = Search(frame)
        followed: list[Array] = []
        for person in [person for person in self._people if person.followed]:
            person.follow(self._networks, frame)
            if any(same_place(person.area, other) for other in followed):
                person.stop()
            if person.followed:
                followed.append(person.area)
            else:
                self._search.renew()
        for person in [p for p in self._people if not p.followed and frame.time - p.last_seen_s < RECENT_S]:
            for area in self._networks.find(frame, window(centre(person.area), 2 * side(person.area))):
                self._admit(frame, area, followed)
        for area in self._search.run(self._networks, frame, followed):
            self._admit(frame, area, followed)

    def finish(self) -> list[Array]:
        """Each person's samples."""
        found: dict[Person, Array] = {}
        for person in self._people:
            person.stop()
            samples = person.samples()
            # Someone who came back half hidden was taken for a stranger, and has shown their looks since.
            earlier = [
                other
                for other in found
                if other.unlike(person.look) < SURELY_THE_SAME
                and not np.isin(samples["frame"], found[other]["frame"]).any()
            ]
            if same := min(earlier, key=lambda other: other.unlike(person.look), default=None):
                found[same] = np.sort(np.concatenate([found[same], samples]), order="frame")
            else:
                found[person] = samples
        return list(found.values())

    def _admit(self, frame: Frame, area: Array, followed: list[Array]) -> None:
        """If the window holds a face that is not being followed, give it to the lost person it fits, or a new one."""
        mesh = None if any(same_place(area, other) for other in followed) else self._networks.settle(frame, area)
        if mesh is None or any(same_place(mesh.area, other) for other in followed):
            return
        look = look_of(frame, mesh)
        alike = [p for p in self._people if p.last_seen_s < frame.time and p.unlike(look) < STRANGER]
        person = min(alike, key=lambda p: p.unlike(look) + ELSEWHERE * min(p.distance(mesh), 1), default=None)
        if person is None:
            self._people.append(person := Person(look))
        person.start(frame, mesh, look)
        followed.append(mesh.area)
