"""The preview's own ray caster, against where a pinhole camera puts things."""

import numpy as np
import pytest

import jostle
from jostle._shapes import ball, rotation, scaling, translation


@pytest.mark.parametrize("far", [0, 1e7])
@pytest.mark.parametrize("depth", [1, -1, 0], ids=["round", "mirrored", "flattened"])
def test_each_of_many_instances_covers_its_own_disc(far, depth):
    scene, centres = jostle.Scene(), np.mgrid[-4:5:2, -4:5:2].reshape(2, -1).T
    shape = scaling(1, 1, depth) @ rotation((1, 2, 3), 40)
    ids = scene.add_many(jostle.Mesh(*ball(0.7)), [translation(far + x, y, 0) @ shape for x, y in centres])
    view = {"width": 100, "height": 100, "samples": 1, "field_of_view": 2 * np.arctan(5 / 500)}
    image = jostle.preview(scene, (far, 0, 500), (far, 0, 0), colours=dict.fromkeys(ids, (1, 0, 0)), **view)
    pixels = (np.mgrid[:100, :100].transpose(1, 2, 0) + 0.5) / 10 - 5
    distance = np.linalg.norm(pixels[:, :, None] - centres, axis=-1).min(axis=-1)
    is_red = image[..., 0] > image[..., 2]
    assert is_red[distance < 0.68].all()
    assert not is_red[distance > 0.71].any()


def test_many_colours_can_be_cancelled_before_all_are_read():
    colours = dict.fromkeys(range(20000), (1, 0, 0)) | {20000: "not a colour"}
    with pytest.raises(jostle.Cancelled):
        jostle.preview(jostle.Scene(), (0, 0, 5), (0, 0, 0), colours=colours, progress=lambda _: False)


@pytest.mark.parametrize("value", [-0.1, 1.1, np.nan])
def test_a_bad_colour_is_named(value):
    with pytest.raises(ValueError, match=r"colours\[7\]\[1\]"):
        jostle.preview(jostle.Scene(), (0, 0, 5), (0, 0, 0), colours={3: (1, 1, 1), 7: (0, value, 0)})
