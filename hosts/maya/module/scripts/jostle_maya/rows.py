"""What the school's window holds, as plain rows, so that it can tell which sections have changed."""

import textwrap
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial

from maya import cmds
from maya.api import OpenMaya

from . import bake, direction, fish, saving, splashes
from . import school as schools
from .common import plugin, selected_transforms

#: The only section that is open at first, and its controls.
FIRST_SECTION, FIRST = "School", ("count", "speed", "leapHeight")
LEADER = ("useLeader", "startFrame")
SINGLE_FISH = ("showIds",)
#: The window leaves these out, since they follow the water's guide and the scene.
FOLLOWING = ("waterLevel", "upAxis")
REPELLER = ("repellerRadius", "repellerStartle")
OVERRIDE = ("fishUseLeap", "fishLeapFrame", "fishUseTarget")
CUE = ("cueFish", "cueFrame")
MARK = ("markFish", "markFrame")
BODY = ("body", "nose", "back")
CYCLE = ("useCycle", "cycleFirst", "cycleLast")
#: Maya does not wrap a line of text, so a sentence is broken at about the window's width.
_LINE_LENGTH = 70

#: What the last check for misses found, by the school's name.
found_misses: dict[str, list[str]] = {}


@dataclass(frozen=True)
class Row:
    """With `work` it is a button, with a label alone a line of text, and with a plug alone its control."""

    label: str = ""
    plug: str = ""
    work: Callable[[], object] | None = field(default=None, compare=False)
    #: The nodes whose deletion changes it.
    nodes: tuple[str, ...] = ()


def _lead() -> str:
    return selected_transforms()[-1]


def _controls(owner: str, attributes: tuple[str, ...]) -> list[Row]:
    return [Row(plug=f"{owner}.{attribute}") for attribute in attributes]


def _naming(words: str, plug: str, work: Callable[[], object] | None = None) -> Row:
    """The row ends with the name of what drives the plug."""
    nodes = tuple(cmds.listConnections(plug, destination=False) or ())
    return Row(f"{words}: {nodes[0] if nodes else 'nothing'}", plug, work, nodes)


def _first(school: str) -> Iterator[Row]:
    yield from _controls(school, FIRST)
    yield _naming("Locator", f"{school}.leaderMatrix")
    yield Row("Follow Selected Object", work=lambda: schools.set_leader(school, _lead()))


def _leader(school: str) -> Iterator[Row]:
    yield from _controls(school, LEADER)
    yield _naming("Path", f"{school}.pathCurve")
    yield Row("Swim Along Selected Curve", work=lambda: schools.set_path(school, _lead()))
    yield Row("Clear Path", work=lambda: schools.set_path(school, None))
    yield Row("Clear Live Take", work=lambda: plugin.jostleKeys(school, clearTake=True, quick=True))
    yield Row("Refresh Keys", work=lambda: plugin.jostleKeys(school))


def _avoidance(school: str) -> Iterator[Row]:
    yield Row("Add Selected as Obstacles", work=lambda: schools.add_obstacles(school, selected_transforms()))
    for element in schools.elements(school, "obstacles"):
        yield _naming("Remove Obstacle", f"{element}.obstacleMesh", partial(schools.remove, element))
    yield Row("Add Selected as Repeller", work=lambda: schools.add_repeller(school, _lead()))
    for element in schools.elements(school, "repellers"):
        yield from _controls(element, REPELLER)
        yield _naming("Remove Repeller", f"{element}.repellerMatrix", partial(schools.remove, element))


def _water(school: str) -> Iterator[Row]:
    yield Row("Add Surface Mesh", work=lambda: schools.add_surface(school))
    yield Row("Add Splash Points", work=lambda: splashes.add_points(school))
    yield Row("Use Selected Mesh as Water", work=lambda: direction.set_water(school, _lead()))
    if cmds.listConnections(f"{school}.waterMesh"):
        yield _naming("Remove Water", f"{school}.waterMesh", lambda: direction.set_water(school, None))


def _shape(school: str) -> Iterator[Row]:
    def key(shape: str) -> None:
        direction.key_shape(school, shape, mesh=_lead() if shape == "mesh" else None)

    for shape in direction.SHAPES:
        name = "Selected Mesh" if shape == "mesh" else shape.title()
        yield Row(f"Key {name} from This Frame", work=partial(key, shape))
    for element in schools.elements(school, "shapeMeshes"):
        words = f"Remove Shape Mesh {direction.index_of(element)}"
        yield _naming(words, f"{element}.shapeMesh", partial(schools.remove, element))


def _bursts(school: str) -> Iterator[Row]:
    for element in schools.elements(school, "bursts"):
        yield Row(plug=f"{element}.burstFrame")
        yield Row("Remove Burst", element, partial(schools.remove, element))
    yield Row("Burst on This Frame", work=lambda: direction.add_burst(school))


def _for_a_fish(title: str, work: Callable[[int], object]) -> Row:
    """The button asks which fish."""

    def ask() -> None:
        buttons = {"defaultButton": "OK", "cancelButton": "Cancel", "dismissString": "Cancel"}
        message = "Which fish? Show Ids shows their numbers."
        if plugin.promptDialog(title=title, message=message, button=["OK", "Cancel"], **buttons) != "OK":
            return
        if not (text := str(cmds.promptDialog(query=True, text=True)).strip()).isdecimal():
            raise ValueError(f'"{text}" is not the number of a fish')
        work(int(text))

    return Row(f"{title}...", work=ask)


def _marks_and_cues(school: str) -> Iterator[Row]:
    for element in schools.elements(school, "marks"):
        yield from (Row(plug=direction.driving_plug(f"{element}.{name}")) for name in MARK)
        yield _naming("Remove Mark", f"{element}.markMatrix", partial(schools.remove, element))
    yield _for_a_fish("Mark on This Frame", partial(direction.add_mark, school))
    for element in schools.elements(school, "cues"):
        yield from _controls(element, CUE)
        yield Row("Remove Cue", element, partial(schools.remove, element))
    yield _for_a_fish("Cue a Leap on This Frame", partial(direction.add_cue, school))


def _species(school: str) -> Iterator[Row]:
    leaders: list[str] = []
    for element in schools.elements(school, "yieldsTo"):
        row = _naming("Stop Yielding to", f"{element}.yieldSchool", partial(schools.remove, element))
        leaders += row.nodes
        yield row
    others = [other for other in cmds.ls(type="jostleSchool") if other != school]
    for other in others:
        if other not in leaders:
            yield Row(f"Yield to {other}", work=partial(direction.yield_to, school, other), nodes=(other,))
    if not others:
        yield Row("Create a second school, and one can keep clear of the other.")


def _misses(school: str) -> Iterator[Row]:
    def check() -> None:
        found_misses.pop(school, None)
        found_misses[school] = direction.misses(school)
        for sentence in found_misses[school]:
            OpenMaya.MGlobal.displayWarning(f"{school}: {sentence}")

    yield Row("Check for Misses", work=check)
    if school in found_misses:
        yield Row("At the last check:")
        for sentence in found_misses[school] or ["Nothing was missed."]:
            yield Row(textwrap.fill(sentence, _LINE_LENGTH))


def _body(school: str) -> Iterator[Row]:
    try:
        body = schools.part(school, "fishBody")
    except ValueError as error:
        yield Row(str(error))
        return
    if schools.has_old_look(school):
        yield Row("Update Look", work=lambda: schools.update_look(school))
    yield from _controls(body, BODY)
    yield Row("Use Selected Mesh", work=lambda: fish.use_mesh(school, _lead()), nodes=(body,))
    yield Row("Use Flying Fish", work=lambda: fish.use_flying_fish(school))
    yield Row("Use Selected as Air Shape", work=lambda: fish.use_air_shape(school, _lead()))
    if schools.elements(body, "airMeshes"):
        yield Row("Remove Air Shape", work=lambda: fish.use_air_shape(school, None))
    yield from _controls(body, CYCLE)
    exact = fish.exact_mesh(school)
    label = "Draw as Instances" if exact else "Draw as One Exact Mesh"
    yield Row(label, work=lambda: fish.set_exact(school, not exact), nodes=(exact,) if exact else ())


def _single_fish(school: str) -> Iterator[Row]:
    def aim(element: str) -> None:
        schools.set_fish_target(element, _lead())

    yield from _controls(school, SINGLE_FISH)
    for element in schools.elements(school, "overrides"):
        yield from _controls(element, ("fishId", *plugin.jostleLayout(override=True), *OVERRIDE))
        yield Row("This Fish Follows Selected Object", element, partial(aim, element))
        yield Row("Remove Override", element, partial(schools.remove, element))
    yield Row("Override a Fish", work=lambda: schools.add_override(school, 0))
    yield _for_a_fish("Hide a Fish", partial(direction.hide_fish, school))


def _bake(school: str) -> Iterator[Row]:
    yield Row("Bake to Transforms", work=lambda: bake.bake(school))
    yield Row("Bake with Skeletons", work=lambda: bake.bake(school, skeletons=True))
    yield Row("Save Settings...", work=partial(saving.save_asking, school))
    yield Row("Delete School", work=lambda: schools.delete(school), nodes=(school,))


def sections(school: str) -> dict[str, list[Row]]:
    """The rows under each heading. The plug-in says which controls there are, and in which groups."""
    found = {FIRST_SECTION: list(_first(school)), "Locator": list(_leader(school))}
    for group in plugin.jostleLayout():
        names = tuple(name for name in plugin.jostleLayout(group=group) if name not in FIRST + FOLLOWING)
        found[group] = _controls(school, names)
    found["Water"] += _water(school)
    found["Shape"] += _shape(school)
    found["Bursts"] += _bursts(school)
    found["Avoidance"] += _avoidance(school)
    return found | {
        "Body": list(_body(school)),
        "Single Fish": list(_single_fish(school)),
        "Marks and Cues": list(_marks_and_cues(school)),
        "Species": list(_species(school)),
        "Misses": list(_misses(school)),
        "Bake": list(_bake(school)),
    }
