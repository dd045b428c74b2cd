"""The Fixed collection, and what Drop, Settle and Separate say of the objects that they leave."""

import contextlib
import io
from unittest import mock

import bpy
import numpy as np
from stage import (
    add,
    addon,
    adopt,
    assert_at,
    box,
    collection,
    corners,
    floor,
    names,
    refusal,
    said,
    scratch,
    select,
    state,
)

jostle = bpy.ops.jostle


def fix(*objects):
    select(*objects)
    jostle.fix()


def case_no_command_moves_or_removes_what_is_fixed_and_each_says_why():
    floor()
    fixed = bpy.context.scene.jostle.fixed = collection("Architecture")
    fixed.children.link(inner := bpy.data.collections.new("Fittings"))
    cabinet = box("Cabinet", (0, 0, 3), collection=inner)
    adopt(door := box("Door", (0, -0.55, 3), (1, 0.1, 1)), cabinet)
    adopt(cabinet, root := add("Root"))
    box("Asset", (9, 0, 0.5))
    commands = [
        *(jostle.drop, jostle.settle, jostle.separate),
        lambda: jostle.move(value=(1, 0, 0)),
        lambda: jostle.rotate(value=1),
        lambda: jostle.scale(value=(2, 2, 2)),
        lambda: jostle.place(origin=(5, 5, 9)),
        lambda: jostle.swap(asset="Asset"),
    ]
    for obj, words in ((cabinet, "is in"), (door, "has a parent in"), (root, "has a child in")):
        select(obj)
        before = state()
        for command in commands:
            assert f"{words} the Fixed collection" in refusal(command)
            assert state() == before


def case_the_rest_of_a_selection_drops_onto_what_is_fixed():
    root = add("Set")
    ground, shelf, jar = floor(), box("Shelf", (0, 0, 2)), box("Jar", (0, 0, 5))
    for obj in (ground, shelf, jar):
        adopt(obj, root)
    fix(ground, shelf)
    select(root, ground, shelf, jar)
    assert "each of Floor, Shelf is in the Fixed collection" in said(jostle.drop)
    assert_at("Shelf", 0, 0, 2, within=0)
    assert_at("Jar", 0, 0, 3)


def case_what_is_fixed_is_neither_pushed_nor_carried_but_may_be_copied():
    floor()
    settings = bpy.context.scene.jostle
    settings.push, settings.carry, settings.settle_on_release = collection("Loose"), True, True
    table, vase = box("Table", (0, 0, 0.5)), box("Vase", (0, 0, 1.1), (0.2, 0.2, 0.2))
    fix(vase, post := box("Post", (2, 0, 0.5), collection=settings.push))
    select(table)
    jostle.move(value=(3, 0, 0))
    assert_at("Table", 1, 0, 0.5)
    assert_at("Post", 2, 0, 0.5, within=0)
    assert_at("Vase", 0, 0, 1.1, within=1e-7)
    select(post)
    jostle.repeat(count=1, way="Y")
    assert_at("Post.001", 2, 1, 0.5)
    assert names(settings.fixed.objects) == ["Post", "Vase"]


def case_fixing_changes_neither_what_shows_nor_what_a_deletion_leaves():
    walls = collection("Walls")
    wall, gone = box("Wall", collection=walls), box("Gone", (3, 0, 0))
    fix(wall, gone)
    walls.hide_viewport = True
    bpy.context.view_layer.update()
    assert not wall.visible_get()
    bpy.ops.object.delete()
    bpy.ops.wm.save_as_mainfile(filepath=scratch("fixed.blend"))
    bpy.ops.wm.open_mainfile(filepath=scratch("fixed.blend"))
    assert names(bpy.context.scene.jostle.fixed.objects) == names(bpy.data.objects) == ["Wall"]


def case_freeing_keeps_an_object_in_the_scene_and_names_what_stays_fixed():
    fixed = bpy.context.scene.jostle.fixed = collection("Architecture")
    fixed.children.link(inner := bpy.data.collections.new("Fittings"))
    wall, tap = box("Wall", collection=fixed), box("Tap", (3, 0, 0), collection=inner)
    box("Cup", (6, 0, 0))
    jostle.select_fixed()
    assert names(bpy.context.selected_objects) == ["Tap", "Wall"]
    assert "Tap is in a collection inside the Fixed one" in said(jostle.unfix)
    assert (wall.users_collection, tap.users_collection) == ((bpy.context.scene.collection,), (inner,))


def case_drop_and_settle_bed_but_settle_on_release_does_not():
    floor()
    settings = bpy.context.scene.jostle
    settings.bed, settings.settle_on_release = 0.1, True
    commands = (jostle.drop, jostle.settle, lambda: jostle.drop(bed=0), lambda: jostle.move(value=(0, 1, 0)))
    for k, (command, depth) in enumerate(zip(commands, (0.1, 0.1, 0, 0), strict=True)):
        select(rock := box("Rock", (3 * k, 0, 2)))
        command()
        np.testing.assert_allclose(corners(rock)[:, 2].min(), -depth * np.sqrt(3), atol=2e-3)


def case_each_object_that_is_left_has_its_own_reason():
    floor()
    box("Lost", (50, 0, 3))
    box("Locked", (0, 0, 3), lock_location=(True,) * 3)
    add("Hollow", location=(3, 0, 3))
    box("Led", (6, 0, 3)).constraints.new("LIMIT_SCALE").name = "Leash"
    for command in (jostle.drop, jostle.settle):
        free = box("Free", (9, 0, 3))
        select(*(obj for obj in bpy.context.scene.objects if obj.name != "Floor"))
        assert said(command).strip().partition(": Not ")[2].partition(": ")[2].split("; ") == [
            "Hollow has no faces",
            'Led is placed by its constraint "Leash"',
            "Locked is locked",
            "Lost has nothing beneath it",
        ]
        assert_at("Free", 9, 0, 0.5)
        bpy.data.objects.remove(free)


def case_a_sunk_table_comes_out_with_its_pot_unless_that_is_fixed():
    floor()
    for x, command in ((0, jostle.separate), (4, jostle.settle)):
        pot = box("Pot", (x, 0, 1.1), (0.4, 0.4, 0.4))
        select(table := box("Table", (x, 0, 0.4), (2, 2, 1)))
        assert said(command) == ""
        assert_at(table.name, x, 0, 0.5, within=2e-3)
        assert_at(pot.name, x, 0, 1.2, within=2e-3)
    fix(box("Vase", (8, 0, 1.1), (0.4, 0.4, 0.4)))
    select(box("Desk", (8, 0, 0.4), (2, 2, 1)))
    assert "Not separated: Desk " in said(jostle.separate)
    assert_at("Desk", 8, 0, 0.4, within=1e-7)


def case_a_heap_that_runs_out_of_steps_says_so_with_no_python_warning():
    """A heap that really runs out would take minutes, so the engine's answer is changed on its way back."""
    floor()
    select(box("Restless", (0, 0, 3)))
    engine = addon("jostle._engine")
    settle = engine.settle_with_locks

    def run_out(*arguments):
        return mock.Mock(done=settle(*arguments).done, reasons={0: engine.Reason.OUT_OF_STEPS})

    console = io.StringIO()
    with mock.patch.object(engine, "settle_with_locks", run_out), contextlib.redirect_stderr(console):
        report = said(jostle.settle)
    assert report.strip().endswith("Settle again: Restless was still moving when the steps ran out")
    assert console.getvalue() == ""
    assert_at("Restless", 0, 0, 0.5)


def case_of_two_twins_smaller_only_selects_the_copy():
    floor()
    for name, copy_name, x in (("Table", "Table.001", 0), ("Stool.9", "Stool.10", 3)):
        original = box(name, (x, 0, 0.5))
        add(copy_name, original.data, original.location)
    jostle.select_overlapping(smaller_only=True)
    assert names(bpy.context.selected_objects) == ["Stool.10", "Table.001"]


def case_smaller_only_measures_instances_and_spares_what_is_fixed():
    kit = bpy.data.collections.new("Kit")
    box("Part", size=(3, 3, 3), collection=kit)
    add("Shed", instance_type="COLLECTION", instance_collection=kit)
    box("Crate", (1.5, 0, 0))
    box("Beam", (9, 0, 0), (4, 1, 1))
    fix(box("Bracket", (9, 0, 0.5), (0.3, 0.3, 0.3)))
    jostle.select_overlapping(smaller_only=True)
    assert names(bpy.context.selected_objects) == ["Beam", "Crate"]
