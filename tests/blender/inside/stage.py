"""Small scenes for the cases. Z is up."""

import contextlib
import importlib
import io
import itertools
import os
import subprocess
import sys
from pathlib import Path

import bmesh
import bpy
import numpy as np
from mathutils import Matrix
from mathutils.bvhtree import BVHTree


def addon_name():
    return next(name for name in sys.modules if name.endswith("jostle_tools"))


def addon(module):
    return sys.modules[f"{addon_name()}.{module}"]


def scratch(name):
    return str(Path(os.environ["JOSTLE_SCRATCH"], name))


def shipped(kind):
    """The zip for this system, of the kind "extension" or "classic"."""
    return Path(os.environ["JOSTLE_ZIPS"], f"jostle-blender-{os.environ['JOSTLE_TARGET']}-{kind}.zip")


def install(archive):
    if archive.stem.endswith("extension"):
        bpy.ops.extensions.package_install_files(
            filepath=str(archive), repo="user_default", enable_on_install=True
        )
    else:
        bpy.ops.preferences.addon_install(filepath=str(archive))
        bpy.ops.preferences.addon_enable(module="jostle_tools")


def before_exit():
    """PyPI's build of 4.2 crashes as Python ends if any add-on was turned on, so it leaves at once."""
    if os.environ["JOSTLE_BLENDER"] == "bpy" and bpy.app.version < (4, 3):
        sys.stdout.flush()
        os._exit(0)


def in_another_blender(file, script):
    """Opens a file in a new process, and then runs the script there. The script must import `stage`."""
    if (blender := os.environ["JOSTLE_BLENDER"]) == "bpy":
        opening = f"import bpy; bpy.ops.wm.open_mainfile(filepath={file!r})"
        command = [sys.executable, "-c", f"{opening}\n{script}\nstage.before_exit()"]
    else:
        command = [
            blender,
            "-b",
            "--factory-startup",
            "--python-exit-code",
            "1",
            file,
            "--python-expr",
            script,
        ]
    subprocess.run(command, check=True)


def clear():
    bpy.data.batch_remove([*bpy.data.objects, *bpy.data.collections])
    scene = bpy.context.scene
    scene.property_unset("jostle")
    scene.property_unset("jostle_audit")
    scene.gravity = 0, 0, -9.81
    scene.tool_settings.transform_pivot_point = "MEDIAN_POINT"
    scene.tool_settings.use_snap, scene.tool_settings.snap_elements = False, {"INCREMENT"}
    scene.tool_settings.use_snap_align_rotation = False
    scene.tool_settings.use_snap_grid_absolute = False
    units = scene.unit_settings
    units.system, units.length_unit, units.scale_length = "METRIC", "METERS", 1
    units.system_rotation = "DEGREES"
    scene.tool_settings.use_keyframe_insert_auto = False
    scene.frame_end, scene.render.fps, scene.cursor.location = 250, 24, (0, 0, 0)
    bpy.context.window_manager.jostle_record = False
    scene.frame_set(1)


def add(name, data=None, location=(0, 0, 0), collection=None, **properties):
    obj = bpy.data.objects.new(name, data)
    (collection or bpy.context.scene.collection).objects.link(obj)
    for key, value in {"location": location, **properties}.items():
        setattr(obj, key, value)
    return obj


def box(name, location=(0, 0, 0), size=(1, 1, 1), **properties):
    mesh = bpy.data.meshes.new(name)
    corners = [np.multiply((x, y, z), size) / 2 for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)]
    mesh.from_pydata(
        corners, [], [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
    )
    return add(name, mesh, location, **properties)


def ball(name, location, radius=0.5, subdivisions=2):
    mesh, shape = bpy.data.meshes.new(name), bmesh.new()
    bmesh.ops.create_icosphere(shape, subdivisions=subdivisions, radius=radius)
    shape.to_mesh(mesh)
    return add(name, mesh, location)


def shaped(name, shape, location=(0, 0, 0), **properties):
    """From one of the project's own shapes, which have Y up."""
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata((shape.points[:, (0, 2, 1)] * (1, -1, 1)).tolist(), [], shape.triangles.tolist())
    return add(name, mesh, location, **properties)


def shapes():
    return importlib.import_module(f"{addon_name()}.jostle._shapes")


def names(objects=None):
    return sorted(obj.name for obj in (bpy.context.scene.objects if objects is None else objects))


def state():
    """Every object's place, and whether it is selected."""
    bpy.context.view_layer.update()
    return {
        obj.name: (np.array(obj.matrix_world).tolist(), obj.select_get()) for obj in bpy.context.scene.objects
    }


def collection(name):
    made = bpy.data.collections.new(name)
    bpy.context.scene.collection.children.link(made)
    return made


def floor(height=0.0):
    return box("Floor", (0, 0, height - 0.5), (40, 40, 1))


def adopt(child, parent):
    """Parents it without moving it."""
    bpy.context.view_layer.update()
    child.parent, child.matrix_parent_inverse = parent, Matrix(parent.matrix_world).inverted()


def select(*objects):
    bpy.context.view_layer.update()
    for obj in bpy.context.view_layer.objects:
        obj.select_set(obj in objects)
    bpy.context.view_layer.objects.active = objects[0]


def position(name):
    bpy.context.view_layer.update()
    return np.array(bpy.data.objects[name].matrix_world.translation)


def assert_at(name, *expected, within=1e-3):
    np.testing.assert_allclose(position(name), expected, rtol=0, atol=within)


def corners(obj):
    bpy.context.view_layer.update()
    return np.array([obj.matrix_world @ vertex.co for vertex in obj.data.vertices])


def crossings(shrink=0.0):
    """The names of the pairs of meshes that cross, as Blender's own trees see it.

    Those trees count faces that lie exactly on one another, unless each mesh is shrunk by some share first.
    """

    def shrunk(points):
        return (points + shrink * (points.mean(axis=0) - points)).tolist()

    trees = {
        obj.name: BVHTree.FromPolygons(shrunk(corners(obj)), [face.vertices for face in obj.data.polygons])
        for obj in bpy.context.scene.objects
        if obj.type == "MESH"
    }
    return [(a, b) for a, b in itertools.combinations(sorted(trees), 2) if trees[a].overlap(trees[b])]


def poured():
    return [obj for obj in bpy.context.scene.objects if obj.users_collection[0].name == "Poured"]


def said(call):
    """The reports of an operator that succeeds."""
    with contextlib.redirect_stdout(io.StringIO()) as text:
        assert call() == {"FINISHED"}
    return text.getvalue()


def refusal(call):
    """The report of an operator that must fail."""
    try:
        call()
    except RuntimeError as error:
        return str(error)
    raise AssertionError("it was not refused")


def add_school(count=40, bodies="AUTO"):
    bpy.ops.jostle.add_school(count=count)
    school = bpy.context.active_object
    school.jostle_school.bodies = bodies
    bpy.ops.jostle.refresh_school()
    return school


def fish(name="Fish School", depsgraph=None):
    """The world matrices of the instances that Blender really makes, by id."""
    count = bpy.data.objects[name].jostle_school.count
    instances = (depsgraph or bpy.context.evaluated_depsgraph_get()).object_instances
    found = [np.array(i.matrix_world) for i in instances if i.is_instance and i.parent.name == name]
    return np.array(found[:count])
