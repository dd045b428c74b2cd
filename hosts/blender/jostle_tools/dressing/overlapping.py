"""Select Overlapping."""

import bpy
from bpy.props import BoolProperty, EnumProperty

from ..common import in_object_mode
from ..job import JobOperator, Work
from ..placing.hierarchy import ancestors
from ..reader import SceneReader, obstacle_test


class SelectOverlapping(JobOperator):
    """Select the visible objects that reach into one another. Resting contact does not count"""

    bl_idname, bl_label = "jostle.select_overlapping", "Select Overlapping"

    smaller_only: BoolProperty(
        name="Smaller Only", description="Of each pair select only the smaller: the cup, but not the table"
    )
    allow: EnumProperty(
        name="Allow",
        default="PARENTS",
        description="Overlaps that are meant",
        items=[
            ("NONE", "None", "Only the shapes that one object instances may overlap"),
            ("PARENTS", "Parents", "An object may overlap its parents"),
            ("HIERARCHIES", "Hierarchies", "Objects with a parent in common may overlap"),
        ],
    )

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return in_object_mode(context)

    def prepare(self, context: bpy.types.Context) -> Work:
        reader = self.reader = SceneReader(context.evaluated_depsgraph_get(), obstacle_test(context))
        return lambda progress: reader.scene.overlaps(progress=progress)

    def _is_meant(self, a: bpy.types.Object, b: bpy.types.Object) -> bool:
        if self.allow == "HIERARCHIES":
            return bool([a, *ancestors(a)][-1] == [b, *ancestors(b)][-1])
        return bool(a == b or (self.allow == "PARENTS" and (a in ancestors(b) or b in ancestors(a))))

    def finish(self, context: bpy.types.Context, result: list[tuple[int, int]]) -> None:
        owners = ((self.reader.owner_of(low), self.reader.owner_of(high)) for low, high in result)
        pairs = {frozenset(pair) for pair in owners if not self._is_meant(*pair)}
        by_size = [sorted(pair, key=lambda obj: (obj.dimensions.length, obj.name)) for pair in pairs]
        found = {obj for pair in by_size for obj in pair[: 1 if self.smaller_only else 2]}
        for obj in {*context.selected_objects, *found}:
            obj.select_set(obj in found)
        if found and context.active_object not in found:
            context.view_layer.objects.active = min(found, key=lambda obj: obj.name)
        count = "1 pair overlaps" if len(pairs) == 1 else f"{len(pairs)} pairs overlap"
        self.report({"INFO"}, count if pairs else "Nothing overlaps")


CLASSES = (SelectOverlapping,)
