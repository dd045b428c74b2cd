"""Pour, which scatters a whole heap at the 3D cursor."""

import bpy

from ..common import in_object_mode
from ..job import JobOperator, Work
from ..settings import SCATTER, SETTLE, Pouring, arguments_of, fill_from_scene
from .props import Props


class Scatter(Pouring, JobOperator):
    """Pour linked copies of the props from a disc at the 3D cursor, and let them settle"""

    bl_idname, bl_label = "jostle.scatter", "Pour at Cursor"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return in_object_mode(context)

    def prepare(self, context: bpy.types.Context) -> Work:
        fill_from_scene(self, context)
        props = self.source = Props(context)
        centre = context.scene.cursor.location[:]
        options = arguments_of(self, SCATTER | SETTLE)
        meshes, matrices = [prop.mesh for prop in props.kinds], [prop.matrix for prop in props.kinds]
        return lambda progress: props.scene.scatter(
            meshes, centre=centre, matrices=matrices, progress=progress, **options
        )

    def finish(self, context: bpy.types.Context, result: list[int]) -> None:
        if not result:
            raise ValueError("there is nothing beneath the 3D cursor to pour onto")
        self.source.place(context, result)
        if len(result) < self.count:
            self.report(
                {"WARNING"}, f"{self.count - len(result)} found nothing to land on, and were left out"
            )


CLASSES = (Scatter,)
