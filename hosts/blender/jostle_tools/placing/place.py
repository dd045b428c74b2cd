"""The Place tool's operator, which picks up the prop under the mouse and seats it under the cursor."""

from collections.abc import Iterator

import bpy
from bpy.props import BoolProperty, FloatProperty, FloatVectorProperty

from ..common import UP, in_object_mode, reporting
from ..fixed import Fixed
from ..reader import SceneReader, visibility_test
from .channels import is_immovable
from .gesture import Gesture
from .hierarchy import Selected, ancestors, families_of, select_only
from .hopping import Hopping
from .modal import UNSEEN, Transform
from .pointer import press_of, ray_at

_NAVIGATION = ("MIDDLEMOUSE", "TRACKPADPAN", "TRACKPADZOOM", "NDOF_MOTION")
#: Pixels by which a press may miss a thin prop.
_LEEWAY = (0, -4, 4)


def _props_near(context: bpy.types.Context, fixed: Fixed, x: int, y: int) -> Iterator[bpy.types.Object]:
    reader = SceneReader(context.evaluated_depsgraph_get(), visibility_test(context))
    props = (_prop_at(context, reader, fixed, x + right, y + up) for right in _LEEWAY for up in _LEEWAY)
    return filter(None, props)


def _prop_at(
    context: bpy.types.Context, reader: SceneReader, fixed: Fixed, x: int, y: int
) -> bpy.types.Object | None:
    """The object at a pixel, or the top of its hierarchy. One that is selected is taken as it is."""
    hit = reader.scene.cast(*ray_at(context, x, y))
    if hit is None:
        return None
    line = [part := reader.owner_of(hit.id), *ancestors(part)]
    if selected := next((obj for obj in line if obj.select_get()), None):
        return None if is_immovable(selected) else selected
    # A parent that also holds the ground, or anything fixed, is a whole set, and not a prop.
    ground = reader.scene.cast(hit.point - (0, 0, context.space_data.clip_end), UP)
    sets = ancestors(reader.owner_of(ground.id)) if ground else []
    top = [obj for obj in line if obj == part or not (obj in sets or obj in fixed.holders)][-1]
    return None if part.hide_select or is_immovable(top) or not top.visible_get() else top


class Seating(Transform):
    """A gesture that follows the cursor over the surfaces. The view may be turned meanwhile."""

    bl_options = {"REGISTER", "UNDO"}
    MODE = Hopping
    mode: Hopping

    def modal(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        return {"PASS_THROUGH"} if event.type in _NAVIGATION else super().modal(context, event)

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        self.settings = context.scene.jostle
        self.was_aligning = self.settings.align
        return super().invoke(context, event)

    def cancel(self, context: bpy.types.Context) -> None:
        self.settings.align = self.was_aligning
        super().cancel(context)


class Place(Seating):
    """Seat the selection on the surface under the cursor, hopping over whatever lies between"""

    bl_idname, bl_label = "jostle.place", Hopping.LABEL

    pick: BoolProperty(description="Pick up the prop under the mouse", options=UNSEEN)
    origin: FloatVectorProperty(description="For a script: where the ray starts", options=UNSEEN)
    direction: FloatVectorProperty(default=(0, 0, -1), description="Which way the ray goes", options=UNSEEN)
    spin: FloatProperty(unit="ROTATION", description="For a script: the turn about its up", options=UNSEEN)

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return in_object_mode(context)

    def carries(self, context: bpy.types.Context) -> bool:
        return bool(context.scene.jostle.place_carry)

    def execute(self, context: bpy.types.Context) -> set[str]:
        if self.done_mode:
            return super().execute(context)
        with reporting(self):
            gesture, align = (
                Gesture(context, "PLACE", False, self.carries(context)),
                context.scene.jostle.align,
            )
            self.play_whole(
                context, gesture, lambda drag: drag.place(self.origin[:], self.direction[:], align, self.spin)
            )
            return {"FINISHED"}
        return {"CANCELLED"}

    def choose(self, context: bpy.types.Context, event: bpy.types.Event) -> bool:
        self.before = Selected(context)
        if not self.pick:
            return True
        fixed, why = Fixed(context), ""
        for prop in _props_near(context, fixed, *press_of(event)):
            if not (words := fixed.refusal(prop)):
                if not prop.select_get():
                    select_only(context, families_of(context, [prop])[prop])
                return True
            why = why or f'"{prop.name}" {words}, so Jostle does not move it'
        if why:
            self.report({"INFO"}, why)
        return False

    def take_back(self, context: bpy.types.Context) -> None:
        self.before.restore(context)


CLASSES = (Place,)
