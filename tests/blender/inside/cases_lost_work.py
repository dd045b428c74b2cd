"""A school changes and removes nothing of the artist's."""

import shutil
from pathlib import Path

import bpy
import numpy as np
from stage import add, add_school, addon, box, collection, fish, refusal, scratch, select


def carried_school():
    """Its inputs are sampled in both ways: by stepping through a scratch scene, and through the real one."""
    school = add_school(5)
    scene, settings = bpy.context.scene, school.jostle_school
    scene.frame_end = 20
    settings.locator.parent = carrier = add("Carrier")
    driver = carrier.driver_add("location", 1).driver
    driver.expression = "min(40, 2 * var)"
    target = driver.variables.new().targets[0]
    target.id_type, target.id, target.data_path = "SCENE", scene, "frame_current"
    settings.yields_to.add().object = leader = add_school(5)
    bait = add("Bait")
    animate(bait, "location", (0, 0, 0), (0, 40, 0))
    leader.jostle_school.locator.constraints.new("COPY_LOCATION").target = bait
    select(school)
    return school


def put(owner, path, value):
    if path.startswith("["):
        owner[bpy.utils.unescape_identifier(path[2:-2])] = value
        owner.id_data.update_tag()
    else:
        inner, _, name = path.rpartition(".")
        setattr(owner.path_resolve(inner) if inner else owner, name, value)


def animate(owner, path, first, last):
    for frame, value in (1, first), (20, last):
        put(owner, path, value)
        owner.keyframe_insert(path, frame=frame)


def rig(name):
    obj = add(name, bpy.data.armatures.new(name))
    select(obj)
    bpy.ops.object.mode_set(mode="EDIT")
    for bone in ("Arm.L", 'The "other" [arm]'):
        obj.data.edit_bones.new(bone).tail = 0, 0, 1
    bpy.ops.object.mode_set(mode="OBJECT")
    return obj


def push_down(owner):
    animation = owner.animation_data
    strip = animation.nla_tracks.new().strips.new("Strip", 1, animation.action)
    animation.action = None
    return strip


def unkeyed_changes(school):
    """Animates one property of every kind, changes each by hand, and returns a check that they all hold."""
    scene, prop, stripped = bpy.context.scene, box("Prop"), rig("Stripped")
    bones = rig("Rig").pose.bones
    prop.shape_key_add()
    smile = prop.shape_key_add(name="Smile")
    paint = bpy.data.materials.new("Paint")
    if paint.node_tree is None:
        paint.use_nodes = True
    prop.data.materials.append(paint)
    shader = paint.node_tree.nodes["Principled BSDF"]
    rows = [
        (bones[0], "location", (0, 0, 0), (1, 0, 0), (0, 2, 0)),
        (bones[1], "rotation_quaternion", (1, 0, 0, 0), (0, 1, 0, 0), (0.5, 0.5, 0.5, 0.5)),
        (bones[1], '["ik.fk"]', 0.0, 1.0, 0.75),
        (stripped.pose.bones[0], "scale", (1, 1, 1), (2, 2, 2), (3, 4, 5)),
        (add("Camera", bpy.data.cameras.new("Camera")).data, "lens", 20, 80, 135),
        (add("Lamp", bpy.data.lights.new("Lamp", "POINT")).data, "color", (1, 1, 1), (0, 0, 0), (1, 0, 0.5)),
        (smile, "value", 0, 1, 3),
        (smile, "slider_max", 1, 2, 4),
        (paint, "roughness", 0, 1, 0.875),
        (shader.inputs["Base Color"], "default_value", (0, 0, 0, 1), (1, 1, 1, 1), (1, 0, 0, 1)),
        (scene.world.node_tree.nodes["Background"].inputs[1], "default_value", 1, 2, 7),
        (prop, "location", (0, 0, 0), (1, 1, 1), (5, 6, 7)),
        (prop, "delta_scale", (1, 1, 1), (2, 2, 2), (3, 3, 3)),
        (prop, "hide_render", False, False, True),
        (prop, "display_type", "SOLID", "SOLID", "WIRE"),
        (prop, r'["a \"count\""]', 1, 5, 9),
        (prop, '["tint"]', (0.0, 0.0), (1.0, 1.0), (4.0, 5.0)),
        (prop.modifiers.new("Bevel", "BEVEL"), "width", 0.125, 0.25, 0.5),
        (prop.constraints.new("LIMIT_SCALE"), "influence", 0, 1, 0.875),
        (prop.data, "vertices[2].co", (0, 0, 0), (1, 1, 1), (2, 3, 4)),
        (scene.render, "motion_blur_shutter", 0.25, 0.5, 0.75),
        (school.jostle_school, "speed", 4, 8, 12),
    ]
    for owner, path, first, last, _ in rows:
        animate(owner, path, first, last)
    gone = prop.modifiers.new("Gone", "ARRAY")
    animate(gone, "count", 1, 2)
    next(
        c for c in addon("common").fcurves(prop) if "Gone" in c.data_path
    ).data_path = 'modifiers["No"].count'
    strip = push_down(stripped)
    strip.use_animated_influence = True
    animate(strip, "influence", 1, 0.5)
    scene.timeline_markers.new("Cut", frame=1).camera = bpy.data.objects["Camera"]
    chosen = add("Chosen", bpy.data.cameras.new("Chosen"))
    scene.frame_set(7, subframe=0.5)
    select(school)

    scene.camera = chosen
    for owner, path, *_, value in reversed(rows):
        put(owner, path, value)
    bpy.context.view_layer.update()

    def check():
        depsgraph = bpy.context.evaluated_depsgraph_get()
        now = [(path, owner.path_resolve(path), value) for owner, path, *_, value in rows]
        lost = [path for path, found, value in now if not np.array_equal(found, value)]
        assert not lost, lost
        assert (scene.camera, scene.frame_current_final) == (chosen, 7.5)
        assert prop.evaluated_get(depsgraph)['a "count"'] == 9
        assert bones[0].matrix.translation.length == 2
        scene.timeline_markers.clear()
        scene.animation_data_clear()

    return check


def sampled_end(school):
    return addon("schooling.simulation").simulation_of(school).school.target()[1][-1].tolist()


def case_refreshing_keeps_unkeyed_changes():
    school = carried_school()
    check = unkeyed_changes(school)
    bpy.ops.jostle.refresh_school()
    check()
    assert sampled_end(school) == [15, 40, 0]


def case_saving_keeps_unkeyed_changes():
    school = carried_school()
    check = unkeyed_changes(school)
    school.jostle_school.start_frame = 2  # so that everything must be sampled again
    bpy.ops.wm.save_as_mainfile(filepath=scratch("posed.blend"), copy=True)
    check()
    assert sampled_end(school) == [15, 40, 0]


def case_baking_and_a_new_fish_keep_unkeyed_changes():
    school = carried_school()
    check = unkeyed_changes(school)
    school.jostle_school.fish, school.jostle_school.start_frame = bpy.data.objects["Prop"], 2
    bpy.ops.jostle.bake_school()
    check()


def case_an_unkeyed_mask_is_kept():
    carried_school()
    mask, area = bpy.data.masks.new("Matte"), bpy.data.screens["Layout"].areas[0]
    mask.layers.active = mask.layers.new()
    point = mask.layers.active.splines.new().points[0]
    point.select = True
    was, area.type = area.type, "IMAGE_EDITOR"
    area.spaces.active.mode, area.spaces.active.mask = "MASK", mask
    with bpy.context.temp_override(area=area):
        bpy.ops.mask.shape_key_insert()
    area.type = was
    add("Matted")["mask"] = mask  # so that the scene evaluates it
    bpy.context.view_layer.update()
    point.co = 0.25, 0.75
    bpy.ops.jostle.refresh_school()
    assert point.co[:] == (0.25, 0.75)


def case_a_falling_rigid_body_still_leads_the_school():
    school = add_school(5)
    bpy.context.scene.frame_end = 24
    school.jostle_school.locator = weight = box("Weight")
    select(weight)
    bpy.ops.rigidbody.object_add()
    select(school)
    bpy.ops.jostle.refresh_school()
    times, places = addon("schooling.simulation").simulation_of(school).school.target()
    fallen = -np.interp(25 / 24, times, places[:, 2])
    bpy.ops.rigidbody.world_remove()
    assert 4.6 < fallen < 5.2  # in one second


def released_school():
    bpy.ops.wm.open_mainfile(
        filepath=shutil.copy(Path(__file__).with_name("version_1.blend"), scratch("old.blend"))
    )
    select(bpy.data.objects["Fish School"])
    return bpy.data.objects["Fish School"]


def tree_of(school):
    return school.modifiers[0].node_group


def shapes_of(school):
    return tree_of(school).nodes["Collection Info"].inputs[0].default_value


def drawn_sizes(school):
    """The numbers of vertices in the meshes that Blender really draws the fish with."""
    instances = bpy.context.evaluated_depsgraph_get().object_instances
    sizes = [len(i.object.data.vertices) for i in instances if i.is_instance and i.parent.original == school]
    return set(sizes[: school.jostle_school.count])


def tick_cone(school, on=True):
    school.jostle_school.cone = on
    select(school)
    bpy.ops.jostle.refresh_school()
    jostle = addon("common").jostle
    return {len(jostle.FishBody(jostle.cone_mesh() if on else None).mesh.points)}


def check_additions_survive(school):
    tree, shapes, reef = tree_of(school), shapes_of(school), collection("Reef")
    box("Coral", collection=reef)
    info, join = tree.nodes.new("GeometryNodeCollectionInfo"), tree.nodes.new("GeometryNodeJoinGeometry")
    info.name, info.inputs[0].default_value = "A Reef", reef
    tree.links.new(info.outputs[0], join.inputs[0])
    box("Lure", collection=shapes)
    shapes.children.link(bpy.data.collections.new("More"))
    twin = shapes.objects[5].copy()
    twin.data = twin.data.copy()
    shapes.objects.link(twin)
    borrowed = add("Borrowed", shapes.objects[6].data)
    trophy = shapes.objects[7]
    reef.objects.link(trophy)
    shapes.objects[30].data = box("Carved").data
    bpy.data.objects.remove(bpy.data.objects["Carved"])
    kept = {obj.name: len(obj.data.vertices) for obj in (twin, borrowed, trophy)} | {"Coral": 8, "Lure": 8}

    for on in (True, False, True):
        assert tick_cone(school, on) == drawn_sizes(school)
    meshes = len(bpy.data.meshes)
    tick_cone(school, False)
    cone = tick_cone(school)
    assert len(bpy.data.meshes) == meshes
    assert tree_of(school) == tree
    bpy.ops.wm.save_as_mainfile(filepath=scratch("added.blend"))
    bpy.ops.wm.open_mainfile(filepath=scratch("added.blend"))

    school = bpy.data.objects["Fish School"]
    assert drawn_sizes(school) == cone
    assert {name: len(bpy.data.objects[name].data.vertices) for name in kept} == kept
    info = tree_of(school).nodes["A Reef"]
    assert (info.inputs[0].default_value.name, len(info.outputs[0].links)) == ("Reef", 1)
    assert "More" in shapes_of(school).children
    assert "Carved" in bpy.data.meshes
    bpy.data.meshes.remove(bpy.data.meshes["Carved"])


def case_a_new_fish_keeps_what_the_artist_added_to_the_nodes_and_shapes():
    check_additions_survive(add_school(5, "BASIC"))


def case_so_does_the_default_look():
    school, reef = add_school(5), collection("Reef")
    box("Coral", collection=reef)
    info = tree_of(school).nodes.new("GeometryNodeCollectionInfo")
    info.name, info.inputs[0].default_value = "A Reef", reef
    school.material_slots[0].material = paint = bpy.data.materials.new("Paint")
    trophy = add("Trophy", school.jostle_school.straight_fish.data)
    before = drawn_sizes(school)
    bpy.ops.object.duplicate()
    twin = bpy.context.active_object
    assert tick_cone(twin) == drawn_sizes(twin) != before == drawn_sizes(school)
    for on in (True, False):
        assert tick_cone(school, on) == drawn_sizes(school)
    for one in (school, twin):
        assert tree_of(one).nodes["A Reef"].inputs[0].default_value.objects.keys() == ["Coral"]
    assert {len(trophy.data.vertices)} == before
    assert school.jostle_school.straight_fish.data.materials[:] == [paint]


def case_so_does_a_school_from_version_1():
    check_additions_survive(released_school())


def case_duplicates_keep_their_own_fish():
    for make in (lambda: add_school(5, "BASIC"), released_school):
        school = make()
        before = drawn_sizes(school)
        tree_of(school).nodes.new("NodeFrame").name = "Notes"
        spare = tree_of(school).copy()
        spare.use_fake_user = True
        bpy.ops.object.duplicate()
        twin = bpy.context.active_object
        assert tick_cone(twin) == drawn_sizes(twin) != before == drawn_sizes(school)
        assert "Notes" in tree_of(twin).nodes
        assert tick_cone(school) == drawn_sizes(school)
        poses = spare.nodes["Collection Info"].inputs[0].default_value.objects[:31]
        assert {len(obj.data.vertices) for obj in poses} == before
        bpy.data.node_groups.remove(spare)


def case_a_node_tree_of_the_artists_own_stays_on_the_school():
    school = add_school(5)
    own = school.modifiers[0].node_group = bpy.data.node_groups.new("Own", "GeometryNodeTree")
    tick_cone(school)
    assert tree_of(school) == own
    school.modifiers.clear()
    assert tick_cone(school) == drawn_sizes(school)
    school.modifiers[0].name = "Renamed"
    assert tick_cone(school, False) == drawn_sizes(school)
    assert len(school.modifiers) == 1


def case_the_artists_own_mesh_is_never_written_to():
    school = add_school(5)
    pond, statue = box("Pond").data, box("Statue").data
    bpy.data.batch_remove([bpy.data.objects["Pond"], bpy.data.objects["Statue"]])
    school.jostle_school.water.data = pond
    bpy.context.scene.frame_set(2)
    assert {vertex.co.z for vertex in pond.vertices} == {-0.5, 0.5}
    points, school.data = school.data, statue
    bpy.context.scene.frame_set(3)
    assert len(statue.polygons) == 6
    assert "geometry of your own" in refusal(bpy.ops.jostle.refresh_school)
    school.data = points
    bpy.ops.jostle.refresh_school()
    assert len(fish()) == 5


def join(obj, other):
    select(obj, other)
    bpy.ops.object.join()


def case_loose_vertices_joined_to_the_school_are_kept():
    for make in (lambda: add_school(5), released_school):
        school, cloud = make(), bpy.data.meshes.new("Cloud")
        cloud.from_pydata([(k, 0, 9) for k in range(50)], [], [])
        count = len(school.data.vertices) + 50
        join(school, add("Cloud", cloud))
        bpy.context.scene.frame_set(4)
        assert len(school.data.vertices) == count
        assert "geometry of your own" in refusal(bpy.ops.jostle.refresh_school)


def school_with_the_swell_of_version_1():
    """There the heights of the water are the swell, and nothing records that."""
    school = add_school(5)
    school.jostle_school.swell_height = 0.3
    bpy.context.scene.frame_set(20)
    water = school.jostle_school.water
    water.data.attributes.remove(water.data.attributes["jostle_swell"])
    del water["jostle_sheet"]
    bpy.context.scene.frame_set(21)
    school.jostle_school.swell_height = 0
    bpy.context.scene.frame_set(22)
    return school


def case_a_subdivided_water_still_shows_the_swell_alone():
    settings = add_school(5).jostle_school
    settings.swell_height = 0.2
    bpy.context.scene.frame_set(2)
    count = len(settings.water.data.vertices)
    select(settings.water)
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.context.scene.frame_set(3)
    bpy.ops.mesh.select_all(action="SELECT")
    bpy.ops.mesh.subdivide()
    bpy.ops.object.mode_set(mode="OBJECT")
    settings.swell_height = 0
    bpy.context.scene.frame_set(4)
    assert len(settings.water.data.vertices) > count
    assert {round(vertex.co.z, 4) for vertex in settings.water.data.vertices} == {0}


def case_the_swell_is_added_to_what_the_artist_made_of_the_water():
    for make in (lambda: add_school(5), school_with_the_swell_of_version_1):
        settings = make().jostle_school
        water = settings.water
        water.data.vertices[0].co.z += 3
        island = box("Island")
        island.location.z = water.location.z
        join(water, island)
        settings.swell_height = 0.2
        for frame in range(2, 12):
            bpy.context.scene.frame_set(frame)
        assert 0.05 < max(vertex.co.z for vertex in water.data.vertices[1:-8]) <= 0.2001
        settings.swell_height = 0
        bpy.context.scene.frame_set(12)
        heights = [round(vertex.co.z, 4) for vertex in water.data.vertices]
        assert (heights[0], set(heights[1:-8]), set(heights[-8:])) == (3, {0}, {-0.5, 0.5})


def case_a_material_put_on_a_pose_is_kept():
    school = add_school(5, "BASIC")
    pose = shapes_of(school).objects[5]
    pose.data.materials[0] = bpy.data.materials.new("Scales")
    for on in (True, False):
        tick_cone(school, on)
        assert [material.name for material in pose.data.materials] == ["Scales"]
    school.jostle_school.fish = box("Tuna")
    tick_cone(school, False)
    assert not pose.data.materials
    bpy.ops.wm.save_as_mainfile(filepath=scratch("scales.blend"))
    bpy.ops.wm.open_mainfile(filepath=scratch("scales.blend"))
    assert "Scales" in bpy.data.materials
