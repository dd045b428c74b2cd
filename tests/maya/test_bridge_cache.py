"""What the bridge keeps of a stage never goes stale, and an edit of one prim does not read the others."""

import importlib
import os
import weakref
from collections import defaultdict

import numpy as np
import pytest
from pxr import Usd, UsdGeom
from usd_plugin import SHAPE, Plugin, matrix_in, turn

from tests.support.stage_artist import BASE, Artist


def shown(plugin):
    """Returns each shape's matrix and points, and the groups of shapes that share an asset."""
    shapes, assets = {}, defaultdict(set)
    for path, serial, numbers, asset in (line.split("\t") for line in plugin.call("shapes").splitlines()):
        points = np.frombuffer(bytes.fromhex(plugin.call("mesh", serial).split("\t")[0]), np.float32)
        corners = points.reshape(-1, 3)
        assert np.frombuffer(bytes.fromhex(numbers))[12:].tolist() == [*corners.min(0), *corners.max(0)]
        assert path not in shapes
        shapes[path] = matrix_in(numbers), points.tolist()
        assets[asset].add(path)
    return shapes, set(map(frozenset, assets.values()))


def read_afresh(proxy):
    """Returns the same from the reader that the command line uses, which keeps nothing."""
    usd = importlib.import_module("jostle_maya.jostle.usd.stage")
    layout, shapes, assets = (
        usd.read_layout(proxy.stage, proxy.time, purpose=proxy.purpose),
        {},
        defaultdict(set),
    )
    for name, mesh, matrix, asset in zip(
        layout.names, layout.mesh_indices, layout.matrices, layout.assets, strict=True
    ):
        inside = name.replace("[", "/").replace("]", "")
        if any(f"{inside}/".startswith(f"{root}/") for root in proxy.excluded):
            continue
        if f"{inside}/".startswith(f"{proxy.root.rstrip('/')}/"):
            points = layout.meshes[mesh].points.astype(np.float32).ravel().tolist()
            shapes[f"{SHAPE},{inside}"] = proxy.matrix @ matrix, points
            assets[asset].add(f"{SHAPE},{inside}")
    return shapes, set(map(frozenset, assets.values()))


class MayaArtist(Artist):
    def __init__(self, seed):
        self.plugin, self.tokens = Plugin("#usda 1.0"), []
        super().__init__(seed, self.plugin.stage)

    def set_proxy(self, **values):
        self.plugin.proxies[SHAPE] = self.plugin.proxies[SHAPE]._replace(**values)

    def edit_by_dragging(self):
        if names := sorted(self.plugin.shapes()):
            unit = self.plugin.call("movable", f"{SHAPE},{self.dice.choice(names)}").partition(",")[2]
            token, start = self.plugin.open(unit)
            self.plugin.write(token, turn(self.dice.choice([0, 1]), self.vector()) @ start)
            self.tokens.append(token)

    def edit_by_undoing(self):
        if self.tokens:
            self.plugin.call("restore", self.tokens.pop())

    def edit_view(self):
        choices = {
            "time": Usd.TimeCode(self.dice.randrange(10)),
            "purpose": self.dice.choice(["render", "proxy"]),
            "matrix": turn(self.dice.random(), self.vector()),
            "root": self.dice.choice(["/", "/", "/Set"]),
            "excluded": frozenset(self.dice.sample(["/Set/Table/Leg", "/Set/Shelf", "/Floor"], 1)),
        }
        self.set_proxy(**dict([self.dice.choice(list(choices.items()))]))


@pytest.mark.parametrize("seed", range(8 * int(os.environ.get("JOSTLE_EFFORT", "1"))))
def test_what_is_kept_matches_a_fresh_read_after_any_edits(scripts, seed):
    artist, story = MayaArtist(seed), []
    for _ in range(25):
        (shapes, assets), (wanted, wanted_assets) = (
            shown(artist.plugin),
            read_afresh(artist.plugin.proxies[SHAPE]),
        )
        assert shapes.keys() == wanted.keys(), story
        assert assets == wanted_assets, story
        for path, (matrix, points) in wanted.items():
            assert np.abs(shapes[path][0] - matrix).max() <= 1e-12 * np.abs(matrix).max(), (path, story)
            assert shapes[path][1] == points, (path, story)
        story += [artist.edit() for _ in range(artist.dice.choice([1, 1, 1, 3]))]


@pytest.fixture
def meshes_read(scripts, monkeypatch):
    """The paths of the meshes whose arrays have been read from USD."""
    shapes = importlib.import_module("jostle_maya.jostle.usd.stage.shapes").Shapes
    read, paths = shapes.mesh, []
    monkeypatch.setattr(
        shapes, "mesh", lambda self, prim: paths.append(str(prim.GetPath())) or read(self, prim)
    )
    return paths


@pytest.mark.parametrize("in_session_layer", [False, True])
@pytest.mark.parametrize("name", ["/Set", "/Set/Table", "/Set/Table/Top", "/Set/Copy", "/Set/Pawns/0"])
def test_a_press_after_a_drag_or_its_undo_reads_no_other_mesh(meshes_read, name, in_session_layer):
    plugin = Plugin(BASE)
    if in_session_layer:
        plugin.stage.SetEditTarget(plugin.stage.GetSessionLayer())
    first = plugin.call("shapes")
    assert len(meshes_read) >= 6
    meshes_read.clear()
    assert plugin.call("shapes") == first
    assert meshes_read == []
    token, start = plugin.open(name)
    assert plugin.write(token, turn(1, (1, 2, 3)) @ start) == ""
    assert plugin.call("shapes") != first
    plugin.call("restore", token)
    assert plugin.call("shapes") == first
    assert set(meshes_read) <= {name}


def test_an_edit_of_one_prim_reads_only_that_prim(meshes_read):
    plugin = Plugin(BASE)
    stage, visibility = plugin.stage, UsdGeom.Imageable.Get(plugin.stage, "/Set").GetVisibilityAttr()
    points = stage.GetAttributeAtPath("/Set/Table/Leg.points")
    for edit, wanted in (
        (lambda: points.Set([(0, 0, 0), (2, 0, 0), (0, 1, 0)]), ["/Set/Table/Leg"]),
        (lambda: visibility.Set("invisible"), []),
        (lambda: visibility.Set("inherited"), []),
        (lambda: stage.GetPrimAtPath("/Set/Table/Leg").SetActive(False), []),
        (lambda: UsdGeom.Cube.Define(stage, "/Set/New"), []),
        (lambda: plugin.proxies.update({SHAPE: plugin.proxies[SHAPE]._replace(matrix=turn(1))}), []),
    ):
        before = plugin.call("shapes")
        meshes_read.clear()
        edit()
        assert plugin.call("shapes") != before
        assert meshes_read == wanted


def test_a_mesh_that_is_no_longer_shown_is_freed(scripts):
    plugin, usd = Plugin(BASE), importlib.import_module("jostle_maya.jostle.usd.stage")
    points = plugin.stage.GetAttributeAtPath("/Set/Pawns/Pawn/Head.points")
    live, view, kept = usd.LiveLayout(plugin.stage), usd.View(Usd.TimeCode(1)), []
    for size in (2, 3, 4):
        points.Set([(0, 0, 0), (size, 0, 0), (0, 1, 0)])
        layout = live.read(view)
        kept.append(
            weakref.ref(layout.meshes[layout.mesh_indices[layout.names.index("/Set/Pawns[0]/Head")]].points)
        )
    assert [one() is not None for one in kept] == [False, False, True]


def test_another_stage_under_the_same_shape_is_read(scripts):
    plugin, other = Plugin(BASE), Plugin('#usda 1.0\ndef Cube "Only" {}')
    assert "/Floor" in plugin.shapes()
    plugin.proxies = other.proxies
    assert list(plugin.shapes()) == ["/Only"]


def test_a_stage_that_was_too_deep_is_read_whole_once_it_is_mended(scripts):
    plugin = Plugin(BASE)
    before = plugin.shapes().keys()
    UsdGeom.Cube.Define(plugin.stage, "/Set" + "/Deep" * 201)
    assert "levels of nesting" in plugin.call("shapes")
    plugin.stage.RemovePrim("/Set/Deep")
    assert plugin.shapes().keys() == before
