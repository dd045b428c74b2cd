"""The strokes that strew and pour."""

from functools import cached_property

import bpy
import numpy as np

from ...common import UP, Floats
from ...left import counted
from ...settings import SETTLE, STREW, STREW_SETTINGS, arguments_of
from ..adding import ALIKE, copies_of
from ..jobs import Delivery, ground_of, note_bed
from ..marks import COPY
from ..masks import masks_on
from ..props import Prop, Props, engine_arguments, sources, weighed
from ..spots import Spot
from .base import Stroke

#: Adding an object makes Blender rebuild its dependency graph, which takes longer than a frame in a file with
#: more objects than this. There a stroke shows its props as instances, and makes the objects when it ends.
_FEW_OBJECTS = 200


class _Adding(Stroke):
    def __init__(
        self,
        context: bpy.types.Context,
        mode: str,
        job: bpy.types.Collection | None,
        ground: bpy.types.Object | None,
    ) -> None:
        super().__init__(context, mode, job)
        roots = sources(context)
        offered = len(roots)
        if not self.settings.props:
            # The ground is often selected along with the props, and nobody means to paint with it.
            names = ground_of(job)
            if ground and ground.dimensions.length > 2 * self.radius and (mode == "STREW" or len(roots) > 1):
                names.add(ground.name)
                least = ALIKE * ground.dimensions.length if ground.select_get() else np.inf
                names.update(root.name for root in roots if root.dimensions.length >= least)
            roots = [root for root in roots if root.name not in names]
        self._source = Props(context, roots, is_obstacle=self._obstacle_test(context))
        self._weights = weighed(self._source.kinds)
        self._guess = "" if len(roots) == offered else copies_of(context, self._weights)
        self._open(context, self._source.reader)
        #: For each id that the stroke has added, an object that is marked as ours.
        self._added: dict[int, bpy.types.Object] = {}
        self._preview: Delivery | None = None
        self._previewed: list[tuple[Prop, Floats]] = []

    def _owner_of(self, id: int) -> bpy.types.Object:
        return self._added.get(id) or super()._owner_of(id)

    def _add(self, context: bpy.types.Context, ids: list[int]) -> None:
        placed, delivery = self._source.placed(ids), self._delivery
        if placed and not self._preview and delivery.makes_objects and len(bpy.data.objects) > _FEW_OBJECTS:
            self._preview = Delivery(context, delivery.home(context), "", "", as_instances=True)
        if self._preview:
            self._previewed += placed
        self._added.update(zip(ids, (self._preview or delivery).add(context, placed), strict=True))

    def _end_preview(self) -> None:
        preview, self._preview = self._preview, None
        if preview:
            preview.take_back()

    def finish(self, context: bpy.types.Context) -> None:
        self._end_preview()
        self._delivery.add(context, self._previewed)
        note_bed(self._delivery.job, self.settings.bed if self.mode == "POUR" else self.settings.strew_bed)

    def take_back(self) -> None:
        self._end_preview()
        super().take_back()

    @property
    def is_empty(self) -> bool:
        return not self._added


class PouringStroke(_Adding):
    STEP = 1.0

    def dab(self, context: bpy.types.Context, spot: Spot) -> None:
        chance = self._chance_at(spot)
        (prop,) = chance.choices(list(self._weights), list(self._weights.values()))
        # High enough that, on a slope, the uphill side of the disc is not underground.
        rise = self.radius * np.hypot(*spot.normal[:2]) / max(spot.normal[2], 0.5)
        ids = self.scene.scatter(
            prop.mesh,
            count=1,
            centre=spot.point + spot.normal * prop.size / 2 + np.multiply(UP, rise),
            radius=self.radius,
            seed=chance.getrandbits(63),
            size_variation=self.settings.size_variation,
            matrices=[prop.matrix],
            **arguments_of(self.settings, SETTLE),
        )
        self._add(context, ids)

    @property
    def words(self) -> str:
        if self.is_empty:
            return "There was nothing under the brush to pour onto"
        return f"Poured {counted(len(self._added), 'prop')}{self._guess}"


class StrewingStroke(_Adding):
    @cached_property
    def _earlier(self) -> list[int]:
        """The job's props from before this stroke."""
        return [
            *self._rows,
            *(id for obj in self._members if COPY in obj for id in self._reader.shapes_of(obj)),
        ]

    @cached_property
    def _masks(self) -> dict[bpy.types.Object, dict[int, Floats]]:
        """For each surface that the stroke has met, what `masks_on` gave."""
        return {}

    def _surfaces(self, spot: Spot) -> dict[int, bpy.types.Object]:
        """The one at the middle, and its like within the disc: the next floor tile, but not a boulder."""
        found, least = {spot.id: spot.object}, spot.object.dimensions.length / 2
        for point in (*spot.ring(0.9 * self.radius, 8), *spot.ring(0.45 * self.radius, 4)):
            other = self.aim(point + spot.normal * self.radius, -spot.normal)
            if other and other.object.dimensions.length >= least:
                found[other.id] = other.object
        return found

    def dab(self, context: bpy.types.Context, spot: Spot) -> None:
        options = {spec.name: getattr(self.settings, STREW_SETTINGS[name]) for name, spec in STREW.items()}
        options |= {"count": self.settings.dab_count, "seed": self._chance_at(spot).getrandbits(63)}
        surfaces = self._surfaces(spot)
        for obj in {*surfaces.values()} - self._masks.keys():
            self._masks[obj] = masks_on(context, self._reader, obj, self.settings)
        ids = self.scene.strew(
            on=list(surfaces),
            masks={id: self._masks[obj][id] for id, obj in surfaces.items() if id in self._masks[obj]},
            centre=spot.point,
            radius=self.radius,
            weights=list(self._weights.values()),
            spaced_from=np.array([*self._earlier, *self._added] if self.settings.spacing else [], np.int64),
            **options | engine_arguments(list(self._weights)),
        )
        self._add(context, ids)

    @property
    def words(self) -> str:
        if self._chance is None:
            return "There was nothing under the brush to strew on"
        if self.is_empty:
            ways = "a larger Radius or Steepest Slope, or less Spacing" + " or no Mask" * bool(
                self.settings.mask
            )
            return f"There was no room under the brush. Try {ways}"
        return f"Strewed {counted(len(self._added), 'prop')}{self._guess}"
