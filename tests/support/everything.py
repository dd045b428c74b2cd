"""Objects that use every input that a pickle must keep.

`python -m tests.support.everything FILE` stores a sample of today's version.
"""

import pickle
import sys
from pathlib import Path

import numpy as np

import jostle
from jostle._shapes import Shape, box, rotation, sheet, translation

#: It has no exact unit length, and is near enough to +Y for the water below.
UP = (0.01, 1, 0.02)


def scene_with_gaps() -> jostle.Scene:
    """Object 1 is a floor, 2 and 4 share a mesh, 5 is on demand in a loose box, and the next id is 7."""
    scene, cube = jostle.Scene(UP, single_precision=True, threads=1), jostle.Mesh(*box())
    scene.add(cube)
    scene.add(jostle.Mesh(*sheet(30)), translation(0, -9, 0))
    scene.add_many(cube, [translation(4 * k, -2, 3) @ rotation((1, 2, 3), 40 * k) for k in (1, 2, 3)])
    scene.add_on_demand([[(-3, -3, -3), (3, 3, 3)]], [translation(6, -3, -3)], lambda _: cube)
    scene.add(cube)
    for id in (0, 3, 6):
        scene.remove(id)
    return scene


def directed_school(scene: jostle.Scene, leader: jostle.School) -> jostle.School:
    school = jostle.School(
        12, 2**60 + 1, up=UP, leap_rate=0.9, circling="clockwise", threads=1, scene=scene, yields_to=[leader]
    )
    school.set_target([0, 2], [(5, -2, 0), (9, -2, 4)])
    school.feed(1.5, (8, -2, -1))
    school.set_repellers([jostle.Repeller([0], [(3, -2, -2)], 2.5, False)])
    school.set_keys("speed", [0, 1], [5.1, 7.3])
    school.override(2, size=4 / 3, speed=7.1, leaps=[1.4], marks=([3], [(9, -1, 1)]))
    school.override(3, hidden=True, target=([0], [(-9, -2, 0)]))
    cube = scene.mesh(2)
    boat = jostle.MovingObstacle(cube, [0, 2], [translation(4, -2, -6), translation(4, -2, 6)])
    school.set_moving_obstacles([boat])
    water: Shape = sheet(30, 2)
    swell = np.outer(water.points[:, 0], (0, 0.01, 0))
    school.set_surface([0, 3], [water.points + swell, water.points - swell], water.triangles)
    school.set_shapes([0.5, 1], ["ball", (cube, np.diag([7, 3, 5, 1]))])
    school.set_bursts([1.7], 1 / 3)
    return school


def everything() -> dict[str, object]:
    path = [(9, -2, 0), (0, -2, 9), (-9, -2, 0)]
    settings = {"count": 3, "start": (0, -2, -5), "threads": 1}
    shot = jostle.Shot(jostle.ShotDescription(settings=settings, path=path, closed=True))
    scene, cycle = scene_with_gaps(), [box().points, 1.1 * box().points]
    body = jostle.FishBody(scene.mesh(2), (0, 0, 1), air=2 * box().points, cycle=cycle)
    return {"scene": scene, "shot": shot, "school": directed_school(scene, shot.school), "body": body}


if __name__ == "__main__":
    Path(sys.argv[1]).write_bytes(pickle.dumps(everything(), protocol=4))
