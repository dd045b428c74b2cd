"""The rest of a running Maya that Check Installation meets: files, settings, docks, playback and messages."""

import copy
from functools import partial
from types import SimpleNamespace

import fake_qt
import numpy as np
from fake_maya import Maya, Misuse
from fake_maya.api import Matrix
from fake_maya.base import Strict
from fake_usd import Stages
from fake_viewport import TOOL_UNKNOWNS, Viewport

SCENE_UNKNOWNS = {
    **dict.fromkeys(("exclusive_matrix_has_offset", "api_write_auto_keys", "progress_bar_redraws"), False),
    **dict.fromkeys(("maya_deletes_ui_first", "dirty_messages_in_playback"), False),
    **dict.fromkeys(
        ("rotate_order_counts_from_zero", "set_attr_uses_ui_units", "j_turns_on_step_snap"), True
    ),
    "instancer_positions_in_centimetres": True,
}
UNKNOWNS = TOOL_UNKNOWNS | SCENE_UNKNOWNS
_UNITS = {"cm": 1.0, "m": 100.0, "in": 2.54}
_WARNING, _ERROR = 3, 4


class Session(Viewport, Stages, Maya):
    ATTRIBUTES = Stages.ATTRIBUTES | {
        "transform": Maya.ATTRIBUTES["transform"] | {"offsetParentMatrix": None}
    }
    qt_major, has_qt_test = 6, True

    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.unknowns |= SCENE_UNKNOWNS
        self.folder, self.scene_name, self.is_modified, self.saving = None, "", False, "works"
        self.has_usd, self.autoload, self.frame, self.is_playing = True, True, 1, False
        self.editors, self.listeners = {"camera": "top", "manipulators": False}, {}
        self.selecting, self.evaluation, self.queue = "object", "parallel", {"infinity": False, "length": 50}
        self.modes = {
            "currentUnit": {"linear": "cm", "angle": "deg", "time": "film"},
            "autoKeyframe": {"state": False},
            "snapMode": dict.fromkeys(("grid", "curve", "point", "viewPlane", "meshCenter"), False),
        }
        for command in self.modes:
            setattr(self, command, partial(self._mode, command))
        self.docks = {"ToolSettings": False, "AttributeEditor": False, "ChannelBoxLayerEditor": True}
        self.raised, self.event_filters = "ChannelBoxLayerEditor", []
        self.procedures |= {
            "SaveScene": self._save,
            "AttributeEditor": partial(self._open_dock, "AttributeEditor"),
            "exists": lambda name: name in self.our_procedures or (name == "jostleTrace" and self.loaded),
        }

    def settings(self):
        """Returns all that the artist would notice had changed."""
        kept = (
            self.modes,
            self.up,
            self.options,
            self.variables,
            self.steps,
            self.queue,
            self.undo_on,
            self.tool,
        )
        shown = (
            self.docks,
            self.raised,
            self.editors,
            "jostleSchoolWindow" in self.widgets,
            "jostleMenu" in self.widgets,
        )
        running = self.loaded, self.autoload, self.is_playing, self.is_tracing, self.has_shift, self.stroke
        return copy.deepcopy((kept, shown, running, self.selecting, self.evaluation, list(self.listeners)))

    def run_events(self, until=lambda: False):
        """Runs Qt's timers in turn. Maya idles only where one of them waits."""
        while self.shots and not until():
            milliseconds, work = self.shots.pop(0)
            if milliseconds:
                self.idle()
                self.tick()
                self.frame += self.is_playing
                if self.is_playing and (
                    self.unknowns["dirty_messages_in_playback"] or self.evaluation == "off"
                ):
                    self.tell("dirty", None, None)
            work()
        self.idle()

    def filters_take(self, event):
        return any(one.eventFilter(None, fake_qt.as_qt_gives(event)) for one in self.event_filters)

    def tell(self, kind, *arguments):
        for heard, function in list(self.listeners.values()):
            if heard == kind:
                function(*arguments, None)

    def say(self, text, is_error=True):
        self.tell("output", text, _ERROR if is_error else _WARNING)

    def _listen(self, kind, *arguments):
        self.listeners[number := next(self.serial)] = kind, arguments[-1]
        return number

    def modules(self):
        modules = super().modules() | fake_qt.modules(self, self.qt_major, self.has_qt_test)
        core, view = modules["maya.api.OpenMaya"], SimpleNamespace(widget=lambda: fake_qt.ADDRESS)
        view.worldToView, view.scheduleRefresh = self.project, lambda: None
        view.portWidth, view.portHeight = lambda: self.port[0], lambda: self.port[1]
        core.MPoint, core.MSelectionList = (
            lambda *point: point,
            partial(self._selection_list, core.MSelectionList),
        )
        core.MMessage = Strict("MMessage", removeCallback=self._drop)
        core.MNodeMessage = Strict("MNodeMessage", addNodeDirtyPlugCallback=partial(self._listen, "dirty"))
        core.MCommandMessage = Strict(
            "MCommandMessage",
            kWarning=_WARNING,
            kError=_ERROR,
            addCommandOutputCallback=partial(self._listen, "output"),
        )
        modules["maya.api"].OpenMayaUI = Strict(
            "maya.api.OpenMayaUI",
            M3dView=Strict("M3dView", getM3dViewFromModelPanel={"modelPanel4": view}.__getitem__),
            MUiMessage=Strict("MUiMessage", add3dViewPostRenderMsgCallback=partial(self._listen, "draw")),
        )
        bar = SimpleNamespace(
            beginComputation=lambda shows_bar: setattr(self, "progress_open", shows_bar),
            endComputation=lambda: setattr(self, "progress_open", False),
            setProgressRange=lambda low, high: None,
            setProgress=lambda share: self.unknowns["progress_bar_redraws"] and self.refresh(),
            isInterruptRequested=lambda: False,
        )
        modules["maya"].OpenMaya = Strict("maya.OpenMaya", MComputation=lambda: bar)
        return modules

    def _drop(self, callback):
        (self.listeners if callback in self.listeners else self.timers).pop(callback)

    def _selection_list(self, make):
        made = make()
        add, get_path = made.add, made.getDagPath

        def path_with_offset(index):
            path, offset = get_path(index), np.eye(4)
            if self.unknowns["exclusive_matrix_has_offset"]:
                offset = np.reshape(path.found.values.get("offsetParentMatrix", offset), (4, 4))
            path.exclusiveMatrix = lambda: Matrix(offset)
            return path

        def add_plug_or_node(name):
            made.getPlug = lambda index: SimpleNamespace(setDouble=partial(self._write, name))
            return add(name.partition(".")[0])

        made.add, made.getDagPath = add_plug_or_node, path_with_offset
        return made

    def _write(self, plug, value):
        node, channel = self.plug(plug)
        node.values[channel] = value
        if self.unknowns["api_write_auto_keys"] and self.modes["autoKeyframe"]["state"]:
            node.values["keys"].add(self.frame)

    def _mode(self, command, query=False, **flags):
        if query:
            return self.modes[command][next(iter(flags))]
        self.modes[command] |= flags
        self.unit = _UNITS[self.modes["currentUnit"]["linear"]]
        return None

    def _scale(self, rest):
        return super()._scale(rest) if self.unknowns["set_attr_uses_ui_units"] else 1

    def _save(self):
        if self.saving == "fails":
            raise RuntimeError("Permission denied")
        if self.saving == "works":
            self.scene_name, self.is_modified = self.scene_name or "/shows/new.ma", False

    def file(self, query=False, newFile=False, force=False, modified=None, sceneName=False):
        if query:
            return self.scene_name if sceneName else self.is_modified
        if newFile:
            assert force
            self.scene_name, self.frame, self.stood = "", 1, None
            self._mode("currentUnit", linear="cm", angle="deg", time="film")
            self.new_scene()
        self.is_modified = bool(modified)
        return None

    def upAxis(self, axis, query=False):
        self.up = self.up if query else axis
        return self.up

    def undoInfo(self, query=False, **flags):
        if query and flags.keys() & {"undoQueueEmpty", *self.queue}:
            return (self.queue | {"undoQueueEmpty": not self.undos})[next(iter(flags))]
        if query or not flags.keys() <= {"state", *self.queue}:
            return super().undoInfo(query=query, **flags)
        self.undo_on = flags.pop("state", self.undo_on)
        self.queue |= flags | ({"infinity": False} if "length" in flags else {})
        return None

    def flushUndo(self):
        self.undos, self.redos = [], []

    def optionVar(self, list=False, floatValue=None, **flags):
        return [*self.variables] if list else super().optionVar(**({"intValue": floatValue} | flags))

    def jostleContext(self, name, **flags):
        result = super().jostleContext(name, **flags)
        if flags.get("edit") and flags.keys() & self.options.keys():
            self.variables |= {f"jostle_{flag}": value for flag, value in self.options.items()}
        return result

    def about(self, batch=False, apiVersion=False):
        return self.batch if batch else 20240200

    def internalVar(self, userAppDir):
        return f"{self.folder}/"

    def pluginInfo(
        self, name, query=False, edit=False, loaded=False, path=False, version=False, autoload=False
    ):
        if edit:
            self.autoload = autoload
        if loaded:
            return self.loaded if name == "jostle" else self.has_usd
        return "/modules/jostle.so" if path else "0.1.0" if version else self.autoload

    def loadPlugin(self, name, quiet=False):
        super().loadPlugin("jostle" if name == "/modules/jostle.so" else name)

    def unloadPlugin(self, name):
        if self.undos:
            raise RuntimeError("The plug-in is still in use.")
        is_first = self.unknowns["maya_deletes_ui_first"]
        for _ in range(0 if self.batch else 1 + is_first):
            self.run_mel("jostleDeleteUI")
        self.loaded = self.autoload = False
        if not is_first and not self.batch:
            self.run_mel("jostleDeleteUI")

    def evaluationManager(self, mode, query=False):
        self.evaluation = self.evaluation if query else mode
        return [self.evaluation]

    def selectMode(self, query=False, **flags):
        (mode,) = flags
        self.selecting = self.selecting if query else mode
        return self.selecting == mode

    def _open_dock(self, name):
        self.docks[name], self.raised = True, name

    def toolPropertyWindow(self, **flags):
        if not flags:
            self._open_dock("ToolSettings")
        return super().toolPropertyWindow(**flags)

    def workspaceControl(self, name, **flags):
        if flags.get("query"):
            return self.raised == name if flags.get("r") else self.docks.get(name, True)
        if name not in self.docks:
            return self.control("workspaceControl", name, **flags)
        if flags.get("close"):
            self.docks[name] = False
        elif flags.get("restore"):
            self._open_dock(name)
        return True

    def getPanel(self, visiblePanels=False, **flags):
        return list(self.panels)[::-1] if visiblePanels else super().getPanel(**flags)

    def modelEditor(self, panel, query=False, edit=False, **flags):
        if self.panels[panel] != "modelPanel":
            raise Misuse(f"{panel} is no viewport")
        self.editors |= {} if query else flags
        return self.editors[next(iter(flags))]

    def setFocus(self, panel):
        self.with_focus = panel

    def refresh(self, force=False):
        self.tell("draw", "modelPanel4")

    def play(self, forward=False, state=True):
        self.is_playing = state

    def currentTime(self, frame=None, query=False):
        self.frame = self.frame if query else frame
        return self.frame

    def setKeyframe(self, node, attribute, time, value):
        self.node(node).values.setdefault("keys", set()).add(time)

    def keyframe(self, plug, query, keyframeCount):
        return len(self.plug(plug)[0].values["keys"])

    def xform(self, node, rotateOrder):
        first = 0 if self.unknowns["rotate_order_counts_from_zero"] else 1
        self.node(node).values["rotateOrder"] = first + ["xyz", "yzx", "zxy", "xzy", "yxz", "zyx"].index(
            rotateOrder
        )

    def exactWorldBoundingBox(self, *names):
        if self.node(names[0]).kind != "instancer":
            return super().exactWorldBoundingBox(*names)
        start = self.value(self.node("jostleStart1"), "translateX")
        scale = 1 / self.unit if self.unknowns["instancer_positions_in_centimetres"] else 1
        return [scale * x for x in (start - 400, -300, -200, start + 100, 0, 200)]
