"""What the commands that add props to the scene have in common."""

from collections.abc import Iterable

import bpy
import numpy as np

from ..common import in_object_mode, jostle
from ..job import JobOperator
from ..left import counted
from ..placing.hierarchy import families_of
from ..reader import SceneReader
from .looks import Family


def largest_apart(context: bpy.types.Context) -> tuple[Family, list[bpy.types.Object]]:
    """Returns the largest selected hierarchy, and the first object of each of the others."""
    families = families_of(context, sorted(context.selected_objects, key=lambda obj: obj.name_full))
    shown = {root: [one for one in family if one.visible_get()] for root, family in families.items()}
    reader = SceneReader(context.evaluated_depsgraph_get(), None, (one for f in shown.values() for one in f))

    def size(root: bpy.types.Object) -> float:
        points = reader.scene.merge(ids_of(reader, shown[root])).points
        return float(np.square(np.ptp(points, axis=0)).sum()) if len(points) else 0

    largest = max(families, key=size)
    return shown[largest], [root for root in families if root != largest]


def ids_of(reader: SceneReader, objects: Iterable[bpy.types.Object]) -> list[int]:
    return [id for obj in objects for id in reader.ids_of[obj]]


class Adding(JobOperator):
    """Its `prepare` must set `source` to the `Props`, and `delivery` to the `Delivery`."""

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return in_object_mode(context)

    def deliver(self, context: bpy.types.Context, ids: list[int], verb: str, *warnings: str) -> None:
        """Makes the props that the engine has added, and reports them with any warnings."""
        try:
            self.delivery.add(context, self.source.placed(ids))
        except Exception:
            self.delivery.take_back()
            raise
        context.view_layer.update()
        reasons = getattr(ids, "reasons", {}).values()
        if restless := sum(reason is jostle.Reason.OUT_OF_STEPS for reason in reasons):
            warnings += (f"{restless:,} had not come to rest when the steps ran out",)
        said = [f"{verb} {counted(len(ids), 'prop')}", *filter(None, warnings)]
        self.report({"WARNING" if len(said) > 1 else "INFO"}, ". ".join(said))
