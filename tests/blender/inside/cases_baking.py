"""Compares a bake, and what comes back of it from Blender's exporters, with the engine's points."""

import json
from pathlib import Path
from unittest import mock

import addon_utils
import bpy
import numpy as np
from mathutils.kdtree import KDTree
from shots import key, simulation
from stage import add_school, addon, addon_name, box, said, scratch, select

FIRST, LAST = 40, 64
FRAMES = 46, 54, 62


def leaping_school(count=3):
    bpy.context.scene.frame_start = 1
    school = add_school(count)
    school.jostle_school.leap_rate, school.jostle_school.length = 0.5, 0.8
    bpy.context.scene.frame_start, bpy.context.scene.frame_end = FIRST, LAST
    bpy.context.scene.frame_set(FIRST)
    return school


def expected(school):
    """Returns the engine's points on each of FRAMES, under the first word of the objects that draw them."""
    jostle, engine = addon("common").jostle, simulation().school
    body, mesh = addon("schooling.models").read_fish(school, bpy.context.scene)
    bpy.data.meshes.remove(mesh)
    frames = {}
    for frame in FRAMES:
        time = frame / 24
        points = {"Fish": body.shape(engine.postures(time), engine.at(time).matrices()).reshape(-1, 3)}
        for kind, shapes in jostle.spray_shapes()._asdict().items():
            pieces = getattr(engine.spray(time), kind)
            placed = zip(pieces.shapes, pieces.matrices(), strict=True)
            drawn = [shapes.parts[k].points @ matrix[:3, :3].T + matrix[:3, 3] for k, matrix in placed]
            points[kind[:-1].title()] = np.concatenate([np.zeros((0, 3)), *drawn])
        frames[frame] = points
    assert all(any(len(points[word]) for points in frames.values()) for word in frames[FRAMES[0]])
    assert max(engine.postures(frame / 24)[:, 5].max() for frame in FRAMES) > 0.9
    return frames


def column(items, name, dtype):
    items.foreach_get(name, values := np.empty(3 * len(items), dtype))
    return values.reshape(-1, 3)


def shown(word, least_size):
    """Returns the points of the faces that are at least this large."""
    depsgraph, found = bpy.context.evaluated_depsgraph_get(), [np.zeros((0, 3))]
    for obj in bpy.context.scene.objects:
        if obj.type == "MESH" and obj.name.startswith(word) and "School" not in obj.name:
            evaluated = obj.evaluated_get(depsgraph)
            mesh, matrix = evaluated.data, np.array(evaluated.matrix_world)
            mesh.calc_loop_triangles()

            points = column(mesh.vertices, "co", np.float32) @ matrix[:3, :3].T + matrix[:3, 3]
            corners = column(mesh.loop_triangles, "vertices", np.int32)
            is_seen = np.ptp(points[corners], axis=1).max(axis=1) >= least_size
            found.append(points[np.unique(corners[is_seen])])
    return np.concatenate(found)


def furthest(points, others):
    tree = KDTree(len(others))
    for k, point in enumerate(others.tolist()):
        tree.insert(point, k)
    tree.balance()
    return max((tree.find(point)[2] if len(others) else np.inf for point in points[::5].tolist()), default=0)


def assert_shows(frames, delay=0, slack=0):
    """Skinning differs a little from exact bending, and a crown is blended between fewer shapes."""
    for frame, kinds in frames.items():
        bpy.context.scene.frame_set(frame + delay)
        for word, points in kinds.items():
            within = slack + (0.06 if word == "Crown" else 0.025)
            assert (extra := furthest(shown(word, 5e-4), points)) < within, (frame, word, extra)
            assert (missing := furthest(points, shown(word, 0))) < within, (frame, word, missing)


def empty_scene():
    bpy.data.batch_remove([*bpy.data.objects, *bpy.data.collections, *bpy.data.actions])


def case_a_bake_draws_the_fish_and_their_spray_with_no_add_on():
    for share_rigs in (False, True):
        empty_scene()
        school = leaping_school()
        frames, randoms = expected(school), simulation().school.randoms
        events = simulation().school.splashes(FIRST / 24, (LAST + 1) / 24)
        bpy.ops.jostle.bake_school(share_rigs=share_rigs)
        assert bpy.context.view_layer.objects.active == school
        assert sum(obj.type == "ARMATURE" for obj in bpy.data.objects) == (1 if share_rigs else 4)
        points = bpy.data.objects["Splash Events"].data
        np.testing.assert_allclose([one.co for one in points.vertices], events.positions, atol=1e-4)
        np.testing.assert_allclose(
            [one.value for one in points.attributes["frame"].data], events.times * 24, 1e-6
        )
        fish = bpy.data.collections["Fish School Baked"].objects
        assert [(obj.name, obj["random"]) for obj in fish] == [(f"Fish {k}", randoms[k]) for k in range(3)]
        assert all(obj.data.uv_layers and obj.data.materials[0] for obj in fish)
        shadows = [bpy.data.objects[name].visible_shadow for name in ("Droplets", "Ring 0", "Crown 0")]
        assert shadows == [True, False, True]
        for bone in (bone for obj in bpy.data.objects if obj.pose for bone in obj.pose.bones):
            bone.matrix_basis.identity()  # as the glTF exporter does
        addon_utils.disable(name := addon_name(), default_set=True)
        try:
            assert_shows(frames)
        finally:
            addon_utils.enable(name, default_set=True)


def case_a_bake_plays_the_artists_own_swim_cycle():
    school, model = leaping_school(), box("Model", size=(2, 0.3, 0.5))
    model.shape_key_add()
    swell = model.shape_key_add(name="Swell")
    swell.data[0].co.y += 0.6
    for frame, value in ((1, 0), (9, 1), (17, 0)):
        swell.value = value
        swell.keyframe_insert("value", frame=frame)
    settings = school.jostle_school
    settings.fish, settings.use_cycle, settings.cycle_start, settings.cycle_end = model, True, 1, 17
    select(school)
    bpy.ops.jostle.refresh_school()
    frames = expected(school)
    bpy.ops.jostle.bake_school(share_rigs=True)
    assert len(bpy.data.objects["Fish 0"].data.shape_keys.key_blocks) == 17
    assert_shows(frames)


def exported(write, read, file, share_rigs=True, **judging):
    """An earlier bake of other fish is made and deleted first, and must leave no clip behind."""
    empty_scene()
    leaping_school(1).jostle_school.splashes = False
    bpy.ops.jostle.bake_school(share_rigs=True)
    bpy.data.batch_remove([*bpy.data.objects, *bpy.data.collections])
    frames = expected(leaping_school())
    bpy.ops.jostle.bake_school(share_rigs=share_rigs)
    write(filepath=scratch(file))
    if read:
        empty_scene()
        read(filepath=scratch(file))
        assert_shows(frames, **judging)
        assert all(
            obj.data.uv_layers for obj in bpy.data.objects if obj.name.startswith("Droplets") and obj.data
        )


def case_a_bake_comes_back_from_gltf_as_one_clip():
    """Before 3.5, the importer does not run with today's NumPy."""
    read = bpy.app.version >= (3, 5) and bpy.ops.import_scene.gltf
    for share_rigs in (False, True):
        exported(bpy.ops.export_scene.gltf, read, "school.glb", share_rigs)
        data = Path(scratch("school.glb")).read_bytes()
        tree = json.loads(data[20 : 20 + int.from_bytes(data[12:16], "little")])
        (clip,) = tree["animations"]
        assert not [node["name"] for node in tree["nodes"] if node["name"].startswith(".")]
        played = {
            (tree["nodes"][one["target"]["node"]]["name"], one["target"]["path"]) for one in clip["channels"]
        }
        assert {("Fish 2", "weights"), ("Fish 2 Tail", "rotation"), ("Crown 0", "weights")} < played


def case_a_bake_comes_back_from_fbx_and_from_alembic_if_blender_has_that():
    """The FBX exporter simplifies curves, and starts a clip at time 0, which is imported as frame 1."""

    def beside_a_boat(filepath):
        """The exporter makes a clip of the boat's action on the rig too."""
        key(box("Boat"), "location", (1, (0, 0, 0)), (9, (5, 0, 0)))
        bpy.ops.export_scene.fbx(filepath=filepath)

    exported(beside_a_boat, bpy.ops.import_scene.fbx, "school.fbx", delay=1 - FIRST, slack=0.03)
    exported(
        bpy.ops.export_scene.fbx, bpy.ops.import_scene.fbx, "school.fbx", False, delay=1 - FIRST, slack=0.03
    )
    assert Path(scratch("school.fbx")).read_bytes().count(b"\x00\x01AnimStack") == 1
    for share_rigs in (False, True) if bpy.app.build_options.alembic else ():
        exported(bpy.ops.wm.alembic_export, bpy.ops.wm.alembic_import, "school.abc", share_rigs)


def case_exporting_many_rigs_plays_the_shot_once_and_binds_a_fish_only_to_its_own_rig():
    frames = expected(leaping_school())
    with mock.patch.object(addon("schooling.bake"), "FISH_PER_RIG", 2):
        bpy.ops.jostle.bake_school(share_rigs=True)
    key(box("Boat"), "location", (1, (0, 0, 0)), (144, (5, 0, 0)))
    bpy.ops.wm.save_as_mainfile(filepath=scratch("baked.blend"))
    bpy.ops.wm.open_mainfile(filepath=scratch("baked.blend"))
    select(*bpy.data.collections["Fish School Baked"].all_objects)
    played = []
    bpy.app.handlers.frame_change_post.append(count := lambda *_: played.append(1))
    try:
        bpy.ops.export_scene.fbx(filepath=scratch("school.fbx"), use_selection=True)
        assert LAST - FIRST < len(played) < 2 * (LAST - FIRST)
        played.clear()
        bpy.ops.export_scene.gltf(filepath=scratch("school.glb"), use_selection=True)
        assert len(played) < 2 * (LAST - FIRST) or bpy.app.version < (3, 6)  # It had no cache before that.
    finally:
        bpy.app.handlers.frame_change_post.remove(count)
    assert_shows(frames)

    data, spray = Path(scratch("school.fbx")).read_bytes(), bpy.data.objects["Baked Splash Rig"].data
    assert data.count(b"\x00\x01AnimStack") == 1
    assert data.count(b"TransformLink") == 2 * 10 + 5 + len(spray.bones)  # A fish has five bones.
    empty_scene()
    bpy.ops.import_scene.fbx(filepath=scratch("school.fbx"))
    assert_shows(frames, delay=1 - FIRST, slack=0.03)


def case_the_events_of_a_bake_become_balls_only_as_they_happen():
    leaping_school()
    events = simulation().school.splashes(FIRST / 24, (LAST + 1) / 24)
    bpy.ops.jostle.bake_school(bend=False)
    bpy.data.objects["Splash Events"].modifiers[0].show_viewport = True
    counts = []
    for frame in range(FIRST, LAST, 2):
        bpy.context.scene.frame_set(frame)
        ages = frame / 24 - events.times
        recent, balls = events.positions[(ages >= 0) & (ages < 0.2)], shown("Splash Events", 0)
        assert (len(balls) > 0) == (len(recent) > 0)
        assert furthest(balls, recent) < 0.25
        counts.append(len(recent))
    assert min(counts) == 0 < max(counts)


def case_only_a_large_bake_says_that_exporting_is_slow():
    for count in (100, 101):
        empty_scene()
        leaping_school(count).jostle_school.splashes = False
        bpy.context.scene.frame_end = FIRST + 1
        report = said(lambda: bpy.ops.jostle.bake_school(bend=False))
        assert ("can take minutes" in report) == ("untick All Actions" in report) == (count > 100)


def case_too_much_spray_is_thinned_and_that_is_said():
    leaping_school(6)
    most = addon("schooling.bake_spray")._MOST_PIECES
    usual, most["droplets"] = most["droplets"], 5
    try:
        assert "droplets at once, which were thinned to 5" in said(bpy.ops.jostle.bake_school)
    finally:
        most["droplets"] = usual
    assert 0 < len(bpy.data.objects["Droplets"].vertex_groups) <= 10
