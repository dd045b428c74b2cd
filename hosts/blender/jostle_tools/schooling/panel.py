"""The Jostle tab of the sidebar, for the active school or the one that the active locator leads."""

import textwrap

import bpy

from . import sampling
from .handlers import active_school
from .settings import CONTROLS
from .simulation import simulation_of

#: The group of the engine's controls that the main panel shows.
_MAIN = "Number"
#: Blender's own properties, which follow the engine's controls in each section.
_OWN = {
    _MAIN: ("locator", "path"),
    "Group": ("start_frame",),
    "Fish": ("fish", "forward", "back", "cone"),
    "Water": ("swell_angle", "water", "splashes"),
    "Avoidance": ("obstacles",),
    "Single Fish": ("show_ids",),
}
_SECTIONS = {
    title: [*(name for name, spec in CONTROLS.items() if spec.group == title), *_OWN.get(title, ())]
    for title in (*(spec.group for spec in CONTROLS.values()), *_OWN)
}
_LISTS = {"Avoidance": ("repellers", "Add Repeller"), "Single Fish": ("overrides", "Override a Fish")}


class _Panel(bpy.types.Panel):
    bl_space_type, bl_region_type, bl_category = "VIEW_3D", "UI", "Jostle"


class SchoolPanel(_Panel):
    bl_idname, bl_label = "JOSTLE_PT_school", "Fish School"

    def draw(self, context: bpy.types.Context) -> None:
        layout, school = self.layout, active_school(context)
        if school is None:
            layout.operator("jostle.add_school", text="Add Fish School", icon="MOD_OCEAN")
            return
        layout.use_property_split = True
        for k, line in enumerate(textwrap.wrap(simulation_of(school).error, 36)):
            layout.label(text=line, icon="BLANK1" if k else "ERROR")
        for name in _SECTIONS[_MAIN]:
            layout.prop(school.jostle_school, name)
        if len(sampling.track(school, "take")[0]):
            layout.operator("jostle.clear_take", icon="REC")
        row = layout.row()
        row.operator("jostle.refresh_school")
        row.operator("jostle.bake_school", text="Bake")


def _draw_list(layout: bpy.types.UILayout, settings: bpy.types.PropertyGroup, which: str, label: str) -> None:
    for k, entry in enumerate(getattr(settings, which)):
        box = layout.box()
        for name in type(entry).__annotations__:
            if getattr(entry, f"use_{name}", True):
                box.prop(entry, name)
        call = box.operator("jostle.edit_list", text="Remove", icon="X")
        call.which, call.remove = which, k
    layout.operator("jostle.edit_list", text=label, icon="ADD").which = which


def _section(title: str) -> type:
    def draw(panel: bpy.types.Panel, context: bpy.types.Context) -> None:
        if school := active_school(context):
            panel.layout.use_property_split = True
            for name in _SECTIONS[title]:
                panel.layout.prop(school.jostle_school, name)
            if title in _LISTS:
                _draw_list(panel.layout, school.jostle_school, *_LISTS[title])

    members = {
        "bl_label": title,
        "bl_parent_id": SchoolPanel.bl_idname,
        "bl_options": set() if title == "Motion" else {"DEFAULT_CLOSED"},
        "poll": classmethod(lambda _, context: active_school(context) is not None),
        "draw": draw,
    }
    return type(f"JOSTLE_PT_{title.lower().replace(' ', '_')}", (_Panel,), members)


CLASSES = (SchoolPanel, *(_section(title) for title in _SECTIONS if title != _MAIN))
