"""Adding a school, and the panel's small operators."""

import bmesh
import bpy
from bpy.props import EnumProperty, IntProperty

from ..common import ROLE, in_object_mode, reporting
from . import handlers, prototypes, sampling
from .settings import VERSION


def _water_mesh() -> bpy.types.Mesh:
    mesh, grid = bpy.data.meshes.new("Water"), bmesh.new()
    bmesh.ops.create_grid(grid, x_segments=96, y_segments=96, size=60)
    for face in grid.faces:
        face.smooth = True
    grid.to_mesh(mesh)
    grid.free()
    mesh.materials.append(prototypes.material("Jostle Water", (0.02, 0.2, 0.35, 0.7), 0.1))
    return mesh


class AddSchool(bpy.types.Operator):
    """Add a school of leaping fish, a locator that leads it, and the water"""

    bl_idname, bl_label, bl_options = "jostle.add_school", "Fish School", {"REGISTER", "UNDO"}

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return in_object_mode(context)

    def execute(self, context: bpy.types.Context) -> set[str]:
        with reporting(self):
            scene, new = context.scene, bpy.data.objects.new
            school, locator, water = (
                new("Fish School", bpy.data.meshes.new("Fish School")),
                new("Fish Locator", None),
                new("Water", _water_mesh()),
            )
            school[ROLE], water[ROLE] = "school", "water"
            for obj, offset in ((school, (0, 0, -2)), (locator, (15, 0, 0)), (water, (0, 0, 0))):
                obj.location = [a + b for a, b in zip(scene.cursor.location, offset, strict=True)]
                context.collection.objects.link(obj)
            school.lock_rotation = school.lock_scale = water.lock_rotation = (True,) * 3
            locator.empty_display_type, locator.show_in_front, locator.show_name = "SPHERE", True, True
            settings = school.jostle_school
            settings.version, settings.start_frame = VERSION, scene.frame_start
            settings.locator, settings.water = locator, water
            # Renders from the window run the frame handlers on another thread.
            scene.render.use_lock_interface = True
            for obj in context.selected_objects:
                obj.select_set(False)
            school.select_set(True)
            context.view_layer.objects.active = school
            handlers.refresh(school, context)
            return {"FINISHED"}
        return {"CANCELLED"}


class SchoolOperator(bpy.types.Operator):
    """Acts on the active school."""

    bl_options = {"UNDO"}

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return handlers.active_school(context) is not None

    def edit(self, school: bpy.types.Object, context: bpy.types.Context) -> None:
        raise NotImplementedError

    def execute(self, context: bpy.types.Context) -> set[str]:
        with reporting(self):
            self.edit(handlers.active_school(context), context)
            return {"FINISHED"}
        return {"CANCELLED"}


class RefreshSchool(SchoolOperator):
    """Read the school's locators and obstacles again. Scripts need this for a constrained locator"""

    bl_idname, bl_label = "jostle.refresh_school", "Refresh"

    def edit(self, school: bpy.types.Object, context: bpy.types.Context) -> None:
        handlers.refresh(school, context)


class ClearTake(SchoolOperator):
    """Forget the moves of the locator that were recorded during playback"""

    bl_idname, bl_label = "jostle.clear_take", "Clear Recorded Take"

    def edit(self, school: bpy.types.Object, context: bpy.types.Context) -> None:
        sampling.forget(school, lambda name: name == "take")
        handlers.refresh(school, context)


class EditList(SchoolOperator):
    """Add or remove an entry"""

    bl_idname, bl_label = "jostle.edit_list", "Edit List"
    which: EnumProperty(items=[("repellers", "Repellers", ""), ("overrides", "Overrides", "")])
    remove: IntProperty(
        default=-1, description="The entry to remove; by default one is added", options={"SKIP_SAVE"}
    )

    def edit(self, school: bpy.types.Object, context: bpy.types.Context) -> None:
        entries = getattr(school.jostle_school, self.which)
        if self.remove < 0:
            entries.add()
        else:
            entries.remove(self.remove)
        handlers.refresh(school, context)


def _menu(menu: bpy.types.Menu, _: bpy.types.Context) -> None:
    menu.layout.operator(AddSchool.bl_idname, icon="MOD_OCEAN")


CLASSES = (AddSchool, RefreshSchool, ClearTake, EditList)
MENU_ITEMS = (("VIEW3D_MT_add", _menu),)
