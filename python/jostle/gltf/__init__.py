"""Bakes schools to glTF, for game engines and the web. It needs no USD."""

from ._baking import Species, bake_school, bake_schools

__all__ = ["Species", "bake_school", "bake_schools"]
