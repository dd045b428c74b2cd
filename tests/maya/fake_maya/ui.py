"""Windows, layouts, controls, menus, shelves and dialogs, as a tree that a test can press."""

from dataclasses import dataclass, field
from functools import partial

from .base import Base
from .reference import Misuse, NotModelled

_WINDOWS = ("window", "workspaceControl")
_MENUS = ("menu", "popupMenu", "optionMenu")


@dataclass(eq=False)
class Widget:
    kind: str
    name: str
    parent: "Widget | None"
    flags: dict
    children: list = field(default_factory=list)

    @property
    def label(self):
        return self.flags.get("label1" if self.kind == "checkBoxGrp" else "label", "")

    @property
    def is_menu(self):
        return self.kind in _MENUS or self.flags.get("subMenu", False)

    @property
    def shown(self):
        return self.flags.get("manage", True) and (self.parent is None or self.parent.shown)

    def below(self, *kinds):
        """Returns what it holds, in the order shown."""
        found = [one for child in self.children for one in (child, *child.below())]
        return [one for one in found if not kinds or one.kind in kinds]


class Ui(Base):
    CONTROLS = (
        *(*_WINDOWS, *_MENUS, "menuItem", "columnLayout", "frameLayout", "scrollLayout", "shelfLayout"),
        *("attrControlGrp", "button", "checkBoxGrp", "floatFieldGrp", "intFieldGrp", "radioButtonGrp"),
        *("formLayout", "rowLayout", "shelfButton", "text", "textFieldGrp", "textScrollList"),
    )

    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.widgets, self.layout, self.templates, self.window_states = {}, None, [], set()
        #: What the artist will answer to the coming dialogs, and what they type in a prompt.
        self.answers, self.typed, self.dialogs = [], "", []
        self.files = None
        #: Each value that the progress window has shown. The artist presses Esc after `escape_after` of them.
        self.progress, self.progress_open, self.escape_after = [], False, None
        self.panels = {
            "modelPanel4": "modelPanel",
            "graphEditor1": "scriptedPanel",
            "outliner": "outlinerPanel",
        }
        self.under_pointer = self.with_focus = "modelPanel4"
        for kind in self.CONTROLS:
            if not hasattr(self, kind):
                setattr(self, kind, partial(self.control, kind))
        self.control("window", "MayaWindow")
        for name in ("viewPanes", "ShelfLayout", "toolSettings"):
            self.control("columnLayout", name, parent="MayaWindow")
        self.layout = None
        self.procedures |= {
            "addNewShelfTab": lambda name: self.control("shelfLayout", name, parent="ShelfLayout"),
            "deleteShelfTab": self.deleteUI,
            "findPanelPopupParent": lambda: "viewPanes",
            "toolPropertySelect": self.widget,
            "toolPropertySetCommon": lambda tool, icon, help: None,
        }

    def widget(self, name):
        if (found := self.widgets.get(name.rpartition("|")[2])) is None:
            raise RuntimeError(f"Object '{name}' not found.")
        return found

    def control(self, kind, name=None, exists=False, query=False, edit=False, parent=None, **flags):
        if exists:
            return getattr(self.widgets.get(name.rpartition("|")[2]), "kind", None) == kind
        if query or edit:
            return self._query(kind, name, *flags) if query else self._edit(kind, name, flags)
        if name in self.widgets:
            raise RuntimeError(f"Object's name '{name}' is not unique.")
        above = None if kind in _WINDOWS else self.widget(parent) if parent else self.layout
        if kind not in _WINDOWS and (above is None or (kind == "menuItem") != above.is_menu):
            raise Misuse(f"this {kind} has no parent that can hold it")
        taken = (
            [one.flags.get("radialPosition") for one in above.children] if "radialPosition" in flags else []
        )
        if flags.get("radialPosition", "") in taken:
            raise Misuse(f"two items stand at {flags['radialPosition']}")
        if kind == "attrControlGrp":
            self.touch(*self.plug(flags["attribute"]))
        made = Widget(kind, name or f"{kind}{next(self.serial)}", above, flags)
        self.widgets[made.name] = made
        if above:
            above.children.append(made)
        if kind in _WINDOWS or kind.endswith("Layout"):
            self.layout = made
        if kind == "workspaceControl":
            self.window_states.add(made.name)
            self.run_python(flags["uiScript"])
        return f"{above.name}|{made.name}" if above else made.name

    def _of_kind(self, kind, name):
        if (widget := self.widget(name)).kind != kind:
            raise RuntimeError(f"Object '{name}' not found.")
        return widget

    def _query(self, kind, name, flag):
        widget = self._of_kind(kind, name)
        if flag in ("childArray", "itemArray"):
            return [child.name for child in widget.children] or None
        if flag not in widget.flags:
            raise NotModelled(f"the default of {kind}'s {flag} is not modelled")
        return widget.flags[flag]

    def _edit(self, kind, name, flags):
        widget = self._of_kind(kind, name)
        if kind == "optionMenu" and flags["value"] not in [item.label for item in widget.children]:
            raise RuntimeError(f"Item not found: {flags['value']}")
        if flags.pop("removeAll", False):
            flags |= {"append": [], "selectIndexedItem": None}
        for attachment in (*flags.get("attachForm", ()), *flags.get("attachControl", ())):
            if self.widget(attachment[0]).parent is not widget:
                raise Misuse(f"{attachment[0]} is not a child of the form")
        if flags.pop("deleteAllItems", False):
            for item in list(widget.children):
                self.deleteUI(item.name)
        if kind == "shelfLayout":
            button, place = flags["position"]
            widget.children.remove(self.widget(button))
            widget.children.insert(place - 1, self.widget(button))
        widget.flags |= flags

    def deleteUI(self, name):
        widget = self.widget(name)
        for one in (widget, *widget.below()):
            jobs = [number for number, job in self.jobs.items() if job.parent == one.name]
            if any(owner in self.running for owner in (one, *jobs)):
                raise Misuse(f"{one.name} was deleted while its own script ran")
            for number in jobs:
                del self.jobs[number]
            del self.widgets[one.name]
            self.layout = None if self.layout is one else self.layout
        if widget.parent:
            widget.parent.children.remove(widget)

    def setParent(self, name):
        self.layout = self.layout.parent if name == ".." else self.widget(name)

    def showWindow(self, name):
        self.widget(name).flags["visible"] = True

    def workspaceControlState(self, name, exists=False, remove=False):
        return name in self.window_states if exists else self.window_states.remove(name)

    def setUITemplate(self, name=None, pushTemplate=False, popTemplate=False):
        self.templates.append(name) if pushTemplate else self.templates.pop()

    def getPanel(self, underPointer=False, withFocus=False, typeOf=None):
        if typeOf is not None:
            return self.panels[typeOf]
        return self.under_pointer if underPointer else self.with_focus

    def confirmDialog(self, message, button, defaultButton, cancelButton, dismissString, title, icon=None):
        self.dialogs.append(message)
        answer = self.answers.pop(0) if self.answers else dismissString
        if not {defaultButton, cancelButton, answer} <= set(button):
            raise Misuse(f"a button is missing from {button}")
        return answer

    def fileDialog2(self, caption, fileMode, fileFilter):
        return self.files

    def promptDialog(self, query=False, text=None, style=None, **dialog):
        return self.typed if query else self.confirmDialog(**dialog)

    def progressWindow(
        self, query=False, edit=False, endProgress=False, isCancelled=False, progress=0, **flags
    ):
        if self.batch or self.progress_open != (query or edit or endProgress):
            raise Misuse("there must be one progress window, and a screen to show it")
        if query:
            return (
                self.can_escape and self.escape_after is not None and len(self.progress) > self.escape_after
            )
        self.progress_open = not endProgress
        if edit:
            self.progress.append(progress)
        elif not endProgress:
            self.can_escape = flags.get("isInterruptable", False)
        return True

    def labelled(self, parent, label):
        """Returns the one control that is shown there with this label."""
        found = [one for one in self.widget(parent).below() if one.label == label and one.shown]
        found = [one for one in found if one.kind != "frameLayout" and not one.flags.get("divider")]
        assert len(found) == 1, f"{len(found)} controls are labelled {label!r}"
        return found[0]

    def press(self, widget, script="command"):
        """Clicks a button or a menu item, and then lets Maya idle."""
        if "checkBox" in widget.flags:
            widget.flags["checkBox"] = not widget.flags["checkBox"]
        if isinstance(widget.flags[script], str) and widget.flags.get("sourceType") != "python":
            raise NotModelled("a control's MEL is not modelled")
        self.run_as(widget, widget.flags[script], widget.flags.get("checkBox", False))
        self.idle()

    def enter(self, widget, value):
        """Gives a field, a check box or a choice this value. Radio buttons are chosen by their labels."""
        if widget.kind == "radioButtonGrp":
            labels = widget.flags[f"labelArray{widget.flags['numberOfRadioButtons']}"]
            widget.flags["select"] = number = list(labels).index(value) + 1
            self.run_as(widget, widget.flags[f"onCommand{number}"], True)
        else:
            widget.flags[{"textFieldGrp": "text", "optionMenu": "value"}.get(widget.kind, "value1")] = value
            self.run_as(widget, widget.flags["changeCommand"], value)
        self.idle()

    def marking_menu(self):
        """Presses the left button in the viewport, and returns the items of the menu that opens, by label."""
        menus = [one for one in self.widget("viewPanes").below("popupMenu") if one.flags["button"] == 1]
        for menu in menus:
            assert menu.flags["markingMenu"]
            self.run_as(menu, menu.flags["postMenuCommand"], menu.name, "viewPanes")
        return {item.label: item for menu in menus for item in menu.children}

    def choose(self, label):
        """Chooses an item of the Jostle menu."""
        self.press(self.labelled("jostleMenu", label))

    def fold(self, widget, is_folded=True):
        widget.flags["collapse"] = is_folded
        if command := widget.flags.get("collapseCommand" if is_folded else "expandCommand"):
            self.run_as(widget, command)
