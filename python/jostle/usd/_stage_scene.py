from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from .._arguments import Progress
from .._by_name.seating import load_of, place_each
from .._drag import Drag
from .._layout.layout import outermost
from ._bound_stage import Names
from ._stage_auditing import StageAuditing
from ._stage_dressing import StageDressing


class StageScene(StageDressing, StageAuditing):
    """Binds a live `Usd.Stage` to a `Scene`.

    Names are paths, ends of paths or globs, as on the command line. Results are authored in the stage's
    edit target. Any change to the stage is picked up by the next call; shapes that are still there keep
    their ids. A call that fails or is cancelled leaves the stage as it was, and no call moves what is in the
    stage's Fixed set.

    Args:
        stage: The stage.
        time: The time code at which it is read; by default its start.
        purpose: Which shapes count, besides those of the default purpose.
        subdivide: Levels for subdivision meshes. At 0 they collide as their cages.
        threads: The most threads that any call uses; 0 is every core.
    """

    def overlaps(self, *, progress: Progress | None = None) -> list[tuple[str, str]]:
        """The sorted pairs of shapes that cross, other than those within one asset."""
        return self._fresh().overlaps(progress)

    def resting_on(self, names: Names) -> list[str]:
        """The full names of the props that would fall without these, which is what `carry` takes along.

        An asset is named whole. One that is fixed, or cannot be moved in the edit target, is left out.
        """
        return load_of(self._fresh(), self._rules(), self._find(names))

    @contextmanager
    def grab(
        self,
        names: Names,
        *,
        push: Names = (),
        ignore: Names = (),
        carry: bool = False,
        load: Names = (),
        **options: Any,  # noqa: ANN401
    ) -> Iterator[Drag]:
        """`Scene.grab` by name, for a `with` block. The result is written when the block ends."""
        units, passed, carried = self.find(names), self._find(ignore), self.find(load)
        if carry:
            carried += load_of(self._binding, self._rules(), units + carried, passed)
        moving, ignored = outermost(units + carried), self._binding.ids(passed)
        held = {*self._binding.ids(moving), *ignored}
        (fixed := self._fixed()).refuse(moving)
        loose = (unit for unit in self.find(push) if not fixed.holds(unit))
        pushed = [unit for unit in loose if held.isdisjoint(self._binding.ids([unit]))]
        push_groups = [self._binding.ids([unit]) for unit in pushed]
        with self._editing():
            self._will_turn(moving)
            scene, ids = self._binding.scene, self._binding.ids(units)
            options["load"] = sorted(set(self._binding.ids(moving)).difference(ids))
            with scene.grab(ids, ignore=ignored, push_groups=push_groups, **options) as drag:
                yield drag
            self._write(moving + pushed)

    def place(
        self, names: Names, on: Names, *, align: bool = False, spin: float = 0, carry: bool = False
    ) -> list[str]:
        """Seats each name at its own spot on top of `on`, writes the result, and returns those that had room.

        Args:
            names: The props. Each moves as one piece, and one that finds no room stays where it is.
            on: What they are to stand on.
            align: Tilts each to the surface beneath it.
            spin: Turns each about its up, in radians.
            carry: What rests on each comes along.
        """
        units, target = self.find(names), self._find(on)
        self._fixed().refuse(units)
        with self._editing():
            loads = place_each(
                self._binding,
                units,
                target,
                align=align,
                spin=spin,
                carry=self._rules() if carry else None,
                will_turn=self._will_turn,
            )
            self._write([name for unit, load in loads.items() for name in (unit, *load)])
        return list(loads)
