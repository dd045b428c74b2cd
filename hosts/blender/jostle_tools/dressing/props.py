"""The sources that are strewn or poured: their shapes for the engine, and their linked copies in Blender."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from ..common import Floats, jostle, placement
from ..placing.cloning import clone
from ..placing.hierarchy import ancestors, children_of, family_of
from ..reader import SceneReader, Test, is_wire, obstacle_test
from ..settings import settings_of
from .looks import Family, Hidden, hidden_of
from .marks import COPY, INSTANCER, PUT_AWAY, mark, stem_of

#: The merged meshes of this many props are kept between commands, with the trees that the engine built.
_MOST_KEPT = 64
# By the address of the prop's first object. The latest used is last.
_kept: dict[int, jostle.Mesh] = {}


@dataclass(eq=False)
class Prop:
    family: Family
    hidden: Hidden  # of its copies
    mesh: jostle.Mesh  # all of the family's shapes, in its first object's space
    matrix: Floats
    size: float


def is_sheared(matrices: Floats) -> bool:
    """Whether any of these is sheared or scaled flat, so that no turn and scale can give it."""
    linear = matrices[..., :3, :3]
    lengths = np.sqrt(np.square(linear).sum(axis=-2, keepdims=True))
    if not lengths.all():
        return True
    axes = linear / lengths
    return not bool(np.abs(axes.swapaxes(-1, -2) @ axes - np.eye(3)).max(initial=0) <= 1e-5)


def copy_family(family: Family, matrix: Floats) -> Family:
    """Linked copies, which are in no collection yet. The first has this world matrix, and no parent."""
    copies = clone(family)
    root = copies[0]
    if root.parent:
        root.parent = None
    if root.constraints:
        root.constraints.clear()
    root.matrix_world = Matrix(matrix)
    return copies


def copy_prop(family: Family, hidden: Hidden, matrix: Floats) -> Family:
    """As `copy_family`, but the copies are marked as ours, and are free to be selected and moved."""
    copies = copy_family(family, matrix)
    copies[0].lock_location = copies[0].lock_rotation = (False, False, False)
    for copy, (in_viewports, in_renders) in zip(copies, hidden, strict=True):
        copy.hide_viewport, copy.hide_render, copy.hide_select = in_viewports, in_renders, False
        copy.pop(PUT_AWAY, None)
        copy.property_unset("jostle_audit_as")  # it is placed as one prop, so it is audited as one
        mark(copy, COPY, stem=stem_of(copy))
    return copies


def _as_shown(family: Family) -> Hidden:
    """What is hidden in the copies of a source.

    A source that was hidden as a whole is shown. A part that is hidden in a source which shows, such as a
    collision mesh, stays hidden, and so does a boolean cutter.
    """
    parts = [member for member in family if member.type != "EMPTY" or member.instance_collection]

    def flags(name: str) -> list[bool]:
        as_a_whole = getattr(family[0], name) or all(getattr(part, name) for part in parts)
        return [getattr(one, name) and (is_wire(one) or not as_a_whole) for one in family]

    return list(zip(flags("hide_viewport"), flags("hide_render"), strict=True))


def roots_among(objects: Iterable[bpy.types.Object]) -> list[bpy.types.Object]:
    """Those that do not descend from another of them, in the order of their names."""
    chosen = set(objects)
    return sorted((obj for obj in chosen if chosen.isdisjoint(ancestors(obj))), key=lambda obj: obj.name_full)


def whole_families(roots: Iterable[bpy.types.Object]) -> list[Family]:
    """These include the children that are in no view layer, as those of an excluded collection are."""
    children = children_of(bpy.data.objects[:])
    return [[one for one in family_of(root, children) if one.users or one == root] for root in roots]


def sources(context: bpy.types.Context) -> list[bpy.types.Object]:
    """The first object of each source: those of the Sources collection, or else of the selection."""
    chosen = settings_of(context).props
    objects = chosen.all_objects[:] if chosen else context.selected_objects
    return roots_among(obj for obj in objects if INSTANCER not in obj)


def _merged(reader: SceneReader, family: Family, key: bpy.types.Object) -> jostle.Mesh:
    ids = [id for member in family for id in reader.ids_of[member]]
    mesh, old = reader.scene.merge(ids, family[0].matrix_world), _kept.pop(key.as_pointer(), None)
    if old and np.array_equal(old.points, mesh.points) and np.array_equal(old.triangles, mesh.triangles):
        mesh = old
    _kept[key.as_pointer()] = mesh
    if len(_kept) > _MOST_KEPT:
        del _kept[next(iter(_kept))]
    return mesh


def meshes_off_stage(context: bpy.types.Context, props: Sequence[tuple[Family, Hidden]]) -> list[jostle.Mesh]:
    """Reads props that the scene does not show, and that Blender therefore has not evaluated.

    Their copies are shown for a moment in a scene of their own, so that the artist's scene is not touched.
    """
    if not props:
        return []
    stage, copies = bpy.data.scenes.new("Jostle"), []
    try:
        stage.frame_current = context.scene.frame_current
        for name in ("use_simplify", "simplify_subdivision"):
            setattr(stage.render, name, getattr(context.scene.render, name))
        for family, hidden in props:
            copies.append(copy_prop(family, hidden, np.eye(4)))
            for copy in copies[-1]:
                stage.collection.objects.link(copy)
        stage.view_layers[0].update()
        shown = [copy for family in copies for copy in family if not copy.hide_viewport]
        reader = SceneReader(stage.view_layers[0].depsgraph, None, shown)
        return [_merged(reader, copy, family[0]) for copy, (family, _) in zip(copies, props, strict=True)]
    finally:
        bpy.data.batch_remove([stage, *(copy for family in copies for copy in family)])


class Props:
    """The sources as the engine takes them, and the scene to put them into.

    Args:
        roots: The first object of each source. By default they are those that `sources` gives.
        listed: More objects whose shapes the reader lists, such as the ground.
        is_obstacle: As for `SceneReader`. By default it passes what the artist sees and does not ignore.
    """

    def __init__(
        self,
        context: bpy.types.Context,
        roots: Iterable[bpy.types.Object] | None = None,
        listed: Iterable[bpy.types.Object] = (),
        is_obstacle: Test | None = None,
    ) -> None:
        context.view_layer.update()  # a script may just have added or removed objects
        families = [
            family
            for family in whole_families(sources(context) if roots is None else roots)
            if any(member.type != "EMPTY" or member.instance_collection for member in family)
        ]
        for root, *_ in families:
            if is_sheared(np.array(placement(root))):
                raise ValueError(f'"{root.name}" is sheared or scaled flat, so a copy cannot be turned')
        props = [(family, _as_shown(family)) for family in families]
        in_view = [prop for prop in props if _is_in_view(*prop)]
        shown = [member for family, _ in in_view for member in family if not member.hide_viewport]
        self.reader = SceneReader(
            context.evaluated_depsgraph_get(), is_obstacle or obstacle_test(context), [*shown, *listed]
        )
        self.scene = self.reader.scene
        meshes = {family[0]: _merged(self.reader, family, family[0]) for family, _ in in_view}
        away = [(family, hidden) for family, hidden in props if family[0] not in meshes]
        meshes.update(zip((family[0] for family, _ in away), meshes_off_stage(context, away), strict=True))
        self.kinds = [prop for family, hidden in props if (prop := _prop(family, hidden, meshes[family[0]]))]
        if not self.kinds:
            chosen = settings_of(context).props
            raise ValueError(
                f'the Sources collection "{chosen.name}" has nothing with faces'
                if chosen and not families
                else "the props have no faces"
                if families
                else "select the objects to pour or strew, or choose a Sources collection"
            )
        self._by_mesh = {prop.mesh: prop for prop in self.kinds}

    def placed(self, ids: Iterable[int]) -> list[tuple[Prop, Floats]]:
        """The source and the world matrix of each prop that the engine has added."""
        return [(self._by_mesh[self.scene.mesh(id)], self.scene.matrix(id)) for id in ids]


def _is_in_view(family: Family, hidden: Hidden) -> bool:
    """Whether the scene shows the source just as it will show the copies."""
    shows = all(member.hide_viewport or member.visible_get() for member in family)
    same = [flags[0] for flags in hidden] == [flags[0] for flags in hidden_of(family)]
    return shows and same and not family[0].hide_viewport


def _prop(family: Family, hidden: Hidden, mesh: jostle.Mesh) -> Prop | None:
    if not len(mesh.triangles):
        return None
    matrix = np.array(placement(family[0]))
    extent = np.ptp(mesh.points, axis=0) * np.sqrt(np.square(matrix[:3, :3]).sum(axis=0))
    size = float(np.sqrt(np.square(extent).sum()))  # NumPy's norm varies by processor
    return Prop(family, hidden, mesh, matrix, size)


def engine_arguments(kinds: Sequence[Prop]) -> dict[str, Any]:
    return {"meshes": [prop.mesh for prop in kinds], "matrices": [prop.matrix for prop in kinds]}


def weighed(kinds: Sequence[Prop], weights: Sequence[float] | None = None) -> dict[Prop, float]:
    """The props whose weights are more than 0, with those weights. By default each has its object's."""
    given = [prop.family[0].jostle_weight for prop in kinds] if weights is None else weights
    if not any(given):
        raise ValueError("every prop has a weight of 0; give at least one of them more")
    return {prop: weight for prop, weight in zip(kinds, given, strict=True) if weight}


def unregister(*_: object) -> None:
    _kept.clear()


HANDLERS = (("load_post", unregister),)
