"""What strewing sets down should pass the audit."""

import jostle
from jostle._shapes import ball, join, rotation, sheet, translation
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


def test_rocks_that_are_bedded_on_and_beneath_cliffs_are_no_fault():
    scene = jostle.Scene()
    faces = [
        sheet(9).under(translation(x, 0, 0) @ rotation((0, 0, 1), lean))
        for x, lean in enumerate((50, 95, 83))
    ]
    ground = scene.add(jostle.Mesh(*join(*faces)))
    assert len(scene.strew(jostle.Mesh(*ball(0.2, 8)), ground, 150, bed=0.1)) == 150
    assert scene.audit(bed=0.1) == []
