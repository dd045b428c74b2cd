"""Placing under a ray, carrying, rows and swaps, through the operators as a script calls them."""

import bpy
import numpy as np
from stage import (
    add,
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
    select,
    shaped,
    shapes,
    state,
)

jostle = bpy.ops.jostle


def dressed_table():
    """A cup stands on a plate, and a lamp is two parts under an empty. The top is at a height of 1."""
    floor()
    table = box("Table", (0, 0, 0.5), (4, 2, 1))
    box("Plate", (-1, 0, 1.05), (0.6, 0.6, 0.1))
    box("Cup", (-1, 0, 1.2), (0.2, 0.2, 0.2))
    lamp = add("Lamp", None, (1, 0, 1))
    adopt(box("Foot", (1, 0, 1.1), (0.2, 0.2, 0.2), lock_location=(True,) * 3), lamp)
    adopt(box("Shade", (1, 0, 1.8), (0.6, 0.6, 0.2)), lamp)
    select(table)
    return table


def case_place_carries_stacks_and_whole_hierarchies_and_the_other_tools_do_if_asked():
    dressed_table()
    jostle.place(origin=(5, 0, 9), spin=np.pi / 2)
    for name, y, z in [("Table", 0, 0.5), ("Plate", -1, 1.05), ("Cup", -1, 1.2), ("Shade", 1, 1.8)]:
        assert_at(name, 5, y, z, within=2e-3)
    jostle.move(value=(0.1, 0, 0))
    assert_at("Cup", 5, -1, 1.2, within=2e-3)

    bpy.context.scene.jostle.carry = True
    box("Beam", (7, 0, 1.8), (1, 9, 0.2))
    assert "Moved 1.2 of 3 m: blocked by Beam" in said(lambda: jostle.move(value=(3, 0, 0)))
    assert_at("Cup", 6.2, -1, 1.2, within=2e-3)


def case_each_object_turns_its_own_load_about_its_own_origin():
    table = dressed_table()
    box("Vase", (8.3, 0, 1.1), (0.2, 0.2, 0.2))
    select(table, box("Stand", (8, 0, 0.5)))
    bpy.context.scene.jostle.carry = True
    bpy.context.scene.tool_settings.transform_pivot_point = "INDIVIDUAL_ORIGINS"
    jostle.rotate(value=np.pi / 2)
    assert_at("Cup", 0, -1, 1.2, within=2e-3)
    assert_at("Vase", 8, 0.3, 1.1, within=2e-3)


def case_what_is_locked_or_ignored_is_never_carried():
    dressed_table()
    settings = bpy.context.scene.jostle
    settings.carry, settings.ignore = True, collection("Ignored")
    box("Ignored", (0, 0, 1.1), (0.2, 0.2, 0.2), collection=settings.ignore)
    box("Unselectable", (0, 0.5, 1.1), (0.2, 0.2, 0.2), hide_select=True)
    bpy.data.objects["Lamp"].lock_location[2] = True
    before = state()
    jostle.move(value=(0, 0.2, 0))
    assert [name for name in names() if state()[name] != before[name]] == ["Cup", "Plate", "Table"]


def case_a_set_under_one_parent_and_instances_are_carried_prop_by_prop():
    dressed_table()
    jars = bpy.data.collections.new("Jars")
    for x in (-0.2, 0.2):
        box("Jar", (x, 0, 0.1), (0.2, 0.2, 0.2), collection=jars)
    add("Jars", None, (0, 0.6, 1), instance_type="COLLECTION", instance_collection=jars)
    roots, kitchen = [obj for obj in bpy.context.scene.objects if not obj.parent], add("Kitchen")
    for obj in roots:
        adopt(obj, kitchen)
    jostle.place(origin=(5, 0, 9))
    for name, *place in [("Jars", 5, 0.6, 1), ("Lamp", 6, 0, 1), ("Floor", 0, 0, -0.5)]:
        assert_at(name, *place, within=2e-3)


def case_select_resting_on_selects_what_would_be_carried():
    table = dressed_table()
    assert "3 props rest" in said(jostle.select_resting_on)
    assert names(bpy.context.selected_objects) == ["Cup", "Foot", "Lamp", "Plate", "Shade", "Table"]
    select(bpy.data.objects["Plate"])
    jostle.select_resting_on(extend=False)
    assert names(bpy.context.selected_objects) == ["Cup"]
    select(table)
    assert "no length" in refusal(lambda: jostle.place(direction=(0, 0, 0)))


def case_a_stack_nests_and_a_row_ends_with_its_shelf():
    floor()
    select(shaped("Bowl", shapes().bowl(16), (0, 5, 0)))
    jostle.repeat(count=3, way="STACK")
    rises = np.diff([position(name)[2] for name in ("Bowl", "Bowl.001", "Bowl.002", "Bowl.003")])
    assert 0 < rises[0] < bpy.context.object.dimensions.z / 2
    np.testing.assert_allclose(rises, rises[0], atol=1e-3)

    box("Shelf", (0, 0, 2), (3, 1, 0.2))
    jar = box("Jar", (-1, 0, 2.3), (0.4, 0.4, 0.4))
    adopt(box("Lid", (-1, 0, 2.56), (0.3, 0.3, 0.1)), jar)
    select(jar)
    assert "Made 3 of 9" in said(lambda: jostle.repeat(count=9, way="X", gap=0.3))
    assert_at("Lid.003", 1.1, 0, 2.56)
    assert bpy.data.objects["Jar.003"].data == jar.data
    before = state()
    assert "no room" in refusal(lambda: jostle.repeat(way="X", gap=0.3))
    assert state() == before

    select(box("Fork", (0, -5, 0.05), (0.1, 1, 0.1)), box("Spoon", (0.9, -5, 0.05), (0.1, 1, 0.1)))
    jostle.repeat(count=2, way="-X", gap=1)
    assert names(bpy.context.selected_objects) == ["Fork.002", "Spoon.002"]
    assert_at("Spoon.002", -3.1, -5, 0.05)
    assert crossings(1e-4) == []


def case_a_swap_seats_each_new_prop_and_what_stood_on_the_old_one():
    table = dressed_table()
    table.rotation_euler.z, table.scale.x = np.pi, -1
    box("Low Table", (10, 0, 0.5), (4, 2, 1))
    for name, place, size in [("Roof", (10, 0, 1.6), (18, 40, 1)), ("Tall", (-9, 9, 9), (4, 2, 1.5))]:
        box(name, place, size)
    bpy.data.objects["Roof"].location.x += 3
    bpy.data.objects["Tall"].hide_viewport = True
    select(table, bpy.data.objects["Low Table"])
    assert 'No room for "Tall" in place of Low Table' in said(lambda: jostle.swap(asset="Tall"))
    (new,) = (obj for obj in bpy.context.selected_objects if obj.name != "Low Table")
    assert (new.data, "Table" in names(), len(names())) == (bpy.data.objects["Tall"].data, False, 10)
    assert_at(new.name, 0, 0, 0.75)
    np.testing.assert_allclose(new.matrix_world.to_3x3(), np.diag([-1, -1, 1]), atol=1e-6)
    assert_at("Cup", -1, 0, 1.7, within=2e-3)
    assert_at("Shade", 1, 0, 2.3, within=2e-3)


def case_with_no_asset_chosen_the_active_object_replaces_the_others():
    floor()
    select(box("Cube", (0, 0, 0.5)))
    assert "Choose a Swap For object" in refusal(jostle.swap)
    assert 'no object called "Ball"' in refusal(lambda: jostle.swap(asset="Ball"))
    assert '"Nothing" has no faces' in refusal(lambda: jostle.swap(asset=add("Nothing").name))
    bpy.data.objects["Cube"].constraints.new("LIMIT_LOCATION")
    select(box("Big", (5, 0, 1), (2, 2, 2)), bpy.data.objects["Cube"])
    before = state()
    assert "Limit Location" in refusal(jostle.swap)
    assert state() == before
    bpy.data.objects["Cube"].constraints.clear()
    jostle.swap()
    assert names() == ["Big", "Big.001", "Floor", "Nothing"]
    assert_at("Big.001", 0, 0, 1)
