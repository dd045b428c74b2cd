"""Bakes a school to keyed objects, for a file that needs no add-on."""

import bpy
import numpy as np
from bpy.props import BoolProperty
from numpy.typing import ArrayLike

from ..common import Floats, fcurves, frames_a_second
from . import handlers, misses, models
from .create import SchoolOperator
from .simulation import simulation_of

#: Fish times frames. Each costs about 600 bytes of keys.
MOST_KEYS = 5_000_000
_CONSTANT, _LINEAR = 0, 1


def _key(owner: bpy.types.ID, path: str, frames: Floats, values: ArrayLike, interpolation: int) -> None:
    owner.keyframe_insert(path, frame=frames[0])  # which makes the curves in any version's way
    columns = np.reshape(values, (len(frames), -1))
    for curve in fcurves(owner):
        if curve.data_path == path:
            keys = curve.keyframe_points
            keys.add(len(frames) - 1)
            keys.foreach_set(
                "co", np.column_stack([frames, columns[:, curve.array_index]]).astype(np.float32).ravel()
            )
            keys.foreach_set("interpolation", [interpolation] * len(frames))
            curve.update()


def _add_poses(obj: bpy.types.Object, poses: Floats) -> Floats:
    """As absolute shape keys. Returns the evaluation time that shows each."""
    for points in poses:
        key = obj.shape_key_add(from_mix=False)
        key.data.foreach_set("co", points.astype(np.float32).ravel())
        key.interpolation = "KEY_LINEAR"
    obj.data.shape_keys.use_relative = False
    return np.array([key.frame for key in obj.data.shape_keys.key_blocks])


class BakeSchool(SchoolOperator):
    """Make a keyed object for each fish over the scene's frames, without splashes, and hide the school"""

    bl_idname, bl_label, bl_options = "jostle.bake_school", "Bake to Objects", {"REGISTER", "UNDO"}
    bend: BoolProperty(
        name="Bend Bodies", default=True, description="Give each fish its own mesh, with shape keys"
    )

    def edit(self, school: bpy.types.Object, context: bpy.types.Context) -> None:
        scene, count = context.scene, school.jostle_school.count
        frames = np.arange(scene.frame_start, scene.frame_end + 1.0)
        if count * len(frames) > MOST_KEYS:
            raise ValueError(
                f"{count} fish over {len(frames)} frames is too much to bake; the limit is {MOST_KEYS:,}"
            )
        handlers.refresh(school, context)
        simulation, fps = simulation_of(school), frames_a_second(scene)
        shown = np.flatnonzero(simulation.school.at(frames[0] / fps).visible).tolist()
        states = (simulation.school.at(frame / fps) for frame in frames)
        rows = np.array(
            [
                np.column_stack([s.positions, np.roll(s.orientations, 1, axis=1), s.poses, s.lengths])
                for s in states
            ]
        )
        warnings = simulation.notes + misses.between(simulation, scene.frame_start, scene.frame_end)
        body, mesh = models.read_fish(school, scene)
        poses = body.poses()
        name = f"{school.name} Baked"
        warnings += [
            f'The earlier bake "{one.name}" still renders too; delete it if this one replaces it.'
            for one in scene.collection.children_recursive
            if one.name.startswith(name) and one.objects and not one.hide_render
        ]
        collection = bpy.data.collections.new(name)
        context.window_manager.progress_begin(0, count)
        for id in shown:
            context.window_manager.progress_update(id)
            fish = bpy.data.objects.new(f"Fish {id}", mesh.copy() if self.bend else mesh)
            collection.objects.link(fish)
            fish.rotation_mode, fish.scale = "QUATERNION", (rows[0, id, 8],) * 3
            _key(fish, "location", frames, rows[:, id, :3], _LINEAR)
            _key(fish, "rotation_quaternion", frames, rows[:, id, 3:7], _LINEAR)
            if self.bend:
                times = _add_poses(fish, poses)
                _key(fish.data.shape_keys, "eval_time", frames, times[rows[:, id, 7].astype(int)], _CONSTANT)
        context.window_manager.progress_end()
        if not mesh.users:
            bpy.data.meshes.remove(mesh)
        scene.collection.children.link(collection)
        school.hide_render = True
        if context.view_layer.objects.get(school.name) == school:
            school.hide_set(True)
        self.report({"INFO"}, f'Baked {len(shown):,} fish into "{collection.name}", and hid the school')
        if warnings:
            self.report({"WARNING"}, " ".join(warnings))


CLASSES = (BakeSchool,)
