"""Settle, Separate, Pour and Select Overlapping, as a script calls them."""

import bpy
import numpy as np
from stage import (
    add,
    addon,
    adopt,
    assert_at,
    ball,
    box,
    collection,
    corners,
    crossings,
    floor,
    poured,
    refusal,
    said,
    select,
)

jostle = bpy.ops.jostle
TILTED = (0.3, 0.2, 0)


def heights(obj):
    return np.sort(corners(obj)[:, 2])


def selected():
    return sorted(obj.name for obj in bpy.context.selected_objects)


def case_settle_lays_things_flat_and_names_what_is_over_nothing():
    floor()
    cube, lost = box("Cube", (0, 0, 3), rotation_euler=TILTED), box("Lost", (50, 0, 3))
    adopt(box("Knob", (0, 0, 3.6), (0.2, 0.2, 0.4)), cube)
    select(cube, lost)
    assert said(jostle.settle).strip().endswith("Not settled: Lost has nothing beneath it")
    np.testing.assert_allclose(heights(cube), [0] * 4 + [1] * 4, atol=2e-3)
    assert_at("Lost", 50, 0, 3, within=0)
    assert crossings() == [("Cube", "Knob")]
    rested = corners(cube)
    jostle.settle()
    np.testing.assert_allclose(corners(cube), rested, atol=1e-6)


def case_what_blender_cannot_turn_or_slide_still_comes_down():
    floor()
    unturning = box("Unturning", (0, 0, 3), rotation_euler=TILTED, lock_rotation=(True, False, False))
    unsliding = box("Unsliding", (3, 0, 3), rotation_euler=TILTED, lock_location=(True, True, False))
    child, free = (
        box("Child", (6, 0, 3), rotation_euler=TILTED),
        box("Free", (9, 0, 3), rotation_euler=TILTED),
    )
    adopt(child, parent := add("Parent"))
    parent.scale = 1, 2, 1
    select(unturning, unsliding, child, free)
    jostle.settle()
    for obj in (unturning, unsliding, child):
        np.testing.assert_allclose([*obj.rotation_euler, heights(obj)[0]], [*TILTED, 0], atol=1e-3)
    assert heights(free)[3] < 2e-3


def case_upright_comes_from_the_scene_unless_given():
    floor()
    bpy.context.scene.jostle.upright = True
    select(cube := box("Cube", (0, 0, 3), rotation_euler=TILTED))
    jostle.settle()
    assert heights(cube)[0] < 1e-3 < 0.3 < heights(cube)[3]
    jostle.settle(upright=False)
    assert heights(cube)[3] < 2e-3


def case_select_overlapping_finds_crossings_and_instances_but_not_contact():
    floor()
    box("Resting", (0, 0, 0.5))
    box("Sunk", (3, 0, 0.3))
    adopt(box("Lid", (0, 0, 1.1), (0.5, 0.5, 0.5)), bpy.data.objects["Resting"])
    box("Hidden", (0.2, 0, 0.3)).hide_set(True)
    kit = bpy.data.collections.new("Kit")
    for x in (0, 0.4):
        box("Part", (x, x, x), collection=kit)
    for name, z in (("Clear Kit", 5), ("Sunk Kit", 0.2)):
        add(name, None, (9, 0, z), instance_type="COLLECTION", instance_collection=kit)
    select(bpy.data.objects["Resting"])
    assert "2 pairs overlap" in said(jostle.select_overlapping)
    assert selected() == ["Floor", "Sunk", "Sunk Kit"]
    jostle.select_overlapping(smaller_only=True, allow="NONE")
    assert selected() == ["Lid", "Sunk", "Sunk Kit"]


def case_separate_frees_the_props_leaves_the_floor_and_names_the_locked():
    floor()
    box("Sunk", (0, 0, 0.3))
    box("Twin", (0.8, 0.1, 0.501))  # Blender's trees would call it a crossing if it lay exactly flush
    box("Locked", (0, 0, 9), lock_location=(True,) * 3)
    box("Lifted", (0, -9, 0.3), lock_location=(True, True, False))
    select(*bpy.context.scene.objects)
    box("Wall", (0, 0.6, 9.2), (3, 1, 3))
    assert said(jostle.separate).strip().endswith("Not separated: Locked is locked")
    assert crossings() == [("Locked", "Wall")]
    assert_at("Locked", 0, 0, 9, within=0)
    assert_at("Twin", 1, 0.1, 0.501)
    assert_at("Lifted", 0, -9, 0.5)
    assert_at("Floor", 0, 0, -0.5, within=0)
    assert abs(heights(bpy.data.objects["Sunk"])[0]) < 1e-2


def case_a_pour_makes_linked_copies_that_cross_nothing_and_repeat():
    floor()
    brick = box("Brick", (9, 0, 0.5), (1, 0.5, 0.3), scale=(0.5, -0.5, 0.5))
    adopt(box("Stud", (9, 0, 0.64), (0.1, 0.1, 0.1)), brick)
    select(brick, ball("Ball", (9, 3, 0.5), 0.2))
    heaps = []
    for _ in range(2):
        bpy.data.batch_remove(poured())
        jostle.scatter(count=12, radius=0.4, size_variation=0.2, seed=3)
        heaps.append([corners(obj).tolist() for obj in poured()])
    assert heaps[0] == heaps[1]
    assert sorted(obj.data.name for obj in poured()) == sorted(
        [obj.data.name for obj in (brick, *brick.children, bpy.data.objects["Ball"])] * 6
    )
    assert crossings() == []
    assert 0 <= min(heights(obj)[0] for obj in poured()) < 1e-3
    assert max(heights(obj)[-1] for obj in poured()) < 1.5
    assert selected() == ["Ball", "Brick"]


def case_a_mirrored_child_of_a_prop_still_faces_outward():
    for mirror in (1, -1):
        bpy.data.batch_remove(list(bpy.data.objects))
        body = box("Body", (0, 0, 1), scale=(mirror, 1, 1))
        box("Wing", (2, 0, 0), (1, 2, 1), scale=(-1, 1, 1), parent=body)
        select(body)
        (prop,) = addon("dressing.props").Props(bpy.context).kinds
        volume = np.linalg.det(prop.mesh.points[prop.mesh.triangles]).sum() / 6
        np.testing.assert_allclose(volume, 1 + 2)


def case_a_pour_takes_collection_instances_and_says_what_is_missing():
    assert "Select the objects to pour" in refusal(jostle.scatter)
    props = bpy.context.scene.jostle.props = collection("Props")
    assert "nothing with faces" in refusal(jostle.scatter)
    kit = bpy.data.collections.new("Kit")
    box("Part", (0, 0, 2), collection=kit)
    add("Asset", None, (9, 0, 0), props, instance_type="COLLECTION", instance_collection=kit)
    assert "nothing beneath" in refusal(lambda: jostle.scatter(count=2))
    assert poured() == []
    floor()
    jostle.scatter(count=2, radius=3, upright=True)
    np.testing.assert_allclose([obj.location.z for obj in poured()], -1.5, atol=1e-3)
