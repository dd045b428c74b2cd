"""The operators that add a director's notes to a school: the entries of its lists, and picking a fish."""

import bpy
import numpy as np
from bpy.props import EnumProperty, IntProperty

from ..common import frames_a_second, reporting
from . import handlers, labels
from .census import active_school
from .create import SchoolOperator
from .simulation import simulation_of

_SCHOOL_LISTS = ("repellers", "overrides", "bursts", "yields_to", "mesh_changes")
_FISH_LISTS = ("cues", "marks")
#: A new repeller reaches this many body lengths.
_REPELLER_REACH = 5
#: A click picks a fish whose middle is within this many pixels.
_PICK_REACH = 40


def _new_mark(school: bpy.types.Object, fish: int, scene: bpy.types.Scene) -> bpy.types.Object:
    """Returns an empty at the place where the fish is now."""
    places = simulation_of(school).school.at(scene.frame_current / frames_a_second(scene)).positions
    if fish >= len(places):
        raise ValueError(f"there is no fish {fish} among {len(places)}")
    mark = bpy.data.objects.new(f"Fish {fish} Mark", None)
    mark.location, mark.empty_display_size = places[fish], school.jostle_school.length
    mark.show_in_front = mark.show_name = True
    bpy.context.collection.objects.link(mark)
    return mark


class EditList(SchoolOperator):
    """Add or remove an entry"""

    bl_idname, bl_label = "jostle.edit_list", "Edit List"
    which: EnumProperty(
        items=[(name, name.replace("_", " ").title(), "") for name in _SCHOOL_LISTS + _FISH_LISTS]
    )
    override: IntProperty(
        min=0, description="The override whose cues or marks are meant", options={"SKIP_SAVE"}
    )
    remove: IntProperty(
        default=-1, description="The entry to remove; by default one is added", options={"SKIP_SAVE"}
    )

    def edit(self, school: bpy.types.Object, context: bpy.types.Context) -> None:
        owner = settings = school.jostle_school
        if self.which in _FISH_LISTS:
            if self.override >= len(settings.overrides):
                raise ValueError(f"there is no override {self.override} among {len(settings.overrides)}")
            owner = settings.overrides[self.override]
        if self.remove < 0:
            self._add(school, owner, context.scene)
        else:
            getattr(owner, self.which).remove(self.remove)
        with reporting(self):  # The edit stands, and so must its undo step.
            handlers.refresh(school, context)

    def _add(self, school: bpy.types.Object, owner: bpy.types.PropertyGroup, scene: bpy.types.Scene) -> None:
        entries, frame = getattr(owner, self.which), scene.frame_current
        if self.which == "marks":
            if any(mark.frame == frame for mark in entries):
                raise ValueError(
                    f"fish {owner.fish} has a mark on frame {frame} already; go to another frame"
                )
            mark = _new_mark(school, owner.fish, scene)
            entries.add().object = mark
        elif self.which == "overrides":
            taken = {one.fish for one in entries}
            entries.add().fish = min(set(range(len(taken) + 1)) - taken)
        elif self.which == "repellers":
            entries.add().radius = _REPELLER_REACH * school.jostle_school.length
        else:
            entries.add()
        if hasattr(entries[-1], "frame"):
            entries[-1].frame = frame


class PickFish(SchoolOperator):
    """Click a fish in the viewport, to find its number and give it an override"""

    bl_idname, bl_label = "jostle.pick_fish", "Pick a Fish"
    fish: IntProperty(min=0, options={"SKIP_SAVE"})

    def edit(self, school: bpy.types.Object, context: bpy.types.Context) -> None:
        overrides = school.jostle_school.overrides
        if all(one.fish != self.fish for one in overrides):
            overrides.add().fish = self.fish
        handlers.refresh(school, context)
        self.report({"INFO"}, f"That is fish {self.fish}")

    def invoke(self, context: bpy.types.Context, _event: bpy.types.Event) -> set[str]:
        if context.area is None or context.area.type != "VIEW_3D":
            self.report({"ERROR"}, "A fish can be picked only in a 3D viewport")
            return {"CANCELLED"}
        context.window.cursor_modal_set("EYEDROPPER")
        context.area.header_text_set("Click a fish, or press Escape")
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def _fish_under(self, context: bpy.types.Context, event: bpy.types.Event) -> int | None:
        school = active_school(context)
        for region in (one for one in context.area.regions if one.type == "WINDOW" and school):
            mouse = event.mouse_x - region.x, event.mouse_y - region.y
            if 0 <= mouse[0] < region.width and 0 <= mouse[1] < region.height:
                ids, pixels = labels.on_screen(school, region, region.data)
                distances = np.linalg.norm(pixels - mouse, axis=1)
                if distances.min(initial=np.inf) < _PICK_REACH * context.preferences.system.ui_scale:
                    return int(ids[distances.argmin()])
        return None

    def modal(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        if event.value != "PRESS" or event.type not in ("LEFTMOUSE", "RIGHTMOUSE", "ESC"):
            return {"PASS_THROUGH"}
        if event.type != "LEFTMOUSE":
            self.cancel(context)
            return {"CANCELLED"}
        if (fish := self._fish_under(context, event)) is None:
            context.area.header_text_set("There is no fish of this school there. Click one, or press Escape")
            return {"RUNNING_MODAL"}
        self.cancel(context)
        self.fish = fish
        return self.execute(context)

    def cancel(self, context: bpy.types.Context) -> None:
        context.window.cursor_modal_restore()
        if context.area:
            context.area.header_text_set(None)
            context.area.tag_redraw()


CLASSES = (EditList, PickFish)
