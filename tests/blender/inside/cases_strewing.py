"""Strew, Fill, the brush's strokes and instancers, as a script calls them."""

import bpy
import numpy as np
from mathutils import Matrix
from stage import (
    add,
    addon,
    adopt,
    assert_at,
    ball,
    box,
    collection,
    floor,
    in_another_blender,
    names,
    poured,
    refusal,
    said,
    scratch,
    select,
    state,
)
from strewn import (
    assert_same,
    blocks,
    closest,
    crossing,
    ground,
    kinds,
    middles,
    paint,
    shown,
    stones,
    strew_on,
)

jostle = bpy.ops.jostle


def settings():
    return bpy.context.scene.jostle


def error_of(call):
    try:
        call()
    except ValueError as error:
        return str(error)
    raise AssertionError("it was not refused")


def case_strew_follows_its_options_and_repeats():
    hill = ground(height=lambda x, y: max(x, 0))  # level on the left, and 45° on the right
    stones("Common", "Rare")[0].jostle_weight = 3
    settings().spacing = 0.6
    props = strew_on(hill, count=60, seed=4)
    assert (settings().job.name, len(props), crossing(props)) == ("Strewn on Ground", 60, 0)
    assert 38 <= kinds(props)["Common"] <= 52
    for one in (one for one in props if abs(one.middle[0]) > 0.5):
        normal = np.array((-1, 0, 1)) / np.sqrt(2) if one.middle[0] > 0 else (0, 0, 1)
        np.testing.assert_allclose(
            [one.matrix[:3, 2] @ normal, (one.points @ normal).min()], (1, 0), atol=1e-3
        )
    assert closest([one for one in props if one.middle[0] < -0.5]) >= 0.599
    bpy.data.batch_remove(settings().job.objects)
    assert_same(strew_on(hill, count=60, seed=4), props)

    bpy.data.batch_remove(settings().job.objects)
    weights = [{"name": "Common", "weight": 0}]
    props = strew_on(hill, count=20, weights=weights, max_slope=0.3, bed=0.1, size_variation=0.3)
    sizes = np.array([np.linalg.norm(one.matrix[:3, 0]) for one in props])
    assert kinds(props) == {"Rare": 20}
    assert middles(props)[:, 0].max() < 0.1
    assert 0.7 <= sizes.min() < 0.9 < 1.1 < sizes.max() <= 1.3
    depths = [-one.points[:, 2].min() for one in props]
    np.testing.assert_allclose(np.median(depths / sizes), 0.1 * 0.3 * np.sqrt(3), atol=1e-3)
    assert all(one.matrix[2, 2] > 0.9999 for one in strew_on(hill, count=20, align_to_slope=0))


def case_a_mask_is_read_from_the_evaluated_mesh():
    field = ground()
    stones("Stone", size=0.1)
    east = [vertex.index for vertex in field.data.vertices if vertex.co.x > 1.5]
    field.vertex_groups.new(name="Other").add(range(len(field.data.vertices)), 1, "REPLACE")
    field.vertex_groups.new(name="East").add(east, 1, "REPLACE")
    paintwork = field.data.color_attributes.new("North", "BYTE_COLOR", "CORNER")
    for loop, corner in zip(field.data.loops, paintwork.data, strict=True):
        corner.color = (field.data.vertices[loop.vertex_index].co.y > 1.5, 0, 0, 1)
    field.modifiers.new("Finer", "SUBSURF").subdivision_type = "SIMPLE"
    assert middles(strew_on(field, count=40, mask="East"))[:, 0].min() > 0.99
    assert middles(strew_on(field, count=40, mask="East", invert_mask=True))[:, 0].max() < 2.01
    assert middles(strew_on(field, count=40, mask="North"))[:, 1].min() > 0.99
    assert addon("dressing.masks").mask_names(bpy.context) == ["East", "North", "Other"]
    assert 'called "West" on Ground' in refusal(lambda: jostle.strew(mask="West"))
    select(field, ground("Bare", location=(0, 20, 0)))
    assert 'no "East" on Bare' in said(lambda: jostle.strew(count=2, mask="East"))


def case_the_brush_keeps_to_the_mask():
    field = ground()
    stones("Stone", size=0.1)
    east = [vertex.index for vertex in field.data.vertices if vertex.co.x > 1.5]
    field.vertex_groups.new(name="East").add(east, 1, "REPLACE")
    settings().radius, settings().mask = 2, "East"
    paint("STREW", (0.5, 0), (0.5, 1), (1, 1))
    assert len(shown()) == 3 * settings().dab_count
    assert middles(shown())[:, 0].min() > 0.99


def case_the_brush_counts_the_props_that_it_has_no_room_to_push_to():
    stones("Stone", size=0.1)
    strew_on(ground(), count=3)
    settings().radius = 30
    stroke = addon("dressing.stroke").begin(bpy.context, "PUSH")
    stroke.dab(bpy.context, stroke.aim(np.array([0.1, 0, 9]), np.array([0, 0, -1.0])))
    assert stroke.words == "Pushed 0 props aside, and found no room for 3"
    stroke.take_back()


def case_strew_says_what_is_wrong_and_changes_nothing():
    select(field := ground())
    assert "Select some props as well" in refusal(jostle.strew)
    (stone,) = stones("Stone", size=2)
    before = blocks()
    assert "weight of 0" in refusal(lambda: jostle.strew(weights=[{"name": "Stone", "weight": 0}]))
    assert '"Stoen"' in refusal(lambda: jostle.strew(weights=[{"name": "Stoen", "weight": 2}]))
    assert "tick As Instances" in refusal(lambda: jostle.strew(count=200_000))
    select(stone)
    assert "Select the surfaces" in refusal(jostle.strew)
    assert blocks() == before
    settings().props = None
    select(stone, field)
    assert "There is no room for" in said(lambda: jostle.strew(count=100))
    assert set(kinds(shown())) == {"Stone"}
    floor(-1)
    paint("POUR", *[(10, 10)] * 6)  # with the ground still selected
    assert set(kinds(shown())) == {"Stone"}


def case_hidden_sources_are_strewn_and_poured_and_their_copies_show():
    field = ground()
    plain, disabled, parent, nested = stones("Plain", "Disabled", "Parent", "Nested")
    for source, count in ((disabled, 2), (nested, 3)):
        source.modifiers.new("Taller", "ARRAY").relative_offset_displace = 0, 0, -1
        source.modifiers[0].count = count
    child = box("Child", (0, 0, -0.5), (0.1, 0.1, 0.7), parent=parent, collection=settings().props)
    cage = box("Cage", size=(9, 9, 9), parent=plain, collection=settings().props)
    kit = bpy.data.collections.new("Kit")
    kit.objects.link(nested)
    settings().props.objects.unlink(nested)
    nested.location = 0, 0, 0
    asset = add(
        "Asset", None, (40, 0, 0), settings().props, instance_type="COLLECTION", instance_collection=kit
    )
    for obj in (disabled, parent, child, cage, asset):
        obj.hide_viewport = obj.hide_render = True
    bpy.context.view_layer.layer_collection.children["Stones"].exclude = True
    for as_instances in (False, True):
        props = strew_on(field, count=16, as_instances=as_instances, spacing=1)
        assert set(kinds(props)) == {"Plain", "Disabled", "Parent", "Child", "Nested"}
        assert all(abs(one.points[:, 2].min()) < 1e-3 for one in props if one.name != "Parent")
    bpy.context.scene.cursor.location = 0, 0, 3
    jostle.scatter(count=4, radius=2)
    assert len(poured()) == 6
    assert [obj.data.name[:4] for obj in poured() if obj.hide_render or not obj.visible_get()] == ["Cage"]
    assert (disabled.hide_viewport, disabled.hide_render, len(bpy.data.scenes)) == (True, True, 1)


def open_crate(name, at=0):
    crate = box(name, (0, 0, 0.05), (1.2, 1.2, 0.1))
    for x, y in ((1, 0), (-1, 0), (0, 1), (0, -1)):
        adopt(box("Side", (0.55 * x, 0.55 * y, 0.4), (1.2 - 1.1 * abs(x), 1.2 - 1.1 * abs(y), 0.6)), crate)
    crate.location.x = at
    return crate


def case_fill_fills_each_container_and_pours_none_into_another():
    floor()
    (stone,) = stones("Stone", size=0.35)
    crates = [open_crate("Large", -3), open_crate("Small", 3)]
    crates[0].scale, crates[0].location.z = (1.2,) * 3, 0.06
    for props, extra, words in (
        (settings().props, box("Block", (0, 5, 0.2), (0.4,) * 3), "Block was not filled"),
        (None, stone, "(copies of Stone)"),
    ):
        settings().props = props
        select(*crates, extra)
        report, heaps = said(jostle.fill), shown()
        assert "Filled Large, Small with" in report
        assert words in report
        assert set(kinds(heaps)) == {"Stone"}
        assert set((middles(heaps)[:, 0] / 3).round()) == {-1, 1}
        bpy.data.batch_remove(settings().job.objects)


def case_with_no_props_collection_all_the_tiles_are_surfaces():
    tiles = [ground(f"Tile {k}", side=4 + k / 10, location=(5 * k, 0, 0)) for k in range(3)]
    select(*tiles)
    assert "of about one size" in refusal(jostle.strew)
    select(*tiles, box("Rock", (30, 0, 0), (0.3,) * 3))
    assert "Strewed 30 props (copies of Rock)" in said(lambda: jostle.strew(count=30))
    assert kinds(shown()) == {"Rock": 30}
    assert set((middles(shown())[:, 0] / 5).round()) == {0, 1, 2}
    settings().job = None
    assert paint("STREW", (10, 0), (10, 1), ground=tiles[2]).endswith("(copies of Rock)")
    assert set(kinds(shown())) == {"Rock"}


def case_copies_that_the_artist_has_made_their_own_are_neither_instanced_nor_erased():
    stones("Stone")
    field = ground(side=4)
    props, job = strew_on(field, count=8), settings().job
    hero, member, focus, target, driving, child = job.objects[:6]
    hero.name = "Hero"
    (foreground := collection("Foreground")).objects.link(member)
    camera = add("Camera", bpy.data.cameras.new("Lens"))
    camera.data.dof.focus_object, camera.constraints.new("TRACK_TO").target = focus, target
    bpy.context.scene["stone"] = driving
    adopt(child, field)
    report = said(lambda: jostle.make_instances(of="JOB"))
    for words in ("Made 2 instances", "Hero has a name of your own", "is in the collection Foreground"):
        assert words in report
    jostle.make_objects(of="JOB")
    assert_same(shown(), props)
    assert ([name for name in names() if "Hero" in name], child.parent) == (["Hero"], field)
    settings().radius = 5
    words = paint("ERASE", (0, 0))
    assert words.startswith("Erased 3 props. Not erased: Hero has a name of your own")
    assert f"{target.name} is used by Camera" in words
    assert set(job.objects) == {hero, member, focus, target, driving}
    assert (camera.data.dof.focus_object, camera.constraints[0].target) == (focus, target)
    assert (foreground.objects[:], bpy.context.scene.pop("stone")) == ([member], driving)

    strew_on(field, count=2, as_instances=True)
    (instancer,) = settings().job.objects
    camera.constraints[0].target = instancer
    assert "hid the instancer" in said(lambda: jostle.make_objects(of="JOB"))
    assert camera.constraints[0].target == instancer
    camera.constraints[0].target = target
    select(target)
    assert "swapped out: Camera" in said(lambda: jostle.swap(asset="Stone"))


def case_fill_takes_the_largest_selected_object_as_the_container():
    floor()
    crate = open_crate("Crate")
    apple = ball("Apple", (5, 0, 1), 0.17, 1)
    select(crate)
    assert "Select some props as well" in refusal(jostle.fill)
    select(apple, box("Block", (9, 0, 0.5)))
    before = blocks()
    assert "inside" in refusal(jostle.fill)
    assert blocks() == before
    select(apple, crate)
    assert 'Filled "Crate" with' in said(jostle.fill)
    props = shown()
    assert (settings().job.name, crossing(props)) == ("Fill of Crate", 0)
    assert len(props) > 12
    assert np.abs(middles(props)[:, :2]).max() < 0.5
    assert max(one.points[:, 2].max() for one in props) > 0.55


def case_a_pour_beds_and_keeps_out_of_a_strewn_job():
    field = ground()
    stones("Stone")
    strew_on(field, count=1)
    jostle.scatter(count=1, bed=0.1, upright=True)
    jostle.scatter(count=1, radius=3, upright=True)
    assert (settings().job.name, len(poured())) == ("Poured", 2)
    np.testing.assert_allclose(
        sorted(one.points[:, 2].min() for one in shown()), (-0.03 * 3**0.5, 0), atol=1e-3
    )


def both_forms():
    """Sets the scene up afresh for a job of objects, and then for one that is an instancer."""
    for as_instances in (False, True):
        bpy.data.batch_remove([*bpy.data.objects, *bpy.data.collections])
        settings().as_instances, settings().radius, settings().strength = as_instances, 1.5, 1
        stones("Stone")
        yield ground()


def case_painting_over_a_place_keeps_its_spacing_across_strokes():
    for field in both_forms():
        field.location.x = -5
        ground("Next Tile", location=(5, 0, 0))
        settings().spacing, settings().dab_count, before = 0.7, 5, blocks()
        paint("STREW", (0.1, 0), keep=False)
        assert (blocks(), settings().job) == (before, None)
        for _ in range(4):
            paint("STREW", (0.1, 0), (0.2, 0), (0.1, 0))
        props = shown()
        assert len(settings().job.objects) == (1 if settings().as_instances else len(props))
        assert 9 <= len(props) <= 25
        assert closest(props) >= 0.699
        assert middles(props)[:, 0].min() < -0.7 < 0.7 < middles(props)[:, 0].max()
        np.testing.assert_allclose(middles(props)[:, 2], 0.15, atol=1e-3)
        paint("STREW", (3, 3), keep=False)
        assert_same(shown(), props)


def case_a_stroke_among_many_objects_ends_as_objects_too():
    stones("Stone", size=0.1)
    strew_on(ground(), count=250)
    settings().radius, before = 2, blocks()
    paint("STREW", (0, 0), (1, 0), keep=False)
    assert blocks() == before
    paint("STREW", (0, 0), (1, 0))
    assert len(settings().job.objects) == len(shown()) == 258
    assert blocks() | {"objects": []} == before | {"objects": []}


def within(props, radius):
    return int((np.linalg.norm(middles(props), axis=1) < radius).sum())


def case_erase_thins_only_its_own_job_and_push_clears_the_disc():
    for field in both_forms():
        settings().spacing = 0
        others = strew_on(field, count=40)
        other_job, props = settings().job, strew_on(field, count=150, bed=0.1)
        mine = box("Mine", (0, 0, 1), (0.1, 0.1, 0.1), collection=settings().job)
        settings().radius, before = 3, blocks()
        props = shown()
        for mode in ("ERASE", "PUSH"):
            paint(mode, (0, 0), (1, 0), keep=False)
            assert_same(shown(), props)
            assert blocks() == before
        settings().strength = 0.5
        paint("ERASE", *[(0, 0)] * 5)
        thinned = shown()
        assert 0.25 < within(thinned, 3) / within(props, 3) < 0.75
        assert len(thinned) - within(thinned, 3) == len(props) - within(props, 3)
        settings().strength, settings().radius = 1, 2
        assert within(thinned, 2) > 3
        paint("PUSH", (0.1, 0))
        assert (len(shown()), within(shown(), 1.85), crossing(shown() + others)) == (len(thinned), 1, 0)
        assert_at(mine.name, 0, 0, 1, within=0)
        assert_same(shown(other_job), others)


def case_what_rested_on_an_erased_prop_settles_unless_it_is_fixed():
    for field in both_forms():
        floor(-3)  # the ground hangs over this, and must not fall
        settings().spacing, settings().radius = 3, 0.3
        first, second = middles(strew_on(field, count=2, bed=0.1))
        top = shown()[0].points[:, 2].max()
        for name, (x, y, _) in (("Cup", first), ("Vase", second)):
            select(box(name, (x, y, top + 0.3), (0.1, 0.1, 0.6)))
        jostle.fix()
        before = state()
        beside = [(x + 0.09, y) for x, y, _ in (first, second)]
        paint("ERASE", *beside, keep=False)
        assert state() == before
        assert paint("ERASE", *beside) == "Erased 2 props"
        assert_at("Cup", *first[:2], 0.3)
        assert_at("Vase", *second[:2], top + 0.3, within=1e-6)
        assert_at("Ground", 0, 0, 0, within=0)


def case_fixed_props_and_those_with_children_of_the_artist_are_never_edited():
    stones("Stone")
    strew_on(ground(side=3), count=4)
    job = settings().job
    fixed, parent = job.objects[:2]
    adopt(add("Lamp"), parent)
    select(fixed)
    jostle.fix()
    places, settings().radius = [obj.location[:] for obj in (fixed, parent)], 3
    paint("PUSH", (0, 0))
    report = said(lambda: jostle.make_instances(of="JOB"))
    assert f"{fixed.name} is in the Fixed collection" in report
    assert f"{parent.name} has a child of your own" in report
    select(next(obj for obj in job.objects if obj.modifiers))
    jostle.fix()
    assert "found no props" in paint("ERASE", (0, 0))
    assert "Fixed collection" in refusal(jostle.make_objects)
    jostle.unfix()
    assert paint("ERASE", (0, 0)) == "Erased 2 props"
    assert [obj.location[:] for obj in (fixed, parent)] == places
    job.hide_viewport = True
    assert "is hidden" in error_of(lambda: paint("ERASE", (0, 0)))
    settings().job = None
    assert "choose one as Job" in error_of(lambda: paint("ERASE", (0, 0)))


def case_a_job_goes_to_instances_and_back_and_leaves_nothing_behind():
    field = ground(height=lambda x, y: 0.2 * x)
    plain, mirrored = stones("Plain", "Mirrored")
    plain.rotation_euler.y, mirrored.scale = np.pi / 2, (1, -2, 0.5)
    box("Knob", (0, 0, 0.3), (0.1, 0.1, 0.2), parent=mirrored, collection=settings().props)
    plain.data.materials.append(bpy.data.materials.new("Grey"))
    strew_on(field, count=12, size_variation=0.2, align_to_slope=0)
    job = settings().job
    odd = next(obj for obj in job.objects if obj.data == plain.data)
    odd.material_slots[0].link = "OBJECT"
    odd.material_slots[0].material = bpy.data.materials.new("Gold")
    props, before = shown(), blocks()
    assert "Made 12 instances" in said(lambda: jostle.make_instances(of="JOB"))
    (instancer,) = job.objects
    assert len(instancer["jostle_instancer"]["shapes"].children) == 3
    assert_same(shown(), props)

    more = strew_on(field, count=150)
    assert crossing(more + [one for one in props if one.name != "Knob"]) == crossing(more)
    bpy.data.batch_remove([*settings().job.objects, settings().job])
    select(instancer)
    jostle.make_objects()
    assert_same(shown(job), props)
    assert {key: len(one) for key, one in blocks().items()} == {key: len(one) for key, one in before.items()}


def case_an_instancer_shows_the_same_with_no_add_on():
    stones("Stone", "Pebble")[1].hide_render = True
    props = strew_on(ground(), count=9, as_instances=True)
    bpy.ops.wm.save_as_mainfile(filepath=scratch("instances.blend"), copy=True)
    script = f"""import bpy, numpy
assert not hasattr(bpy.context.scene, "jostle")
class Engine(bpy.types.RenderEngine):
    bl_idname = bl_label = "PLACES"
    def render(self, depsgraph):
        found = [numpy.array(one.matrix_world) for one in depsgraph.object_instances if one.is_instance]
        numpy.save({scratch("rendered.npy")!r}, sorted(found, key=lambda matrix: matrix[0, 3]))
bpy.utils.register_class(Engine)
scene = bpy.context.scene
scene.render.engine, scene.render.resolution_percentage = "PLACES", 1
scene.camera = bpy.data.objects.new("Camera", bpy.data.cameras.new("Camera"))
scene.collection.objects.link(scene.camera)
bpy.ops.render.render()
import sys; sys.path.insert(0, {str(__file__).rpartition("cases_")[0]!r}); import stage"""
    in_another_blender(scratch("instances.blend"), script)
    expected = sorted((one.matrix for one in props), key=lambda matrix: matrix[0, 3])
    np.testing.assert_allclose(np.load(scratch("rendered.npy")), expected, atol=1e-6)


def case_the_artists_own_objects_are_hidden_for_instances_and_come_back():
    home = collection("Set")
    chair = box("Chair", (1, 2, 3), rotation_euler=(0.3, 0.2, 1), scale=(-1, 1, 2), collection=home)
    group = add("Group", None, (0, 5, 0), home, rotation_euler=(0, 0, 1))
    twin = add("Twin", chair.data, (4, 0, 0), home, parent=group)
    add("Bevelled", chair.data, (8, 0, 0), home).modifiers.new("Bevel", "BEVEL")
    box("Keyed", (0, 9, 0)).keyframe_insert("location")
    box("Wrapped", (0, 12, 0)).modifiers.new("Wrap", "SHRINKWRAP").target = chair
    select(*(obj for obj in bpy.context.scene.objects if obj != twin))
    props, objects = shown(home), names()
    report = said(jostle.make_instances)
    assert "hid the 3 objects" in report
    assert "Keyed is animated" in report
    assert "Wrapped has a modifier that depends on where it stands" in report
    assert_same(shown(), props)
    assert (shown(home), chair.hide_render) == ([], True)
    jostle.make_objects()
    assert_same(shown(home), props)
    assert (names(), chair.hide_render, twin.parent) == (objects, False, group)


def case_an_instancer_that_the_artist_has_changed_loses_nothing():
    stones("Stone")
    strew_on(ground(), count=30, as_instances=True)
    (instancer,) = settings().job.objects
    instancer.matrix_world = Matrix.Rotation(1, 4, "Z") @ Matrix.Diagonal((-0.5, 0.5, 0.5, 1))
    tint = instancer.data.attributes.new("tint", "FLOAT", "POINT")
    tint.data.foreach_set("value", [vertex.co.x for vertex in instancer.data.vertices])
    spare = add("Spare", instancer.data, (0, 0, 0))
    settings().radius = 1.5
    paint("ERASE", (0, 0))
    mesh = instancer.data
    assert 0 < len(mesh.vertices) < len(spare.data.vertices) == 30
    assert [one.value for one in mesh.attributes["tint"].data] == [vertex.co.x for vertex in mesh.vertices]
    paint("STREW", (0, 0))
    props = shown()
    assert (len(props), crossing(props)) == (len(mesh.vertices), 0)
    select(instancer)
    instancer.scale.y *= 2
    assert "scaled unevenly" in refusal(jostle.make_objects)
    instancer.scale.y /= 2
    instancer["jostle_instancer"]["version"] = 2
    assert "newer Jostle" in refusal(jostle.make_objects)
    instancer["jostle_instancer"]["version"] = 1
    assert "hid the instancer" in said(jostle.make_objects)
    assert_same(shown(), props)
    assert "tint" in instancer.data.attributes
