"""Reads a USD stage into arrays, and writes moves back, with no engine.

This folder needs only `pxr`, NumPy and the `_layout` package, so that a host whose engine lives in a plug-in
can ship a copy of the two. It is not public: programs use `jostle.usd.StageScene`.

Matrices are 4x4 for column vectors, the transpose of USD's. A name is a prim's path, in which a point
instance is its instancer's path and its index: `/Set/Pawns[3]/Body`. Bad input raises ValueError.
"""

from ..._layout.layout import Geometry, Layout, Prop
from ..._layout.matrices import motion
from .animation import StageAnimation
from .converting import Conversion
from .copies import add_copies
from .edits import all_or_nothing, check_editable
from .live import LiveLayout, View
from .marks import set_fixed, set_meant
from .moving import find_prototypes, move, reach, squaring, world_matrix
from .painting import painted
from .pieces import movable
from .props import StageRules
from .reading import default_time, read_hidden, read_layout
from .removing import remove

__all__ = [
    "Conversion",
    "Geometry",
    "Layout",
    "LiveLayout",
    "Prop",
    "StageAnimation",
    "StageRules",
    "View",
    "add_copies",
    "all_or_nothing",
    "check_editable",
    "default_time",
    "find_prototypes",
    "motion",
    "movable",
    "move",
    "painted",
    "reach",
    "read_hidden",
    "read_layout",
    "remove",
    "set_fixed",
    "set_meant",
    "squaring",
    "world_matrix",
]
