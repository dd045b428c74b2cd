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
from .live import LiveLayout
from .marks import set_fixed, set_meant
from .moving import move, reach, squaring, world_matrix
from .nodes import View
from .painting import painted
from .pieces import movable
from .props import StageRules
from .reading import check_purpose, default_time, read_hidden, read_layout
from .removing import remove
from .table import Table
from .undoing import all_or_nothing, check_editable

__all__ = [
    "Conversion",
    "Geometry",
    "Layout",
    "LiveLayout",
    "Prop",
    "StageAnimation",
    "StageRules",
    "Table",
    "View",
    "add_copies",
    "all_or_nothing",
    "check_editable",
    "check_purpose",
    "default_time",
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
