"""A school's droplets, rings, crowns and splash events, each of which is an object with a point for each."""

import math
from collections.abc import Callable
from typing import Any

import bpy
import numpy as np
from numpy.typing import NDArray

from ..common import ROLE, jostle
from ..instancing import add_instancer
from ..nodes import Builder, output
from . import bending, companions, joining, materials, points

_KINDS = ("droplets", "rings", "crowns")
#: A custom property of the object of a run of shapes, which says what they are. Schools share these objects.
_SHAPES = "jostle_spray_shapes"
_MATERIAL = "Jostle Material"
#: With Automatic bodies, the viewport shows the spray of at most this many fish.
_FISH_IN_VIEWPORT = 2_000
#: An event stays for this many seconds, which is about how long a fish takes to pass through the surface.
EVENT_LIFE = 0.2
#: An event's ball has this radius, in lengths of its fish.
EVENT_RADIUS = 0.25
#: Blender's whole numbers stay below this. The engine's ids do not.
ID_LIMIT = 2**31


def mesh_of(shapes: jostle.SprayShapes, index: int) -> bpy.types.Mesh:
    """Returns a new mesh of one of the shapes, with its material."""
    part = shapes.parts[index]
    mesh = joining.smooth_mesh(part.name, part.points, part.counts, part.corners, part.uvs)
    mesh.materials.append(materials.spray(shapes))
    return mesh


def _new_run(name: str, shapes: jostle.SprayShapes, first: int) -> bpy.types.Object:
    model = bpy.data.objects.new(f"{name} Faces", mesh_of(shapes, first))
    run = bpy.data.objects.new(f"{name} Points", bpy.data.meshes.new(f"{name} Points"))
    for obj in (model, run):
        obj[ROLE], obj.hide_render, obj.hide_viewport = companions.SPRAY_SHAPES, True, True
    steps = shapes.parts[first : first + shapes.steps]
    points.set_places(run.data, np.concatenate([part.points for part in steps]))
    run.modifiers.new("Jostle", "NODES").node_group = bending.new_tree(model)
    run[_SHAPES] = name
    return run


def _runs_of(kind: str) -> list[bpy.types.Object]:
    """Returns an object for each run of shapes, which gives them as instances.

    The shapes of a run have the same faces. So the file holds one mesh, and only points for the rest.
    """
    shapes = getattr(jostle.spray_shapes(), kind)
    made = {obj[_SHAPES]: obj for obj in bpy.data.objects if _SHAPES in obj and not obj.library}
    firsts = range(0, len(shapes.parts), shapes.steps)
    names = {f".Jostle {kind.title()} {first} to {first + shapes.steps - 1}": first for first in firsts}
    return [made.get(name) or _new_run(name, shapes, first) for name, first in names.items()]


def _new_pieces(school: bpy.types.Object, kind: str) -> bpy.types.Object:
    obj, shapes = companions.new(school, kind), getattr(jostle.spray_shapes(), kind)
    obj.data.materials.append(material := materials.spray(shapes))
    obj.visible_shadow = shapes.casts_shadow
    nodes = Builder(f"Jostle {kind.title()}")
    runs = [output(nodes.add("ObjectInfo", {"Object": run}), "Geometry") for run in _runs_of(kind)]
    inputs: dict[str | int, Any] = {0: nodes.join(runs), "Material": material}
    painted = nodes.add("SetMaterial", inputs, name=_MATERIAL, label="Follows the Material Slot")
    painted.mute = True  # It copies every shape at every frame, so it waits until it is needed.
    obj.modifiers.new("Jostle", "NODES").node_group = nodes.finish(
        add_instancer(nodes, painted, "FLOAT_VECTOR")
    )
    return obj


def add_balls(obj: bpy.types.Object, chosen: Callable[[Builder], bpy.types.Node] | None = None) -> None:
    """Gives an object of splash events a modifier, switched off, that makes a ball of each `chosen` point."""
    nodes = Builder("Jostle Splash Balls")
    ball, size = nodes.add("MeshIcoSphere", {"Subdivisions": 2}), nodes.attribute("size", "FLOAT")
    balls = nodes.add("InstanceOnPoints", {"Points": nodes.given[0], "Instance": ball, "Scale": size})
    nodes.feed(balls, "Selection", chosen(nodes) if chosen else True)
    modifier = obj.modifiers.new("Balls for a Fluid Flow", "NODES")
    modifier.node_group = nodes.finish(nodes.add("RealizeInstances", {0: balls}))
    modifier.show_viewport = modifier.show_render = False
    obj.display_type = "WIRE"


def _new_events(school: bpy.types.Object, role: str) -> bpy.types.Object:
    add_balls(obj := companions.new(school, role))
    return obj


def claim(school: bpy.types.Object) -> None:
    """Gives the school its own objects for the spray."""
    for kind in _KINDS:
        companions.claim(school, kind, _new_pieces)
    companions.claim(school, "splash_events", _new_events)


def follow_materials(school: bpy.types.Object) -> None:
    """Instances ignore the material slots of their object, which are where an artist would set one."""
    for obj in filter(None, (companions.of(school, kind) for kind in _KINDS)):
        for modifier in obj.modifiers if obj.material_slots and not obj.library else ():
            material = obj.material_slots[0].material
            if modifier.type == "NODES" and companions.set_input(modifier, _MATERIAL, "Material", material):
                modifier.node_group.nodes[_MATERIAL].mute = False


def thinning(school: bpy.types.Object, is_rendering: bool) -> int:
    """Returns n, where the droplets, rings and crowns of one fish in n are drawn."""
    settings = school.jostle_school
    return (
        1
        if is_rendering or settings.bodies != "AUTO"
        else max(math.ceil(settings.count / _FISH_IN_VIEWPORT), 1)
    )


def _held_shapes(now: Any, held: Any, steps: int, is_later: bool) -> NDArray[np.int32]:
    """Returns each piece's shape at the held time. One that is unborn or gone then has its first or last."""
    if held is now or steps == 1:
        return np.asarray(now.shapes)
    shapes: NDArray[np.int32] = now.shapes // steps * steps + (0 if is_later else steps - 1)
    _, here, there = np.intersect1d(now.ids, held.ids, assume_unique=True, return_indices=True)
    shapes[here] = held.shapes[there]
    return shapes


def _columns(engine: jostle.School, fish: jostle.Frame, moment: points.Moment) -> dict[str, points.Columns]:
    now = engine.spray(moment.time)
    held = now if moment.held_time == moment.time else engine.spray(moment.held_time)
    kinds: tuple[Any, ...] = now.droplets, now.rings, now.crowns
    columns = {
        kind: {
            "position": pieces.positions,
            "turn": pieces.orientations,
            "size": pieces.scales,
            "shape": _held_shapes(pieces, getattr(held, kind), shapes.steps, moment.frame > moment.held),
            "id": pieces.ids % ID_LIMIT,
            "fish": pieces.fish,
            "age": pieces.ages,
        }
        for kind, pieces, shapes in zip(_KINDS, kinds, jostle.spray_shapes(), strict=True)
    }
    columns["droplets"] |= {"velocity": now.droplets.velocities, "life": now.droplets.lives}
    columns["rings"]["strength"], columns["crowns"]["strength"] = now.rings.strengths, now.crowns.strengths
    events = engine.splashes(moment.time - EVENT_LIFE, moment.time)
    columns["splash_events"] = {
        "position": events.positions,
        "velocity": events.velocities,
        "size": EVENT_RADIUS * fish.lengths[events.ids],
        "id": 2 * events.ids + events.entering,
        "fish": events.ids,
        "age": moment.time - events.times,
        "entering": events.entering,
    }
    return columns


def write(
    school: bpy.types.Object, engine: jostle.School | None, fish: jostle.Frame, moment: points.Moment
) -> None:
    """With no `engine`, it leaves the objects empty."""
    columns = _columns(engine, fish, moment) if engine else {}
    every = thinning(school, moment.is_rendering)
    for kind in _KINDS if columns and every > 1 else ():
        columns[kind] = points.chosen(columns[kind], columns[kind]["fish"] % every == 0)
    for role in companions.SHOWN:
        if obj := companions.of(school, role):
            points.claim_mesh(obj)
            points.write(obj.data, school, columns.get(role, {"position": np.zeros((0, 3))}))
