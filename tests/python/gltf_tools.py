"""Builds small glTF files, and plays any with code that shares nothing with the product's."""

import base64
import io
import json
import struct

import numpy as np
from file_tools import glb_bytes, gltf_parts
from PIL import Image
from trimesh.transformations import quaternion_matrix

from jostle._files import open_document

DTYPES = {5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}


class Builder:
    def __init__(self, folder):
        self.path = folder / "a.glb"
        self.tree, self.data = gltf_parts()
        self.primitive = self.tree["meshes"][0]["primitives"][0]

    def view(self, data, **more):
        self.data += b"\0" * (-len(self.data) % 4)
        self.tree["bufferViews"].append(
            {"buffer": 0, "byteOffset": len(self.data), "byteLength": len(data)} | more
        )
        self.data += data
        self.tree["buffers"][0]["byteLength"] = len(self.data)
        return len(self.tree["bufferViews"]) - 1

    def accessor(self, rows, kind, dtype="<f4", **more):
        component = {"<f4": 5126, "<u2": 5123, "<i2": 5122}[dtype]
        view = self.view(np.array(rows, dtype).tobytes())
        self.tree["accessors"].append(
            {"bufferView": view, "componentType": component, "count": len(rows), "type": kind} | more
        )
        return len(self.tree["accessors"]) - 1

    def animate(self, target, times, rows, kind, **sampler):
        """Adds a channel to the first animation. `target` is a node and a path, or a JSON pointer."""
        (animation,) = self.tree.setdefault("animations", [{"name": "Swim", "samplers": [], "channels": []}])
        if isinstance(target, str):
            aim = {"path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer": target}}}
        else:
            aim = {"node": target[0], "path": target[1]}
        animation["channels"].append({"sampler": len(animation["samplers"]), "target": aim})
        keys = {"input": self.accessor(times, "SCALAR"), "output": self.accessor(rows, kind)}
        animation["samplers"].append(keys | sampler)

    def rig(self, nodes, roots, joints):
        """Mesh 1 is the cube, skinned to the first joint."""
        attributes = {"POSITION": 0, "JOINTS_0": self.accessor(np.zeros((8, 4)), "VEC4", "<u2")}
        attributes["WEIGHTS_0"] = self.accessor([(1, 0, 0, 0)] * 8, "VEC4")
        self.tree["meshes"].append({"primitives": [{"attributes": attributes, "indices": 1}]})
        self.tree |= {"nodes": nodes, "scenes": [{"nodes": roots}], "skins": [{"joints": joints}]}

    def open(self):
        self.path.write_bytes(glb_bytes(self.tree, self.data))
        return open_document(self.path)

    def soup(self):
        points, triangles = self.open().layout.meshes[0]
        return points[triangles]


def picture(colour, kind="PNG"):
    Image.new("RGBA"[: len(colour)], (2, 2), colour).save(file := io.BytesIO(), kind)
    return file.getvalue()


class Player:
    """A file that holds all of its own data. It is posed only at its keys."""

    def __init__(self, path):
        data = path.read_bytes()
        if data.startswith(b"glTF"):
            (size,) = struct.unpack_from("<I", data, 12)
            self.tree, self.buffers = json.loads(data[20 : 20 + size]), [data[28 + size :]]
        else:
            self.tree = json.loads(data)
            self.buffers = [base64.b64decode(one["uri"].split(",")[1]) for one in self.tree["buffers"]]

    def view(self, index):
        view = self.tree["bufferViews"][index]
        return self.buffers[view["buffer"]][view.get("byteOffset", 0) :][: view["byteLength"]]

    def rows(self, index):
        accessor = self.tree["accessors"][index]
        count, kind = accessor["count"], DTYPES[accessor["componentType"]]
        size, start = count * WIDTHS[accessor["type"]], accessor.get("byteOffset", 0)
        return np.frombuffer(self.view(accessor["bufferView"]), kind, size, start).reshape(count, -1)

    def image(self, use):
        return self.view(self.tree["images"][self.tree["textures"][use["index"]]["source"]]["bufferView"])

    def tracks(self):
        for animation in self.tree.get("animations", ()):
            for channel in animation["channels"]:
                sampler, target = animation["samplers"][channel["sampler"]], channel["target"]
                times = self.rows(sampler["input"])[:, 0]
                values = self.rows(sampler["output"]).reshape(len(times), -1)
                yield target.get("node"), target["path"], times, values

    def nodes(self, time=None):
        """Returns the scene's nodes by index, each with its "world"."""
        nodes = [dict(node) for node in self.tree["nodes"]]
        for node, path, times, values in () if time is None else self.tracks():
            nodes[node][path] = values[max(np.searchsorted(times, time + 1e-5) - 1, 0)]
        found, pending = {}, [(index, np.eye(4)) for index in self.tree["scenes"][0]["nodes"]]
        for index, above in pending:
            node = found[index] = nodes[index]
            local = quaternion_matrix(np.roll(node.get("rotation", (0, 0, 0, 1)), 1))
            local[:3, :3] *= node.get("scale", 1)
            local[:3, 3] = node.get("translation", 0)
            node["world"] = above @ local
            pending += [(child, node["world"]) for child in node.get("children", ())]
        return found

    def drawn(self, time=None):
        """Returns the (t, 3, 3) triangles that the first node of each name draws."""
        nodes, found = self.nodes(time), {}
        for node in (node for node in nodes.values() if "mesh" in node):
            primitives = self.tree["meshes"][node["mesh"]]["primitives"]
            if soups := [self._soup(nodes, node, one) for one in primitives if "indices" in one]:
                found.setdefault(node["name"], np.concatenate(soups))
        return found

    def _soup(self, nodes, node, primitive):
        attributes, matrices = primitive["attributes"], node["world"]
        points = self.rows(attributes["POSITION"]).astype(float)
        for weight, target in zip(node.get("weights", ()), primitive.get("targets", ()), strict=False):
            points += weight * self.rows(target["POSITION"])
        if "skin" in node:
            skin = self.tree["skins"][node["skin"]]
            joints = np.array([nodes[joint]["world"] for joint in skin["joints"]])
            if "inverseBindMatrices" in skin:
                joints = joints @ self.rows(skin["inverseBindMatrices"]).reshape(-1, 4, 4).swapaxes(1, 2)
            pulls = self.rows(attributes["WEIGHTS_0"])[..., None, None]
            matrices = (pulls * joints[self.rows(attributes["JOINTS_0"])]).sum(axis=1)
        points = (matrices[..., :3, :3] @ points[..., None])[..., 0] + matrices[..., :3, 3]
        return points[self.rows(primitive["indices"]).reshape(-1, 3)]
