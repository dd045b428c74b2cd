from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from numpy.typing import ArrayLike

from .._arguments import Progress
from .._by_name.adding import Adder, Copies, props_named, weights_of
from .._by_name.dabs import dab
from .._by_name.falling import NamedOutcome, let_go
from .._engine import Reason
from .._strewing import Density
from . import stage as io
from ._bound_stage import BoundStage, Names, patterns
from ._converting import to_instancer, to_prims


@dataclass(frozen=True)
class NamedDab:
    """What `StageScene.erase` or `StageScene.push_aside` did, by the names of props.

    `reasons` says why each that is still within the ball was left, but for those that `strength` spared.
    """

    removed: list[str]
    moved: list[str]
    reasons: dict[str, Reason]


class StageDressing(BoundStage):
    """The calls of `StageScene` that dress a set. Each takes `progress`, as those of `Scene` do."""

    def _let_go(self, names: Names, call: str, turning: bool, **options: object) -> NamedOutcome:
        units = self.find(names)
        with self._editing():
            act = partial(getattr(self._binding.scene, call), **options)
            outcome = let_go(self._binding, self._fixed(), units, act, self._will_turn if turning else None)
            self._write(units)
        return outcome

    def drop(self, names: Names, *, bed: float = 0.0, progress: Progress | None = None) -> NamedOutcome:
        """Drops each name as one piece, writes the result, and returns those that landed."""
        return self._let_go(names, "drop_groups", turning=False, bed=bed, progress=progress)

    def settle(
        self,
        names: Names,
        *,
        friction: float = 0.6,
        upright: bool = False,
        bed: float = 0.0,
        progress: Progress | None = None,
    ) -> NamedOutcome:
        """Settles each name as one piece, writes the result, and returns those that landed."""
        return self._let_go(
            names,
            "settle_groups",
            not upright,
            friction=friction,
            upright=upright,
            bed=bed,
            progress=progress,
        )

    def separate(self, names: Names, *, progress: Progress | None = None) -> NamedOutcome:
        """Frees each name as one piece, writes the result, and returns those that are now clear."""
        return self._let_go(names, "separate_groups", turning=False, progress=progress)

    def _sources(self, names: Names) -> list[list[io.Prop]]:
        def hidden(pattern: str) -> dict[str, io.Layout]:
            return io.read_hidden(self._stage, pattern, self._time, self._purpose, self._subdivide)

        return [props_named(self._fresh(), pattern, self.find, hidden) for pattern in patterns(names)]

    def _add(
        self,
        sources: Sequence[Sequence[io.Prop]],
        name: str,
        instancer: bool,
        call: Callable[[Adder], Copies],
    ) -> str:
        props = [prop for group in sources for prop in group]
        with self._editing():
            copies = call(Adder(self._binding, props, in_floats=instancer))
            for id in copies.ids if copies.binding is self._binding else ():
                self._binding.scene.remove(id)
            return io.add_copies(
                self._stage, name, props, copies.which, copies.matrices, self._time, instancer=instancer
            )

    def scatter(
        self,
        names: Names,
        *,
        name: str = "Scatter",
        instancer: bool = True,
        **options: Any,  # noqa: ANN401
    ) -> str:
        """Pours copies of the names, as `Scene.scatter` does, and returns the path of what holds them.

        That is one point instancer, or without `instancer` a group of separate prims. The originals may be
        hidden, or lie in a class.
        """
        return self._add(self._sources(names), name, instancer, lambda adder: adder.scatter(**options))

    def fill(
        self,
        names: Names,
        container: Names,
        seed: int = 1,
        *,
        name: str = "Fill",
        instancer: bool = True,
        **options: Any,  # noqa: ANN401
    ) -> str:
        """Fills a container with copies of the names, as `Scene.fill` does. The rest is as for `scatter`."""
        sources, vessel = self._sources(names), self._find(container)
        return self._add(sources, name, instancer, lambda adder: adder.fill(vessel, seed=seed, **options))

    def strew(
        self,
        names: Names,
        on: Names,
        count: int = 60,
        seed: int = 1,
        *,
        weights: ArrayLike | None = None,
        density: str | Density | None = None,
        spaced_from: Names = (),
        name: str = "Strew",
        instancer: bool = True,
        **options: Any,  # noqa: ANN401
    ) -> str:
        """Sets copies of the names down over surfaces, and returns the path of what holds them.

        Args:
            names: The originals. A copy stands on level ground as its original stands now.
            on: The surfaces.
            count: How many in all. Fewer are set down when no room is left.
            seed: The same seed gives the same result.
            weights: How common each is: one for each prop, or one for each name, which its props share.
            density: The name of a primvar of the surfaces, such as "displayColor" or "displayColor.g", or a
                function from (n, 3) world points to n shares.
            spaced_from: Props that `spacing` is also kept from.
            name: Of the new prim.
            instancer: The copies are one point instancer, or else a group of separate prims.
            options: The others of `Scene.strew`, such as `bed`, `spacing` and `progress`.
        """
        sources, ground, apart = self._sources(names), self._find(on), self._find(spaced_from)
        options.update(count=count, seed=seed, weights=weights_of(sources, weights))
        paint_of = None
        if isinstance(density, str):
            paint_of = partial(
                io.painted, self._stage, mask=density, time=self._time, subdivide=self._subdivide
            )
        else:
            options["density"] = density
        return self._add(
            sources, name, instancer, lambda adder: adder.strew(ground, paint_of, apart, **options)
        )

    def _dab(self, names: Names | None, whole: Names, **options: Any) -> NamedDab:  # noqa: ANN401
        props, own = self._props(whole=whole), None if names is None else self._find(names)
        with self._editing():
            changes, reasons = dab(props, own, will_turn=self._will_turn, **options)
            self._apply(changes)
        return NamedDab(changes.removed, list(changes.moves), reasons)

    def erase(
        self,
        centre: ArrayLike,
        radius: float,
        names: Names | None = None,
        *,
        whole: Names = (),
        **options: Any,  # noqa: ANN401
    ) -> NamedDab:
        """Deactivates the props that stand within a ball, and settles whatever rested on them.

        Args:
            centre: Of the ball.
            radius: Of the ball.
            names: Only the props at and beneath these may go. By default any that is smaller than the ball
                may, but for the largest in the stage.
            whole: Groups that are each one prop, though they are no assets.
            options: The others of `Scene.erase`, such as `strength` and `progress`.
        """
        return self._dab(names, whole, centre=centre, radius=radius, erasing=True, **options)

    def push_aside(
        self,
        centre: ArrayLike,
        radius: float,
        names: Names | None = None,
        *,
        whole: Names = (),
        **options: Any,  # noqa: ANN401
    ) -> NamedDab:
        """Moves props out of a ball, as `Scene.push_aside` does. The arguments are as for `erase`."""
        return self._dab(names, whole, centre=centre, radius=radius, erasing=False, **options)

    def to_instancer(
        self, names: Names, *, name: str = "Instancer", whole: Names = (), progress: Progress | None = None
    ) -> str:
        """Replaces the props at and beneath the names with one point instancer, and returns its path.

        Props that look alike share a prototype. `whole` is as for `erase`.
        """
        props, chosen = self._props(whole=whole), self._find(names)
        with self._editing():
            return to_instancer(self._stage, self.time, props, chosen, name, progress)[0]

    def to_prims(self, names: Names, *, name: str = "Props", progress: Progress | None = None) -> list[str]:
        """Replaces point instances with separate prims in a new group, and returns their paths."""
        props, chosen = self._props(), self._find(names)
        with self._editing():
            return list(to_prims(self._stage, self.time, props, chosen, name, progress).values())
