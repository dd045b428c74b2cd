"""Drop, Settle and Separate, which act on the selection."""

from collections.abc import Callable
from functools import partial

import bpy

from ..common import in_object_mode, jostle, named
from ..job import JobOperator, Work
from ..placing.selection import Selection, locked_groups
from ..settings import SETTLE, Falling, arguments_of, fill_from_scene


class _OnSelection(JobOperator):
    #: Comes before the names of the objects that the engine had to leave.
    LEFT = ""

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return in_object_mode(context) and bool(context.selected_objects)

    def engine_call(self, scene: jostle.Scene) -> Callable[..., list[int]]:
        raise NotImplementedError

    def prepare(self, context: bpy.types.Context) -> Work:
        fill_from_scene(self, context)
        self.selection = Selection(context)
        call, arguments = self.engine_call(self.selection.scene), locked_groups(self.selection.held)
        return lambda progress: call(**arguments, progress=progress)

    def finish(self, context: bpy.types.Context, result: list[int]) -> None:
        self.selection.write()
        self.selection.auto_key(context)
        done = set(result)
        if left := [held.object for k, held in enumerate(self.selection.held) if k not in done]:
            self.report({"WARNING"}, f"{self.LEFT}: {named(left)}")


class Drop(_OnSelection):
    """Lower the selected objects straight down until they touch"""

    bl_idname, bl_label = "jostle.drop", "Drop"
    LEFT = "Not dropped, being locked, without faces or over nothing"

    def engine_call(self, scene: jostle.Scene) -> Callable[..., list[int]]:
        return scene.drop_groups


class Settle(Falling, _OnSelection):
    """Let the selected objects fall, tip and come to rest"""

    bl_idname, bl_label = "jostle.settle", "Settle"
    LEFT = "Not settled, being locked, without faces or over nothing"

    def engine_call(self, scene: jostle.Scene) -> Callable[..., list[int]]:
        return partial(scene.settle_groups, **arguments_of(self, SETTLE))


class Separate(_OnSelection):
    """Move the selected objects the shortest way clear of whatever they overlap"""

    bl_idname, bl_label = "jostle.separate", "Separate"
    LEFT = "Not freed, being locked or shut in"

    def engine_call(self, scene: jostle.Scene) -> Callable[..., list[int]]:
        return scene.separate_groups


CLASSES = (Drop, Settle, Separate)
