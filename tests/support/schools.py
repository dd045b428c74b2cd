"""Makes and films schools for tests."""

import numpy as np

import jostle


def school(count=60, target=(5000, -2, 0), **settings):
    made = jostle.School(count, **settings)
    made.set_target([0], [target])
    return made


def film(made, seconds, name="positions", fps=24):
    return np.array([getattr(made.at(k / fps), name) for k in range(int(seconds * fps) + 1)])


def noses(frame):
    return frame.matrices()[:, :3, 0] / frame.lengths[:, None]


def scene_of(shape):
    scene = jostle.Scene()
    scene.add(jostle.Mesh(*shape))
    return scene
