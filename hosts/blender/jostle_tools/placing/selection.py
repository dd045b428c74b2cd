"""The selected objects, held in an engine scene with everything else that is visible."""

import contextlib
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import bpy
import numpy as np

from ..common import Floats, jostle
from ..fixed import Fixed
from ..job import Progress, Work, on_main_thread
from ..left import Left
from ..reader import SceneReader, obstacle_test
from .channels import Channels, Refused, refusal
from .hierarchy import Families, ancestors, families_of
from .load import PropsAround


@dataclass(eq=False)
class Held:
    """An object and everything that follows it."""

    channels: Channels
    ids: list[int]  # the first has no triangles, and stands for `channels.frame`
    load: list["Held"] = field(default_factory=list)  # what it carries when it turns about its own origin

    @property
    def object(self) -> bpy.types.Object:
        return self.channels.object


def locked_groups(objects: list[Held]) -> dict[str, Any]:
    """The `groups` and `locks` arguments of the engine's dressing calls."""
    return {
        "groups": [held.ids for held in objects],
        "locks": [held.channels.locks(rigid=True) for held in objects],
    }


def read_with(context: bpy.types.Context, families: Families) -> SceneReader:
    """The scene, with the shapes of these families listed."""
    shown = [member for family in families.values() for member in family if member.visible_get()]
    return SceneReader(context.evaluated_depsgraph_get(), obstacle_test(context), shown)


def pivot_of(context: bpy.types.Context) -> Floats:
    """As Blender's own tools find it in object mode: from the origins."""
    mode = context.scene.tool_settings.transform_pivot_point
    if mode == "CURSOR":
        return np.array(context.scene.cursor.location)
    if mode == "ACTIVE_ELEMENT" and context.active_object:
        return np.array(context.active_object.matrix_world.translation)
    origins = np.array([obj.matrix_world.translation[:] for obj in context.selected_objects])
    middle = (origins.min(axis=0) + origins.max(axis=0)) / 2
    return np.asarray(middle if mode == "BOUNDING_BOX_CENTER" else origins.mean(axis=0))


def sort_out(context: bpy.types.Context, objects: Iterable[bpy.types.Object]) -> tuple[Families, Left]:
    """Returns the families of the objects that may move, and why each of the others may not."""
    fixed, listed = Fixed(context), list(objects)
    left = {obj: words for obj in listed if (words := fixed.refusal(obj))}
    families = families_of(context, (obj for obj in listed if obj not in left))
    left |= {root: words for root in families if (words := refusal(root))}
    return {root: family for root, family in families.items() if root not in left}, left


class Selection:
    """`held` is what is selected, `load` what it carries, and `loose` the free members of `push`.

    Args:
        objects: These are held in place of the selected objects.
        copying: Only new copies will move, so the objects may be fixed.
    """

    def __init__(
        self,
        context: bpy.types.Context,
        push: bpy.types.Collection | None = None,
        *,
        objects: Iterable[bpy.types.Object] | None = None,
        copying: bool = False,
    ) -> None:
        context.view_layer.update()  # a script may just have added or removed objects
        active, fixed = context.active_object, Fixed(context)
        chosen = context.selected_objects if objects is None else objects
        families = families_of(context, sorted(chosen, key=lambda obj: obj != active))
        if not families:
            raise ValueError("nothing is selected")
        for root in () if copying else families:
            if words := fixed.refusal(root):
                raise Refused(root, words, ", so Jostle does not move it")
        # Pushing an ancestor of the selection would move the selection too.
        taken = {obj for root, family in families.items() for obj in (*family, *ancestors(root))}
        members = (
            [obj for obj in push.all_objects if obj not in taken and not fixed.refusal(obj)] if push else []
        )
        neighbours = families_of(context, filter(obstacle_test(context), members))
        self._reader, self._nothing = read_with(context, families | neighbours), jostle.Mesh([], [])
        self.scene, self.owner_of = self._reader.scene, self._reader.owner_of

        def shapes(family: list[bpy.types.Object]) -> list[int]:
            return [id for member in family for id in self._reader.ids_of[member]]

        self.held = [self._hold(root, shapes(family)) for root, family in families.items()]
        self.load: list[Held] = []
        self.loose: list[Held] = []
        for root, family in neighbours.items():
            with contextlib.suppress(ValueError):  # one that cannot be placed stays a plain obstacle
                locks = (one := self._hold(root, shapes(family))).channels.locks()
                if not (locks and np.any(locks.translate)):
                    self.loose.append(one)
        self._loose_by_id = {id: one for one in self.loose for id in one.ids}
        #: The selection, its load, and whatever it has pushed so far.
        self.moved = list(self.held)
        #: False while the engine has a pose that Blender refused.
        self.is_written = True

    def _hold(self, root: bpy.types.Object, shapes: list[int]) -> Held:
        channels = Channels(root)
        return Held(channels, [self.scene.add(self._nothing, channels.frame), *shapes])

    @property
    def ids(self) -> list[int]:
        """Of the selection and its load."""
        return [id for held in self.held + self.load for id in held.ids]

    @property
    def step(self) -> Floats:
        """The motion since the grab, in the world."""
        first = self.held[0]
        return np.asarray(self.scene.matrix(first.ids[0]) @ np.linalg.inv(first.channels.frame))

    @property
    def offset(self) -> Floats:
        """How far the first object's origin has gone since the grab."""
        first = self.held[0]
        return (self.scene.matrix(first.ids[0]) - first.channels.frame)[:3, 3]

    def props_around(self, context: bpy.types.Context) -> PropsAround:
        return PropsAround(context, self._reader, (held.object for held in self.held))

    def load_search(self, context: bpy.types.Context, each_apart: bool, of: Iterable[Held] = ()) -> Work:
        """Finds what rests on the selection or on part `of` it, and with `each_apart` on each object."""
        props, ids = self.props_around(context), [id for held in of for id in held.ids] or self.ids
        prop_of = on_main_thread(props.ids_of)

        def search(progress: Progress) -> None:
            whole = self.scene.resting_on(ids, prop_of, progress)
            apart = {
                held: self.scene.resting_on(held.ids, prop_of, progress) for held in self.held if each_apart
            }
            on_main_thread(lambda _: self._take_load(props, whole, apart))(0)

        return search

    def _take_load(self, props: PropsAround, whole: list[int], apart: dict[Held, list[int]]) -> None:
        shapes = {props.root_of(id): id for id in whole}
        load = {root: self._hold(root, props.ids_of(id)) for root, id in shapes.items()}
        self.load = list(load.values())
        for held, ids in apart.items():
            held.load = [load.pop(root) for root in dict.fromkeys(map(props.root_of, ids)) if root in load]
        self.moved += self.load
        carried = {id for one in self.load for id in one.ids}
        self.loose = [one for one in self.loose if carried.isdisjoint(one.ids)]

    def note_shifted(self, props: PropsAround, ids: Iterable[int]) -> None:
        """Takes in other props that the engine has moved, so that they are written too."""
        for root, id in {props.root_of(id): id for id in ids}.items():
            one = self._hold(root, [])
            motion = self.scene.matrix(id) @ np.linalg.pinv(self._reader.matrix_as_read(id))
            self.scene.set_matrix(one.ids[0], motion @ one.channels.frame)
            self.moved.append(one)

    def note_pushed(self, ids: Iterable[int]) -> None:
        self.moved = list(dict.fromkeys([*self.moved, *(self._loose_by_id[id] for id in ids)]))

    def write(self) -> None:
        """Copies the engine's result to Blender: all of it, or none if Blender cannot hold some."""
        self.is_written = False
        frames = [self.scene.matrix(held.ids[0]) for held in self.moved]
        Channels.write([held.channels for held in self.moved], frames)
        self.is_written = True

    def restore(self) -> None:
        for held in self.moved:
            with contextlib.suppress(ReferenceError):  # a script has deleted it meanwhile
                held.channels.restore()

    def auto_key(self, context: bpy.types.Context) -> None:
        for held in self.moved:
            held.channels.auto_key(context)
