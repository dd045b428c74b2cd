"""Stands in for the animation of a format whose scenes are not played."""

from __future__ import annotations

from collections.abc import Collection, Mapping

import numpy as np

from .._arguments import Floats
from .._layout.animation import Animation, only
from .._layout.names import choose


class RestPose(Animation):
    """The locators of a file, and the names of what its animation would change if that were played."""

    def __init__(self, worlds: Mapping[str, Floats], animated: Collection[str], format_name: str) -> None:
        """`worlds` has the matrix of each node, by name."""
        super().__init__()
        self._worlds = worlds
        self.left_out = dict.fromkeys(
            animated, f"its {format_name} animation is left out; it is taken at rest"
        )

    def locator(self, pattern: str) -> str:
        return only(choose(self._worlds, pattern, "node"), pattern)

    def origins(self, name: str, times: Floats) -> Floats | None:
        return np.tile(self._worlds[name][:3, 3], (len(times), 1)) if name in self._worlds else None
