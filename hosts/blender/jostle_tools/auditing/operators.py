"""Audit, and the commands that mark a fault as meant, unmark it and clear the list."""

import bpy
from bpy.props import IntProperty

from ..common import in_object_mode, reporting
from ..job import JobOperator, Work
from ..left import counted
from .listing import store, tally
from .stored import Row, active_row, audit_of, forget_deleted
from .survey import Fault, Survey, key_of


class Audit(JobOperator):
    """List the props that float, cross another, are doubled or are buried. Nothing is moved"""

    bl_idname, bl_label = "jostle.audit", "Audit"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return in_object_mode(context)

    def prepare(self, context: bpy.types.Context) -> Work:
        self.survey = Survey(context)
        return self.survey.faults

    def finish(self, context: bpy.types.Context, result: list[Fault]) -> None:
        store(context, self.survey, result)
        faults = sum(not fault.meant for fault in result)
        is_in_panel = getattr(context.space_data, "show_region_ui", False)
        where = ". The list is in the sidebar's Jostle Audit tab" if faults and not is_in_panel else ""
        self.report({"INFO"}, tally(faults, len(self.survey.props)) + where)


class OnRow(JobOperator):
    """A command on one row of the list. It has no redo panel, since the rows change under it."""

    bl_options = {"UNDO"}

    index: IntProperty(
        description="The row; by default the active one", default=-1, options={"HIDDEN", "SKIP_SAVE"}
    )

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return in_object_mode(context) and bool(context.scene.jostle_audit.rows)

    def row(self, context: bpy.types.Context) -> Row:
        audit = audit_of(context)
        if self.index >= len(audit.rows):
            raise ValueError(
                f"there is no row {self.index}, since the list has {counted(len(audit.rows), 'row')}"
            )
        row = audit.rows[self.index] if self.index >= 0 else active_row(audit)
        if row is None:
            raise ValueError("click a fault in the list first")
        return row


class _Marking(OnRow):
    """The set is audited again, because what is meant to float holds up whatever hangs from it."""

    MEANT = True

    def prepare(self, context: bpy.types.Context) -> Work:
        row = self.row(context)
        # A floater may float over anything, and each instance has its own neighbour.
        other = None if row.kind == "floating" or row.of_instances else row.other
        self.key = key_of(row)
        self.mark = {"object": row.object, "kind": row.kind, "other": other, "of_instances": row.of_instances}
        self.survey = Survey(context)
        self.survey.marks.pop(self.key, None)
        if self.MEANT:
            self.survey.marks[self.key] = other.as_pointer() if other else 0
        return self.survey.faults

    def finish(self, context: bpy.types.Context, result: list[Fault]) -> None:
        marks = audit_of(context).marks
        for k in reversed([k for k, mark in enumerate(marks) if key_of(mark) == self.key]):
            marks.remove(k)
        if any(fault.meant and self.survey.key_of(fault) == self.key for fault in result):
            mark = marks.add()
            for name, value in self.mark.items():
                setattr(mark, name, value)
        elif self.MEANT:
            self.report({"WARNING"}, "The set has changed, and that fault is gone")
        store(context, self.survey, result)


class MarkMeant(_Marking):
    """Accept this fault, so that it is not counted or repaired. The mark is saved with the scene"""

    bl_idname, bl_label = "jostle.mark_meant", "Mark as Meant"


class UnmarkMeant(_Marking):
    """Count this as a fault again"""

    bl_idname, bl_label = "jostle.unmark_meant", "Unmark"
    MEANT = False


class ClearAudit(bpy.types.Operator):
    """Empty the list. What is marked as meant stays marked"""

    bl_idname, bl_label, bl_options = "jostle.clear_audit", "Clear the List", {"UNDO"}

    def execute(self, context: bpy.types.Context) -> set[str]:
        with reporting(self):
            audit = audit_of(context)
            audit.rows.clear()
            audit.props = 0
            forget_deleted(context.scene)
            return {"FINISHED"}
        return {"CANCELLED"}


CLASSES = (Audit, MarkMeant, UnmarkMeant, ClearAudit)
