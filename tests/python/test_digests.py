"""Digests of whole jobs through the package, which hold for every wheel on every system.

The engine's own digests cannot see the bindings, the file readers, or a wheel from another compiler.
A fix that changes one stores the value that the failing test prints, and says why in its commit.
"""

import hashlib

import numpy as np
from pxr import Usd

import jostle
import jostle.usd
from jostle._demo import crate, placing
from jostle._shapes import box, translation

#: A table of implicit shapes, beneath matrices whose products must be rounded.
TABLE = """#usda 1.0
(upAxis = "Y")
def Xform "Room" {
    matrix4d xformOp:transform = ((0.8, 0, -0.6, 0), (0, 1, 0, 0), (0.6, 0, 0.8, 0), (0.3, 0.1, 0.7, 1))
    uniform token[] xformOpOrder = ["xformOp:transform"]
    def Xform "Table" {
        matrix4d xformOp:transform = ((0.28, 0, 0.96, 0), (0, 1.1, 0, 0), (-0.96, 0, 0.28, 0),
                                      (0.1, 0, 0.2, 1))
        uniform token[] xformOpOrder = ["xformOp:transform"]
        def Cylinder "Top" {
            token axis = "Y"
            double radius = 9
            double height = 0.3
        }
        def Capsule "Bottle" {
            token axis = "X"
        }
    }
}
"""


def digest(*arrays):
    joined = b"".join((np.asarray(array, np.float64) + 0.0).tobytes() for array in arrays)
    return hashlib.sha256(joined).hexdigest()[:16]


def test_a_school_after_twenty_seconds(scene):
    scene.put(box(3, 12, 8), 16, -3, 0)
    school = jostle.School(300, seed=3, swell_height=0.4, glide=0.3, scene=scene)
    school.set_target([0, 9, 18], [(5, -2, 1), (40, -2, 9), (10, -2, 30)])
    frame = school.at(20)
    assert (
        digest(frame.positions, frame.orientations, frame.joints, school.splashes(0, 20).times)
        == "6a2f595c49196558"
    )


def test_a_heap_and_a_drag_through_it(scene):
    scene.put(box(30, 1, 30), 0, -0.5, 0)
    ids = scene.scatter([jostle.Mesh(*box(0.8, 0.4, 0.6))], count=60, centre=(0, 4, 0), radius=1.5, seed=2)
    assert digest([scene.matrix(id) for id in ids]) == "9171170a25b724ed"
    plough = scene.add(jostle.Mesh(*box(0.3, 1, 2)), translation(-6, 0.6, 0))
    with scene.grab([plough], push=ids) as drag:
        for step in range(1, 9):
            drag.move((step / 2, 0, 0))
        drag.rotate((0, 1, 0), 0.4)
    assert digest([scene.matrix(id) for id in scene.ids()]) == "f54f0d729043ff44"


def test_a_heap_on_a_stage():
    stage = Usd.Stage.CreateInMemory()
    stage.GetRootLayer().ImportFromString(TABLE)
    scene = jostle.usd.StageScene(stage).scene
    scene.scatter([jostle.Mesh(*box(0.8, 0.4, 0.6))], count=12, centre=(0, 4, 0), radius=1, seed=2)
    assert digest([scene.matrix(id) for id in scene.ids()]) == "e4f2f3c386c06f92"


def test_the_demo_s_drags_and_heap():
    room = placing.furnish()
    list(placing.tidy(room))
    assert (
        digest([room.scene.matrix(id) for id in room.scene.ids()], crate.Stall().matrices())
        == "a7d9c02b051e02b4"
    )
