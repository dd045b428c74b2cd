"""Builds the demo scene in a running Blender, with the add-on on: `./run blender` starts it this way."""

import importlib

import addon_utils
import bpy
from mathutils import Euler, Matrix

Y_UP_TO_Z_UP = Matrix.Rotation(1.5707963267948966, 4, "X")


def _add_room() -> None:
    room = importlib.import_module("jostle_tools.jostle._demo.placing").furnish()
    for name, id in room.ids.items():
        shape, mesh = room.scene.mesh(id), bpy.data.meshes.new(name.title())
        mesh.from_pydata(shape.points.tolist(), [], shape.triangles.tolist())
        mesh.transform(Y_UP_TO_Z_UP @ Matrix.Scale(0.04 if name == "floor" else 1, 4))
        mesh.materials.append(bpy.data.materials.new(name.title()))
        mesh.materials[0].diffuse_color = (*(value**2.2 for value in room.colours[id]), 1)
        obj = bpy.data.objects.new(name.title(), mesh)
        obj.matrix_world = Y_UP_TO_Z_UP @ Matrix(room.scene.matrix(id)) @ Y_UP_TO_Z_UP.transposed()
        bpy.context.collection.objects.link(obj)


def build() -> None:
    addon_utils.enable("jostle_tools", default_set=True)
    context = bpy.context
    context.preferences.view.show_splash = False
    context.preferences.addons["jostle_tools"].preferences.take_over_keys = True
    context.preferences.use_preferences_save = False
    bpy.data.batch_remove([obj for obj in bpy.data.objects if obj.type == "MESH"])
    _add_room()

    context.scene.cursor.location = -22, 20, -0.5
    bpy.ops.jostle.add_school()
    context.active_object.jostle_school.count = 120
    context.active_object.select_set(False)
    context.scene.cursor.location = 0, 0, 0
    context.scene.frame_set(90)
    chair = context.view_layer.objects.active = bpy.data.objects["Chair"]
    chair.select_set(True)

    window = context.window_manager.windows[0]
    area = next(area for area in window.screen.areas if area.type == "VIEW_3D")
    space = area.spaces.active
    space.region_3d.view_rotation = Euler((1.2, 0, 0.55)).to_quaternion()
    space.region_3d.view_location, space.region_3d.view_distance = (0, 0, 1.3), 13
    space.overlay.show_floor, space.shading.show_shadows = False, True
    with context.temp_override(window=window, area=area):
        bpy.ops.wm.tool_set_by_id(name="jostle.move_tool")
        bpy.ops.ed.undo_push(message="Demo scene")


if __name__ == "__main__":
    build()
