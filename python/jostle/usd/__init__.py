"""USD stages, through whichever `pxr` is present: Pixar's usd-core, or a host's own."""

from .._by_name.falling import NamedOutcome
from ._baking import bake_school
from ._stage_auditing import NamedRepair
from ._stage_dressing import NamedDab
from ._stage_scene import StageScene

__all__ = ["NamedDab", "NamedOutcome", "NamedRepair", "StageScene", "bake_school"]
