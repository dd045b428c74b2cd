"""Operators that copy the selection as they place it: Duplicate, Stamp and Repeat."""

from dataclasses import dataclass, field

import bpy
import numpy as np
from bpy.props import BoolProperty, EnumProperty, FloatProperty, IntProperty

from ..common import UP, Floats, in_object_mode, jostle, reporting
from ..job import JobOperator, Work
from .channels import Channels
from .cloning import clone, homes_of, show_in_view
from .hierarchy import Selected, families_of, select_descendants, select_only
from .modal import UNSEEN, Transform
from .place import Seating
from .selection import Selection

#: Objects by name, and their locations.
Places = dict[str, tuple[float, ...]]


@dataclass
class _Step:
    matrix: Floats  # from the original to its copy, in the world
    linked: bool
    copy: Places = field(default_factory=dict)  # the latest one


_NO_ROOM = "There is no room for another copy, or nothing for it to stand on"
_FINISHING_KEYS = ("RET", "NUMPAD_ENTER", "SPACE", "RIGHTMOUSE")
#: The step of the last duplicate, if there has been one in this file.
_last: list[_Step] = []


def _duplicate(context: bpy.types.Context, linked: bool) -> list[bpy.types.ID]:
    """Selects copies of the selection in its place. Returns them, and the data that is theirs alone."""
    originals = set(context.selected_objects)
    bpy.ops.object.duplicate(linked=linked)
    copies = set(context.selected_objects) - originals
    if not copies:
        raise ValueError("Blender could not duplicate the selection")
    return [*copies, *({obj.data for obj in copies} - {obj.data for obj in originals} - {None})]


class _Row:
    """Copies of the selection, each one step on from the one before."""

    def __init__(self, context: bpy.types.Context) -> None:
        self.selection = Selection(context, copying=True)

    def work(self, step: Floats, count: int) -> Work:
        scene, ids = self.selection.scene, self.selection.ids
        return lambda progress: scene.repeat(ids, step, count, progress=progress)

    def make(self, context: bpy.types.Context, copies: list[list[int]], step: _Step) -> None:
        """Makes the objects for the engine's copies, and leaves the last of them selected."""
        held, scene = self.selection.held, self.selection.scene
        firsts = np.cumsum([0] + [len(one.ids) for one in held[:-1]])
        # Solving them all first means that a refusal leaves nothing behind.
        each = [one.channels for one in held]
        rows = [Channels.solve(each, [scene.matrix(ids[first]) for first in firsts]) for ids in copies]
        families = families_of(context, [one.object for one in held]).values()
        homes = {member: homes_of(context, member) for family in families for member in family}
        pairs: list[tuple[bpy.types.Object, bpy.types.Object]] = []
        for row in rows:
            for family, channels in zip(families, row, strict=True):
                pairs += zip(family, clone(family), strict=True)
                for path, value in channels.items():
                    setattr(pairs[-len(family)][1], path, value)
        for member, copy in pairs:
            if copy.data and not step.linked:
                copy.data = copy.data.copy()
            for home in homes[member]:
                home.objects.link(copy)
        show_in_view(context, (copy for _, copy in pairs))
        for member, copy in pairs:
            copy.select_set(False)
            if member.hide_get():
                copy.hide_set(True)
        select_only(context, [copy for _, copy in pairs[-len(homes) :]])
        _keep_step(context, step.matrix, step.linked)


def _selected_places(context: bpy.types.Context) -> Places:
    return {obj.name_full: obj.location[:] for obj in context.selected_objects}


def _keep_step(context: bpy.types.Context, matrix: Floats, linked: bool) -> None:
    """Call this while the latest copy is selected."""
    _last[:] = [_Step(matrix, linked, _selected_places(context))]


def _last_step() -> _Step:
    if not _last:
        raise ValueError("there is no duplicate to repeat; make one with Jostle first")
    return _last[0]


class _Duplicating(Transform):
    COPYING = True

    linked: BoolProperty(name="Linked", description="Share the original's data", options=UNSEEN)

    def carries(self, context: bpy.types.Context) -> bool:
        """What rests on the original stays with it."""
        return False

    def execute(self, context: bpy.types.Context) -> set[str]:
        """Repeat Last comes here, for one more copy by the same step."""
        with reporting(self):
            step, row = _last_step(), _Row(context)
            if copies := row.work(step.matrix, 1)(lambda _: True):
                row.make(context, copies, step)
                return {"FINISHED"}
            self.report({"WARNING"}, _NO_ROOM)  # an error would open a window under the mouse
        return {"CANCELLED"}

    def choose(self, context: bpy.types.Context, event: bpy.types.Event) -> bool:
        self.before = Selected(context)
        #: For each copy of the selection, all that was made for it.
        self.made: list[list[bpy.types.ID]] = []
        self.copy(context)
        return True

    def copy(self, context: bpy.types.Context) -> None:
        self.made.append(_duplicate(context, self.linked))

    def take_back(self, context: bpy.types.Context) -> None:
        bpy.data.batch_remove([one for made in self.made for one in made])
        self.before.restore(context)

    def conclude(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        _keep_step(context, self.gesture.selection.step, self.linked)
        return super().conclude(context, event)


class Duplicate(_Duplicating):
    """Duplicate the selection, and move the copy without entering other meshes"""

    bl_idname, bl_label = "jostle.duplicate", "Jostle Duplicate"


class _Stamping(_Duplicating, Seating):
    def copy(self, context: bpy.types.Context) -> None:
        """A prop is copied whole."""
        select_descendants(context)
        super().copy(context)

    def objection(self) -> str:
        """A copy that has found no seat is still inside its original, and cannot be left there."""
        has_left = self.mode.is_seated or self.gesture.selection.offset.any()
        return "" if has_left else "Point at a surface that has room for the copy"


class DuplicatePlace(_Stamping):
    """Duplicate the selection, and seat the copy on the surface under the cursor"""

    bl_idname, bl_label = "jostle.duplicate_place", "Duplicate and Place"


class Stamp(_Stamping):
    """Leave a linked copy of the selection under the cursor at each click"""

    bl_idname, bl_label = "jostle.stamp", "Stamp"

    def hints(self) -> str:
        own = "Click: stamp    Enter, right click: finish    Backspace: one back    Esc: cancel all"
        return f"{own}    {self.mode.HINTS}"

    def choose(self, context: bpy.types.Context, event: bpy.types.Event) -> bool:
        self.linked, self.is_last = True, False
        #: For the original and then each stamp: its objects, and its motion from the original.
        self.stamps = [(Selected(context), np.eye(4))]
        return super().choose(context, event)

    def modal(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        key = event.type if event.value == "PRESS" else ""
        if key not in (*_FINISHING_KEYS, "BACK_SPACE"):
            return super().modal(context, event)
        if self.is_released:  # a stamp is still being solved or settled, and a right click must not cancel it
            self.is_last |= key in _FINISHING_KEYS
            return {"RUNNING_MODAL"}
        with reporting(self):
            return self._finish(context) if key in _FINISHING_KEYS else self._go_back(context, event)
        self.cancel(context)
        return {"CANCELLED"}

    def _go_back(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        self._discard_copy()
        if self.made:
            bpy.data.batch_remove(self.made.pop())
            self.stamps.pop()
        return self._take_another(context, event)

    def conclude(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        self.stamps.append((Selected(context), self.gesture.selection.step))
        return self._take_another(context, event)

    def _take_another(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        """Each copy is made from the original, so that aligning one does not tip the next."""
        spin = self.mode.spin
        self.before.restore(context)
        self.copy(context)
        self.grab(context, event)
        if self.is_last:
            return self._finish(context)
        self.mode.spin = spin
        context.workspace.status_text_set(self.hints())
        self.play(context, event)
        return {"RUNNING_MODAL"}

    def _discard_copy(self) -> None:
        self.gesture.cancel()
        bpy.data.batch_remove(self.made.pop())

    def _finish(self, context: bpy.types.Context) -> set[str]:
        if len(self.stamps) == 1:
            self.cancel(context)
            return {"CANCELLED"}
        self._discard_copy()
        (_, before), (objects, last) = self.stamps[-2:]
        objects.restore(context)
        _keep_step(context, last @ np.linalg.inv(before), linked=True)
        self.overlay.remove()
        self.end(context)
        return {"FINISHED"}


#: Copies that stand side by side are this share of their width apart, so that rounding cannot cross them.
_HAIR = 1e-4
_WAYS = {"STACK": (0, 0, 1), "X": (1, 0, 0), "-X": (-1, 0, 0), "Y": (0, 1, 0), "-Y": (0, -1, 0)}


class Repeat(JobOperator):
    """Make a stack or a row of copies of the selection, for as far as there is room"""

    bl_idname, bl_label = "jostle.repeat", "Repeat"
    bl_property = "count"

    count: IntProperty(name="Copies", default=5, min=1, max=10_000, soft_max=50)
    way: EnumProperty(
        name="Step",
        default="STACK",
        items=[
            ("LAST", "Last Duplicate", "Each copy is as far from the one before as the last duplicate was"),
            ("STACK", "Stack", "Each copy sits on the one before"),
            *((name, f"Row along {name}", "The copies stand side by side") for name in list(_WAYS)[1:]),
        ],
    )
    gap: FloatProperty(name="Gap", unit="LENGTH", min=0, description="The space between the copies in a row")

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return in_object_mode(context) and bool(context.selected_objects)

    def invoke(self, context: bpy.types.Context, _event: bpy.types.Event) -> set[str]:
        # If the latest copy is selected and has not been moved, its step is surely the one that is meant.
        if not self.properties.is_property_set("way", ghost=False):
            if _last and _last[0].copy == _selected_places(context):
                self.way = "LAST"
            elif self.way == "LAST":
                self.way = "STACK"
        return set(context.window_manager.invoke_props_dialog(self))

    def draw(self, _context: bpy.types.Context) -> None:
        self.layout.use_property_split = True
        self.layout.prop(self, "count")
        self.layout.prop(self, "way")
        row = self.layout.row()
        row.active = self.way not in ("LAST", "STACK")
        row.prop(self, "gap")

    def prepare(self, context: bpy.types.Context) -> Work:
        self.row = _Row(context)
        self.step = _last_step() if self.way == "LAST" else self._side_by_side(self.row.selection)
        return self.row.work(self.step.matrix, self.count)

    def _side_by_side(self, selection: Selection) -> _Step:
        scene, way, step = selection.scene, np.array(_WAYS[self.way]), np.eye(4)
        shape = scene.merge(selection.ids)
        if not len(shape.triangles):
            raise ValueError("the selection has no faces")
        width = np.ptp(shape.points @ way) * (1 + _HAIR)
        step[:3, 3] = way * (width + self.gap)
        if self.way == "STACK":  # bowls nest, so a trial drop finds the step
            step[:3, 3] = way * width
            trial = jostle.Scene(UP, single_precision=True)
            _, upper = trial.add(shape), trial.add(shape, step)
            trial.drop([upper])
            step = trial.matrix(upper)
        return _Step(step, linked=True)

    def finish(self, context: bpy.types.Context, result: list[list[int]]) -> None:
        if not result:
            raise ValueError(_NO_ROOM)
        self.row.make(context, result, self.step)
        if len(result) < self.count:
            self.report({"WARNING"}, f"Made {len(result)} of {self.count}: then room or support ran out")


def unregister(*_: object) -> None:
    _last.clear()


CLASSES = (Duplicate, DuplicatePlace, Stamp, Repeat)
HANDLERS = (("load_post", unregister),)
