"""Builds a school's nodes and wires things to it. Each function is one undo step."""

import math

from maya import cmds
from maya.api import OpenMaya

from . import fish, looks, splashes
from .common import dag_path, in_scene_units, one_step, plugin, shapes_under, up_vector
from .fish import POSES as POSES
from .fish import pose_shapes as pose_shapes
from .fish import use_mesh as use_mesh
from .older import RINGS as RINGS
from .wiring import attach, attached, connect, is_ours, new_instancer, new_node
from .wiring import disconnect as disconnect
from .wiring import elements as elements
from .wiring import mesh_from as mesh_from
from .wiring import part as part
from .wiring import world_plug as world_plug

#: The default length of a fish, in centimetres, which the water's guide is drawn for.
_USUAL_LENGTH = 100
#: One stroke round a square and across its middle both ways.
_WATER_LINES = ((0, -1), (0, 1), (-1, 1), (-1, -1), (1, -1), (1, 0), (-1, 0), (1, 0), (1, 1), (0, 1))


def _stand(locator: str, centimetres: list[float], size: float) -> None:
    cmds.setAttr(f"{shapes_under([locator], 'locator')[0]}.localScale", *[in_scene_units(size)] * 3)
    cmds.setAttr(f"{locator}.translate", *map(in_scene_units, centimetres))


def new_locator(name: str, root: str, centimetres: list[float], size: float) -> str:
    locator = new_node("transform", name, root)
    new_node("locator", f"{name}Shape", locator)
    _stand(locator, centimetres, size)
    return locator


def _water(school: str, root: str) -> None:
    """Its height is the water level. It is a curve, which neither a renderer's rays nor the tools can hit."""
    half, up = in_scene_units(30 * _USUAL_LENGTH), up_vector()
    corners = [(x * half, 0.0, z * half) for x, z in _WATER_LINES]
    points = [(x, z, y) for x, y, z in corners] if up[2] else corners
    water = cmds.parent(cmds.curve(name="jostleWater#", degree=1, point=points), root)[0]
    cmds.setAttr(f"{water}.inheritsTransform", False)
    cmds.connectAttr(f"{water}.translate{'Z' if up[2] else 'Y'}", f"{school}.waterLevel")


def length_of(school: str) -> float:
    """In centimetres."""
    return float(OpenMaya.MDistance.uiToInternal(cmds.getAttr(f"{school}.length")))


def _layout(length: float) -> dict[str, tuple[list[float], float]]:
    """Returns where each locator of a new school stands, and its size, in centimetres."""
    up = up_vector()
    return {
        "Start": ([-15 * length, -2 * length * up[1], -2 * length * up[2]], length),
        "Leader": ([15 * length, 0, 0], 2 * length),
    }


def create() -> str:
    """Makes a school of flying fish that swims toward a locator, and returns its jostleSchool node."""
    with one_step("Create School"):
        root = cmds.createNode("transform", name="jostleSchoolGroup#", skipSelect=True)
        school = cmds.createNode("jostleSchool", name="jostleSchool#", skipSelect=True)
        attach(school, "rootGroup", root)
        attach(school, "fishBody", cmds.createNode("jostleFish", name="jostleFish#", skipSelect=True))
        up, length = up_vector(), length_of(school)
        cmds.setAttr(f"{school}.upAxis", up[2])
        cmds.setAttr(f"{school}.startFrame", cmds.playbackOptions(query=True, minTime=True))
        cmds.connectAttr("time1.outTime", f"{school}.time")

        start, leader = (new_locator(name, root, *stand) for name, stand in _layout(length).items())
        cmds.connectAttr(world_plug(start), f"{school}.startMatrix")
        cmds.connectAttr(world_plug(leader), f"{school}.leaderMatrix")
        _water(school, root)

        new_instancer("FishInstancer", root, f"{school}.outFish")
        update_look(school)

        ids = new_node("transform", "Ids", root)
        labels = new_node("jostleLabels", "IdsShape", ids)
        cmds.setAttr(f"{ids}.inheritsTransform", False)
        cmds.connectAttr(f"{school}.outFish", f"{labels}.inPoints")
        cmds.connectAttr(f"{school}.showIds", f"{labels}.visibility")
        plugin.jostleKeys(school)
        cmds.select(leader)
    return str(school)


def has_old_look(school: str) -> bool:
    return attached(school, splashes.role_of("droplets")) is None


def update_look(school: str) -> None:
    """Gives an older school the finer poses and the splashes of a new one. Cones become flying fish.

    The fish swim as before, and an artist's own fish keeps its materials.
    """
    if not has_old_look(school):
        return
    with one_step("Update Look"):
        splashes.replace_old(school)
        fish.set_poses(school, POSES)
        if cmds.getAttr(f"{part(school, 'fishBody')}.body") != fish.OWN_MESH:
            fish.use_flying_fish(school)
        fish.set_poses(school)
        looks.export_to_arnold(school, (looks.RANDOM, "age", "strength", "velocity"))


def _is_as_made(node: str, channel: str, made: list[float]) -> bool:
    """Whether it is one of our helpers, with a channel that nobody has changed, keyed or locked."""
    plugs = [f"{node}.{channel}{axis}" for axis in "XYZ"]
    return (
        is_ours(node)
        and not cmds.listConnections(*plugs, destination=False)
        and all(cmds.getAttr(plug, settable=True) for plug in plugs)
        and math.dist([cmds.getAttr(plug) for plug in plugs], made) <= 1e-6 * math.hypot(*made)
    )


def keep_proportion(school: str, before: float) -> None:
    """Fits the start, the leader and the water's guide to a length that was `before` centimetres.

    Whichever of them the artist has moved, scaled or keyed is left alone. The plug-in calls this.
    """
    length, made_for = length_of(school), _layout(before)
    if length == before:
        return
    with one_step("Fit School"):
        for name, (place, size) in _layout(length).items():
            for locator in cmds.listConnections(f"{school}.{name.lower()}Matrix") or ():
                if _is_as_made(locator, "translate", [in_scene_units(x) for x in made_for[name][0]]):
                    _stand(locator, place, size)
        for guide in cmds.listConnections(f"{school}.waterLevel", destination=False) or ():
            if _is_as_made(guide, "scale", [before / _USUAL_LENGTH] * 3):
                cmds.setAttr(f"{guide}.scale", *[length / _USUAL_LENGTH] * 3)


def set_length(school: str, length: float) -> None:
    """Sets the length of a fish, in the scene's units, and keeps the set-up in proportion at once."""
    before = length_of(school)
    with one_step("Set Length"):
        cmds.setAttr(f"{school}.length", length)
        keep_proportion(school, before)
        plugin.jostleKeys(school, quick=True)


def copy_materials(source: str, targets: list[str]) -> None:
    """Between mesh shapes that have the same faces."""
    looks.copy_materials([source], targets)


def set_leader(school: str, leader: str) -> None:
    with one_step("Set Locator"):
        connect(world_plug(leader), f"{school}.leaderMatrix")
        cmds.setAttr(f"{school}.useLeader", True)
        plugin.jostleKeys(school, clearTake=True, quick=True)


def set_path(school: str, curve: str | None) -> None:
    """A curve to swim along, which outranks the leader; or None."""
    with one_step("Set Path"):
        if curve:
            shape = shapes_under([curve], "nurbsCurve")[0]
            connect(f"{shape}.worldSpace[{dag_path(shape).instanceNumber()}]", f"{school}.pathCurve")
        else:
            disconnect(f"{school}.pathCurve")


def add_surface(school: str) -> str:
    """A mesh of the water round the start, which moves with the swell."""
    with one_step("Add Water Surface"):
        surface = mesh_from(f"{school}.outWater", "Surface", part(school, "rootGroup"))
        cmds.setAttr(f"{surface}.inheritsTransform", False)
    return surface


def new_element(school: str, array: str) -> str:
    return f"{school}.{array}[{max(cmds.getAttr(f'{school}.{array}', multiIndices=True) or [-1]) + 1}]"


def connect_mesh(shape: str, owner: str, stem: str) -> None:
    """Connects a mesh shape to the owner's plugs whose names are the stem and then "Mesh" and "Matrix"."""
    connect(f"{shape}.outMesh", f"{owner}.{stem}Mesh")
    connect(world_plug(shape), f"{owner}.{stem}Matrix")


def add_obstacles(school: str, objects: list[str]) -> None:
    """Every mesh at or beneath the objects. Fish part round one that is animated."""
    shapes = shapes_under(objects, "mesh")
    with one_step("Add Obstacles"):
        for shape in shapes:
            connect_mesh(shape, new_element(school, "obstacles"), "obstacle")
        plugin.jostleKeys(school, quick=True)


def add_repeller(school: str, repeller: str) -> str:
    with one_step("Add Repeller"):
        element = new_element(school, "repellers")
        cmds.connectAttr(world_plug(repeller), f"{element}.repellerMatrix")
        plugin.jostleKeys(school, quick=True)
    return element


def add_override(school: str, fish: int) -> str:
    """Returns the plug that holds what this fish does differently."""
    with one_step("Override Fish"):
        element = new_element(school, "overrides")
        cmds.setAttr(f"{element}.fishId", fish)
    return element


def set_fish_target(override: str, target: str) -> None:
    with one_step("Set Fish Locator"):
        connect(world_plug(target), f"{override}.fishTargetMatrix")
        cmds.setAttr(f"{override}.fishUseTarget", True)
        plugin.jostleKeys(override.partition(".")[0], quick=True)


def remove(element: str) -> None:
    """Takes one element out of a school's list. The objects that were connected to it stay."""
    with one_step("Remove"):
        cmds.removeMultiInstance(element, b=True)


def delete(school: str) -> None:
    """Its nodes and its group. What was baked from it stays, and so does what the artist put in the group."""
    parts = [part(school, "rootGroup"), part(school, "fishBody"), school]
    parts += filter(None, (attached(school, splashes.role_of(kind)) for kind in splashes.KINDS))
    root = dag_path(parts[0]).fullPathName()
    inside = cmds.ls(root, dagObjects=True, transforms=True, long=True)
    theirs = [path for path in inside if path.startswith(f"{root}|") and not is_ours(path)]
    with one_step("Delete School"):
        for path in theirs:
            if not path.startswith(tuple(f"{other}|" for other in theirs)):
                cmds.parent(path, world=True)
        cmds.delete(parts)
