"""The sidebar's Jostle Audit tab: the Fixed collection, and the list of findings."""

import math
import textwrap
from collections import Counter

import bpy
import numpy as np

from ..common import column, in_object_mode, jostle
from ..left import counted
from ..placing.units import length_unit
from .listing import tally
from .stored import AUDIT, KINDS, VERSION, AuditSettings, Row, active_row
from .watching import is_stale

_ICONS = {name: icon for name, _, _, icon, _ in KINDS}
#: A list that is wider than these many letters has a column for the kind, and then one for the other object.
_WIDE, _WIDER = 36, 55


def _letters(context: bpy.types.Context) -> int:
    """About how many letters fit across the panel."""
    return max(int((context.region.width / context.preferences.system.ui_scale - 60) / 6.2), 12)


def _paragraph(context: bpy.types.Context, layout: bpy.types.UILayout, text: str) -> None:
    lines = layout.column(align=True)
    lines.scale_y = 0.8
    for line in textwrap.wrap(text, _letters(context)):
        lines.label(text=line, translate=False)


def _sentence(context: bpy.types.Context, row: Row) -> str:
    unit, name = length_unit(context), row.object.name
    amount = row.amount / unit.size if row.amount >= 0 else math.inf
    words = jostle.report.describe(
        jostle.report.Line(name, row.kind, amount, row.other and row.other.name), unit.metres
    )
    words = words.replace(unit.suffix, unit.suffix.replace(" ", "\N{NO-BREAK SPACE}"))
    if not row.of_instances:
        return f"{name} {words}."
    if row.count == 1:
        return f"An instance of {name} {words}."
    return f"The worst of {row.count:,} such instances of {name} {words}."


def _advice(row: Row) -> str:
    if row.meant:
        return "That is meant."
    return f"{row.note} If it is ground, add it to Fixed." if row.amount < 0 else str(row.note)


def _amount(context: bpy.types.Context, row: Row) -> str:
    if row.count > 1:
        return f"{row.count:,}x"
    if row.kind == "twin":
        return ""
    unit = length_unit(context)
    return "" if row.amount < 0 else unit.text(float(f"{row.amount / unit.size:.2g}") * unit.size)


def _cell(layout: bpy.types.UILayout, text: str, width: float, alignment: str = "LEFT") -> None:
    cell = layout.row()
    cell.ui_units_x, cell.alignment = width, alignment
    cell.label(text=text, translate=False)


class Findings(bpy.types.UIList):
    bl_idname = "JOSTLE_UL_findings"

    def draw_item(
        self,
        context: bpy.types.Context,
        layout: bpy.types.UILayout,
        _data: object,
        row: Row,
        _icon: int,
        _owner: object,
        _name: str,
    ) -> None:
        layout.active = not row.meant
        icon = "CHECKMARK" if row.meant else "ERROR" if row.note else _ICONS[row.kind]
        width, amount = _letters(context), _amount(context, row)
        columns = layout.row(align=True)
        columns.label(text=row.object.name if row.object else row.name, icon=icon, translate=False)
        if width > _WIDE:
            _cell(columns, row.kind, 2.7)
        _cell(columns, amount if amount or width > _WIDE else row.kind, 2.4, "RIGHT")
        if width > _WIDER:
            columns.separator()
            columns.label(text=row.other.name if row.other else "", translate=False)

    def filter_items(
        self, _context: bpy.types.Context, audit: AuditSettings, _name: str
    ) -> tuple[list[int], list[int]]:
        helper, rows = bpy.types.UI_UL_list, audit.rows
        flags = np.full(len(rows), self.bitflag_filter_item)
        if self.filter_name:
            pattern = self.filter_name.casefold()
            flags *= [pattern in f"{row.name} {row.kind}".casefold() for row in rows]
        if not audit.show_meant:
            flags[column(rows, "meant", np.bool_)] = self.bitflag_filter_item * self.use_filter_invert
        return flags.tolist(), helper.sort_items_by_name(rows) if self.use_filter_sort_alpha else []


class _Panel(bpy.types.Panel):
    bl_space_type, bl_region_type, bl_category = "VIEW_3D", "UI", "Jostle Audit"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return in_object_mode(context)


class FixedPanel(_Panel):
    bl_idname, bl_label = "JOSTLE_PT_fixed", "Fixed"

    def draw_header_preset(self, context: bpy.types.Context) -> None:
        if collection := context.scene.jostle.fixed:
            self.layout.label(text=counted(len(collection.all_objects), "object"), translate=False)

    def draw(self, context: bpy.types.Context) -> None:
        lines = self.layout.column(align=True)
        lines.prop(context.scene.jostle, "fixed", text="")
        buttons = lines.row(align=True)
        for name, text in (("fix", "Add"), ("unfix", "Remove"), ("select_fixed", "Select")):
            buttons.operator(f"jostle.{name}", text=text)


class AuditPanel(_Panel):
    bl_idname, bl_label = "JOSTLE_PT_audit", "Audit"

    def draw(self, context: bpy.types.Context) -> None:
        layout, audit = self.layout, context.scene.jostle_audit
        if audit.version > VERSION:
            _paragraph(context, layout, "This scene's audit was saved by a newer Jostle.")
            return
        options = layout.column(align=True)
        for name in AUDIT:
            options.prop(audit, name)
        stale = bool(audit.props) and is_stale(context)
        buttons = layout.row(align=True)
        buttons.scale_y, buttons.alert = 1.3, stale
        buttons.operator("jostle.audit", text="Changed: Audit Again" if stale else "Audit", icon="VIEWZOOM")
        if audit.props:
            buttons.operator("jostle.clear_audit", text="", icon="X")
            self._draw_findings(context, audit, stale)

    def _draw_findings(self, context: bpy.types.Context, audit: AuditSettings, stale: bool) -> None:
        layout, rows = self.layout, audit.rows
        counts: Counter[str] = Counter()
        for one in rows:
            counts["meant" if one.meant else one.kind] += one.count
        meant = counts.pop("meant", 0)
        faults = counts.total()
        layout.label(text=tally(faults, audit.props), translate=False)
        # These counts also explain the icons, which are all that a narrow list shows of the kinds.
        legend = layout.grid_flow(row_major=True, columns=2, even_columns=True, align=True)
        for kind in filter(counts.get, _ICONS):
            words = counted(counts[kind], kind) if kind == "twin" else f"{counts[kind]:,} {kind}"
            legend.label(text=words, icon=_ICONS[kind], translate=False)
        if rows:
            listing = layout.column()
            listing.active = not stale
            listing.template_list(Findings.bl_idname, "", audit, "rows", audit, "index", rows=8)
        if meant:
            layout.prop(audit, "show_meant", text=f"Show Meant ({meant:,})")
        self._draw_buttons(audit, faults)
        if row := active_row(audit):
            box = layout.box()
            _paragraph(context, box, f"{_sentence(context, row)} {_advice(row).strip()}")
        elif audit.outcome:
            _paragraph(context, layout.box(), f"{audit.outcome}.")
        if audit.ground:
            _paragraph(
                context,
                layout,
                "Nothing is fixed, so the ground is a guess. Add the floor or terrain to Fixed.",
            )

    def _draw_buttons(self, audit: AuditSettings, faults: int) -> None:
        """They come before the active row's words, so that they stay under the mouse from row to row."""
        row, lines = active_row(audit), self.layout.column(align=True)
        for_one, for_all = lines.row(align=True), lines.row(align=True)
        for_one.enabled = row is not None
        mend, mend_all = for_one.row(align=True), for_all.row(align=True)
        mend.enabled, mend_all.enabled = not (row and row.meant), faults > 0
        mend.operator("jostle.mend")
        if row and row.meant:
            for_one.operator("jostle.unmark_meant")
        else:
            for_one.operator("jostle.mark_meant", text="Mark Meant")
        mend_all.operator("jostle.mend_all")
        for_all.operator_menu_enum("jostle.export_audit", "format", text="Export")


class GroupingPanel(_Panel):
    bl_idname, bl_label, bl_options = "JOSTLE_PT_grouping", "Hierarchy", {"DEFAULT_CLOSED"}

    def draw(self, context: bpy.types.Context) -> None:
        """A mistaken grouping is put right at a parent, so the active object's parents are listed too."""
        obj, lines = context.active_object, self.layout.column()
        lines.use_property_split, lines.use_property_decorate = True, False
        if obj is None:
            lines.label(text="Click an object first")
        while obj:
            lines.prop(obj, "jostle_audit_as", text=obj.name, translate=False)
            obj = obj.parent


def _in_jostle_menu(menu: bpy.types.Menu, _: bpy.types.Context) -> None:
    for name in ("audit", "fix", "unfix", "select_fixed"):
        menu.layout.operator(f"jostle.{name}")


CLASSES = (Findings, FixedPanel, AuditPanel, GroupingPanel)
MENU_ITEMS = (("JOSTLE_MT_object", _in_jostle_menu),)
