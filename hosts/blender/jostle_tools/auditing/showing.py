"""Selects and frames the prop of the list's active row."""

import bpy
from mathutils import Vector

from ..common import in_object_mode
from ..placing.hierarchy import families_of, select_only

#: The view stands back this many times the size of the prop, so that what is round it shows too.
_STANDOFF = 3.5
#: Millimetres. A viewport sees as much as a camera with a sensor this wide.
_SENSOR = 72
_is_quiet = [False]


def point_at(audit: bpy.types.PropertyGroup, index: int) -> None:
    """Makes a row the active one, and leaves the selection and the view alone."""
    _is_quiet[0] = True
    try:
        if audit.index != index:
            audit.index = index
    finally:
        _is_quiet[0] = False


def show_active_row(audit: bpy.types.PropertyGroup, context: bpy.types.Context) -> None:
    if _is_quiet[0] or not in_object_mode(context) or not 0 <= audit.index < len(audit.rows):
        return
    row = audit.rows[audit.index]
    if row.object not in context.view_layer.objects[:]:
        return
    objects = families_of(context, [row.object])[row.object] if row.with_children else [row.object]
    select_only(context, objects)
    context.view_layer.objects.active = row.object
    view = context.space_data
    if view is None or view.type != "VIEW_3D":
        return
    for obj in objects if view.local_view else ():
        obj.local_view_set(view, True)
    # A floater is framed together with the gap beneath it, unless that would make it a speck.
    drop = min(max(row.amount, 0), 3 * row.size) if row.kind == "floating" else 0
    region = view.region_3d
    if region.view_perspective == "CAMERA":
        region.view_perspective = "PERSP"
    region.view_location = row.object.matrix_world.translation + Vector(row.centre) - Vector((0, 0, drop / 2))
    region.view_distance = max(_STANDOFF * (row.size + drop / 2) * view.lens / 50, 3 * view.clip_start)
    if context.preferences.system.use_region_overlap:
        # The sidebar lies over the view, so the prop goes to the middle of the part that is left.
        sidebar = next(one for one in context.area.regions if one.type == "UI")
        pixel = region.view_distance * _SENSOR / view.lens / max(context.area.width, context.area.height)
        side = -1 if sidebar.alignment == "LEFT" else 1
        region.view_location += region.view_rotation @ Vector((side * pixel * sidebar.width / 2, 0, 0))
