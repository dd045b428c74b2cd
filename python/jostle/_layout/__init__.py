"""A scene as plain arrays, and what every file format needs to make one: matrices, polygons and names.

This folder needs only NumPy and imports nothing from above it, so that a host whose engine lives in a
plug-in can ship a copy.
"""

from .layout import Geometry, Layout, Prop

__all__ = ["Geometry", "Layout", "Prop"]
