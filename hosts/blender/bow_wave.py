"""Builds a shot of flying fish that glide ahead of a boat, from nothing but numbers.

`./run blender bow-wave` opens it. Blender's own flags may follow, so `-b -o picture -f 94` renders a frame.
"""

import math

import addon_utils
import bpy
import numpy as np
from mathutils import Vector

LAST_FRAME, SHOWN_FRAME, FPS = 144, 94, 24
#: In metres, and metres a second along +X.
BOAT_LENGTH, BOAT_SPEED = 9, 4


def _material(name: str, colour: tuple[float, float, float], roughness: float) -> bpy.types.Material:
    material = bpy.data.materials.new(name)
    material.diffuse_color = (*colour, 1)
    if material.node_tree is None:
        material.use_nodes = True
    inputs = material.node_tree.nodes["Principled BSDF"].inputs
    inputs["Base Color"].default_value, inputs["Roughness"].default_value = (*colour, 1), roughness
    return material


def _add(name: str, data: bpy.types.ID | None) -> bpy.types.Object:
    obj = bpy.data.objects.new(name, data)
    bpy.context.collection.objects.link(obj)
    return obj


def _sail(obj: bpy.types.Object, start: tuple[float, float, float]) -> None:
    """Keys it to keep pace with the boat."""
    bpy.context.preferences.edit.keyframe_new_interpolation_type = "LINEAR"
    for frame in (1, LAST_FRAME):
        obj.location = Vector(start) + Vector((BOAT_SPEED * (frame - 1) / FPS, 0, 0))
        obj.keyframe_insert("location", frame=frame)


def _add_boat() -> bpy.types.Object:
    """The hull is lofted through sections from the stern to the stem, which is at the origin."""
    heights = np.array([0, 0.08, 0.2, 0.34, 0.44, 0.5, 0.7, 0.88, 1])
    sections = []
    for along in 1 - np.linspace(1, 0, 25) ** 1.5:
        keel, sheer, beam = -0.8 + 0.3 * along**8, 0.95 + 0.5 * along**3, 1.5 * (1 - along**3.5) + 0.03
        x = BOAT_LENGTH * (along - 1) + 1.2 * along**4 * (heights - 0.4)
        side = np.column_stack([x, beam * heights ** (0.3 + 0.6 * along**2), keel + (sheer - keel) * heights])
        sections.append(np.vstack([side, side[:0:-1] * (1, -1, 1)]))
    rows, ring = len(sections), len(sections[0])
    faces = [
        (row * ring + k, row * ring + (k + 1) % ring, (row + 1) * ring + (k + 1) % ring, (row + 1) * ring + k)
        for row in range(rows - 1)
        for k in range(ring)
    ]
    ends = [range(ring)[::-1], range((rows - 1) * ring, rows * ring)]
    mesh = bpy.data.meshes.new("Boat")
    mesh.from_pydata(np.vstack(sections).tolist(), [], faces + [list(end) for end in ends])
    for name, colour in (
        ("Red", (0.3, 0.03, 0.02)),
        ("White", (0.8, 0.8, 0.76)),
        ("Navy", (0.01, 0.03, 0.1)),
    ):
        mesh.materials.append(_material(name, colour, 0.3))
    strakes = [0, 0, 0, 0, 2, 1, 1, 2]
    paints = [*strakes, 1, *strakes[::-1]] * (rows - 1) + [1, 1]
    mesh.polygons.foreach_set("material_index", paints)
    mesh.polygons.foreach_set(
        "use_smooth", [k % ring != len(strakes) for k in range(len(faces))] + [False] * 2
    )
    boat = _add("Boat", mesh)
    _sail(boat, (0, 0, 0))
    return boat


def _ripple(material: bpy.types.Material) -> None:
    """Adds the waves that are too small for the Ocean modifier's mesh."""
    nodes, link = material.node_tree.nodes, material.node_tree.links.new
    place, noise, bump = (nodes.new(f"ShaderNode{kind}") for kind in ("NewGeometry", "TexNoise", "Bump"))
    noise.inputs["Scale"].default_value, noise.inputs["Detail"].default_value = 2.2, 2
    bump.inputs["Distance"].default_value = 0.09
    link(place.outputs["Position"], noise.inputs["Vector"])
    link(noise.outputs[0], bump.inputs["Height"])
    link(bump.outputs["Normal"], nodes["Principled BSDF"].inputs["Normal"])
    nodes["Principled BSDF"].inputs["IOR"].default_value = 1.33


def _add_sea() -> bpy.types.Object:
    water = _material("Sea", (0.002, 0.085, 0.11), 0.08)
    _ripple(water)
    bpy.ops.mesh.primitive_plane_add(size=4000, location=(0, 0, -0.45))
    bpy.context.object.name = "Horizon"
    bpy.context.object.data.materials.append(_material("Far Sea", (0.01, 0.08, 0.17), 0.7))
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=200, y_subdivisions=200, size=60, location=(22, 0, 0))
    sea = bpy.context.object
    sea.name = "Sea"
    sea.data.materials.append(water)
    sea.data.polygons.foreach_set("use_smooth", [True] * len(sea.data.polygons))
    ocean = sea.modifiers.new("Ocean", "OCEAN")
    ocean.geometry_mode, ocean.spatial_size, ocean.wind_velocity, ocean.wave_scale = "DISPLACE", 30, 4, 0.3
    ocean.resolution = ocean.viewport_resolution = 11
    for frame in (1, LAST_FRAME):
        ocean.time = 1 + frame / FPS
        ocean.keyframe_insert("time", frame=frame)
    return sea


def _add_school(boat: bpy.types.Object, sea: bpy.types.Object) -> None:
    bpy.ops.jostle.add_school()
    school = bpy.context.active_object
    settings = school.jostle_school
    bpy.data.objects.remove(settings.water)
    settings.count, settings.length = 300, 0.25
    school.location = (5, 0, -0.8)
    _sail(settings.locator, (12, 0, -0.8))
    settings.speed, settings.air_speed, settings.height = 14, 26, 2.8
    settings.glide, settings.leap_rate, settings.spacing, settings.size_variation = 1, 0.3, 1.8, 0.15
    settings.splash_size, settings.splash_amount = 1.3, 1.5
    settings.obstacles = bpy.data.collections.new("Obstacles")
    settings.obstacles.objects.link(boat)
    settings.water = sea


def _add_daylight(scene: bpy.types.Scene) -> None:
    sun = _add("Sun", bpy.data.lights.new("Sun", "SUN"))
    sun.data.energy, sun.data.color = 4.5, (1, 0.94, 0.84)
    sun.rotation_euler = (math.radians(58), 0, math.radians(40))
    scene.world = bpy.data.worlds.new("Sky")
    if scene.world.node_tree is None:
        scene.world.use_nodes = True
    nodes, link = scene.world.node_tree.nodes, scene.world.node_tree.links.new
    way, parts, ramp = (nodes.new(f"ShaderNode{kind}") for kind in ("TexCoord", "SeparateXYZ", "ValToRGB"))
    horizon, zenith = ramp.color_ramp.elements
    horizon.color, zenith.color, zenith.position = (0.72, 0.84, 0.95, 1), (0.16, 0.36, 0.8, 1), 0.3
    link(way.outputs["Generated"], parts.inputs[0])
    link(parts.outputs["Z"], ramp.inputs[0])
    link(ramp.outputs[0], nodes["Background"].inputs["Color"])


def _add_camera(scene: bpy.types.Scene) -> None:
    """It travels beside the school, and looks back at the bow."""
    scene.camera = camera = _add("Camera", bpy.data.cameras.new("Camera"))
    eye, target = Vector((8.5, -2.4, 0.6)), Vector((0, 3.5, -1.35))
    camera.rotation_euler = (target - eye).to_track_quat("-Z", "Y").to_euler()
    camera.data.lens, camera.data.clip_end = 26, 5000
    _sail(camera, eye[:])


def build() -> None:
    scene = bpy.context.scene
    bpy.context.preferences.view.show_splash = False
    bpy.context.preferences.use_preferences_save = False
    bpy.data.batch_remove(bpy.data.objects[:])
    scene.frame_end, scene.render.fps = LAST_FRAME, FPS
    _add_school(_add_boat(), _add_sea())
    _add_daylight(scene)
    _add_camera(scene)
    scene.render.engine, scene.view_settings.view_transform = "CYCLES", "Standard"
    scene.render.use_motion_blur, scene.render.motion_blur_shutter = True, 0.12
    scene.render.resolution_x, scene.render.resolution_y = 1280, 640
    scene.cycles.samples, scene.cycles.use_denoising = 64, False  # Debian's Blender has no denoiser
    scene.frame_set(SHOWN_FRAME)


if __name__ == "__main__":
    addon_utils.enable("jostle_tools", default_set=True)
    build()
