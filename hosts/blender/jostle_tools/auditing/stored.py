"""What the scene stores of its audit: the options, the list of findings, and the faults that are meant.

The list is in the scene so that undo takes it back together with the objects. Objects are held by pointers,
which follow a renamed object and never pass to its duplicate.
"""

import bpy
from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    FloatProperty,
    FloatVectorProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)

from ..common import jostle
from ..controls import offered, property_of
from .showing import point_at, show_active_row

#: Of the stored form. Blender stores no value that is a default, so a later version must set its own.
VERSION = 1
AUDIT = offered(jostle.controls.AUDIT)
#: In the order of the list. Files store the numbers.
KINDS = [
    ("twin", "Twin", "It is a copy of another, in the same place", "DUPLICATE", 0),
    ("inside", "Inside", "It lies wholly in another", "PROP_ON", 1),
    ("crossing", "Crossing", "It reaches into another", "OVERLAY", 2),
    ("floating", "Floating", "Nothing joins it to what is fixed", "EXPORT", 3),
]


class _OfAProp:
    object: PointerProperty(type=bpy.types.Object)
    kind: EnumProperty(items=KINDS)
    other: PointerProperty(type=bpy.types.Object)
    of_instances: BoolProperty(description="It is about what the object instances, and not the object itself")


class Mark(_OfAProp, bpy.types.PropertyGroup):
    """A fault that is meant. If it has an `other`, it excuses the fault against that object alone."""


class Row(_OfAProp, bpy.types.PropertyGroup):
    """One finding. An instancer has one row for each kind, which describes its worst instance."""

    amount: FloatProperty(description="It is negative if nothing is beneath a floater")
    count: IntProperty(description="How many instances have this fault")
    meant: BoolProperty()
    with_children: BoolProperty(description="The object's children are part of the prop")
    centre: FloatVectorProperty(description="Of the prop, measured from the object's origin")
    size: FloatProperty()
    note: StringProperty(description="Why it cannot be repaired, or what repairing it would lose")
    was_tried: BoolProperty(description="The note tells why a repair failed")


class _Options:
    """From Python 3.14 on, a class that assigns its annotations loses any that it also declares."""

    __annotations__ = {name: property_of(spec, options=set()) for name, spec in AUDIT.items()}


class AuditSettings(_Options, bpy.types.PropertyGroup):
    version: IntProperty(default=1, options={"HIDDEN"})
    marks: CollectionProperty(type=Mark)
    rows: CollectionProperty(type=Row)
    index: IntProperty(name="Select and Frame", default=-1, options=set(), update=show_active_row)
    show_meant: BoolProperty(
        name="Show Meant", default=True, options=set(), description="List the faults that are marked as meant"
    )
    props: IntProperty(description="How many props the last audit looked at. It is 0 before the first")
    ground: StringProperty(description="The name of the largest object, if nothing was fixed")
    outcome: StringProperty(description="What the last repair did, if the list has not changed since")
    seconds: FloatProperty(description="How long the last audit took")
    digest: StringProperty(description="Tells whether the set has changed since the last audit")


def audit_of(context: bpy.types.Context) -> AuditSettings:
    audit: AuditSettings = context.scene.jostle_audit
    if audit.version > VERSION:
        raise ValueError("this scene's audit was saved by a newer Jostle")
    return audit


def active_row(audit: AuditSettings) -> Row | None:
    row = audit.rows[audit.index] if 0 <= audit.index < len(audit.rows) else None
    return row if row and row.object and (audit.show_meant or not row.meant) else None


def forget_deleted(scene: bpy.types.Scene) -> None:
    """Drops what is stored about objects that have left the scene. A pointer would keep them in the file."""
    audit = scene.jostle_audit
    if audit.version > VERSION or not (audit.rows or audit.marks):
        return
    present = set(scene.objects[:])
    behind = scene
    while behind := behind.background_set:
        present.update(behind.objects[:])
    for items in (audit.marks, audit.rows):
        for k, item in reversed(list(enumerate(items))):
            lost_other = item.other is not None and item.other not in present
            if item.object not in present or (lost_other and item.kind != "floating"):
                items.remove(k)
                if isinstance(item, Row) and k <= audit.index:
                    point_at(audit, audit.index - 1 if k < audit.index else -1)
            elif lost_other:
                item.other = None


def _before_saving(*_: object) -> None:
    for scene in bpy.data.scenes:
        if not scene.library:
            forget_deleted(scene)


CLASSES = (Mark, Row, AuditSettings)
HANDLERS = (("save_pre", _before_saving),)


def register() -> None:
    bpy.types.Scene.jostle_audit = PointerProperty(type=AuditSettings)
    bpy.types.Object.jostle_audit_as = EnumProperty(
        name="Audit As",
        description="Whether this object, its children and its instances are one prop",
        options=set(),
        items=[
            ("AUTO", "Automatic", "It is one prop, unless it holds the ground or its parts lie apart", 0),
            ("PROP", "One Prop", "Its parts may cross one another, and they are repaired together", 1),
            ("GROUP", "Separate Props", "Each child and each instance is audited by itself", 2),
        ],
    )


def unregister() -> None:
    del bpy.types.Scene.jostle_audit, bpy.types.Object.jostle_audit_as
