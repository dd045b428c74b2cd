"""The plug-in as the scripts see it. Its commands solve nothing, and return what is put in `results`."""

from functools import partial

import jostle

from .base import Base
from .graph import undoable
from .reference import Misuse

#: The group, the label and the default of each option that only Maya has.
OWN_OPTIONS = {
    "align": ("Placing", "Align", False),
    "stamp": ("Placing", "Stamp", False),
    "placeCarry": ("Placing", "Carry", True),
    "objectAxes": ("Handle", "Object Axes", False),
    "centerPivot": ("Handle", "Center Pivot", False),
    "eachPivot": ("Handle", "Each Pivot", False),
    "shiftDuplicate": ("Handle", "Shift-Drag Duplicates", True),
    "confine": ("Handle", "Stay on Handle", True),
    "pushSet": ("Contact", "Push Set", "jostlePush"),
    "settle": ("Contact", "Settle on Release", False),
    "showContacts": ("Contact", "Show Contacts", True),
    "flow": ("Brush", "Props a Dab", 3),
    "brush": ("Brush", "Mode", "pour"),
    "jobGroup": ("Brush", "Job Group", ""),
    "colorSet": ("Strewing", "Mask Color Set", ""),
    "dropBedding": ("Dropping", "Bed", 0.0),
    "instancer": ("Delivery", "As Instancer", False),
    "ignoreSet": ("Scene", "Ignore Set", "jostleIgnore"),
    "timeBudget": ("Solving", "Time Budget (ms)", 8.0),
    "recordFolder": ("Solving", "Record to Folder", ""),
}
_ACTIONS = (
    *("Place", "Move", "Rotate", "Scale", "Drop", "Settle", "Separate", "Scatter", "Edit"),
    *("Repeat", "Swap", "RestingOn", "Overlaps", "Type"),
    *("Strew", "Fill", "ToInstancer", "ToObjects", "Audit", "Repair", "Meant"),
    *("Misses", "SaveSettings", "Species", "Where", "Splashes"),
)


def _specs(*tables):
    return {
        s.hosts["maya"]: s.variants["maya"] for table in tables for s in table.values() if "maya" in s.hosts
    }


#: Where tables share a flag, the last gives its group.
TABLES = tuple(
    getattr(jostle.controls, name) for name in ("GRAB", "STREW", "DAB", "AUDIT", "SCATTER", "SETTLE")
)
OPTIONS = {
    name: (spec.group, spec.label, {"radius": 0.0, "maxSlope": 90.0}.get(name, spec.default))
    for name, spec in _specs(*TABLES).items()
} | OWN_OPTIONS


class Plugin(Base):
    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.loaded, self.can_load, self.results, self.sheet_built = False, True, {}, False
        self.is_resizing, self.water_refusal = False, None
        #: The objects that baked spray needs, for one mesh of droplets and two each of rings and crowns.
        self.spray_counts, self.usual_poses = [0] * 5, 32
        self.options = {name: default for name, (_, _, default) in OPTIONS.items()}
        for name in _ACTIONS:
            setattr(self, f"jostle{name}", partial(self._act, f"jostle{name}"))

    def dispatch(self, command, arguments, flags):
        if not self.loaded and (command.startswith("jostle") or str(flags.get("type")).startswith("jostle")):
            raise Misuse(f"{command} needs the plug-in, which is not loaded")
        return super().dispatch(command, arguments, flags)

    def pluginInfo(self, name, query, loaded):
        return name == "jostle" and self.loaded

    def loadPlugin(self, name, quiet=False):
        if name != "jostle" or not self.can_load:
            raise RuntimeError(f'Plug-in, "{name}", was not found on MAYA_PLUG_IN_PATH.')
        self.loaded = True
        if not self.batch:
            self.run_mel("jostleCreateUI")

    def unloadPlugin(self, name):
        """Maya may call the procedure as well as the plug-in does."""
        self.run_mel("jostleDeleteUI; jostleDeleteUI")
        self.loaded = False

    def deleteUI(self, name, toolContext=False):
        if not toolContext:
            return super().deleteUI(name)
        if name == self.tool:
            raise Misuse("the current tool cannot be deleted")
        return self.contexts.pop(name)

    def toolPropertyWindow(self, query=False, location=False):
        if query:
            return "toolSettings"
        if not self.sheet_built:
            self.sheet_built = True
            self.run_mel("jostleToolProperties")
        self.show_values()
        return None

    def show_values(self):
        if self.sheet_built and self.contexts[self.tool]:
            self.run_mel(f"jostleToolValues {self.tool}")

    def setToolTo(self, name):
        super().setToolTo(name)
        self.deferred.append(self.show_values)

    def jostleContext(self, name, query=False, edit=False, refresh=False, **flags):
        if (query or edit) != (name in self.contexts):
            raise Misuse(f"the tool {name} {'exists' if name in self.contexts else 'is missing'}")
        if query:
            (flag,) = flags
            value = self.contexts[name] if flag == "mode" else self.options[flag]
            return None if value == "" else value
        for flag, value in flags.items():
            if isinstance(value, int | float) and value < 0:
                raise RuntimeError(f"Jostle: {flag} is {value}, but must be 0 or more\n")
        self.is_resizing = flags.pop("resizing", self.is_resizing)
        self.contexts[name] = flags.pop("mode", self.contexts.get(name, "move"))
        self.options |= flags
        if name == self.tool:  # Only the tool that was edited is marked as changed.
            self.deferred.append(self.show_values)
        return name

    def jostleOptions(self):
        rows = [
            (name, type(value).__name__, group, label, "Help.")
            for name, (group, label, value) in OPTIONS.items()
        ]
        return [word for row in rows for word in row]

    def jostleLayout(self, group=None, override=False):
        if override:
            return list(_specs(jostle.controls.OVERRIDE))
        groups = {name: spec.group for name, spec in _specs(jostle.controls.SCHOOL).items()}
        groups |= dict.fromkeys(("swellAngle", "splashes", "upAxis"), "Water")
        groups |= {
            name: one.group for name, one in _specs(jostle.controls.SHAPE, jostle.controls.BURST).items()
        }
        groups["shapeMeshIndex"] = "Shape"
        return (
            [name for name in groups if groups[name] == group]
            if group
            else list(dict.fromkeys(groups.values()))
        )

    def _act(self, command, /, *objects, **flags):
        result = self.results.get(command)
        if isinstance(result, Exception):
            raise result
        return result

    def jostleKeys(self, school, clearTake=False, quick=False):
        assert self.node(school).kind == "jostleSchool"
        if self.water_refusal and self.source(f"{school}.waterMesh") and not quick:
            raise RuntimeError(self.water_refusal)

    @undoable
    def jostleBake(self, school, *targets, first, last, skeleton=False, blendShape=False):
        kinds = ["transform", *["joint"] * 4 * skeleton, *["blendShape"] * blendShape]
        assert [self.node(target).kind for target in targets] == kinds * self.value(
            self.node(school), "count"
        )

    def jostleBakeSpray(self, school, *targets, first, last):
        assert len(targets) in (0, sum(self.spray_counts))
        assert all("age" in self.node(target).added for target in targets)
        return [float(count) for count in self.spray_counts]

    def jostleLook(self, **flags):
        ((flag, value),) = flags.items()
        if flag == "texture":
            return self._act("jostleLook")
        if flag in ("meshes", "material"):
            look = [0.8, 0.9, 1.0, 0.0, 0.1, 1.33, float(value == "droplets"), 0.5, float(value != "rings")]
            return look if flag == "material" else [1.0 if value == "droplets" else 2.0]
        fish = self.node(value)
        assert fish.kind == "jostleFish"
        if flag == "morphTargets":
            has_air = fish.values.get("body") == 1 or "airMeshes[0]" in fish.elements
            return [float(has_air), 2.0 if fish.values.get("useCycle") else 0.0]
        if flag == "usualPoses":
            return [float(self.usual_poses)]
        return [weight for x, _, _ in self._fish(fish)[0] for weight in (x > 0, x <= 0, 0, 0)]

    def _fish(self, node):
        """Returns the points and the number of faces of its parts in order, or else those of a stand-in."""
        nodes, connections = self.scene.nodes, self.scene.connections
        elements = sorted(
            (one for one in node.elements if one.startswith("inMeshes")), key=lambda one: (len(one), one)
        )
        plugs = [f"{one}.partMesh" for one in elements] or ["inMesh"]
        parts = [nodes[connections[node.id, plug][0]] for plug in plugs if (node.id, plug) in connections]
        parts *= node.values.get("body") == 2
        points = [point for part in parts for point in part.points] or [
            (-0.5, 0, 0),
            (0, 0.1, 0),
            (0.5, 0, 0),
        ]
        return points, sum(len(part.faces) for part in parts) or 12

    def evaluated(self, mesh):
        """A school's exact mesh has a copy of its fish for each of its count."""
        nodes, connections = self.scene.nodes, self.scene.connections
        source = connections.get((mesh.id, "inMesh"))
        if source is None:
            return mesh
        node, copies = nodes[source[0]], 1
        if (node.kind, source[1]) == ("jostleSchool", "outMesh"):
            node, copies = nodes[connections[node.id, "inModel"][0]], self.value(node, "count")
        points, count = self._fish(node)
        mesh.points = points * copies
        mesh.faces = (mesh.faces + [None] * count * copies)[: count * copies]
        return mesh
