from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

from numpy.typing import ArrayLike

from . import _engine, controls
from ._arguments import ANY, Floats, Ids, Progress, floats, going_on, id_list, integer
from ._dressing import handles_of, settle_options
from ._mesh import Mesh
from ._seating import PropOf, checked_prop_of

#: Given (n, 3) world points, returns n shares from 0 to 1.
Density: TypeAlias = Callable[[Floats], ArrayLike]


@dataclass(frozen=True)
class DabResult:
    """What one dab of `Scene.erase` or `Scene.push_aside` did. Each list of ids ascends.

    `left` has the props that `push_aside` should have moved, but could not.
    """

    removed: list[int]
    moved: list[int]
    left: list[int]


def _checked_density(density: Density | None) -> Callable[[Floats], Floats] | None:
    if density is None:
        return None
    if not callable(density):
        raise ValueError(f"density must be a function of points, not {type(density).__name__}")
    return lambda points: floats(density(points), "what density returns", len(points))


def _dab(arguments: Mapping[str, Any]) -> tuple[_engine.Dab, Any, Any, Any]:
    dab = _engine.Dab()
    controls.fill(dab, controls.DAB, arguments)
    dab.settle = settle_options(arguments)
    own, loose = checked_prop_of(arguments["own"]), checked_prop_of(arguments["loose"])
    return dab, own, loose, going_on(arguments["progress"])


class Strewing:
    """The calls of `Scene` that strew props over surfaces, and that edit them as the dabs of a brush do.

    Each takes `progress`, as the calls that drop and settle do.
    """

    _handle: _engine.Scene

    def strew(
        self,
        meshes: Mesh | Iterable[Mesh],
        on: Ids,
        count: int = 60,
        seed: int = 1,
        *,
        centre: ArrayLike | None = None,
        radius: float | None = None,
        weights: ArrayLike | None = None,
        size_variation: float = 0.0,
        bed: float = 0.0,
        align: float = 1.0,
        max_slope: float | None = None,
        spacing: float = 0.0,
        density: Density | None = None,
        masks: Mapping[int, ArrayLike] | None = None,
        spaced_from: Ids = (),
        matrices: ArrayLike | None = None,
        progress: Progress | None = None,
    ) -> list[int]:
        """Sets new instances down over surfaces, and returns their ids; `mesh(id)` tells which is which.

        They lie evenly by area, each turned at random about its up. Each touches one of `on`, crosses nothing
        but what `bed` asks for, and is never on or inside another object. When no room is left, fewer than
        `count` come back.

        Args:
            meshes: The props.
            on: The objects that they are set down on.
            count: How many in all, up to 1,000,000.
            seed: The same seed gives the same result.
            centre: With `radius`, props are set down only within this ball.
            radius: Of that ball.
            weights: One for each mesh: how common it is. By default they come in even shares.
            size_variation: Each prop's size lies within this share of its mesh's.
            bed: How deep each prop beds into the ground, as a share of its own size.
            align: 0 stands a prop along the scene's up, and 1 along the ground's normal.
            max_slope: The steepest ground, in radians.
            spacing: The least distance between the middles of the bases of the new props.
            density: A function from (n, 3) points to n shares from 0 to 1: how thickly props lie there.
            masks: For some ids of `on`, such a share for each point of that object's mesh.
            spaced_from: Objects that `spacing` is also kept from, such as those of a brush's earlier dabs.
            matrices: One for each mesh: how it is scaled and stands on level ground. Translation is ignored.
                By default a mesh's +Y is its up.
            progress: Hears the share done, and returns False to cancel.
        """
        options = _engine.StrewOptions()
        controls.fill(options, controls.STREW, locals())
        options.spaced_from = id_list(spaced_from, "spaced_from")
        if weights is not None:
            options.weights = floats(weights, "weights", ANY).tolist()
        if matrices is not None:
            options.set_matrices(floats(matrices, "matrices", ANY, 4, 4))
        for id, shares in (masks or {}).items():
            options.add_mask(integer(id, "a key of masks"), floats(shares, f"masks[{id}]", ANY))
        ground, thickness = id_list(on, "on"), _checked_density(density)
        return _engine.strew(self._handle, handles_of(meshes), ground, options, thickness, going_on(progress))

    def erase(
        self,
        centre: ArrayLike,
        radius: float,
        *,
        strength: float = 1.0,
        seed: int = 1,
        own: PropOf | None = None,
        loose: PropOf | None = None,
        friction: float = 0.6,
        upright: bool = False,
        bed: float = 0.0,
        progress: Progress | None = None,
    ) -> DabResult:
        """Removes the props whose middles or bases lie within a ball, and settles what rested on them.

        Args:
            centre: Of the ball.
            radius: Of the ball.
            strength: The share of those props that are removed.
            seed: Picks that share. Dabs with one seed thin an area once, however often they pass over it.
            own: Given an id, returns the ids of its prop if the brush may act on it, or else None. By default
                it may act on every object that is smaller than the ball's diameter.
            loose: Says in the same way which props may fall. By default all may.
            friction: As for `settle`.
            upright: As for `settle`.
            bed: As for `settle`.
            progress: Hears the share done, and returns False to cancel.
        """
        return DabResult(*_engine.erase(self._handle, *_dab(locals())))

    def push_aside(
        self,
        centre: ArrayLike,
        radius: float,
        *,
        heading: ArrayLike = (0, 0, 0),
        strength: float = 1.0,
        seed: int = 1,
        own: PropOf | None = None,
        loose: PropOf | None = None,
        friction: float = 0.6,
        upright: bool = False,
        bed: float = 0.0,
        progress: Progress | None = None,
    ) -> DabResult:
        """Moves props out of a ball to the nearest room beyond its rim, and settles whatever rested on them.

        Each is seated there as it sat before. One that a wall holds back, or that finds no room, stays. Give
        `heading`, the way that the brush is moving, to push props to the sides of a stroke. The other
        arguments are as for `erase`.
        """
        return DabResult(*_engine.push_aside(self._handle, *_dab(locals())))
