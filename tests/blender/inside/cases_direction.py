"""A director's notes: moving obstacles, the artist's own water, shapes, marks, cues, bursts and species."""

import bpy
import numpy as np
from mathutils import Vector
from mathutils.bvhtree import BVHTree
from shots import at, boat, key, messages, obstacles_of, ocean, reopen, rigged_shark, short_school, simulation
from stage import add, add_school, addon, box, collection, refusal, said, select


def keyed_carrier():
    carrier = add("Carrier", rotation_mode="ZXY", delta_location=(0, 1, 0), delta_rotation_euler=(0, 0.2, 0))
    key(carrier, "location", (1, (12, -14, -2)), (100, (12, 14, -2)))
    key(carrier, "rotation_euler", (1, (0, 0, 0)), (100, (0.3, 0.2, 1)))
    return carrier


def drive(obj, expression):
    obj.driver_add("location", 1).driver.expression = expression


def case_however_an_obstacle_is_animated_the_engine_has_it_where_blender_does():
    rocks, carrier = obstacles_of(short_school(3)), keyed_carrier()

    def hull(name, **properties):
        return box(name, (40, 0, 0), collection=rocks, **properties)

    key(hull("A", rotation_mode="QUATERNION"), "rotation_quaternion", (1, (1, 0, 0, 0)), (100, (1, 1, 0, 1)))
    key(hull("B", rotation_mode="AXIS_ANGLE"), "rotation_axis_angle", (1, (0, 0, 1, 1)), (100, (2, 0, 1, 1)))
    hull("C", parent=carrier, scale=(1, 2, 3))
    hull("D").constraints.new("CHILD_OF").target = carrier
    drive(hull("E"), "frame / 10")
    stripped = hull("F")
    key(stripped, "location", (1, (40, 0, 0)), (50, (40, 9, 0)))
    stripped.animation_data.nla_tracks.new().strips.new("Strip", 20, stripped.animation_data.action)
    stripped.animation_data.action = None
    fleet = bpy.data.collections.new("Fleet")
    drive(box("Inner", (30, 0, 0), collection=fleet), "frame / 20")
    add("G", None, (0, 5, 0), rocks, instance_type="COLLECTION", instance_collection=fleet, parent=carrier)
    for frame in (30, 77):
        at(frame)
        shown = bpy.context.evaluated_depsgraph_get().object_instances
        found = {(i.parent or i.object).name: np.array(i.matrix_world) for i in shown}
        for name, one in zip("ABCDEFG", simulation().description.moving_obstacles, strict=True):
            matrix = one.matrices[np.searchsorted(one.times, frame, "right") - 1]
            np.testing.assert_allclose(matrix, found[name], atol=1e-4, err_msg=name)
    assert "deforms" not in messages()


def case_fish_keep_out_of_a_keyed_boat():
    school = short_school(40)
    hull = boat(school)

    def times_inside():
        inside = 0
        for frame in range(20, 100, 2):
            places = [hull.matrix_world.inverted() @ Vector(place) for place in at(frame)[:, :3, 3]]
            inside += (np.abs(places) < (1, 2.5, 2.5)).all(axis=1).sum()
        return inside

    assert times_inside() == 0
    school.jostle_school.obstacles = None
    assert times_inside() > 10


def case_a_rigged_obstacle_is_taken_at_rest_and_carried_by_its_root_bone():
    shark = rigged_shark(obstacles_of(short_school(3)))
    at(40)
    [moving] = simulation().description.moving_obstacles
    np.testing.assert_allclose(moving.mesh.points, [vertex.co for vertex in shark.data.vertices])
    np.testing.assert_allclose(moving.matrices[[0, -1], :3, 3], [(12, -14, -2), (12, 14, -2)], atol=1e-4)
    assert '"Shark" deforms' in messages()
    assert shark.modifiers[0].show_viewport


def case_instances_from_nodes_move_and_follow_the_modifiers_inputs():
    raft = box("Raft", (40, 0, 0), collection=obstacles_of(short_school(3)))
    modifier = raft.modifiers.new("Nodes", "NODES")
    tree = modifier.node_group = addon("instancing").instancing_tree("Logs", collection("Logs"), "FLOAT")
    box("Log", (0, 90, 0), collection=bpy.data.collections["Logs"])
    instancer, clock = tree.nodes["Instance on Points"], tree.nodes.new("GeometryNodeInputSceneTime")
    if hasattr(tree, "interface"):
        size = tree.interface.new_socket("Size", socket_type="NodeSocketFloat")
    else:
        size = tree.inputs.new("NodeSocketFloat", "Size")
    tree.links.new(tree.nodes["Group Input"].outputs["Size"], instancer.inputs["Scale"])
    tree.links.new(clock.outputs["Seconds"], instancer.inputs["Rotation"])
    for frame, value in (5, 1.0), (6, 2.0):
        if hasattr(modifier, "properties"):
            getattr(modifier.properties.inputs, size.identifier).value = value
        else:
            modifier[size.identifier] = value
        raft.update_tag()
        at(frame)
        logs = simulation().description.moving_obstacles
        assert len(logs) == 8
        np.testing.assert_allclose(np.linalg.det(logs[0].matrices), value**3, rtol=1e-4)
    assert "deforms" not in messages()


def case_children_instanced_on_a_boats_vertices_move_with_it():
    hull = boat(short_school(3))
    hull.instance_type = "VERTS"
    box("Fender", parent=hull)
    at(2)
    assert len(simulation().description.moving_obstacles) == 1 + 8


def case_an_obstacle_with_animated_shape_keys_is_taken_in_its_basis():
    puffer = boat(short_school(3))
    puffer.shape_key_add()
    puffed = puffer.shape_key_add()
    puffed.data[0].co.x -= 2
    key(puffed, "value", (1, 1), (50, 0))
    at(20)
    [moving] = simulation().description.moving_obstacles
    np.testing.assert_allclose(moving.mesh.points, [vertex.co for vertex in puffer.data.vertices])
    assert '"Boat" deforms' in messages()


def case_what_the_engine_refuses_is_named():
    settings = short_school(3).jostle_school
    boat(settings.id_data)
    rock = box("Rock", (np.nan, 0, 0), collection=settings.obstacles)
    assert 'obstacle "Rock"' in refusal(bpy.ops.jostle.refresh_school)
    rock.location, rock.data.vertices[0].co.x = (50, 0, 0), np.nan
    assert '"Rock"' in refusal(bpy.ops.jostle.refresh_school)
    rock.data.vertices[0].co.x, settings.shape, settings.shape_mesh = 0, "mesh", box("Card", size=(4, 4, 0))
    assert 'shape "Card"' in refusal(bpy.ops.jostle.refresh_school)


def case_rings_lie_on_an_ocean():
    school = short_school(60)
    water = ocean(school)
    water.rotation_euler.y, water.location.z = 0.1, 1
    bpy.context.scene.frame_set(90)
    depsgraph = bpy.context.evaluated_depsgraph_get()
    sea = water.evaluated_get(depsgraph).data
    sea.calc_loop_triangles()
    points = [water.matrix_world @ vertex.co for vertex in sea.vertices]
    tree = BVHTree.FromPolygons(points, [one.vertices for one in sea.loop_triangles])
    rings = [
        [i.matrix_world @ vertex.co for vertex in i.object.data.vertices[:][::40]]
        for i in depsgraph.object_instances
        if i.is_instance and i.parent.original.get("jostle_role") == "rings"
    ]
    rims = [point for ring in rings for point in ring]
    gaps = [tree.find_nearest(rim)[3] for rim in rims]
    assert len(rings) > 5
    assert np.mean(gaps) < 0.02
    assert max(gaps) < 0.15
    assert f"of {len(points)} points" in simulation().stored


def case_our_own_sheet_is_followed_once_it_has_a_modifier():
    settings = short_school(3).jostle_school
    settings.water.modifiers.new("Displace", "DISPLACE").strength = 3
    at(2)
    assert abs(simulation().school.surface([(0, 0, 0)], 1)[0, 2] - 1.5) < 1e-4
    assert simulation().stored.startswith("1 frame of")
    settings.swell_height = 0.2
    at(2)
    assert "Set Swell Height to 0" in messages()


def case_water_that_cannot_be_sampled_is_refused_by_name():
    school = short_school(3)
    water = ocean(school, resolution=25)
    message = refusal(bpy.ops.jostle.refresh_school)
    assert '"Sea" is too much water' in message
    water.modifiers.clear()
    key(water.modifiers.new("Array", "ARRAY"), "count", (1, 1), (3, 3))
    assert '"Sea" has 8 points on frame 1 but 16 on frame 2' in refusal(bpy.ops.jostle.refresh_school)


def case_keyed_shapes_reach_the_engine():
    settings = short_school(60).jostle_school
    key(settings, "shape", (1, "school"), (10, "ball"), (200, "mesh"))
    bpy.context.scene.frame_end, settings.locator.location = 250, (5, 0, -8)
    assert np.ptp(at(190)[:, :3, 3], axis=0).max() < 9
    assert "needs a Shape Mesh" in messages()
    settings.shape_mesh = box("Bar", (99, 0, 0), scale=(20, 2, 2))
    change = settings.mesh_changes.add()
    change.frame, change.object = 240, add("Word", bpy.data.curves.new("Word", "FONT"), scale=(20, 20, 20))
    change.object.data.body, change.object.data.extrude = "O", 0.1
    at(1)
    frames, (ball, bar, word) = simulation().description.shapes
    assert (frames, ball) == ([10, 200, 240], "ball")
    np.testing.assert_array_equal(bar[1], np.diag([20, 2, 2, 1]))
    assert len(word[0].triangles) > 50


def edit(which, frame, **more):
    bpy.context.scene.frame_set(frame)
    bpy.ops.jostle.edit_list(which=which, **more)


def case_a_hero_is_on_its_marks_and_leaps_on_its_cues():
    settings = add_school(20).jostle_school
    settings.leap_rate = 0
    bpy.ops.jostle.pick_fish(fish=7)
    for frame in (120, 60):
        edit("marks", frame)
    assert "already" in refusal(lambda: edit("marks", 60))
    for frame in (170, 245):
        edit("cues", frame)
    [hero] = settings.overrides
    for mark in hero.marks:
        mark.object.location.y += 1.5
    for mark in hero.marks:
        np.testing.assert_allclose(at(mark.frame)[7, :3, 3], mark.object.location, atol=0.25)
    for cue in hero.cues:
        assert at(cue.frame - 3)[7, 2, 3] < 0 < at(cue.frame + 3)[7, 2, 3]
    assert messages() == ""


def case_a_burst_takes_every_fish_out_within_its_spread():
    settings = short_school().jostle_school
    settings.leap_rate, settings.burst_spread = 0, 1
    edit("bursts", 60)
    heights = np.array([at(frame)[:, 2, 3] for frame in range(50, 90)])
    assert (heights[:7] < 0).all()
    assert (heights.max(axis=0) > 0).all()


def case_a_miss_is_in_the_panel_and_in_the_report_of_a_bake():
    settings = short_school(5).jostle_school
    hero = settings.overrides.add()
    hero.fish, hero.marks.add().object = 3, add("Far", None, (500, 0, -2))
    at(1)
    assert "Fish 3 missed a mark on frame 48" in messages()
    assert "Fish 3 missed a mark on frame 48" in said(lambda: bpy.ops.jostle.bake_school(bend=False))
    hero.marks.clear()
    settings.id_data.hide_render = False
    at(1)
    assert messages() == ""


def case_what_would_do_nothing_is_said():
    school = short_school(5)
    settings = school.jostle_school
    for fish in (9, 2, 2):
        settings.overrides.add().fish = fish
    settings.overrides[2].marks.add()
    box("Proxy", (50, 0, 0), collection=obstacles_of(school), display_type="WIRE")
    ocean(school).modifiers[0].resolution = 9
    settings.locator.users_collection[0].objects.unlink(settings.locator)
    at(1)
    for words in (
        "no fish 9",
        "2 overrides",
        "has no object",
        "as wire",
        "viewport resolution",
        "was deleted",
    ):
        assert words in messages()


def case_a_hidden_fish_is_gone_from_the_picture_and_the_bake_and_changes_no_other():
    school = short_school(6)
    settings = school.jostle_school
    settings.splashes, settings.size_variation, bpy.context.scene.frame_end = False, 0.4, 60
    others = np.delete(at(60), 2, axis=0)
    gone = settings.overrides.add()
    gone.fish, gone.hidden = 2, True
    np.testing.assert_array_equal(at(60), others)
    assert addon("schooling.points").shown_fish(school)[0].tolist() == [0, 1, 3, 4, 5]
    bpy.ops.jostle.bake_school(bend=False)
    baked = bpy.data.collections["Fish School Baked"].objects
    assert [obj.name for obj in baked] == [f"Fish {k}" for k in (0, 1, 3, 4, 5)]


def case_a_school_yields_to_another_and_follows_its_edits():
    sardines, tuna = short_school(30), short_school(10)
    sardines.name, tuna.name, tuna.location = "Sardines", "Tuna", (20, 0, -2)
    tuna.jostle_school.locator.location.x = -10
    alone = {name: at(70, name) for name in ("Sardines", "Tuna")}
    sardines.jostle_school.yields_to.add().object = tuna
    np.testing.assert_array_equal(at(70, "Tuna"), alone["Tuna"])
    yielding = at(70, "Sardines")
    assert not np.array_equal(yielding, alone["Sardines"])
    tuna.jostle_school.locator.location.y = 4
    edited = at(70, "Sardines")
    assert not np.array_equal(edited, yielding)
    reopen()
    np.testing.assert_array_equal(at(70, "Sardines"), edited)
    sardines, tuna = bpy.data.objects["Sardines"], bpy.data.objects["Tuna"]
    tuna.jostle_school.yields_to.add().object = sardines
    select(tuna)
    assert "Tuna yields to Sardines, which yields to Tuna" in refusal(bpy.ops.jostle.refresh_school)
