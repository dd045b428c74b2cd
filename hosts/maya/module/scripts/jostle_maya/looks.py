"""Gives the meshes that the scripts make their materials and their render stats."""

import itertools
from pathlib import Path
from typing import NamedTuple

from maya import cmds
from maya.api import OpenMaya

from .common import dag_path, plugin

#: The name under which a shader finds each fish's random number, as kRandomName.
RANDOM = "random"
_TEXTURE = "jostleFlyingFish.png"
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


class _Material(NamedTuple):
    """As `jostleLook -material` gives it."""

    red: float
    green: float
    blue: float
    metalness: float
    roughness: float
    ior: float
    transmission: float
    opacity: float
    casts_shadow: float


def _add_texture(shader: str) -> None:
    """The picture is kept in the project, so that a bake needs no module. One that is there already stays."""
    folder = cmds.workspace(expandName=cmds.workspace(fileRuleEntry="sourceImages") or "sourceimages")
    picture = Path(str(folder), _TEXTURE)
    try:
        if not picture.exists():
            picture.parent.mkdir(parents=True, exist_ok=True)
            plugin.jostleLook(texture=picture.as_posix())
    except (OSError, RuntimeError):
        OpenMaya.MGlobal.displayWarning(f"Jostle: {picture} cannot be written, so the fish has one color")
        return
    file = cmds.shadingNode(
        "file", name=f"{shader}Texture", asTexture=True, isColorManaged=True, skipSelect=True
    )
    cmds.setAttr(f"{file}.fileTextureName", picture.as_posix(), type="string")
    cmds.connectAttr(f"{file}.outColor", f"{shader}.baseColor")


def _new_material(name: str, look: _Material) -> tuple[str, str]:
    """Returns the shader and its shading group."""
    shader = cmds.shadingNode("standardSurface", name=name, asShader=True, skipSelect=True)
    settings: dict[str, list[float]] = {
        "base": [1],
        "baseColor": [look.red, look.green, look.blue],
        "metalness": [look.metalness],
        "specularRoughness": [look.roughness],
        "specularIOR": [look.ior],
        "transmission": [look.transmission],
        "opacity": [1 if look.transmission else look.opacity] * 3,
    }
    for attribute, values in settings.items():
        cmds.setAttr(f"{shader}.{attribute}", *values)
    group = cmds.sets(name=f"{name}SG", renderable=True, noSurfaceShader=True, empty=True)
    cmds.connectAttr(f"{shader}.outColor", f"{group}.surfaceShader")
    return str(shader), str(group)


def give_usual(kind: str, shapes: list[str]) -> None:
    """Gives the shapes the look of the "flyingFish" or of a kind of spray. All schools share its material."""
    look = _Material(*plugin.jostleLook(material=kind))
    name = f"jostle{kind[0].upper()}{kind[1:]}Material"
    if not cmds.objExists(group := f"{name}SG"):
        shader, group = _new_material(name, look)
        if kind == "flyingFish":
            _add_texture(shader)
    cmds.sets(shapes, edit=True, forceElement=group)
    for shape in shapes:
        cmds.setAttr(f"{shape}.castsShadows", bool(look.casts_shadow))
        cmds.setAttr(f"{shape}.doubleSided", True)


def export_to_arnold(school: str, arrays: tuple[str, ...]) -> None:
    """Arnold reads this from the node that feeds an instancer, to learn which arrays its shaders may use."""
    if not cmds.attributeQuery("aiExportAttributes", node=school, exists=True):
        cmds.addAttr(school, longName="aiExportAttributes", dataType="string")
        cmds.setAttr(f"{school}.aiExportAttributes", " ".join(arrays), type="string")


def show_to_arnold(node: str, name: str, source: str) -> None:
    """Makes a plug's number the user data of a shape, or of an instance's transform."""
    cmds.addAttr(node, longName=f"mtoa_constant_{name}", attributeType="double")
    cmds.connectAttr(source, f"{node}.mtoa_constant_{name}")


def materials_of(shape: str) -> list[str]:
    """Returns the shading group of each face."""
    path = dag_path(shape)
    engines, of_face = OpenMaya.MFnMesh(path).getConnectedShaders(path.instanceNumber())
    names = [OpenMaya.MFnDependencyNode(engine).name() for engine in engines]
    return [names[index] if index >= 0 else _DEFAULT_MATERIAL for index in of_face]


def copy_materials(sources: list[str], targets: list[str]) -> None:
    """Each target has the faces of all the sources, in their order."""
    assign([material for source in sources for material in materials_of(source)], targets)


def assign(of_faces: list[str], targets: list[str]) -> None:
    """Gives each face of each target its shading group."""
    materials = of_faces or [_DEFAULT_MATERIAL]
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
    copy_stats(sources[0], targets)


def copy_stats(source: str, targets: list[str]) -> None:
    for stat in _RENDER_STATS:
        value = cmds.getAttr(f"{source}.{stat}")
        for target in targets:
            if cmds.getAttr(f"{target}.{stat}", settable=True):
                cmds.setAttr(f"{target}.{stat}", value)
