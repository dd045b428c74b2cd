"""USD stages, through whichever `pxr` is present: Pixar's usd-core, or a host's own."""

from ._baking import bake_school
from ._stage_scene import StageScene

__all__ = ["StageScene", "bake_school"]
