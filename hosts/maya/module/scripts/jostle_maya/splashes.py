"""A school's splashes: an instancer for each kind of spray, their bake, and points for a fluid solver."""

from maya import cmds

from . import looks, wiring
from .common import frame_range, one_step, plugin, progress, shapes_under

#: In the order of the jostleSpray node's `kind`.
KINDS = ("droplets", "rings", "crowns")
#: `jostleSplashes` gives this many numbers for each splash.
_NUMBERS = 9


class NoSplashError(ValueError):
    """No fish crosses the water in the frames that were asked for."""


def role_of(kind: str) -> str:
    """Returns the name under which a school has the jostleSpray node of this kind."""
    return f"{kind}Shapes"


def _count_meshes(kind: str) -> int:
    return int(plugin.jostleLook(meshes=kind)[0])


def _new_meshes(kind: str, parent: str) -> tuple[str, list[str]]:
    """Returns a jostleSpray node, and an object for each of its meshes."""
    node = str(cmds.createNode("jostleSpray", name="jostleSpray#", skipSelect=True))
    cmds.setAttr(f"{node}.kind", KINDS.index(kind))
    name = kind.title().removesuffix("s")
    meshes = [wiring.mesh_from(f"{node}.outShapes[{k}]", name, parent) for k in range(_count_meshes(kind))]
    looks.give_usual(kind, shapes_under(meshes, "mesh"))
    return node, meshes


def replace_old(school: str) -> None:
    """Adds the instancers, in place of the one for balls and rings that an older school has."""
    if old := wiring.instancer_of(f"{school}.outSplashes"):
        ours = [one for one in wiring.prototypes_of(old) if wiring.is_ours(one)]
        cmds.delete(old, *ours)
    root = wiring.part(school, "rootGroup")
    hidden = wiring.new_hidden_group("SprayPrototypes", root)
    for kind in KINDS:
        node, meshes = _new_meshes(kind, hidden)
        wiring.attach(school, role_of(kind), node)
        instancer = wiring.new_instancer(kind.title(), root, f"{school}.out{kind.title()}")
        for index, mesh in enumerate(meshes):
            cmds.connectAttr(f"{mesh}.matrix", f"{instancer}.inputHierarchy[{index}]")


def _templates(school: str, kind: str, group: str) -> list[str]:
    """Returns a copy of each mesh with no history, with the look that the school's own prototypes have."""
    node, meshes = _new_meshes(kind, group)
    instancer = wiring.instancer_of(f"{school}.out{kind.title()}")
    for live, mesh in zip(wiring.prototypes_of(instancer) if instancer else (), meshes, strict=False):
        source, shapes = shapes_under([live], "mesh")[0], shapes_under([mesh], "mesh")
        looks.assign(looks.materials_of(source)[:1], shapes)
        looks.copy_stats(source, shapes)
    copies = [wiring.under(group, cmds.duplicate(mesh, name="jostleTemplate#")[0]) for mesh in meshes]
    cmds.delete(*meshes, node)
    for copy in copies:
        cmds.addAttr(copy, longName="age", attributeType="double", keyable=True)
    return copies


def bake(school: str, parent: str, first: float, last: float) -> None:
    """Keys a pool of plain objects for each kind of spray, in a group of its own under the parent's path."""
    counts = [int(count) for count in plugin.jostleBakeSpray(school, first=first, last=last)]
    if not any(counts):
        return
    targets: list[str] = []
    of_meshes = iter(counts)
    with progress("Making the splashes", sum(counts)) as show:
        for kind in KINDS:
            group = wiring.under(
                parent, cmds.createNode("transform", name=kind, parent=parent, skipSelect=True)
            )
            templates = _templates(school, kind, group)
            for template in templates:
                for _ in range(next(of_meshes)):
                    show(len(targets))
                    name = f"{kind.removesuffix('s')}{len(targets)}"
                    targets.append(wiring.under(group, cmds.instance(template, name=name)[0]))
            cmds.delete(templates)
    plugin.jostleBakeSpray(school, *targets, first=first, last=last)


def add_points(
    school: str, first: float | None = None, last: float | None = None, parent: str | None = None
) -> str:
    """Makes a hidden particle object, with a point wherever a fish crosses the water, and returns it.

    Each point has `splashFrame`, `splashFish`, `splashEntering` and `splashVelocity`, and stands still. The
    frames default to the playback range. It needs no plug-in, and does not follow later edits of the school.
    """
    first, last = frame_range(first, last)
    numbers = plugin.jostleSplashes(school, first=first, last=last) or []
    events = [numbers[k : k + _NUMBERS] for k in range(0, len(numbers), _NUMBERS)]
    if not events:
        raise NoSplashError(f"no fish crosses the water from frame {first:g} to frame {last:g}")
    with one_step("Add Splash Points"):
        made = cmds.particle(position=[tuple(one[3:6]) for one in events])[0]
        points = str(plugin.rename(made, "jostleSplashPoints#"))  # The stubs deny that it returns a name.
        (shape,) = shapes_under([points], "particle")
        cmds.setAttr(f"{shape}.startFrame", first)
        # Maya keeps the initial state of each value in a second attribute, whose name ends in 0.
        for end in ("0", ""):
            for column, name in enumerate(("splashFrame", "splashFish", "splashEntering")):
                cmds.addAttr(shape, longName=name + end, dataType="doubleArray")
                cmds.setAttr(f"{shape}.{name}{end}", [one[column] for one in events], type="doubleArray")
            cmds.addAttr(shape, longName=f"splashVelocity{end}", dataType="vectorArray")
            velocities = [tuple(one[6:]) for one in events]
            cmds.setAttr(f"{shape}.splashVelocity{end}", len(events), *velocities, type="vectorArray")
        cmds.setAttr(f"{points}.visibility", False)
        return str(cmds.parent(points, parent)[0] if parent else points)


def stop_clock(points: str) -> None:
    """A particle object whose time runs turns off parallel evaluation and Cached Playback for its scene."""
    (shape,) = shapes_under([points], "particle")
    wiring.disconnect(f"{shape}.currentTime")
    cmds.setAttr(f"{shape}.currentTime", cmds.getAttr(f"{shape}.startFrame"))
