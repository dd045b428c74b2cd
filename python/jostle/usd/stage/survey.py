"""Finds the prims of a stage that change with time, without reading any of their samples."""

from __future__ import annotations

from enum import Enum, auto

from pxr import Sdf, Usd, UsdGeom

from ..._layout.layout import MAX_DEPTH
from .reading import CHILDREN


class Change(Enum):
    MOVES = auto()
    DEFORMS = auto()
    BLINKS = auto()
    #: The instances of a point instancer come and go, or swap their prototypes.
    TURNS_OVER = auto()
    #: It is a school that Jostle baked.
    SWIMS = auto()


#: The attributes that place the instances of a point instancer.
POSES = ("positions", "orientations", "orientationsf", "scales")
RATES = ("velocities", "angularVelocities")
_MEMBERS = ("protoIndices", "ids", "invisibleIds")
_FORM = ("points", "size", "radius", "radiusTop", "radiusBottom", "height", "width", "length")
_BY_ATTRIBUTE = {
    **dict.fromkeys(POSES, Change.MOVES),
    **dict.fromkeys(_MEMBERS, Change.TURNS_OVER),
    **dict.fromkeys(_FORM, Change.DEFORMS),
    "visibility": Change.BLINKS,
}


def _own_changes(prim: Usd.Prim, kind: str) -> set[Change]:
    changes = set()
    for name in prim.GetAuthoredPropertyNames():
        change = Change.MOVES if name.startswith("xformOp:") else _BY_ATTRIBUTE.get(name)
        if change and (attribute := prim.GetAttribute(name)) and attribute.ValueMightBeTimeVarying():
            changes.add(change)
        elif name in RATES and kind == "PointInstancer":
            changes.add(Change.MOVES)
        elif name in ("skel:blendShapes", "primvars:skel:jointIndices"):
            changes.add(Change.DEFORMS)
    return changes


def _is_school(prim: Usd.Prim) -> bool:
    return prim.HasCustomDataKey("jostle:version") and bool(prim.GetChild("Fish"))


def survey(stage: Usd.Stage) -> list[tuple[str, Change]]:
    """Returns paths and how they change. An instancer answers for the changes in its prototypes."""
    prototypes: dict[Sdf.Path, list[tuple[str, Change]]] = {}

    def in_prototype(root: Usd.Prim, depth: int) -> list[tuple[str, Change]]:
        if root.GetPath() not in prototypes:
            prototypes[root.GetPath()] = []  # which ends the search of one that holds itself
            prototypes[root.GetPath()] = visit(root, depth + 1)
        return prototypes[root.GetPath()]

    def visit(prim: Usd.Prim, depth: int) -> list[tuple[str, Change]]:
        """The paths are relative to the prim."""
        kind = prim.GetTypeName()
        if depth > MAX_DEPTH or kind in ("Material", "Shader", "NodeGraph", "GeomSubset"):
            return []
        if kind == "Xform" and _is_school(prim):
            return [("", Change.SWIMS)]
        changes, below = _own_changes(prim, kind), []
        if kind == "PointInstancer":
            targets = UsdGeom.PointInstancer(prim).GetPrototypesRel().GetTargets()
            for root in filter(None, map(stage.GetPrimAtPath, targets)):
                inner = {change for _, change in in_prototype(root, depth)} - {Change.SWIMS}
                changes |= {Change.TURNS_OVER if one is Change.BLINKS else one for one in inner}
        elif prim.IsInstance():
            below = in_prototype(prim.GetPrototype(), depth)
        else:
            for child in prim.GetFilteredChildren(CHILDREN):
                if (found := visit(child, depth + 1)) and child.GetSpecifier() != Sdf.SpecifierClass:
                    below += [(f"/{child.GetName()}{path}", change) for path, change in found]
        return [("", change) for change in sorted(changes, key=lambda one: one.value)] + below

    return visit(stage.GetPseudoRoot(), 0)
