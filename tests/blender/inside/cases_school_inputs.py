"""A school gives one take for one scene: whatever is hidden, linked, scripted or saved on the way."""

import contextlib
import io
import shutil
from pathlib import Path

import bpy
import numpy as np
from shots import at, boat, key, messages, obstacles_of, ocean, reopen, sampled, short_school, simulation
from stage import add, addon, box, collection, fish, position, scratch, select


def afresh(frame, name="Fish School"):
    """The fish at a frame, after all that the add-on or the file remembers has been thrown away."""
    addon("schooling.handlers").unregister()
    bpy.data.batch_remove(bpy.data.texts)
    return at(frame, name)


def rendered(frame, scene=None):
    """Where the fish are in a real render."""
    scene, seen = scene or bpy.context.scene, []
    scene.camera = add("Camera", bpy.data.cameras.new("Camera"), (10, 5, 40), collection=scene.collection)
    scene.render.engine, scene.render.resolution_x, scene.render.resolution_y = "CYCLES", 4, 4
    scene.cycles.samples, scene.cycles.use_denoising, scene.render.use_motion_blur = 1, False, False
    scene.frame_current = frame
    bpy.app.handlers.frame_change_post.append(lambda _, depsgraph: seen.append(fish(depsgraph=depsgraph)))
    bpy.ops.render.render(scene=scene.name)
    bpy.app.handlers.frame_change_post.pop()
    return seen[-1]


def case_an_animated_input_is_not_frozen_at_the_frame_that_was_saved():
    school = short_school()
    settings = school.jostle_school
    boat(school).modifiers.new("Bevel", "BEVEL")
    settings.shape, settings.shape_mesh = "mesh", box("Mould", size=(6, 6, 3))
    key(settings.shape_mesh, "scale", (1, (1, 1, 1)), (100, (2, 2, 2)))
    key(bpy.context.scene, "gravity", (1, (0, 0, -9)), (100, (0, 0, -3)))
    curve = bpy.data.curves.new("Path", "CURVE")
    curve.splines.new("POLY").points.add(1)
    key(curve.splines[0].points[1], "co", (1, (60, 0, -2, 1)), (100, (0, 60, -2, 1)))
    settings.path = add("Path", curve)
    expected = at(90)
    at(65)
    reopen()
    np.testing.assert_array_equal(at(90), expected)
    at(65)
    np.testing.assert_array_equal(afresh(90), expected)
    assert 'The path "Path" is animated' in messages()
    assert 'The shape "Mould" is animated' in messages()
    bpy.context.scene.animation_data_clear()


def case_the_take_is_the_same_whatever_is_hidden():
    school = short_school()
    settings, rocks = school.jostle_school, obstacles_of(school)
    box("Rock", (10, 0, -2), (1, 2, 9), collection=rocks).modifiers.new("Array", "ARRAY").count = 3
    reef = bpy.data.collections.new("Reef")
    box("Coral", (0, 0, -2), (2, 2, 9), collection=reef)
    add("Reef", None, (8, 4, 0), rocks, instance_type="COLLECTION", instance_collection=reef)
    bait = add("Bait", collection=rocks)
    key(bait, "location", (1, (15, 0, 0)), (100, (15, 20, 0)))
    key(bait, "hide_viewport", (1, True), (50, False), (70, True))
    settings.locator = add("Lead", collection=rocks)
    settings.locator.constraints.new("COPY_LOCATION").target = bait
    models = collection("Models")
    settings.fish = box("Eel", size=(4, 1, 1), collection=models)
    settings.fish.modifiers.new("Bevel", "BEVEL")
    expected = at(90)
    assert len(simulation().description.obstacles) == 2

    def drawn_points():
        shown = bpy.context.evaluated_depsgraph_get().object_instances
        return next(
            len(i.object.data.vertices) for i in shown if i.is_instance and i.parent.original == school
        )

    def exclude():
        for name in ("Rocks", "Models"):
            bpy.context.view_layer.layer_collection.children[name].exclude = True

    def disable():
        for one in (rocks, models, *rocks.objects, *models.objects):
            one.hide_viewport = one.hide_render = True
        reef.hide_viewport = reef.objects[0].hide_viewport = True

    for hide in (exclude, disable):
        hide()
        school.modifiers.clear()
        np.testing.assert_array_equal(afresh(90), expected)
        assert drawn_points() == 24
    assert all(obj.hide_viewport for obj in rocks.objects)
    assert (len(bpy.data.scenes), len(rocks.objects[0].users_collection)) == (1, 1)
    layer = bpy.context.scene.view_layers.new("Fish Only")
    layer.layer_collection.children["Rocks"].exclude, bpy.context.view_layer.use = True, False
    addon("schooling.handlers").unregister()
    np.testing.assert_array_equal(rendered(90), expected)
    bpy.context.view_layer.use = True
    bpy.context.scene.view_layers.remove(layer)
    bpy.data.objects["Rock"].modifiers[0].count = 1
    assert not np.array_equal(at(90), expected)


def library():
    """Saves a school in the collection Shoal, and empties the file. Returns its fish at frame 90."""
    school, shoal = short_school(), collection("Shoal")
    for obj in bpy.context.scene.objects[:]:
        obj.users_collection[0].objects.unlink(obj)
        shoal.objects.link(obj)
    school.jostle_school.locator.location = 0, 30, 0
    expected = at(90)
    bpy.ops.wm.save_as_mainfile(filepath=scratch("library.blend"), copy=True)
    bpy.ops.wm.read_homefile(use_empty=True)
    return expected


def bring(link):
    with bpy.data.libraries.load(scratch("library.blend"), link=link) as (_, wanted):
        wanted.collections = ["Shoal"]
    return wanted.collections[0]


def centres(frame, is_wanted, role="school"):
    bpy.context.scene.frame_set(frame)
    shown = bpy.context.evaluated_depsgraph_get().object_instances
    ours = (i for i in shown if i.is_instance and i.object.original.get("jostle_role") == role)
    fishes = (i for i in ours if i.object.data.polygons)
    return np.array([i.matrix_world.translation[:] for i in fishes if is_wanted(i.parent.original)])


def case_linked_and_instanced_schools_swim_beside_a_local_one_of_the_same_name():
    expected = library()[:, :3, 3]
    shoal = bring(link=True)
    add("Instance", None, (100, 0, 0), instance_type="COLLECTION", instance_collection=shoal)
    short_school()
    for _ in range(2):
        assert centres(30, lambda obj: obj.name == "Instance")[:, 1].mean() < expected[:, 1].mean() - 5
        moved = centres(90, lambda obj: obj.name == "Instance")
        np.testing.assert_allclose(moved, expected + np.array([100, 0, 0]), atol=1e-4)
        assert centres(90, lambda obj: obj.name == "Fish School")[:, 0].mean() > 8
        reopen()
    bpy.ops.wm.read_homefile(use_empty=True)


def case_a_library_override_swims_its_own_route():
    library()
    shoal = bring(link=True)
    made = shoal.override_hierarchy_create(bpy.context.scene, bpy.context.view_layer, do_fully_editable=True)
    made.objects["Fish Locator"].location = 0, -30, 0
    settings = made.objects["Fish School"].jostle_school
    settings.count, settings.bursts.add().frame = 12, 70
    expected = centres(90, lambda obj: obj.override_library)
    assert len(expected) == 12
    assert expected[:, 1].mean() < -8
    rings = centres(90, bool, "rings")
    assert len(rings) == len(simulation().school.spray(90 / 24).rings.ids) > 0
    reopen()
    np.testing.assert_array_equal(centres(90, lambda obj: obj.override_library), expected)
    np.testing.assert_array_equal(centres(90, bool, "rings"), rings)
    bpy.ops.wm.read_homefile(use_empty=True)


def case_a_school_swims_in_a_background_scene_and_locks_the_interface_wherever_it_is():
    expected = library()
    scene, behind, other = bpy.context.scene, bpy.data.scenes.new("Behind"), bpy.data.scenes.new("Other")
    bare = bpy.data.scenes.new("Bare")
    shoal = bring(link=False)
    behind.collection.children.link(shoal)
    other.collection.children.link(shoal)
    scene.background_set = behind
    bpy.context.view_layer.update()
    assert [one.render.use_lock_interface for one in (scene, behind, other, bare)] == [
        True,
        True,
        True,
        False,
    ]
    np.testing.assert_array_equal(at(90), expected)
    np.testing.assert_array_equal(rendered(90, other), expected)
    bpy.ops.wm.read_homefile(use_empty=True)


def case_a_scripts_edits_count_at_its_next_frame():
    school = short_school()
    settings, hull = school.jostle_school, boat(school)

    def key_the_locator():
        settings.locator.location = 0, 30, 0
        settings.locator.keyframe_insert("location", frame=1)

    def move_a_key():
        addon("common").fcurves(hull)[1].keyframe_points[1].co.y = 0

    def constrain_the_locator():
        settings.locator.constraints.new("COPY_LOCATION").target = hull

    def reshape_the_boat():
        hull.data.vertices[0].co.x -= 3

    edits = [
        lambda: setattr(settings, "speed", 9),
        move_a_key,
        reshape_the_boat,
        key_the_locator,
        constrain_the_locator,
        lambda: setattr(settings.locator.constraints[0], "influence", 0.5),
        lambda: setattr(settings.bursts.add(), "frame", 50),
        lambda: setattr(settings.water.location, "z", 1),
        lambda: setattr(bpy.context.scene.render, "fps", 30),
    ]
    before = at(60)
    for k, edit in enumerate(edits):
        edit()
        after = at(60)
        assert not np.array_equal(after, before), k
        np.testing.assert_array_equal(before := afresh(60), after)


def case_a_fish_falls_as_a_rigid_body_does_at_any_unit_scale():
    scene, settings = bpy.context.scene, short_school(1).jostle_school
    scene.unit_settings.scale_length, settings.height, settings.bursts.add().frame = 0.01, 4, 48
    select(box("Weight", (0, 50, 50)))
    bpy.ops.rigidbody.object_add()
    bpy.context.object.rigid_body.linear_damping = 0
    heights = np.array([(at(frame)[0, 2, 3], position("Weight")[2]) for frame in range(1, 101)])
    bpy.ops.rigidbody.world_remove()
    top = heights[:, 0].argmax()
    fall_of_fish, fall_of_weight = np.diff(heights[[top - 6, top, top + 6]], 2, axis=0)[0]
    assert abs(fall_of_fish / fall_of_weight - 1) < 0.03


def case_a_new_length_resizes_the_set_up_but_not_what_the_artist_placed():
    bpy.context.scene.cursor.location = 10, 20, 3
    settings = short_school().jostle_school
    for length in (7, 1e-9, 0.25):
        settings.length = length
    np.testing.assert_allclose(position("Fish School"), (10, 20, 2.5))
    np.testing.assert_allclose(position("Fish Locator"), (13.75, 20, 3))
    assert (settings.water.dimensions.x, settings.locator.empty_display_size) == (30, 0.25)
    settings.locator.location, settings.id_data.location.z = (1, 2, 3), 0
    settings.length = 0.5
    assert (position("Fish Locator").tolist(), position("Fish School")[2]) == ([1, 2, 3], 0)


def case_the_water_is_sampled_once_and_comes_back_from_the_file():
    school = short_school()
    settings, water = school.jostle_school, ocean(school)
    expected = at(90)
    with sampled() as names:
        boat(school)
        settings.speed, settings.locator.location.y, water.name = 7, 5, "Atlantic"
        water.data.materials.append(bpy.data.materials.new("Blue"))
        water.modifiers[0].show_expanded = False
        at(40)
        settings.obstacles, settings.speed, settings.locator.location.y = None, 6, 0
        bpy.context.scene.frame_end = 30
        reopen()
        np.testing.assert_array_equal(rendered(90), expected)
        assert names == []
        bpy.data.objects["Atlantic"].modifiers[0].wave_scale = 1
        assert not np.array_equal(at(90), expected)
        assert names == ["Atlantic"]
    reopen()
    [text] = bpy.data.texts
    text["jostle_version"] += 1
    expected = at(90)
    addon("schooling.handlers").unregister()
    with sampled() as names:
        np.testing.assert_array_equal(at(90), expected)
    assert names == ["Atlantic"]
    bpy.data.objects.remove(bpy.data.objects["Fish School"])
    reopen()
    assert not bpy.data.texts


def case_a_fingerprint_changes_with_no_frame_and_no_reopening_whatever_the_modifier():
    fingerprints, target = addon("schooling.fingerprints"), box("Target")
    key(target, "location", (1, (1, 1, 1)), (9, (1, 2, 3)))
    for which, kind in ("modifiers", bpy.types.Modifier), ("constraints", bpy.types.Constraint):
        for name in kind.bl_rna.properties["type"].enum_items.keys():  # noqa: SIM118
            with contextlib.suppress(TypeError, RuntimeError):  # Some are not for meshes.
                made = getattr(box(f"{which} {name}"), which).new(*[name] * (1 + (which == "modifiers")))
                if hasattr(made, "target"):
                    made.target = target

    def digests():
        fingerprints.forget()
        return {obj.name: fingerprints.of_whole(obj).digest for obj in bpy.context.scene.objects}

    bpy.context.scene.frame_set(1)
    before = digests()
    assert len(set(before.values())) > 70
    bpy.context.scene.frame_set(2)
    reopen()
    assert [name for name, digest in digests().items() if digest != before[name]] == []


def case_a_narrower_range_of_frames_gives_the_same_take():
    school = short_school()
    boat(school).modifiers.new("Bevel", "BEVEL")
    ocean(school)
    late = at(160)
    expected = {frame: at(frame) for frame in (40, 200)}
    assert "still after frame 172" in messages()
    np.testing.assert_array_equal(at(160), late)
    bpy.context.scene.frame_end = 40
    for frame, fishes in expected.items():
        np.testing.assert_array_equal(afresh(frame), fishes)


def case_an_older_school_says_once_that_it_may_swim_differently():
    old = shutil.copy(Path(__file__).with_name("version_1.blend"), scratch("old.blend"))
    with contextlib.redirect_stdout(io.StringIO()) as text:
        bpy.ops.wm.open_mainfile(filepath=old)
        at(20)
        assert "may swim differently" in simulation().notice
        reopen()
        short_school()
    assert text.getvalue().count("may swim differently") == 1
    assert simulation().notice == ""
    assert bpy.data.objects["Fish School"].jostle_school.motion == addon("common").jostle.SCHOOL_MOTION
