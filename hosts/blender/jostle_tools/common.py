"""The engine, which packaging puts inside the add-on, and small things that both tools need."""

import contextlib
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

import bpy
import numpy as np
from mathutils import Matrix
from numpy.typing import NDArray

if TYPE_CHECKING:
    import jostle
else:
    from . import jostle

__all__ = ["jostle"]

Floats: TypeAlias = NDArray[np.float64]
UP = (0.0, 0.0, 1.0)
#: A custom property that marks a school and its water. Such objects are never obstacles.
ROLE = "jostle_role"


def in_words(error: Exception) -> str:
    """The engine and the add-on refuse with ValueError; anything else is a fault, but still no traceback."""
    text = str(error).strip() or type(error).__name__
    return text[0].upper() + text[1:] if isinstance(error, ValueError) else f"Jostle could not finish: {text}"


@contextlib.contextmanager
def reporting(operator: bpy.types.Operator) -> Iterator[None]:
    """Turns an exception into a report. The code after the block then runs."""
    try:
        yield
    except Exception as error:
        operator.report({"ERROR"}, in_words(error))


def named(objects: Sequence[bpy.types.Object]) -> str:
    more = f" and {len(objects) - 5} more" if len(objects) > 5 else ""
    return ", ".join(obj.name for obj in objects[:5]) + more


def column(collection: Any, name: str, dtype: type[np.generic], *shape: int, count: int = 0) -> NDArray[Any]:
    """One property of every item. The dtype must be Blender's own, or this is thirty times slower.

    Give `count` if it is known, since Blender counts some collections by walking them.
    """
    values = np.empty((count or len(collection), *shape), dtype)
    collection.foreach_get(name, values.reshape(-1))
    return values


def set_column(collection: Any, name: str, values: NDArray[Any]) -> None:
    """Sets one property of every item. On linked data, Blender's quick way silently does nothing."""
    if collection.id_data.library is None:
        collection.foreach_set(name, values.ravel())
        return
    for item, value in zip(collection, values.tolist(), strict=True):
        setattr(item, name, value)


def stacked(matrices: Iterable[Matrix]) -> Floats:
    """NumPy takes several times longer to find its own way through Blender's matrices."""
    return np.array([row[:] for matrix in matrices for row in matrix]).reshape(-1, 4, 4)


def placement(obj: bpy.types.Object) -> Matrix:
    """Its world matrix, also if it is disabled in viewports: newer Blenders then never compute one."""
    if obj.constraints or (obj.parent and obj.parent_type != "OBJECT"):
        return obj.matrix_world.copy()
    above = placement(obj.parent) @ obj.matrix_parent_inverse if obj.parent else Matrix()
    return above @ obj.matrix_basis


def fcurves(owner: bpy.types.ID) -> list[bpy.types.FCurve]:
    """From 4.4 on, actions are layered."""
    animation = owner.animation_data
    if animation is None or animation.action is None:
        return []
    if not hasattr(animation, "action_slot"):
        return list(animation.action.fcurves)
    slot, layers = animation.action_slot, animation.action.layers
    bags = [strip.channelbag(slot) for layer in layers for strip in layer.strips] if slot else []
    return [curve for bag in bags if bag for curve in bag.fcurves]


def frames_a_second(scene: bpy.types.Scene) -> float:
    return float(scene.render.fps / scene.render.fps_base)


def active_tool(context: bpy.types.Context) -> str:
    """The id of the toolbar's tool in object mode, or nothing in any other mode."""
    workspace = getattr(context, "workspace", None)
    tool = workspace and in_object_mode(context) and workspace.tools.from_space_view3d_mode("OBJECT")
    return str(tool.idname) if tool else ""


def in_object_mode(context: bpy.types.Context) -> bool:
    return bool(context.mode == "OBJECT")
