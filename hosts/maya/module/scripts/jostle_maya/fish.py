"""Chooses the fish that a school is drawn with, and how it is drawn. Each change is one undo step."""

from maya import cmds
from maya.api import OpenMaya

from . import looks, wiring
from .common import dag_path, one_step, plugin, shapes_under

#: The number of basic poses, as FishBody::kPoses, and the most that a school may have, as PoseSet::kMaxPoses.
POSES, MOST_POSES = 31, 4096
#: Values of the jostleFish node's `body`.
FLYING_FISH, OWN_MESH = 1, 2


def linked_body(school: str) -> str:
    """Returns its jostleFish node, having told an older school of that node's poses, wings and cycle."""
    body = wiring.part(school, "fishBody")
    wiring.connect(f"{body}.outModel", f"{school}.inModel")
    return body


def _instancer(school: str) -> str:
    if found := wiring.instancer_of(f"{school}.outFish"):
        return found
    raise ValueError(f'"{school}" has lost its instancer; create a new school')


def pose_shapes(school: str) -> list[str]:
    """Found through the instancer, since materials put nodes between them and the jostleFish."""
    if prototypes := wiring.prototypes_of(_instancer(school)):
        return shapes_under(prototypes, "mesh")
    raise ValueError(f'"{school}" has lost its poses; create a new school')


def set_poses(school: str, count: int | None = None) -> None:
    """Sets how many poses the instancer picks from, by default as many as suit the fish's number of points.

    The first 31 are always the basic poses.
    """
    if count is not None and not POSES <= count <= MOST_POSES:
        raise ValueError(f"a school has from {POSES} to {MOST_POSES} poses")
    instancer = _instancer(school)
    old = wiring.prototypes_of(instancer)
    with one_step("Set Poses"):
        body = linked_body(school)
        count = count or int(plugin.jostleLook(usualPoses=body)[0])
        for index in range(count, len(old)):
            cmds.removeMultiInstance(f"{instancer}.inputHierarchy[{index}]", b=True)
        if spare := [pose for pose in old[count:] if wiring.is_ours(pose)]:
            cmds.delete(spare)
        cmds.setAttr(f"{body}.poseCount", count)
        if count <= len(old):
            return
        root = wiring.part(school, "rootGroup")
        group = dag_path(old[0]).fullPathName().rpartition("|")[0] if old else ""
        group = group or wiring.new_hidden_group("Prototypes", root)
        added = [wiring.mesh_from(f"{body}.outPoses[{k}]", "Pose", group) for k in range(len(old), count)]
        for index, pose in enumerate(added, len(old)):
            cmds.connectAttr(f"{pose}.matrix", f"{instancer}.inputHierarchy[{index}]")
        if old:
            looks.copy(shapes_under(old[:1], "mesh")[:1], shapes_under(added, "mesh"))


def _clear(body: str, *arrays: str) -> None:
    for array in arrays:
        for element in wiring.elements(body, array):
            cmds.removeMultiInstance(element, b=True)


def _place_part(plug: str, shape: str, group: str) -> None:
    """The part's place in the group is stored, so that the group can be moved without changing the fish."""
    matrix = dag_path(shape).inclusiveMatrix() * dag_path(group).inclusiveMatrixInverse()
    numbers = [matrix.getElement(row, column) for row in range(4) for column in range(4)]
    cmds.setAttr(plug, numbers, type="matrix")


def _rest_plug(shape: str) -> str | None:
    """Returns the plug that holds a mesh before any deformers, unless that is animated, as a cache is."""
    originals = cmds.deformableShape(shape, chain=True) and cmds.deformableShape(shape, originalGeometry=True)
    plug = next(filter(None, originals or ()), f"{shape}.outMesh")
    history = cmds.listHistory(plug.partition(".")[0])
    return None if history and cmds.ls(history, type=["time", "animCurve"]) else plug


def _count_points(shapes: list[str]) -> int:
    return sum(OpenMaya.MFnMesh(dag_path(shape)).numVertices for shape in shapes)


def _sources(school: str, mesh: str) -> tuple[list[str], str]:
    """Returns the meshes of a fish, and the node in whose axes they are taken."""
    shapes = shapes_under([mesh], "mesh")
    exact = exact_mesh(school)
    if set(shapes) & {*pose_shapes(school), *(shapes_under([exact], "mesh") if exact else ())}:
        raise ValueError("that is one of the school's own poses, or holds them")
    return shapes, shapes[0] if len(shapes) == 1 else mesh


def _fit_to_new_fish(school: str) -> None:
    """A school that has only the basic poses keeps them. So does a referenced one, whose nodes must stay."""
    if len(pose_shapes(school)) > POSES and not cmds.referenceQuery(school, isNodeReferenced=True):
        set_poses(school)


def use_flying_fish(school: str) -> None:
    with one_step("Use Flying Fish"):
        cmds.setAttr(f"{linked_body(school)}.body", FLYING_FISH)
        _fit_to_new_fish(school)
        looks.give_usual("flyingFish", pose_shapes(school))
        dress_exact_mesh(school)


def use_mesh(school: str, mesh: str) -> None:
    """Swaps the stand-in for a mesh, or for all the meshes in a group, with their materials.

    The jostleFish node says which way it faces: in the axes of the one mesh, or else in those of the group.
    A mesh that has deformers gives its rest pose. An air shape stays only if it has as many points.
    """
    shapes, space = _sources(school, mesh)
    with one_step("Use Mesh"):
        if _count_points(shapes) != _count_points(pose_shapes(school)[:1]):
            use_air_shape(school, None)
        body = linked_body(school)
        _clear(body, "inMeshes", "rigs")
        wiring.disconnect(f"{body}.inMesh")
        wiring.connect(wiring.world_plug(space), f"{body}.rigSpaceMatrix")
        for index, shape in enumerate(shapes):
            shown, rest, rig = f"{shape}.outMesh", _rest_plug(shape), f"{body}.rigs[{index}]"
            if len(shapes) > 1:
                _place_part(f"{body}.inMeshes[{index}].partMatrix", shape, space)
            if rest:
                cmds.connectAttr(
                    rest, f"{body}.inMeshes[{index}].partMesh" if shapes[1:] else f"{body}.inMesh"
                )
            cmds.connectAttr(shown, f"{rig}.rigMesh")
            cmds.connectAttr(wiring.world_plug(shape), f"{rig}.rigMatrix")
            cmds.setAttr(f"{rig}.rigDeforms", rest != shown)
        cmds.setAttr(f"{body}.body", OWN_MESH)
        plugin.jostleKeys(school, quick=True)
        _fit_to_new_fish(school)
        looks.copy(shapes, pose_shapes(school))
        dress_exact_mesh(school)


def use_air_shape(school: str, mesh: str | None) -> None:
    """Takes a copy of your own fish with its wings open, which each fish changes into in the air; or None."""
    shapes, space = _sources(school, mesh) if mesh else ([], "")
    if shapes and cmds.getAttr(f"{wiring.part(school, 'fishBody')}.body") != OWN_MESH:
        raise ValueError("an air shape is for your own fish, so press Use Selected Mesh first")
    if shapes and (given := _count_points(shapes)) != (needed := _count_points(pose_shapes(school)[:1])):
        raise ValueError(f"the air shape has {given} points, but the fish has {needed}")
    with one_step("Use Air Shape"):
        body = linked_body(school)
        _clear(body, "airMeshes")
        for index, shape in enumerate(shapes):
            cmds.connectAttr(f"{shape}.outMesh", f"{body}.airMeshes[{index}].airMesh")
            _place_part(f"{body}.airMeshes[{index}].airMatrix", shape, space)


def use_cycle(school: str, first: float, last: float) -> None:
    """Plays these frames of your fish's own animation as one tail beat. The last must repeat the first."""
    if not last > first:
        raise ValueError("the last frame of a swim cycle must be after its first")
    with one_step("Use Swim Cycle"):
        body = linked_body(school)
        for name, value in {"cycleFirst": first, "cycleLast": last, "useCycle": True}.items():
            cmds.setAttr(f"{body}.{name}", value)
        plugin.jostleKeys(school, quick=True)


def exact_mesh(school: str) -> str | None:
    return wiring.attached(school, "exactMesh")


def set_exact(school: str, is_exact: bool) -> None:
    """Draws all the fish as one mesh, each bent exactly, or else as instances of their nearest poses."""
    exact = exact_mesh(school)
    with one_step("Set Drawing"):
        cmds.setAttr(f"{_instancer(school)}.visibility", not is_exact)
        if exact and not is_exact:
            cmds.delete(exact)
        elif is_exact and not exact:
            linked_body(school)
            exact = wiring.mesh_from(f"{school}.outMesh", "ExactFish", wiring.part(school, "rootGroup"))
            cmds.setAttr(f"{exact}.inheritsTransform", False)
            wiring.attach(school, "exactMesh", exact)
            (shape,) = shapes_under([exact], "mesh")
            looks.copy_stats(pose_shapes(school)[0], [shape])
            if cmds.attributeQuery("aiExportColors", node=shape, exists=True):
                cmds.setAttr(f"{shape}.aiExportColors", True)
            dress_exact_mesh(school)


def dress_exact_mesh(school: str) -> None:
    """Gives each fish of the exact mesh the materials of the first pose, unless it has them already.

    The plug-in calls this when the mesh's number of faces changes.
    """
    if not (exact := exact_mesh(school)):
        return
    (shape,) = shapes_under([exact], "mesh")
    of_one, present = looks.materials_of(pose_shapes(school)[0]), looks.materials_of(shape)
    wanted = of_one * (len(present) // max(len(of_one), 1))
    if wanted != present:
        with one_step("Dress Exact Mesh"):
            looks.assign(wanted, [shape])
