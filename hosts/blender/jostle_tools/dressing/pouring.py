"""Pour at Cursor, which scatters a whole heap, and Fill, which pours until a container is full."""

from functools import partial

import bpy

from ..common import in_object_mode, named
from ..job import Progress, Work, part_of
from ..left import in_sentences
from ..settings import FILL, SCATTER, SETTLE, Filling, Pouring, arguments_of, fill_from_scene, settings_of
from .adding import Adding, ids_of, largest_apart, shown_families
from .jobs import POURED, Delivery, job_to_pour_into, note_ground
from .looks import Family
from .props import Props, engine_arguments, sources, weighed

#: For each container, its first object, the ids that were added, and why there are none if so.
_Filled = list[tuple[bpy.types.Object, list[int], str]]


class Scatter(Pouring, Adding):
    """Pour linked copies of the props from a disc at the 3D cursor, and let them settle"""

    bl_idname, bl_label = "jostle.scatter", "Pour at Cursor"

    def prepare(self, context: bpy.types.Context) -> Work:
        fill_from_scene(self, context)
        self.source = Props(context)
        kinds = list(weighed(self.source.kinds))
        self.delivery = Delivery(context, job_to_pour_into(context), POURED, "pour", self.as_instances)
        options = arguments_of(self, SCATTER | SETTLE) | engine_arguments(kinds)
        pour = partial(self.source.scene.scatter, centre=context.scene.cursor.location[:], **options)
        return lambda progress: pour(progress=progress)

    def finish(self, context: bpy.types.Context, result: list[int]) -> None:
        if not result:
            raise ValueError("there is nothing beneath the 3D cursor to pour onto")
        short = self.count - len(result)
        self.deliver(
            context,
            [result],
            "Poured",
            f"{short:,} found nothing to land on, and were left out" * (short > 0),
        )


def _containers_and_sources(context: bpy.types.Context) -> tuple[list[Family], list[bpy.types.Object]]:
    if not (chosen := settings_of(context).props):
        return largest_apart(context, "container")
    members, shown = set(chosen.all_objects[:]), shown_families(context)
    containers = [family for root, family in shown.items() if root not in members] or list(shown.values())
    parts = {obj for family in containers for obj in family}
    if not (roots := [root for root in sources(context) if root not in parts]):
        raise ValueError(f'the Sources collection "{chosen.name}" has nothing to fill the selection with')
    return containers, roots


class Fill(Filling, Adding):
    """Fill each selected container to its rim with the Sources collection, or else with the selected props"""

    bl_idname, bl_label = "jostle.fill", "Fill"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return in_object_mode(context) and bool(context.selected_objects)

    def prepare(self, context: bpy.types.Context) -> Work:
        fill_from_scene(self, context)
        context.view_layer.update()  # a script may just have added or removed objects
        families, roots = _containers_and_sources(context)
        source = self.source = Props(context, roots, (obj for family in families for obj in family))
        containers = {family[0]: ids for family in families if (ids := ids_of(source.reader, family))}
        if not containers:
            raise ValueError(f'"{families[0][0].name}" has no faces, so it is no container')
        name = f"Fill of {next(iter(containers)).name}"
        self.delivery = Delivery(context, None, name, "fill", self.as_instances)
        options = arguments_of(self, FILL) | engine_arguments(list(weighed(source.kinds)))
        fill = partial(source.scene.fill, friction=self.friction, upright=self.upright, **options)

        def fill_each(progress: Progress) -> _Filled:
            """Each has a seed of its own, so that crates which are alike do not get the same heap."""
            filled: _Filled = []
            for k, (root, ids) in enumerate(containers.items()):
                part = part_of(progress, k / len(containers), (k + 1) / len(containers))
                try:
                    added = fill(container=ids, seed=options["seed"] + k, progress=part)
                    filled.append((root, added, "" if added else "it is full already"))
                except ValueError as error:
                    filled.append((root, [], str(error)))
            return filled

        return fill_each

    def finish(self, context: bpy.types.Context, result: _Filled) -> None:
        left = {root: f"was not filled: {words}" for root, _, words in result if words}
        if not (done := [root for root, added, _ in result if added]):
            raise ValueError(f"nothing was added; {in_sentences(left)}")
        names = f'"{done[0].name}"' if len(done) == 1 else named(done)
        self.deliver(context, [added for _, added, _ in result], f"Filled {names} with", in_sentences(left))
        note_ground(self.delivery.job, [root for root, *_ in result])


CLASSES = (Scatter, Fill)
