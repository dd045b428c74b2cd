"""Fuzzes the OBJ, MTL, glTF and settings readers with atheris.

    python tests/fuzz/files.py obj|mtl|glb|gltf|settings -max_total_time=60

Whatever is read is also edited, saved and read again. Any error but ValueError is a fault, and so is a saved
file that cannot be read.
"""

import contextlib
import json
import sys
import tempfile
from pathlib import Path

import atheris
import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1] / "python"))
with atheris.instrument_imports(include=["jostle"]):
    from file_tools import glb_bytes, gltf_parts, obj_text
    from test_usd_school import VERSION_1

    from jostle import Shot
    from jostle._binding import Binding
    from jostle._cli import school_settings
    from jostle._cli.school_description import Describer
    from jostle._cli.school_scene import SchoolScene
    from jostle._files import open_document
    from jostle._files.models import read_model
    from jostle._layout import Prop
    from jostle._shapes import rotation

ODD = [None, True, -1, 0, 1, 2, 3, 5, 6, 5121, 5126, 2**31, 10**30, 0.5, 1e308, "", "a/[", "VEC4", "MAT4"]
ODD += [[], {}, [0], [1, 0], [0, 0, 0], [0, 0, 0, 0], [1] * 16, [{}], [[]], {"POSITION": 0}, {"uri": "x"}]
KEYS = ["children", "matrix", "rotation", "skin", "weights", "mode", "sparse", "byteStride", "normalized"]
KEYS += ["uri", "images", "animations", "skins", "targets", "extensions", "byteOffset", "name"]


def mangled(tree, data):
    """Random bytes are seldom JSON, so they steer changes to a good tree instead."""
    choices = atheris.FuzzedDataProvider(data)
    for _ in range(choices.ConsumeIntInRange(1, 5)):
        place = tree
        while True:
            keys = (
                [*place, choices.PickValueInList(KEYS)]
                if isinstance(place, dict)
                else list(range(len(place)))
            )
            key = choices.PickValueInList(keys)
            inner = place.get(key) if isinstance(place, dict) else place[key]
            if not (inner and isinstance(inner, dict | list) and choices.ConsumeIntInRange(0, 5)):
                break
            place = inner
        place[key] = json.loads(json.dumps(choices.PickValueInList(ODD)))
    return tree


def scene(path, data):
    path.write_bytes(data)
    try:
        document = open_document(path)
        layout = document.layout
        binding = Binding(layout)
        document.model()
        for name in layout.names[:1]:
            unit, turn = document.movable(name)[0], rotation((1, 2, 3), 40)
            if len(data) % 2:
                document.move({unit: turn})
            else:
                geometry, origin = binding.prop(unit)
                document.add("heap", [Prop("prop", geometry, unit, origin)], np.zeros(1, int), turn[None])
        document.save(path)
    except ValueError:
        return
    if all(np.abs(mesh.points).max(initial=0) < 1e11 for mesh in layout.meshes):
        open_document(path)


def library(path, data):
    path.with_suffix(".mtl").write_bytes(data)
    scene(path, b"mtllib a.mtl\nusemtl a\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")


def settings(data):
    if data[:1] == b"!":
        data, name = (
            json.dumps(mangled(school_settings.parse(VERSION_1.encode(), Path("a")), data)).encode(),
            "a.json",
        )
    else:
        name = "a.toml"
    with contextlib.suppress(ValueError):
        given = school_settings.parse(data, Path(name)) | {"count": 4, "threads": 1}
        empty = SchoolScene(None, 24, (0, 1, 0), lambda path, space: read_model(open_document(path), space))
        Shot(Describer(given, empty).description)


def main():
    with tempfile.TemporaryDirectory() as folder:
        kind, corpus = sys.argv[1], Path(folder, "corpus")
        seed, target = {
            "obj": (obj_text().encode(), lambda data: scene(Path(folder, "a.obj"), data)),
            "mtl": (
                b"newmtl a\nKd 1 0 0\nNs 9\nd 0.5\nmap_Kd -s 1 2 -clamp on a b.png\nbump c.png -bm 2\n",
                lambda data: library(Path(folder, "a.obj"), data),
            ),
            "glb": (glb_bytes(*gltf_parts()), lambda data: scene(Path(folder, "a.glb"), data)),
            "gltf": (
                bytes(range(64)),
                lambda data: scene(
                    Path(folder, "a.glb"), glb_bytes(mangled(gltf_parts()[0], data), gltf_parts()[1])
                ),
            ),
            "settings": (VERSION_1.encode(), settings),
        }[kind]
        corpus.mkdir()
        (corpus / "seed").write_bytes(seed)
        (corpus / "steering").write_bytes(b"!" + bytes(range(64)))
        atheris.Setup([sys.argv[0], str(corpus), "-timeout=10", *sys.argv[2:]], target)
        atheris.Fuzz()


if __name__ == "__main__":
    main()
