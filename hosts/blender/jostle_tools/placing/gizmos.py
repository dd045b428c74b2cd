"""The handles of the three tools. Each starts the modal operator, confined to its axis or plane."""

from collections.abc import Iterable

import bpy
import numpy as np
from mathutils import Matrix

from ..common import active_tool
from .overlay import AXIS_COLOURS, Overlay
from .pointer import orientation_of
from .selection import pivot_of

#: Stands for the axis that points at the viewer.
VIEW = 3


class _Handles(bpy.types.GizmoGroup):
    bl_space_type, bl_region_type, bl_options = "VIEW_3D", "WINDOW", {"3D"}
    OPERATOR = ""
    ORIENTATION = ""

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        """Once a tool has been used, Blender offers its handles to each new viewport, whatever its tool."""
        return active_tool(context) == f"{cls.OPERATOR}_tool" and bool(context.selected_objects)

    def add(self, kind: str, axis: int, confined: Iterable[int], **looks: object) -> None:
        gizmo = self.gizmos.new(f"GIZMO_GT_{kind}_3d")
        gizmo.color = gizmo.color_highlight = (*AXIS_COLOURS, (1, 1, 1))[axis]
        gizmo.alpha, gizmo.alpha_highlight, gizmo.line_width = 0.7, 1, 2.5
        for name, value in looks.items():
            setattr(gizmo, name, value)
        call = gizmo.target_set_operator(self.OPERATOR)
        call.constraint_axis, call.release_confirm = [k in confined for k in range(3)], True
        call.orientation = self.ORIENTATION
        self.handles.append((kind, axis))

    def add_planes(self) -> None:
        for axis in range(3):
            offset = Matrix.Translation((0.55, 0.55, 0)) @ Matrix.Scale(0.08, 4)
            self.add("primitive", axis, {0, 1, 2} - {axis}, matrix_offset=offset, use_draw_offset_scale=True)

    def add_handles(self) -> None:
        raise NotImplementedError

    def setup(self, _context: bpy.types.Context) -> None:
        self.handles: list[tuple[str, int]] = []
        self.add_handles()

    def draw_prepare(self, context: bpy.types.Context) -> None:
        basis, matrix = orientation_of(context, self.ORIENTATION), np.eye(4)
        matrix[:3, 3] = pivot_of(context)
        view = np.array(context.region_data.view_matrix.inverted())
        to_eye = view[:3, 3] - matrix[:3, 3] if context.region_data.is_perspective else view[:3, 2]
        for gizmo, (kind, axis) in zip(self.gizmos, self.handles, strict=True):
            # A gizmo points along its own Z.
            matrix[:3, :3] = (
                orientation_of(context, "VIEW") if axis == VIEW else np.roll(basis, 2 - axis, axis=0)
            ).T
            gizmo.matrix_basis = Matrix(matrix)
            # A plane seen edge-on, or an arrow end-on, is no use and steals its neighbours' clicks.
            facing = abs(matrix[:3, 2] @ to_eye) / (np.linalg.norm(to_eye) or 1)
            useless = {"primitive": facing < 0.2, "arrow": facing > 0.98}.get(kind, False)
            # During a gesture the handles would cover the contacts.
            gizmo.hide = bool(useless or Overlay.is_shown) and not gizmo.is_modal


class MoveHandles(_Handles):
    bl_idname, bl_label, OPERATOR = "JOSTLE_GGT_move", "Jostle Move", "jostle.move"

    def add_handles(self) -> None:
        for axis in range(3):
            self.add("arrow", axis, [axis])
        self.add_planes()
        self.add("dial", VIEW, [], scale_basis=0.18, draw_options={"FILL_SELECT"}, select_bias=2)


class RotateHandles(_Handles):
    bl_idname, bl_label, OPERATOR = "JOSTLE_GGT_rotate", "Jostle Rotate", "jostle.rotate"

    def add_handles(self) -> None:
        for axis in range(3):
            self.add("dial", axis, [axis], draw_options={"CLIP"})
        self.add("dial", VIEW, [], scale_basis=1.2)


class ScaleHandles(_Handles):
    bl_idname, bl_label, OPERATOR = "JOSTLE_GGT_scale", "Jostle Scale", "jostle.scale"
    ORIENTATION = "LOCAL"  # along any other axes, scaling would shear

    def add_handles(self) -> None:
        for axis in range(3):
            self.add("arrow", axis, [axis], draw_style="BOX")
        self.add_planes()
        self.add("dial", VIEW, [], scale_basis=1.3)


CLASSES = (MoveHandles, RotateHandles, ScaleHandles)
