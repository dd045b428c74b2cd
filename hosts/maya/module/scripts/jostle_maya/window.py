"""The school's control window."""

from collections.abc import Callable
from functools import partial

from maya import cmds

from . import bake
from . import school as schools
from .common import load, reporting, selected_transforms

NAME = "jostleSchoolWindow"

LEADER = ("useLeader", "startFrame")
SINGLE_FISH = ("showIds",)
#: The window leaves these out, since they follow the water's plane and the scene.
FOLLOWING = ("waterLevel", "upAxis")
REPELLER = ("repellerRadius", "repellerStartle")
OVERRIDE = ("fishUseLeap", "fishLeapFrame", "fishUseTarget")
BODY = ("body", "nose", "back")


def _lead() -> str:
    return selected_transforms()[-1]


def _controls(owner: str, attributes: tuple[str, ...]) -> None:
    for attribute in attributes:
        cmds.attrControlGrp(attribute=f"{owner}.{attribute}", hideMapButton=True)


def _sections() -> dict[str, tuple[str, ...]]:
    """The attributes under each heading. The plug-in says which controls there are, and in which groups."""
    groups = {
        group: tuple(name for name in cmds.jostleLayout(group=group) if name not in FOLLOWING)
        for group in cmds.jostleLayout()
    }
    return {"Leader": LEADER, **groups, "Body": (), "Single Fish": SINGLE_FISH, "Bake": ()}


def _source(plug: str) -> str:
    return str((cmds.listConnections(plug, destination=False) or ["nothing"])[0])


class _Panel:
    def __init__(self, school: str) -> None:
        self.school = school

    def redraw(self) -> None:
        """Later, since a button cannot be deleted while its command runs."""
        cmds.evalDeferred(partial(_fill, self.school))

    def button(self, label: str, work: Callable[[], object]) -> None:
        def run() -> None:
            work()
            self.redraw()

        cmds.button(label=label, command=reporting(run))

    def leader(self) -> None:
        school = self.school
        cmds.text(
            label=f"Leader: {_source(f'{school}.leaderMatrix')}    Path: {_source(f'{school}.pathCurve')}"
        )
        self.button("Follow Selected Object", lambda: schools.set_leader(school, _lead()))
        self.button("Swim Along Selected Curve", lambda: schools.set_path(school, _lead()))
        self.button("Clear Path", lambda: schools.set_path(school, None))
        self.button("Clear Live Take", lambda: cmds.jostleKeys(school, clearTake=True))
        self.button("Refresh Keys", lambda: cmds.jostleKeys(school))

    def avoidance(self) -> None:
        self.button(
            "Add Selected as Obstacles", lambda: schools.add_obstacles(self.school, selected_transforms())
        )
        for element in schools.elements(self.school, "obstacles"):
            self.button(
                f"Remove Obstacle: {_source(f'{element}.obstacleMesh')}", partial(schools.remove, element)
            )
        self.button("Add Selected as Repeller", lambda: schools.add_repeller(self.school, _lead()))
        for element in schools.elements(self.school, "repellers"):
            _controls(element, REPELLER)
            self.button(
                f"Remove Repeller: {_source(f'{element}.repellerMatrix')}", partial(schools.remove, element)
            )

    def water(self) -> None:
        self.button("Add Surface Mesh", lambda: schools.add_surface(self.school))

    def body(self) -> None:
        _controls(schools.part(self.school, "fishBody"), BODY)
        self.button("Use Selected Mesh", lambda: schools.use_mesh(self.school, _lead()))

    def single_fish(self) -> None:
        def aim(element: str) -> None:
            schools.set_fish_target(element, _lead())

        for element in schools.elements(self.school, "overrides"):
            _controls(element, ("fishId", *cmds.jostleLayout(override=True), *OVERRIDE))
            self.button("This Fish Follows Selected Object", partial(aim, element))
            self.button("Remove Override", partial(schools.remove, element))
        self.button("Override a Fish", lambda: schools.add_override(self.school, 0))

    def bake(self) -> None:
        self.button("Bake to Transforms", lambda: bake.bake(self.school))
        self.button("Bake with Skeletons", lambda: bake.bake(self.school, skeletons=True))
        self.button("Delete School", lambda: schools.delete(self.school))

    def build(self, names: list[str]) -> None:
        menu = cmds.optionMenu(label="School", changeCommand=lambda name: _Panel(name).redraw())
        for name in names:
            cmds.menuItem(label=name, parent=menu)
        cmds.optionMenu(menu, edit=True, value=self.school)
        extras = {
            "Leader": self.leader,
            "Avoidance": self.avoidance,
            "Water": self.water,
            "Body": self.body,
            "Single Fish": self.single_fish,
            "Bake": self.bake,
        }
        for section, attributes in _sections().items():
            cmds.frameLayout(label=section, collapsable=True, collapse=False)
            cmds.columnLayout(adjustableColumn=True, rowSpacing=2)
            _controls(self.school, attributes)
            if section in extras:
                reporting(extras[section])()
            cmds.setParent("..")
            cmds.setParent("..")


def _fill(school: str | None) -> None:
    if not cmds.window(NAME, exists=True):
        return
    if cmds.columnLayout(f"{NAME}Column", exists=True):
        cmds.deleteUI(f"{NAME}Column")
    cmds.columnLayout(f"{NAME}Column", adjustableColumn=True, parent=f"{NAME}Scroll")
    if names := cmds.ls(type="jostleSchool"):
        _Panel(school if school and school in names else names[-1]).build(names)
    else:
        cmds.button(label="Create School", command=reporting(lambda: _Panel(schools.create()).redraw()))


def close() -> None:
    if cmds.window(NAME, exists=True):
        cmds.deleteUI(NAME)


def show(school: str | None = None) -> None:
    load()
    close()
    cmds.window(NAME, title="Jostle School", widthHeight=(480, 720))
    cmds.scrollLayout(f"{NAME}Scroll", childResizable=True)
    _fill(school)
    for event in ("SceneOpened", "NewSceneOpened"):  # its controls belong to nodes that have gone
        cmds.scriptJob(event=[event, lambda: cmds.evalDeferred(partial(_fill, None))], parent=NAME)
    cmds.showWindow(NAME)


def create_school() -> None:
    school = schools.create()
    cmds.viewFit(schools.part(school, "rootGroup"))
    show(school)
