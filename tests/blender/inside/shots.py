"""Tools for the cases about schools."""

import contextlib

import bpy
import numpy as np
from stage import add, add_school, addon, box, collection, fish, scratch


def at(frame, name="Fish School", subframe=0.0):
    bpy.context.scene.frame_set(frame, subframe=subframe)
    return fish(name)


def key(owner, path, *frames_and_values):
    for frame, value in frames_and_values:
        setattr(owner, path, value)
        owner.keyframe_insert(path, frame=frame)
    bpy.context.view_layer.update()


def reopen():
    bpy.ops.wm.save_as_mainfile(filepath=scratch("school.blend"))
    bpy.ops.wm.open_mainfile(filepath=scratch("school.blend"))


def short_school(count=20):
    """Fewer frames are quicker to sample."""
    bpy.context.scene.frame_end = 100
    return add_school(count)


def simulation(name="Fish School"):
    return addon("schooling.simulation").simulation_of(bpy.data.objects[name])


def messages(name="Fish School"):
    """What the panel says, once it has finished looking for misses."""
    said = addon("schooling.panel").messages
    said(bpy.data.objects[name], bpy.context.scene)
    while addon("schooling.misses")._search():
        pass
    return " ".join(text for text, _ in said(bpy.data.objects[name], bpy.context.scene))


@contextlib.contextmanager
def sampled():
    """Lists the names of the objects that are sampled by stepping through frames during the block."""
    readings, names = addon("schooling.readings"), []
    sample = readings.sample

    def watched(requests, scene):
        names.extend(one.sampler.obj.name for one in requests)
        return sample(requests, scene)

    readings.sample = watched
    try:
        yield names
    finally:
        readings.sample = sample


def obstacles_of(school):
    school.jostle_school.obstacles = collection("Rocks")
    return school.jostle_school.obstacles


def boat(school):
    """It crosses the way of a new school's fish."""
    hull = box("Boat", size=(2, 5, 5), collection=obstacles_of(school))
    key(hull, "location", (1, (12, -14, -2)), (100, (12, 14, -2)))
    return hull


def ocean(school, resolution=4):
    water = school.jostle_school.water = box("Sea")
    waves = water.modifiers.new("Ocean", "OCEAN")
    waves.viewport_resolution = waves.resolution = resolution
    waves.spatial_size, waves.wave_scale, waves.choppiness = 100, 2, 0.5
    key(waves, "time", (1, 1), (250, 11))
    return water


def rigged_shark(into):
    """Its spine carries it along Y, and its tail beats."""
    rig, shark = add("Rig", bpy.data.armatures.new("Rig")), box("Shark", size=(1, 6, 1), collection=into)
    bpy.context.view_layer.objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")
    spine, tail = rig.data.edit_bones.new("Spine"), rig.data.edit_bones.new("Tail")
    spine.tail, tail.tail, tail.parent = (0, 3, 0), (0, -3, 0), spine
    bpy.ops.object.mode_set(mode="OBJECT")
    for name, side in ("Spine", 1), ("Tail", -1):
        ends = [vertex.index for vertex in shark.data.vertices if np.sign(vertex.co.y) == side]
        shark.vertex_groups.new(name=name).add(ends, 1, "REPLACE")
    shark.modifiers.new("Armature", "ARMATURE").object = shark.parent = rig
    rig.location = 12, -14, -2
    rig.pose.bones["Tail"].rotation_mode = "XYZ"
    key(rig.pose.bones["Tail"], "rotation_euler", (1, (0, 0, 0.7)), (100, (0, 0, -0.7)))
    key(rig.pose.bones["Spine"], "location", (1, (0, 0, 0)), (100, (0, 28, 0)))
    bpy.context.view_layer.objects.active = bpy.data.objects["Fish School"]
    return shark
