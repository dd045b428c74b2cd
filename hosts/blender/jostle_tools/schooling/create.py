"""Adding a school, and the panel's small operators."""

import bmesh
import bpy

from ..common import ROLE, in_object_mode, jostle, reporting
from ..controls import property_of
from . import handlers, materials, proportions, takes
from .census import active_school
from .settings import CONTROLS, VERSION
from .simulation import simulation_of


def _water_mesh() -> bpy.types.Mesh:
    mesh, grid = bpy.data.meshes.new("Water"), bmesh.new()
    bmesh.ops.create_grid(grid, x_segments=96, y_segments=96, size=60)
    for face in grid.faces:
        face.smooth = True
    grid.to_mesh(mesh)
    grid.free()
    mesh.materials.append(materials.plain("Jostle Water", (0.02, 0.2, 0.35, 0.7), 0.1))
    return mesh


class AddSchool(bpy.types.Operator):
    """Add a school of leaping fish, a locator that leads it, and the water"""

    bl_idname, bl_label, bl_options = "jostle.add_school", "Fish School", {"REGISTER", "UNDO"}
    count: property_of(CONTROLS["count"], options={"SKIP_SAVE"})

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
            for obj, offset in (
                (school, proportions.START),
                (locator, proportions.LOCATOR),
                (water, (0, 0, 0)),
            ):
                obj.location = [a + b for a, b in zip(scene.cursor.location, offset, strict=True)]
                context.collection.objects.link(obj)
            school.lock_rotation = school.lock_scale = water.lock_rotation = (True,) * 3
            locator.empty_display_type, locator.show_in_front, locator.show_name = "SPHERE", True, True
            settings = school.jostle_school
            settings.version, settings.start_frame = VERSION, scene.frame_start
            settings.count = self.count
            settings.motion, settings.use_surface = jostle.SCHOOL_MOTION, True
            settings.locator, settings.water, settings.bodies = locator, water, "AUTO"
            school.data.materials.append(materials.flying_fish())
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
        return active_school(context) is not None

    def edit(self, school: bpy.types.Object, context: bpy.types.Context) -> None:
        raise NotImplementedError

    def execute(self, context: bpy.types.Context) -> set[str]:
        with reporting(self):
            self.edit(active_school(context), context)
            return {"FINISHED"}
        return {"CANCELLED"}


class RefreshSchool(SchoolOperator):
    """Sample the school's inputs again, as after a change to a texture or a cache that they use"""

    bl_idname, bl_label = "jostle.refresh_school", "Refresh"

    def edit(self, school: bpy.types.Object, context: bpy.types.Context) -> None:
        handlers.refresh(school, context, afresh=True)


class UseNewLook(SchoolOperator):
    """Bend the fish smoothly, open their wings, and make the spray objects. Bodies: Basic goes back"""

    bl_idname, bl_label = "jostle.use_new_look", "Use the New Look"

    def edit(self, school: bpy.types.Object, context: bpy.types.Context) -> None:
        if school.library:
            raise ValueError(f'"{school.name}" is linked; give it the new look in its own file')
        school.jostle_school.bodies = "AUTO"
        if not school.material_slots:
            school.data.materials.append(materials.flying_fish())
        handlers.refresh(school, context)


class ClearTake(SchoolOperator):
    """Forget the moves of the locator that were recorded during playback"""

    bl_idname, bl_label = "jostle.clear_take", "Clear Live Take"

    def edit(self, school: bpy.types.Object, context: bpy.types.Context) -> None:
        takes.clear(school)
        handlers.refresh(school, context)


class DismissNotice(SchoolOperator):
    """Put this notice away"""

    bl_idname, bl_label, bl_options = "jostle.dismiss_school_notice", "Dismiss", {"INTERNAL"}

    def edit(self, school: bpy.types.Object, context: bpy.types.Context) -> None:
        simulation_of(school).notice = ""


def _menu(menu: bpy.types.Menu, _: bpy.types.Context) -> None:
    menu.layout.operator(AddSchool.bl_idname, icon="MOD_OCEAN")


CLASSES = (AddSchool, RefreshSchool, UseNewLook, ClearTake, DismissNotice)
MENU_ITEMS = (("VIEW3D_MT_add", _menu),)
