"""Drop, Settle and Separate, which act on the selection."""

from collections.abc import Callable
from functools import partial
from typing import Any

import bpy

from ..common import in_object_mode, jostle
from ..controls import property_of
from ..job import JobOperator, Work, on_main_thread
from ..left import in_sentences, report_left
from ..placing.selection import Held, Selection, locked_groups, sort_out
from ..settings import SETTLE, Falling, arguments_of, fill_from_scene
from .marks import INSTANCER


class _OnSelection(JobOperator):
    #: Comes before the names of the objects that the engine had to leave.
    LEFT = ""

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return in_object_mode(context) and bool(context.selected_objects)

    def engine_call(self, scene: jostle.Scene) -> Callable[..., jostle.Outcome]:
        raise NotImplementedError

    def prepare(self, context: bpy.types.Context) -> Work:
        fill_from_scene(self, context)
        context.view_layer.update()  # a script may just have added or removed objects
        families, self.refused = sort_out(context, context.selected_objects)
        for root in [root for root in families if INSTANCER in root]:
            self.refused[root] = "is an instancer, whose props must be turned into objects first"
            del families[root]
        if not families:
            raise ValueError(f"{self.LEFT}: {in_sentences(self.refused)}")
        selection = self.selection = Selection(context, objects=families)
        call, arguments = self.engine_call(selection.scene), locked_groups(selection.held)

        def with_load(laden: list[Held]) -> dict[str, Any]:
            selection.load_search(bpy.context, each_apart=False, of=laden)(lambda _: True)
            return locked_groups(selection.moved)

        def work(progress: Callable[[float], bool]) -> jostle.Outcome:
            """The engine will not pull a sunk table from under its pot, so the pot is then taken along."""
            result = call(**arguments, progress=progress)
            laden = [
                selection.held[k] for k, why in result.reasons.items() if why is jostle.Reason.UNDER_LOAD
            ]
            return (
                call(**on_main_thread(lambda _: with_load(laden))(0), progress=progress) if laden else result
            )

        return work

    def finish(self, context: bpy.types.Context, result: jostle.Outcome) -> None:
        self.selection.write()
        self.selection.auto_key(context)
        reasons = {self.selection.moved[k].object: reason for k, reason in result.reasons.items()}
        report_left(self, self.LEFT, reasons, self.refused)


class Drop(_OnSelection):
    """Lower the selected objects straight down until they touch"""

    bl_idname, bl_label = "jostle.drop", "Drop"
    LEFT = "Not dropped"

    bed: property_of(SETTLE["bed"], options={"SKIP_SAVE"})

    def engine_call(self, scene: jostle.Scene) -> Callable[..., jostle.Outcome]:
        return partial(scene.drop_groups, bed=self.bed)


class Settle(Falling, _OnSelection):
    """Let the selected objects fall, tip and come to rest"""

    bl_idname, bl_label = "jostle.settle", "Settle"
    LEFT = "Not settled"

    def engine_call(self, scene: jostle.Scene) -> Callable[..., jostle.Outcome]:
        return partial(scene.settle_groups, **arguments_of(self, SETTLE))


class Separate(_OnSelection):
    """Move the selected objects the shortest way clear of whatever they overlap"""

    bl_idname, bl_label = "jostle.separate", "Separate"
    LEFT = "Not separated"

    def engine_call(self, scene: jostle.Scene) -> Callable[..., jostle.Outcome]:
        return scene.separate_groups


CLASSES = (Drop, Settle, Separate)
