"""Runs the command line in this process, and writes small scenes for it."""

import json
import struct

import numpy as np
import trimesh
from pxr import Usd, UsdGeom

from jostle._cli import main
from jostle._shapes import box

QUADS = [(0, 2, 3, 1), (4, 5, 7, 6), (0, 1, 5, 4), (2, 6, 7, 3), (0, 4, 6, 2), (1, 3, 7, 5)]
CORNERS = np.array([(x, y, z) for z in (-0.5, 0.5) for y in (-0.5, 0.5) for x in (-0.5, 0.5)])
#: A floor whose top is at 0, a cube above it, one that stands on it, and one that crosses that.
THINGS = {
    "floor": ((0, -0.5, 0), (20, 1, 20)),
    "café table": ((0, 3, 0), (1, 1, 1)),
    "crate": ((3, 0.5, 0), (1, 1, 1)),
    "stray": ((3.7, 0.6, 0.2), (1, 1, 1)),
}


class Command:
    def __init__(self, capfd):
        self._capfd = capfd

    def __call__(self, *words, status=0):
        """Returns the report."""
        found = main([*map(str, words), "--json"])
        out, error = self._capfd.readouterr()
        assert found == status, error
        return json.loads(out)

    def refuses(self, *words):
        """Returns the one line."""
        found = main(list(map(str, words)))
        out, error = self._capfd.readouterr()
        assert (found, out, len(error.splitlines())) == (2, "", 1), error
        return error


def bounds(path, start):
    """Of the one thing whose name starts so."""
    if path.suffix == ".usda":
        stage = Usd.Stage.Open(str(path))
        (prim,) = (prim for prim in stage.Traverse() if prim.GetName().startswith(start))
        box = UsdGeom.BBoxCache(0, ["default"]).ComputeWorldBound(prim).ComputeAlignedRange()
        return np.array([box.min, box.max])
    scene = trimesh.load_scene(path, split_objects=True, group_material=False)
    (node,) = (node for node in scene.graph.nodes_geometry if node.startswith(start))
    matrix, mesh = scene.graph[node]
    return scene.geometry[mesh].copy().apply_transform(matrix).bounds


def drawn(stage):
    """The world points of every cube and mesh that USD itself would draw, by name."""
    found, transforms = {}, UsdGeom.XformCache(0)

    def visit(prim, name, above):
        if UsdGeom.Imageable(prim) and prim.GetAttribute("visibility").Get(0) == "invisible":
            return
        world = np.array(transforms.GetLocalTransformation(prim)[0]) @ above
        if instancer := UsdGeom.PointInstancer(prim):
            poses = instancer.ComputeInstanceTransformsAtTime(
                0, 0, instancer.ExcludeProtoXform, instancer.IgnoreMask
            )
            mask, targets = instancer.ComputeMaskAtTime(0), instancer.GetPrototypesRel().GetTargets()
            for k, which in enumerate(instancer.GetProtoIndicesAttr().Get(0)):
                if not mask or mask[k]:
                    visit(stage.GetPrimAtPath(targets[which]), f"{name}[{k}]", np.array(poses[k]) @ world)
            return
        if prim.IsA(UsdGeom.Gprim):
            size = prim.GetAttribute("size")
            points = CORNERS * size.Get(0) if size else np.array(prim.GetAttribute("points").Get(0))
            found[name] = points @ world[:3, :3] + world[3, :3]
        for child in prim.GetFilteredChildren(Usd.TraverseInstanceProxies()):
            visit(child, f"{name}/{child.GetName()}", world)

    for root in stage.GetPseudoRoot().GetChildren():
        visit(root, f"/{root.GetName()}", np.eye(4))
    return found


def boxes(path):
    """The lowest and highest corner of each shape in a file, by the last part of its name."""
    if path.suffix == ".usda":
        shapes = drawn(Usd.Stage.Open(str(path)))
    else:
        scene = trimesh.load_scene(path, split_objects=True, group_material=False)
        placed = {node: scene.graph[node] for node in scene.graph.nodes_geometry}
        shapes = {
            node: trimesh.transform_points(scene.geometry[mesh].vertices, matrix)
            for node, (matrix, mesh) in placed.items()
        }
    return {
        name.rpartition("/")[2]: np.array([one.min(axis=0), one.max(axis=0)]) for name, one in shapes.items()
    }


def obj_text(things=THINGS):
    lines = ["# a set", "mtllib set.mtl"]
    for k, (name, (centre, size)) in enumerate(things.items()):
        lines += [f"o {name}", *("v {:g} {:g} {:g}".format(*point) for point in CORNERS * size + centre)]
        lines += ["vt 0 0", "vn 1 0 0", f"usemtl paint{k}"]
        lines += ["f " + " ".join(f"{8 * k + i + 1}/{k + 1}/{k + 1}" for i in quad) for quad in QUADS]
    return "\n".join(lines) + "\n"


def gltf_parts(things=THINGS):
    """The JSON, and its one buffer."""
    points, triangles = box()
    data = points.astype("<f4").tobytes() + triangles.astype("<u2").tobytes()
    extent = {"min": [-0.5] * 3, "max": [0.5] * 3}
    return {
        "asset": {"version": "2.0"},
        "scene": 0,
        "scenes": [{"nodes": list(range(len(things)))}],
        "nodes": [
            {"name": name, "mesh": 0, "translation": list(centre), "scale": list(size), "extras": {"a": None}}
            for name, (centre, size) in things.items()
        ],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1, "material": 0}]}],
        "materials": [{"name": "paint", "extensions": {"VENDOR_gloss": {"layers": []}}}],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "count": 8, "type": "VEC3"} | extent,
            {"bufferView": 1, "componentType": 5123, "count": 36, "type": "SCALAR"},
        ],
        "bufferViews": [{"buffer": 0, "byteLength": 96}, {"buffer": 0, "byteOffset": 96, "byteLength": 72}],
        "buffers": [{"byteLength": len(data)}],
    }, data


def glb_bytes(tree, data):
    text = json.dumps(tree).encode()
    text += b" " * (-len(text) % 4)
    data += b"\0" * (-len(data) % 4)
    header = struct.pack("<4sIII4s", b"glTF", 2, 28 + len(text) + len(data), len(text), b"JSON")
    return header + text + struct.pack("<I4s", len(data), b"BIN\0") + data


def usd_text(things=THINGS):
    prims = [
        f"""def Cube "{name.replace("é ", "e_")}" {{
            double size = 1
            double3 xformOp:translate = {centre}
            float3 xformOp:scale = {size}
            uniform token[] xformOpOrder = ["xformOp:translate", "xformOp:scale"]
        }}"""
        for name, (centre, size) in things.items()
    ]
    header = (
        '#usda 1.0\n(\ndefaultPrim = "Set"\nmetersPerUnit = 0.1\nupAxis = "Y"\ntimeCodesPerSecond = 30\n)\n'
    )
    return header + 'def Xform "Set" {\n' + "\n".join(prims) + "\n}\n"


def write_scene(path, things=THINGS):
    makers = {
        ".obj": obj_text(things).encode(),
        ".usda": usd_text(things).encode(),
        ".glb": glb_bytes(*gltf_parts(things)),
    }
    path.write_bytes(makers[path.suffix])
    return path
