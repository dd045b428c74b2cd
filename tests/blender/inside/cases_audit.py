"""The audit's list, its marks and its mends, as a script calls them."""

import csv
import json
from pathlib import Path

import bpy
import numpy as np
from stage import (
    add,
    addon,
    adopt,
    assert_at,
    box,
    collection,
    crossings,
    floor,
    names,
    position,
    refusal,
    said,
    scratch,
    select,
    state,
)
from strewn import ground, paint, stones, strew_on

jostle = bpy.ops.jostle


def audit():
    return bpy.context.scene.jostle_audit


def listed():
    return [(row.object.name, row.kind + " (meant)" * row.meant) for row in audit().rows]


def row_of(name):
    return [row.object.name for row in audit().rows].index(name)


def note_of(name):
    return audit().rows[row_of(name)].note


def double(obj, **properties):
    copy = obj.copy()
    bpy.context.scene.collection.objects.link(copy)
    for name, value in properties.items():
        setattr(copy, name, value)
    return copy


def one_of_each():
    floor()
    double(box("Table", (0, 0, 0.5)))
    box("Block", (4, 0, 1), (2, 2, 2))
    box("Buried", (4.5, 0, 1), (0.2, 0.2, 0.2))
    box("Sunk", (-3, 0, 0.4))
    box("Floater", (-6, 0, 0.75))


ONE_OF_EACH = [("Table.001", "twin"), ("Buried", "inside"), ("Sunk", "crossing"), ("Floater", "floating")]


def case_the_list_names_each_fault_and_mend_all_leaves_the_sound_alone():
    one_of_each()
    before = state()
    assert "4 faults in 7 props" in said(jostle.audit)
    assert (listed(), state()) == (ONE_OF_EACH, before)
    assert [row.other.name for row in audit().rows] == ["Table", "Block", "Floor", "Floor"]
    np.testing.assert_allclose([row.amount for row in audit().rows][2:], [0.1, 0.25], atol=2e-3)
    assert "Repaired 4, leaving no faults" in said(jostle.mend_all)
    assert (listed(), crossings(shrink=1e-3), "Table.001" in bpy.data.objects) == ([], [], False)
    assert_at("Sunk", -3, 0, 0.5)
    assert_at("Floater", -6, 0, 0.5)
    assert np.abs(position("Buried") - (4, 0, 1)).max() > 1.09
    assert all(state()[name] == before[name] for name in ("Floor", "Table", "Block"))


def case_tolerance_and_bedding_excuse_what_is_within_them():
    floor()
    box("Slight", (0, 0, 0.49))
    box("Bedded", (3, 0, 0.35))
    for tolerance, bed, expected in ((0, 0, ["Bedded", "Slight"]), (0.02, 0, ["Bedded"]), (0, 0.1, [])):
        audit().tolerance, audit().bed = tolerance, bed
        jostle.audit()
        assert [name for name, _ in listed()] == expected


def case_a_row_selects_its_whole_prop_and_mend_moves_only_that():
    one_of_each()
    adopt(box("Knob", (-6, 0, 1.3), (0.2, 0.2, 0.2)), bpy.data.objects["Floater"])
    jostle.audit()
    assert "Click a fault" in refusal(jostle.mend)
    assert "no row 9" in refusal(lambda: jostle.mend(index=9))
    audit().index = row_of("Floater")
    assert names(bpy.context.selected_objects) == ["Floater", "Knob"]
    jostle.mend()
    assert_at("Knob", -6, 0, 1.05)
    assert listed() == ONE_OF_EACH[:3]


def case_a_mend_uses_the_set_as_it_is_now_and_only_for_what_was_listed():
    one_of_each()
    jostle.audit()
    objects = bpy.data.objects
    objects["Floater"].location = -6, 5, 2
    objects["Sunk"].name = "Renamed"
    objects["Block"].location = 9, 9, 3
    objects.remove(objects["Table"])
    assert "2 rows no longer held" in said(jostle.mend_all)
    assert_at("Floater", -6, 5, 0.5)
    assert_at("Renamed", -3, 0, 0.5)
    assert_at("Table.001", 0, 0, 0.5, within=0)
    assert listed() == [("Block", "floating"), ("Buried", "floating")]


def case_the_list_follows_edits_by_hand_or_says_that_it_is_out_of_date():
    one_of_each()
    jostle.audit()
    check, latest = addon("auditing.watching").check, addon("auditing.listing").latest
    audit().seconds = 60
    check(bpy.context)
    assert not latest.is_stale
    select(bpy.data.objects["Sunk"])
    bpy.ops.object.delete()
    bpy.data.objects["Floater"].location.z = 0.5
    check(bpy.context)
    assert latest.is_stale
    assert listed() == [one for one in ONE_OF_EACH if one[0] != "Sunk"]
    audit().seconds = 0
    check(bpy.context)
    assert (listed(), latest.is_stale) == (ONE_OF_EACH[:2], False)


def case_a_mark_survives_renaming_and_saving_but_is_not_copied():
    floor()
    box("Lamp", (0, 0, 4))
    box("Bulb", (0, 0, 3.4), (0.2, 0.2, 0.2))
    jostle.audit()
    jostle.mark_meant(index=row_of("Lamp"))
    assert listed() == [("Lamp", "floating (meant)")]
    assert "unmark it first" in refusal(lambda: jostle.mend(index=0))
    bpy.data.objects["Lamp"].name = "Pendant"
    bpy.ops.wm.save_as_mainfile(filepath=scratch("audit.blend"))
    bpy.ops.wm.open_mainfile(filepath=scratch("audit.blend"))
    assert listed() == [("Pendant", "floating (meant)")]
    double(bpy.data.objects["Pendant"])
    double(bpy.data.objects["Pendant"], location=(5, 0, 5))
    jostle.audit()
    assert listed() == [("Pendant.001", "twin"), ("Pendant.002", "floating"), ("Pendant", "floating (meant)")]
    jostle.mend_all()
    assert_at("Pendant", 0, 0, 4, within=0)
    jostle.unmark_meant(index=0)
    assert sorted(listed()) == [("Bulb", "floating"), ("Pendant", "floating")]


def case_a_meant_crossing_excuses_only_that_pair_and_dies_with_its_object():
    floor()
    box("Wall", (0, 0, 2), (1, 4, 4))
    box("Pillar", (5, 0, 2), (1, 4, 4))
    nail = box("Nail", (0.5, 0, 2), (0.4, 0.1, 0.1))
    jostle.audit()
    jostle.mark_meant(index=0)
    assert listed() == [("Nail", "crossing (meant)")]
    nail.location.x += 5
    jostle.audit()
    assert listed() == [("Nail", "crossing")]
    select(nail)
    bpy.ops.object.delete()
    bpy.ops.wm.save_as_mainfile(filepath=scratch("audit.blend"))
    bpy.ops.wm.open_mainfile(filepath=scratch("audit.blend"))
    assert (names(bpy.data.objects), len(audit().marks)) == (["Floor", "Pillar", "Wall"], 0)


def case_an_audit_from_a_newer_version_is_refused_and_kept():
    one_of_each()
    jostle.audit()
    audit().version = 2
    for command in (jostle.audit, jostle.mend_all, jostle.clear_audit):
        assert "newer Jostle" in refusal(command)
    assert listed() == ONE_OF_EACH


def chair(name, x, z):
    """Its parts cross one another, and its legs are apart under an empty of their own."""
    root, legs = add(name), add(f"{name} Legs")
    adopt(legs, root)
    adopt(box(f"{name} Seat", (x, 0, z + 1), (1, 1, 0.2)), root)
    for side in (-0.4, 0.4):
        adopt(box(f"{name} Leg", (x + side, 0, z + 0.5), (0.1, 1, 1)), legs)
    return root


def case_an_imported_set_is_audited_prop_by_prop():
    root, things = add("Set", scale=(0.01,) * 3, rotation_euler=(np.pi / 2, 0, 0)), add("Things")
    kit = bpy.data.collections.new("Kit")
    for x in (0, 0.4):
        box("Part", (x, x, x), collection=kit)
    asset = add("Asset", None, (8, 0, 1), instance_type="COLLECTION", instance_collection=kit)
    for prop in (chair("Sound", 0, 0), chair("Hovering", 4, 0.3), asset):
        adopt(prop, things)
    for obj in (floor(), things):
        adopt(obj, root)
    assert "2 faults in 4 props" in said(jostle.audit)
    assert listed() == [("Asset", "floating"), ("Hovering", "floating")]
    jostle.mend_all()
    assert_at("Asset", 8, 0, 0.5)
    assert_at("Hovering Seat", 4, 0, 1)
    bpy.data.objects["Sound"].jostle_audit_as = "GROUP"
    jostle.audit()
    assert {kind for _, kind in listed()} == {"crossing"}


def case_what_is_fixed_is_never_named_and_holds_things_up_even_when_hidden():
    ground, wall = floor(), box("Wall", (0, 0, 1.9), (4, 1, 4))
    box("Cabinet", (0, 1, 3))
    select(ground, wall)
    jostle.fix()
    wall.hide_set(True)
    assert "No faults in 3 props" in said(jostle.audit)


def case_a_sky_box_is_not_taken_for_the_ground():
    floor()
    box("Sky", (0, 0, 0), (900, 900, 900))
    box("Floater", (0, 0, 0.75))
    jostle.audit()
    assert listed() == [("Floater", "floating")]


def case_what_cannot_be_mended_is_named_and_says_why():
    floor()
    box("Lost", (50, 0, 3))
    box("Locked", (0, 0, 3), lock_location=(False, False, True))
    box("Led", (3, 0, 3)).constraints.new("LIMIT_SCALE").name = "Leash"
    box("Keyed", (6, 0, 3)).keyframe_insert("location")
    bpy.data.libraries.write(scratch("library.blend"), {source := box("Linked", (9, 0, 3))})
    bpy.data.objects.remove(source)
    with bpy.data.libraries.load(scratch("library.blend"), link=True) as (_, loaded):
        loaded.objects = ["Linked"]
    bpy.context.scene.collection.objects.link(loaded.objects[0])
    jostle.audit()
    before, report = state(), said(jostle.mend_all)
    jostle.audit()
    assert state() == before
    for name, words in {
        "Lost": "has nothing beneath it",
        "Locked": "has its location locked",
        "Led": 'is placed by its constraint "Leash"',
        "Keyed": "has an animated location",
        "Linked": "is linked from another file",
    }.items():
        assert f"{name} {words}" in report
        assert words in note_of(name)


def case_a_twin_hands_its_own_children_to_the_original():
    floor()
    table = box("Table", (0, 0, 0.5), (2, 2, 1), rotation_euler=(0, 0, 0.4))
    adopt(plate := box("Plate", (0.5, 0, 1.05), (0.4, 0.4, 0.1)), table)
    twin = double(table)
    double(plate, parent=twin, matrix_parent_inverse=plate.matrix_parent_inverse)
    adopt(pot := box("Pot", (-0.5, 0, 1.2), (0.4, 0.4, 0.4)), twin)
    adopt(lamp := add("Lamp", bpy.data.lights.new("Lamp", "POINT"), (0, 0, 3)), twin)
    jostle.audit()
    assert listed() == [("Table.001", "twin")]
    assert "twin's children: Lamp, Pot" in said(jostle.mend_all)
    assert (names(), listed()) == (["Floor", "Lamp", "Plate", "Pot", "Table"], [])
    assert pot.parent == lamp.parent == table
    assert_at("Pot", -0.5, 0, 1.2, within=1e-5)
    assert_at("Lamp", 0, 0, 3, within=1e-5)


def case_a_twin_that_is_a_whole_hierarchy_or_an_instance_goes_whole():
    floor()
    kit = bpy.data.collections.new("Kit")
    for x in (0, 0.4):
        box("Part", (x, x, x), collection=kit)
    asset = add("Asset", None, (8, 0, 0.5), instance_type="COLLECTION", instance_collection=kit)
    adopt(add("Light", bpy.data.lights.new("Light", "POINT"), (0, 0, 2)), root := chair("Chair", 0, 0))
    select(asset, root, *root.children_recursive)
    before = names()
    bpy.ops.object.duplicate()
    jostle.audit()
    assert listed() == [("Asset.001", "twin"), ("Chair.001", "twin")]
    assert said(jostle.mend_all).strip().endswith("Repaired 2, leaving no faults")
    assert names() == before


def case_a_twin_with_something_of_its_own_goes_only_when_asked():
    floor()
    red, aimed, plain = (
        double(box(name, (3 * k, 0, 0.5))) for k, name in enumerate(("Red", "Aimed", "Plain"))
    )
    red.data = red.data.copy()
    red.data.materials.append(bpy.data.materials.new("Lacquer"))
    add("Camera").constraints.new("TRACK_TO").target = aimed
    for obj in (plain, bpy.data.objects["Plain"]):
        obj["shot"] = [1, 2]
        obj.modifiers.new("Triangulate", "TRIANGULATE")
    jostle.audit()
    assert "Red.001 has the material Lacquer, which its original lacks" in said(jostle.mend_all)
    assert listed() == [("Aimed.001", "twin"), ("Red.001", "twin")]
    assert "its use by Camera" in note_of("Aimed.001")
    assert "Red.001 went with the material Lacquer" in said(lambda: jostle.mend(index=1))
    jostle.mend_all(remove_unlike_twins=True)
    assert names() == ["Aimed", "Camera", "Floor", "Plain", "Red"]


def instancer(name, source, points):
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata(points, [], [])
    tree = bpy.data.node_groups.new(name, "GeometryNodeTree")
    if hasattr(tree, "interface"):
        for side in ("INPUT", "OUTPUT"):
            tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    else:
        for sockets in (tree.inputs, tree.outputs):
            sockets.new("NodeSocketGeometry", "Geometry")
    kinds = (
        "NodeGroupInput",
        "GeometryNodeCollectionInfo",
        "GeometryNodeInstanceOnPoints",
        "NodeGroupOutput",
    )
    start, info, spread, end = map(tree.nodes.new, kinds)
    info.inputs["Collection"].default_value = source
    tree.links.new(start.outputs[0], spread.inputs["Points"])
    tree.links.new(info.outputs[0], spread.inputs["Instance"])
    tree.links.new(spread.outputs[0], end.inputs[0])
    add(name, mesh).modifiers.new("Instances", "NODES").node_group = tree


def case_instances_collide_and_their_faults_share_a_row_that_is_never_mended():
    floor()
    rock = bpy.data.collections.new("Rock")
    box("Body", collection=rock)
    box("Lump", (0.5, 0, 0), (0.4, 0.4, 0.4), collection=rock)
    instancer("Rocks", rock, [(0, 0, 0.5), (5, 0, 1), (10, 0, 2), (15, 0, 0.5)])
    box("Cup", (0, 0, 2), (0.2, 0.2, 0.2))
    assert "3 faults in 6 props" in said(jostle.audit)
    assert [(row.name, row.count) for row in audit().rows] == [("Rocks", 2), ("Cup", 1)]
    assert "Rocks is placed by its instancer" in said(jostle.mend_all)
    assert_at("Cup", 0, 0, 1.1)
    assert_at("Rocks", 0, 0, 0, within=0)
    jostle.mark_meant(index=0)
    jostle.export_audit(filepath=scratch("rocks.json"))
    findings = json.loads(Path(scratch("rocks.json")).read_text())["findings"]
    assert [(one["name"], one["meant"]) for one in findings] == [("Rocks[1]", True), ("Rocks[2]", True)]


def case_an_export_is_fresh_and_in_the_scenes_units():
    floor()
    jar = box("Jar, «tall»", (0, 0, 3))
    jostle.audit()
    jar.location.z = 0.75
    bpy.context.scene.unit_settings.length_unit = "CENTIMETERS"
    jostle.export_audit(filepath=scratch("report"))
    assert "Jar, «tall» floats 25 cm above Floor." in Path(scratch("report.txt")).read_text("utf-8")
    jostle.export_audit(filepath=scratch("report.csv"), format="JSON")
    (line,) = csv.DictReader(Path(scratch("report.csv")).read_text("utf-8").splitlines())
    assert (line["name"], round(float(line["amount"])), line["unit"]) == (jar.name, 25, "cm")
    assert "cannot be written" in refusal(lambda: jostle.export_audit(filepath=scratch("missing/report.csv")))


def case_a_strewn_instancer_is_audited_rock_by_rock_and_never_moves_as_one():
    stones("Stone", size=0.2)[0].hide_viewport = True
    strew_on(ground(), count=30, as_instances=True)
    bpy.context.scene.jostle.job.objects[0].location.z -= 0.1 * 0.2 * 3**0.5
    assert "30 faults in 31 props" in said(jostle.audit)
    (row,) = audit().rows
    select(row.object)
    assert "is an instancer" in refusal(jostle.separate)
    audit().bed = 0.11
    assert "No faults in 31 props" in said(jostle.audit)


def case_a_bedded_job_is_no_fault_but_other_sunk_props_are():
    stones("Stone", size=0.2)[0].hide_viewport = True
    field, settings = ground(), bpy.context.scene.jostle
    box("Chair", (0, 0, 0.45))
    strew_on(field, count=20, bed=0.15)
    select(*settings.job.objects[:5], box("Crate", (3, 3, 0.5), (0.01, 0.01, 1)))
    deep = settings.job.objects[5]
    jostle.make_instances()
    settings.job, settings.strew_bed = None, 0.1
    paint("STREW", (-3, 0))
    deep.location.z -= 0.05
    jostle.audit()
    assert sorted(listed()) == [("Chair", "crossing"), (deep.name, "crossing")]
    before = state()
    assert "Repaired 2, leaving no faults" in said(jostle.mend_all)
    assert {name for name, now in state().items() if now != before[name]} == {"Chair", deep.name}
    assert_at("Chair", 0, 0, 0.5)
    np.testing.assert_allclose(deep.location.z, 0.1 - 0.15 * 0.2 * 3**0.5, atol=2e-3)


def case_a_copy_of_a_hierarchy_is_one_prop_however_far_apart_its_parts_are():
    parts, field = stones("A", "B", "C", size=0.4), ground(side=20)
    clump = add("Clump", None, (31, 0, 0), bpy.context.scene.jostle.props, jostle_audit_as="GROUP")
    for part in parts:
        adopt(part, clump)
    parts[1].location.z = 0.5
    bpy.context.scene.jostle.props.hide_viewport = True
    for count, as_instances, total in ((5, False, 6), (1, True, 7), (2, True, 9)):
        strew_on(field, count=count, as_instances=as_instances)
        jostle.audit()
        assert (audit().props, listed()) == (total, [])


def case_a_box_displayed_as_bounds_is_no_obstacle_but_a_prop_is():
    stones("Stone", size=0.2)[0].hide_viewport = True
    box("Fog", (0, 0, 1), (7, 7, 4), display_type="BOUNDS")
    strew_on(ground(), count=40)
    assert "No faults in 41 props" in said(jostle.audit)
    box("Tree", (0, 0, 9), display_type="BOUNDS").modifiers.new("Finer", "SUBSURF")
    jostle.audit()
    assert listed() == [("Tree", "floating")]


def case_a_twin_is_kept_for_its_collection_and_for_a_child_that_looks_at_it():
    floor()
    member, parent = (double(box(name, (3 * k, 0, 0.5))) for k, name in enumerate(("Member", "Parent")))
    collection("Foreground").objects.link(member)
    add("Camera", parent=parent).constraints.new("TRACK_TO").target = parent
    jostle.audit()
    report = said(jostle.mend_all)
    assert "Member.001 has its place in the collection Foreground" in report
    assert "Parent.001 has its use by Camera" in report


def case_the_children_of_a_table_are_audited_once_it_is_set_to_separate_props():
    floor()
    adopt(box("Plate", (0, 0, 1.5), (0.4, 0.4, 0.1)), table := box("Table", (0, 0, 0.5)))
    assert "No faults" in said(jostle.audit)
    table.jostle_audit_as = "GROUP"
    jostle.audit()
    jostle.mend_all()
    assert_at("Plate", 0, 0, 1.05)
