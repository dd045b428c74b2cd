"""Writes the small scenes and models that the manual's examples name. They are in metres, with Y up."""

import numpy as np
import trimesh
from pxr import Usd, UsdGeom

from jostle._shapes import Shape, ball, box, grid, lathe, sheet, table, translation
from tests.support.sets import block

#: Each has a shape and a position. A shape of None makes an empty prim.
SET = {
    "Floor": (box(20, 1, 20), (0, -0.5, 0)),
    "Wall": (block(20, 4, 1), (0, 0, -6.5)),
    "Table": (table(sides=6), (0, 0, 0)),
    "Chair": (block(0.8, 1.6, 0.8), (-4, 0, 2)),
    "Stool1": (block(0.6, 0.8, 0.6), (-4, 0, 0.5)),
    "Stool2": (block(0.6, 0.8, 0.6), (-4, 0, -0.5)),
    "Plate1": (block(0.4, 0.05, 0.4), (0, 0, 4)),
    "Plate2": (block(0.4, 0.05, 0.4), (1, 0, 4)),
    "Crate": (lathe([(0, 0), (0.8, 0), (0.8, 0.5), (0.7, 0.5), (0.7, 0.1), (0, 0.1)], sides=4), (6, 0, 3)),
    "Apple": (block(0.25, 0.25, 0.25), (3, 0, 4)),
    "Pear": (block(0.2, 0.3, 0.2), (4, 0, 4)),
    "Lamp": (block(0.5, 0.5, 0.5), (0, 3, 0)),
}
#: This has one fault of each common kind.
KITCHEN = {name: SET[name] for name in ("Floor", "Wall", "Table", "Chair")} | {
    "Chair2": SET["Chair"],
    "Pot": (block(0.4, 0.4, 0.4), (-1, 1.39, 0)),
    "Jar": (block(0.2, 0.3, 0.2), (1, 1.65, 0)),
}
_X, _Z = np.meshgrid(*[np.linspace(-20, 20, 9)] * 2, indexing="ij")
HILL = {
    "Hill": (grid(np.stack([_X, -(_X**2 + _Z**2) / 100, _Z], axis=-1)), (0, 0, 0)),
    "Boulder": (ball(0.6, sides=6), (0, 0.6, 0)),
    "Pebble": (ball(0.2, sides=6), (2, 0.2, 0)),
}
BAY = {
    "Rock": (ball(2, sides=8), (15, -3, 6)),
    "Ocean": (sheet(200), (0, 0, 0)),
    "Lead": (None, (30, -2, 0)),
    "Apex": (None, (14, 1.5, 0)),
}


def _write_usd(path, root, things):
    stage = Usd.Stage.CreateNew(str(path))
    UsdGeom.SetStageUpAxis(stage, "Y")
    UsdGeom.SetStageMetersPerUnit(stage, 1)
    stage.SetDefaultPrim(UsdGeom.Xform.Define(stage, root).GetPrim())
    for name, (shape, position) in things.items():
        prim = (UsdGeom.Mesh if shape else UsdGeom.Xform).Define(stage, f"{root}/{name}")
        prim.AddTranslateOp().Set(position)
        if shape:
            prim.CreatePointsAttr(shape.points)
            prim.CreateFaceVertexCountsAttr([3] * len(shape.triangles))
            prim.CreateFaceVertexIndicesAttr(shape.triangles.ravel().tolist())
            prim.CreateDisplayColorAttr([(0.3, 0.6, 0.2)])
    stage.Save()


def _write_other(path, things):
    scene = trimesh.Scene()
    for name, (shape, position) in things.items():
        mesh = trimesh.Trimesh(*shape)
        scene.add_geometry(mesh, node_name=name, geom_name=name, transform=translation(*position))
    scene.export(path)


def write_files(folder):
    _write_usd(folder / "set.usd", "/Set", SET)
    _write_usd(folder / "kitchen.usd", "/Set", KITCHEN)
    _write_usd(folder / "hill.usd", "/Set", HILL)
    _write_usd(folder / "bay.usd", "/Bay", BAY)
    _write_other(folder / "set.glb", SET)
    _write_other(folder / "set.obj", SET)
    body = ball(1, sides=8)
    herring = Shape(body.points * (0.5, 0.1, 0.05), body.triangles)
    models = {"herring.obj": herring, "apple.glb": SET["Apple"][0], "bolt.stl": block(0.1, 0.3, 0.1)}
    for name, shape in models.items():
        _write_other(folder / name, {name.partition(".")[0]: (shape, (0, 0, 0))})
