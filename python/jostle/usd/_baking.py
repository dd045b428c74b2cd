"""Bakes a school as point instancers. Every value at a frame depends on that frame alone."""

from __future__ import annotations

import numpy as np
from pxr import Sdf, Usd, UsdGeom, Vt

from .._arguments import Floats, Integers, Progress, going_on, integer, number
from .._direction import SCHOOL_MOTION
from .._engine import Cancelled
from .._fish_body import FishBody
from .._layout import Geometry
from .._layout.matrices import product
from .._school import School
from .._school_data import Frame
from .._spray import Rings
from ._looks import paint
from .stage.copies import define_mesh
from .stage.instances import HAS_FLOAT_ORIENTATIONS, orientations, vectors

#: Of the prims and attributes that a bake holds; it is stored in the root prim's custom data.
VERSION = 1
MAX_FRAMES = 100_000
#: Fish times frames. A bake is held in memory until it is saved.
MAX_SAMPLES = 20_000_000
FISH_COLOUR, FOAM_COLOUR = (0.96, 0.49, 0.15), (1.0, 1.0, 1.0)
RING_STEPS = 12
#: As rise over run.
_STEEPEST_WATER = 1.5


def check_size(count: int, first: int, last: int) -> None:
    if not 0 <= last - first < MAX_FRAMES:
        raise ValueError(f"the frames are {first} to {last}, but must ascend, and be {MAX_FRAMES:,} at most")
    if count * (last - first + 1) > MAX_SAMPLES:
        raise ValueError(
            f"{count:,} fish for {last - first + 1:,} frames is past the limit of {MAX_SAMPLES:,} samples; "
            "bake the shot in several ranges"
        )


def ring_meshes(up: Floats) -> list[Geometry]:
    """Of radius 1, from faint to strong: a ring fades by thinning."""
    side = np.cross(up, np.eye(3)[np.abs(up).argmin()])
    side /= np.linalg.norm(side)
    k = np.arange(32)
    circle = np.outer(np.cos(k * np.pi / 16), side) + np.outer(np.sin(k * np.pi / 16), np.cross(up, side))
    triangles = np.stack([k, (k + 1) % 32, k + 32, (k + 1) % 32, (k + 1) % 32 + 32, k + 32], 1).reshape(-1, 3)
    return [
        Geometry(np.vstack([circle, circle * (1 - width)]) + 0.03 * up, triangles)
        for width in 0.12 * np.linspace(0.1, 1, RING_STEPS) ** 2
    ]


def ring_steps(strengths: Floats) -> Integers:
    return np.rint(strengths * (RING_STEPS - 1)).astype(np.int64)


def ring_turns(school: School, rings: Rings, time: float, up: Floats) -> Floats:
    """Returns quaternions that lay flat rings on the water beneath their rims."""
    across = np.eye(3)[up == 0]
    arms = rings.radii[:, None, None] * np.vstack([across, -across])
    rims = school.surface((rings.positions[:, None] + arms).reshape(-1, 3), time).reshape(-1, 4, 3)
    rises = (rims - rings.positions[:, None]) @ up
    slopes = (rises[:, :2] - rises[:, 2:]) / np.maximum(2 * rings.radii[:, None], 1e-300)
    # Water that is steeper than this under a rim is the drop at the edge of a surface, and no wave.
    is_smooth = np.abs(rises).max(axis=1) <= _STEEPEST_WATER * rings.radii
    normals = up - (slopes * is_smooth[:, None]) @ across
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    turns = np.column_stack([np.cross(up, normals), 1 + normals @ up])
    return np.asarray(turns / np.linalg.norm(turns, axis=1, keepdims=True))


def _instancer(
    stage: Usd.Stage, path: Sdf.Path, meshes: list[Geometry] | None, colour: tuple[float, float, float]
) -> UsdGeom.PointInstancer:
    """With no meshes, its prototype is a ball."""
    instancer = UsdGeom.PointInstancer.Define(stage, path)
    scope = UsdGeom.Scope.Define(stage, path.AppendChild("Prototypes")).GetPath()
    shapes = [
        define_mesh(stage, scope.AppendChild(f"Shape{k:02}"), one) for k, one in enumerate(meshes or [])
    ]
    if not shapes:
        shapes = [UsdGeom.Sphere.Define(stage, scope.AppendChild("Drop"))]
        shapes[0].CreateExtentAttr([(-1, -1, -1), (1, 1, 1)])
    paint(stage, path.GetParentPath().AppendChild(f"{path.name}Look"), shapes, colour)
    for shape in shapes:
        instancer.CreatePrototypesRel().AddTarget(shape.GetPath())
    return instancer


def _place(
    instancer: UsdGeom.PointInstancer,
    time: int,
    ids: Integers,
    shapes: Integers,
    positions: Floats,
    sizes: Floats,
    radius: float = 1.01,
) -> None:
    """No prototype reaches further than `radius` from its origin."""
    instancer.CreateIdsAttr().Set(Vt.Int64Array.FromNumpy(ids), time)
    instancer.CreateProtoIndicesAttr().Set(Vt.IntArray.FromNumpy(shapes.astype(np.int32)), time)
    instancer.CreatePositionsAttr().Set(vectors(positions), time)
    instancer.CreateScalesAttr().Set(vectors(np.repeat(sizes[:, None], 3, axis=1)), time)
    reach = radius * sizes[:, None]
    box = [(positions - reach).min(axis=0), (positions + reach).max(axis=0)] if len(ids) else np.zeros((2, 3))
    instancer.CreateExtentAttr().Set(vectors(np.array(box)), time)


def _turn(instancer: UsdGeom.PointInstancer, time: int, quaternions: Floats) -> None:
    instancer.CreateOrientationsAttr().Set(orientations(quaternions, halves=True), time)
    if HAS_FLOAT_ORIENTATIONS:
        instancer.CreateOrientationsfAttr().Set(orientations(quaternions, halves=False), time)


def _fish(
    instancer: UsdGeom.PointInstancer, time: int, now: Frame, soon: Frame, seconds: float, radius: float
) -> None:
    """A hidden fish has no row, since many readers pass over `invisibleIds`. The others keep their ids."""
    shown = now.visible
    poses = now.poses[shown].astype(np.int64)
    _place(instancer, time, now.ids[shown], poses, now.positions[shown], now.lengths[shown], radius)
    instancer.CreateVelocitiesAttr().Set(vectors(now.velocities[shown]), time)
    _turn(instancer, time, now.orientations[shown])
    turn = product(soon.orientations[shown], now.orientations[shown] * (-1, -1, -1, 1))
    turn *= np.where(turn[:, 3:] < 0, -1, 1)
    sine = np.linalg.norm(turn[:, :3], axis=1, keepdims=True)
    degrees = np.degrees(2 * np.arctan2(sine, turn[:, 3:])) * turn[:, :3] / np.maximum(sine, 1e-300)
    instancer.CreateAngularVelocitiesAttr().Set(vectors(degrees / seconds), time)


def _spray(
    droplets: UsdGeom.PointInstancer,
    rings: UsdGeom.PointInstancer,
    time: int,
    school: School,
    seconds: float,
    up: Floats,
) -> None:
    spray = school.spray(seconds)
    drops, ripples = spray.droplets, spray.rings
    _place(droplets, time, drops.ids, np.zeros_like(drops.ids), drops.positions, drops.radii)
    droplets.CreateVelocitiesAttr().Set(vectors(drops.velocities), time)
    _place(rings, time, ripples.ids, ring_steps(ripples.strengths), ripples.positions, ripples.radii)
    _turn(rings, time, ring_turns(school, ripples, seconds, up))
    # With velocities, a renderer does not blend toward the next frame, whose rows are other rings.
    rings.CreateVelocitiesAttr().Set(vectors(np.zeros_like(ripples.positions)), time)
    strength = UsdGeom.PrimvarsAPI(rings).CreatePrimvar("strength", Sdf.ValueTypeNames.FloatArray, "vertex")
    strength.Set(Vt.FloatArray.FromNumpy(ripples.strengths.astype(np.float32)), time)


def bake_school(
    school: School,
    stage: Usd.Stage,
    first: int,
    last: int,
    *,
    path: str = "/School",
    body: FishBody | None = None,
    splashes: bool = True,
    progress: Progress | None = None,
) -> None:
    """Writes the point instancers `Fish`, `Droplets` and `Rings` beneath a new prim, in the edit target.

    A time code is that many frames, at the stage's time codes a second, from the school's time 0. Any
    range baked on its own matches the same frames of a longer bake. Cancelling leaves nothing behind.
    Hidden fish are left out.

    Args:
        school: Its up direction should be the stage's.
        stage: Where it goes.
        first: The first time code.
        last: The last, which is included.
        path: The new prim.
        body: The fish's mesh; by default `fish_mesh()`.
        splashes: Whether to write droplets and rings.
        progress: Hears the share done, and returns False to cancel.
    """
    first, last, hear = integer(first, "first"), integer(last, "last"), going_on(progress)
    if not path.startswith("/") or not Sdf.Path.IsValidPathString(path) or stage.GetPrimAtPath(path):
        raise ValueError(f"path is {path!r}, but must be the absolute path of a prim that is not there yet")
    rate, root = number(stage.GetTimeCodesPerSecond(), "the stage's time codes a second"), Sdf.Path(path)
    check_size(len(school.at(-1e9).ids), first, last)
    school.at(first / rate, progress and (lambda _: progress(0.0)))
    body = body or FishBody()
    up = np.eye(3)[2 if UsdGeom.GetStageUpAxis(stage) == "Z" else 1]
    try:
        prim = UsdGeom.Xform.Define(stage, root).GetPrim()
        prim.SetCustomDataByKey("jostle:version", VERSION)
        prim.SetCustomDataByKey("jostle:motion", SCHOOL_MOTION)
        poses = [Geometry(points, body.mesh.triangles.astype(np.int64)) for points in body.poses()]
        radius = max(float(np.linalg.norm(pose.points, axis=1).max()) for pose in poses)
        fish = _instancer(stage, root.AppendChild("Fish"), poses, FISH_COLOUR)
        if splashes:
            droplets = _instancer(stage, root.AppendChild("Droplets"), None, FOAM_COLOUR)
            rings = _instancer(stage, root.AppendChild("Rings"), ring_meshes(up), FOAM_COLOUR)
        for time in range(first, last + 1):
            now = school.at(time / rate)
            if splashes:
                _spray(droplets, rings, time, school, time / rate, up)
            _fish(fish, time, now, school.at((time + 0.5) / rate), 0.5 / rate, radius)
            if hear and not hear((time - first + 1) / (last - first + 1)):
                raise Cancelled("the bake was cancelled")
    except BaseException:
        stage.RemovePrim(root)
        raise
