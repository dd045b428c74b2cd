"""Makes, finds and connects the nodes of a school."""

from maya import cmds

from . import looks
from .common import dag_path


def new_node(kind: str, name: str, parent: str) -> str:
    return str(cmds.createNode(kind, name=f"jostle{name}#", parent=parent, skipSelect=True))


def is_ours(node: str) -> bool:
    """A helper that the artist has renamed counts as theirs."""
    return node.rpartition("|")[2].rpartition(":")[2].startswith("jostle")


def new_hidden_group(name: str, parent: str) -> str:
    group = new_node("transform", name, parent)
    cmds.setAttr(f"{group}.visibility", False)
    return group


def new_instancer(name: str, root: str, points: str) -> str:
    instancer = new_node("instancer", name, root)
    cmds.setAttr(f"{instancer}.inheritsTransform", False)  # the points are in the world already
    for channel in ("translate", "rotate", "scale"):
        cmds.setAttr(f"{instancer}.{channel}", lock=True)
    cmds.connectAttr(points, f"{instancer}.inputPoints")
    return instancer


def instancer_of(points: str) -> str | None:
    return next(iter(cmds.listConnections(points, type="instancer") or ()), None)


def prototypes_of(instancer: str) -> list[str]:
    return list(cmds.listConnections(f"{instancer}.inputHierarchy") or ())


def mesh_from(plug: str, name: str, parent: str) -> str:
    transform = new_node("transform", name, parent)
    shape = new_node("mesh", f"{name}Shape", transform)
    cmds.connectAttr(plug, f"{shape}.inMesh")
    looks.give_default(shape)
    return transform


def under(parent: str, child: str) -> str:
    """Returns a full path, since an earlier bake has used the same names."""
    return f"{parent}|{child.rpartition('|')[2]}"


def attach(school: str, role: str, node: str) -> None:
    if not cmds.attributeQuery(role, node=school, exists=True):
        cmds.addAttr(school, longName=role, attributeType="message")
    cmds.connectAttr(f"{node}.message", f"{school}.{role}")


def attached(school: str, role: str) -> str | None:
    has_role = cmds.attributeQuery(role, node=school, exists=True)
    return str(found[0]) if has_role and (found := cmds.listConnections(f"{school}.{role}")) else None


def part(school: str, role: str) -> str:
    """Its "rootGroup" or its "fishBody"."""
    if found := attached(school, role):
        return found
    raise ValueError(f'"{school}" has lost its {role}; create a new school')


def world_plug(node: str) -> str:
    return f"{node}.worldMatrix[{dag_path(node).instanceNumber()}]"


def disconnect(destination: str) -> None:
    if source := cmds.connectionInfo(destination, sourceFromDestination=True):
        cmds.disconnectAttr(source, destination)


def connect(source: str, destination: str) -> None:
    if not cmds.isConnected(source, destination):
        cmds.connectAttr(source, destination, force=True)


def elements(school: str, array: str) -> list[str]:
    """The plugs of one of its lists, such as "obstacles"."""
    return [f"{school}.{array}[{k}]" for k in cmds.getAttr(f"{school}.{array}", multiIndices=True) or ()]
