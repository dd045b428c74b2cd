"""What strewing sets down should pass the audit."""

import jostle
from jostle._shapes import sheet, translation
from tests.support.sets import block


def test_a_clump_of_small_stones_does_not_float():
    scene, clump = jostle.Scene(), jostle.Scene()
    ground, stone = scene.add(jostle.Mesh(*sheet(20, 4))), jostle.Mesh(*block(0.1, 0.1, 0.1))
    offsets = [translation(x, 0, 0) for x in (-1, 0, 1)]
    (whole,) = scene.strew(clump.merge([clump.add(stone, one) for one in offsets]), [ground], count=1)
    parts = [scene.add(stone, scene.matrix(whole) @ one) for one in offsets]
    scene.remove(whole)
    assert scene.audit([ground], groups=[parts]) == []


def test_nothing_is_strewn_inside_a_building():
    scene = jostle.Scene()
    ground = scene.add(jostle.Mesh(*sheet(30, 4)))
    building = scene.add(jostle.Mesh(*block(20, 10, 20)), translation(0, -2, 0))
    scene.strew(jostle.Mesh(*block(0.3, 0.3, 0.3)), [ground], count=20)
    assert scene.audit([ground, building]) == []
