"""What all strokes have in common: the job, the engine's scene and the aim."""

import random
from collections.abc import Iterator

import bpy
import numpy as np

from ...common import Floats
from ...reader import SceneReader, Test, obstacle_test, visibility_test
from ...settings import settings_of
from ..jobs import POURED, Delivery
from ..looks import hidden_of
from ..props import meshes_off_stage
from ..spots import MOST_HITS, Spot, pick


class Stroke:
    """Each dab shows at once. The stroke must end with `finish` or `take_back`."""

    #: From one dab to the next, as a share of the radius.
    STEP = 0.5

    def __init__(self, context: bpy.types.Context, mode: str, job: bpy.types.Collection | None) -> None:
        self.mode, self.settings = mode, settings_of(context)
        self.radius: float = self.settings.radius
        self._members = job.all_objects[:] if job else []
        name, made_by = (POURED, "pour") if mode == "POUR" else ("Strewn", "strew")
        as_instances = self.settings.as_instances and not self._members
        self._delivery = Delivery(context, job, name, made_by, as_instances)
        # For the id of each instance, the place of its instancer in the delivery's, and its row there.
        self._rows: dict[int, tuple[int, int]] = {}
        self._chance: random.Random | None = None

    def _obstacle_test(self, context: bpy.types.Context) -> Test:
        """The job's props count even if they are ignored. `_open` adds its instancers, prop by prop."""
        is_obstacle, is_visible = obstacle_test(context), visibility_test(context)
        members, apart = frozenset(self._members), {one.object for one in self._delivery.instancers}
        return lambda obj: obj not in apart and (is_visible if obj in members else is_obstacle)(obj)

    def _open(self, context: bpy.types.Context, reader: SceneReader) -> None:
        self._reader, self.scene = reader, reader.scene
        for k, instancer in enumerate(self._delivery.instancers):
            meshes = meshes_off_stage(context, [(one, hidden_of(one)) for one in instancer.families])
            matrices, shapes = instancer.matrices(), instancer.shapes
            for shape, mesh in enumerate(meshes):
                rows = np.flatnonzero(shapes == shape)
                ids = self.scene.add_many(mesh, matrices[rows])
                self._rows.update(zip(ids.tolist(), ((k, row) for row in rows.tolist()), strict=True))

    def _owner_of(self, id: int) -> bpy.types.Object:
        if id in self._rows:
            return self._delivery.instancers[self._rows[id][0]].object
        return self._reader.owner_of(id)

    def _hits(self, origin: Floats, ray: Floats) -> Iterator[Spot]:
        passed: list[int] = []
        while len(passed) < MOST_HITS and (hit := self.scene.cast(origin, ray, passed)):
            passed.append(hit.id)
            yield Spot(hit.point, hit.normal, self._owner_of(hit.id), hit.id)

    def aim(self, origin: Floats, ray: Floats) -> Spot | None:
        return pick(self._hits(origin, ray), self.mode, self.radius)

    def _chance_at(self, spot: Spot) -> random.Random:
        """Each stroke differs from the last, but the same strokes give the same props."""
        if self._chance is None:
            count = len(self._members) + len(self._rows)
            self._chance = random.Random(f"{self.settings.seed} {count} {spot.point.round(4).tolist()}")
        return self._chance

    def dab(self, context: bpy.types.Context, spot: Spot) -> None:
        raise NotImplementedError

    @property
    def is_empty(self) -> bool:
        raise NotImplementedError

    @property
    def words(self) -> str:
        """What the stroke has done so far or, if it is empty, why."""
        raise NotImplementedError

    def finish(self, context: bpy.types.Context) -> None:
        for instancer in self._delivery.instancers:
            instancer.finish()

    def take_back(self) -> None:
        self._delivery.take_back()
