"""Builds a school's nodes and wires things to it. Each function is one undo step."""

import math

from maya import cmds
from maya.api import OpenMaya

from . import looks
from .common import dag_path, in_scene_units, one_step, plugin, shapes_under, up_vector

#: As FishBody::kPoses and kRingShapes.
POSES, RINGS = 31, 8
#: The default length of a fish, in centimetres, which the water's guide is drawn for.
_USUAL_LENGTH = 100
#: One stroke round a square and across its middle both ways.
_WATER_LINES = ((0, -1), (0, 1), (-1, 1), (-1, -1), (1, -1), (1, 0), (-1, 0), (1, 0), (1, 1), (0, 1))


def _node(kind: str, name: str, parent: str) -> str:
    return str(cmds.createNode(kind, name=f"jostle{name}#", parent=parent, skipSelect=True))


def _stand(locator: str, centimetres: list[float], size: float) -> None:
    cmds.setAttr(f"{shapes_under([locator], 'locator')[0]}.localScale", *[in_scene_units(size)] * 3)
    cmds.setAttr(f"{locator}.translate", *map(in_scene_units, centimetres))


def new_locator(name: str, root: str, centimetres: list[float], size: float) -> str:
    locator = _node("transform", name, root)
    _node("locator", f"{name}Shape", locator)
    _stand(locator, centimetres, size)
    return locator


def world_plug(node: str) -> str:
    return f"{node}.worldMatrix[{dag_path(node).instanceNumber()}]"


def _instancer(name: str, root: str, points: str, prototypes: list[str]) -> None:
    instancer = _node("instancer", name, root)
    cmds.setAttr(f"{instancer}.inheritsTransform", False)  # the points are in the world already
    for channel in ("translate", "rotate", "scale"):
        cmds.setAttr(f"{instancer}.{channel}", lock=True)
    for index, prototype in enumerate(prototypes):
        cmds.connectAttr(f"{prototype}.matrix", f"{instancer}.inputHierarchy[{index}]")
    cmds.connectAttr(points, f"{instancer}.inputPoints")


def mesh_from(plug: str, name: str, parent: str) -> str:
    transform = _node("transform", name, parent)
    shape = _node("mesh", f"{name}Shape", transform)
    cmds.connectAttr(plug, f"{shape}.inMesh")
    looks.give_default(shape)
    return transform


def _splash_shapes(parent: str) -> list[str]:
    """A centimetre in radius, since the instancer scales them by centimetres. A ring fades by thinning."""
    unit = in_scene_units(1)
    made = cmds.polySphere(
        name="jostleDroplet#", radius=unit, subdivisionsX=8, subdivisionsY=6, constructionHistory=False
    )
    for ring in range(1, RINGS + 1):
        made += cmds.polyTorus(
            name="jostleRing#",
            radius=unit,
            sectionRadius=unit * (0.002 + 0.05 * (ring / RINGS) ** 2),
            subdivisionsX=32,
            subdivisionsY=4,
            axis=up_vector(),
            constructionHistory=False,
        )
    return [cmds.parent(shape, parent)[0] for shape in made]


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
    """Makes a school of cones that swims toward a locator, and returns its jostleSchool node."""
    with one_step("Create School"):
        root = cmds.createNode("transform", name="jostleSchoolGroup#", skipSelect=True)
        school = cmds.createNode("jostleSchool", name="jostleSchool#", skipSelect=True)
        fish = cmds.createNode("jostleFish", name="jostleFish#", skipSelect=True)
        for role, node in (("rootGroup", root), ("fishBody", fish)):
            cmds.addAttr(school, longName=role, attributeType="message")
            cmds.connectAttr(f"{node}.message", f"{school}.{role}")
        up, length = up_vector(), length_of(school)
        cmds.setAttr(f"{school}.upAxis", up[2])
        cmds.setAttr(f"{school}.startFrame", cmds.playbackOptions(query=True, minTime=True))
        cmds.connectAttr("time1.outTime", f"{school}.time")

        start, leader = (new_locator(name, root, *stand) for name, stand in _layout(length).items())
        cmds.connectAttr(world_plug(start), f"{school}.startMatrix")
        cmds.connectAttr(world_plug(leader), f"{school}.leaderMatrix")
        _water(school, root)

        hidden = _node("transform", "Prototypes", root)
        poses = [mesh_from(f"{fish}.outPoses[{k}]", "Pose", hidden) for k in range(POSES)]
        _instancer("FishInstancer", root, f"{school}.outFish", poses)
        _instancer("SplashInstancer", root, f"{school}.outSplashes", _splash_shapes(hidden))
        cmds.setAttr(f"{hidden}.visibility", False)

        ids = _node("transform", "Ids", root)
        labels = _node("jostleLabels", "IdsShape", ids)
        cmds.setAttr(f"{ids}.inheritsTransform", False)
        cmds.connectAttr(f"{school}.outFish", f"{labels}.inPoints")
        cmds.connectAttr(f"{school}.showIds", f"{labels}.visibility")
        plugin.jostleKeys(school)
        cmds.select(leader)
    return str(school)


def _is_ours(node: str) -> bool:
    """A helper that the artist has renamed counts as theirs."""
    return node.rpartition("|")[2].rpartition(":")[2].startswith("jostle")


def _is_as_made(node: str, channel: str, made: list[float]) -> bool:
    """Whether it is one of our helpers, with a channel that nobody has changed, keyed or locked."""
    plugs = [f"{node}.{channel}{axis}" for axis in "XYZ"]
    return (
        _is_ours(node)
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


def part(school: str, role: str) -> str:
    """Its "rootGroup" or its "fishBody"."""
    if cmds.attributeQuery(role, node=school, exists=True) and (
        found := cmds.listConnections(f"{school}.{role}")
    ):
        return str(found[0])
    raise ValueError(f'"{school}" has lost its {role}; create a new school')


def pose_shapes(school: str) -> list[str]:
    """Found through the instancer, since materials put nodes between them and the jostleFish."""
    instancers = cmds.listConnections(f"{school}.outFish", type="instancer")
    if not instancers or not (prototypes := cmds.listConnections(f"{instancers[0]}.inputHierarchy")):
        raise ValueError(f'"{school}" has lost its instancer; create a new school')
    return shapes_under(prototypes, "mesh")


def copy_materials(source: str, targets: list[str]) -> None:
    """Between mesh shapes that have the same faces."""
    looks.copy_materials([source], targets)


def use_mesh(school: str, mesh: str) -> None:
    """Swaps the stand-in for a mesh, or for all the meshes in a group, with their materials.

    The jostleFish node says which way it faces: in the axes of the one mesh, or else in those of the group.
    """
    shapes, fish, poses = shapes_under([mesh], "mesh"), part(school, "fishBody"), pose_shapes(school)
    if set(shapes) & set(poses):
        raise ValueError("that is one of the school's own poses, or holds them")
    with one_step("Use Mesh"):
        for element in elements(fish, "inMeshes"):
            cmds.removeMultiInstance(element, b=True)
        if len(shapes) == 1:
            connect(f"{shapes[0]}.outMesh", f"{fish}.inMesh")
        else:
            disconnect(f"{fish}.inMesh")
            _join(fish, shapes, mesh)
        cmds.setAttr(f"{fish}.body", 2)
        looks.copy(shapes, poses)


def _join(fish: str, shapes: list[str], group: str) -> None:
    """Each part's place in the group is stored, so that the group can be moved without changing the fish."""
    into_group = dag_path(group).inclusiveMatrixInverse()
    for index, shape in enumerate(shapes):
        element, matrix = f"{fish}.inMeshes[{index}]", dag_path(shape).inclusiveMatrix() * into_group
        cmds.connectAttr(f"{shape}.outMesh", f"{element}.partMesh")
        numbers = [matrix.getElement(row, column) for row in range(4) for column in range(4)]
        cmds.setAttr(f"{element}.partMatrix", numbers, type="matrix")


def disconnect(destination: str) -> None:
    if source := cmds.connectionInfo(destination, sourceFromDestination=True):
        cmds.disconnectAttr(source, destination)


def connect(source: str, destination: str) -> None:
    if not cmds.isConnected(source, destination):
        cmds.connectAttr(source, destination, force=True)


def set_leader(school: str, leader: str) -> None:
    with one_step("Set Leader"):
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


def elements(school: str, array: str) -> list[str]:
    """The plugs of one of its lists, such as "obstacles"."""
    return [f"{school}.{array}[{k}]" for k in cmds.getAttr(f"{school}.{array}", multiIndices=True) or ()]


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
    with one_step("Set Fish Target"):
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
    root = dag_path(parts[0]).fullPathName()
    inside = cmds.ls(root, dagObjects=True, transforms=True, long=True)
    theirs = [path for path in inside if path.startswith(f"{root}|") and not _is_ours(path)]
    with one_step("Delete School"):
        for path in theirs:
            if not path.startswith(tuple(f"{other}|" for other in theirs)):
                cmds.parent(path, world=True)
        cmds.delete(parts)
