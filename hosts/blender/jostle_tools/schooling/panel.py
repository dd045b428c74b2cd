"""The Jostle tab of the sidebar, for the active school or the one that the active locator leads."""

import textwrap
from collections.abc import Callable

import bpy

from . import misses, models, takes
from .census import active_school, spare_sheets
from .description import has_surface
from .settings import CONTROLS, DIRECTIONS, FISH_CONTROLS
from .simulation import simulation_of

#: The main panel has only these, and the rest are folded away.
MAIN = ("count", "speed", "height", "locator")
#: Each section has the engine's controls of its group, and then these.
_OWN = {
    "Motion": ("path",),
    "Group": ("seed", "start_frame"),
    "Shape": ("shape_mesh",),
    "Fish": ("bodies", "cone", "fish", "fish_collection", "forward", "back"),
    "Water": ("swell_angle", "splashes", "water", "use_surface"),
    "Avoidance": ("obstacles",),
    "Bursts": (),
    "Single Fish": ("show_ids",),
}
_GROUPS = {name: spec.group for name, spec in (CONTROLS | DIRECTIONS).items() if name not in (*MAIN, "seed")}
SECTIONS = {
    title: [*(name for name, group in _GROUPS.items() if group == title), *_OWN.get(title, ())]
    for title in (*_OWN, *_GROUPS.values())
}
#: At an interface scale of 1, a letter is about this many pixels wide, and an icon and the margins this many.
_LETTER, _MARGINS = 6.2, 70


def _say(layout: bpy.types.UILayout, text: str, icon: str) -> None:
    """Blender's labels do not wrap."""
    context, lines = bpy.context, layout.column(align=True)
    pixels = context.region.width / context.preferences.system.ui_scale if context.region else 0
    lines.scale_y = 0.8
    for k, line in enumerate(textwrap.wrap(text, max(int((pixels - _MARGINS) / _LETTER), 20))):
        lines.label(text=line, icon="BLANK1" if k else icon)


def _fields(layout: bpy.types.UILayout, owner: bpy.types.PropertyGroup, *names: str) -> None:
    """A number has its label inside it, where the narrow sidebar does not cut it short."""
    for name in names:
        row, about = layout.row(align=True), owner.bl_rna.properties[name]
        row.use_property_split, row.use_property_decorate = about.type in ("POINTER", "ENUM", "STRING"), False
        row.prop(owner, name)
        if about.is_animatable and about.type != "POINTER":
            row.prop_decorator(owner, name)


def messages(school: bpy.types.Object, scene: bpy.types.Scene) -> list[tuple[str, str]]:
    """Returns all that the main panel says of a school, each sentence with its icon. It computes nothing."""
    simulation, search = simulation_of(school), misses.search_of(school, scene)
    said = [(simulation.error, "CANCEL")] if simulation.error else []
    said += [(f'Waiting to sample "{name}".', "TIME") for name in simulation.awaited[:1]]
    said += [(sentence, "ERROR") for sentence in search.sentences] if search else []
    notes = simulation.notes_at(scene.frame_current)
    if school.hide_render:
        notes.append("The school is disabled in renders, as a bake leaves it.")
    for sheet in spare_sheets(scene):
        notes.append(f'No school uses the sheet "{sheet.name}", but it still renders. You may delete it.')
    return said + [(note, "INFO") for note in notes]


class _Panel(bpy.types.Panel):
    bl_space_type, bl_region_type, bl_category = "VIEW_3D", "UI", "Jostle"


class SchoolPanel(_Panel):
    bl_idname, bl_label = "JOSTLE_PT_school", "Fish School"
    #: A collection of a hundred wire cutters must not push the sections out of sight.
    MOST_MESSAGES = 6

    def draw_header_preset(self, context: bpy.types.Context) -> None:
        """This comes and goes at every edit. As a row, it would shift the buttons under the mouse."""
        search = misses.search_of(school, context.scene) if (school := active_school(context)) else None
        if search and not search.is_done:
            self.layout.label(text="Checking")

    def draw(self, context: bpy.types.Context) -> None:
        layout, school = self.layout, active_school(context)
        if school is None:
            layout.operator("jostle.add_school", text="Add Fish School", icon="MOD_OCEAN")
            return
        _fields(layout, school.jostle_school, *MAIN)
        if takes.can_record(school) and len(takes.take_of(school)[0]):
            layout.operator("jostle.clear_take", icon="REC")
        row = layout.row()
        row.operator("jostle.refresh_school")
        row.operator("jostle.bake_school", text="Bake")
        layout.operator("jostle.save_school_settings", icon="EXPORT")
        if models.is_basic(school):
            layout.operator("jostle.use_new_look", icon="SHADING_RENDERED")
        said = messages(school, context.scene)
        for text, icon in said[: self.MOST_MESSAGES]:
            _say(layout, text, icon)
        if len(said) > self.MOST_MESSAGES:
            _say(layout, f"And {len(said) - self.MOST_MESSAGES} more, which a bake lists.", "INFO")
        if notice := simulation_of(school).notice:
            _say(box := layout.box(), notice, "INFO")
            box.operator("jostle.dismiss_school_notice")


def _button(layout: bpy.types.UILayout, text: str, which: str, remove: int = -1, override: int = 0) -> None:
    call = layout.operator("jostle.edit_list", text=text, icon="ADD" if remove < 0 else "X")
    call.which, call.remove, call.override = which, remove, override


def _rows(
    layout: bpy.types.UILayout, owner: bpy.types.PropertyGroup, which: str, add: str, override: int = 0
) -> None:
    """Draws a list whose entries have an object, a frame or both."""
    rows = layout.column(align=True)
    for k, entry in enumerate(getattr(owner, which)):
        row = rows.row(align=True)
        if has_object := hasattr(entry, "object"):
            row.prop(entry, "object", text="")
        if hasattr(entry, "frame"):
            cell = row.row(align=True)
            cell.scale_x = 0.45 if has_object else 1
            cell.prop(entry, "frame", text="" if has_object else "Frame")
        _button(row, "", which, k, override)
    _button(rows, add, which, override=override)


def _shape(layout: bpy.types.UILayout, school: bpy.types.Object) -> None:
    _rows(layout, school.jostle_school, "mesh_changes", "Change Mesh at This Frame")


def _fish(layout: bpy.types.UILayout, school: bpy.types.Object) -> None:
    settings = school.jostle_school
    if models.source_of(school) and not models.is_basic(school):
        _fields(
            layout, settings, "air_shape", "use_cycle", *["cycle_start", "cycle_end"] * settings.use_cycle
        )
    if settings.bodies == "AUTO":
        _say(layout, simulation_of(school).look.summary(school), "INFO")


def _water(layout: bpy.types.UILayout, school: bpy.types.Object) -> None:
    if has_surface(school.jostle_school):
        _fields(layout, school.jostle_school, "surface_end", "surface_step")
        _say(layout, simulation_of(school).stored, "FILE_CACHE")


def _avoidance(layout: bpy.types.UILayout, school: bpy.types.Object) -> None:
    for k, entry in enumerate(school.jostle_school.repellers):
        box = layout.box()
        _fields(box, entry, "object", "radius", "startle")
        _button(box, "Remove", "repellers", k)
    _button(layout, "Add Repeller", "repellers")
    _rows(layout, school.jostle_school, "yields_to", "Yield to a School")


def _bursts(layout: bpy.types.UILayout, school: bpy.types.Object) -> None:
    _rows(layout, school.jostle_school, "bursts", "Burst at This Frame")


def _single_fish(layout: bpy.types.UILayout, school: bpy.types.Object) -> None:
    layout.operator("jostle.pick_fish", icon="EYEDROPPER")
    for k, entry in enumerate(school.jostle_school.overrides):
        box = layout.box()
        box.prop(entry, "fish")
        for name in FISH_CONTROLS:
            if hasattr(entry, f"use_{name}"):
                box.prop(entry, f"use_{name}")
            if getattr(entry, f"use_{name}", True):
                box.prop(entry, name)
        # The single cue of version 1 is shown only where it is in use.
        _fields(box, entry, "target", *["use_leap", "leap"] * entry.use_leap)
        _rows(box, entry, "cues", "Leap at This Frame", k)
        _rows(box, entry, "marks", "Mark at This Frame", k)
        _button(box, "Remove", "overrides", k)
    _button(layout, "Override a Fish", "overrides")


_EXTRAS: dict[str, Callable[[bpy.types.UILayout, bpy.types.Object], None]] = {
    "Shape": _shape,
    "Fish": _fish,
    "Water": _water,
    "Avoidance": _avoidance,
    "Bursts": _bursts,
    "Single Fish": _single_fish,
}


def _section(title: str) -> type:
    def draw(panel: bpy.types.Panel, context: bpy.types.Context) -> None:
        if school := active_school(context):
            _fields(panel.layout, school.jostle_school, *SECTIONS[title])
            if title in _EXTRAS:
                _EXTRAS[title](panel.layout, school)

    members = {
        "bl_label": title,
        "bl_parent_id": SchoolPanel.bl_idname,
        "bl_options": {"DEFAULT_CLOSED"},
        "poll": classmethod(lambda _, context: active_school(context) is not None),
        "draw": draw,
    }
    return type(f"JOSTLE_PT_{title.lower().replace(' ', '_')}", (_Panel,), members)


CLASSES = (SchoolPanel, *map(_section, SECTIONS))
