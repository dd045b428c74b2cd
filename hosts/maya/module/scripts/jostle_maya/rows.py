"""What the school's window holds, as plain rows, so that it can tell which sections have changed."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial

from maya import cmds

from . import bake
from . import school as schools
from .common import plugin, selected_transforms

LEADER = ("useLeader", "startFrame")
SINGLE_FISH = ("showIds",)
#: The window leaves these out, since they follow the water's guide and the scene.
FOLLOWING = ("waterLevel", "upAxis")
REPELLER = ("repellerRadius", "repellerStartle")
OVERRIDE = ("fishUseLeap", "fishLeapFrame", "fishUseTarget")
BODY = ("body", "nose", "back")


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


def _leader(school: str) -> Iterator[Row]:
    yield from _controls(school, LEADER)
    yield _naming("Leader", f"{school}.leaderMatrix")
    yield _naming("Path", f"{school}.pathCurve")
    yield Row("Follow Selected Object", work=lambda: schools.set_leader(school, _lead()))
    yield Row("Swim Along Selected Curve", work=lambda: schools.set_path(school, _lead()))
    yield Row("Clear Path", work=lambda: schools.set_path(school, None))
    yield Row("Clear Live Take", work=lambda: plugin.jostleKeys(school, clearTake=True))
    yield Row("Refresh Keys", work=lambda: plugin.jostleKeys(school))


def _avoidance(school: str) -> Iterator[Row]:
    yield Row("Add Selected as Obstacles", work=lambda: schools.add_obstacles(school, selected_transforms()))
    for element in schools.elements(school, "obstacles"):
        yield _naming("Remove Obstacle", f"{element}.obstacleMesh", partial(schools.remove, element))
    yield Row("Add Selected as Repeller", work=lambda: schools.add_repeller(school, _lead()))
    for element in schools.elements(school, "repellers"):
        yield from _controls(element, REPELLER)
        yield _naming("Remove Repeller", f"{element}.repellerMatrix", partial(schools.remove, element))


def _body(school: str) -> list[Row]:
    try:
        fish = schools.part(school, "fishBody")
    except ValueError as error:
        return [Row(str(error))]
    use = Row("Use Selected Mesh", work=lambda: schools.use_mesh(school, _lead()), nodes=(fish,))
    return [*_controls(fish, BODY), use]


def _single_fish(school: str) -> Iterator[Row]:
    def aim(element: str) -> None:
        schools.set_fish_target(element, _lead())

    yield from _controls(school, SINGLE_FISH)
    for element in schools.elements(school, "overrides"):
        yield from _controls(element, ("fishId", *plugin.jostleLayout(override=True), *OVERRIDE))
        yield Row("This Fish Follows Selected Object", element, partial(aim, element))
        yield Row("Remove Override", element, partial(schools.remove, element))
    yield Row("Override a Fish", work=lambda: schools.add_override(school, 0))


def _bake(school: str) -> Iterator[Row]:
    yield Row("Bake to Transforms", work=lambda: bake.bake(school))
    yield Row("Bake with Skeletons", work=lambda: bake.bake(school, skeletons=True))
    yield Row("Delete School", work=lambda: schools.delete(school), nodes=(school,))


def sections(school: str) -> dict[str, list[Row]]:
    """The rows under each heading. The plug-in says which controls there are, and in which groups."""
    found = {"Leader": list(_leader(school))}
    for group in plugin.jostleLayout():
        names = tuple(name for name in plugin.jostleLayout(group=group) if name not in FOLLOWING)
        found[group] = _controls(school, names)
    found["Water"].append(Row("Add Surface Mesh", work=lambda: schools.add_surface(school)))
    found["Avoidance"] += _avoidance(school)
    return found | {
        "Body": _body(school),
        "Single Fish": list(_single_fish(school)),
        "Bake": list(_bake(school)),
    }
