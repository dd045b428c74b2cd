"""Fuzzes the package's readers with atheris. campaign.py runs it, or: files.py NAME [libFuzzer's arguments].

Whatever is read is also used, and edited, saved and read again if it can be. Any error but ValueError is a
fault, and so is a saved file that cannot be read.
"""

import contextlib
import gc
import importlib
import itertools
import json
import os
import pickle
import re
import resource
import signal
import sys
import tempfile
import warnings
from pathlib import Path

import atheris
import numpy as np

sys.path += [str(Path(__file__).parents[1] / "python"), str(Path(__file__).parents[2])]
with atheris.instrument_imports(include=["jostle"]):
    from file_tools import glb_bytes, gltf_parts, obj_text
    from test_other_formats import fbx, ply, stl
    from test_usd_school import VERSION_1
    from test_usd_stage import SET

    import jostle
    from jostle._binding import Binding
    from jostle._cli import school_settings
    from jostle._cli.school_description import Describer
    from jostle._cli.school_scene import SchoolScene
    from jostle._files import SCENE_SUFFIXES, open_document, read_only, stl_and_ply
    from jostle._files.models import Space, read_model
    from jostle._layout import Prop
    from jostle._layout.model import Cycle
    from jostle._shapes import rotation
    from tests.support.everything import everything

ODD = [None, True, -1, 0, 1, 2, 3, 5, 6, 5121, 5126, 2**31, 10**30, 0.5, 1e308, "", "a/[", "VEC4", "MAT4"]
ODD += [[], {}, [0], [1, 0], [0, 0, 0], [0, 0, 0, 0], [1] * 16, [{}], [[]], {"POSITION": 0}, {"uri": "x"}]
KEYS = ["children", "matrix", "rotation", "skin", "weights", "mode", "sparse", "byteStride", "normalized"]
KEYS += ["uri", "images", "animations", "skins", "targets", "extensions", "byteOffset", "name"]
ODD_WORDS = b"0 -1 1 2 3 7 255 99999 4294967296 -2147483649 0.5 1e-40 1e30 1e308 nan inf -inf None".split()
MOST_STEERING_BYTES = 200
WORD = rb"-?[\d.]+|\w+"

#: A prim of each kind that the reader has code for.
USD_TEXT = f"""#usda 1.0
(defaultPrim = "Set"; metersPerUnit = 0.1; upAxis = "Z"; startTimeCode = 1; endTimeCode = 9)
def Mesh "Tent" (prepend apiSchemas = ["MaterialBindingAPI"]) {{
    point3f[] points = [(0, 0, 0), (2, 0, 0), (2, 2, 0), (0, 2, 0), (1, 1, 3)]
    int[] faceVertexCounts = [4, 3, 3]
    int[] faceVertexIndices = [3, 2, 1, 0, 0, 1, 4, 1, 2, 4]
    int[] holeIndices = [2]
    float3[] extent = [(0, 0, 0), (2, 2, 3)]
    uniform token subdivisionScheme = "none"
    uniform token orientation = "leftHanded"
    normal3f[] normals = [(0, 0, 1), (0, 1, 0), (1, 0, 0)] (interpolation = "uniform")
    texCoord2f[] primvars:st = [(0, 0), (1, 1)] (interpolation = "vertex")
    int[] primvars:st:indices = [0, 1, 0, 1, 0]
    color3f[] primvars:displayColor = [(1, 0, 0)]
    double3 xformOp:translate.timeSamples = {{1: (0, 0, 0), 9: (0, 4, 0)}}
    quatf xformOp:orient = (1, 0, 0, 0)
    float3 xformOp:scale = (1, 2, 1)
    uniform token[] xformOpOrder = ["xformOp:translate", "xformOp:orient", "xformOp:scale"]
    rel material:binding = </Canvas>
    def GeomSubset "Door" (prepend apiSchemas = ["MaterialBindingAPI"]) {{
        uniform token familyName = "materialBind"
        int[] indices = [1]
        rel material:binding = </Canvas>
    }}
}}
def Material "Canvas" {{
    token outputs:surface.connect = </Canvas/Surface.outputs:surface>
    def Shader "Surface" {{
        uniform token info:id = "UsdPreviewSurface"
        color3f inputs:diffuseColor = (0, 1, 0)
        float inputs:roughness = 0.5
        token outputs:surface
    }}
}}
def Capsule "Pole" {{
    double height = 2
    double radius = 0.5
    uniform token axis = "X"
}}
{SET.replace("@no such file.usda@", "</Tent>")}
""".replace(" }", "\n}").encode()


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


def reworded(text, data):
    """Random bytes seldom parse, so those too few to be a file steer changes to the lines of a good text."""
    if len(data) > MOST_STEERING_BYTES:
        return data
    choices, lines = atheris.FuzzedDataProvider(data), text.splitlines(keepends=True)
    for _ in range(choices.ConsumeIntInRange(1, 4)):
        row = choices.ConsumeIntInRange(0, len(lines) - 1)
        words, change = list(re.finditer(WORD, lines[row])), choices.ConsumeIntInRange(0, 7)
        if change < 2 or not words:
            lines[row] *= 2 * (change % 2)
        else:
            start, end = choices.PickValueInList(words).span()
            word = choices.PickValueInList(re.findall(WORD, text) if change == 2 else ODD_WORDS)
            lines[row] = lines[row][:start] + word + lines[row][end:]
    return b"".join(lines)


def read_forked(reader, *arguments):
    """Stands in for `read_apart`, which takes too long to start. As there, the library may crash or hang."""
    with tempfile.TemporaryFile() as answer:
        if not (child := os.fork()):
            try:
                gc.disable()
                for number in (signal.SIGALRM, signal.SIGSEGV, signal.SIGABRT, signal.SIGBUS, signal.SIGFPE):
                    signal.signal(number, signal.SIG_DFL)  # in place of libFuzzer's
                resource.setrlimit(resource.RLIMIT_DATA, (1 << 30, 1 << 30))
                signal.alarm(3)
                pickle.dump(reader(*arguments), answer)
                answer.flush()
                os._exit(0)
            finally:
                os._exit(1)
        if os.waitpid(child, 0)[1]:
            raise ValueError("its reader stopped")
        answer.seek(0)
        return pickle.load(answer)


def scene(path, data, result=None):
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
        document.save(result or path)
    except ValueError:
        return
    if all(np.abs(mesh.points).max(initial=0) < 1e11 for mesh in layout.meshes):
        open_document(result or path)


def prop(path, data):
    """Takes a file that is only ever read, as a scene to check and as a fish."""
    path.write_bytes(data)
    with contextlib.suppress(ValueError):
        # The fuzzer does not see what a child runs, so our own look at the file is also taken here.
        if path.suffix != ".fbx" and not stl_and_ply._is_cut_short(data):
            stl_and_ply._for_assimp(data)
        document = open_document(path)
        Binding(document.layout).scene.overlaps()
        cycle = Cycle() if path.suffix == ".fbx" and len(data) % 2 else None
        jostle.FishLook.of_model(read_model(document, Space(), cycle).model, (1, 0, 0), (0, 1, 0))


def stage(folder, data, numbers=itertools.count()):  # noqa: B008
    """USD remembers a layer by its path, so each has a new one."""
    path = Path(folder, f"{next(numbers)}.usda")
    scene(path, data, result := path.with_suffix(".out.usda"))
    path.unlink()
    result.unlink(missing_ok=True)


class Thawed(list):
    """A tuple while it is being changed."""


def thawed(value):
    if isinstance(value, dict):
        return {key: thawed(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return (Thawed if isinstance(value, tuple) else list)(map(thawed, value))
    return value.tolist() if isinstance(value, np.ndarray) else value


def frozen(value):
    if isinstance(value, dict):
        return {key: frozen(inner) for key, inner in value.items()}
    return (
        (tuple if isinstance(value, Thawed) else list)(map(frozen, value))
        if isinstance(value, list)
        else value
    )


def pickled_states():
    """Returns each kind of object as pickle takes it apart, with a use for it."""
    things = everything()
    scene, school, body = things["scene"], things["school"], things["body"]
    water = school._fields()["surface"]

    def swim_under(mesh):
        surface = jostle.WaterSurface._wrap(water.times, mesh._handle)
        jostle.Shot(jostle.ShotDescription(settings={"count": 3}, surface=surface)).school.at(0.4)

    uses = [
        (scene, lambda one: one.drop(one.ids())),
        (scene.mesh(2), jostle.FishBody),
        (scene.mesh(5), jostle.FishBody),
        (school, lambda one: one.at(0.4)),
        (water._mesh, swim_under),
        (things["shot"], jostle.Shot.checksum),
        (body, jostle.FishBody.poses),
    ]
    return [(thing.__reduce__(), use) for thing, use in uses]


def unpickle(states, data):
    """The bytes of a pickle are a program for Python to run, so only the fields that we read are changed."""
    (blank, arguments, (fields, attributes)), use = states[sum(data[:1]) % len(states)]
    with contextlib.suppress(ValueError):
        thing = blank(*arguments)
        thing.__setstate__((frozen(mangled(thawed(fields), data[1:])), attributes))
        use(thing)
        pickle.dumps(thing)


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
        jostle.Shot(Describer(given, empty).description)


def targets(folder):
    """Returns the seeds and the function of each fuzzer, by name."""
    obj, glb, states = Path(folder, "a.obj"), Path(folder, "a.glb"), pickled_states()
    mtl = b"newmtl a\nKd 1 0 0\nNs 9\nd 0.5\nmap_Kd -s 1 2 -clamp on a b.png\nbump c.png -bm 2\n"

    def props(suffix, text, *binary):
        return [text, *binary], lambda data: prop(Path(folder, f"a.{suffix}"), reworded(text, data))

    return {
        "obj": ([obj_text().encode()], lambda data: scene(obj, data)),
        "mtl": ([mtl], lambda data: library(obj, data)),
        "glb": ([glb_bytes(*gltf_parts())], lambda data: scene(glb, data)),
        "gltf": ([], lambda data: scene(glb, glb_bytes(mangled(gltf_parts()[0], data), gltf_parts()[1]))),
        "settings": ([VERSION_1.encode()], settings),
        "stl": props("stl", stl(is_text=True), stl(is_text=False)),
        "ply": props("ply", ply(is_text=True), ply(is_text=False)),
        "fbx": props("fbx", fbx()),
        "usd": ([USD_TEXT], lambda data: stage(folder, reworded(USD_TEXT, data))),
        "pickle": ([], lambda data: unpickle(states, data)),
    }


def main(name, *arguments):
    read_only.read_apart = read_forked
    if library_name := {"stl": "assimp_py", "ply": "assimp_py", "fbx": "ufbx"}.get(name):
        importlib.import_module(library_name)  # once, and not in each child
    warnings.simplefilter("ignore", UserWarning)  # such as that of a school of another motion
    with tempfile.TemporaryDirectory() as folder:
        seeds, target = targets(folder)[name]
        for number, seed in enumerate(seeds if f".{name}" in SCENE_SUFFIXES else []):
            (file := Path(folder, f"seed{number}.{name}")).write_bytes(seed)
            open_document(file).model()  # A seed that is refused would lead nowhere.
        steering = [b"!" + np.random.default_rng(seed).bytes(64) for seed in range(8)]
        (corpus := Path(folder, "corpus")).mkdir()
        for number, seed in enumerate([*seeds, *steering]):
            (corpus / str(number)).write_bytes(seed)
        # libFuzzer replays the files that it is given, and takes no folder beside them.
        folders = [] if any(map(os.path.isfile, arguments)) else [str(corpus)]
        atheris.Setup([sys.argv[0], "-timeout=30", *arguments, *folders], target)
        atheris.Fuzz()


if __name__ == "__main__":
    main(*sys.argv[1:])
