"""Builds a school's nodes and wires things to it. Each function is one undo step."""

from maya import cmds
from maya.api import OpenMaya

from . import looks
from .common import dag_path, in_scene_units, one_step, plugin, shapes_under, up_vector

#: As FishBody::kPoses and kRingShapes.
POSES, RINGS = 31, 8
#: One stroke round a square and across its middle both ways.
_WATER_LINES = ((0, -1), (0, 1), (-1, 1), (-1, -1), (1, -1), (1, 0), (-1, 0), (1, 0), (1, 1), (0, 1))


def _node(kind: str, name: str, parent: str) -> str:
    return str(cmds.createNode(kind, name=f"jostle{name}#", parent=parent, skipSelect=True))


def _locator(name: str, root: str, centimetres: list[float], size: float) -> str:
    locator = _node("transform", name, root)
    shape = _node("locator", f"{name}Shape", locator)
    cmds.setAttr(f"{shape}.localScale", *[in_scene_units(size)] * 3)
    cmds.setAttr(f"{locator}.translate", *map(in_scene_units, centimetres))
    return locator


def _world(node: str) -> str:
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


def _water(school: str, root: str, length: float) -> None:
    """Its height is the water level. It is a curve, which neither a renderer's rays nor the tools can hit."""
    half, up = in_scene_units(30 * length), up_vector()
    corners = [(x * half, 0.0, z * half) for x, z in _WATER_LINES]
    points = [(x, z, y) for x, y, z in corners] if up[2] else corners
    water = cmds.parent(cmds.curve(name="jostleWater#", degree=1, point=points), root)[0]
    cmds.setAttr(f"{water}.inheritsTransform", False)
    cmds.connectAttr(f"{water}.translate{'Z' if up[2] else 'Y'}", f"{school}.waterLevel")


def create() -> str:
    """Makes a school of cones that swims toward a locator, and returns its jostleSchool node."""
    with one_step("Create School"):
        root = cmds.createNode("transform", name="jostleSchoolGroup#", skipSelect=True)
        school = cmds.createNode("jostleSchool", name="jostleSchool#", skipSelect=True)
        fish = cmds.createNode("jostleFish", name="jostleFish#", skipSelect=True)
        for role, node in (("rootGroup", root), ("fishBody", fish)):
            cmds.addAttr(school, longName=role, attributeType="message")
            cmds.connectAttr(f"{node}.message", f"{school}.{role}")
        up, length = up_vector(), OpenMaya.MDistance.uiToInternal(cmds.getAttr(f"{school}.length"))
        cmds.setAttr(f"{school}.upAxis", up[2])
        cmds.setAttr(f"{school}.startFrame", cmds.playbackOptions(query=True, minTime=True))
        cmds.connectAttr("time1.outTime", f"{school}.time")

        start = _locator("Start", root, [-15 * length, -2 * length * up[1], -2 * length * up[2]], length)
        leader = _locator("Leader", root, [15 * length, 0, 0], 2 * length)
        cmds.connectAttr(_world(start), f"{school}.startMatrix")
        cmds.connectAttr(_world(leader), f"{school}.leaderMatrix")
        _water(school, root, length)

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
            _connect(f"{shapes[0]}.outMesh", f"{fish}.inMesh")
        else:
            _disconnect(f"{fish}.inMesh")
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


def _disconnect(destination: str) -> None:
    if source := cmds.connectionInfo(destination, sourceFromDestination=True):
        cmds.disconnectAttr(source, destination)


def _connect(source: str, destination: str) -> None:
    if not cmds.isConnected(source, destination):
        cmds.connectAttr(source, destination, force=True)


def set_leader(school: str, leader: str) -> None:
    with one_step("Set Leader"):
        _connect(_world(leader), f"{school}.leaderMatrix")
        cmds.setAttr(f"{school}.useLeader", True)
        plugin.jostleKeys(school, clearTake=True)


def set_path(school: str, curve: str | None) -> None:
    """A curve to swim along, which outranks the leader; or None."""
    with one_step("Set Path"):
        if curve:
            shape = shapes_under([curve], "nurbsCurve")[0]
            _connect(f"{shape}.worldSpace[{dag_path(shape).instanceNumber()}]", f"{school}.pathCurve")
        else:
            _disconnect(f"{school}.pathCurve")


def add_surface(school: str) -> str:
    """A mesh of the water round the start, which moves with the swell."""
    with one_step("Add Water Surface"):
        surface = mesh_from(f"{school}.outWater", "Surface", part(school, "rootGroup"))
        cmds.setAttr(f"{surface}.inheritsTransform", False)
    return surface


def elements(school: str, array: str) -> list[str]:
    """The plugs of its "obstacles", "repellers" or "overrides"."""
    return [f"{school}.{array}[{k}]" for k in cmds.getAttr(f"{school}.{array}", multiIndices=True) or ()]


def _new_element(school: str, array: str) -> str:
    return f"{school}.{array}[{max(cmds.getAttr(f'{school}.{array}', multiIndices=True) or [-1]) + 1}]"


def add_obstacles(school: str, objects: list[str]) -> None:
    """Every mesh at or beneath the objects. They must not be animated."""
    shapes = shapes_under(objects, "mesh")
    with one_step("Add Obstacles"):
        for shape in shapes:
            element = _new_element(school, "obstacles")
            cmds.connectAttr(f"{shape}.outMesh", f"{element}.obstacleMesh")
            cmds.connectAttr(_world(shape), f"{element}.obstacleMatrix")


def add_repeller(school: str, repeller: str) -> str:
    with one_step("Add Repeller"):
        element = _new_element(school, "repellers")
        cmds.connectAttr(_world(repeller), f"{element}.repellerMatrix")
        plugin.jostleKeys(school)
    return element


def add_override(school: str, fish: int) -> str:
    """Returns the plug that holds what this fish does differently."""
    with one_step("Override Fish"):
        element = _new_element(school, "overrides")
        cmds.setAttr(f"{element}.fishId", fish)
    return element


def set_fish_target(override: str, target: str) -> None:
    with one_step("Set Fish Target"):
        _connect(_world(target), f"{override}.fishTargetMatrix")
        cmds.setAttr(f"{override}.fishUseTarget", True)
        plugin.jostleKeys(override.partition(".")[0])


def remove(element: str) -> None:
    """An obstacle, a repeller or an override."""
    with one_step("Remove"):
        cmds.removeMultiInstance(element, b=True)


def delete(school: str) -> None:
    """Its nodes and its group. What was baked from it stays."""
    parts = [part(school, "rootGroup"), part(school, "fishBody"), school]
    with one_step("Delete School"):
        cmds.delete(parts)
