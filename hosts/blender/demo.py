"""Builds the demo scene in a running Blender, with the add-on on: `./run blender` starts it this way."""

import importlib
import math
from typing import Any

import addon_utils
import bpy
from mathutils import Euler, Matrix

Y_UP_TO_Z_UP = Matrix.Rotation(math.pi / 2, 4, "X")
CRATE = (2.9, -1.4, 0)


def add(name: str, shape: Any, colour: tuple[float, ...], collection: bpy.types.Collection) -> Any:
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata(shape.points.tolist(), [], shape.triangles.tolist())
    mesh.transform(Y_UP_TO_Z_UP)
    mesh.materials.append(bpy.data.materials.new(name))
    mesh.materials[0].diffuse_color = (*(value**2 for value in colour), 1)
    obj = bpy.data.objects.new(name, mesh)
    collection.objects.link(obj)
    return obj


def _collection(name: str) -> bpy.types.Collection:
    collection = bpy.data.collections.new(name)
    bpy.context.scene.collection.children.link(collection)
    return collection


def add_room(addon: str) -> None:
    room = importlib.import_module(f"{addon}.jostle._demo.placing").furnish()
    for name, id in room.ids.items():
        obj = add(name.title(), room.scene.mesh(id), room.colours[id], bpy.context.collection)
        obj.matrix_world = Y_UP_TO_Z_UP @ Matrix(room.scene.matrix(id)) @ Y_UP_TO_Z_UP.transposed()
    bpy.data.meshes["Floor"].transform(Matrix.Scale(0.045, 4))
    bpy.data.objects["Floor"].hide_select = True  # so that a drag on it box selects


def _add_crate(addon: str) -> None:
    """The 3D cursor is left in it, and the fruit are the props, so that Pour at Cursor adds more."""
    shapes = importlib.import_module(f"{addon}.jostle._shapes")
    slats = [
        shapes.box(1.3, 0.14, 0.04).under(shapes.rotation((0, 1, 0), turn) @ shapes.translation(0, y, 0.63))
        for turn in (0, 90, 180, 270)
        for y in (0.12, 0.33, 0.54)
    ]
    posts = [
        shapes.box(0.08, 0.62, 0.08).under(shapes.translation(x, 0.31, z))
        for x in (-0.64, 0.64)
        for z in (-0.64, 0.64)
    ]
    bottom = shapes.box(1.26, 0.05, 1.26).under(shapes.translation(0, 0.025, 0))
    scene, fruit = bpy.context.scene, _collection("Fruit")
    crate = add("Crate", shapes.join(bottom, *slats, *posts), (0.72, 0.55, 0.36), bpy.context.collection)
    crate.location = scene.cursor.location = CRATE
    kinds = {
        "Apple": (shapes.rock(0.14, 14, 3), (0.85, 0.2, 0.17)),
        "Lemon": (shapes.ball(0.11, 14).under(shapes.scaling(1, 1.45, 1)), (0.98, 0.85, 0.2)),
        "Cucumber": (shapes.ball(0.075, 14).under(shapes.scaling(1, 3.6, 1)), (0.3, 0.62, 0.25)),
    }
    for k, (name, (shape, colour)) in enumerate(kinds.items()):
        obj = add(name, shape, colour, fruit)
        obj.location, obj.rotation_euler.x = (1.2 + 0.35 * k, -2.9, 0.5), math.pi / 2
        obj.data.polygons.foreach_set("use_smooth", [True] * len(obj.data.polygons))
        obj.select_set(True)
    bpy.ops.jostle.settle()
    bpy.ops.object.select_all(action="DESELECT")
    scene.jostle.props, scene.jostle.radius, scene.jostle.size_variation = fruit, 0.35, 0.15
    bpy.ops.jostle.scatter(count=45)


def build(addon: str) -> None:
    context = bpy.context
    context.preferences.view.show_splash = False
    context.preferences.addons[addon].preferences.take_over_keys = True
    context.preferences.use_preferences_save = False
    bpy.data.batch_remove([obj for obj in bpy.data.objects if obj.type == "MESH"])
    for obj in bpy.data.objects:  # the camera and the light
        obj.hide_set(True)
    add_room(addon)

    context.scene.cursor.location = -22, 20, -0.5
    bpy.ops.jostle.add_school()
    context.active_object.jostle_school.count = 120
    context.active_object.select_set(False)
    _add_crate(addon)
    context.scene.frame_set(90)
    chair = context.view_layer.objects.active = bpy.data.objects["Chair"]
    chair.select_set(True)

    window = context.window_manager.windows[0]
    area = next(area for area in window.screen.areas if area.type == "VIEW_3D")
    space = area.spaces.active
    space.region_3d.view_rotation = Euler((1.17, 0, 0.5)).to_quaternion()
    space.region_3d.view_location, space.region_3d.view_distance = (0.9, -0.3, 1.2), 11.5
    space.overlay.show_floor = space.overlay.show_axis_x = space.overlay.show_axis_y = False
    # Outlines would turn the thin rings on the water black.
    space.shading.show_object_outline, space.shading.show_shadows = False, True
    space.shading.background_type, space.shading.background_color = "VIEWPORT", (0.1, 0.25, 0.42)
    space.shading.type, space.shading.studio_light = "SOLID", "paint.sl"
    with context.temp_override(window=window, area=area):
        bpy.ops.wm.tool_set_by_id(name="jostle.place_tool")
        bpy.ops.ed.undo_push(message="Demo scene")


if __name__ == "__main__":
    addon_utils.enable("jostle_tools", default_set=True)
    build("jostle_tools")
