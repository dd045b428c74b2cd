"""The four joints of a baked fish, and its skin."""

from maya import cmds
from maya.api import OpenMaya, OpenMayaAnim

from .common import dag_path, in_scene_units, shapes_under
from .older import weights as weights
from .wiring import under

#: In the engine's order: the name, the index of the parent, and the place along X from it, in lengths.
JOINTS = (("Head", 1, 0.25), ("UpperBody", None, 0.0), ("LowerBody", 1, 0.0), ("Tail", 2, -0.25))


def add_joints(root: str, fish: int) -> list[str]:
    joints = [""] * len(JOINTS)
    for index in (1, 0, 2, 3):  # parents first
        name, parent, place = JOINTS[index]
        above = root if parent is None else joints[parent]
        made = cmds.createNode("joint", name=f"fish{fish}{name}", parent=above, skipSelect=True)
        joints[index] = under(above, made)
        cmds.setAttr(f"{joints[index]}.translateX", in_scene_units(place))
        cmds.setAttr(f"{joints[index]}.radius", 0.05)
    return joints


def bind(mesh: str, joints: list[str], table: OpenMaya.MDoubleArray) -> None:
    cluster = cmds.skinCluster(*joints, mesh, toSelectedBones=True, maximumInfluences=2)[0]
    skin = OpenMayaAnim.MFnSkinCluster(OpenMaya.MSelectionList().add(cluster).getDependNode(0))
    paths = skin.influenceObjects()
    order = [paths[k].fullPathName() for k in range(len(paths))]
    components = OpenMaya.MFnSingleIndexedComponent()
    vertices = components.create(OpenMaya.MFn.kMeshVertComponent)
    components.setCompleteData(len(table) // len(joints))
    influences = OpenMaya.MIntArray([order.index(joint) for joint in joints])
    skin.setWeights(dag_path(shapes_under([mesh], "mesh")[0]), vertices, influences, table, False)
