"""Bakes a school and its splashes to keyed objects, which need no plug-in to open."""

from contextlib import suppress

from maya import cmds
from maya.api import OpenMaya

from . import looks, skeleton, wiring
from . import splashes as spray
from .common import dag_path, frame_range, one_step, plugin, progress, shapes_under
from .fish import linked_body, pose_shapes
from .wiring import under

MOST_FISH = 10_000
#: Fish times frames, as kMostBakedPoses.
MOST_POSES = 2_000_000


def still_copy(school: str, output: str, name: str, group: str) -> str:
    """Returns one of the jostleFish node's meshes, with its materials and with no history."""
    live = wiring.mesh_from(f"{linked_body(school)}.{output}", "Straight", group)
    looks.copy(pose_shapes(school)[:1], shapes_under([live], "mesh"))
    copy = under(group, cmds.duplicate(live, name=name)[0])
    cmds.delete(live)
    return copy


def morph_targets(school: str, group: str) -> list[str]:
    """Their names become those of the blend shapes, in Maya and in what it exports."""
    air, steps = map(int, plugin.jostleLook(morphTargets=linked_body(school)))
    names = ["air"] * air + [f"swim{step}" for step in range(steps)]
    return [still_copy(school, f"outTargets[{k}]", name, group) for k, name in enumerate(names)]


def _add_random(root: str) -> str:
    """Returns the plug that jostleBake gives the fish's number to."""
    cmds.addAttr(root, longName=looks.RANDOM, attributeType="double", keyable=True)
    return f"{root}.{looks.RANDOM}"


def _rigid(group: str, template: str, fish: int) -> list[str]:
    root = under(group, cmds.instance(template, name=f"fish{fish}")[0])
    random = _add_random(root)
    # Arnold reads the first instance's user data from the shape, and the others' from their transforms.
    for node in [root, *(shapes_under([root], "mesh") if fish == 0 else ())]:
        looks.show_to_arnold(node, looks.RANDOM, random)
    return [root]


def _skinned(
    group: str, template: str, fish: int, table: OpenMaya.MDoubleArray, morphs: list[str]
) -> list[str]:
    """Returns the root, the joints and any blendShape node of one more fish."""
    root = under(group, cmds.createNode("transform", name=f"fish{fish}", parent=group, skipSelect=True))
    joints = skeleton.add_joints(root, fish)
    skin = under(group, cmds.duplicate(template, name=f"fish{fish}Skin")[0])
    looks.show_to_arnold(shapes_under([skin], "mesh")[0], looks.RANDOM, _add_random(root))
    # Deformers apply in the order that they are made, and the joints must bend the blended shape.
    blend = cmds.blendShape(*morphs, skin, name=f"fish{fish}Shapes") if morphs else []
    skeleton.bind(skin, joints, table)
    cmds.connectAttr(f"{root}.visibility", f"{skin}.visibility")  # The bake hides a fish by its root.
    return [root, *joints, *blend]


def bake(
    school: str,
    first: float | None = None,
    last: float | None = None,
    skeletons: bool = False,
    splashes: bool = True,
) -> str:
    """Makes a keyed object for each fish, hides the school, and returns the new group.

    The frames default to the playback range. With `skeletons`, each fish is skinned to four joints, and has
    blend shapes for its wings and its swim cycle; without, all are instances of one straight mesh. The spray
    and the splash points are baked too, unless `splashes` or the school's own Splashes is off. A hidden fish
    is baked, and its object is hidden. A warning says what the school could not keep.
    """
    first, last = frame_range(first, last)
    count = cmds.getAttr(f"{school}.count")
    if count > MOST_FISH or count * (last - first + 1) > MOST_POSES:
        raise ValueError(f"a bake takes at most {MOST_FISH:,} fish, and {MOST_POSES:,} fish times frames")
    with one_step("Bake School"):
        body = linked_body(school)
        plugin.jostleKeys(school)
        group = dag_path(cmds.createNode("transform", name="jostleBaked#", skipSelect=True)).fullPathName()
        template = still_copy(school, "outStraight", "jostleTemplate#", group)
        morphs = morph_targets(school, group) if skeletons else []
        table = OpenMaya.MDoubleArray(plugin.jostleLook(skinWeights=body))
        targets = []
        with progress("Making the fish", count) as show:
            for fish in range(count):
                show(fish)
                targets += (
                    _skinned(group, template, fish, table, morphs)
                    if skeletons
                    else _rigid(group, template, fish)
                )
        cmds.delete(template, *morphs)
        flags = {name: True for name, is_on in (("skeleton", skeletons), ("blendShape", morphs)) if is_on}
        plugin.jostleBake(school, *targets, first=first, last=last, **flags)
        if splashes and cmds.getAttr(f"{school}.splashes"):
            spray.bake(school, group, first, last)
            with suppress(spray.NoSplashError):
                spray.stop_clock(spray.add_points(school, first, last, group))
        cmds.setAttr(f"{wiring.part(school, 'rootGroup')}.visibility", False)
        cmds.select(group)
    return str(group)
