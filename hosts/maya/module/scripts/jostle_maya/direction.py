"""A director's notes for a school: its water, shapes, bursts, cues, marks and other species.

Each function that changes the scene is one undo step. A frame that is left out is the current one.
"""

from maya import cmds

from . import school as schools
from .common import one_step, plugin, shapes_under

#: In the order of the choices of `schoolShape`.
SHAPES = ("school", "ball", "vortex", "mesh")


def _frame_or_now(frame: float | None) -> float:
    return float(cmds.currentTime(query=True) if frame is None else frame)


def _one_mesh(name: str) -> str:
    shapes = shapes_under([name], "mesh")
    if len(shapes) > 1:
        raise ValueError(f'"{name}" holds {len(shapes)} meshes; choose one, or combine them')
    return shapes[0]


def _check_fish(school: str, fish: int) -> None:
    if not 0 <= fish < (count := cmds.getAttr(f"{school}.count")):
        raise ValueError(f'there is no fish {fish}: "{school}" has {count}, counted from 0')


def set_water(school: str, mesh: str | None) -> None:
    """Makes the fish leap from this mesh, which may be animated. With None, the level and swell hold."""
    shape = mesh and _one_mesh(mesh)
    if shape and cmds.isConnected(f"{school}.outWater", f"{shape}.inMesh"):
        raise ValueError("that mesh only shows the school's water, so it cannot be that water too")
    try:
        with one_step("Set Water"):
            if shape:
                schools.connect_mesh(shape, school, "water")
            else:
                for plug in ("waterMesh", "waterMatrix"):
                    schools.disconnect(f"{school}.{plug}")
            plugin.jostleKeys(school)
    except RuntimeError:
        plugin.jostleKeys(school, quick=True)  # The mesh has been taken back, and its refusal goes with it.
        raise


def add_shape_mesh(school: str, mesh: str) -> int:
    """Adds a closed mesh for the fish to fill, unless it is there already, and returns its number."""
    shape = _one_mesh(mesh)
    known = schools.elements(school, "shapeMeshes")
    same = [one for one in known if cmds.isConnected(schools.world_plug(shape), f"{one}.shapeMatrix")]
    element = same[0] if same else schools.new_element(school, "shapeMeshes")
    with one_step("Add Shape Mesh"):
        schools.connect_mesh(shape, element, "shape")
    return index_of(element)


def index_of(element: str) -> int:
    return int(element.rpartition("[")[2].rstrip("]"))


def key_shape(school: str, shape: str, frame: float | None = None, mesh: str | None = None) -> None:
    """From this frame on, the school takes one of SHAPES. For "mesh", `mesh` is the one to fill.

    The first key also keys the shape that the school had, on its start frame, so that the past stays.
    """
    if shape not in SHAPES:
        raise ValueError(f'"{shape}" is no shape; choose one of {", ".join(SHAPES)}')
    if (shape == "mesh") != bool(mesh):
        raise ValueError('give a mesh for the shape "mesh", and for no other')
    frame, start = _frame_or_now(frame), cmds.getAttr(f"{school}.startFrame")
    with one_step("Key Shape"):
        values = {"schoolShape": SHAPES.index(shape)}
        if mesh:
            values["shapeMeshIndex"] = add_shape_mesh(school, mesh)
        for attribute, value in values.items():
            plug, keys = f"{school}.{attribute}", {frame: value}
            if frame > start and not cmds.listConnections(plug, destination=False):
                keys = {start: cmds.getAttr(plug)} | keys
            for time, one in keys.items():
                cmds.setKeyframe(school, attribute=attribute, time=time, value=one, outTangentType="step")
        plugin.jostleKeys(school, quick=True)


def add_burst(school: str, frame: float | None = None) -> str:
    """Every fish leaves the water within `burstSpread` seconds after the frame. Returns the burst's plug."""
    with one_step("Add Burst"):
        element = schools.new_element(school, "bursts")
        cmds.setAttr(f"{element}.burstFrame", _frame_or_now(frame))
    return element


def add_cue(school: str, fish: int, frame: float | None = None) -> str:
    """The fish leaves the water on the frame. Returns the cue's plug."""
    _check_fish(school, fish)
    with one_step("Add Cue"):
        element = schools.new_element(school, "cues")
        cmds.setAttr(f"{element}.cueFish", fish)
        cmds.setAttr(f"{element}.cueFrame", _frame_or_now(frame))
    return element


def driving_plug(plug: str) -> str:
    """Returns the plug to edit in order to change this one."""
    return str(cmds.connectionInfo(plug, sourceFromDestination=True) or plug)


def add_mark(school: str, fish: int, frame: float | None = None) -> str:
    """Makes and selects a locator that the fish is at on the frame, and returns it.

    It stands where the fish would have been, and holds the mark's `markFish` and `markFrame`.
    """
    _check_fish(school, fish)
    frame, root = _frame_or_now(frame), schools.part(school, "rootGroup")
    for mark in schools.elements(school, "marks"):
        if (cmds.getAttr(f"{mark}.markFish"), cmds.getAttr(f"{mark}.markFrame")) == (fish, frame):
            raise ValueError(f"fish {fish} has a mark on frame {frame:g} already")
    place = plugin.jostleWhere(school, fish=fish, frame=frame)
    with one_step("Add Mark"):
        element = schools.new_element(school, "marks")
        locator = schools.new_locator("Mark", root, [0, 0, 0], schools.length_of(school) / 2)
        cmds.xform(locator, worldSpace=True, translation=place)
        for name, kind, value in (("markFish", "long", fish), ("markFrame", "time", frame)):
            cmds.addAttr(locator, longName=name, attributeType=kind)
            cmds.setAttr(f"{locator}.{name}", value)
            cmds.setAttr(f"{locator}.{name}", channelBox=True)
            cmds.connectAttr(f"{locator}.{name}", f"{element}.{name}")
        cmds.connectAttr(schools.world_plug(locator), f"{element}.markMatrix")
        plugin.jostleKeys(school, quick=True)
        cmds.select(locator)
    return locator


def hide_fish(school: str, fish: int, hidden: bool = True) -> None:
    """It swims as before, but is not drawn and makes no splash. Its other overrides are kept."""
    _check_fish(school, fish)
    own = [one for one in schools.elements(school, "overrides") if cmds.getAttr(f"{one}.fishId") == fish]
    with one_step("Hide Fish"):
        cmds.setAttr(f"{own[-1] if own else schools.add_override(school, fish)}.fishHidden", hidden)


def yield_to(school: str, other: str) -> None:
    """The school keeps clear of the other, which does not change. A circle of such schools is refused."""
    plugin.jostleSpecies(school, yieldTo=other)
    source = f"{other}.outSchool"
    if not any(
        cmds.isConnected(source, f"{one}.yieldSchool") for one in schools.elements(school, "yieldsTo")
    ):
        with one_step("Yield to School"):
            cmds.connectAttr(source, f"{schools.new_element(school, 'yieldsTo')}.yieldSchool")


def misses(school: str) -> list[str]:
    """Returns a few sentences on what the school cannot keep, or none if it keeps everything."""
    return list(plugin.jostleMisses(school) or ())
