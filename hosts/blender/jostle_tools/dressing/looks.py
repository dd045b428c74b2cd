"""Tells which props look alike, so that one shape of an instancer can stand for them all."""

import contextlib
from collections.abc import Hashable, Iterator
from typing import Any, TypeAlias

import bpy

#: An object and then its descendants, each after its parent.
Family: TypeAlias = list[bpy.types.Object]
#: For each member of a family, whether it is disabled in viewports and in renders.
Hidden: TypeAlias = list[tuple[bool, bool]]

_SETTINGS = (
    *("data", "instance_type", "instance_collection", "color", "display_type", "pass_index"),
    *("is_holdout", "is_shadow_catcher", "visible_camera", "visible_diffuse", "visible_glossy"),
    *("visible_transmission", "visible_volume_scatter", "visible_shadow"),
)
#: These properties of a modifier say only how its panel is drawn.
_OF_THE_PANEL = ("rna_type", "name", "is_active", "show_expanded", "open_")
#: Newer Blenders keep the inputs of a node modifier this many structs down.
_DEEPEST = 3


def hidden_of(family: Family) -> Hidden:
    return [(member.hide_viewport, member.hide_render) for member in family]


def _plain(value: Any, family: Family) -> Hashable:
    if isinstance(value, bpy.types.ID):
        return ("member", family.index(value)) if value in family else value
    if hasattr(value, "items"):
        return tuple((key, _plain(item, family)) for key, item in sorted(value.items()))
    if isinstance(value, set):
        return frozenset(value)
    if hasattr(value, "__len__") and not isinstance(value, str | bytes):
        return tuple(_plain(item, family) for item in value)
    return value  # type: ignore[no-any-return]


def _custom_properties(struct: bpy.types.bpy_struct, family: Family) -> Iterator[Hashable]:
    with contextlib.suppress(TypeError):  # most structs cannot have any
        for key, value in sorted(struct.items()):
            if not key.startswith("jostle_"):
                yield key, _plain(value, family)


def _settings_of(struct: bpy.types.bpy_struct, family: Family, depth: int = 0) -> Iterator[Hashable]:
    for field in struct.bl_rna.properties:
        if field.identifier.startswith(_OF_THE_PANEL) or field.type == "COLLECTION":
            continue
        value = getattr(struct, field.identifier)
        if field.type == "POINTER" and value and not isinstance(value, bpy.types.ID):
            yield from _settings_of(value, family, depth + 1) if depth < _DEEPEST else ()
        elif not field.is_readonly:
            yield _plain(value, family)
    yield from _custom_properties(struct, family)


def look_of(family: Family, hidden: Hidden) -> Hashable:
    """Returns a key that is the same for two props if they differ only in where they are."""
    look: list[Hashable] = [*hidden]
    for member in family:
        look += (_plain(getattr(member, name), family) for name in _SETTINGS)
        look += (slot.material for slot in member.material_slots)
        look += _custom_properties(member, family)
        look += ((modifier.type, *_settings_of(modifier, family)) for modifier in member.modifiers)
        if member != family[0]:
            look.append(member.animation_data and member.animation_data.action)
            look += ((one.type, *_settings_of(one, family)) for one in member.constraints)
            local = member.matrix_parent_inverse @ member.matrix_basis
            look.append(_plain((member.parent, member.parent_type, member.parent_bone, local), family))
    return tuple(look)


def depends_on_its_place(family: Family) -> bool:
    """Whether a modifier would give the prop another shape somewhere else, as a Shrinkwrap would."""
    for modifier in (one for member in family for one in member.modifiers if one.type != "NODES"):
        others = [value for value in _settings_of(modifier, family) if isinstance(value, bpy.types.Object)]
        if others or getattr(modifier, "texture_coords", "") == "GLOBAL":
            return True
    return False
