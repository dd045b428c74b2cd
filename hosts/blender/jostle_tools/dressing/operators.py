"""Drop, Settle and Separate, which act on the selection."""

from collections.abc import Callable

import bpy

from ..common import in_object_mode, named
from ..job import JobOperator, Work
from ..placing.falling import may_fall, settling
from ..placing.selection import Held, Selection
from ..settings import Falling, fill_from_scene


class _OnSelection(JobOperator):
    #: Comes before the names of the objects that the work returns.
    LEFT = ""

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return in_object_mode(context) and bool(context.selected_objects)

    def work(self, selection: Selection) -> Work:
        raise NotImplementedError

    def prepare(self, context: bpy.types.Context) -> Work:
        fill_from_scene(self, context)
        self.selection = Selection(context)
        return self.work(self.selection)

    def finish(self, context: bpy.types.Context, result: list[Held]) -> None:
        self.selection.write()
        self.selection.auto_key(context)
        if result:
            self.report({"WARNING"}, f"{self.LEFT}: {named([held.object for held in result])}")


def _all_but(objects: list[Held], indices: list[int]) -> list[Held]:
    return [objects[k] for k in sorted(set(range(len(objects))) - set(indices))]


class Drop(_OnSelection):
    """Lower the selected objects straight down until they touch"""

    bl_idname, bl_label = "jostle.drop", "Drop"
    LEFT = "Not dropped, being locked, without faces or over nothing"

    def work(self, selection: Selection) -> Work:
        groups = [held.ids if may_fall(held) else [] for held in selection.held]
        return lambda _: _all_but(selection.held, selection.scene.drop_groups(groups))


class Settle(Falling, _OnSelection):
    """Let the selected objects fall, tip and come to rest"""

    bl_idname, bl_label = "jostle.settle", "Settle"
    LEFT = "Not settled, being locked, without faces or over nothing"

    def work(self, selection: Selection) -> Work:
        return settling(selection.scene, selection.held, self.friction, self.upright)


class Separate(_OnSelection):
    """Move the selected objects the shortest way clear of whatever they overlap"""

    bl_idname, bl_label = "jostle.separate", "Separate"
    LEFT = "Not freed, being locked or shut in"

    def work(self, selection: Selection) -> Work:
        solid = [held for held in selection.held if len(held.ids) > 1]
        locked = [held for held in solid if held.is_locked("translate")]
        # The smallest first: once a cup is out of the table, the table need not move.
        free = sorted(set(solid) - set(locked), key=lambda held: (held.object.dimensions.length, held.ids))

        def work(progress: Callable[[float], bool]) -> list[Held]:
            clear = selection.scene.separate_groups([held.ids for held in free], progress=progress)
            return locked + _all_but(free, clear)

        return work


CLASSES = (Drop, Settle, Separate)
