"""Maya's commands on nodes, plugs, sets and the selection."""

import copy
import itertools
import re

from .graph import SETS, TRANSFORMS, Graph, undoable
from .reference import Misuse


def flat(arguments):
    return [name for one in arguments for name in ([one] if isinstance(one, str) else one)]


class Nodes(Graph):
    def upAxis(self, query, axis):
        return self.up

    def playbackOptions(self, query, minTime=False, maxTime=False):
        return 1.0 if minTime else 120.0

    def currentTime(self, query):
        return self.frame

    @undoable
    def setKeyframe(self, name, attribute, time, value, outTangentType):
        """The curve only holds its keys, and drives nothing."""
        assert outTangentType == "step"
        plug = f"{name}.{attribute}"
        if not self.source(plug):
            self.connectAttr(f"{self.add('animCurve', 'curve#').name}.output", plug)
        self.steps_of(plug)[time] = value

    def steps_of(self, plug):
        return self.node(self.source(plug).partition(".")[0]).values

    @undoable
    def xform(self, name, worldSpace, translation):
        """It takes the node's parents to be at the origin."""
        self.setAttr(f"{name}.translate", *translation)

    @undoable
    def createNode(self, kind, name=None, parent=None, skipSelect=False):
        node = self.add(kind, name or f"{kind}#", parent and self.node(parent))
        if not skipSelect:
            self.select(self.short(node))
        return self.short(node)

    @undoable
    def rename(self, old, new):
        node = self.node(old)
        node.name = self.free_name(node, new)
        self.fire("NameChanged")
        return self.short(node)

    @undoable
    def parent(self, child, parent=None, world=False):
        node = self.node(child)
        node.parents = [] if world else [self.node(parent).id]
        return [self.short(node)]

    @undoable
    def delete(self, *names):
        scene, doomed = self.scene, [self.node(name) for name in flat(names)]
        while doomed:
            node = doomed.pop()
            for child in self.children(node):
                child.parents.remove(node.id)
                doomed += [child] * (not child.parents)
            scene.nodes.pop(node.id, None)
            for destination, source in list(scene.connections.items()):
                if node.id in (destination[0], source[0]):
                    self.disconnect(destination)
            scene.selection = [one for one in scene.selection if one != node.id]
            self.fire(("deleted", node.id))

    def _copy(self, source, name, share):
        node = self.node(source)
        made = self.add(node.kind, name, self.scene.nodes[node.parents[0]] if node.parents else None)
        made.values, made.added = dict(node.values), dict(node.added)
        for child in self.children(node):
            if share:
                child.parents.append(made.id)
            else:
                twin = self.add(child.kind, f"{made.name}Shape", made)
                twin.values, twin.faces, twin.points = copy.deepcopy(
                    (child.values, child.faces, child.points)
                )
        self.select(self.short(made))
        return [self.short(made)]

    @undoable
    def duplicate(self, source, name):
        return self._copy(source, name, share=False)

    @undoable
    def instance(self, source, name):
        return self._copy(source, name, share=True)

    @undoable
    def shape(self, kind, name, points, faces=0):
        """Makes and selects a transform with one shape, whose points are given in the scene's units."""
        transform = self.add("transform", name)
        shape = self.add(kind, f"{transform.name.rpartition(':')[2]}Shape", transform)
        shape.points = [tuple(self.unit * x for x in point) for point in points]
        if kind == "mesh":
            shape.faces = [self.node("initialShadingGroup").id] * faces
            shape.values = {"visibleInReflections": True, "visibleInRefractions": True}
        self.select(self.short(transform))
        return self.short(transform)

    def _box(self, name, sizes, faces):
        return [self.shape("mesh", name, itertools.product(*[(-x / 2, x / 2) for x in sizes]), faces)]

    def polyCube(self, name="pCube#", width=1, height=1, depth=1, constructionHistory=False):
        return self._box(name, (width, height, depth), 6)

    def polyPlane(self, name="pPlane#", width=1, height=1, axis=(0, 1, 0), constructionHistory=False):
        return self._box(name, (width, height * axis[2], height * axis[1]), 100)

    def curve(self, point, degree, name="curve#"):
        return self.shape("nurbsCurve", name, point)

    @undoable
    def skinCluster(self, *names, toSelectedBones, maximumInfluences):
        cluster = self.add("skinCluster", "skinCluster#")
        cluster.members = [self.node(name).id for name in names[:-1]]
        return [cluster.name]

    @undoable
    def blendShape(self, *names, name):
        *targets, base = map(self.node, names)
        if {len(self.children(one)[0].points) for one in targets} != {len(self.children(base)[0].points)}:
            raise RuntimeError("The targets do not match the base.")
        node = self.add("blendShape", name)
        node.values = {"targets": [one.name for one in targets]}
        return [node.name]

    def listHistory(self, name):
        source = self.source(f"{name}.inMesh")
        return [name, *([source.partition(".")[0]] if source else [])]

    def deformableShape(self, name, chain=False, originalGeometry=False):
        """A test gives a mesh deformers by naming its "original" shape."""
        original = self.node(name).values.get("original")
        if chain:
            return ["skinCluster1"] if original else None
        return [f"{original}.outMesh" if original else ""]

    @undoable
    def particle(self, position):
        transform = self.shape("particle", "particle#", position)
        self.connectAttr("time1.outTime", f"|{transform}|{transform}Shape.currentTime")
        return [transform, f"{transform}Shape"]

    def shadingNode(self, kind, name, skipSelect, asShader=False, asTexture=False, isColorManaged=False):
        return self.createNode(kind, name, skipSelect=skipSelect)

    def workspace(self, expandName=None, fileRuleEntry=None):
        return "sourceimages" if fileRuleEntry else str(self.project_folder / expandName)

    def objExists(self, name):
        return bool(self.matches(name))

    def _below(self, path, node):
        yield path, node
        for child in self.children(node):
            yield from self._below(f"{path}|{child.name}", child)

    def ls(
        self,
        *names,
        selection=False,
        ufeObjects=False,
        dagObjects=False,
        allPaths=False,
        recursive=False,
        transforms=False,
        type=None,
        noIntermediate=False,
        long=False,
        uuid=False,
    ):
        nodes = self.scene.nodes
        if selection:
            chosen = [one for one in self.scene.selection if ufeObjects or "," not in str(one)]
            found = [
                (self.paths(nodes[one])[0], nodes[one]) if one in nodes else (one, None) for one in chosen
            ]
        elif names:
            patterns = [prefix + name for name in flat(names) for prefix in ("", "*:")[: 1 + recursive]]
            found = [match for pattern in patterns for match in self.matches(pattern)]
        else:
            found = [(self.paths(node)[0], node) for node in nodes.values()]
        if dagObjects:
            found = [match for path, node in found for match in self._below(path, node)]
        if not allPaths:
            found = list({node or path: (path, node) for path, node in reversed(found)}.values())[::-1]
        if kinds := TRANSFORMS if transforms else SETS if type == "objectSet" else type and flat([type]):
            found = [(path, node) for path, node in found if node and node.kind in kinds]
        if noIntermediate:
            found = [(path, node) for path, node in found if not node.values.get("intermediateObject")]
        if uuid:
            return [f"UUID-{node.id}" for _, node in found]
        return [path if long or not node else self.short(node, path) for path, node in found]

    @undoable
    def select(self, *names, add=False, clear=False, replace=False):
        chosen = [name if "," in name or "." in name else self.node(name).id for name in flat(names)]
        before = self.scene.selection
        self.scene.selection = [one for one in before if add and one not in chosen] + chosen
        self.fire("UFESelectionChanged")
        if any("," not in str(one) for one in before + chosen):
            self.fire("SelectionChanged")

    def listRelatives(self, name, shapes):
        return [
            child.name for child in self.children(self.node(name)) if child.kind not in TRANSFORMS
        ] or None

    def referenceQuery(self, name, isNodeReferenced):
        return self.node(name).referenced

    @undoable
    def sets(
        self,
        *names,
        query=False,
        edit=False,
        name="set#",
        addElement="",
        remove="",
        forceElement="",
        renderable=False,
        noSurfaceShader=False,
        empty=False,
        isMember="",
    ):
        if query:
            return [self.short(self.scene.nodes[one]) for one in self.node(*names).members] or None
        if forceElement:
            for member in flat(names):
                owner, first, last = re.fullmatch(r"([^.]+)(?:\.f\[(\d+):(\d+)\])?", member).groups()
                faces = self.evaluated(self.node(owner)).faces
                if last and int(last) >= len(faces):
                    raise Misuse(f"{owner} has only {len(faces)} faces")
                for face in range(int(first or 0), int(last) + 1 if last else len(faces)):
                    faces[face] = self.node(forceElement).id
            return None
        members = [self.node(member).id for member in flat(names)]
        target = addElement or remove or isMember
        group = (
            self.node(target) if target else self.add("shadingEngine" if renderable else "objectSet", name)
        )
        if group.kind not in SETS:
            raise RuntimeError(f"{target} is not a set")
        if isMember:
            return set(members) <= set(group.members)
        group.members = [one for one in group.members if one not in members] + members * (not remove)
        return None if target else group.name

    def evaluated(self, mesh):
        """Brings the mesh's faces and points up to date with its history."""
        return mesh

    @undoable
    def addAttr(self, name, longName, attributeType=None, dataType=None, keyable=False):
        if self.attributeQuery(longName, name, True):
            raise RuntimeError(f"{name} already has an attribute called {longName}.")
        self.node(name).added[longName] = None

    def attributeQuery(self, name, node, exists):
        return name in self.ATTRIBUTES[self.node(node).kind] or name in self.node(node).added

    def _scale(self, rest):
        return self.unit if rest.rstrip("XYZ") in self.LENGTHS else 1

    def _is_settable(self, node, rest):
        return not {rest, rest.rstrip("XYZ")} & node.locked and (node.id, rest) not in self.scene.connections

    def getAttr(self, plug, multiIndices=False, settable=False):
        node, rest = self.plug(plug)
        if multiIndices:
            return (
                sorted(int(one[len(rest) + 1 : -1]) for one in node.elements if one.startswith(f"{rest}["))
                or None
            )
        if settable:
            return self._is_settable(node, rest)
        self.touch(node, rest)
        if f"{rest}X" in self.ATTRIBUTES[node.kind]:
            return [tuple(self.getAttr(plug + axis) for axis in "XYZ")]
        value = self.value(node, rest)
        return value if self._scale(rest) == 1 else value / self.unit

    @undoable
    def setAttr(self, plug, *values, lock=None, type=None, channelBox=False):
        node, rest = self.plug(plug)
        self.touch(node, rest)
        if channelBox:
            return
        if lock is not None:
            (node.locked.add if lock else node.locked.discard)(rest)
            return
        names = [rest + axis for axis in "XYZ"] if f"{rest}X" in self.ATTRIBUTES[node.kind] else [rest]
        if type == "vectorArray" and values[0] == len(values) - 1:
            values = [list(values[1:])]
        elif node.kind == "standardSurface" and rest in ("baseColor", "opacity") and len(values) == 3:
            values = [values]
        is_matrix = rest.endswith("Matrix")
        if (
            len(values) != len(names)
            or is_matrix != (type == "matrix")
            or (is_matrix and len(values[0]) != 16)
        ):
            raise Misuse(f"{rest} cannot be set to {values}")
        for name, value in zip(names, values, strict=True):
            if not self._is_settable(node, name):
                raise RuntimeError(f"The attribute '{plug}' is locked or connected and cannot be modified.")
            node.values[name] = value if self._scale(name) == 1 else value * self.unit

    @undoable
    def connectAttr(self, source, destination, force=False):
        (giver, output), (node, rest) = self.plug(source), self.plug(destination)
        if self.source(destination) and (not force or self.isConnected(source, destination)):
            raise RuntimeError(f"'{destination}' already has an incoming connection.")
        self.touch(node, rest)
        self.scene.connections[node.id, rest] = giver.id, output

    @undoable
    def disconnectAttr(self, source, destination):
        if not self.isConnected(source, destination):
            raise RuntimeError(f"There is no connection from '{source}' to '{destination}' to disconnect.")
        node, rest = self.plug(destination)
        self.disconnect((node.id, rest))

    def isConnected(self, source, destination):
        (giver, output), (node, rest) = self.plug(source), self.plug(destination)
        return self.scene.connections.get((node.id, rest)) == (giver.id, output)

    def connectionInfo(self, plug, sourceFromDestination):
        return self.source(plug) or ""

    def listConnections(self, *plugs, destination=True, type=None):
        return [name for plug in plugs for name in self._connected(plug, destination, type)] or None

    def _connected(self, plug, destination, type):
        """As in Maya, a shape is answered by its transform."""
        (node, rest), nodes = self.plug(plug), self.scene.nodes
        pairs = list(self.scene.connections.items())
        pairs += [pair[::-1] for pair in pairs] * destination
        found = [
            nodes[far[0]]
            for near, far in pairs
            if near[0] == node.id and rest in (near[1], near[1].split("[")[0])
        ]
        found = [one for one in found if type in (None, one.kind)]
        return [
            self.short(nodes[n.parents[0]] if n.parents and n.kind not in TRANSFORMS else n) for n in found
        ]

    @undoable
    def removeMultiInstance(self, plug, b):
        node, rest = self.plug(plug)
        if rest not in node.elements:
            raise RuntimeError(f"Could not remove {plug}.")
        for key in [key for key in self.scene.connections if key[0] == node.id and key[1].startswith(rest)]:
            self.disconnect(key)
        self.drop_element(node, rest)
