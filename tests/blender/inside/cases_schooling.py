"""Schools: every way of arriving at a frame must agree."""

import shutil
from pathlib import Path

import addon_utils
import bpy
import numpy as np
import one_shot
from mathutils import Matrix
from shots import at, key, messages, reopen, simulation
from stage import (
    add,
    add_school,
    addon,
    addon_name,
    adopt,
    box,
    collection,
    fish,
    in_another_blender,
    refusal,
    said,
    scratch,
    select,
)


def first_pose(school):
    node = next(node for node in school.modifiers[0].node_group.nodes if node.type == "COLLECTION_INFO")
    return np.array([vertex.co for vertex in node.inputs[0].default_value.objects[0].data.vertices])


def assert_bake_matches(school):
    bpy.context.scene.frame_end = 3
    live = at(3)
    bpy.ops.jostle.bake_school(bend=False)
    bpy.context.scene.frame_set(3)
    baked = bpy.data.collections["Fish School Baked"]
    np.testing.assert_allclose([obj.matrix_world for obj in baked.objects], live, atol=1e-4)
    straight = [vertex.co for vertex in baked.objects[0].data.vertices]
    np.testing.assert_allclose(straight, first_pose(school), atol=0.15)
    bpy.data.batch_remove([baked, *baked.objects])
    school.hide_set(False)
    select(school)


def directed_school():
    school = add_school()
    settings = school.jostle_school
    key(settings.locator, "location", (1, (15, 0, 0)), (80, (0, 30, 0)))
    key(settings, "height", (1, 1), (80, 3))
    settings.obstacles = collection("Rocks")
    box("Rock", (12, 6, 0), (3, 3, 12), collection=settings.obstacles)
    settings.repellers.add().object = add("Shark", None, (8, 14, -1))
    override = settings.overrides.add()
    override.fish, override.size, override.use_leap = 3, 2, True
    settings.swell_height = 0.2
    bpy.ops.jostle.refresh_school()
    return school


def case_the_basic_look_gives_instances_that_match_the_engine():
    school = add_school(bodies="BASIC")
    shown = at(60)
    expected = addon("schooling.simulation").simulation_of(school).school.at(60 / 24)
    np.testing.assert_allclose(shown, expected.matrices(), atol=1e-4)
    assert len([obj for obj in bpy.context.scene.objects if not obj.parent]) == 3
    assert shown[:, 0, 3].mean() > 8
    names = [
        i.object.name[:9] for i in bpy.context.evaluated_depsgraph_get().object_instances if i.is_instance
    ]
    assert names[:40] == [f"Jostle {pose:02}" for pose in expected.poses]
    assert {"Jostle 31", "Jostle 36"} <= set(names)


def case_the_shared_shot_gives_the_same_fish_as_in_every_other_host():
    scene, school = bpy.context.scene, add_school()
    settings, controls = school.jostle_school, addon("common").jostle.controls.SCHOOL
    given = dict(one_shot.SETTINGS)

    def shown(name, value):
        return (
            value / given["length"] if name in controls and controls[name].unit == "body_lengths" else value
        )

    def keyed(obj, keys):
        key(obj, "location", *zip(*keys, strict=True))
        return obj

    scene.render.fps, scene.gravity = one_shot.FPS, (0, 0, -given.pop("gravity"))
    school.location, settings.water.location.z = one_shot.START, given.pop("water_level")
    settings.start_frame = one_shot.START_FRAME
    for name, value in given.items():
        setattr(settings, name, shown(name, value))
    for name, (frames, values) in one_shot.KEYS.items():
        key(settings, name, *zip(frames, shown(name, values), strict=True))
    keyed(settings.locator, one_shot.TARGET)
    repeller, hero = settings.repellers.add(), settings.overrides.add()
    repeller.object, repeller.radius = keyed(add("Shark"), one_shot.REPELLER), one_shot.REPELLER_RADIUS
    hero.fish, hero.leap, hero.target = one_shot.OVERRIDE_FISH, one_shot.OVERRIDE_LEAP, add("Bait")
    hero.target.parent = keyed(add("Rod"), one_shot.OVERRIDE_TARGET)  # so it is sampled by stepping
    hero.use_speed = hero.use_height = hero.use_twist = hero.use_leap = True
    for name, value in one_shot.OVERRIDE.items():
        setattr(hero, name, shown(name, value))
    settings.obstacles = collection("Rocks")
    rock = add("Rock", bpy.data.meshes.new("Rock"), collection=settings.obstacles)
    rock.data.from_pydata(one_shot.CUBE[0].tolist(), [], one_shot.CUBE[1].tolist())
    rock.matrix_world = Matrix(one_shot.OBSTACLE)
    bpy.ops.jostle.refresh_school()
    one_shot.assert_same_fish(at(one_shot.FRAME)[:, :3, 3])
    reopen()
    one_shot.assert_same_fish(fish()[:, :3, 3])


def case_the_properties_keep_their_released_defaults():
    """A file leaves out a value that is at its default, so a new default would change old shots."""
    school = add_school()
    school.property_unset("jostle_school")
    settings = school.jostle_school
    released = {
        settings: "count 200 seed 1 cohesion 1 alignment 1 spacing 1.25 depth 2.4 speed 6 height 1.5 "
        "leap_rate 0.2 twist 1 glide 0 variation 0.15 turn_rate 3 max_beat_rate 4 length 1 width 0.2 avoid 1 "
        "swell_height 0 swell_length 16 swell_angle 0",
        settings.overrides.add(): "size 1 speed 6 height 3 twist 1 use_speed 0 use_height 0 use_twist 0",
    }
    for owner, text in released.items():
        names, values = text.split()[::2], np.array(text.split()[1::2], np.float32)
        np.testing.assert_array_equal([getattr(owner, name) for name in names], values)
    properties = settings.bl_rna.properties
    assert [(one.identifier, one.value) for one in properties["style"].enum_items] == [
        ("natural", 0),
        ("classic", 1),
    ]
    assert (settings.style, properties["turn_rate"].unit, properties["length"].unit) == (
        "natural",
        "ROTATION",
        "LENGTH",
    )
    keyable = {one.identifier for one in properties if one.type == "FLOAT" and one.is_animatable}
    assert keyable == {"speed", "height", "leap_rate", "twist"}


def case_a_curve_that_dips_below_its_limit_is_clamped():
    school = add_school()
    key(school.jostle_school, "leap_rate", (1, 0.4), (20, 0), (60, 0))
    [curve] = addon("common").fcurves(school)
    for point in curve.keyframe_points:
        point.handle_left_type = point.handle_right_type = "AUTO"
    curve.update()
    assert curve.evaluate(30) < 0
    bpy.ops.jostle.refresh_school()
    assert at(60)[:, 0, 3].mean() > 8


def case_scrubbing_duplicating_and_reopening_agree():
    school = directed_school()
    played = [at(frame) for frame in range(1, 91)]
    np.testing.assert_array_equal(at(37), played[36])
    assert np.linalg.norm(played[89][3, :3, 0]) > 1.99
    bpy.data.objects["Rock"].hide_set(True)
    bpy.ops.jostle.refresh_school()
    np.testing.assert_array_equal(at(90), played[89])
    select(school)
    bpy.ops.object.duplicate(linked=True)
    bpy.context.view_layer.update()
    np.testing.assert_array_equal(at(90, "Fish School.001"), played[89])
    bpy.data.objects["Fish School.001"].jostle_school.seed = 2
    bpy.ops.jostle.refresh_school()
    assert not np.array_equal(at(70, "Fish School.001"), played[69])
    reopen()
    np.testing.assert_array_equal(at(83), played[82])


def case_a_constrained_locator_is_sampled_like_a_keyed_one():
    school = add_school()
    carrier = add("Carrier")
    key(carrier, "location", (1, (0, 0, 0)), (60, (0, 40, 0)))
    bpy.context.scene.frame_set(1)
    adopt(school.jostle_school.locator, carrier)
    bpy.ops.jostle.refresh_school()
    assert at(200)[:, 1, 3].mean() > 30


def case_renders_and_motion_blur_see_the_frames_that_playing_does():
    directed_school()
    scene, seen = bpy.context.scene, {}
    scene.camera = add("Camera", bpy.data.cameras.new("Camera"), (10, 5, 40))
    scene.render.engine, scene.render.filepath = "CYCLES", scratch("render")
    scene.render.resolution_x = scene.render.resolution_y = 16
    scene.cycles.samples, scene.cycles.use_denoising, scene.render.use_motion_blur = 1, False, True

    def watch(scene, depsgraph):
        seen[scene.frame_current, scene.frame_subframe] = fish(depsgraph=depsgraph)

    scene.frame_set(70)
    bpy.app.handlers.frame_change_post.append(watch)
    bpy.ops.render.render()
    scene.frame_start, scene.frame_end = 50, 51
    bpy.ops.render.render(animation=True)
    bpy.app.handlers.frame_change_post.remove(watch)
    scene.frame_start, scene.frame_end = 1, 250
    bpy.context.view_layer.update()
    assert {(70, 0.25), (50, 0), (50, 0.75)} <= seen.keys()
    for (frame, subframe), rendered in seen.items():
        np.testing.assert_array_equal(rendered, at(frame, subframe=subframe))


def case_instances_keep_their_ids_while_droplets_come_and_go():
    add_school()

    def places(subframe):
        bpy.context.scene.frame_set(60, subframe=subframe)
        instances = bpy.context.evaluated_depsgraph_get().object_instances
        return {
            (i.parent.name, *i.persistent_id): i.matrix_world.translation.copy()
            for i in instances
            if i.is_instance
        }

    before, after = places(0.1), places(0.9)
    assert before.keys() != after.keys()
    steps = [(after[id] - before[id]).length for id in before.keys() & after.keys()]
    assert len(steps) > 0.8 * len(before)
    assert max(steps) < 0.4


def case_farm_chunks_in_other_processes_match_one_run():
    directed_school()
    expected = {frame: at(frame) for frame in (50, 100)}
    bpy.context.scene.frame_end = 20
    at(1)
    bpy.ops.wm.save_as_mainfile(filepath=scratch("farm.blend"), copy=True)
    for frame, fishes in expected.items():
        # The add-on comes on only after the file has opened, as it does with --addons.
        script = f"""
import sys, addon_utils, bpy, numpy
sys.path.insert(0, {str(Path(__file__).parent)!r})
import stage
addon_utils.enable({addon_name()!r}, default_set=True)
bpy.context.scene.frame_set({frame})
numpy.save(stage.scratch("chunk.npy"), stage.fish())
"""
        in_another_blender(scratch("farm.blend"), script)
        np.testing.assert_array_equal(np.load(scratch("chunk.npy")), fishes)


def case_a_turned_parent_changes_nothing_and_a_moving_one_is_refused():
    school = add_school()
    before = at(60)
    rig = add("Rig", None, school.location)
    adopt(school, rig)
    rig.rotation_euler, rig.scale = (0.3, 0.2, 1), (2, 2, 2)
    bpy.context.view_layer.update()
    np.testing.assert_allclose(at(60), before, atol=1e-3)
    key(rig, "location", (1, (0, 0, 0)), (9, (1, 0, 0)))
    assert '"Rig" moves the school' in refusal(bpy.ops.jostle.refresh_school)


def case_any_mesh_is_the_fish_whichever_way_it_faces():
    school = add_school(3, "BASIC")
    settings = school.jostle_school
    for forward in ("+X", "-X", "+Y", "-Y", "+Z", "-Z"):
        nose = np.eye(3)["XYZ".index(forward[1])] * (1 if forward[0] == "+" else -1)
        settings.fish = box("Eel", size=1 + 7 * np.abs(nose))
        settings.forward, settings.back = forward, "+Y" if forward[1] == "Z" else "+Z"
        bpy.ops.jostle.refresh_school()
        front = [np.dot(vertex.co, nose) > 0 for vertex in settings.fish.data.vertices]
        np.testing.assert_allclose(first_pose(school)[:, 0], np.where(front, 0.5, -0.5), atol=0.06)
        assert_bake_matches(school)
    assert len([c for c in bpy.data.collections if c.name.startswith("Jostle")]) == 1
    settings.back = "+Z"
    assert "different axes" in refusal(bpy.ops.jostle.refresh_school)


def case_wings_that_were_left_open_do_not_widen_the_fish():
    settings, body = add_school(3, "BASIC").jostle_school, box("Body", size=(1, 2, 8))
    body.shape_key_add()
    wings = body.shape_key_add(name="Wings")
    for point in wings.data:
        point.co.x *= 7
    wings.value = 1
    bpy.context.view_layer.update()
    settings.fish = body
    assert settings.width == 0.25


def case_an_imported_fish_is_taken_as_it_stands_and_its_nose_is_guessed():
    school = add_school(3, "BASIC")
    models = collection("Models")
    wedge = box("Wedge", size=(1, 2, 8), rotation_euler=(np.pi / 2, 0, 0), collection=models)
    for vertex in wedge.data.vertices:
        vertex.co.x *= 1 if vertex.co.z > 0 else 0.1
    select(wedge)
    school.jostle_school.fish = wedge
    assert school.jostle_school.width == 0.25
    select(school)
    bpy.ops.jostle.refresh_school()
    bent = first_pose(school)
    given = np.array([vertex.co for vertex in wedge.data.vertices])
    np.testing.assert_allclose(bent[:, :2], given[:, [2, 1]] / 8, atol=0.06)
    bpy.context.view_layer.layer_collection.children["Models"].exclude = True
    reopen()
    np.testing.assert_array_equal(first_pose(bpy.data.objects["Fish School"]), bent)


def case_obstacles_count_though_they_are_switched_off():
    directed_school().jostle_school.water.location.z = 0.5
    bpy.ops.jostle.refresh_school()
    shown = at(90)
    bpy.context.view_layer.layer_collection.children["Rocks"].exclude = True
    for name in ("Fish Locator", "Shark", "Water", "Rock"):
        bpy.data.objects[name].hide_viewport = True
    reopen()
    np.testing.assert_array_equal(at(90), shown)


def case_a_bake_matches_and_needs_no_add_on():
    add_school(6)
    bpy.context.scene.frame_end = 240
    live = at(130)
    bpy.ops.jostle.bake_school()
    turns = []
    for frame in range(1, 241):
        bpy.context.scene.frame_set(frame)
        turns.append(bpy.data.objects["Fish 2"].parent.rotation_quaternion[:])
    assert 0.9 < np.multiply(turns[1:], turns[:-1]).sum(axis=1).min() < 0.9999
    name = addon_name()
    addon_utils.disable(name, default_set=True)
    shapes = []
    for frame in (131, 130):
        bpy.context.scene.frame_set(frame)
        baked = bpy.data.objects["Fish 2"].evaluated_get(bpy.context.evaluated_depsgraph_get())
        shapes.append(np.array([vertex.co for vertex in baked.data.vertices]))
    addon_utils.enable(name, default_set=True)
    np.testing.assert_allclose(
        [bpy.data.objects[f"Fish {k}"].matrix_world for k in range(6)], live, atol=1e-4
    )
    assert 0.005 < np.abs(shapes[0] - shapes[1]).max() < 0.3


def case_a_scene_stored_by_version_1_opens_whole():
    bpy.ops.wm.open_mainfile(
        filepath=shutil.copy(Path(__file__).with_name("version_1.blend"), scratch("old.blend"))
    )
    settings = bpy.data.objects["Fish School"].jostle_school
    assert (settings.count, settings.overrides[0].size, settings.repellers[0].object.name) == (40, 2, "Shark")
    tools = bpy.context.scene.jostle
    assert (tools.sink, tools.push.name, tools.props.name) == (0.25, "Loose", "Loose")
    assert (tools.settle_on_release, tools.friction, tools.count, tools.time_budget) == (True, 0.5, 7, 4)
    assert at(200)[:, 1, 3].mean() > 20
    settings.version = 4
    assert "newer Jostle" in refusal(bpy.ops.jostle.refresh_school)


def case_a_nurbs_path_is_the_line_that_is_drawn():
    school = add_school(3)
    bpy.ops.curve.primitive_nurbs_circle_add(radius=20, location=(0, 0, -2))
    ring = school.jostle_school.path = bpy.context.active_object
    ring.data.bevel_depth = 3
    before = len(bpy.data.objects), len(bpy.data.curves)
    at(2)
    path = simulation().description.path
    np.testing.assert_allclose(np.linalg.norm(path - (0, 0, -2), axis=1), 20, rtol=0.06)
    assert np.linalg.norm(path - np.roll(path, 1, axis=0), axis=1).max() < 3
    assert (len(bpy.data.objects), len(bpy.data.curves)) == before
    ring.data.splines[0].order_u = 2
    at(3)
    assert np.linalg.norm(simulation().description.path, axis=1).max() > 25


def case_deleted_or_renamed_shapes_are_noted():
    for spoil, words in (
        (lambda shapes: bpy.data.objects.remove(shapes.objects[3]), "wrong shape"),
        (lambda shapes: setattr(shapes.objects[3], "name", "Pike"), "wrong shape"),
        (bpy.data.collections.remove, "no fish is drawn"),
    ):
        school = add_school(3, "BASIC")
        spoil(school.modifiers[0].node_group.nodes["Collection Info"].inputs[0].default_value)
        at(2)
        assert words in messages(school.name)
        school.modifiers.clear()
        assert len(at(3, school.name)) == 3
        assert not messages(school.name)


def case_a_school_in_edit_mode_says_why_it_waits():
    add_school(3)
    expected = at(20)
    at(1)
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.context.scene.frame_set(20)
    assert "Edit Mode" in messages()
    bpy.ops.object.mode_set(mode="OBJECT")
    np.testing.assert_array_equal(fish(), expected)
    assert not messages()


def case_a_bake_says_what_it_hid_and_what_is_doubled():
    add_school(3)
    bpy.context.scene.frame_end = 3
    assert "earlier bake" not in said(bpy.ops.jostle.bake_school)
    assert "disabled in renders" in messages()
    assert 'earlier bake "Fish School Baked"' in said(bpy.ops.jostle.bake_school)


def case_the_sheet_shows_its_school_and_is_noted_once_it_is_spare():
    school = add_school(3)
    sheet = school.jostle_school.water
    select(sheet)
    assert addon("schooling.census").active_school(bpy.context) == school
    assert not messages()
    school.jostle_school.water = box("Sea")
    at(2)
    assert 'the sheet "Water"' in messages()
    bpy.ops.object.delete()
    assert not messages()
