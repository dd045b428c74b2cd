"""Make Instances and Make Objects, which turn props into one instancer and back."""

from collections import defaultdict
from collections.abc import Hashable, Sequence

import bpy
import numpy as np
from bpy.props import EnumProperty

from ..common import Floats, column, in_object_mode, placement, reporting
from ..fixed import Fixed
from ..left import Left, counted, in_sentences
from ..placing.channels import refusal
from ..placing.hierarchy import ancestors, families_of, select_only
from ..reader import visibility_test
from .instancer import Instancer, is_instancer
from .jobs import MOST_OBJECTS, Copies, Delivery, beds_in, chosen_job, jobs_in, note_bed
from .looks import Family, depends_on_its_place, hidden_of, look_of
from .marks import INSTANCER, JOB, PUT_AWAY, mark, mark_of
from .props import is_sheared

_SHAPED = ("MESH", "CURVE", "SURFACE", "FONT", "CURVES", "POINTCLOUD", "VOLUME")


class _Converting(bpy.types.Operator):
    bl_options = {"REGISTER", "UNDO"}

    of: EnumProperty(
        name="Of",
        options={"SKIP_SAVE", "HIDDEN"},
        items=[("SELECTION", "Selection", "The selected objects"), ("JOB", "Job", "The chosen job")],
    )

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return in_object_mode(context)

    def convert(self, context: bpy.types.Context, job: bpy.types.Collection | None) -> None:
        """Converts the job, or with None the selection."""
        raise NotImplementedError

    def execute(self, context: bpy.types.Context) -> set[str]:
        with reporting(self):
            context.view_layer.update()  # a script may just have added or removed objects
            job = chosen_job(context) if self.of == "JOB" else None
            if self.of == "JOB" and job is None:
                raise ValueError("choose a Job in the sidebar first")
            self.convert(context, job)
            return {"FINISHED"}
        return {"CANCELLED"}

    def say(self, done: str, left: Left) -> None:
        if left:
            self.report({"WARNING"}, f"{done}. Left as they were: {in_sentences(left)}")
        else:
            self.report({"INFO"}, done)


def _is_animated(obj: bpy.types.Object) -> bool:
    animation = obj.animation_data
    keyed = animation and (animation.action or animation.drivers or animation.nla_tracks)
    return bool(keyed or obj.constraints or obj.rigid_body or obj.parent_type != "OBJECT")


def _why_no_instance(family: Family) -> str:
    """Says why an instance would not look like this prop, in words that can follow its name, or nothing."""
    root = family[0]
    line = [root, *ancestors(root)]
    if INSTANCER in root:
        return "is an instancer already"
    if any(map(_is_animated, line)):
        return "is animated or constrained"
    if any(obj.instance_type in ("VERTS", "FACES") and obj not in family[1:] for obj in line):
        return "is instanced by its parent, or instances its children"
    if depends_on_its_place(family):
        return "has a modifier that depends on where it stands"
    return "is sheared or scaled flat" if is_sheared(np.array(root.matrix_world)) else ""


def _set_hidden(hidden: dict[bpy.types.Object, tuple[bool, bool]]) -> None:
    """Sets whether each is disabled in viewports and in renders. One at a time, that is slow."""
    if not hidden:
        return
    everything = bpy.data.objects
    rows = [k for k, obj in enumerate(everything[:]) if obj in hidden]
    flags = np.array([hidden[obj] for obj in everything[:] if obj in hidden])
    for name, values in zip(("hide_viewport", "hide_render"), flags.T, strict=True):
        all_values = column(everything, name, np.bool_)
        all_values[rows] = values
        everything.foreach_set(name, all_values)
    for obj in hidden:
        obj.update_tag()
    obj.hide_viewport = obj.hide_viewport  # this has Blender notice them all


def _put_away(objects: Sequence[bpy.types.Object]) -> None:
    for obj in objects:
        mark(obj, PUT_AWAY, hide_render=obj.hide_render)
        obj.select_set(False)
    _set_hidden(dict.fromkeys(objects, (True, True)))


class MakeInstances(_Converting):
    """Replace props with one geometry-nodes instancer, which is lighter and renders with no add-on"""

    bl_idname, bl_label = "jostle.make_instances", "Make Instances"

    def _sort_out(
        self, context: bpy.types.Context, objects: Sequence[bpy.types.Object]
    ) -> tuple[list[Family], list[Family], Left]:
        """Returns our own props, the artist's objects one by one, and why each of the rest must stay."""
        copies = Copies(context, [obj for job in jobs_in(context) for obj in job.all_objects[:]])
        fixed, is_visible = Fixed(context), visibility_test(context)
        marked = {obj for one in context.scene.jostle_audit.marks for obj in (one.object, one.other)}
        ours, theirs, left, seen = [], [], {}, set()
        for obj in objects:
            if obj in seen:
                continue
            if family := copies.family_with(obj):
                words = copies.refusal(family) or copies.claim(family)
                words = words or "has a parent of your own" * bool(family[0].parent)
                words = words or "is part of a fault that is marked as meant" * (family[0] in marked)
            elif obj.type in _SHAPED or (obj.instance_type == "COLLECTION" and obj.instance_collection):
                words = fixed.refusal(obj) or refusal(obj)
            else:
                continue
            prop = family or [obj]
            seen.update(prop)
            if not is_visible(prop[0]):
                continue
            if words := words or _why_no_instance(prop):
                left[prop[0]] = words
            elif family:
                ours.append(prop)
            else:
                theirs.append(prop)
        return ours, theirs, left

    def convert(self, context: bpy.types.Context, job: bpy.types.Collection | None) -> None:
        if job:
            objects = [obj for obj in job.all_objects[:] if not is_instancer(obj)]
        else:
            objects = [obj for one in families_of(context, context.selected_objects).values() for obj in one]
        ours, theirs, left = self._sort_out(context, objects)
        if not (props := ours + theirs):
            nothing = f'the job "{job.name}" has no objects' if job else "select some objects with faces"
            raise ValueError(f"no instances were made: {in_sentences(left)}" if left else nothing)
        if job is None:  # props that are all of one job stay in it
            roots = {family[0] for family in props}
            job = next((one for one in jobs_in(context) if roots <= set(one.objects[:])), None)
        delivery = Delivery(context, job, "Instanced", "instances", as_instances=True)
        try:
            instancer = delivery.instancer(context)
            shapes = [instancer.shape_for(family, hidden_of(family)) for family in props]
            instancer.add(shapes, np.array([np.array(family[0].matrix_world) for family in props]))
            instancer.write()
        except Exception:
            delivery.take_back()
            raise
        beds = beds_in(context)
        note_bed(delivery.job, max(beds.get(family[0], 0) for family in props))
        _put_away([obj for (obj,) in theirs])
        bpy.data.batch_remove([obj for family in ours for obj in family])
        context.view_layer.update()
        if self.of == "SELECTION":
            select_only(context, [instancer.object])
        hidden = f", and hid the {counted(len(theirs), 'object')} that Jostle had not made" * bool(theirs)
        self.say(f"Made {counted(len(props), 'instance')}{hidden}", left)


class _Originals:
    """The artist's objects that Make Instances hid. Each comes back if its instance is still where it was."""

    def __init__(self, context: bpy.types.Context) -> None:
        found, fixed = defaultdict(list), Fixed(context)
        for obj in context.scene.objects[:]:
            if obj.hide_viewport and (values := mark_of(obj, PUT_AWAY)) and not fixed.refusal(obj):
                found[look_of([obj], [(False, bool(values["hide_render"]))])].append(obj)
        self._alike = {
            look: (objects, np.array([np.array(placement(obj)) for obj in objects]))
            for look, objects in found.items()
        }

    def take(self, look: Hashable, matrix: Floats) -> bpy.types.Object | None:
        if look not in self._alike:
            return None
        objects, matrices = self._alike[look]
        slack = 1e-5 * np.abs(matrix[:3]).max()
        for k in np.flatnonzero(np.abs(matrices[:, 0, 3] - matrix[0, 3]) <= slack):
            if np.abs(matrices[k] - matrix).max() <= slack:
                matrices[k] = np.inf
                return objects[k]
        return None


class MakeObjects(_Converting):
    """Turn an instancer back into an object for each prop, so that each can be edited"""

    bl_idname, bl_label = "jostle.make_objects", "Make Objects"

    def convert(self, context: bpy.types.Context, job: bpy.types.Collection | None) -> None:
        found = list(filter(is_instancer, job.all_objects[:] if job else context.selected_objects))
        if not found:
            raise ValueError(
                f'the job "{job.name}" has no instancer' if job else "select an instancer that Jostle made"
            )
        fixed = Fixed(context)
        left = {obj: words for obj in found if (words := fixed.refusal(obj))}
        if len(left) == len(found):
            raise ValueError(f"no objects were made: {in_sentences(left)}")
        instancers = [Instancer(obj) for obj in found if obj not in left]
        for one in instancers:
            one.check_not_sheared(one.matrices())
        count = sum(len(one.families[shape]) for one in instancers for shape in one.shapes)
        if count > MOST_OBJECTS:
            raise ValueError(f"that would make {count:,} objects, and the most is {MOST_OBJECTS:,}")
        originals = _Originals(context)
        made = [obj for one in instancers for obj in self._make(context, one, originals)]
        kept = [one.object for one in instancers if one.has_work_of_the_artist()]
        for one in instancers:
            if one.object in kept:
                del one.object[INSTANCER]
                one.object.hide_viewport = one.object.hide_render = True
            else:
                one.remove()
        context.view_layer.update()
        if self.of == "SELECTION":
            select_only(context, [obj for obj in made if obj.visible_get()])
        hidden = ", and hid the instancer, since you had added to it" * bool(kept)
        self.say(f"Made {counted(count, 'object')}{hidden}", left)

    def _make(self, context: bpy.types.Context, instancer: Instancer, originals: _Originals) -> Family:
        kinds = [(family, hidden_of(family)) for family in instancer.families]
        looks, rows, returned = [look_of(*kind) for kind in kinds], [], []
        for shape, matrix in zip(instancer.shapes, instancer.matrices(), strict=True):
            if obj := originals.take(looks[shape], matrix):
                returned.append(obj)
            else:
                rows.append((*kinds[shape], matrix))
        _set_hidden({obj: (False, bool(obj[PUT_AWAY]["hide_render"])) for obj in returned})
        for obj in returned:
            del obj[PUT_AWAY]
        if not rows:
            return returned
        job = next((one for one in instancer.object.users_collection if JOB in one), None)
        delivery = Delivery(context, job, instancer.object.name, "instances", as_instances=False)
        return returned + delivery.add_objects(context, rows)


CLASSES = (MakeInstances, MakeObjects)
