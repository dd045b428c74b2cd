"""Each sampler looks at one input in an evaluated scene, frame after frame, and ends with plain arrays."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import bpy
import numpy as np
from mathutils import Matrix, Vector, geometry
from numpy.typing import ArrayLike, NDArray

from ..common import Floats, jostle
from ..meshes import geometry_shown
from . import curves

Arrays: TypeAlias = dict[str, NDArray[Any]]


def keys_of(frames: ArrayLike, values: ArrayLike) -> Arrays:
    """Leaves out the middle of each hold, and all but the first key of what never changes."""
    frames, values = np.asarray(frames, float), np.asarray(values)
    rows = values.reshape(len(frames), -1)
    changes = (rows[1:] != rows[:-1]).any(axis=1)
    kept = np.r_[True, changes] | np.r_[changes, False]
    return {"frames": frames[kept], "values": values if kept.all() else values[kept]}


def matrix_keys(frames: ArrayLike, matrices: Sequence[Matrix]) -> Arrays:
    rows = [row[:] for matrix in matrices for row in matrix]
    return keys_of(frames, np.array(rows, np.float32).reshape(-1, 4, 4))


class Sampler:
    """At each of its frames, `see` is called once."""

    def __init__(self, obj: bpy.types.Object, frames: Floats) -> None:
        self.obj, self.frames = obj, frames
        self.seen: list[Any] = []

    def see(self, depsgraph: bpy.types.Depsgraph, frame: float) -> None:
        raise NotImplementedError

    def finish(self, scene: bpy.types.Scene) -> Arrays:
        raise NotImplementedError


class MatrixSampler(Sampler):
    def see(self, depsgraph: bpy.types.Depsgraph, frame: float) -> None:
        self.seen.append(self.obj.evaluated_get(depsgraph).matrix_world.copy())

    def finish(self, scene: bpy.types.Scene) -> Arrays:
        return matrix_keys(self.frames, self.seen)


class PropertySampler(Sampler):
    def __init__(self, obj: bpy.types.Object, frames: Floats, path: str) -> None:
        super().__init__(obj, frames)
        self._path = path

    def see(self, depsgraph: bpy.types.Depsgraph, frame: float) -> None:
        self.seen.append(curves.number_of(self.obj.evaluated_get(depsgraph), self._path))

    def finish(self, scene: bpy.types.Scene) -> Arrays:
        return keys_of(self.frames, np.array(self.seen, float))


def is_nurbs(curve: bpy.types.Curve) -> bool:
    return bool(curve.splines and curve.splines[0].type == "NURBS")


def _nurbs_points(curve: bpy.types.Curve) -> list[Vector]:
    """A NURBS does not pass through its control points, and Blender gives its line only as a mesh."""
    line = curve.original.copy()
    obj = bpy.data.objects.new("Jostle Path", line)
    try:
        line.dimensions, line.bevel_mode = "3D", "ROUND"
        line.bevel_depth = line.extrude = line.offset = 0
        for spline in line.splines[1:]:
            line.splines.remove(spline)
        for point, shown in zip(line.splines[0].points, curve.splines[0].points, strict=True):
            point.co = shown.co
        return [vertex.co.copy() for vertex in obj.to_mesh().vertices]
    finally:
        bpy.data.batch_remove([obj, line])


def path_of(curve: bpy.types.Curve, matrix: Matrix) -> Arrays:
    """Returns the points along the first spline, in the world, and whether it is a loop."""
    if not curve.splines:
        return {"points": np.zeros((0, 3)), "closed": np.array(False)}
    spline = curve.splines[0]
    knots = list(spline.bezier_points)
    spans = zip(knots, knots[1:] + knots[:1] * spline.use_cyclic_u, strict=False)
    points = [
        p
        for a, b in spans
        for p in geometry.interpolate_bezier(a.co, a.handle_right, b.handle_left, b.co, 13)
    ]
    points += _nurbs_points(curve) if is_nurbs(curve) else [point.co.xyz for point in spline.points]
    placed = np.array([matrix @ point for point in points]).reshape(-1, 3)
    return {"points": placed, "closed": np.array(spline.use_cyclic_u)}


class PathSampler(Sampler):
    def see(self, depsgraph: bpy.types.Depsgraph, frame: float) -> None:
        evaluated = self.obj.evaluated_get(depsgraph)
        self._path = path_of(evaluated.data, evaluated.matrix_world)

    def finish(self, scene: bpy.types.Scene) -> Arrays:
        return self._path


class SurfaceSampler(Sampler):
    """The points are kept as offsets from `origin`, so that single precision does far from the world's."""

    def see(self, depsgraph: bpy.types.Depsgraph, frame: float) -> None:
        evaluated = self.obj.evaluated_get(depsgraph)
        matrix = np.array(evaluated.matrix_world)
        points, triangles = geometry_shown(evaluated, with_triangles=not self.seen)
        if not self.seen:
            self._begin(points, triangles, matrix[:3, 3])
        elif len(points) != self._points.shape[1]:
            raise ValueError(
                f"has {self._points.shape[1]:,} points on frame {self.frames[0]:.0f} but {len(points):,} on "
                f"frame {frame:.0f}; water must keep the same points"
            )
        self._points[len(self.seen)] = points @ matrix[:3, :3].T + (matrix[:3, 3] - self._origin)
        self.seen.append(frame)

    def _begin(self, points: NDArray[Any], triangles: NDArray[Any], origin: Floats) -> None:
        if not len(triangles):
            raise ValueError("has no faces to be the water; if it is made of instances, realize them")
        try:
            jostle.WaterSurface.check_size(len(self.frames), len(points))
        except ValueError as error:
            raise ValueError(
                f"is too much water to sample, as {error}. A longer Frame Step takes fewer frames"
            ) from None
        self._points = np.empty((len(self.frames), len(points), 3), np.float32)
        self._triangles, self._origin = triangles, origin

    def finish(self, scene: bpy.types.Scene) -> Arrays:
        return keys_of(self.frames, self._points) | {"triangles": self._triangles, "origin": self._origin}
