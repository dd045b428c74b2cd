"""Runs inside Blender: steps its boids, and saves the time of each frame and their last state.

Usage: blender -b --python boids.py -- COUNT TARGET_X WARM_FRAMES TIMED_FRAMES OUT.npz
"""

import sys
import time

import bpy
import numpy as np


def main(count: int, target_x: float, warm: int, timed: int, out: str) -> None:
    scene = bpy.context.scene
    scene.frame_end = warm + timed + 2
    # The same disc, depth and speed as Jostle's school.
    bpy.ops.mesh.primitive_cylinder_add(radius=1.25 * np.sqrt(count / np.pi), depth=3.6)
    emitter = bpy.context.object
    target = bpy.data.objects.new("target", None)
    scene.collection.objects.link(target)
    target.location.x = target_x

    system = emitter.modifiers.new("boids", "PARTICLE_SYSTEM").particle_system
    settings = system.settings
    settings.count, settings.frame_start, settings.frame_end, settings.lifetime = count, 1, 1, 10000
    settings.emit_from, settings.particle_size, settings.physics_type = "VOLUME", 0.5, "BOIDS"
    settings.effector_weights.gravity, settings.boids.air_speed_max = 0, 6
    with bpy.context.temp_override(particle_settings=settings):
        bpy.ops.boid.rule_add(type="GOAL")  # after the default Separate and Flock
    settings.boids.states[0].rules[-1].object = target

    seconds = []
    for frame in range(1, warm + timed + 1):
        began = time.perf_counter()
        scene.frame_set(frame)
        seconds.append(time.perf_counter() - began)
    particles = emitter.evaluated_get(bpy.context.evaluated_depsgraph_get()).particle_systems[0].particles
    positions, velocities = np.zeros((2, count * 3), np.float32)
    particles.foreach_get("location", positions)
    particles.foreach_get("velocity", velocities)
    np.savez(
        out, seconds=seconds[warm:], positions=positions.reshape(-1, 3), velocities=velocities.reshape(-1, 3)
    )


if __name__ == "__main__":
    words = sys.argv[sys.argv.index("--") + 1 :]
    main(int(words[0]), float(words[1]), int(words[2]), int(words[3]), words[4])
