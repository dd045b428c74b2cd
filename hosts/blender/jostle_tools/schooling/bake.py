"""Bakes a school to keyed objects, for a file that needs no add-on and for Blender's exporters."""

import bpy
import numpy as np
from bpy.props import BoolProperty

from ..common import Floats, frames_a_second, jostle
from . import bake_fish, bake_rig, bake_spray, handlers, misses, models
from .bake_rig import Bone, Clip, Keyer
from .create import SchoolOperator
from .simulation import simulation_of

#: Fish times frames. Each costs about 500 bytes of keys, or 1,500 if the fish bends.
MOST_KEYS = 5_000_000
#: The FBX exporter binds each skinned mesh to every bone of its rig, so a rig costs the square of its fish.
FISH_PER_RIG = 12
#: With more fish than this, Blender's glTF and FBX exporters take over ten seconds even for a few frames.
_MOST_FISH_TO_EXPORT_QUICKLY = 100


class _Bake:
    """The constructor plays the school, and changes nothing in the file."""

    def __init__(self, engine: jostle.School, frames: Floats, fps: float, has_splashes: bool) -> None:
        self._engine, self._frames, self._fps, self._has_splashes = engine, frames, fps, has_splashes
        self.fish = bake_fish.BakedFish(engine, frames / fps)
        self.spray = bake_spray.BakedSpray(engine, len(frames))
        for row, time in enumerate((frames / fps).tolist()):
            self.fish.record(row, time)
            if has_splashes:
                self.spray.record(time)

    def _rig_names(self, bend: bool, share_rigs: bool) -> tuple[dict[int, str], str]:
        """Returns the name of each fish's rig, and of the spray's.

        They sort early, since Blender's importers play the first clip, and can lose a later rig's skins.
        """
        ids = self.fish.ids
        if share_rigs and not (bend and len(ids) > FISH_PER_RIG):
            return dict.fromkeys(ids, "Baked Rig"), "Baked Rig"
        numbers = [k // FISH_PER_RIG for k in range(len(ids))] if share_rigs else ids
        return {id: f"Baked Rig {k}" for id, k in zip(ids, numbers, strict=True)}, "Baked Splash Rig"

    def write(
        self,
        context: bpy.types.Context,
        top: bpy.types.Collection,
        model: models.Fish,
        bend: bool,
        share_rigs: bool,
    ) -> None:
        """The fish go into `top`, and all else into collections inside that."""
        rig_names, spray_rig = self._rig_names(bend, share_rigs)
        bones: dict[str, list[Bone]] = {spray_rig: []}
        for id, name in rig_names.items() if bend or share_rigs else ():
            bones.setdefault(name, []).extend(bake_fish.bones_of(id, bend))
        bones[spray_rig] += self.spray.bones()
        rigs = bake_rig.new_rigs(context, _inside(top, "Rigs"), bones) if any(bones.values()) else {}
        clip = Clip(top.name, self._frames)
        keyers = {name: Keyer(rig, clip) for name, rig in rigs.items()}

        if bend:
            bake_fish.add_skin(model)
        for id, name in rig_names.items():
            context.window_manager.progress_update(id)
            obj = self.fish.new_object(id, model.mesh.copy() if bend else model.mesh)
            top.objects.link(obj)
            keyer = keyers.get(name) or Keyer(obj, clip)
            carrier = keyer.carrier(bake_fish.name_of(id)) if share_rigs else keyer.obj
            self.fish.move(id, keyer, carrier)
            if bend:
                self.fish.bend(id, obj, model.body, keyer)
            elif share_rigs:
                bake_rig.hang_from(obj, carrier)

        if self._has_splashes:
            splashes = _inside(top, "Splashes").objects
            splashes.link(bake_spray.splash_events(self._engine, self._frames, self._fps))
            for obj in self.spray.objects(keyers[spray_rig]) if spray_rig in keyers else ():
                splashes.link(obj)
        clip.finish()


def _inside(parent: bpy.types.Collection, name: str) -> bpy.types.Collection:
    parent.children.link(collection := bpy.data.collections.new(f"Baked {name}"))
    return collection


class BakeSchool(SchoolOperator):
    """Make keyed objects of the fish and their splashes over the scene's frames, and hide the school"""

    bl_idname, bl_label, bl_options = "jostle.bake_school", "Bake to Objects", {"REGISTER", "UNDO"}
    bend: BoolProperty(
        name="Bend Bodies", default=True, description="Give each fish its own mesh, with bones and shape keys"
    )
    share_rigs: BoolProperty(
        name="Share Rigs",
        default=False,
        description="Move the fish by the bones of a few armatures. Otherwise each fish's object moves "
        "with it",
    )

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        """The button shares rigs. A script must ask for that, since it may read each fish's matrix."""
        if not self.properties.is_property_set("share_rigs"):
            self.share_rigs = True
        return self.execute(context)

    def edit(self, school: bpy.types.Object, context: bpy.types.Context) -> None:
        scene, count = context.scene, school.jostle_school.count
        frames = np.arange(scene.frame_start, scene.frame_end + 1.0)
        if count * len(frames) > MOST_KEYS:
            raise ValueError(
                f"{count} fish over {len(frames)} frames is too much to bake; the limit is {MOST_KEYS:,}"
            )
        handlers.refresh(school, context)
        simulation = simulation_of(school)
        bake = _Bake(simulation.school, frames, frames_a_second(scene), school.jostle_school.splashes)
        warnings = simulation.notes + misses.between(simulation, scene.frame_start, scene.frame_end)
        bake_rig.remove_leftovers()
        model = models.read_fish(school, scene)
        name = f"{school.name} Baked"
        warnings += bake.spray.warnings() + [
            f'The earlier bake "{one.name}" still renders too; delete it if this one replaces it.'
            for one in scene.collection.children_recursive
            if one.name.startswith(name) and one.objects and not one.hide_render
        ]
        scene.collection.children.link(collection := bpy.data.collections.new(name))
        context.window_manager.progress_begin(0, count)
        bake.write(context, collection, model, self.bend, self.share_rigs)
        context.window_manager.progress_end()
        if not model.mesh.users:
            bpy.data.meshes.remove(model.mesh)
        school.hide_render = True
        if context.view_layer.objects.get(school.name) == school:
            school.hide_set(True)
        done = f'Baked {len(bake.fish.ids):,} fish into "{collection.name}", and hid the school'
        if len(bake.fish.ids) > _MOST_FISH_TO_EXPORT_QUICKLY:
            done += ". Exporting so many can take minutes; Save Settings lets the command line do it instead"
            if not (self.bend or self.share_rigs):
                done += ". For FBX, untick All Actions"
        self.report({"INFO"}, done)
        if warnings:
            self.report({"WARNING"}, " ".join(warnings))


CLASSES = (BakeSchool,)
