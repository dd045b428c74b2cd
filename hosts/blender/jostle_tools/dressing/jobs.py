"""Jobs. A job is a collection of props that were strewn or poured together, as objects or as an instancer."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import bpy
import numpy as np

from ..common import Floats, in_object_mode, reporting
from ..fixed import Fixed
from ..placing.channels import refusal
from ..placing.cloning import show_in_view
from ..placing.hierarchy import Families, children_of, family_of
from ..references import References
from ..settings import settings_of
from .instancer import Instancer, is_instancer, new_instancer
from .looks import Family, Hidden
from .marks import COPY, JOB, is_dressing, mark, mark_of, stem_of
from .props import Prop, copy_family, copy_prop

#: Blender takes minutes to make more objects than this.
MOST_OBJECTS = 100_000
#: The name of a job that pouring starts.
POURED = "Poured"


def _layers(layer: bpy.types.LayerCollection) -> Iterator[bpy.types.LayerCollection]:
    for child in layer.children:
        yield child
        yield from _layers(child)


def _is_shown(context: bpy.types.Context, job: bpy.types.Collection) -> bool:
    layers = _layers(context.view_layer.layer_collection)
    return any(layer.collection == job and layer.is_visible and not layer.exclude for layer in layers)


def _job_in_scene(context: bpy.types.Context) -> bpy.types.Collection | None:
    job = settings_of(context).job
    if job is None or job not in context.scene.collection.children_recursive:
        return None
    mark_of(job, JOB)
    return job


def _why_not(context: bpy.types.Context, job: bpy.types.Collection) -> str:
    """Says why the job cannot be edited, in words that can follow its name, or else nothing."""
    settings = settings_of(context)
    for name, holder in (("Fixed", settings.fixed), ("Sources", settings.props)):
        if holder and job in (holder, *holder.children_recursive):
            return f"is in the {name} collection"
    if job.library or job.override_library:
        return "comes from another file"
    return "" if _is_shown(context, job) else "is hidden"


def chosen_job(context: bpy.types.Context) -> bpy.types.Collection | None:
    """The job that the artist has chosen, if any. One that cannot be edited is refused."""
    job = _job_in_scene(context)
    if job and (words := _why_not(context, job)):
        raise ValueError(f'the job "{job.name}" {words}; change that, or choose another job')
    return job


def job_to_pour_into(context: bpy.types.Context) -> bpy.types.Collection | None:
    """Pour at Cursor goes on with the chosen job, unless that is a strewn surface or a filled container."""
    if job := _job_in_scene(context):
        is_other_work = (mark_of(job, JOB) or {}).get("made_by") in ("strew", "fill")
        return None if is_other_work or _why_not(context, job) else job
    older = (one for one in context.scene.collection.children if one.name.partition(".")[0] == POURED)
    return next((one for one in older if JOB not in one and not _why_not(context, one)), None)


def start_job(context: bpy.types.Context, name: str, made_by: str) -> bpy.types.Collection:
    job = settings_of(context).job = bpy.data.collections.new(name)
    job.color_tag = "COLOR_02"
    mark(job, JOB, made_by=made_by)
    context.scene.collection.children.link(job)
    return job


def note_ground(job: bpy.types.Collection | None, objects: Sequence[bpy.types.Object]) -> None:
    if job:
        job[JOB]["ground"] = [obj.name for obj in objects]


def ground_of(job: bpy.types.Collection | None) -> set[str]:
    return set(((job and mark_of(job, JOB)) or {}).get("ground", ()))


def note_bed(job: bpy.types.Collection | None, bed: float) -> None:
    if job and JOB in job and bed > job[JOB].get("bed", 0):
        job[JOB]["bed"] = bed


def jobs_in(context: bpy.types.Context) -> list[bpy.types.Collection]:
    return [one for one in context.scene.collection.children_recursive if JOB in one]


def beds_in(context: bpy.types.Context) -> dict[bpy.types.Object, float]:
    """For each copy and instancer of a job that was strewn or poured with Bed, that job's deepest."""
    beds = {job: bed for job in jobs_in(context) if (bed := mark_of(job, JOB).get("bed"))}
    return {obj: bed for job, bed in beds.items() for obj in job.all_objects[:] if is_dressing(obj)}


class Copies:
    """Finds the props that are ours among some objects, and says which of those must stay as they are."""

    def __init__(self, context: bpy.types.Context, objects: Sequence[bpy.types.Object]) -> None:
        self._objects, self._fixed = frozenset(objects), Fixed(context)
        chosen = settings_of(context).props
        self._sources = frozenset(chosen.all_objects[:] if chosen else ())

    @cached_property
    def _children(self) -> Families:
        return children_of(bpy.data.objects[:])

    def _is_ours(self, obj: bpy.types.Object | None) -> bool:
        return obj in self._objects and mark_of(obj, COPY) is not None

    def family_with(self, obj: bpy.types.Object) -> Family:
        """The prop that the object is a part of. It is empty if the object is not ours."""
        if not self._is_ours(obj):
            return []
        while self._is_ours(obj.parent):
            obj = obj.parent
        return family_of(obj, self._children)

    def refusal(self, family: Family) -> str:
        """Says why the prop must stay as it is, in words that can follow its name, or nothing."""
        root = family[0]
        if words := self._fixed.refusal(root) or refusal(root):
            return words
        if not self._sources.isdisjoint(family):
            return "is in the Sources collection"
        if not all(map(self._is_ours, family)):
            return "has a child of your own"
        return "is locked" if any(root.lock_location) or any(root.lock_rotation) else ""

    @cached_property
    def _references(self) -> References:
        return References(self._objects)

    def claim(self, family: Family) -> str:
        """Says what the artist would lose if the prop were removed, in words that can follow its name."""
        for obj in family:
            for user in (user for user in self._references.to(obj) if user not in family):
                verb = "is in the collection" if isinstance(user, bpy.types.Collection) else "is used by"
                return f"{verb} {user.name}"
            if obj[COPY].get("stem") not in (None, stem_of(obj)):
                return "has a name of your own"
            if obj.asset_data:
                return "is marked as an asset"
        return "is unselectable" if family[0].hide_select else ""


def instancers_in(context: bpy.types.Context, job: bpy.types.Collection | None) -> list[bpy.types.Object]:
    """Those that show and are not fixed."""
    fixed, found = Fixed(context), filter(is_instancer, job.all_objects[:] if job else ())
    return [obj for obj in found if obj.visible_get() and not fixed.refusal(obj)]


class Delivery:
    """Adds props to a job, and can take them all back.

    Args:
        job: If it is None, a new job is started when the first props come, with this `name` and `made_by`.
        as_instances: Gives an instancer to a job that has none. One that has an instancer always uses it.
    """

    def __init__(
        self,
        context: bpy.types.Context,
        job: bpy.types.Collection | None,
        name: str,
        made_by: str,
        as_instances: bool,
    ) -> None:
        self.job, self._name, self._made_by, self._as_instances = job, name, made_by, as_instances
        self.instancers = [Instancer(obj) for obj in instancers_in(context, job)]
        self._settings = settings_of(context)
        self._job_before = self._settings.job
        self._made: list[bpy.types.ID] = []
        self._own_instancer: Instancer | None = None
        # For the first object of each source: its shape in the instancer, or its first copy.
        self._shapes: dict[bpy.types.Object, int] = {}
        self._firsts: dict[bpy.types.Object, Family] = {}

    def check_room(self, count: int, kinds: Sequence[Prop]) -> None:
        objects = count * sum(len(prop.family) for prop in kinds) // len(kinds)
        if objects > MOST_OBJECTS and self.makes_objects:
            raise ValueError(
                f"that would make {objects:,} objects, and the most is {MOST_OBJECTS:,}; tick As Instances"
            )

    @property
    def makes_objects(self) -> bool:
        return not (self._as_instances or self.instancers)

    def home(self, context: bpy.types.Context) -> bpy.types.Collection:
        """The job, which from now on is the chosen one."""
        if self.job is None:
            self.job = start_job(context, self._name, self._made_by)
            self._made.append(self.job)
        elif self._settings.job != self.job:
            if JOB not in self.job:
                mark(self.job, JOB, made_by=self._made_by)
            self._settings.job = self.job
        return self.job

    def instancer(self, context: bpy.types.Context) -> Instancer:
        if not self.instancers:
            self._own_instancer = Instancer(new_instancer(self.home(context)))
            self.instancers.append(self._own_instancer)
            _bring_into_view(context, [self._own_instancer.object])
        return self.instancers[0]

    def add(
        self, context: bpy.types.Context, placed: Sequence[tuple[Prop, Floats]]
    ) -> list[bpy.types.Object]:
        """Returns the object that is, or instances, each of these props."""
        if not placed:
            return []
        if self.makes_objects:
            copies = self.add_objects(
                context, [(prop.family, prop.hidden, matrix) for prop, matrix in placed]
            )
            return [copy for copy in copies if copy.parent is None]
        instancer = self.instancer(context)
        for prop in dict.fromkeys(prop for prop, _ in placed if prop.family[0] not in self._shapes):
            self._shapes[prop.family[0]] = instancer.shape_for(prop.family, prop.hidden)
        shapes = [self._shapes[prop.family[0]] for prop, _ in placed]
        instancer.add(shapes, np.array([matrix for _, matrix in placed]))
        instancer.write()
        return [instancer.object] * len(placed)

    def add_objects(
        self, context: bpy.types.Context, rows: Sequence[tuple[Family, Hidden, Floats]]
    ) -> Family:
        """Makes linked copies of each family at a world matrix, and returns them all."""
        home, start = self.home(context), len(self._made)
        for family, hidden, matrix in rows:
            # Changing whether an object is hidden is slow, so later copies are made from the first.
            if first := self._firsts.get(family[0]):
                self._made += copy_family(first, matrix)
            else:
                self._firsts[family[0]] = copy_prop(family, hidden, matrix)
                self._made += self._firsts[family[0]]
        copies = self._made[start:]
        for copy in copies:
            home.objects.link(copy)
        _bring_into_view(context, copies)
        return copies

    def take_back(self) -> None:
        for instancer in self.instancers:
            instancer.take_back()
        if self._own_instancer:
            self._own_instancer.remove()
        if self._made:
            bpy.data.batch_remove(self._made)
        if self._settings.job != self._job_before:
            self._settings.job = self._job_before


def _bring_into_view(context: bpy.types.Context, objects: Sequence[bpy.types.Object]) -> None:
    """A copy of a selected source would be selected, and so would be a source for the next stroke."""
    if getattr(context.space_data, "local_view", None):
        show_in_view(context, objects)
    for obj in objects:
        obj.select_set(False)


class NewJob(bpy.types.Operator):
    """Start an empty job for the brush. It will not change the props of other jobs"""

    bl_idname, bl_label, bl_options = "jostle.new_job", "New Job", {"UNDO"}

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return in_object_mode(context)

    def execute(self, context: bpy.types.Context) -> set[str]:
        with reporting(self):
            start_job(context, "Job", "brush")
            return {"FINISHED"}
        return {"CANCELLED"}


CLASSES = (NewJob,)
