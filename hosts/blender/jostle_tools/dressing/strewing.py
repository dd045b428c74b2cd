"""Strew, which sets props down all over the selected surfaces."""

from collections.abc import Sequence
from functools import partial

import bpy
from bpy.props import CollectionProperty

from ..common import Floats, in_object_mode, named
from ..job import Work
from ..placing.hierarchy import families_of
from ..settings import (
    STREW,
    STREW_SETTINGS,
    Strewing,
    arguments_of,
    fill_from_scene,
    settings_of,
    weight_property,
)
from .adding import Adding, ids_of, largest_apart
from .jobs import Delivery, note_ground
from .masks import masks_on
from .props import Prop, Props, engine_arguments, sources, weighed


class SourceWeight(bpy.types.PropertyGroup):
    """Its name is the source's."""

    weight: weight_property()


def _surfaces_and_sources(
    context: bpy.types.Context,
) -> tuple[list[bpy.types.Object], list[bpy.types.Object]]:
    if chosen := settings_of(context).props:
        members, roots = set(chosen.all_objects[:]), sources(context)
        selected = sorted(
            (obj for obj in context.selected_objects if obj not in members), key=lambda obj: obj.name_full
        )
        if not selected:
            raise ValueError(
                "select the surfaces to strew on; what is selected now is in the Sources collection"
            )
    else:
        families, roots = largest_apart(context, "surface")
        selected = [obj for family in families for obj in family if obj.select_get()]
    # An empty stands for its children. The children of a surface are things that stand on it.
    groups = families_of(context, (obj for obj in selected if obj.type == "EMPTY")).values()
    inside = (obj for family in groups for obj in family if obj.visible_get())
    return list(dict.fromkeys([*selected, *inside])), roots


def draw_mask(layout: bpy.types.UILayout, owner: object) -> None:
    row = layout.row(align=True)
    row.prop(owner, "mask", icon="GROUP_VERTEX")
    row.prop(owner, "invert_mask", text="", icon="ARROW_LEFTRIGHT")


class Strew(Strewing, Adding):
    """Set props down all over the selected surfaces. Each touches the ground, and none crosses another"""

    bl_idname, bl_label = "jostle.strew", "Strew"

    weights: CollectionProperty(type=SourceWeight, options={"SKIP_SAVE"})

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return in_object_mode(context) and bool(context.selected_objects)

    def draw(self, _context: bpy.types.Context) -> None:
        column = self.layout.column()
        column.use_property_split = True
        for name in STREW:
            column.prop(self, name)
        draw_mask(column, self)
        column.prop(self, "as_instances")
        if len(self.weights) > 1:
            column.label(text="Weights")
            column = column.column(align=True)
            for one in self.weights:
                column.prop(one, "weight", text=one.name, translate=False)

    def _weights(self, kinds: Sequence[Prop]) -> list[float]:
        """A source that was given none has its object's. They are all kept for the redo panel."""
        given, names = {one.name: one.weight for one in self.weights}, [prop.family[0].name for prop in kinds]
        if unknown := [name for name in given if name not in bpy.data.objects]:
            raise ValueError(f'weights has one for "{unknown[0]}", but there is no object of that name')
        if list(given) != names:
            self.weights.clear()
            for name, prop in zip(names, kinds, strict=True):
                one = self.weights.add()
                one.name, one.weight = name, given.get(name, prop.family[0].jostle_weight)
        return [one.weight for one in self.weights]

    def _masks(self, context: bpy.types.Context, surfaces: Sequence[bpy.types.Object]) -> dict[int, Floats]:
        each = {obj: masks_on(context, self.source.reader, obj, self) for obj in surfaces if self.mask}
        masks = {id: shares for found in each.values() for id, shares in found.items()}
        bare = [obj for obj, found in each.items() if not found]
        if bare and not masks:
            raise ValueError(
                f'there is no vertex group or colour attribute called "{self.mask}" on {named(bare)}'
            )
        self.unmasked = f'There is no "{self.mask}" on {named(bare)}, so no mask was used there' * bool(bare)
        return masks

    def prepare(self, context: bpy.types.Context) -> Work:
        fill_from_scene(self, context, STREW_SETTINGS)
        context.view_layer.update()  # a script may just have added or removed objects
        selected, roots = _surfaces_and_sources(context)
        self.source, self.surfaces = Props(context, roots, selected), selected
        if not (surfaces := [obj for obj in selected if self.source.reader.ids_of[obj]]):
            raise ValueError(f"there are no faces to strew on in {named(selected)}")
        weights = weighed(self.source.kinds, self._weights(self.source.kinds))
        self.delivery = Delivery(context, None, f"Strewn on {surfaces[0].name}", "strew", self.as_instances)
        self.delivery.check_room(self.count, list(weights))
        strew = partial(
            self.source.scene.strew,
            on=ids_of(self.source.reader, surfaces),
            weights=list(weights.values()),
            masks=self._masks(context, surfaces),
            **arguments_of(self, STREW) | engine_arguments(list(weights)),
        )
        return lambda progress: strew(progress=progress)

    def finish(self, context: bpy.types.Context, result: list[int]) -> None:
        """It finishes even with no props, so that the redo panel is there to find room for some."""
        limits = (
            ["Spacing"] * (self.spacing > 0)
            + ["Steepest Slope"] * (self.max_slope < 1.57)
            + ["Mask"] * bool(self.mask)
        )
        within = f" with this {' and '.join(limits)}" * bool(limits)
        short = f"There is no room for {self.count - len(result):,} more{within}" * (len(result) < self.count)
        self.deliver(context, [result], "Strewed", short, self.unmasked)
        note_ground(self.delivery.job, self.surfaces)
        if self.options.is_repeat:
            self._keep_options(context)

    def _keep_options(self, context: bpy.types.Context) -> None:
        """What was tuned in the redo panel goes to the sidebar, so that the brush goes on in the same way."""
        for name, setting in STREW_SETTINGS.items():
            setattr(settings_of(context), setting, getattr(self, name))
        for prop, one in zip(self.source.kinds, self.weights, strict=True):
            if not prop.family[0].library:
                prop.family[0].jostle_weight = one.weight


CLASSES = (SourceWeight, Strew)
