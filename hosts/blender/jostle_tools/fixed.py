"""The Fixed collection, whose objects collide but are never moved or removed."""

import bpy

from .placing.hierarchy import ancestors
from .settings import settings_of

#: A custom property that marks a Fixed collection which Jostle made. That one is in no scene.
MADE_BY_JOSTLE = "jostle_fixed"


class Fixed:
    """What is fixed now. Make one for each command, and ask it about any number of objects."""

    def __init__(self, context: bpy.types.Context) -> None:
        collection = settings_of(context).fixed
        #: The objects of the collection and of its child collections.
        self.members = frozenset(collection.all_objects[:] if collection else ())
        #: For each object that has a member among its descendants, one such member.
        self.holders = {
            above: member
            for member in sorted(self.members, key=lambda obj: obj.name_full, reverse=True)
            for above in ancestors(member)
        }

    def is_fixed(self, obj: bpy.types.Object) -> bool:
        """Whether the object is in the collection, or descends from one that is."""
        return obj in self.members or not self.members.isdisjoint(ancestors(obj))

    def refusal(self, obj: bpy.types.Object) -> str:
        """Says why the object must stay, in words that can follow its name. It is empty if it may move.

        A parent must stay too, if moving or removing it would disturb a child that is fixed.
        """
        if obj in self.members:
            return "is in the Fixed collection"
        if self.is_fixed(obj):
            return "has a parent in the Fixed collection"
        return "has a child in the Fixed collection" if obj in self.holders else ""
