"""Makes Blender properties from the engine's tables of controls."""

from typing import Any

import numpy as np
from bpy.props import BoolProperty, EnumProperty, FloatProperty, IntProperty

from .common import jostle

_UNITS = {"distance": "LENGTH", "angle": "ROTATION"}
_LARGEST = {"whole": 2**31 - 1, "number": float(np.finfo(np.float32).max)}


def offered(table: jostle.controls.Table) -> dict[str, jostle.controls.ControlSpec]:
    """Returns the controls that Blender offers, by the names of their properties."""
    return {
        spec.hosts["blender"]: spec.variants["blender"] for spec in table.values() if "blender" in spec.hosts
    }


def property_of(spec: jostle.controls.ControlSpec, **changes: Any) -> Any:
    """Returns the property for a switch, a choice or a number. `changes` replace any of its keywords."""
    text = spec.help + " In body lengths" * (spec.unit == "body_lengths")
    keywords: dict[str, Any] = {
        "name": spec.label,
        "description": text.removesuffix("."),  # Blender adds the full stop
        "default": spec.default,
        "options": {"ANIMATABLE"} if spec.keyable else set(),
    }
    if spec.kind == "switch":
        return BoolProperty(**keywords | changes)
    if spec.kind == "choice":
        items = [
            (name, label, help.removesuffix("."), k) for k, (name, label, help) in enumerate(spec.choices)
        ]
        return EnumProperty(items=items, **keywords | changes)
    ends = np.clip([*spec.limits, *spec.slider], -_LARGEST[spec.kind] - 1, _LARGEST[spec.kind])
    convert = int if spec.kind == "whole" else float
    keywords |= zip(("min", "max", "soft_min", "soft_max"), map(convert, ends), strict=True)
    if spec.kind == "whole":
        return IntProperty(**keywords | changes)
    return FloatProperty(**keywords | {"unit": _UNITS.get(spec.unit, "NONE")} | changes)
