"""One gesture on the selection, in world terms: no mouse, and no keys."""

import time
from collections.abc import Callable, Generator, Iterable, Sequence
from functools import partial

import bpy
import numpy as np

from ..common import Floats, jostle
from ..job import PATIENCE, Work
from ..settings import GRAB, SETTLE, arguments_of, settings_of
from . import recording
from .selection import Held, Selection, locked_groups, pivot_of

Event = Callable[[jostle.Drag], jostle.DragResult]
#: Work that yields wherever it may be paused.
_Solve = Generator[None, None, None]


class Gesture:
    """With `budgeted`, an event may stop early at a safe pose, and `go_on` takes it further.

    With `copying`, the selection is a new copy, which may move even if its original is fixed.
    """

    def __init__(
        self,
        context: bpy.types.Context,
        mode: str,
        budgeted: bool,
        carry: bool = False,
        copying: bool = False,
    ) -> None:
        self._settings, self.mode = settings_of(context), mode
        #: Seconds of solving at a time, or 0 for no limit.
        self._budget = self._settings.time_budget / 1000 * budgeted
        self.selection = Selection(context, self._settings.push, copying=copying)
        self.pivot = pivot_of(context)
        self.results: list[jostle.DragResult] = []
        own_origins = context.scene.tool_settings.transform_pivot_point == "INDIVIDUAL_ORIGINS"
        self._own_origins = own_origins and len(self.selection.held) > 1
        #: This must be run before the first event.
        self.load_search = self.selection.load_search(context, self._own_origins) if carry else None
        self._grabbed: dict[int, Floats] = {}
        self._record = context.window_manager.jostle_record
        self._within: Sequence[Floats] = ()
        self._drag: jostle.Drag | None = None
        self._solve: _Solve | None = None
        self._waiting: Event | None = None
        self._written = self._lead_matrix()
        #: How often the engine's result has been copied to Blender.
        self.writes = 0

    @property
    def _singly(self) -> bool:
        return self._own_origins and self.mode in ("ROTATE", "SCALE")

    def _grab(self, group: list[Held], load: list[Held], pivot: Floats) -> jostle.Drag:
        options = arguments_of(self._settings, GRAB, "Snapping")
        options["tilt"] &= all(held.channels.turns_without_shear for held in group + load)
        options["carry"] = False  # only the add-on knows which shapes make one prop, so it names the load
        self._drag = self.selection.scene.grab(
            [id for held in group for id in held.ids],
            load=[id for one in load for id in one.ids],
            pivot=pivot,
            within=np.array(self._within) if self.mode == "MOVE" and self._within else None,
            locks=[locks for held in group + load if (locks := held.channels.locks())],
            push_groups=[one.ids for one in self.selection.loose],
            time_budget=self._budget or None,
            record=self._record,
            **options,
        )
        return self._drag

    def restart(self, mode: str, within: Sequence[Floats]) -> None:
        """Starts again from the grab."""
        self._abandon()
        if self._drag and self._drag.is_open:
            self._drag.cancel()
        self._put_back()
        self.mode, self._within, self._drag, self.results = mode, within, None, []

    def _put_back(self) -> None:
        for id, matrix in self._grabbed.items():
            self.selection.scene.set_matrix(id, matrix)

    def play(self, event: Event, grid: float = 0, corners: bool = False) -> None:
        """A seat under the cursor is snapped to a `grid` of this step, or to the `corners` of triangles."""
        if not self._singly:
            self.play_in_turn([event], grid, corners)
            return
        # Nothing shows until every object has had its turn, so a round that has begun is not given up.
        self._waiting, self._solve = event, self._solve or self._solve_singly()
        self.go_on()

    def play_in_turn(self, events: Iterable[Event], grid: float = 0, corners: bool = False) -> None:
        """Takes each event only when the one before has finished, so it may depend on how that one ended."""
        drag = self._drag or self._grab(self.selection.held, self.selection.load, self.pivot)
        drag.set_snap(grid, corners)
        self._solve = self._solve_in_turn(drag, events)
        self.go_on()

    def _solve_in_turn(self, drag: jostle.Drag, events: Iterable[Event]) -> _Solve:
        for event in events:
            self.results = [event(drag)]
            while self.results[0].status == "unfinished":
                yield
                self.results = [event(drag)]

    def _solve_singly(self) -> _Solve:
        """A scene has one drag at a time, so each round plays them all from the grab."""
        selection = self.selection
        if not self._grabbed:
            ids = selection.ids + [id for one in selection.loose for id in one.ids]
            self._grabbed = {id: selection.scene.matrix(id) for id in ids}
        while event := self._waiting:
            self._waiting, results = None, []
            self._put_back()
            for held in selection.held:
                yield
                with self._grab([held], held.load, held.channels.frame[:3, 3]) as drag:
                    while (result := event(drag)).status == "unfinished":
                        yield
                results.append(result)
            self.results = results
            if self._waiting:
                self._write()

    def _abandon(self) -> None:
        solve, self._solve = self._solve, None
        if solve:
            solve.close()

    def cast(self, origin: Floats, direction: Floats) -> jostle.RayHit | None:
        """What a ray meets, apart from the selection and its load."""
        return self.selection.scene.cast(origin, direction, self.selection.ids)

    def plumb_line(self) -> jostle.PlumbLine | None:
        """There is none while an event is unfinished, since finding it is outside the time budget."""
        return None if self.is_unfinished else self.selection.scene.plumb_line(self.selection.ids)

    @property
    def is_unfinished(self) -> bool:
        return self._solve is not None

    def go_on(self) -> None:
        """Solves for one time budget, and shows how far that got."""
        self._solve_for(self._budget)
        # Writing thousands of objects takes Blender many budgets, and a long solve seldom has a new pose.
        if self.is_unfinished and not self._singly and self._has_new_pose():
            self._write()

    def hurry(self) -> None:
        """Solves for as long as Blender may be kept waiting, and shows nothing but the end."""
        self._solve_for(PATIENCE)

    def _solve_for(self, seconds: float) -> None:
        """0 is no limit."""
        if self._drag and self._drag.is_open:
            self._drag.set_time_budget(seconds)
        # One more call may take a whole budget, so none begins in the second half.
        solve, self._solve, deadline = self._solve, None, time.monotonic() + seconds / 2
        for _ in solve or ():
            if seconds and time.monotonic() > deadline:
                self._solve = solve
                return
        self._write()

    def _has_new_pose(self) -> bool:
        return bool(self.results[0].pushed) or not np.array_equal(self._lead_matrix(), self._written)

    def _lead_matrix(self) -> Floats:
        return self.selection.scene.matrix(self.selection.held[0].ids[0])

    def _write(self) -> None:
        for result in self.results:
            self.selection.note_pushed(result.pushed)
        self.selection.write()
        self._written, self.writes = self._lead_matrix(), self.writes + 1

    def _let_go(self) -> None:
        self._abandon()
        drag, self._drag = self._drag, None
        if drag:
            drag.finish()
            if self._record:
                recording.keep(drag.recording())

    def release(self) -> Work | None:
        """Ends the drag. Returns the settling that should follow, if any; write the selection after it.

        The settling returns the engine's reason for each object that it leaves.
        """
        self._let_go()
        selection, settings = self.selection, self._settings
        if not (settings.settle_on_release and selection.is_written):
            return None
        objects = [held for held in selection.moved if len(held.ids) > 1]
        options = locked_groups(objects) | arguments_of(settings, SETTLE)
        options["bed"] = 0  # that setting is for Drop and Settle, and a prop that is put down should not sink
        grabbed = [held.ids[0] for held in selection.held + selection.load]
        pushed = [id for result in self.results for id in result.pushed]
        settle = partial(selection.scene.settle_after_drag, grabbed=grabbed, pushed=pushed, **options)
        return lambda progress: {
            objects[k].object: reason for k, reason in settle(progress=progress)[0].reasons.items()
        }

    def cancel(self) -> None:
        self.selection.restore()
        self._let_go()

    def own_factors(self, axes: Sequence[Floats], factor: float) -> Floats:
        """Scaling along world directions, as factors along the first object's own axes."""
        if not axes:
            return np.full(3, factor)
        channels = self.selection.held[0].channels
        own = channels.frame[:3, :3] / np.linalg.norm(channels.frame[:3, :3], axis=0)
        share = ((np.array(axes) @ own) ** 2).sum(axis=0)
        if np.abs(share - share.round()).max() > 1e-6:
            raise ValueError(
                f'that would shear "{channels.object.name}", which Blender cannot store; use its Local axes'
            )
        return np.where(share > 0.5, factor, 1.0)
