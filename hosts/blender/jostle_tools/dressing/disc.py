"""Draws the brush: a disc that lies on the ground under the mouse."""

import itertools
from collections.abc import Iterator

import bpy
import numpy as np
from mathutils import Vector

from ..common import Floats, active_tool
from ..placing.overlay import draw_lines
from ..placing.pointer import ray_at
from ..reader import is_wire, obstacle_test
from .marks import is_dressing
from .spots import MOST_HITS, Spot, pick

_COLOURS = {
    "STREW": (0.45, 1.0, 0.45),
    "POUR": (1.0, 1.0, 1.0),
    "ERASE": (1.0, 0.3, 0.25),
    "PUSH": (0.35, 0.75, 1.0),
}
_OUTLINE = (0.05, 0.05, 0.05)
_CORNERS = 40
_LATITUDES = np.radians([[85], [30], [-30], [-85]])
#: This tool always pours, whatever the mode of the brush is.
POUR_TOOL = "jostle.pour_tool"


class Held:
    """While an operator of the brush runs, it says where the disc is and which mode it shows."""

    mode = ""
    spot: Spot | None = None

    @classmethod
    def let_go(cls) -> None:
        cls.mode, cls.spot = "", None


def mode_of_tool(context: bpy.types.Context) -> str:
    return "POUR" if active_tool(context) == POUR_TOOL else str(context.scene.jostle.brush_mode)


def _hits(context: bpy.types.Context, x: int, y: int) -> Iterator[Spot]:
    """Between strokes there is no engine scene, and reading one at each redraw would be slow."""
    (origin, ray), is_obstacle = map(Vector, ray_at(context, x, y)), obstacle_test(context)
    for _ in range(MOST_HITS):
        hit, point, normal, _, obj, matrix = context.scene.ray_cast(context.view_layer.depsgraph, origin, ray)
        if not hit:
            return
        is_instance = matrix != obj.matrix_world
        if not is_wire(obj.evaluated_get(context.view_layer.depsgraph)) and (is_instance or is_obstacle(obj)):
            yield Spot(np.array(point), np.array(-normal if normal.dot(ray) > 0 else normal), obj)
        origin = point + ray * 1e-4 * max(point.length, context.region_data.view_distance)


def spot_under(context: bpy.types.Context, pixel: tuple[int, int], mode: str) -> Spot | None:
    return pick(_hits(context, *pixel), mode, context.scene.jostle.radius)


def rim(context: bpy.types.Context, spot: Spot, radius: float) -> Floats:
    """Points round the line where the brush's ball meets the ground. Past the ground's edge it lies flat."""
    points = spot.ring(radius, _CORNERS)
    ground = spot.object.evaluated_get(context.view_layer.depsgraph)
    if ground.type != "MESH" or is_dressing(spot.object) or not (radius and len(ground.data.polygons)):
        return points
    world, into = ground.matrix_world, ground.matrix_world.inverted_safe()
    # Each point is sought along a line of longitude on the ball, from near its top to near its bottom.
    arms = (points - spot.point)[:, None] * np.cos(_LATITUDES) + spot.normal * radius * np.sin(_LATITUDES)
    for k, line in enumerate((spot.point + arms).tolist()):
        for start, end in itertools.pairwise(into @ Vector(point) for point in line):
            chord = end - start
            hit, place, _, _ = ground.ray_cast(start, chord.normalized(), distance=chord.length)
            if hit:
                points[k] = world @ place
                break
    arms = points - spot.point
    return np.asarray(spot.point + arms * radius / np.linalg.norm(arms, axis=1, keepdims=True))


def _draw(context: bpy.types.Context, ends: Floats, colour: tuple[float, float, float], width: float) -> None:
    """Draws lines of the world in the window's pixels, with a dark edge so that they show on any ground."""
    matrix, region = np.array(context.region_data.perspective_matrix), context.region
    clip = (ends @ matrix[:, :3].T + matrix[:, 3]).reshape(-1, 2, 4)
    clip = clip[(clip[..., 3] > 0).all(axis=1)].reshape(-1, 4)
    if len(clip):
        pixels = (clip[:, :3] / clip[:, 3:] + 1) / 2 * (region.width, region.height, 0) + (
            region.x,
            region.y,
            0,
        )
        draw_lines(pixels, _OUTLINE, width + 2)
        draw_lines(pixels, colour, width)


def draw_cursor(context: bpy.types.Context, _tool: object, pixel: tuple[int, int]) -> None:
    """Blender may go on calling this after the add-on has been turned off."""
    settings = getattr(context.scene, "jostle", None)
    if settings is None or context.region_data is None or context.mode != "OBJECT":
        return
    mode = Held.mode or mode_of_tool(context)
    try:
        spot = Held.spot if Held.mode else spot_under(context, pixel, mode)
    except ValueError:  # the stroke will report it
        return
    if spot is None:
        return
    loop = np.roll(rim(context, spot, settings.radius).repeat(2, axis=0), 1, axis=0)
    stalk = [spot.point, spot.point + spot.normal * settings.radius / 4]
    _draw(context, np.vstack([loop, stalk]), _COLOURS[mode], 2)
    if mode in ("ERASE", "PUSH") and settings.strength < 1:
        _draw(context, spot.point + (loop - spot.point) * settings.strength, _COLOURS[mode], 1)
