"""Collision-aware placing for 3D artists.

Matrices are 4x4 for column vectors, angles are radians, times are seconds, and lengths are the scene's
own units. Bad input raises ValueError, naming the argument and the element, and changes nothing.
"""

from ._drag import Drag, DragResult
from ._mesh import Mesh
from ._preview import preview
from ._scene import Scene

__all__ = ["Drag", "DragResult", "Mesh", "Scene", "preview"]
__version__ = "0.1.0"
