"""Placing, through the operators as a script calls them."""

import dataclasses
from pathlib import Path
from unittest import mock

import addon_utils
import bpy
import numpy as np
from stage import (
    add,
    addon,
    addon_name,
    adopt,
    assert_at,
    box,
    clear,
    collection,
    floor,
    position,
    refusal,
    said,
    scratch,
    select,
)

jostle = bpy.ops.jostle


def case_a_child_of_a_turned_unevenly_scaled_parent_moves_as_if_it_had_none():
    floor()
    parent, child = (
        add("Parent", None, (3, 1, 2), rotation_euler=(0.3, 0.5, 1), scale=(1, 2, 3)),
        box("Child", (0, 0, 4)),
    )
    adopt(child, parent)
    select(child)
    jostle.move(value=(2, 1, -9))
    assert_at("Child", 2, 1, 0.5)
    assert_at("Parent", 3, 1, 2, within=0)
    assert (child.rotation_euler[:], child.scale[:]) == ((0, 0, 0), (1, 1, 1))


def case_a_drop_lands_the_shape_and_its_children_and_skips_the_empty():
    floor()
    cube = box("Cube", (0, 0, 5))
    for vertex in cube.data.vertices:
        vertex.co.z += 10
    adopt(box("Child", (0.2, 0, 15.3)), cube)
    adopt(add("Lamp", bpy.data.lights.new("Lamp", "POINT"), (0, 0, 9)), cube)
    select(cube, add("Hollow", bpy.data.meshes.new("Hollow"), (5, 0, 3)))
    assert said(jostle.drop).strip().endswith("Not dropped: Hollow has no faces")
    assert_at("Cube", 0, 0, -9.5)
    assert_at("Child", 0.2, 0, 0.8)
    assert_at("Lamp", 0, 0, -5.5)
    assert_at("Hollow", 5, 0, 3, within=0)


def case_a_far_drop_is_clear_after_rounding():
    floor(100000.3)
    select(box("Cube", (0, 0, 100004), (1, 1, 0.77)))
    jostle.drop()
    assert 0 < position("Cube")[2] - 0.385 - (position("Floor")[2] + 0.5) < 0.05


def lands_at(height, x=0.0):
    cube = bpy.data.objects.get("Cube") or box("Cube")
    cube.location = x, 0, 20
    select(cube)
    jostle.drop()
    assert_at("Cube", x, 0, height + 0.5)


def case_collection_and_node_instances_are_obstacles_and_move_whole():
    floor()
    shelves = bpy.data.collections.new("Shelves")
    shelf = box("Shelf", (0, 0, 1), collection=shelves)
    instance = add("Instance", None, (0, 0, 2), instance_type="COLLECTION", instance_collection=shelves)
    lands_at(3.5)
    select(instance)
    jostle.drop()
    assert_at("Instance", 0, 0, -0.5)

    tree = addon("instancing").instancing_tree("Scatter", shelves, "FLOAT")
    tree.links.remove(next(link for link in tree.links if link.to_socket.name == "Scale"))
    box("Points", (6, 0, 3)).modifiers.new("Scatter", "NODES").node_group = tree
    lands_at(5, x=6)
    shelf.data.vertices[1].co.z = shelf.data.vertices[5].co.z = 1.5
    shelf.data.update()
    lands_at(6, x=6)


def case_modifiers_count_as_they_are_now():
    array = box("Shelf").modifiers.new("Array", "ARRAY")
    array.relative_offset_displace = 0, 0, 1
    for count in (3, 2):
        array.count = count
        lands_at(count - 0.5)


def case_curves_and_text_collide():
    floor()
    text = add("Text", bpy.data.curves.new("Text", "FONT"), (-0.3, -0.3, 2))
    text.data.body, text.data.extrude = "H", 0.25
    lands_at(2.25)
    text.data.extrude = 0.5
    lands_at(2.5)
    bpy.ops.curve.primitive_bezier_circle_add(radius=0.3, location=(5, 0, 3))
    bpy.context.active_object.data.bevel_depth = 0.1
    lands_at(3.1, x=5)


def case_a_background_scene_collides():
    backdrop = bpy.context.scene.background_set = bpy.data.scenes.new("Set")
    try:
        box("Stage", (0, 0, 2), collection=backdrop.collection)
        lands_at(2.5)
    finally:
        bpy.data.scenes.remove(backdrop)


def case_a_damaged_object_elsewhere_stops_nothing():
    floor()
    box("Damaged", (9, 9, 9)).data.vertices[0].co.x = float("nan")
    box("Lost", (float("nan"), 9, 9))
    lands_at(0)


def case_hidden_and_ignored_objects_are_no_obstacle():
    floor()
    ignored = bpy.context.scene.jostle.ignore = collection("Ignored")
    box("Ignored", (0, 0, 2), collection=ignored)
    box("Hidden", (0, 0, 4)).hide_set(True)
    box("Disabled", (0, 0, 6), hide_viewport=True)
    box("Cutter", (0, 0, 8), display_type="WIRE")
    lands_at(0)


def case_triangles_are_pulled_only_when_near_and_only_once():
    meshes, pulled = addon("meshes"), []
    read, meshes._read = meshes._read, lambda geometry, old: pulled.append(geometry) or read(geometry, old)
    try:
        floor()
        box("Far", (9, 9, 9))
        lands_at(0)
        lands_at(0, x=1)
    finally:
        meshes._read = read
    assert len(pulled) == 2


def case_locks_hold():
    box("Ramp", (3, 0, 0), (2, 2, 2), rotation_euler=(0, np.pi / 4, 0))
    cube = box(
        "Cube",
        (0, 0, 0.7),
        lock_location=(False, False, True),
        lock_rotation=(True, True, False),
        lock_scale=(True, False, False),
    )
    select(cube)
    jostle.move(value=(9, 0, 1))
    assert_at("Cube", 3 - 2**0.5 + 0.2 - 0.5, 0, 0.7)
    jostle.rotate(value=0.3, axis=(1, 0, 1))
    jostle.scale(value=(0.5, 0.5, 0.5))
    assert cube.location.z == np.float32(0.7)
    np.testing.assert_allclose([cube.rotation_euler, cube.scale], [(0, 0, 0.3), (1, 0.5, 0.5)], atol=1e-6)


def case_every_rotation_mode_turns_and_keeps_its_mirror_and_deltas():
    for mode in ("XYZ", "ZXY", "QUATERNION", "AXIS_ANGLE"):
        cube = box(
            mode,
            rotation_euler=(0.3, 0.2, 0.1),
            scale=(-1, 2, 1),
            delta_location=(1, 0, 0),
            delta_rotation_euler=(0, 0.4, 0),
        )
        cube.rotation_mode = mode
        select(cube)
        before = np.array(cube.matrix_world)
        jostle.rotate(value=np.pi / 2)
        position(mode)
        np.testing.assert_allclose(
            np.array(cube.matrix_world)[:3, :3], [-before[1, :3], before[0, :3], before[2, :3]], atol=1e-5
        )
        assert cube.scale[:] == (-1, 2, 1)
        bpy.data.objects.remove(cube)


def case_pivot_settings_are_honoured():
    select(box("A", (2, 0, 0)), box("B", (6, 0, 0)))
    for mode, a, b in [
        ("INDIVIDUAL_ORIGINS", 2, 6),
        ("MEDIAN_POINT", 6, 2),
        ("ACTIVE_ELEMENT", 6, 10),
        ("CURSOR", -6, -10),
    ]:
        bpy.context.scene.tool_settings.transform_pivot_point = mode
        jostle.rotate(value=np.pi)
        assert_at("A", a, 0, 0)
        assert_at("B", b, 0, 0)


def case_shear_and_constraints_are_refused_with_a_reason():
    select(box("A"), box("B", (3, 0, 0), rotation_euler=(0, 0, 0.5)))
    assert 'shear "B"' in refusal(lambda: jostle.scale(value=(2, 1, 1)))
    assert bpy.data.objects["A"].scale[:] == (1, 1, 1)
    bpy.data.objects["A"].constraints.new("LIMIT_LOCATION")
    assert "Limit Location" in refusal(lambda: jostle.move(value=(1, 0, 0)))


def case_auto_key_keys_what_changed_and_nothing_else_is_touched():
    floor()
    bpy.context.scene.tool_settings.use_keyframe_insert_auto = True
    bpy.context.preferences.edit.use_keyframe_insert_available = False
    select(box("Cube", (0, 0, 3)))
    before = [len(kind) for kind in (bpy.data.objects, bpy.data.meshes, bpy.data.collections)]
    jostle.drop()
    assert {curve.data_path for curve in addon("common").fcurves(bpy.data.objects["Cube"])} == {"location"}
    assert before == [len(kind) for kind in (bpy.data.objects, bpy.data.meshes, bpy.data.collections)]


def case_only_free_neighbours_are_pushed_and_their_children_follow():
    loose = bpy.context.scene.jostle.push = collection("Loose")
    cube, near = box("Cube", collection=loose), box("Near", (2, 0, 0), collection=loose)
    adopt(box("Handle", (2, 0, 0.6), (0.2, 0.2, 0.4), collection=loose), near)
    box("Locked", (6, 0, 0), collection=loose, lock_location=(False, True, False))
    box("Led", (-2, 0, 0), collection=loose).constraints.new("LIMIT_LOCATION")
    select(cube)
    jostle.move(value=(9, 0, 0))
    for name, x, z in [("Cube", 4, 0), ("Near", 5, 0), ("Handle", 5, 0.6), ("Locked", 6, 0)]:
        assert_at(name, x, 0, z)
    jostle.move(value=(-9, 0, 0))
    assert_at("Cube", -1, 0, 0)


def case_a_blocked_gesture_says_how_far_it_got_and_what_stopped_it():
    box("floor.003", (1.18, 0, 0), (1, 9, 9))
    box("Other Wall", (-1.12, 0, 0), (1, 9, 9))
    floor(-0.5)  # it is touched, but is not in the way
    select(box("Cube"))
    assert said(lambda: jostle.move(value=(2, 0, 0))).endswith("Moved 0.18 of 2 m: blocked by floor.003\n")
    assert said(lambda: jostle.move(value=(-0.1, 0, 0))) == ""
    # A unit square between walls 1.3 apart turns until cos + sin is 1.3.
    turned = said(lambda: jostle.rotate(value=np.pi / 4))
    progress, blockers = turned.strip().split(": blocked by ")
    assert progress.endswith("Turned 21.8 of 45°")
    assert set(blockers.split(", ")) == {"floor.003", "Other Wall"}
    bpy.context.object.rotation_euler.z = 0
    assert "Scaled to 1.3 of 2: blocked by" in said(lambda: jostle.scale(value=(2, 2, 2)))

    bpy.context.scene.unit_settings.length_unit = "CENTIMETERS"
    assert "Moved 0 of 200 cm" in said(lambda: jostle.move(value=(2, 0, 0)))


def case_giving_up_is_not_called_a_contact():
    """The solver cannot be made to give up at will, so its answer is changed on the way."""
    floor()
    select(box("Cube", (0, 0, 1)))
    drag = addon("common").jostle.Drag
    move = drag.move
    with mock.patch.object(drag, "move", lambda *call: dataclasses.replace(move(*call), gave_up=True)):
        words = said(lambda: jostle.move(value=(0, 0, -2)))
    assert "Moved 0.5 of 2 m: the solver gave up" in words
    assert "Floor" not in words


def case_a_library_override_moves_only_once_it_is_editable():
    bpy.data.libraries.write(
        scratch("props.blend"), {box("Prop", collection=collection("Props")).users_collection[0]}
    )
    clear()
    with bpy.data.libraries.load(scratch("props.blend"), link=True) as (_, linked):
        linked.collections = ["Props"]
    children = bpy.context.scene.collection.children
    children.link(source := linked.collections[0])  # from 5.3 on, only what is in the scene can be overridden
    made = source.override_hierarchy_create(bpy.context.scene, bpy.context.view_layer)
    if source in children.values():
        children.unlink(source)
    select(prop := made.objects[0])
    for call in (lambda: jostle.move(value=(1, 0, 0)), jostle.drop):
        assert "override that is not editable" in refusal(call)
    assert prop.location.x == 0
    prop.override_library.is_system_override = False
    jostle.move(value=(1, 0, 0))
    assert prop.location.x == 1
    bpy.data.libraries.remove(bpy.data.libraries[0])


def case_each_tool_has_an_icon_of_its_own_and_place_comes_first():
    tools = addon("tools")._tools
    assert tools[0].bl_idname == "jostle.place_tool"
    assert len({Path(f"{tool.bl_icon}.dat").read_bytes() for tool in tools}) == len(tools)
    for tool in tools:
        bpy.app.icons.release(bpy.app.icons.new_triangles_from_file(f"{tool.bl_icon}.dat"))


def case_a_script_duplicates_and_moves_in_one_call():
    box("Wall", (3, 0, 0), (1, 9, 9))
    select(box("Cube"))
    jostle.duplicate_move(OBJECT_OT_duplicate={"linked": True}, JOSTLE_OT_move={"value": (9, 0, 0)})
    assert_at("Cube.001", 2, 0, 0)
    assert bpy.data.objects["Cube"].data.users == 2


def case_newer_tool_settings_are_refused():
    select(box("Cube"))
    bpy.context.scene.jostle.version = 2
    assert "newer Jostle" in refusal(jostle.drop)


def case_it_switches_off_cleanly_and_on_again():
    name = addon_name()
    addon_utils.disable(name, default_set=True)
    assert not hasattr(bpy.types.Object, "jostle_school")
    assert not [handler for handler in bpy.app.handlers.frame_change_pre if "jostle" in handler.__module__]
    addon_utils.enable(name, default_set=True)
    floor()
    lands_at(0)
