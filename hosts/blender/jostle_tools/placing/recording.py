"""Keeps the last gesture, and saves it as a file that `jostle replay` plays with no Blender."""

from pathlib import Path

import bpy
from bpy.props import BoolProperty, StringProperty
from bpy_extras.io_utils import ExportHelper

from ..common import reporting

_last = bytearray()


def keep(recording: bytes) -> None:
    _last[:] = recording


class SaveRecording(bpy.types.Operator, ExportHelper):
    """Save the last recorded gesture, with the meshes that it came near, for a bug report"""

    bl_idname, bl_label, filename_ext = "jostle.save_recording", "Save Last Drag", ".jostle"
    filter_glob: StringProperty(default="*.jostle", options={"HIDDEN"})

    @classmethod
    def poll(cls, _context: bpy.types.Context) -> bool:
        cls.poll_message_set("Turn on Record, then make the drag")
        return bool(_last)

    def execute(self, _context: bpy.types.Context) -> set[str]:
        with reporting(self):
            path = Path(bpy.path.abspath(self.filepath))
            try:
                path.write_bytes(_last)
            except OSError as error:
                raise ValueError(f'could not write "{path}": {error.strerror}') from error
            self.report({"INFO"}, f"Saved {path.name}")
            return {"FINISHED"}
        return {"CANCELLED"}


CLASSES = (SaveRecording,)


def register() -> None:
    bpy.types.WindowManager.jostle_record = BoolProperty(
        name="Record", options={"SKIP_SAVE"}, description="Keep the last drag, so that it can be saved"
    )


def unregister() -> None:
    _last.clear()
    del bpy.types.WindowManager.jostle_record
