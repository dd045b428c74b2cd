"""A reader that knows only the tables of docs/recording-format.md reads recordings of both versions."""

import re
import struct
from io import BytesIO
from pathlib import Path

import numpy as np

import jostle
from jostle._shapes import box, sheet, translation
from tests.support.manual import ROOT

PAGE = (ROOT / "docs/recording-format.md").read_text("utf-8")
RECORDS = {
    name: re.findall(r"^\| `(\w+)` \| `(.+?)` \|(.*)", text, re.M)
    for name, text in re.findall(r"^## (\w+)\n(.*?)(?=^## )", PAGE, re.M | re.S)
}
NUMBERS = {"u8": "<B", "flag": "<?", "u32": "<I", "id": "<I", "f64": "<d"}
ALIASES = {"vector": "f64[3]", "matrix": "vector[4]"}
PLACE = 3


def read(data):
    stream, version = BytesIO(data), data[8]

    def value(kind):
        first, _, rest = kind.partition(" ")
        if first == "list":
            return [value(rest) for _ in range(value("u32"))]
        if first == "optional":
            return value(rest) if value("flag") else None
        if array := re.fullmatch(r"(\w+)\[(\d)\]", kind):
            return [value(array[1]) for _ in range(int(array[2]))]
        if kind in NUMBERS:
            return struct.unpack(NUMBERS[kind], stream.read(struct.calcsize(NUMBERS[kind])))[0]
        return value(ALIASES[kind]) if kind in ALIASES else record(kind)

    def record(name):
        fields = {}
        for field, kind, meaning in RECORDS[name]:
            too_old = "Only from version 2" in meaning and version < 2
            if not too_old and not ("Only for a place" in meaning and fields["kind"] != PLACE):
                fields[field] = value(kind)
        return fields

    file = record("File")
    assert stream.read() == b""
    return file


def stored(matrix):
    return np.asarray(matrix)[:3].T.tolist()


def test_version_1_is_as_the_page_says():
    file = read(Path(__file__).with_name("version-1.jostle").read_bytes())
    assert (bytes(file["signature"]), file["version"]) == (b"\x89JOSTLE\n", 1)
    assert [event["kind"] for event in file["events"]] == [0, 0, 1, 0, 2, 0]


def test_version_2_is_as_the_page_says(scene):
    scene.put(sheet(20))
    prop, load, loose = scene.put(box(), 0, 0.5, 0), scene.put(box(), 0, 1.5, 0), scene.put(box(), 2, 0.5, 0)
    gone = scene.put(box(), -1, 0.5, 0)
    options = {"pivot": (0, 1, 0), "give_way": False, "sink": 0.125, "push_groups": [[loose]], "load": [load]}
    locks = jostle.Locks(rotate=(True, False, False), origin=(1, 2, 3))
    with scene.grab([prop], locks=[locks], snap=(0.25, 0.5, 0), record=True, **options) as drag:
        drag.move((2, 0, 0))
        moved, pushed = scene.matrix(prop), scene.position(loose)
        scene.remove(gone)
        drag.rotate((0, 1, 0), 0.5, through=True)
        drag.place((5, 9, 5), (0, -1, 0), align=True, spin=1)
    file = read(drag.recording())

    assert (file["version"], file["up"], file["grabbed"]) == (2, [0, 1, 0], [prop])
    assert file["meshes"][file["objects"][prop]]["triangles"] == box().triangles.tolist()
    assert {"object": load, "matrix": stored(translation(0, 1.5, 0))} in file["poses"]
    assert {name: file["options"][name] for name in options} == options | {"pivot": [0, 1, 0]}
    assert [(one["rotate"], one["origin"]) for one in file["options"]["locks"]] == [([1, 0, 0], [1, 2, 3])]
    move, turn, place = file["events"]
    assert (move["vector"], move["snap"], move["matrix"]) == ([2, 0, 0], [0.25, 0.5, 0], stored(moved))
    assert move["pushed_sum"] == pushed.tolist()
    assert (turn["angle"], turn["through"], turn["edited"], turn["status"]) == (0.5, True, True, 0)
    assert {"object": gone, "matrix": None} in turn["poses"]
    assert (place["origin"], place["align"], place["corners"], place["angle"]) == ([5, 9, 5], True, False, 1)
