from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Literal, TypeAlias

from pxr import Tf, Usd

from .._arguments import Progress
from .._binding import Binding, pour
from .._drag import Drag
from .._layout.layout import outermost
from .._layout.names import find
from .._scene import Scene
from . import stage as io
from ._seating import load_of, place_each

Names: TypeAlias = str | Iterable[str]


class StageScene:
    """Binds a live `Usd.Stage` to a `Scene`.

    Names are paths, ends of paths or globs, as on the command line. Results are authored in the stage's
    edit target. Any change to the stage is picked up by the next call; shapes that are still there keep
    their ids.

    Args:
        stage: The stage.
        time: The time code at which it is read; by default its start.
        purpose: Which shapes count, besides those of the default purpose.
        subdivide: Levels for subdivision meshes. At 0 they collide as their cages.
        threads: The most threads that any call uses; 0 is every core.
    """

    def __init__(
        self,
        stage: Usd.Stage,
        time: float | None = None,
        *,
        purpose: Literal["render", "proxy"] = "render",
        subdivide: int = 0,
        threads: int = 0,
    ) -> None:
        if not isinstance(stage, Usd.Stage):
            raise ValueError(f"stage must be a Usd.Stage, not {type(stage).__name__}")
        self._stage, self._time = stage, io.default_time(stage, time)
        self._purpose, self._subdivide = purpose, subdivide
        self._cache: dict[Hashable, io.Geometry] = {}
        self._binding = Binding(self._read(), threads)
        self._stale = self._dragging = False
        self._listener = Tf.Notice.Register(Usd.Notice.ObjectsChanged, self._hear, stage)

    def _read(self) -> io.Layout:
        return io.read_layout(
            self._stage, self._time, purpose=self._purpose, subdivide=self._subdivide, cache=self._cache
        )

    def _hear(self, _notice: object, _sender: object) -> None:
        self._stale = True

    def _fresh(self) -> Binding:
        if self._stale and not self._dragging:
            self._binding.rebind(self._read())
            self._stale = False
        return self._binding

    @property
    def scene(self) -> Scene:
        """The engine's scene. What you move in it stays off the stage until you `write` it."""
        return self._fresh().scene

    @property
    def time(self) -> float:
        """The time code at which the stage is read. It may be set."""
        return float(self._time.GetValue())

    @time.setter
    def time(self, time: float) -> None:
        self._time, self._stale = io.default_time(self._stage, time), True

    @property
    def skipped(self) -> list[str]:
        """What could not be read, each as "name: reason"."""
        return list(self._fresh().layout.skipped)

    def _find(self, names: Names) -> list[str]:
        return find(
            self._fresh().layout,
            map(str, names) if isinstance(names, Iterable) and not isinstance(names, str) else [str(names)],
        )

    def find(self, names: Names) -> list[str]:
        """The full names of what would move: for a part of an instance, that is the whole instance."""
        units = outermost(unit for name in self._find(names) for unit in io.movable(self._stage, name))
        return [unit for unit in units if self._binding.layout.rows(unit)]

    def ids(self, names: Names) -> list[int]:
        """The ids in `scene` of all the shapes at and beneath the names."""
        return self._binding.ids(self._find(names))

    def name(self, id: int) -> str:
        """The full name of a shape in `scene`."""
        return self._fresh().name(id)

    def overlaps(self, *, progress: Progress | None = None) -> list[tuple[str, str]]:
        """The sorted pairs of shapes that cross, other than those within one asset."""
        return self._fresh().overlaps(progress)

    def _rules(self) -> io.StageRules:
        return io.StageRules(self._stage, self._time)

    def resting_on(self, names: Names) -> list[str]:
        """The full names of the props that would fall without these, which is what `carry` takes along.

        An asset is named whole. One that cannot be moved in the edit target is left out.
        """
        return load_of(self._fresh(), self._rules(), self._find(names))

    def write(self, names: Names) -> None:
        """Moves prims or point instances to where their shapes now are in `scene`."""
        stale, self._stale = self._stale, False  # a fresh reading would undo what is to be written
        try:
            self._write(self.find(names))
        finally:
            self._stale |= stale

    def _write(self, units: list[str]) -> None:
        io.move(self._stage, self._binding.moves(units), self._time)

    def _will_turn(self, units: Sequence[str]) -> None:
        self._binding.nudge(io.squaring(self._stage, units, self._time))

    @contextmanager
    def _editing(self, units: list[str], turning: bool) -> Iterator[list[list[int]]]:
        """Gives each unit's ids. The stage is read anew afterwards, so the scene never strays from it."""
        if self._dragging:
            raise ValueError("a drag is open on this stage")
        self._dragging = True
        try:
            if turning:
                self._will_turn(units)
            yield [self._binding.ids([unit]) for unit in units]
        finally:
            self._stale, self._dragging = True, False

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
        pushed = [unit for unit in self.find(push) if held.isdisjoint(self._binding.ids([unit]))]
        push_groups = [self._binding.ids([unit]) for unit in pushed]
        with self._editing(moving, turning=True):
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
        with self._editing(units, turning=False):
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

    def _dress(self, names: Names, call: str, turning: bool, **options: object) -> list[str]:
        units = self.find(names)
        with self._editing(units, turning) as groups:
            done = [units[k] for k in getattr(self._binding.scene, call)(groups, **options)]
            self._write(units)
        return done

    def drop(self, names: Names, *, progress: Progress | None = None) -> list[str]:
        """Drops each name as one piece, writes the result, and returns those that landed."""
        return self._dress(names, "drop_groups", turning=False, progress=progress)

    def settle(
        self, names: Names, *, friction: float = 0.6, upright: bool = False, progress: Progress | None = None
    ) -> list[str]:
        """Settles each name as one piece, writes the result, and returns those that landed."""
        return self._dress(
            names, "settle_groups", not upright, friction=friction, upright=upright, progress=progress
        )

    def separate(self, names: Names, *, progress: Progress | None = None) -> list[str]:
        """Frees each name as one piece, writes the result, and returns those that are now clear."""
        return self._dress(names, "separate_groups", turning=False, progress=progress)

    def scatter(self, names: Names, *, name: str = "Scatter", **options: Any) -> str:  # noqa: ANN401
        """Pours copies of the names, as `Scene.scatter` does, and returns their point instancer's path."""
        units = self.find(names)
        props = [
            io.Prop(unit.rpartition("/")[2], geometry, unit, origin)
            for unit in units
            for geometry, origin in [self._binding.prop(unit)]
        ]
        with self._editing([], turning=False):
            ids, which, matrices = pour(self._binding.scene, [prop.geometry for prop in props], **options)
            for id in ids:
                self._binding.scene.remove(id)
            return io.add_instancer(self._stage, name, props, which, matrices, self._time)
