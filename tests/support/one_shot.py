"""Reads one_shot.txt, the shot that every host must turn into the same fish. It imports only NumPy."""

import itertools
from pathlib import Path

import numpy as np

FILE = Path(__file__).with_suffix(".txt")


def rows(*words):
    """Returns the rest of each line that starts with the words, with numbers as numbers."""
    lines = (line.split() for line in FILE.read_text().splitlines())
    return [
        [
            word if word[0].isalpha() else float(word) if "." in word else int(word)
            for word in line[len(words) :]
        ]
        for line in lines
        if tuple(line[: len(words)]) == words
    ]


def _keys(*words):
    table = np.array(rows(*words), float)
    return table[:, 0], table[:, 1:] if table.shape[1] > 2 else table[:, 1]


[[FPS]], [[START_FRAME]], [[FRAME]], [START] = rows("fps"), rows("start_frame"), rows("frame"), rows("start")
#: In the scene's units, as are KEYS and OVERRIDE.
SETTINGS = dict(rows("setting"))
#: Keys are a pair: frames, and a value or a point for each.
KEYS = {name: _keys("key", name) for name, _, _ in rows("key")}
TARGET, REPELLER, OVERRIDE_TARGET = _keys("target"), _keys("repeller"), _keys("override_target")
[[REPELLER_RADIUS]] = rows("repeller_radius")
[[OVERRIDE_FISH]], [[OVERRIDE_LEAP]] = rows("override_fish"), rows("override_leap")
OVERRIDE = dict(rows("override"))

#: The obstacle is this cube under this matrix.
CUBE = (
    np.array([corner[::-1] for corner in itertools.product((-0.5, 0.5), repeat=3)]),
    np.array([int(digit) for digit in "023031457476015054267273046062137175"]).reshape(12, 3),
)
OBSTACLE = np.diag([*rows("obstacle")[0][3:], 1.0])
OBSTACLE[:3, 3] = rows("obstacle")[0][:3]


def assert_same_fish(positions):
    """Takes the (n, 3) centres at FRAME, in the world."""
    np.testing.assert_allclose(positions, rows("fish"), rtol=0, atol=rows("tolerance")[0][0])


def plain_school():
    """Returns the shot as a `jostle.School` that is directed call by call, with no host between."""
    import jostle

    def in_seconds(keys):
        return keys[0] / FPS, keys[1]

    scene = jostle.Scene(up=(0, 0, 1))
    scene.add(jostle.Mesh(*CUBE), OBSTACLE)
    settings = SETTINGS | {name: values[0] for name, (_, values) in KEYS.items()}
    school = jostle.School(**settings, start=START, start_time=START_FRAME / FPS, up=scene.up, scene=scene)
    for name, keys in KEYS.items():
        school.set_keys(name, *in_seconds(keys))
    school.set_target(*in_seconds(TARGET))
    school.set_repellers([jostle.Repeller(*in_seconds(REPELLER), REPELLER_RADIUS)])
    school.override(
        OVERRIDE_FISH, **OVERRIDE, target=in_seconds(OVERRIDE_TARGET), leaps=[OVERRIDE_LEAP / FPS]
    )
    return school


if __name__ == "__main__":
    kept = [line for line in FILE.read_text().splitlines() if not line.startswith("fish ")]
    fish = [f"fish {x:.6f} {y:.6f} {z:.6f}" for x, y, z in plain_school().at(FRAME / FPS).positions]
    FILE.write_text("\n".join([*kept, *fish, ""]))
