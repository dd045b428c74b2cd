"""One stroke of the brush, in world terms: no mouse, and no keys."""

import bpy

from ..jobs import chosen_job, job_to_pour_into
from .adding import PouringStroke, StrewingStroke
from .base import Stroke
from .editing import EditingStroke


def begin(context: bpy.types.Context, mode: str, ground: bpy.types.Object | None = None) -> Stroke:
    """Starts a stroke on the chosen job. `ground` is the object under the mouse, if that is known."""
    context.view_layer.update()  # a script may just have added or removed objects
    job = chosen_job(context)
    if mode == "POUR":
        return PouringStroke(context, mode, job or job_to_pour_into(context), ground)
    return (
        StrewingStroke(context, mode, job, ground) if mode == "STREW" else EditingStroke(context, mode, job)
    )
