"""What a school draws: its bodies, the artist's own fish, the random value, and the spray's objects."""

import os
import shutil
from pathlib import Path

import bpy
import numpy as np
from mathutils import Vector
from shots import at, key, reopen, rigged_shark, simulation
from stage import add, add_school, addon, ball, box, collection, names, refusal, scratch, select

SPRAY = ("droplets", "rings", "crowns", "splash_events")


def values(items, name, *shape):
    return addon("common").column(items, name, np.float32, *shape)


def points_of(instance):
    return values(instance.object.data.vertices, "co", 3)


def drawn(obj, read=points_of, frame=None, depsgraph=None):
    """Reads each instance that Blender really makes for the object."""
    if frame is not None:
        bpy.context.scene.frame_set(frame)
    instances = (depsgraph or bpy.context.evaluated_depsgraph_get()).object_instances
    found = (one for one in instances if one.is_instance and one.parent.original == obj)
    return [read(one) for one in found if one.object.type == "MESH"]


def engine_shapes(frame):
    return addon("common").jostle.FishBody().shape(simulation().school.postures(frame / 24))


def spray_of(school):
    return [getattr(school.jostle_school, role) for role in SPRAY]


def update():
    bpy.context.view_layer.update()


def tiny_render(watch=None):
    """Returns the pixels. `watch` is shown each time that the render evaluates."""
    scene = bpy.context.scene
    scene.camera = scene.camera or add("Camera", bpy.data.cameras.new("Camera"), (0, 0, 40))
    scene.render.engine, scene.render.filepath = "CYCLES", scratch("look.exr")
    scene.render.image_settings.file_format = "OPEN_EXR"
    scene.render.resolution_x = scene.render.resolution_y = 8
    scene.cycles.samples, scene.cycles.use_denoising = 1, False

    def handler(_, depsgraph):
        if watch and depsgraph.mode == "RENDER":
            watch(depsgraph)

    bpy.app.handlers.frame_change_post.append(handler)
    try:
        bpy.ops.render.render(write_still=True)
    finally:
        bpy.app.handlers.frame_change_post.remove(handler)
    return np.array(bpy.data.images.load(scratch("look.exr")).pixels).reshape(8, 8, 4)


def case_the_drawn_bend_follows_the_joints():
    school = add_school(20, "EXACT")
    school.jostle_school.glide, school.jostle_school.leap_rate = 2, 1
    shapes, still = np.array(drawn(school, frame=70)), addon("common").jostle.FishBody().mesh.points
    np.testing.assert_allclose(shapes, engine_shapes(70), atol=1e-5)
    joints = np.abs(simulation().school.at(70 / 24).joints[:, :, 1]).max(axis=1)
    tails, spans = np.abs(shapes[:, still[:, 0].argmin(), 2]), np.ptp(shapes[:, :, 2], axis=1)
    gliding = (joints < 0.01) & (at(70)[:, 2, 3] > 0.5)
    assert gliding.any()
    assert tails[gliding].max() < 0.02 < 0.05 < tails.max()
    assert spans[gliding].min() > 0.8 > 0.5 > spans.min()
    school.jostle_school.bodies = "POSES"
    assert 1e-4 < np.abs(np.array(drawn(school, frame=70)) - shapes).max() < 0.1


def case_a_render_affords_exact_bodies_and_holds_its_shapes_for_the_shutter():
    school, scene, seen = add_school(120), bpy.context.scene, {}
    scene.render.use_motion_blur, scene.render.motion_blur_shutter = True, 1.5
    rings = school.jostle_school.rings

    def watch(depsgraph):
        ids, shapes = ([one.value for one in rings.data.attributes[name].data] for name in ("id", "shape"))
        seen[scene.frame_current_final] = (
            drawn(school, depsgraph=depsgraph),
            dict(zip(ids, shapes, strict=True)),
        )

    assert np.abs(drawn(school, frame=70) - engine_shapes(70)).max() > 1e-3
    tiny_render(watch)
    scene.render.use_motion_blur, scene.render.motion_blur_shutter = False, 0.5
    assert {69.25, 70, 70.75} <= seen.keys()
    for frame, (bodies, shapes) in seen.items():
        np.testing.assert_allclose(bodies, engine_shapes(frame), atol=1e-5)
        assert all(shapes.get(id, shape) == shape for id, shape in seen[70][1].items())
    assert seen[69.25][1].keys() != seen[70.75][1].keys()


def case_each_fish_has_a_steady_random_value_that_a_material_reads():
    school, scene = add_school(3), bpy.context.scene
    school.jostle_school.water.hide_render, school.jostle_school.splashes = True, False
    glow = school.material_slots[0].material = addon("schooling.materials").plain("Glow", (0, 0, 0, 1), 1)
    nodes = glow.node_tree.nodes
    random, output = nodes.new("ShaderNodeAttribute"), next(n for n in nodes if n.type == "OUTPUT_MATERIAL")
    random.attribute_type, random.attribute_name = "INSTANCER", "random"
    glow.node_tree.links.new(random.outputs[2], output.inputs[0])
    scene.camera = add("Camera", bpy.data.cameras.new("Camera"))
    scene.camera.data.type, scene.camera.data.ortho_scale = "ORTHO", 0.02
    for bodies in ("EXACT", "POSES"):
        school.jostle_school.bodies = bodies
        infos = [drawn(school, lambda one: one.random_id, frame) for frame in (30, 33, 61)]
        assert infos[0] == infos[1] == infos[2]
        assert len(set(infos[0])) == 3
        scene.camera.location = at(61)[2, :3, 3] + (0, 0, 0.4)
        np.testing.assert_allclose(tiny_render()[4, 4, 0], simulation().school.randoms[2], atol=1e-3)


def case_editing_the_fish_updates_the_school():
    for bodies in ("EXACT", "BASIC"):
        school, tuna = add_school(2, bodies), box("Tuna", size=(4, 1, 1))
        tuna.data.uv_layers.new()
        school.jostle_school.fish, school.jostle_school.splashes = tuna, False
        at(2)
        tuna.data.uv_layers[0].data[5].uv = 0.125, 0.375
        tuna.data.update()
        assert set(drawn(school, lambda one: one.object.data.uv_layers[0].data[5].uv[:], 3)) == {
            (0.125, 0.375)
        }
        tuna.data.materials.append(paint := bpy.data.materials.new("Paint"))
        assert set(drawn(school, lambda one: one.object.data.materials[0].name, 4)) == {paint.name}
        tuna.scale.z = 2
        np.testing.assert_allclose(np.ptp(drawn(school, frame=5)[0][:, 1]), 0.5, atol=0.02)


def straight(school):
    bpy.ops.jostle.refresh_school()
    return values(school.jostle_school.straight_fish.data.vertices, "co", 3)


def case_a_rigged_fish_gives_its_rest_pose_or_its_own_cycle():
    school = add_school(6)
    settings, shark = school.jostle_school, rigged_shark(None)
    rig, eye = shark.parent, box("Eye", size=(0.2, 0.2, 0.2))
    eye.parent, eye.parent_type, eye.parent_bone = rig, "BONE", "Tail"
    rig.animation_data_clear()
    tail = rig.pose.bones["Tail"]
    tail.rotation_euler.z = 0
    settings.fish, settings.forward = rig, "+Y"
    rest = straight(school)
    assert len(rest) == 16
    tail.rotation_euler.z = 0.5
    np.testing.assert_allclose(straight(school), rest, atol=1e-5)
    assert np.ptp(drawn(school, frame=30), axis=0)[:, 1].max() < 0.03

    key(tail, "rotation_euler", (1, (0.6, 0, 0)), (7, (-0.6, 0, 0)), (13, (0.6, 0, 0)))  # as a dolphin swims
    key(rig, "location", (1, (0, 0, 0)), (13, (50, 0, 0)))
    bpy.context.scene.frame_set(30)
    tail.rotation_euler.z, before = 0.25, (names(bpy.data.objects), len(bpy.data.meshes))
    settings.use_cycle, settings.cycle_end = True, 13
    np.testing.assert_allclose(straight(school), rest, atol=1e-5)
    assert (tail.rotation_euler.z, (names(bpy.data.objects), len(bpy.data.meshes))) == (0.25, before)
    shapes = np.array(drawn(school))
    assert np.ptp(shapes, axis=0)[:, 1].max() > 0.15
    assert np.abs(shapes).max() < 0.7
    settings.cycle_end = 1
    assert "Last Frame" in refusal(bpy.ops.jostle.refresh_school)


def case_several_meshes_keep_their_looks_and_open_in_the_air():
    school, parts = add_school(8), collection("Parts")
    settings = school.jostle_school
    body = box("Body", size=(4, 1, 1), collection=parts)
    fin = box("Fin", (0, 1, 0), (1, 1, 0.1), collection=parts, scale=(1, -1, 1))
    box("Cutter", size=(9, 9, 9), collection=parts, display_type="WIRE")
    for obj, u in (body, 0.25), (fin, 0.75):
        obj.data.uv_layers.new(name=obj.name).data.foreach_set("uv", [u] * 48)
        obj.data.materials.append(bpy.data.materials.new(obj.name))
    body.material_slots[0].link = "OBJECT"
    body.material_slots[0].material = bpy.data.materials.new("Scales")
    fin.data.polygons.foreach_set("use_smooth", [True] * 6)
    if hasattr(fin.data, "use_auto_smooth"):
        fin.data.use_auto_smooth = True
    fin.data.normals_split_custom_set(
        [(face.normal + Vector((0, 0, 0.5))).normalized() for face in fin.data.polygons for _ in range(4)]
    )
    fin.shape_key_add()
    wing = fin.shape_key_add(name="Open")
    wing.value = 0.5
    for point in wing.data:
        point.co.y *= 5
    settings.fish_collection, settings.forward, settings.air_shape, settings.glide = parts, "+X", "Open", 1
    settings.leap_rate = 1

    def looks(one):
        mesh = one.object.data
        if hasattr(mesh, "calc_normals_split"):
            mesh.calc_normals_split()
        used = next(layer for layer in mesh.uv_layers if layer.active_render)
        faces = {(mesh.materials[f.material_index].name, used.data[f.loop_start].uv.x) for f in mesh.polygons}
        leans = values(mesh.loops, "normal", 3)[24:, 1] - np.repeat(
            values(mesh.polygons, "normal", 3)[6:, 1], 4
        )
        return faces, np.median(leans)

    faces, lean = drawn(school, looks, 1)[0]
    assert faces == {(body.material_slots[0].name, 0.25), (fin.data.materials[0].name, 0.75)}
    np.testing.assert_allclose(lean, 0.45, atol=0.05)
    widths = [np.ptp(np.array(drawn(school, frame=frame))[:, 8:, 2], axis=1) for frame in (1, 60)]
    np.testing.assert_allclose((widths[0].max(), widths[1][at(60)[:, 2, 3].argmax()]), (0.25, 1.25), atol=0.1)
    assert wing.value == 0.5
    settings.air_shape = "Shut"
    assert 'no shape key "Shut"' in refusal(bpy.ops.jostle.refresh_school)


def case_the_file_is_small_and_has_its_picture():
    school = add_school(20, "POSES")
    before = drawn(school, frame=50)
    bpy.data.orphans_purge(do_recursive=True)
    bpy.ops.wm.save_as_mainfile(filepath=scratch("small.blend"), compress=False, copy=True)
    np.testing.assert_array_equal(drawn(school), before)
    assert os.path.getsize(scratch("small.blend")) < 8e6
    reopen()
    np.testing.assert_array_equal(drawn(bpy.data.objects["Fish School"]), before)
    assert bpy.data.images["flying_fish.png"].packed_file


def case_too_many_exact_fish_are_refused():
    settings = add_school(3, "EXACT").jostle_school
    settings.fish, settings.count = ball("Puffer", (0, 0, 0), subdivisions=5), 7000
    assert "At most 6,548 of these fish" in refusal(bpy.ops.jostle.refresh_school)


def case_an_old_school_takes_the_new_look_and_can_go_back():
    bpy.ops.wm.open_mainfile(
        filepath=shutil.copy(Path(__file__).with_name("version_1.blend"), scratch("old.blend"))
    )
    select(school := bpy.data.objects["Fish School"])
    old, places = drawn(school, frame=80), at(80)
    assert (school.jostle_school.bodies, spray_of(school)) == ("BASIC", [None] * 4)
    assert len(old) > 40
    school.modifiers[0].node_group.nodes.new("NodeFrame").name = "Notes"
    bpy.ops.jostle.use_new_look()
    np.testing.assert_allclose(drawn(school), engine_shapes(80), atol=1e-5)
    np.testing.assert_array_equal(at(80), places)
    assert [one.value for one in school.data.attributes["shape"].data] == simulation().school.at(
        80 / 24
    ).poses.tolist()
    reopen()
    school = bpy.data.objects["Fish School"]
    school.jostle_school.bodies = "BASIC"
    np.testing.assert_array_equal(np.concatenate(drawn(school, frame=80)), np.concatenate(old))
    assert "Notes" in school.modifiers[0].node_group.nodes
    assert not any(obj.data.vertices for obj in spray_of(school))


def case_poses_that_the_release_made_of_an_own_fish_are_kept():
    school = add_school(3, "BASIC")
    school.jostle_school.fish = box("Tuna", size=(4, 1, 1))
    at(2)
    tree = school.modifiers[0].node_group
    tree["jostle_signature"], school.jostle_school.version = "Tuna AUTO +Z 0123abcd", 2
    tree.nodes["Collection Info"].inputs[0].default_value.objects[0].data.name = "Sculpted"
    reopen()
    shapes = bpy.data.objects["Fish School"].modifiers[0].node_group.nodes["Collection Info"].inputs[0]
    assert shapes.default_value.objects[0].data.name == "Sculpted"


def case_nodes_of_the_artists_own_get_the_points_of_the_first_release():
    def columns(school):
        at(70)
        return [[one.value for one in school.data.attributes[name].data] for name in ("shape", "id", "size")]

    old, new = add_school(30, "BASIC"), add_school(30)
    assert columns(new) == [values[:30] for values in columns(old)]
    new.modifiers[0].node_group = bpy.data.node_groups.new("Own", "GeometryNodeTree")
    assert columns(new) == columns(old)
    assert max(columns(new)[0]) > 31
    assert not any(obj.data.vertices for obj in spray_of(new))


def case_a_fish_brings_its_children_when_its_school_is_appended():
    settings = add_school(3).jostle_school
    settings.fish = rig = add("Rig")
    box("Body", size=(4, 1, 1), parent=rig)
    box("Fin", parent=rig)
    bpy.ops.wm.save_as_mainfile(filepath=scratch("source.blend"), copy=True)
    for is_appended in (False, True):
        if is_appended:
            bpy.data.batch_remove([*bpy.data.objects])
            bpy.ops.wm.append(directory=scratch("source.blend") + "/Object/", filename="Fish School")
        school = bpy.data.objects["Fish School"]
        assert len(drawn(school, frame=5)[0]) == 16
        assert not simulation().error
        select(bpy.data.objects["Fin"])
        bpy.ops.object.delete()
        assert len(drawn(school, frame=6)[0]) == 8
    bpy.data.batch_remove([*bpy.data.objects, *bpy.data.libraries])


def case_the_spray_is_drawn_as_the_engine_gives_it():
    school = add_school(30)
    school.jostle_school.leap_rate = 1
    school.jostle_school.swell_height, jostle = 0.3, addon("common").jostle
    droplets, rings, crowns, events = spray_of(school)
    at(70)
    engine = simulation().school
    spray = engine.spray(70 / 24)
    for obj, role, shapes in zip((droplets, rings, crowns), SPRAY, jostle.spray_shapes(), strict=False):
        pieces = getattr(spray, role)
        assert len(pieces.ids)
        np.testing.assert_allclose(
            drawn(obj, lambda one: np.array(one.matrix_world)), pieces.matrices(), atol=1e-4
        )
        for shown, shape in zip(drawn(obj), pieces.shapes, strict=True):
            np.testing.assert_allclose(shown, shapes.parts[shape].points, atol=1e-6)
        np.testing.assert_allclose(values(obj.data.attributes["age"].data, "value"), pieces.ages, atol=1e-6)
    velocities = values(droplets.data.attributes["velocity"].data, "vector", 3)
    np.testing.assert_allclose(velocities, spray.droplets.velocities, atol=1e-5)
    assert droplets.visible_shadow
    assert not rings.visible_shadow
    places = values(events.data.vertices, "co", 3) + school.location
    assert len(places)
    np.testing.assert_allclose(places, engine.splashes(70 / 24 - 0.2, 70 / 24).positions, atol=1e-4)
    events.modifiers[0].show_viewport = True
    assert len(events.evaluated_get(bpy.context.evaluated_depsgraph_get()).data.polygons) == 80 * len(places)
    rings.material_slots[0].material = scum = bpy.data.materials.new("Scum")
    update()
    assert set(
        drawn(rings, lambda one: one.object.data.materials[one.object.data.polygons[0].material_index].name)
    ) == {scum.name}


def case_a_large_school_thins_its_spray_only_in_the_viewport():
    school, seen = add_school(2001), []
    school.jostle_school.cone, rings = True, school.jostle_school.rings

    def makers(*_):
        seen.append({one.value % 2 for one in rings.data.attributes["fish"].data})

    at(40)
    makers()
    assert seen == [{0}]
    tiny_render(makers)
    assert {0, 1} in seen


def case_a_school_that_is_keyed_off_renders_no_spray():
    school, counts = add_school(30), []
    key(school, "hide_render", (1, False), (70, True))
    for frame in (70, 69):
        at(frame)
        tiny_render(
            lambda depsgraph: counts.append(len(drawn(school.jostle_school.rings, depsgraph=depsgraph)))
        )
        assert any(counts) == (frame == 69)


def case_the_spray_follows_its_school():
    school, sea = add_school(30), collection("Sea")
    spray = spray_of(school)
    school.hide_render = True
    school.hide_set(True)
    update()
    assert all(obj.hide_render and obj.hide_get() for obj in spray)
    school.hide_render = False
    update()
    at(2)
    school.hide_set(False)
    at(3)
    assert not any(obj.hide_get() for obj in spray)
    spray[1].hide_render = True
    bpy.context.scene.collection.objects.unlink(school)
    sea.objects.link(school)
    school.jostle_school.obstacles = sea
    before = drawn(school, frame=70)
    assert names(school.children) == names(spray)  # The glTF exporter writes every child.
    assert [obj.hide_render for obj in spray] == [False, True, False, False]
    assert all(obj.users_collection == (sea,) for obj in spray)
    assert not simulation().description.obstacles
    assert not simulation().description.moving_obstacles

    for chosen in ([school], [school, *spray]):
        select(*chosen)
        bpy.ops.object.duplicate()
        twin = bpy.context.active_object
        twin.jostle_school.cone, twin.jostle_school.splashes = True, False
        assert len(drawn(twin, frame=70)[0]) != len(before[0])
        np.testing.assert_array_equal(drawn(school), before)
        assert drawn(spray[0])
        assert len(sea.objects) == 10
        select(twin)
        bpy.ops.object.delete()
        update()
        assert names(sea.objects) == names([school, *spray])

    select(spray[2])
    bpy.ops.object.duplicate()
    frozen = bpy.context.active_object
    select(school)
    bpy.ops.object.delete()
    update()
    assert sea.objects[:] == [frozen]


def case_the_look_comes_with_a_school_that_is_appended_linked_or_overridden():
    school = add_school(10)
    bodies, droplets = drawn(school, frame=70), len(drawn(school.jostle_school.droplets))
    assert droplets
    at(1)
    bpy.ops.wm.save_as_mainfile(filepath=scratch("source.blend"), copy=True)
    for way in ("append", "link", "override"):
        bpy.data.batch_remove([*bpy.data.objects, *bpy.data.libraries])
        bring = bpy.ops.wm.append if way == "append" else bpy.ops.wm.link
        bring(directory=scratch("source.blend") + "/Object/", filename="Fish School")
        update()
        assert not [name for name in names() if name.startswith(".")]
        if way == "override":
            bpy.data.objects["Fish School"].override_create(remap_local_usages=True)
        at(2)
        reopen()
        school = bpy.context.scene.objects["Fish School"]
        np.testing.assert_allclose(drawn(school, frame=70), bodies, atol=0.1 if way == "link" else 1e-6)
        shown = [obj for obj in bpy.context.scene.objects if obj.get("jostle_role") == "droplets"]
        assert [len(drawn(obj)) for obj in shown] == [droplets], way
        assert not simulation().error
    bpy.data.batch_remove([*bpy.data.objects, *bpy.data.libraries])
