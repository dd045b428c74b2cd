"""Decides which pieces of the scene make one prop, which are fixed, and which a mend must leave."""

from dataclasses import dataclass, field
from functools import cached_property

import bpy
import numpy as np

from ..common import Floats, fcurves
from ..dressing.marks import COPY, INSTANCER
from ..fixed import Fixed
from ..placing.channels import refusal
from ..placing.hierarchy import ancestors, children_by_parent, family_of
from ..reader import all_obstacles, seniority
from .pieces import Piece, box_round, read_pieces, size_of

#: The parts of one prop lie within this share of its size of one another.
_WIDEST_GAP = 0.05
#: The largest part of one prop is at least this share of its size.
_LEAST_MAIN_PART = 0.25
_MOST_PARTS = 1000


@dataclass(eq=False)
class Prop:
    root: bpy.types.Object
    pieces: list[Piece]
    #: The root and its descendants. It is empty if the prop is only a part of what hangs from the root.
    family: list[bpy.types.Object] = field(default_factory=list)
    is_fixed: bool = False
    #: Why a mend must leave it, in words that can follow its name.
    stays: str = ""
    #: Its shapes in the engine's scene.
    ids: list[int] = field(default_factory=list)

    @property
    def instance(self) -> int | None:
        return None if self.family else self.pieces[0].instance

    @property
    def name(self) -> str:
        return str(self.root.name if self.instance is None else f"{self.root.name}[{self.instance}]")

    @cached_property
    def box(self) -> Floats:
        return box_round([piece.box for piece in self.pieces])


def _look_like_one_prop(pieces: list[Piece]) -> bool:
    """A chair's parts hang together round a large one. The props under an importer's empty do not."""
    if not 1 < len(pieces) <= _MOST_PARTS:
        return len(pieces) == 1
    boxes = np.array([piece.box for piece in pieces])
    size = size_of(box_round(list(boxes)))
    if max(piece.size for piece in pieces) < _LEAST_MAIN_PART * size:
        return False
    near = (boxes[:, None, 0] - boxes[None, :, 1]).max(axis=2) <= _WIDEST_GAP * size
    near &= near.T
    reached = near[0]
    while (wider := near[reached].any(axis=0)).sum() > reached.sum():
        reached = wider
    return bool(reached.all())


def _why_it_stays(root: bpy.types.Object) -> str:
    if words := refusal(root):
        return words
    if any(root.lock_location):
        return "has its location locked"
    if root.hide_select:
        return "is unselectable"
    # The next change of frame would take the mend back.
    curves = [*fcurves(root), *root.animation_data.drivers] if root.animation_data else []
    return "has an animated location" if any(curve.data_path == "location" for curve in curves) else ""


def _alone(piece: Piece, is_fixed: bool) -> Prop:
    stays = "is the parent of other props" if piece.instance is None else "is placed by its instancer"
    return Prop(piece.owner, [piece], is_fixed=is_fixed, stays=stays)


def read_props(context: bpy.types.Context) -> tuple[list[Prop], Piece | None]:
    """Returns the props, with each original before its copies, and the piece that stands in as the ground.

    There is such a piece only if nothing is fixed.
    """
    fixed, in_layer = Fixed(context), set(context.view_layer.objects[:])
    # Hiding a wall to look behind it must not make its cabinets float.
    pieces_of = read_pieces(context, all_obstacles(context, even_if_hidden=fixed.is_fixed))
    owners = sorted(pieces_of, key=seniority)
    still = {obj for obj in owners if obj not in in_layer or fixed.is_fixed(obj)}
    everything = (piece for obj in owners for piece in pieces_of[obj])
    ground = None if still else max(everything, key=lambda piece: piece.size, default=None)

    split = [obj for obj in in_layer if INSTANCER in obj or obj.jostle_audit_as == "GROUP"]
    groups = {*fixed.holders, *split, *(above for obj in split for above in ancestors(obj))}
    sets = {ground.owner, *ancestors(ground.owner)} if ground else set()

    def is_one_prop(obj: bpy.types.Object, pieces: list[Piece]) -> bool:
        if obj in groups or obj.jostle_audit_as != "AUTO":
            return obj not in groups
        has_a_surface = any(piece.instance is None for piece in pieces_of.get(obj, ()))
        return obj not in sets and (has_a_surface or COPY in obj or _look_like_one_prop(pieces))

    props = [_alone(piece, True) for obj in owners if obj in still for piece in pieces_of[obj]]
    children, waiting = children_by_parent(context), [obj for obj in in_layer if obj.parent not in in_layer]
    while waiting:
        family = family_of(obj := waiting.pop(), children)
        pieces = [piece for member in family for piece in pieces_of.get(member, ())]
        if not pieces or fixed.is_fixed(obj):
            continue
        if is_one_prop(obj, pieces):
            props.append(Prop(obj, pieces, family, ground in pieces, _why_it_stays(obj)))
        else:
            props += [_alone(piece, piece is ground) for piece in pieces_of.get(obj, ())]
            waiting += children[obj]
    # Of two twins the engine names the later, and that should never be the object that an instance copies.
    props.sort(key=lambda prop: (prop.instance is not None, seniority(prop.root), prop.instance or 0))
    return props, ground
