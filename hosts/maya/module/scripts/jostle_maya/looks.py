"""Gives the meshes that the scripts make their materials and their render stats."""

import itertools

from maya import cmds
from maya.api import OpenMaya

from .common import dag_path

_DEFAULT_MATERIAL = "initialShadingGroup"
#: These are off on a mesh that `createNode` makes, though on for any that an artist makes.
_SECONDARY_RAYS = ("visibleInReflections", "visibleInRefractions")
_RENDER_STATS = (
    *("castsShadows", "receiveShadows", "motionBlur", "primaryVisibility"),
    *("smoothShading", "doubleSided", "opposite", *_SECONDARY_RAYS),
)


def give_default(shape: str) -> None:
    cmds.sets(shape, edit=True, forceElement=_DEFAULT_MATERIAL)
    for stat in _SECONDARY_RAYS:
        cmds.setAttr(f"{shape}.{stat}", True)


def _materials(shape: str) -> list[str]:
    """Returns the shading group of each face."""
    path = dag_path(shape)
    engines, of_face = OpenMaya.MFnMesh(path).getConnectedShaders(path.instanceNumber())
    names = [OpenMaya.MFnDependencyNode(engine).name() for engine in engines]
    return [names[index] if index >= 0 else _DEFAULT_MATERIAL for index in of_face]


def copy_materials(sources: list[str], targets: list[str]) -> None:
    """Each target has the faces of all the sources, in their order."""
    materials = [material for source in sources for material in _materials(source)] or [_DEFAULT_MATERIAL]
    cmds.sets(targets, edit=True, forceElement=materials[0])
    faces: dict[str, list[str]] = {}
    first = 0
    for material, run in itertools.groupby(materials):
        last = first + len(list(run)) - 1
        if material != materials[0]:
            faces.setdefault(material, []).extend(f"{target}.f[{first}:{last}]" for target in targets)
        first = last + 1
    for material, members in faces.items():
        cmds.sets(members, edit=True, forceElement=material)


def copy(sources: list[str], targets: list[str]) -> None:
    """Copies the materials of all the sources, and the render stats of the first."""
    copy_materials(sources, targets)
    for stat in _RENDER_STATS:
        value = cmds.getAttr(f"{sources[0]}.{stat}")
        for target in targets:
            if cmds.getAttr(f"{target}.{stat}", settable=True):
                cmds.setAttr(f"{target}.{stat}", value)
