"""The menu's actions that make props: sources, jobs, strewing, pouring, filling and instancers."""

from typing import Any

from maya import cmds
from maya.api import OpenMaya

from . import sets, tools
from .bounds import world_box
from .common import is_prim, load, one_step, plugin, selected_transforms, selection, up_vector

#: The plug-in reads this attribute of each source.
_WEIGHT = "jostleWeight"

#: The options that each command takes from the tools, in the order that its window shows them.
FLAGS = {
    "strew": (
        *("count", "sizeVariation", "alignToSlope", "maxSlope", "spacing", "bedding"),
        *("colorSet", "seed", "instancer"),
    ),
    "scatter": ("count", "radius", "sizeVariation", "friction", "upright", "bedding", "seed", "instancer"),
    "fill": ("sizeVariation", "friction", "upright", "seed", "instancer"),
    "drop": ("dropBedding",),
    "settle": ("friction", "upright", "dropBedding"),
}


def sources() -> list[str]:
    return sets.members(sets.SOURCES)


def set_sources(nodes: list[str]) -> None:
    with one_step("Jostle Sources"):
        sets.remove(sets.SOURCES, sources())
        if nodes:
            sets.add(sets.SOURCES, nodes)


def use_selected_as_sources() -> None:
    set_sources(nodes := sets.chosen_members())
    OpenMaya.MGlobal.displayInfo(f"Jostle: sources: {len(nodes)}; they may now be hidden")


def weight(source: str) -> float:
    has_one = cmds.attributeQuery(_WEIGHT, node=source, exists=True)
    return float(cmds.getAttr(f"{source}.{_WEIGHT}")) if has_one else 1.0


def set_weight(source: str, value: float) -> None:
    """Says how common the source is among strewn props. The weight is saved on the source."""
    if not value >= 0:
        raise ValueError(f"the weight is {value:g}, but must be 0 or more")
    with one_step("Jostle Weight"):
        if not cmds.attributeQuery(_WEIGHT, node=source, exists=True):
            cmds.addAttr(source, longName=_WEIGHT, attributeType="double")
        cmds.setAttr(f"{source}.{_WEIGHT}", value)


def _props_and_places(place: str) -> tuple[list[str], list[str]]:
    """With sources, the whole selection is where props go. Without, only the last of it is."""
    chosen = selection()
    prims = [name for name in chosen if is_prim(name)]
    objects = cmds.ls(selection=True, transforms=True, long=True) or []
    objects = objects + prims if chosen and is_prim(chosen[-1]) else prims + objects
    if props := sources():
        if places := [name for name in objects if name not in props]:
            return props, places
        raise ValueError(f"select {place}")
    if len(objects) < 2:
        raise ValueError(f"select the props, and then {place}")
    return objects[:-1], objects[-1:]


def _make(name: str, props: list[str], options: dict[str, Any]) -> list[str]:
    """Runs the command, and makes its new group the brush's job."""
    made = list(getattr(plugin, f"jostle{name}")(*props, **options) or ())
    if made:
        tools.set_option("jobGroup", job := made[0].rpartition("|")[0].removeprefix("|"))
        count = "an instancer" if options["instancer"] else f"{len(made):,} prop{'s' * (len(made) > 1)}"
        OpenMaya.MGlobal.displayInfo(f'Jostle: made {count} in "{job}"')
    return made


def strew() -> None:
    options = tools.values("ignoreSet", *FLAGS["strew"])
    props, places = _props_and_places("the surface to strew over")
    _make("Strew", props, options | {"surface": places})


def fill() -> None:
    options = tools.values("ignoreSet", *FLAGS["fill"])
    props, places = _props_and_places("the container to fill")
    _make("Fill", props, options | {"container": places})


def scatter() -> None:
    """Pours the props over the object that was selected last."""
    options = tools.values("ignoreSet", *FLAGS["scatter"])
    props, places = _props_and_places("what to pour them into")
    box, up = world_box(places[-1]), up_vector()
    options["center"] = [box[k + 3] if up[k] else (box[k] + box[k + 3]) / 2 for k in range(3)]
    options["radius"] = options["radius"] or min(box[k + 3] - box[k] for k in range(3) if not up[k]) / 3
    with one_step("Pour"):
        if made := _make("Scatter", props, options | {"jobGroup": "poured#"}):
            cmds.select(made)


def to_instancer() -> None:
    load()
    plugin.jostleToInstancer()


def to_objects() -> None:
    load()
    plugin.jostleToObjects()


def brush(mode: str) -> None:
    tools.activate("pour")
    tools.set_option("brush", mode)


def _set_job(name: str) -> None:
    tools.set_option("jobGroup", name)
    OpenMaya.MGlobal.displayInfo(f'Jostle: the brush\'s job is "{name}"')


def brush_selected_job() -> None:
    """The selection may be the job's group, or one of its props that has a shape of its own."""
    chosen = selected_transforms()[-1]
    job = chosen.rpartition("|")[0] if cmds.listRelatives(chosen, shapes=True) else chosen
    if not job:
        raise ValueError("select a group, or a prop that is in one")
    _set_job(job.removeprefix("|") if job.count("|") == 1 else job)


def brush_new_job() -> None:
    """The group is made by the first stroke."""
    number = 1
    while cmds.objExists(f"brushed{number}"):
        number += 1
    _set_job(f"brushed{number}")
