"""Removes a twin without losing what its original lacks, or else says what that is."""

from collections.abc import Iterable, Iterator
from typing import Any

import bpy
import numpy as np

from ..common import UP, jostle, placement
from ..references import References
from .pieces import Piece
from .props import Prop

#: Two things are in one place if they differ by less than this share of the prop's size.
_SAME_PLACE = 1e-3
Counterparts = dict[bpy.types.Object, bpy.types.Object]


def _main_piece(prop: Prop) -> Piece:
    return max(prop.pieces, key=lambda piece: piece.size)


def _are_twins(a: Piece, b: Piece) -> bool:
    if np.abs(a.box.mean(axis=0) - b.box.mean(axis=0)).max() > a.size / 4 or len(a.shapes) != len(b.shapes):
        return False
    scene = jostle.Scene(UP, single_precision=True)
    groups = [[scene.add(*shape) for shape in piece.shapes] for piece in (a, b)]
    return any(finding.kind == "twin" for finding in scene.audit(groups[0], groups=groups))


def share_their_main_piece(a: Prop, b: Prop) -> bool:
    """Whether two hierarchies are twins but for their smaller parts, as when only one table has a pot."""
    return len(a.pieces) + len(b.pieces) > 2 and _are_twins(_main_piece(a), _main_piece(b))


def counterparts(twin: Prop, original: Prop) -> Counterparts:
    """Pairs each of the twin's objects that is to go with the original's object that it copies."""
    if len(twin.family) == 1:
        return {twin.root: _main_piece(original).owner}
    pairs = {}
    for piece in twin.pieces:
        nearest = sorted(original.pieces, key=lambda other: np.abs(other.box - piece.box).max())[:3]
        if match := next((other for other in nearest if _are_twins(other, piece)), None):
            pairs[piece.owner] = match.owner
    shaped, reach = {piece.owner for piece in twin.pieces}, _SAME_PLACE * _main_piece(twin).size
    for member in (member for member in twin.family if member not in shaped):
        alike = (other for other in original.family if _is_copy(member, other, reach))
        if counterpart := next(alike, original.root if member == twin.root and not member.data else None):
            pairs[member] = counterpart
    return pairs


def _is_copy(a: bpy.types.Object, b: bpy.types.Object, reach: float) -> bool:
    """For objects that show no faces, such as lights, empties and hidden meshes."""
    if a.type != b.type or a.instance_collection != b.instance_collection:
        return False
    if not np.allclose(placement(a), placement(b), rtol=0, atol=reach):
        return False
    return a.data == b.data or (a.type in ("LIGHT", "CAMERA") and _values(a.data) == _values(b.data))


def _values(struct: Any) -> tuple[str, ...]:
    """Its plain settings, which are equal for a duplicate whatever that is called."""
    plain = ("BOOLEAN", "INT", "FLOAT", "ENUM")
    rows = [row for row in struct.bl_rna.properties if row.type in plain and not row.is_readonly]
    values = (getattr(struct, row.identifier) for row in rows if row.identifier not in ("tag", "is_active"))
    return tuple(str(np.array(value).tolist()) for value in values)


def _belongings(obj: bpy.types.Object) -> Iterator[tuple[str, object]]:
    """What an artist may have given the object. Each is words for it, and a value to compare."""
    for slot in obj.material_slots:
        if slot.material:
            yield f"the material {slot.material.name}", None
    for noun, parts in (("modifier", obj.modifiers), ("constraint", obj.constraints)):
        yield from ((f"the {noun} {part.name}", _values(part)) for part in parts)
    yield from ((f"the vertex group {group.name}", None) for group in obj.vertex_groups)
    for name, value in obj.items():
        if name not in obj.bl_rna.properties and not name.startswith("jostle_"):  # add-ons keep theirs here
            convert = getattr(value, "to_dict", None) or getattr(value, "to_list", None)
            yield f"the property {name}", str(convert() if convert else value)
    if obj.animation_data and (obj.animation_data.action or obj.animation_data.drivers):
        yield "animation", obj.animation_data.action
    if obj.type == "MESH":
        yield from ((f"the UV map {layer.name}", None) for layer in obj.data.uv_layers)
        yield from ((f"the colours {layer.name}", None) for layer in obj.data.color_attributes)
        keys = obj.data.shape_keys.key_blocks if obj.data.shape_keys else ()
        yield from ((f"the shape key {key.name}", None) for key in keys)
    if not obj.hide_render:
        yield "its place in renders", None


def losses(twins: dict[Prop, Prop]) -> dict[Prop, list[str]]:
    """Says, for each twin and its original, what only the twin has that removing it would lose."""
    pairs_of = {twin: counterparts(twin, original) for twin, original in twins.items()}
    going = {obj for pairs in pairs_of.values() for obj in pairs}
    references = References(going | {obj for pairs in pairs_of.values() for obj in pairs.values()})
    lost: dict[Prop, list[str]] = {}
    for twin, pairs in pairs_of.items():
        words = []
        for copy, kept in pairs.items():
            shared = set(_belongings(kept))
            words += [one[0] for one in _belongings(copy) if one not in shared]
            for user in (user for user in references.to(copy) if user not in going):
                if not isinstance(user, bpy.types.Collection):
                    words.append(f"its use by {user.name}")
                elif user not in references.to(kept):
                    words.append(f"its place in the collection {user.name}")
        lost[twin] = list(dict.fromkeys(words))
    return lost


def remove(context: bpy.types.Context, twins: Iterable[tuple[Prop, Prop]]) -> list[bpy.types.Object]:
    """Deletes each twin. Returns the children that its original lacked, which now belong to the original."""
    heirs = {copy: kept for twin, original in twins for copy, kept in counterparts(twin, original).items()}
    orphans = [obj for obj in bpy.data.objects if obj.parent in heirs and obj not in heirs] if heirs else []
    for child in orphans:
        heir = heirs[child.parent]
        while heir in heirs:
            heir = heirs[heir]
        if child.parent_type == "OBJECT":
            above = child.parent.matrix_world @ child.matrix_parent_inverse
        else:
            above = child.matrix_world @ child.matrix_basis.inverted_safe()
        child.parent, child.parent_type = heir, "OBJECT"
        child.matrix_parent_inverse = heir.matrix_world.inverted_safe() @ above
    if heirs:
        # Unlike removing them, this leaves the twins in any other scene that uses them.
        with context.temp_override(selected_objects=list(heirs)):
            bpy.ops.object.delete()
    return orphans
