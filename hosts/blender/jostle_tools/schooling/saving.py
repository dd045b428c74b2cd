"""Save Settings, which writes a school as a file from which the command line bakes the same take."""

import contextlib
import tempfile
from pathlib import Path

import addon_utils
import bpy
from bpy.props import BoolProperty, StringProperty

from ..common import frames_a_second, in_object_mode, jostle
from . import bake_fish, handlers, models, stepping, unkeyed
from .create import SchoolOperator
from .simulation import simulation_of, with_leaders

_SUFFIX = ".toml"
_EXPORTER = "io_scene_gltf2"


def _export_fish(school: bpy.types.Object, context: bpy.types.Context, path: Path) -> None:
    """Writes the fish as the school shows it: straight, with its nose along +X and its back along +Y."""
    if not addon_utils.check(_EXPORTER)[1]:
        raise ValueError("the fish goes along as a .glb, so turn on Blender's glTF 2.0 add-on")
    body, mesh = models.read_fish(school, context.scene)
    with contextlib.ExitStack() as undo:
        undo.callback(bpy.data.meshes.remove, mesh)
        undo.enter_context(unkeyed.kept(context.view_layer))
        obj = bpy.data.objects.new("Fish", mesh)
        undo.callback(bpy.data.objects.remove, obj)
        bake_fish.add_morphs(obj, body)  # The command line knows the air shape and the cycle by their names.
        step = undo.enter_context(stepping.in_scratch_scene([obj], context.scene))
        scratch = step(context.scene.frame_current).scene.original
        # The exporter shows the scene that it exports, so the window must be given back its own. That
        # evaluates the artist's animation again, which would lose any change that has no key yet.
        if window := context.window:
            undo.callback(setattr, window, "view_layer", window.view_layer)
            undo.callback(setattr, window, "scene", window.scene)
        with context.temp_override(scene=scratch, view_layer=scratch.view_layers[0]):
            bpy.ops.export_scene.gltf(
                filepath=str(path),
                export_format="GLB",
                use_active_scene=True,
                export_yup=False,
                export_animations=False,
                export_current_frame=True,
                export_morph_normal=False,
            )


def _to_save(school: bpy.types.Object, context: bpy.types.Context, glb: Path) -> jostle.SchoolToSave:
    """`glb` is a place for its fish, unless that is the flying fish, which the command line has too."""
    own, shot = school.jostle_school, simulation_of(school).shot
    settings = {"splashes": own.splashes}
    if not (models.source_of(school) or own.cone):
        return jostle.SchoolToSave(shot, school.name, settings)
    _export_fish(school, context, glb)
    return jostle.SchoolToSave(shot, school.name, settings | {"fish_forward": (1, 0, 0)}, {"fish": glb})


class SaveSettings(SchoolOperator):
    """Save the school as a settings file, from which the jostle command bakes this very take"""

    bl_idname, bl_label, bl_options = "jostle.save_school_settings", "Save Settings", set[str]()

    filepath: StringProperty(subtype="FILE_PATH", options={"SKIP_SAVE"})
    check_existing: BoolProperty(default=True, options={"HIDDEN"})
    filter_glob: StringProperty(default=f"*{_SUFFIX}", options={"HIDDEN"})

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        if not super().poll(context):
            cls.poll_message_set("Select a school of fish first")
            return False
        return in_object_mode(context)

    def invoke(self, context: bpy.types.Context, _event: bpy.types.Event) -> set[str]:
        self.filepath = self.filepath or str(Path(bpy.data.filepath or "school").with_suffix(_SUFFIX))
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def check(self, _context: bpy.types.Context) -> bool:
        """Completes the name while the browser is open, so that Blender can warn of overwriting."""
        given = self.filepath
        self.filepath = bpy.path.ensure_ext(given, _SUFFIX) if bpy.path.basename(given) else given
        return bool(self.filepath != given)

    def edit(self, school: bpy.types.Object, context: bpy.types.Context) -> None:
        if not bpy.path.basename(self.filepath):
            raise ValueError("give the file a name")
        self.check(context)
        handlers.refresh(school, context)
        scene, schools = context.scene, with_leaders(school)[::-1]
        with tempfile.TemporaryDirectory() as folder:
            own, *others = (_to_save(one, context, Path(folder, f"{k}.glb")) for k, one in enumerate(schools))
            path, *beside = jostle.save_settings(
                bpy.path.abspath(self.filepath),
                own,
                frames=(scene.frame_start, scene.frame_end),
                fps=frames_a_second(scene),
                # Blender keeps it in single precision, whose last digits nobody typed.
                metres_per_unit=float(f"{scene.unit_settings.scale_length:.7g}"),
                others=others,
            )
        keep = f". Keep {', '.join(file.name for file in beside)} with it" if beside else ""
        self.report({"INFO"}, f"Saved {path}{keep}")
        if notes := simulation_of(school).notes_at(scene.frame_end):
            self.report({"WARNING"}, " ".join(notes))


def _in_export_menu(menu: bpy.types.Menu, _: bpy.types.Context) -> None:
    menu.layout.operator(SaveSettings.bl_idname, text="Jostle School Settings (.toml)")


CLASSES = (SaveSettings,)
MENU_ITEMS = (("TOPBAR_MT_file_export", _in_export_menu),)
