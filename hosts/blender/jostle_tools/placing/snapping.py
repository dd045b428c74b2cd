"""Blender's snapping settings, and where they send a move."""

from collections.abc import Sequence
from functools import cached_property

import bpy
import numpy as np

from ..common import Floats, stacked
from .gesture import Gesture
from .pointer import Pointer

#: Pixels within which a vertex attracts the mouse.
_REACH = 30
#: A vertex on an outline is missed by half of the rays near it, so a few are cast round the mouse.
_PROBES = [(x, y) for x in (0, -14, 14) for y in (0, -14, 14)]


def snap_targets(context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
    """Some of STEP, GRID, VERTEX and FACE, or none while snapping is off. Ctrl does the reverse."""
    tools = context.scene.tool_settings
    if event.ctrl == tools.use_snap:
        return set()
    chosen = {name.partition("_")[0] for name in tools.snap_elements}
    if "INCREMENT" in chosen:
        chosen.add("GRID" if getattr(tools, "use_snap_grid_absolute", False) else "STEP")
    return chosen & {"STEP", "GRID", "VERTEX", "FACE"} or {"STEP"}


def along(offset: Floats, axes: Sequence[Floats]) -> Floats:
    """The part of the offset that lies along the axes, or all of it if there are none."""
    return np.asarray(np.linalg.pinv(np.array(axes)) @ np.array(axes) @ offset) if len(axes) else offset


def rounded(value: float, step: float) -> float:
    return round(value / step) * step if step else value


def on_grid(offset: Floats, axes: Sequence[Floats], step: float, start: Floats) -> Floats:
    """The nearest offset along the axes that takes `start` to a whole number of steps from the origin."""
    rows = np.array(axes) if len(axes) else np.eye(3)
    amounts = [rounded((start + offset) @ axis, step) - start @ axis for axis in rows]
    return np.asarray(np.linalg.pinv(rows) @ amounts)


def vertex_near(gesture: Gesture, pointer: Pointer) -> Floats | None:
    hits = (gesture.cast(*pointer.ray(probe)) for probe in _PROBES)
    corners = [hit.corner for hit in hits if hit]
    nearest = min(corners, key=pointer.pixels_from, default=None)
    return nearest if nearest is not None and pointer.pixels_from(nearest) <= _REACH else None


class SnapBase:
    """The points of the selection, as it was at the grab, that Blender's Snap With may put on a target."""

    def __init__(self, context: bpy.types.Context, pivot: Floats) -> None:
        self._kind, self._pivot = context.scene.tool_settings.snap_target, pivot
        is_active = self._kind == "ACTIVE" and context.active_object
        objects = [context.active_object] if is_active else context.selected_objects
        self._matrices = {obj: obj.matrix_world.copy() for obj in objects}

    @cached_property
    def _points(self) -> Floats:
        """Most moves never snap, so the press does not wait for these."""
        if self._kind == "CENTER":
            return self._pivot[None]
        if self._kind != "CLOSEST":
            return np.asarray(stacked(self._matrices.values())[:, :3, 3].mean(axis=0, keepdims=True))
        shaped = [obj for obj in self._matrices if obj.dimensions.length] or self._matrices
        placed = zip(shaped, stacked(self._matrices[obj] for obj in shaped), strict=True)
        return np.vstack([np.array(obj.bound_box) @ at[:3, :3].T + at[:3, 3] for obj, at in placed])

    def offset_to(self, target: Floats) -> Floats:
        offsets = target - self._points
        return np.asarray(offsets[np.linalg.norm(offsets, axis=1).argmin()])
