"""Saves a shot that uses everything, with what Blender shows of it, for test_saving.py to compare."""

import bpy
import numpy as np
from shots import at, boat, key, ocean, simulation
from stage import add, add_school, addon, box, refusal, said, scratch, select

FRAMES = 1, 60
NAME = 'Tuna "big" {{é}}'


def own_fish(settings):
    """A textured box that faces -Y, opens its "wings" and swings its nose from side to side."""
    herring = settings.fish = box("Herring", (0, 90, 0), size=(0.2, 2, 0.4))
    herring.data.uv_layers.new()
    material = bpy.data.materials.new("Scales")
    material.use_nodes = True
    picture = material.node_tree.nodes.new("ShaderNodeTexImage")
    picture.image = bpy.data.images.new("Scales", 4, 4)
    colour = material.node_tree.nodes["Principled BSDF"].inputs["Base Color"]
    material.node_tree.links.new(picture.outputs["Color"], colour)
    herring.data.materials.append(material)
    herring.shape_key_add(name="Basis")
    wings, swing = (herring.shape_key_add(name=name, from_mix=False) for name in ("Wings", "Swing"))
    for opened, swung in zip(wings.data, swing.data, strict=True):
        opened.co.x *= 4
        swung.co.x += 0.3 * (swung.co.y > 0)
    wings.value = 0
    key(swing, "value", (1, 0), (9, 1), (17, 0))
    settings.forward, settings.air_shape = "-Y", "Wings"
    settings.use_cycle, settings.cycle_start, settings.cycle_end = True, 1, 17


def direct(school):
    settings = school.jostle_school
    settings.length, settings.leap_rate, settings.swell_angle, settings.splash_size = 0.7, 0.8, 0.4, 1.5
    key(settings, "speed", (1, 5), (40, 8))
    key(settings.locator, "location", (1, (5, 0, -1)), (60, (20, 3, -1)))
    boat(school)
    box("Rock", (6, 2, -2), collection=settings.obstacles)
    ocean(school, 2)
    settings.repellers.add().object = add("Shark", None, (8, -2, -1))
    hero = settings.overrides.add()
    hero.fish, hero.size, hero.cues.add().frame = 1, 1.3, 25
    mark = hero.marks.add()
    mark.frame, mark.object = 55, add("Mark", None, (9, 0, -2))
    extra = settings.overrides.add()
    extra.fish, extra.hidden = 2, True
    settings.bursts.add().frame = 45
    settings.shape_mesh = box("Heart", (0, 50, 0), size=(7, 4, 3))
    key(settings, "shape", (1, "school"), (15, "ball"), (30, "mesh"))


def save(name, schools):
    assert "Saved" in said(lambda: bpy.ops.jostle.save_school_settings(filepath=scratch(name)))
    seconds = FRAMES[1] / addon("common").frames_a_second(bpy.context.scene)
    np.savez(
        scratch(name), **{one.name: simulation(one.name).school.at(seconds).positions for one in schools}
    )


def case_save():
    scene = bpy.context.scene
    scene.frame_start, scene.frame_end = FRAMES
    scene.render.fps, scene.render.fps_base, scene.unit_settings.scale_length = 30, 1.001, 0.01
    school, tuna = add_school(12), add_school(3)
    tuna.name, tuna.location.y = NAME, 4
    settings = school.jostle_school
    settings.yields_to.add().object = tuna
    direct(school)
    own_fish(settings)
    select(school)
    body, mesh = addon("schooling.models").read_fish(school, scene)
    bpy.data.meshes.remove(mesh)
    np.save(scratch("shapes"), [body.mesh.points, *body.morph_targets()])
    np.save(scratch("shown"), at(FRAMES[1])[:, :3, 3])

    # Saving must leave the artist's file as it was, even a change to a keyed value that has no key yet.
    lens = bpy.data.cameras.new("Lens")
    add("Camera", lens)
    key(lens, "lens", (1, 30), (60, 50))
    lens.lens = 77

    def state():
        kinds = bpy.data.objects, bpy.data.meshes, bpy.data.scenes, bpy.data.shape_keys
        context = bpy.context
        return [kind.keys() for kind in kinds], context.scene, context.selected_objects, lens.lens

    before = state()
    save("locator", [school, tuna])
    assert state() == before
    assert "folder is missing" in refusal(
        lambda: bpy.ops.jostle.save_school_settings(filepath=scratch("no/a"))
    )
    assert state() == before

    settings.cone, settings.locator = True, add("Free", None, (4, 0, -1))
    for frame in range(5, 40, 7):
        before, settings.locator.location.y = settings.locator.location[:], frame / 9
        addon("schooling.takes").record(school, before, settings.locator.location[:], frame, 30 / 1.001)
    save("take", [school, tuna])
    assert len(simulation().description.take[0]) > 4

    bpy.ops.curve.primitive_bezier_circle_add(radius=8, location=(0, 0, -2))
    settings.path = bpy.context.active_object
    select(school)
    save("path", [school, tuna])
