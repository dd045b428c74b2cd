"""Where the brush is: the spot that a ray picks, and the spots along the path of the mouse."""

import itertools
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import bpy
import numpy as np

from ..common import Floats
from .marks import is_dressing

#: A ray passes through at most this many surfaces on its way to the ground.
MOST_HITS = 32
#: The path of the mouse is followed in steps of this many pixels.
_PIXEL_STEP = 2


@dataclass(frozen=True, eq=False)
class Spot:
    point: Floats
    normal: Floats
    object: bpy.types.Object  # the original that is, or instances, the surface
    id: int = -1  # in the engine's scene, during a stroke

    def distance_to(self, other: "Spot") -> float:
        return float(np.sqrt(np.square(self.point - other.point).sum()))

    def ring(self, radius: float, count: int) -> Floats:
        """Points evenly round the spot, in the plane of its surface."""
        east = np.cross(self.normal, np.eye(3)[np.abs(self.normal).argmin()])
        east /= np.sqrt(east @ east)
        turn = np.linspace(0, 2 * np.pi, count, endpoint=False)[:, None]
        return np.asarray(
            self.point + radius * (np.cos(turn) * east + np.sin(turn) * np.cross(self.normal, east))
        )


def pick(hits: Iterator[Spot], mode: str, radius: float) -> Spot | None:
    """Chooses among the surfaces along a ray, nearest first.

    Pouring heaps props up, so it takes the first. The other modes keep to the ground beneath the props. Only
    to erase or push what stands higher than the brush can reach from there do they take the prop itself.
    """
    first = next(hits, None)
    if first is None or mode == "POUR":
        return first
    ground = next((hit for hit in itertools.chain([first], hits) if not is_dressing(hit.object)), None)
    return ground if mode == "STREW" or (ground and ground.distance_to(first) < radius) else first


class Trail:
    """Follows the mouse pixel by pixel, however far apart its events are, so that a stroke has no gaps.

    Args:
        aim: Gives the spot under a pixel, or None.
        step: The distance in the world from one dab to the next.
    """

    def __init__(self, aim: Callable[[Floats], Spot | None], step: float, pixel: tuple[int, int]) -> None:
        self._aim, self._step = aim, step
        self._end = np.array(pixel, float)
        self._ahead = deque([self._end])
        self._dabbed: Spot | None = None
        #: The spot under the last pixel that was looked at.
        self.spot: Spot | None = None

    def extend(self, pixel: tuple[int, int]) -> None:
        start, self._end = self._end, np.array(pixel, float)
        steps = int(np.ceil(np.abs(self._end - start).max() / _PIXEL_STEP))
        self._ahead.extend(np.linspace(start, self._end, steps + 1)[1:])

    @property
    def is_behind(self) -> bool:
        return bool(self._ahead)

    @property
    def tail(self) -> Spot | None:
        """The spot under the mouse, if that has gone on since the last dab."""
        has_gone_on = self.spot and self._dabbed and self.spot.distance_to(self._dabbed) > 0
        return self.spot if has_gone_on else None

    def again(self) -> Spot | None:
        """Returns the spot under the mouse now, which a growing heap may have raised."""
        self.spot = self._dabbed = self._aim(self._end)
        return self.spot

    def advance(self) -> Spot | None:
        """Goes on by one step, and returns the spot there if a dab is due."""
        spot = self.spot = self._aim(self._ahead.popleft())
        if spot is None or (self._dabbed and spot.distance_to(self._dabbed) < self._step):
            return None
        self._dabbed = spot
        return spot
