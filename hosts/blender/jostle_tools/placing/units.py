"""The scene's units, in which amounts are typed and shown."""

import math
from dataclasses import dataclass

import bpy

#: For each of Blender's units of length: its size in metres, and its symbol.
_LENGTHS = {
    "KILOMETERS": (1e3, "km"),
    "METERS": (1.0, "m"),
    "CENTIMETERS": (1e-2, "cm"),
    "MILLIMETERS": (1e-3, "mm"),
    "MICROMETERS": (1e-6, "µm"),
    "MILES": (1609.344, "mi"),
    "FEET": (0.3048, "ft"),
    "INCHES": (0.0254, "in"),
    "THOU": (0.0000254, "thou"),
}
#: What a bare number means when the unit is Adaptive.
_BASE_LENGTHS = {"METRIC": "METERS", "IMPERIAL": "FEET"}


@dataclass(frozen=True)
class Unit:
    size: float = 1.0  # in Blender's own lengths, or in radians
    suffix: str = ""
    metres: float = 1.0  # in one of them, if it is a length

    def number(self, value: float, scale: float = 0.0) -> str:
        """Gives four figures of `scale` or of the value, whichever is larger."""
        largest = max(abs(value), abs(scale)) / self.size
        decimals = min(max(3 - math.floor(math.log10(largest or 1)), 1), 6)
        return f"{round(value / self.size, decimals) + 0.0:.{decimals}f}".rstrip("0").rstrip(".")

    def text(self, value: float, scale: float = 0.0) -> str:
        return self.number(value, scale) + self.suffix


def length_unit(context: bpy.types.Context) -> Unit:
    units = context.scene.unit_settings
    if units.system == "NONE":
        return Unit()
    metres, symbol = _LENGTHS.get(units.length_unit) or _LENGTHS[_BASE_LENGTHS[units.system]]
    return Unit(metres / units.scale_length, f" {symbol}", metres)


def angle_unit(context: bpy.types.Context) -> Unit:
    in_radians = context.scene.unit_settings.system_rotation == "RADIANS"
    return Unit(1.0, " rad") if in_radians else Unit(math.pi / 180, "°")
