"""Reads a USD stage into arrays, and writes moves back, with no engine.

This folder needs only `pxr`, NumPy and the `_layout` package, so that a host whose engine lives in a plug-in
can ship a copy of the two. It is not public: programs use `jostle.usd.StageScene`.

Matrices are 4x4 for column vectors, the transpose of USD's. A name is a prim's path, in which a point
instance is its instancer's path and its index: `/Set/Pawns[3]/Body`. Bad input raises ValueError.
"""

from ..._layout.layout import Geometry, Layout, Prop
from ..._layout.matrices import motion
from .live import LiveLayout, View
from .moving import movable, move, squaring, world_matrix
from .pouring import add_instancer
from .props import StageRules
from .reading import default_time, read_layout

__all__ = [
    "Geometry",
    "Layout",
    "LiveLayout",
    "Prop",
    "StageRules",
    "View",
    "add_instancer",
    "default_time",
    "motion",
    "movable",
    "move",
    "read_layout",
    "squaring",
    "world_matrix",
]
