"""The strokes that erase and push aside."""

from functools import partial

import bpy
import numpy as np

from ...common import jostle
from ...left import Left, counted, in_sentences
from ...placing.channels import Channels
from ...placing.load import PropsAround
from ...reader import SceneReader
from ..jobs import Copies
from ..looks import Family
from ..marks import COPY, INSTANCER
from ..spots import Spot
from .base import Stroke


class EditingStroke(Stroke):
    """Erases or pushes aside."""

    STEP = 0.25

    def __init__(self, context: bpy.types.Context, mode: str, job: bpy.types.Collection | None) -> None:
        if job is None:
            raise ValueError(
                "the brush edits only the props of a job; choose one as Job, or strew some first"
            )
        super().__init__(context, mode, job)
        self._open(context, SceneReader(context.evaluated_depsgraph_get(), self._obstacle_test(context)))
        self._job, self._copies = job.name, Copies(context, self._members)
        self._around = PropsAround(
            context, self._reader, (obj for obj in self._members if obj.parent and COPY in obj)
        )
        self._last: Spot | None = None
        self._ground: bpy.types.Object | None = None
        self._families: dict[int, Family] = {}
        self._moved: dict[bpy.types.Object, Channels] = {}
        # An erased object is only shrunk to nothing until the stroke ends. That is quick, and can be undone.
        self._erased: dict[bpy.types.Object, tuple[Family, tuple[float, ...]]] = {}
        self._rows_erased, self._rows_moved = 0, set[int]()
        self._stuck: set[int] = set()  # the first id of each prop that found no room
        self._spared: Left = {}

    def _family(self, id: int) -> Family:
        """The job's prop that has this shape. It is empty if there is none that the brush may edit."""
        if id not in self._families:
            family = self._copies.family_with(self._reader.owner_of(id))
            self._families[id] = [] if not family or self._copies.refusal(family) else family
        return self._families[id]

    def _shapes(self, id: int) -> list[int]:
        if id in self._rows:
            return [id]
        return [one for member in self._family(id) for one in self._reader.shapes_of(member)]

    def _own(self, id: int) -> list[int]:
        family = self._family(id) if self.mode == "ERASE" and id not in self._rows else []
        if family and (words := self._copies.claim(family)):
            self._spared[family[0]] = words
            return []
        return self._shapes(id)

    def _loose(self, id: int) -> list[int]:
        """Anything may fall that a drag would carry, but not the ground, nor a whole instancer."""
        if own := self._shapes(id):
            return own
        family = self._around.family_of(self._around.root_of(id))
        stays = any(
            one == self._ground or INSTANCER in one or self._copies.family_with(one) for one in family
        )
        return [] if stays else self._around.ids_of(id)

    def dab(self, context: bpy.types.Context, spot: Spot) -> None:
        if self._chance is None:  # with one seed, a stroke thins an area once, however often it passes
            self._seed = self._chance_at(spot).getrandbits(63)
        self._ground = None if COPY in spot.object else spot.object
        last, self._last = self._last or spot, spot
        push_aside = partial(self.scene.push_aside, heading=spot.point - last.point)
        result = (self.scene.erase if self.mode == "ERASE" else push_aside)(
            spot.point,
            self.radius,
            strength=self.settings.strength,
            seed=self._seed,
            own=self._own,
            loose=self._loose,
            friction=self.settings.friction,
            upright=self.settings.upright,
        )
        self._stuck = self._stuck - {*result.moved} | {self._own(id)[0] for id in result.left}
        self._write_instances(result)
        self._write_objects(result)

    def _write_instances(self, result: jostle.DabResult) -> None:
        for k, instancer in enumerate(self._delivery.instancers):
            removed, moved = (
                {id: self._rows[id][1] for id in ids if id in self._rows and self._rows[id][0] == k}
                for ids in (result.removed, result.moved)
            )
            if moved:
                instancer.move(list(moved.values()), np.array([self.scene.matrix(id) for id in moved]))
            if removed or moved:
                instancer.erase(list(removed.values()))
                instancer.write()
            self._rows_erased += len(removed)
            self._rows_moved.update(moved)

    def _write_objects(self, result: jostle.DabResult) -> None:
        for family in (self._family(id) for id in result.removed if id not in self._rows):
            if (root := family[0]) not in self._erased:
                self._erased[root], root.scale = (family, root.scale[:]), (0, 0, 0)
        shapes = [id for id in result.moved if id not in self._rows]
        roots = {(self._family(id) or [self._around.root_of(id)])[0]: id for id in shapes}
        self._moved |= {root: Channels(root) for root in roots if root not in self._moved}
        frames = [
            self.scene.matrix(id) @ np.linalg.pinv(self._reader.matrix_as_read(id)) @ self._moved[root].frame
            for root, id in roots.items()
        ]
        Channels.write([self._moved[root] for root in roots], frames)

    @property
    def is_empty(self) -> bool:
        return not (self._erased or self._rows_erased or self._moved or self._rows_moved)

    @property
    def words(self) -> str:
        if self.is_empty and not (self._stuck or self._spared):
            verb = "erase" if self.mode == "ERASE" else "push aside"
            return f'The brush found no props of the job "{self._job}" that it could {verb}'
        if self.mode == "ERASE":
            spared = f". Not erased: {in_sentences(self._spared)}" * bool(self._spared)
            return f"Erased {counted(len(self._erased) + self._rows_erased, 'prop')}{spared}"
        stuck = f", and found no room for {len(self._stuck):,}" * bool(self._stuck)
        return f"Pushed {counted(len(self._moved) + len(self._rows_moved), 'prop')} aside{stuck}"

    def finish(self, context: bpy.types.Context) -> None:
        super().finish(context)
        for root, channels in self._moved.items():
            if root not in self._erased:
                channels.auto_key(context)
        if self._erased:
            bpy.data.batch_remove([obj for family, _ in self._erased.values() for obj in family])

    def take_back(self) -> None:
        for root, (_, scale) in self._erased.items():
            root.scale = scale
        for channels in self._moved.values():
            channels.restore()
        super().take_back()
