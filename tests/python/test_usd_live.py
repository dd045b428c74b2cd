"""A live stage always matches a fresh reading, and an edit looks at no more of a larger stage."""

import os
import sys
from collections import defaultdict
from contextlib import suppress

import numpy as np
import pytest
from pxr import Gf, Sdf, Usd, UsdGeom, UsdShade

from jostle._layout.layout import outermost
from jostle._layout.names import find
from jostle._shapes import translation
from jostle.usd import StageScene
from jostle.usd import stage as io
from tests.support.stage_artist import BASE, MESH, Artist

MORE = f"""
def Plane "Ground" {{
    token axis = "Y"
    double width = 200
    double length = 200
    double3 xformOp:translate = (0, -3, 0)
    uniform token[] xformOpOrder = ["xformOp:translate"]
}}
def SkelRoot "Dog" {{
    def Skeleton "Bones" (prepend apiSchemas = ["SkelBindingAPI"]) {{
        uniform token[] joints = ["hip"]
        uniform matrix4d[] bindTransforms = [((1, 0, 0, 0), (0, 1, 0, 0), (0, 0, 1, 0), (0, 0, 0, 1))]
        uniform matrix4d[] restTransforms = [((1, 0, 0, 0), (0, 1, 0, 0), (0, 0, 1, 0), (0, 5, 0, 1))]
    }}
    def Mesh "Skin" (prepend apiSchemas = ["SkelBindingAPI"]) {{{MESH}
        rel skel:skeleton = </Dog/Bones>
        int[] primvars:skel:jointIndices = [0] (interpolation = "constant"; elementSize = 1)
        float[] primvars:skel:jointWeights = [1] (interpolation = "constant"; elementSize = 1)
    }}
}}
def BasisCurves "Hair" {{}}
"""
PATTERNS = [
    "Leg",
    "Lid/Knob",
    "New*",
    "Pawns[1]",
    "Pawns[*]/Head",
    "/Set/S*",
    "Set/*",
    "Seeds[0]",
    "K*",
    "*a*",
]


class Dresser(Artist):
    def __init__(self, seed):
        super().__init__(seed, Usd.Stage.CreateInMemory(), BASE + MORE)
        self.bound = StageScene(self.stage, threads=1)

    def edit_time(self):
        self.bound.time = self.dice.randrange(10)

    def edit_samples(self):
        when, cube, instancer = (
            self.dice.randrange(10),
            self.prim(UsdGeom.Cube),
            self.prim(UsdGeom.PointInstancer),
        )
        self.dice.choice(
            [
                lambda: [cube.GetSizeAttr().Set(1 + k, when + k) for k in range(2)],
                lambda: [
                    cube.GetVisibilityAttr().Set(*key) for key in (("inherited", 0), ("invisible", when))
                ],
                lambda: instancer.GetVelocitiesAttr().Set([self.vector()] * 3, 0),
                lambda: instancer.GetPositionsAttr().Set([self.vector() for _ in range(3)], when),
            ]
        )()

    def edit_one_instance(self):
        positions = self.prim(UsdGeom.PointInstancer).GetPositionsAttr()
        if places := list(positions.Get() or ()):
            places[self.dice.randrange(len(places))] = self.vector() * self.dice.choice([1, 1, 1e20])
            positions.Set(places)

    def edit_order(self):
        prim = self.prim().GetPrim()
        prim.SetChildrenReorder(prim.GetAllChildrenNames()[::-1])

    def edit_by_a_call(self):
        bound, names = self.bound, [self.bound.name(id) for id in self.bound.scene.ids()]
        name = self.dice.choice(sorted(names) or ["Nothing"])
        calls = [
            lambda: bound.drop(name),
            lambda: bound.erase(self.vector(), 1.5),
            lambda: bound.mark_fixed(name, self.dice.random() < 0.7),
            lambda: bound.to_prims(name),
            lambda: (bound.scene.set_matrix(bound.ids(name)[0], np.eye(4)), bound.drop([])),
            lambda: (bound.scene.remove(bound.ids(name)[0]), bound.drop([])),
        ]
        with suppress(ValueError):
            self.dice.choice(calls)()


def outcome(call, *arguments):
    try:
        return call(*arguments)
    except ValueError as error:
        return str(error)


def assets_of(layout):
    groups = defaultdict(set)
    for name, asset in zip(layout.names, layout.assets, strict=True):
        groups[asset].add(name)
    return set(map(frozenset, groups.values()))


def fixed_by_usd(stage):
    sets = [Usd.CollectionAPI.Get(prim, "jostleFixed") for prim in stage.Traverse()]
    queries = [one.ComputeMembershipQuery() for one in sets if one]
    everything = Usd.TraverseInstanceProxies()
    return {
        str(path)
        for one in queries
        for path in Usd.CollectionAPI.ComputeIncludedPaths(one, stage, everything)
    }


@pytest.mark.parametrize("seed", range(8 * int(os.environ.get("JOSTLE_EFFORT", "1"))))
def test_it_matches_a_fresh_reading_after_any_edits(seed):
    artist, story, known = Dresser(seed), [], {}
    bound = artist.bound
    for _ in range(20):
        story += [artist.edit() for _ in range(artist.dice.choice([1, 1, 3, 6]))]
        wanted, scene = io.read_layout(artist.stage, bound.time), bound.scene
        ids, table = {bound.name(id): id for id in scene.ids().tolist()}, bound._binding.layout
        assert [table.names[row] for row in table.rows("")] == wanted.names, story
        assert sorted(ids) == sorted(wanted.names), story
        for name, mesh, matrix in zip(wanted.names, wanted.mesh_indices, wanted.matrices, strict=True):
            assert np.array_equal(scene.matrix(ids[name]), matrix), (name, story)
            assert np.array_equal(scene.mesh(ids[name]).points, wanted.meshes[mesh].points), (name, story)
            assert known.setdefault(ids[name], name) == name, story
        assert (assets_of(table), bound.skipped) == (assets_of(wanted), wanted.skipped), story
        assert (table.single_precision, table.largest()) == (wanted.single_precision, wanted.largest()), story
        fixed = fixed_by_usd(artist.stage).intersection(name.partition("[")[0] for name in wanted.names)
        assert bound.fixed == sorted(outermost(fixed)), story
        for pattern in artist.dice.sample(PATTERNS, 3):
            assert outcome(find, table, [pattern]) == outcome(find, wanted, [pattern]), (pattern, story)


def cubes(count):
    """Rows of cubes over a floor. The first few have materials, and the last has keys."""
    stage = Usd.Stage.CreateInMemory()
    UsdGeom.Xform.Define(stage, "/Set")
    for k in range(count):
        cube = UsdGeom.Cube.Define(stage, f"/Set/Cube_{k}")
        cube.CreateSizeAttr(1)
        cube.AddTranslateOp().Set((k % 10 * 3, 1, k // 10 * 3))
    cube.GetPrim().GetAttribute("xformOp:translate").Set((-9, 1, 0), 0)
    cube.GetPrim().GetAttribute("xformOp:translate").Set((-9, 5, 0), 9)
    for k in range(3):
        material = UsdShade.Material.Define(stage, f"/Set/Cube_{k}/Look")
        UsdShade.MaterialBindingAPI.Apply(material.GetPrim().GetParent()).Bind(material)
    floor = UsdGeom.Cube.Define(stage, "/Floor")
    floor.CreateSizeAttr(2000)
    floor.AddTranslateOp().Set((0, -1000, 0))
    UsdGeom.Sphere(stage.DefinePrim("/Kit/Pebble", "Sphere")).CreateRadiusAttr(0.2)
    stage.GetPrimAtPath("/Kit").SetSpecifier(Sdf.SpecifierClass)
    return stage


def dress(bound, stage, k):
    """Makes every call that is about a few props, with edits of the user's own in between."""
    first, second, third = (f"Cube_{k + step}" for step in (0, 10, 20))
    stage.GetAttributeAtPath(f"/Set/{first}.xformOp:translate").Set((3 * k, 4, 0))
    assert bound.drop(first) == [f"/Set/{first}"]
    UsdGeom.Cube.Define(stage, f"/Set/New_{k}").AddTranslateOp().Set((3 * k, 9, -9))
    assert bound.settle(f"Set/New_{k}*") == [f"/Set/New_{k}"]
    stage.RemovePrim(f"/Set/New_{k}")
    bound.time += 1
    assert bound.place(second, on=first, carry=True)
    assert bound.resting_on(first) == [f"/Set/{second}"]
    with bound.grab(first, carry=True) as drag:
        drag.move((0, 0, -0.5))
    bound.scene.set_matrix(id := bound.ids(third)[0], bound.scene.matrix(id) + np.eye(4, k=3) / 8)
    bound.write(third)
    UsdGeom.Imageable.Get(stage, f"/Set/{third}").GetVisibilityAttr().Set("invisible")
    bound.mark_meant(second, "floating")
    bound.mark_fixed("Floor")
    assert bound.erase((3 * k, 0.5, -0.5), 0.3, names="/Set").removed == [f"/Set/{first}"]
    pebbles = bound.strew("Pebble", "Floor", 3, centre=(-20, 0, 9 * k), radius=2, instancer=False)
    assert len(bound.to_prims(bound.to_instancer(pebbles))) == 3
    assert bound.skipped == []


def test_an_edit_runs_no_more_python_on_a_larger_stage():
    def calls(count):
        stage, events = cubes(count), []
        bound = StageScene(stage, threads=1)
        dress(bound, stage, 0)
        sys.setprofile(lambda *_: events.append(None))
        try:
            dress(bound, stage, 1)
        finally:
            sys.setprofile(None)
        return len(events)

    on_a_small_stage = calls(40)
    assert calls(540) < on_a_small_stage + 250


@pytest.mark.parametrize("target", ["root", "session", "variant"])
def test_a_failure_takes_back_every_edit(target):
    stage = cubes(40)
    stage.DefinePrim("/Set/Echo").GetReferences().AddInternalReference("/Set/Cube_1")
    stage.SetDefaultPrim(stage.GetPrimAtPath("/Set"))
    stage.GetPrimAtPath("/Set").CreateAttribute("extentsHint", Sdf.ValueTypeNames.Float3Array).Set(
        [(0, 0, 0)] * 2
    )
    if target != "root":
        stage.SetEditTarget(stage.GetSessionLayer())
    if target == "variant":
        looks = stage.GetPrimAtPath("/Set").GetVariantSets().AddVariantSet("look")
        looks.AddVariant("one")
        looks.SetVariantSelection("one")
        stage.SetEditTarget(looks.GetVariantEditTarget())
    bound, layer = StageScene(stage, threads=1), stage.GetEditTarget().GetLayer()
    before = layer.ExportToString()

    with suppress(KeyboardInterrupt), io.all_or_nothing(stage):
        bound.mark_fixed("Cube_30")
        bound.mark_meant("Cube_1", "floating")
        bound.strew("Pebble", "Cube_5", 1)
        if target != "variant":  # The root layer's own values are stronger than a variant's.
            bound.drop("Cube_1")
        bound.to_instancer(["Cube_1", "Cube_2"])
        assert layer.ExportToString() != before
        raise KeyboardInterrupt
    assert layer.ExportToString() == before
    assert len(bound.scene.ids()) == 42


def test_a_first_instancer_widens_the_gap_as_it_would_on_a_fresh_stage():
    heights = []
    for is_fresh in (False, True):
        stage = cubes(3)
        for name, height in (("/Set", 0), ("/Floor", -1000)):
            matrix = Gf.Matrix4d().SetTranslate((2e4, height, 0))
            UsdGeom.Xformable.Get(stage, name).MakeMatrixXform().Set(matrix)
        bound = StageScene(stage, threads=1)
        UsdGeom.PointInstancer.Define(stage, "/Grass")
        bound = StageScene(stage, threads=1) if is_fresh else bound
        bound.drop("Cube_0")
        heights.append(bound.scene.matrix(bound.ids("Cube_0")[0])[1, 3])
    assert heights[0] == heights[1] > 0.501


def place_of(stage, name):
    return tuple(UsdGeom.Xformable.Get(stage, name).ComputeLocalToWorldTransform(0).ExtractTranslation())


def test_writing_again_does_not_repeat_a_move():
    bound = StageScene(stage := cubes(4), threads=1)
    bound.drop("Cube_0")
    bound.write("Cube_0")
    assert place_of(stage, "/Set/Cube_0") == pytest.approx((0, 0.5, 0), abs=0.01)
    scene, (first, second) = bound.scene, bound.ids(["Cube_1", "Cube_2"])
    scene.set_matrix(second, translation(7, 7, 7))
    for x in (10, 20, 30):
        scene.set_matrix(first, translation(x, 4, 0))
        bound.write("Cube_1")
        assert place_of(stage, "/Set/Cube_1") == pytest.approx((x, 4, 0))
    assert place_of(stage, "/Set/Cube_2") == (6, 1, 0)
    bound.write("Cube_*")
    assert place_of(stage, "/Set/Cube_1") == pytest.approx((30, 4, 0))
    assert place_of(stage, "/Set/Cube_2") == pytest.approx((7, 7, 7))


def test_writing_goes_by_the_stage_as_it_is_now():
    bound = StageScene(stage := cubes(4), threads=1)
    scene, moved = bound.scene, bound.ids("Cube_1")[0]
    bound.drop("Cube_0")
    scene.set_matrix(moved, translation(7, 7, 7))
    for name in ("/Set/Cube_0", "/Set/Cube_1"):
        stage.GetPrimAtPath(name).GetAttribute("xformOp:translate").Set((0, 50, 0))
    bound.write(["Cube_0", "Cube_1"])
    assert place_of(stage, "/Set/Cube_0") == (0, 50, 0)
    assert place_of(stage, "/Set/Cube_1") == pytest.approx((7, 7, 7))


@pytest.mark.parametrize("cancel", [False, True])
def test_a_drag_may_be_written_after_each_event(cancel):
    bound = StageScene(stage := cubes(4), threads=1)
    with bound.grab("Cube_0") as drag:
        for rise in (2, 5, 5, 3):
            drag.move((0, rise, 0))
            drag.rotate((0, 0, 1), rise / 10)
            bound.write("Cube_0")
            assert place_of(stage, "/Set/Cube_0") == pytest.approx((0, 1 + rise, 0), abs=1e-5)
        drag.move((0, 4, 0))
        if cancel:
            drag.cancel()
    assert place_of(stage, "/Set/Cube_0") == pytest.approx((0, 1 if cancel else 5, 0), abs=1e-5)
    shown = StageScene(stage, threads=1)
    turn = shown.scene.matrix(shown.ids("Cube_0")[0])
    assert np.arctan2(turn[1, 0], turn[0, 0]) == pytest.approx(0 if cancel else 0.3, abs=1e-5)
