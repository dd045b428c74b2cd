"""One gesture on the selection, in world terms: no mouse, and no keys."""

from collections.abc import Callable, Sequence

import bpy
import numpy as np

from ..common import Floats, jostle
from .selection import Held, Selection, pivot_of

Event = Callable[[jostle.Drag], jostle.DragResult]


class Gesture:
    def __init__(self, context: bpy.types.Context, mode: str) -> None:
        self.selection, self.pivot = Selection(context), pivot_of(context)
        self.results: list[jostle.DragResult] = []
        self._settings, self._mode = context.scene.jostle, mode
        own_origins = context.scene.tool_settings.transform_pivot_point == "INDIVIDUAL_ORIGINS"
        self._singly = own_origins and mode != "MOVE" and len(self.selection.held) > 1
        scene = self.selection.scene
        self._grabbed = (
            {id: scene.matrix(id) for held in self.selection.held for id in held.ids} if self._singly else {}
        )
        self._within: Sequence[Floats] = ()
        self._drag: jostle.Drag | None = None

    def _grab(self, group: list[Held], pivot: Floats) -> jostle.Drag:
        return self.selection.scene.grab(
            [id for held in group for id in held.ids],
            pivot=pivot,
            within=np.array(self._within) if self._mode == "MOVE" and self._within else None,
            give_way=self._settings.give_way,
            tilt=self._settings.tilt,
            sink=self._settings.sink,
            locks=[locks for held in group for locks in held.channels.locks()],
        )

    def confine(self, within: Sequence[Floats]) -> None:
        """Starts again from the grab, as Blender does when an axis key is pressed."""
        if self._drag:
            self._drag.cancel()
        self._within, self._drag = within, None

    def play(self, event: Event, snap: bool) -> None:
        settings, scene = self._settings, self.selection.scene
        steps = (settings.snap_offset, settings.snap_angle, settings.snap_factor) if snap else None
        if self._singly:  # a scene has one drag at a time, so each event replays them all from the grab
            for id, matrix in self._grabbed.items():
                scene.set_matrix(id, matrix)
            self.results = []
            for held in self.selection.held:
                with self._grab([held], held.channels.frame[:3, 3]) as drag:
                    drag.set_snap(steps)
                    self.results.append(event(drag))
        else:
            self._drag = self._drag or self._grab(self.selection.held, self.pivot)
            self._drag.set_snap(steps)
            self.results = [event(self._drag)]
        self.selection.write()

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
