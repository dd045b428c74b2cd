"""What the mouse and keyboard ask for, read as Blender's G, R and S read them."""

import math
from collections.abc import Sequence

import bpy
import numpy as np
from bpy_extras import view3d_utils
from mathutils import Matrix, Vector, geometry

from ..common import Floats
from .channels import gimbal_axes


def orientation_of(context: bpy.types.Context, name: str = "") -> Floats:
    """Unit axes, as rows, for a transform orientation: by default the scene's."""
    slot, active = context.scene.transform_orientation_slots[0], context.active_object
    name = name or slot.type
    matrix = None
    if name == "GIMBAL" and active and len(active.rotation_mode) == 3:
        matrix = Matrix(gimbal_axes(active).T)
        matrix = active.parent.matrix_world.to_3x3() @ matrix if active.parent else matrix
    elif name in ("LOCAL", "NORMAL", "GIMBAL") and active:
        matrix = active.matrix_world
    elif name == "PARENT" and active and active.parent:
        matrix = active.parent.matrix_world
    elif name == "VIEW":
        matrix = context.region_data.view_matrix.transposed()
    elif name == "CURSOR":
        matrix = context.scene.cursor.matrix
    elif name != "GLOBAL" and slot.custom_orientation:
        matrix = slot.custom_orientation.matrix
    rows = np.eye(3) if matrix is None else np.array(matrix.to_3x3()).T
    lengths = np.linalg.norm(rows, axis=1, keepdims=True)
    return np.asarray(rows / lengths if lengths.all() else np.eye(3))


def press_of(event: bpy.types.Event) -> tuple[int, int]:
    """The pixel where a gesture began. A click-drag is recognised some pixels after its press."""
    if event.value == "CLICK_DRAG":
        return event.mouse_prev_press_x, event.mouse_prev_press_y
    return event.mouse_x, event.mouse_y


def ray_at(context: bpy.types.Context, x: float, y: float) -> tuple[Floats, Floats]:
    """The origin and the direction of the ray through a pixel of the window."""
    return _ray(context.region, context.region_data, context.space_data.clip_end, Vector((x, y)))


def _ray(
    region: bpy.types.Region, view: bpy.types.RegionView3D, clip_end: float, pixel: Vector
) -> tuple[Floats, Floats]:
    where = region, view, pixel - Vector((region.x, region.y))
    origin = view3d_utils.region_2d_to_origin_3d(*where, clamp=clip_end / 2)
    return np.array(origin), np.array(view3d_utils.region_2d_to_vector_3d(*where))


class Constraint:
    """X, Y and Z choose an axis, and with Shift a plane. Again gives the other orientation, then none."""

    def __init__(self, context: bpy.types.Context, chosen: tuple[bool, ...], orientation: str) -> None:
        first = orientation or context.scene.transform_orientation_slots[0].type
        self._names = (first, "LOCAL" if first == "GLOBAL" else "GLOBAL")
        self._bases = [orientation_of(context, name) for name in self._names]
        self.chosen, self._turn = chosen, 0

    def press(self, letter: str, plane: bool) -> None:
        chosen = tuple((other == letter) != plane for other in "XYZ")
        self._turn = self._turn + 1 if chosen == self.chosen else 0
        self.chosen, self._turn = (chosen, self._turn) if self._turn < 2 else ((False,) * 3, 0)

    def choose(self, axis: int, plane: bool) -> bool:
        """Keeps to this axis, or to the plane across it. Returns whether that is a change."""
        before, self.chosen = self.chosen, tuple((k == axis) != plane for k in range(3))
        return self.chosen != before

    @property
    def name(self) -> str:
        """Of the orientation."""
        return str(self._names[self._turn])

    @property
    def basis(self) -> Floats:
        return self._bases[self._turn]

    @property
    def axes(self) -> list[Floats]:
        """None, one or two."""
        return (
            [] if all(self.chosen) else [axis for axis, on in zip(self.basis, self.chosen, strict=True) if on]
        )

    def __str__(self) -> str:
        letters = "".join(letter for letter, on in zip("XYZ", self.chosen, strict=True) if on)
        return f" along {self.name.lower()} {letters}" if self.axes else ""


class TypedNumbers:
    """Digits, a point, minus to negate, Tab for the next axis, and Backspace."""

    def __init__(self) -> None:
        self._fields = [""]

    def take(self, event: bpy.types.Event) -> bool:
        text = self._fields[-1]
        if event.type == "TAB" and len(self._fields) < 3:
            self._fields.append("")
        elif event.type == "BACK_SPACE":
            self._fields = (
                [*self._fields[:-1], text[:-1]] if text or len(self._fields) == 1 else self._fields[:-1]
            )
        elif event.ascii == "-":
            self._fields[-1] = text[1:] if text.startswith("-") else "-" + text
        elif event.ascii.isdigit() or (event.ascii in (".", ",") and "." not in text):
            self._fields[-1] += event.ascii.replace(",", ".")
        else:
            return False
        return True

    @property
    def values(self) -> list[float]:
        return (
            [float(text) if text.strip("-.") else 0.0 for text in self._fields] if any(self._fields) else []
        )

    def __str__(self) -> str:
        return f"[{' | '.join(self._fields)}]"


class Pointer:
    """Follows the mouse from the press."""

    def __init__(self, context: bpy.types.Context, pivot: Floats, press: Sequence[float]) -> None:
        self._view, self._pivot = (context.region, context.region_data), Vector(pivot)
        self._start = Vector(press) - Vector((context.region.x, context.region.y))
        self._now, self._clip_end = self._start.copy(), context.space_data.clip_end
        #: Where the mouse really is, in the window.
        self.mouse = Vector(press)
        middle = Vector((context.region.width, context.region.height)) / 2
        self._centre = view3d_utils.location_3d_to_region_2d(*self._view, self._pivot, default=middle)
        self.toward_viewer = np.array(context.region_data.view_matrix[2][:3])
        self.angle = 0.0

    def follow(self, event: bpy.types.Event, slowly: bool = False) -> None:
        """With `slowly`, the amount changes a tenth as much."""
        mouse = Vector((event.mouse_x, event.mouse_y))
        before = self._now - self._centre
        self._now += (mouse - self.mouse) * (0.1 if slowly else 1)
        after, self.mouse = self._now - self._centre, mouse
        self.angle += math.atan2(before.cross(after), before.dot(after))

    def ray(self, aside: tuple[int, int] = (0, 0)) -> tuple[Floats, Floats]:
        """The origin and the direction of the ray through the mouse, or through a pixel beside it."""
        return _ray(*self._view, self._clip_end, self.mouse + Vector(aside))

    def pixels_from(self, point: Floats) -> float:
        """How far the mouse is from where a point of the world is drawn."""
        region, spot = self._view[0], view3d_utils.location_3d_to_region_2d(*self._view, Vector(point))
        return math.inf if spot is None else (spot + Vector((region.x, region.y)) - self.mouse).length

    def nearest_axis(self, basis: Floats) -> int | None:
        """The axis that is drawn most nearly along the mouse's travel, if it has travelled."""
        travel, reach = self._now - self._start, 0.01 * self._view[1].view_distance
        tips = (
            view3d_utils.location_3d_to_region_2d(*self._view, self._pivot + Vector(axis) * reach)
            for axis in basis
        )
        drawn = [(tip or self._centre) - self._centre for tip in tips]
        longest = max(line.length for line in drawn)
        # An axis that is seen end-on points nowhere.
        shares = [abs(line.normalized().dot(travel)) * (line.length > 0.05 * longest) for line in drawn]
        return int(np.argmax(shares)) if travel.length else None

    @property
    def factor(self) -> float:
        return float((self._now - self._centre).length / max((self._start - self._centre).length, 5))

    def roll(self) -> tuple[Floats, float]:
        """The axis and angle of a trackball."""
        travel, (right, up) = self._now - self._start, np.array(self._view[1].view_matrix)[:2, :3]
        return (travel.x * up - travel.y * right if travel.length else up), 0.01 * travel.length

    def offset(self, axes: list[Floats]) -> Floats:
        """So that the pivot follows the mouse along the axes, or across the view."""
        spot = self._centre + self._now - self._start
        flat = np.array(
            view3d_utils.region_2d_to_location_3d(*self._view, spot, self._pivot)
            - view3d_utils.region_2d_to_location_3d(*self._view, self._centre, self._pivot)
        )
        if not axes:
            return flat
        ray = view3d_utils.region_2d_to_vector_3d(*self._view, spot)
        first_ray = view3d_utils.region_2d_to_vector_3d(*self._view, self._centre)
        # An axis is read on the plane through it that best faces the view.
        normal = (
            Vector(axes[0])
            .cross(Vector(axes[1]) if len(axes) == 2 else first_ray.cross(Vector(axes[0])))
            .normalized()
        )
        facing = normal.dot(first_ray)
        if abs(facing) > 0.03 and normal.dot(ray) / facing > 0.03:  # neither edge-on nor past the horizon
            flat = np.array(geometry.intersect_line_plane(Vector(flat), Vector(flat) + ray, Vector(), normal))
        return np.asarray(np.linalg.pinv(np.array(axes)) @ np.array(axes) @ flat)
