"""One stroke of the brush, in world terms: no mouse, and no keys."""

import random
from collections.abc import Iterator
from functools import cached_property, partial

import bpy
import numpy as np

from ..common import UP, Floats, jostle
from ..left import counted
from ..placing.channels import Channels
from ..placing.load import PropsAround
from ..reader import SceneReader, Test, obstacle_test, visibility_test
from ..settings import SETTLE, STREW, STREW_SETTINGS, arguments_of, settings_of
from .jobs import POURED, Copies, Delivery, chosen_job, ground_of, job_to_pour_into
from .looks import Family, hidden_of
from .marks import COPY, INSTANCER
from .masks import masks_on
from .props import Prop, Props, engine_arguments, meshes_off_stage, sources, weighed
from .spots import MOST_HITS, Spot, pick

#: Adding an object makes Blender rebuild its dependency graph, which takes longer than a frame in a file with
#: more objects than this. There a stroke shows its props as instances, and makes the objects when it ends.
_FEW_OBJECTS = 200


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
        if not self.settings.props:
            # The ground is often selected along with the props, and nobody means to paint with it.
            names = ground_of(job)
            if ground and ground.dimensions.length > 2 * self.radius and (mode == "STREW" or len(roots) > 1):
                names.add(ground.name)
            roots = [root for root in roots if root.name not in names]
        self._source = Props(context, roots, is_obstacle=self._obstacle_test(context))
        self._weights = weighed(self._source.kinds)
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

    def take_back(self) -> None:
        self._end_preview()
        super().take_back()

    @property
    def is_empty(self) -> bool:
        return not self._added


class _Pouring(_Adding):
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
        return f"Poured {counted(len(self._added), 'prop')}"


class _Strewing(_Adding):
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
        return f"Strewed {counted(len(self._added), 'prop')}"


class _Editing(Stroke):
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

    def _family(self, id: int) -> Family:
        """The job's prop that has this shape. It is empty if there is none that the brush may edit."""
        if id not in self._families:
            family = self._copies.family_with(self._reader.owner_of(id))
            self._families[id] = [] if not family or self._copies.refusal(family) else family
        return self._families[id]

    def _own(self, id: int) -> list[int]:
        if id in self._rows:
            return [id]
        return [one for member in self._family(id) for one in self._reader.shapes_of(member)]

    def _loose(self, id: int) -> list[int]:
        """Anything may fall that a drag would carry, but not the ground, nor a whole instancer."""
        if own := self._own(id):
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
        for root, id in {(self._family(id) or [self._around.root_of(id)])[0]: id for id in shapes}.items():
            channels = self._moved[root] = self._moved.get(root) or Channels(root)
            motion = self.scene.matrix(id) @ np.linalg.pinv(self._reader.matrix_as_read(id))
            channels.write(channels.solve(motion @ channels.frame))

    @property
    def is_empty(self) -> bool:
        return not (self._erased or self._rows_erased or self._moved or self._rows_moved)

    @property
    def words(self) -> str:
        if self.is_empty and not self._stuck:
            verb = "erase" if self.mode == "ERASE" else "push aside"
            return f'The brush found no props of the job "{self._job}" that it could {verb}'
        if self.mode == "ERASE":
            return f"Erased {counted(len(self._erased) + self._rows_erased, 'prop')}"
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


def begin(context: bpy.types.Context, mode: str, ground: bpy.types.Object | None = None) -> Stroke:
    """Starts a stroke on the chosen job. `ground` is the object under the mouse, if that is known."""
    context.view_layer.update()  # a script may just have added or removed objects
    job = chosen_job(context)
    if mode == "POUR":
        return _Pouring(context, mode, job or job_to_pour_into(context), ground)
    return _Strewing(context, mode, job, ground) if mode == "STREW" else _Editing(context, mode, job)
