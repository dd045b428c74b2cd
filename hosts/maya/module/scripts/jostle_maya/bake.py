"""Bakes a school to keyed transforms, which need no plug-in to open."""

from maya import cmds
from maya.api import OpenMaya, OpenMayaAnim

from . import looks
from . import school as schools
from .common import dag_path, in_scene_units, one_step, plugin, progress, shapes_under
from .skeleton import JOINTS, weights

MOST_FISH = 10_000
#: Fish times frames, as kMostBakedPoses.
MOST_POSES = 2_000_000


def _still_copy(school: str, group: str) -> str:
    """The straight fish, with its materials and with no history."""
    live = schools.mesh_from(f"{schools.part(school, 'fishBody')}.outStraight", "Straight", group)
    looks.copy(schools.pose_shapes(school)[:1], shapes_under([live], "mesh"))
    copy = cmds.duplicate(live, name="jostleTemplate#")[0]
    cmds.delete(live)
    return str(copy)


def _skeleton(root: str, fish: int) -> list[str]:
    joints = [""] * len(JOINTS)
    for index in (1, 0, 2, 3):  # parents first
        name, parent, place = JOINTS[index]
        above = root if parent is None else joints[parent]
        made = cmds.createNode("joint", name=f"fish{fish}{name}", parent=above, skipSelect=True)
        joints[index] = _under(above, made)
        cmds.setAttr(f"{joints[index]}.translateX", in_scene_units(place))
        cmds.setAttr(f"{joints[index]}.radius", 0.05)
    return joints


def _under(parent: str, child: str) -> str:
    """A full path, since an earlier bake has used the same names."""
    return f"{parent}|{child.rpartition('|')[2]}"


def _bind(mesh: str, joints: list[str], table: OpenMaya.MDoubleArray) -> None:
    cluster = cmds.skinCluster(*joints, mesh, toSelectedBones=True, maximumInfluences=2)[0]
    skin = OpenMayaAnim.MFnSkinCluster(OpenMaya.MSelectionList().add(cluster).getDependNode(0))
    paths = skin.influenceObjects()
    order = [paths[k].fullPathName() for k in range(len(paths))]
    components = OpenMaya.MFnSingleIndexedComponent()
    vertices = components.create(OpenMaya.MFn.kMeshVertComponent)
    components.setCompleteData(len(table) // len(joints))
    influences = OpenMaya.MIntArray([order.index(joint) for joint in joints])
    skin.setWeights(dag_path(shapes_under([mesh], "mesh")[0]), vertices, influences, table, False)


def _skinned(group: str, template: str, fish: int, table: OpenMaya.MDoubleArray) -> list[str]:
    """Returns the root and the joints of one more fish."""
    root = _under(group, cmds.createNode("transform", name=f"fish{fish}", parent=group, skipSelect=True))
    joints = _skeleton(root, fish)
    skin = _under(group, cmds.duplicate(template, name=f"fish{fish}Skin")[0])
    _bind(skin, joints, table)
    cmds.connectAttr(f"{root}.visibility", f"{skin}.visibility")  # The bake hides a fish by its root.
    return [root, *joints]


def bake(school: str, first: float | None = None, last: float | None = None, skeletons: bool = False) -> str:
    """Makes a keyed object for each fish, hides the school, and returns the new group.

    The frames default to the playback range. With `skeletons`, each fish is skinned to four joints and bends;
    without, all are instances of one straight mesh. Splashes are not baked. A hidden fish is baked too, and
    its object is hidden. A warning says what the school could not keep.
    """
    first = cmds.playbackOptions(query=True, minTime=True) if first is None else first
    last = cmds.playbackOptions(query=True, maxTime=True) if last is None else last
    count = cmds.getAttr(f"{school}.count")
    if count > MOST_FISH or count * (last - first + 1) > MOST_POSES:
        raise ValueError(f"a bake takes at most {MOST_FISH:,} fish, and {MOST_POSES:,} fish times frames")
    with one_step("Bake School"):
        group = dag_path(cmds.createNode("transform", name="jostleBaked#", skipSelect=True)).fullPathName()
        template = _still_copy(school, group)
        points = OpenMaya.MFnMesh(dag_path(shapes_under([template], "mesh")[0])).getPoints()
        table = OpenMaya.MDoubleArray([weight for k in range(len(points)) for weight in weights(points[k].x)])
        targets = []
        with progress("Making the fish", count) as show:
            for fish in range(count):
                show(fish)
                if skeletons:
                    targets += _skinned(group, template, fish, table)
                else:
                    targets.append(_under(group, cmds.instance(template, name=f"fish{fish}")[0]))
        cmds.delete(template)
        plugin.jostleBake(
            school, *targets, first=first, last=last, **({"skeleton": True} if skeletons else {})
        )
        cmds.setAttr(f"{schools.part(school, 'rootGroup')}.visibility", False)
        cmds.select(group)
    return str(group)
