"""The adapter for a live stage."""

import numpy as np
import pytest
from file_tools import usd_text
from pxr import Gf, Usd, UsdGeom

from jostle._shapes import translation
from jostle.usd import StageScene


@pytest.fixture
def stage():
    stage = Usd.Stage.CreateInMemory()
    stage.GetRootLayer().ImportFromString(usd_text())
    stage.SetEditTarget(stage.GetSessionLayer())
    return stage


def position(stage, name):
    return np.array(UsdGeom.XformCache().GetLocalToWorldTransform(stage.GetPrimAtPath(f"/Set/{name}")))[3, :3]


def test_a_drag_is_written_to_the_edit_target_and_a_cancelled_one_is_not(stage):
    bound, before = StageScene(stage), stage.GetRootLayer().ExportToString()
    with bound.grab("cafe_table") as drag:
        drag.move((0, -9, 0))
        drag.cancel()
    assert stage.GetSessionLayer().empty
    with bound.grab("cafe_table", push="crate", ignore="stray") as drag:
        assert [bound.name(id) for id in drag.move((0, -9, 0)).touched] == ["/Set/floor"]
        drag.move((3, -9, 0))
    np.testing.assert_allclose(
        [position(stage, "cafe_table"), position(stage, "crate")], [(3, 0.5, 0), (4, 0.5, 0)], atol=2e-3
    )
    assert stage.GetRootLayer().ExportToString() == before


def test_edits_to_the_stage_are_picked_up_and_ids_last(stage):
    bound = StageScene(stage)
    ids = bound.ids("crate")
    assert bound.overlaps() == [("/Set/crate", "/Set/stray")]
    UsdGeom.Imageable(stage.GetPrimAtPath("/Set/stray")).MakeInvisible()
    shelf = UsdGeom.Cube.Define(stage, "/Set/shelf").AddTranslateOp()
    shelf.Set(Gf.Vec3d(0, 1, 0), 0)
    shelf.Set(Gf.Vec3d(3, 1, 0), 10)
    assert bound.overlaps() == []
    assert bound.drop("caf*") == ["/Set/cafe_table"]
    assert position(stage, "cafe_table")[1] == pytest.approx(2.5, abs=1e-3)
    bound.time = 10
    assert bound.overlaps() == [("/Set/crate", "/Set/shelf")]
    assert bound.ids("crate") == ids


def test_what_is_moved_in_the_scene_can_be_written(stage):
    bound = StageScene(stage)
    for name in ("crate", "stray"):
        (id,) = bound.ids(name)
        bound.scene.set_matrix(id, translation(0, 0, 4) @ bound.scene.matrix(id))
    with pytest.raises(ValueError, match="not moved as one"):
        bound.write("Set")
    for name in ("crate", "stray"):
        bound.write(name)
    np.testing.assert_allclose([position(stage, "crate")[2], position(stage, "stray")[2]], (4, 4.2))


def test_a_scatter_becomes_instances_that_can_be_moved(stage):
    bound = StageScene(stage)
    assert bound.separate("stray") == ["/Set/stray"]
    path = bound.scatter("crate", count=4, centre=(-4, 2, 0), radius=3)
    assert UsdGeom.PointInstancer(stage.GetPrimAtPath(path)).GetInstanceCount() == 4
    assert (len(bound.scene.ids()), bound.overlaps()) == (8, [])
    assert len(bound.settle("Scatter[*]")) == 4
    assert bound.overlaps() == []
