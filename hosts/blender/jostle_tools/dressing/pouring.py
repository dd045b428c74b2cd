"""Pour at Cursor, which scatters a whole heap, and Fill, which pours until a container is full."""

from functools import partial

import bpy

from ..common import in_object_mode
from ..job import Work
from ..settings import FILL, SCATTER, SETTLE, Filling, Pouring, arguments_of, fill_from_scene, settings_of
from .adding import Adding, ids_of, largest_apart
from .jobs import POURED, Delivery, job_to_pour_into, note_ground
from .props import Props, engine_arguments, sources, weighed


class Scatter(Pouring, Adding):
    """Pour linked copies of the props from a disc at the 3D cursor, and let them settle"""

    bl_idname, bl_label = "jostle.scatter", "Pour at Cursor"

    def prepare(self, context: bpy.types.Context) -> Work:
        fill_from_scene(self, context)
        self.source = Props(context)
        kinds = list(weighed(self.source.kinds))
        self.delivery = Delivery(context, job_to_pour_into(context), POURED, "pour", self.as_instances)
        options = arguments_of(self, SCATTER | SETTLE) | engine_arguments(kinds)
        pour = partial(self.source.scene.scatter, centre=context.scene.cursor.location[:], **options)
        return lambda progress: pour(progress=progress)

    def finish(self, context: bpy.types.Context, result: list[int]) -> None:
        if not result:
            raise ValueError("there is nothing beneath the 3D cursor to pour onto")
        short = self.count - len(result)
        self.deliver(
            context, result, "Poured", f"{short:,} found nothing to land on, and were left out" * (short > 0)
        )


class Fill(Filling, Adding):
    """Fill the largest selected object to its rim with the others, or with the Props collection"""

    bl_idname, bl_label = "jostle.fill", "Fill"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return in_object_mode(context) and bool(context.selected_objects)

    def prepare(self, context: bpy.types.Context) -> Work:
        fill_from_scene(self, context)
        context.view_layer.update()  # a script may just have added or removed objects
        container, roots = largest_apart(context)
        if not roots and settings_of(context).props:
            roots = [root for root in sources(context) if root not in container]
        if not roots:
            raise ValueError("select some props as well as the container, or choose a Props collection")
        self.container, self.source = container[0], Props(context, roots, container)
        if not (ids := ids_of(self.source.reader, container)):
            raise ValueError(f'"{self.container.name}" has no faces, so it is no container')
        self.delivery = Delivery(context, None, f"Fill of {self.container.name}", "fill", self.as_instances)
        options = arguments_of(self, FILL) | engine_arguments(list(weighed(self.source.kinds)))
        fill = partial(
            self.source.scene.fill, container=ids, friction=self.friction, upright=self.upright, **options
        )
        return lambda progress: fill(progress=progress)

    def finish(self, context: bpy.types.Context, result: list[int]) -> None:
        if not result:
            raise ValueError(f'"{self.container.name}" is full already')
        self.deliver(context, result, f'Filled "{self.container.name}" with')
        note_ground(self.delivery.job, [self.container])


CLASSES = (Scatter, Fill)
