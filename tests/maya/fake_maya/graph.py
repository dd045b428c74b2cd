"""The scene as plain data: nodes, paths, plugs and connections, with undo."""

import fnmatch
import functools
import pickle
import re
from dataclasses import dataclass, field

from .base import Base
from .reference import SURFACE, Misuse, NotModelled


def _triple(name, value):
    return {name: None} | {name + axis: value for axis in "XYZ"}


_NODE = {"message": None}
_DAG = _NODE | {"visibility": True, "matrix": None, "worldMatrix": None}
_DAG |= {"intermediateObject": False, "overrideEnabled": False, "overrideShading": True}
_TRANSFORM = _DAG | _triple("translate", 0.0) | _triple("rotate", 0.0) | _triple("scale", 1.0)
_TRANSFORM |= {"inheritsTransform": True, "rotateOrder": 0}
_MESH = _DAG | {"inMesh": None, "outMesh": None, "opposite": False}
_MESH |= dict.fromkeys(("castsShadows", "receiveShadows", "motionBlur", "primaryVisibility"), True)
_MESH |= {
    "smoothShading": True,
    "doubleSided": True,
    "visibleInReflections": False,
    "visibleInRefractions": False,
}
TRANSFORMS, SETS = ("transform", "joint", "instancer"), ("objectSet", "shadingEngine")


@dataclass(eq=False)
class Node:
    id: int
    kind: str
    name: str
    parents: list = field(default_factory=list)
    #: Lengths are in centimetres. A key is the plug's name after the node's.
    values: dict = field(default_factory=dict)
    added: dict = field(default_factory=dict)
    locked: set = field(default_factory=set)
    #: The elements of its arrays that exist, such as "repellers[2]".
    elements: set = field(default_factory=set)
    #: The nodes in a set, or the joints of a skin cluster.
    members: list = field(default_factory=list)
    #: A mesh's faces, each as the id of its shading group, and a mesh's or a curve's points.
    faces: list = field(default_factory=list)
    points: list = field(default_factory=list)
    referenced: bool = False


@dataclass
class Scene:
    nodes: dict = field(default_factory=dict)
    #: From each destination to its source. Both are a node's id and a plug's name.
    connections: dict = field(default_factory=dict)
    #: Nodes are held by id, and prims and components by name.
    selection: list = field(default_factory=list)


def undoable(method):
    """Makes a command an undo step, or a part of the open chunk."""

    @functools.wraps(method)
    def run(self, *arguments, **flags):
        if flags.get("query") or flags.get("isMember") or not self.undo_on:
            return method(self, *arguments, **flags)
        self.undoInfo(openChunk=True, chunkName=method.__name__)
        self.before = self.before or pickle.dumps(self.scene)
        try:
            return method(self, *arguments, **flags)
        finally:
            self.undoInfo(closeChunk=True)

    return run


class Graph(Base):
    #: The defaults for each type of node. None is for plugs that only take connections.
    ATTRIBUTES = {  # noqa: RUF012
        "transform": _TRANSFORM,
        "joint": _TRANSFORM | {"radius": 1.0},
        "instancer": _TRANSFORM | {"inputHierarchy": None, "inputPoints": None},
        "mesh": _MESH,
        "nurbsCurve": _DAG | {"worldSpace": None},
        "locator": _DAG | _triple("localScale", 1.0),
        "camera": _DAG | {"farClipPlane": 10_000.0, "centerOfInterest": 45.0},
        "animCurve": _NODE | {"output": None},
        "time": _NODE | {"outTime": None},
        **dict.fromkeys((*SETS, "skinCluster", "blendShape"), _NODE),
        "shadingEngine": _NODE | {"surfaceShader": None},
        "standardSurface": _NODE
        | dict.fromkeys(("outColor", "base", "baseColor", "metalness", "specularRoughness", "specularIOR"))
        | dict.fromkeys(("transmission", "opacity")),
        "file": _NODE | {"outColor": None, "fileTextureName": ""},
        "particle": _DAG | {"startFrame": 1.0, "currentTime": 0.0},
        **{
            kind: base | {line[2]: 0 for line in SURFACE if line[:2] == ["attribute", kind]} | defaults
            for kind, base, defaults in (
                ("jostleSchool", _NODE, {"count": 200, "length": 100.0, "useLeader": True, "splashes": True}),
                ("jostleFish", _NODE, {}),
                ("jostleSpray", _NODE, {}),
                ("jostleLabels", _DAG, {}),
            )
        },
    }
    LENGTHS = ("translate", "localScale", "farClipPlane", "centerOfInterest", "length", "waterLevel")
    #: Each array, and how the names of its children begin.
    ARRAYS = {  # noqa: RUF012
        **{"obstacles": "obstacle", "repellers": "repeller", "overrides": "fish", "inMeshes": "part"},
        **{"cues": "cue", "marks": "mark", "bursts": "burst", "shapeMeshes": "shape", "yieldsTo": "yield"},
        **dict.fromkeys(
            ("worldMatrix", "worldSpace", "inputHierarchy", "outPoses", "outTargets", "outShapes")
        ),
        **{"airMeshes": "air", "rigs": "rig"},
    }

    def __init__(self, *arguments):
        super().__init__(*arguments)
        #: The centimetres in the scene's unit.
        self.unit, self.up, self.namespace_name = 1.0, "y", ""
        self.frame = 1
        self.chunks, self.before, self.undo_on = [], None, True
        self.new_scene()

    def new_scene(self):
        self.scene, self.undos, self.redos = Scene(), [], []
        self.add("time", "time1")
        self.add("shadingEngine", "initialShadingGroup")
        self.add("camera", "perspShape", self.add("transform", "persp"))
        self.fire("NewSceneOpened")

    def add(self, kind, name, parent=None):
        if kind not in self.ATTRIBUTES:
            raise NotModelled(f"the node type {kind} is not modelled")
        node = Node(next(self.serial), kind, "", [parent.id] if parent else [])
        if self.namespace_name and not name.startswith(":"):
            name = f"{self.namespace_name}:{name}"
        node.name = self.free_name(node, name.lstrip(":"))
        self.scene.nodes[node.id] = node
        return node

    def free_name(self, node, name):
        """Only siblings clash, unless the name is numbered by "#"."""
        taken = {n.name for n in self.scene.nodes.values() if "#" in name or n.parents == node.parents}
        stem, number = name.rstrip("#0123456789"), 0
        while "#" in name or name in taken:
            name = f"{stem}{(number := number + 1)}"
        return name

    def is_dag(self, node):
        return "worldMatrix" in self.ATTRIBUTES[node.kind]

    def paths(self, node):
        if not node.parents:
            return ["|" * self.is_dag(node) + node.name]
        return [f"{path}|{node.name}" for up in node.parents for path in self.paths(self.scene.nodes[up])]

    def children(self, node):
        return [child for child in self.scene.nodes.values() if node.id in child.parents]

    def matches(self, name):
        """Returns each path that the name stands for, with its node."""
        name = name.lstrip(":")
        leaf, nodes = name.rpartition("|")[2], self.scene.nodes.values()
        if "*" in name:
            return [(self.paths(n)[0], n) for n in nodes if fnmatch.fnmatchcase(n.name, name)]
        paths = [(path, n) for n in nodes if n.name == leaf for path in self.paths(n)]
        return [(path, n) for path, n in paths if path == name or path.endswith(f"|{name}")]

    def find(self, name):
        found = self.matches(name)
        if len({node.id for _, node in found}) != 1:
            raise ValueError(f"{'More than one' if found else 'No'} object matches name: {name}")
        return found[0]

    def node(self, name):
        return self.find(name)[1]

    def short(self, node, path=None):
        """Returns the shortest name that tells the node from the others."""
        words = (path or self.paths(node)[0]).split("|")
        names = ("|".join(words[k:]) for k in reversed(range(len(words))))
        return next(name for name in names if len(self.matches(name)) == 1)

    def plug(self, name):
        """Returns the node and the rest of the name."""
        owner, _, rest = name.partition(".")
        node = self.node(owner)
        match = re.fullmatch(r"(\w+)(\[\d+\])?(?:\.(\w+))?", rest)
        known = self.ATTRIBUTES[node.kind].keys() | node.added.keys()
        if not match or not {match[1], match[3] or match[1]} <= known:
            raise (Misuse if node.kind.startswith("jostle") else NotModelled)(
                f"{node.kind} has no plug {rest}"
            )
        if match[2] and match[1] not in self.ARRAYS:
            raise Misuse(f"{match[1]} is not an array")
        if match[3] and not (match[2] and match[3].startswith(self.ARRAYS[match[1]] or "?")):
            raise Misuse(f"{match[3]} is not a child of an element of {match[1]}")
        return node, rest

    def touch(self, node, rest):
        """In Maya, any use of an array's element makes it."""
        if "[" in rest:
            node.elements.add(rest.partition(".")[0])

    def value(self, node, rest):
        giver, output = self.scene.connections.get((node.id, rest), (None, None))
        if giver is not None and output in self.scene.nodes[giver].added:
            return self.scene.nodes[giver].values.get(output)
        return node.values.get(rest, (self.ATTRIBUTES[node.kind] | node.added)[rest.rpartition(".")[2]])

    def source(self, plug):
        """Returns the name of the plug that drives this one, or None."""
        node, rest = self.plug(plug)
        found = self.scene.connections.get((node.id, rest))
        return found and f"{self.short(self.scene.nodes[found[0]])}.{found[1]}"

    def disconnect(self, destination):
        del self.scene.connections[destination]
        takes_element = destination[1].endswith((".repellerMatrix", ".markMatrix", ".yieldSchool"))
        if takes_element and destination[0] in self.scene.nodes:
            self.drop_element(self.scene.nodes[destination[0]], destination[1].partition(".")[0])

    def drop_element(self, node, element):
        node.elements.discard(element)
        node.values = {key: value for key, value in node.values.items() if not key.startswith(element)}

    def undoInfo(self, query=False, openChunk=False, closeChunk=False, chunkName="", **flags):
        if query:
            (name,) = flags
            return {"undoName": self.undos[-1][0] if self.undos else ""}.get(name, self.undo_on)
        if openChunk:
            self.chunks.append(chunkName)
        elif closeChunk:
            name = self.chunks.pop()
            if not self.chunks and self.before:
                self.undos.append((name, self.before))
                self.before, self.redos = None, []
        elif list(flags) == ["stateWithoutFlush"]:
            self.undo_on = flags["stateWithoutFlush"]
        else:
            raise NotModelled(f"undoInfo is not modelled for {list(flags)}")
        return None

    def _travel(self, source, target, event):
        if self.chunks:
            raise Misuse(f"{event} while a chunk is open")
        name, state = source.pop()
        target.append((name, pickle.dumps(self.scene)))
        self.scene = pickle.loads(state)
        self.fire(event)

    def undo(self):
        self._travel(self.undos, self.redos, "Undo")

    def redo(self):
        self._travel(self.redos, self.undos, "Redo")
