"""A stage, and a caller that speaks to the bridge as the plug-in does."""

import functools
import importlib
import json
import tempfile
from pathlib import Path

import numpy as np
from pxr import Plug, Usd, UsdGeom

SET = """#usda 1.0
def Xform "Set" {
    double3 xformOp:translate = (1, 0, 0)
    float xformOp:rotateY = 30
    uniform token[] xformOpOrder = ["xformOp:translate", "xformOp:rotateY"]
    def Xform "Plate" {
        double3 xformOp:translate.timeSamples = {1: (0, 2, 0), 9: (8, 2, 0)}
        float3 xformOp:translate:pivot = (0, 1, 0)
        float3 xformOp:rotateXYZ = (10, 20, 30)
        uniform token[] xformOpOrder = [
            "xformOp:translate", "xformOp:translate:pivot", "xformOp:rotateXYZ",
            "!invert!xformOp:translate:pivot"
        ]
        def Cube "Body" {}
    }
    def Cube "Bare" {}
    def Xform "Copy" (instanceable = true; references = </Set/Plate>) {}
    def PointInstancer "Pawns" {
        point3f[] positions = [(0, 0, 0), (3, 0, 0), (6, 0, 0)]
        int[] protoIndices = [0, 0, 0]
        rel prototypes = </Set/Pawns/Pawn>
        def Xform "Pawn" {
            def Cube "Head" {}
        }
    }
}
"""
SHAPE = "|stage|stageShape"
#: Z up to Y up, metres to centimetres, and moved.
PLACED = np.array([[100.0, 0, 0, 5], [0, 0, 100, 6], [0, -100, 0, 7], [0, 0, 0, 1]])


def turn(angle, offset=(0, 0, 0)):
    matrix = np.eye(4)
    matrix[:2, :2] = [[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]]
    matrix[:3, 3] = offset
    return matrix


def matrix_in(field):
    return np.vstack([np.frombuffer(bytes.fromhex(field))[:12].reshape(4, 3).T, [0, 0, 0, 1]])


@functools.cache
def declare_maya_lock():
    """Tells USD of the metadatum that Maya's USD plug-in locks attributes with."""
    info = {"SdfMetadata": {"mayaLock": {"type": "token", "appliesTo": "properties"}}}
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "plugInfo.json")
        file.write_text(json.dumps({"Plugins": [{"Name": "Locks", "Type": "resource", "Info": info}]}))
        Plug.Registry().RegisterPlugins(str(file))


class Plugin:
    """Calls the bridge as the plug-in does."""

    def __init__(self, text=SET, matrix=PLACED):
        module = importlib.import_module("jostle_maya.bridge")
        self.stage, self.warnings = Usd.Stage.CreateInMemory(), []
        self.stage.GetRootLayer().ImportFromString(text)
        self.proxies = {SHAPE: module.Proxy(self.stage, matrix, Usd.TimeCode(5))}
        self.call = module.Bridge(lambda: self.proxies, self.warnings.append).call

    def shapes(self):
        rows = (line.split("\t") for line in self.call("shapes").splitlines())
        return {path.partition(",")[2]: (serial, matrix_in(numbers)) for path, serial, numbers, _ in rows}

    def open(self, name):
        token, numbers = self.call("open", f"{SHAPE},{name}", "").split("\t")
        return token, matrix_in(numbers)

    def write(self, token, matrix):
        return self.call("write", token, " ".join(map(repr, matrix[:3].T.ravel().tolist())))

    def world(self, name):
        path, _, index = name.rpartition("/")
        cache, time = UsdGeom.XformCache(5), Usd.TimeCode(5)
        if not index.isdigit():
            return PLACED @ np.array(cache.GetLocalToWorldTransform(self.stage.GetPrimAtPath(name))).T
        local = UsdGeom.PointInstancer.Get(self.stage, path).ComputeInstanceTransformsAtTime(time, time)
        return self.world(path) @ np.array(local[int(index)]).T

    def text(self):
        return [layer.ExportToString() for layer in self.stage.GetLayerStack()]
