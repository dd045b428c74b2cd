"""Select Overlapping."""

import bpy
import numpy as np
from bpy.props import BoolProperty, EnumProperty

from ..common import in_object_mode
from ..fixed import Fixed
from ..job import JobOperator, Work
from ..placing.hierarchy import ancestors
from ..reader import SceneReader, obstacle_test, seniority

#: Sizes within this ratio differ only by rounding.
_ALIKE = 1.0001
#: An instancer's size is judged from this many of its shapes.
_MOST_MEASURED = 100


class SelectOverlapping(JobOperator):
    """Select the visible objects that reach into one another. Resting contact does not count"""

    bl_idname, bl_label = "jostle.select_overlapping", "Select Overlapping"

    smaller_only: BoolProperty(
        name="Smaller Only",
        description="Of each pair select only the smaller that is not fixed: the cup, but not the table. "
        "Of twins it is the copy",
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

    def _size(self, obj: bpy.types.Object) -> float:
        """Blender gives no dimensions for what an object instances, so that is measured here."""
        shapes = self.reader.shapes_of(obj)
        if len(shapes) == 1:
            return float(obj.dimensions.length)
        sample = self.reader.scene.merge(shapes[:: 1 + len(shapes) // _MOST_MEASURED]).points
        return float(np.linalg.norm(np.ptp(sample, axis=0))) if len(sample) else 0.0

    def _smaller(
        self, context: bpy.types.Context, pairs: set[frozenset[bpy.types.Object]]
    ) -> set[bpy.types.Object]:
        fixed, found = Fixed(context), set()
        sizes = {obj: self._size(obj) for obj in frozenset().union(*pairs)}
        for pair in pairs:
            if free := [obj for obj in pair if not fixed.is_fixed(obj)]:
                least = min(sizes[obj] for obj in free)
                found.add(max((obj for obj in free if sizes[obj] <= least * _ALIKE), key=seniority))
        return found

    def finish(self, context: bpy.types.Context, result: list[tuple[int, int]]) -> None:
        owners = ((self.reader.owner_of(low), self.reader.owner_of(high)) for low, high in result)
        pairs = {frozenset(pair) for pair in owners if not self._is_meant(*pair)}
        found = self._smaller(context, pairs) if self.smaller_only else set().union(*pairs)
        for obj in {*context.selected_objects, *found}:
            obj.select_set(obj in found)
        if found and context.active_object not in found:
            context.view_layer.objects.active = min(found, key=lambda obj: obj.name)
        count = "1 pair overlaps" if len(pairs) == 1 else f"{len(pairs)} pairs overlap"
        self.report({"INFO"}, count if pairs else "Nothing overlaps")


CLASSES = (SelectOverlapping,)
