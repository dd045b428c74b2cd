"""Where things are, the camera, and the few classes of `maya.api` that the scripts use."""

import math
from types import SimpleNamespace

import numpy as np

from .base import Base, Strict
from .graph import TRANSFORMS
from .nodes import flat
from .reference import Misuse


class Matrix:
    """For row vectors, as Maya's."""

    def __init__(self, rows):
        self.rows = rows

    def __mul__(self, other):
        return Matrix(self.rows @ other.rows)

    def __iter__(self):
        return iter(self.rows.ravel().tolist())

    def getElement(self, row, column):
        return float(self.rows[row, column])


class DagPath:
    def __init__(self, maya, name):
        self.maya, (self.path, self.found) = maya, maya.find(name)

    def fullPathName(self):
        return self.path

    def instanceNumber(self):
        return self.maya.paths(self.found).index(self.path)

    def inclusiveMatrix(self):
        return Matrix(self.maya.world_matrix(self.path))

    def inclusiveMatrixInverse(self):
        return Matrix(np.linalg.inv(self.maya.world_matrix(self.path)))


class SelectionList:
    def __init__(self, maya):
        self.maya, self.names = maya, []

    def add(self, name):
        if not self.maya.matches(name):
            raise RuntimeError("(kInvalidParameter): Object does not exist")
        self.names.append(name)
        return self

    def getDagPath(self, index):
        return DagPath(self.maya, self.names[index])

    def getDependNode(self, index):
        return self.maya.node(self.names[index])


class FnMesh:
    def __init__(self, path):
        if path.found.kind != "mesh":
            raise Misuse(f"{path.path} is not a mesh")
        self.maya, self.mesh = path.maya, path.maya.evaluated(path.found)

    @property
    def numVertices(self):
        return len(self.mesh.points)

    def getPoints(self):
        return [SimpleNamespace(x=x, y=y, z=z) for x, y, z in self.mesh.points]

    def getConnectedShaders(self, instance):
        groups = sorted(set(self.mesh.faces) - {None})
        of_face = [groups.index(group) if group else -1 for group in self.mesh.faces]
        return [self.maya.scene.nodes[group] for group in groups], of_face


class FnComponent:
    def create(self, kind):
        return self

    def setCompleteData(self, count):
        self.count = count


class FnSkinCluster:
    def __init__(self, maya, cluster):
        self.maya, self.cluster = maya, cluster

    def influenceObjects(self):
        """The reference promises no order."""
        nodes = self.maya.scene.nodes
        return [DagPath(self.maya, self.maya.paths(nodes[one])[0]) for one in sorted(self.cluster.members)]

    def setWeights(self, path, vertices, influences, weights, normalize):
        if not len(weights) / len(influences) == vertices.count == len(FnMesh(path).getPoints()):
            raise Misuse("setWeights needs a weight for each vertex and influence")
        joints = [self.influenceObjects()[index].found.name for index in influences]
        self.cluster.values = {joint: weights[k :: len(joints)] for k, joint in enumerate(joints)}


class Api(Base):
    def modules(self):
        def add_timer(seconds, function, data=None):
            self.timers[number := next(self.serial)] = lambda: function(seconds, 0.0, data)
            return number

        core = Strict(
            "maya.api.OpenMaya",
            MDagPath=DagPath,
            MDistance=Strict(
                "MDistance", internalToUI=lambda x: x / self.unit, uiToInternal=lambda x: x * self.unit
            ),
            MDoubleArray=list,
            MFn=Strict("MFn", kMeshVertComponent="vertices"),
            MFnDependencyNode=lambda node: SimpleNamespace(name=lambda: node.name),
            MFnMesh=FnMesh,
            MFnSingleIndexedComponent=FnComponent,
            MGlobal=Strict(
                "MGlobal",
                displayError=lambda text: self.errors.append(text),
                displayWarning=lambda text: self.warnings.append(text),
                displayInfo=lambda text: self.infos.append(text),
            ),
            MIntArray=list,
            MMessage=Strict("MMessage", removeCallback=self.timers.pop),
            MSelectionList=lambda: SelectionList(self),
            MTimerMessage=Strict("MTimerMessage", addTimerCallback=add_timer),
        )
        animation = Strict("maya.api.OpenMayaAnim", MFnSkinCluster=lambda node: FnSkinCluster(self, node))
        api = Strict("maya.api", OpenMaya=core, OpenMayaAnim=animation)
        modules = super().modules() | {module.__name__: module for module in (api, core, animation)}
        modules["maya"].api = api
        return modules

    def world_matrix(self, path):
        """From translate and scale alone. A node that is turned is not modelled."""
        matrix, words = np.eye(4), path.split("|")
        for depth in range(len(words), 1, -1):
            node = self.node("|".join(words[:depth]))
            if node.kind in TRANSFORMS:
                assert not any(self.value(node, f"rotate{axis}") for axis in "XYZ"), "turns are not modelled"
                local = np.diag([*(self.value(node, f"scale{axis}") for axis in "XYZ"), 1.0])
                local[3, :3] = [self.value(node, f"translate{axis}") for axis in "XYZ"]
                matrix = matrix @ local
                if not self.value(node, "inheritsTransform"):
                    break
        return matrix

    def exactWorldBoundingBox(self, *names):
        shapes = [self.find(path) for path in self.ls(flat(names), dagObjects=True, allPaths=True, long=True)]
        points = [
            (np.array([*point, 1]) @ self.world_matrix(path))[:3] / self.unit
            for path, node in shapes
            for point in ([(0, 0, 0)] if node.kind == "locator" else node.points)
        ]
        return [*np.min(points, axis=0).tolist(), *np.max(points, axis=0).tolist()]

    def lookThru(self, query):
        return "persp"

    def viewFit(self, *names, animate=False):
        """Backs away until a ball round the objects fits the 38° of the default camera's height."""
        if "translate" in self.node("persp").locked:
            raise RuntimeError("The camera is locked.")
        box = self.exactWorldBoundingBox(*names or self.ls(selection=True))
        distance = self.unit * math.dist(box[:3], box[3:]) / 2 / math.sin(math.radians(19))
        self.node("perspShape").values["centerOfInterest"] = distance
