"""The tables of controls, and the things that must repeat them."""

import inspect
import math
from typing import get_args

import pytest

import jostle
from jostle import controls
from jostle._school import Control
from tools import control_tables

TABLES = {name: table for name, table in vars(controls).items() if name.isupper()}


@pytest.mark.parametrize("page", sorted(control_tables.DOCS.glob("*.md")), ids=lambda page: page.name)
def test_the_manual_is_up_to_date(page):
    text = page.read_text("utf-8")
    assert text == control_tables.refreshed(text), "run: python tools/control_tables.py"


def test_a_stale_table_is_written_anew():
    page = "Before\n<!-- controls: SCHOOL for maya -->\n| stale |\n<!-- end of controls -->\nAfter"
    text = control_tables.refreshed(page)
    assert "| `leapHeight` | 1.5 lengths | 0 to 1,000 lengths |" in text
    assert "stale" not in text
    assert "threads" not in text
    assert text.endswith("|\n<!-- end of controls -->\nAfter")


@pytest.mark.parametrize("table", TABLES)
def test_each_row_is_complete(table):
    for spec in TABLES[table].values():
        assert all([spec.label, spec.group, spec.help.endswith(".")]), spec.name
        assert spec.limits[0] <= spec.slider[0] <= spec.slider[1] <= spec.limits[1], spec.name
        if spec.kind in ("whole", "number") and spec.default is not None:
            assert spec.limits[0] <= spec.default <= spec.limits[1], spec.name


@pytest.mark.parametrize(
    ("function", "table", "others"),
    [
        (jostle.School.__init__, controls.SCHOOL, {"self", "scene", "yields_to", "progress"}),
        (jostle.School.override, controls.OVERRIDE, {"self", "id", "target", "leaps", "marks"}),
        (jostle.Scene.settle, controls.SETTLE, {"self", "ids", "progress"}),
        (jostle.Scene.settle_groups, controls.SETTLE, {"self", "groups", "locks", "progress"}),
        (
            jostle.Scene.settle_after_drag,
            controls.SETTLE,
            {"self", "groups", "grabbed", "pushed", "locks", "progress"},
        ),
        (
            jostle.Scene.scatter,
            controls.SCATTER | controls.SETTLE,
            {"self", "meshes", "matrices", "progress"},
        ),
    ],
)
def test_a_signature_has_the_names_and_defaults_of_its_table(function, table, others):
    parameters = inspect.signature(function).parameters
    assert {name: one.default for name, one in parameters.items() if name not in others} == {
        name: None if spec.optional else spec.default for name, spec in table.items()
    }


def test_grab_has_the_names_and_defaults_of_its_table():
    defaults = {name: one.default for name, one in inspect.signature(jostle.Scene.grab).parameters.items()}
    # None stands for 0 in these two, and `snap` for all three steps.
    assert defaults["snap"] is defaults["time_budget"] is None
    defaults |= dict.fromkeys(("snap_offset", "snap_angle", "snap_factor", "time_budget"), 0)
    assert all(defaults[name] == spec.default for name, spec in controls.GRAB.items())


def test_a_host_may_have_its_own_default_and_limits():
    count = controls.SCATTER["count"]
    found = {host: (spec.default, spec.limits[0], spec.slider[0]) for host, spec in count.variants.items()}
    assert found == {"command_line": (60, 0, 0), "blender": (30, 1, 1), "maya": (60, 0, 0)}
    for spec in (spec for table in TABLES.values() for spec in table.values()):
        for variant in spec.variants.values():
            assert spec.limits[0] <= variant.limits[0] <= variant.limits[1] <= spec.limits[1], spec.name


@pytest.mark.parametrize(
    "spec",
    [
        spec
        for spec in (controls.GRAB | controls.SETTLE | controls.SCATTER).values()
        if math.isfinite(spec.limits[0]) and spec.group != "Snapping"
    ],
    ids=lambda spec: spec.name,
)
def test_placing_and_dressing_refuse_a_value_past_either_limit(spec):
    scene, mesh = jostle.Scene(), jostle.cone_mesh()
    call, what = (scene.grab, scene.add(mesh)) if spec.name in controls.GRAB else (scene.scatter, mesh)
    for value in (spec.limits[0] - 1, spec.limits[1] + 1):
        with pytest.raises(ValueError, match=f"^{spec.name} is "):
            call(what, **{spec.name: value})


def test_the_keyable_controls_keep_their_stored_numbers():
    keyable = tuple(name for name, spec in controls.SCHOOL.items() if spec.keyable)
    assert keyable == get_args(Control)
    assert keyable[:4] == ("speed", "height", "leap_rate", "twist")


@pytest.mark.parametrize(
    "spec",
    [spec for spec in controls.SCHOOL.values() if math.isfinite(spec.limits[0]) and not spec.choices],
    ids=lambda spec: spec.name,
)
def test_the_engine_refuses_a_value_past_either_limit(spec):
    unit = 2 if spec.unit == "body_lengths" else 1
    for value in (spec.limits[0] * unit - 1, spec.limits[1] * unit + 1):
        with pytest.raises(ValueError, match=f"^{spec.name} is "):
            jostle.School(**{"length": 2, spec.name: value})
