"""What the commands that add props to the scene have in common."""

from collections.abc import Iterable, Sequence

import bpy
import numpy as np

from ..common import in_object_mode, jostle, named
from ..job import JobOperator
from ..left import counted
from ..placing.hierarchy import Families, families_of
from ..reader import SceneReader
from ..settings import settings_of
from .jobs import note_bed
from .looks import Family
from .props import Prop

#: An object that is at least this share of the size of a surface or a container is taken for another one.
ALIKE = 2 / 3


def shown_families(context: bpy.types.Context) -> Families:
    """What shows of each selected hierarchy, in the order of their names."""
    families = families_of(context, sorted(context.selected_objects, key=lambda obj: obj.name_full))
    return {root: [one for one in family if one.visible_get()] for root, family in families.items()}


def largest_apart(context: bpy.types.Context, noun: str) -> tuple[list[Family], list[bpy.types.Object]]:
    """Returns the selected hierarchies of about the largest size, and the first object of each other one."""
    shown = shown_families(context)
    reader = SceneReader(context.evaluated_depsgraph_get(), None, (one for f in shown.values() for one in f))

    def size(family: Family) -> float:
        points = reader.scene.merge(ids_of(reader, family)).points
        return float(np.sqrt(np.square(np.ptp(points, axis=0)).sum())) if len(points) else 0

    sizes = {root: size(family) for root, family in shown.items()}
    least = ALIKE * max(sizes.values())
    if not (roots := [root for root in shown if sizes[root] < least]):
        alike = f"; all that is selected is of about one size, and so counts as {noun}s" * (len(shown) > 1)
        raise ValueError(f"select some props as well as the {noun}, or choose a Sources collection{alike}")
    return [family for root, family in shown.items() if sizes[root] >= least], roots


def copies_of(context: bpy.types.Context, kinds: Iterable[Prop]) -> str:
    """Words for the end of a report, which name the sources if they were picked out of the selection."""
    return "" if settings_of(context).props else f" (copies of {named([one.family[0] for one in kinds])})"


def ids_of(reader: SceneReader, objects: Iterable[bpy.types.Object]) -> list[int]:
    return [id for obj in objects for id in reader.ids_of[obj]]


class Adding(JobOperator):
    """Its `prepare` must set `source` to the `Props`, and `delivery` to the `Delivery`."""

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return in_object_mode(context)

    def deliver(
        self, context: bpy.types.Context, outcomes: Sequence[list[int]], verb: str, *warnings: str
    ) -> None:
        """Makes the props that the engine has added, and reports them with any warnings."""
        ids = [id for outcome in outcomes for id in outcome]
        try:
            self.delivery.add(context, self.source.placed(ids))
        except Exception:
            self.delivery.take_back()
            raise
        note_bed(self.delivery.job, getattr(self, "bed", 0))
        context.view_layer.update()
        reasons = (why for outcome in outcomes for why in getattr(outcome, "reasons", {}).values())
        if restless := sum(reason is jostle.Reason.OUT_OF_STEPS for reason in reasons):
            warnings += (f"{restless:,} had not come to rest when the steps ran out",)
        done = f"{verb} {counted(len(ids), 'prop')}{copies_of(context, self.source.kinds)}"
        said = [done, *filter(None, warnings)]
        self.report({"WARNING" if len(said) > 1 else "INFO"}, ". ".join(said))
