"""What a settings file may say, and the words in which a fault is refused."""

import json
from pathlib import Path

import pytest

from jostle import controls
from jostle._cli import school_settings
from jostle._cli.school_forms import Seconds


def parse(settings):
    return school_settings.parse(json.dumps(settings).encode(), Path("shots/a.json"))


def refusal(settings):
    with pytest.raises(ValueError, match=r"\w") as caught:
        parse(settings)
    return str(caught.value)


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"speed": "4.5"}, 'speed is "4.5", but must be a number'),
        ({"speed": float("nan")}, "speed is NaN, but must be a number"),
        ({"speed": 10**400}, f"speed is 1{'0' * 59}..., but must be a number"),
        ({"count": 2.5}, "count is 2.5, but must be a whole number"),
        ({"count": True}, "count is true, but must be a whole number"),
        ({"style": "Classic"}, 'style is "Classic", but must be "natural" or "classic"'),
        ({"frames": [1]}, "frames is [1], but must be [first, last]"),
        ({"start": [0, "1", 0]}, 'start[1] is "1", but must be a number'),
        ({"path": [[0, 0, 0], [1, 2]]}, "path[1] is [1, 2], but must be [x, y, z]"),
        ({"target": [1, 0, 0, 0]}, "target is [1, 0, 0, 0], but must be a list of [frame, x, y, z]"),
        ({"burst": [4, "soon"]}, 'burst[1] is "soon", but must be a frame number, or a time such as "1.5 s"'),
        ({"fish": 3}, "fish is 3, but must be text, in quotes"),
        ({"repellers": [{"keys": []}]}, "repellers[0].radius is missing"),
        (
            {"repellers": [{"keys": [], "radius": 1, "startle": "some"}]},
            'repellers[0].startle is "some", but must be true or false',
        ),
        (
            {"overrides": [{"id": 0}, {"id": 1, "size": "2"}]},
            'overrides[1].size is "2", but must be a number',
        ),
        (
            {"overrides": [{"id": 0, "sise": 2}]},
            "in overrides[0], there is no setting called sise; did you mean size?",
        ),
        ({"overrides": [3]}, "overrides[0] is 3, but must be a table of names and values"),
        ({"version": "1"}, 'version is "1", but must be a whole number'),
        ([], "the file is [], but must be a table of names and values"),
    ],
)
def test_a_fault_is_named_in_plain_words(settings, words):
    assert refusal(settings) == words


def test_every_setting_refuses_a_table_by_name():
    for name in school_settings._FLAGS:
        assert refusal({name: {"a": 1}}).startswith(name)
    for name in (*controls.OVERRIDE, "target", "leaps", "marks"):
        assert refusal({"overrides": [{"id": 0, name: {"a": 1}}]}).startswith(f"overrides[0].{name}")


def test_a_file_may_call_the_locator_what_the_manual_does():
    text = b'locator-prim = "Lead"\noverrides = [{id = 0, locator = [[1, 2, 3, 4]]}]'
    settings = school_settings.parse(text, Path("shot.toml"))
    assert settings["target_prim"] == "Lead"
    assert list(map(list, settings["overrides"][0]["target"])) == [[1, 2, 3, 4]]


def test_the_looser_ways_of_writing_a_setting_are_read():
    given = {
        "count": 12.0,
        "seed": 2**62 + 1,
        "start": None,
        "twist": False,
        "leap-rate": 1,
        "leap_rate": 2,
        "hide": 3,
        "key": [["leap-rate", "1001", "0.5"]],
        "burst": ["1.5 s"],
        "shape": [[1, "ball"], [9, "forms\\heart.OBJ"]],
        "repellers": [{"keys": [], "radius": 1, "startle": "no"}],
    }
    assert parse(given) == {
        "count": 12,
        "seed": 2**62 + 1,
        "twist": 0,
        "leap_rate": 2,
        "hide": [3],
        "key": [["leap_rate", 1001, 0.5]],
        "burst": [Seconds(1.5)],
        "shape": [[1, "ball"], [9, Path("shots/forms/heart.OBJ")]],
        "repellers": [{"keys": [], "radius": 1, "startle": False}],
    }
