"""Export, which audits the set afresh and writes the findings to a file."""

from pathlib import Path

import bpy
from bpy.props import BoolProperty, EnumProperty, StringProperty

from ..common import in_object_mode, jostle
from ..job import JobOperator, Work
from ..left import counted
from ..placing.units import length_unit
from .listing import store
from .survey import Fault, Survey

_SUFFIXES = {"TEXT": ".txt", "CSV": ".csv", "JSON": ".json"}
_WRITERS = {".txt": jostle.report.to_text, ".csv": jostle.report.to_csv, ".json": jostle.report.to_json}


class ExportAudit(JobOperator):
    """Write the findings to a file, as the set is now"""

    bl_idname, bl_label, bl_options = "jostle.export_audit", "Export Audit", set[str]()

    filepath: StringProperty(subtype="FILE_PATH", options={"SKIP_SAVE"})
    check_existing: BoolProperty(default=True, options={"HIDDEN"})
    filter_glob: StringProperty(default="*.txt;*.csv;*.json", options={"HIDDEN"})
    format: EnumProperty(
        name="Format",
        description="It applies unless the file's name ends in .txt, .csv or .json",
        options={"HIDDEN"},
        items=[
            ("TEXT", "Text", "Sentences to hand on"),
            ("CSV", "CSV", "A table for a spreadsheet"),
            ("JSON", "JSON", "Data for a script or a publish check"),
        ],
    )

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return in_object_mode(context)

    def invoke(self, context: bpy.types.Context, _event: bpy.types.Event) -> set[str]:
        blend = Path(bpy.data.filepath or "untitled")
        self.filepath = self.filepath or str(blend.with_name(f"{blend.stem}_audit{_SUFFIXES[self.format]}"))
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def check(self, _context: bpy.types.Context) -> bool:
        """Completes the name while the browser is open, so that Blender can warn of overwriting."""
        if not bpy.path.basename(self.filepath) or Path(self.filepath).suffix.lower() in _WRITERS:
            return False
        self.filepath += _SUFFIXES[self.format]
        return True

    def prepare(self, context: bpy.types.Context) -> Work:
        if not bpy.path.basename(self.filepath):
            raise ValueError("give the file a name")
        self.check(context)
        self.survey = Survey(context)
        return self.survey.faults

    def finish(self, context: bpy.types.Context, result: list[Fault]) -> None:
        path, unit = Path(bpy.path.abspath(self.filepath)), length_unit(context)
        lines = [
            jostle.report.Line(
                one.prop.name,
                one.kind,
                one.amount / unit.size,
                one.other.name if one.other else None,
                one.meant,
            )
            for one in result
        ]
        text = _WRITERS[path.suffix.lower()](lines, unit.metres)
        try:
            path.write_text(text, "utf-8")
        except OSError as error:
            raise ValueError(f'"{path}" cannot be written: {error.strerror}') from error
        store(context, self.survey, result)
        self.report({"INFO"}, f"Wrote {counted(len(lines), 'fault')} to {path}")


CLASSES = (ExportAudit,)
