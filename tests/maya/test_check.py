"""That Check Installation reports what a fake Maya was set to. These say nothing of what Maya does."""

import getpass
import importlib
import re
import runpy
import sys
from pathlib import Path

import pytest
from fake_maya.base import Strict
from fake_session import UNKNOWNS, Session

#: The fake's commands solve nothing, so of the self-test's cases only these two can pass on it.
CASES_THAT_NEED_NO_SOLVER = "placing.the_options_are_listed|schooling.the_layout_names"
WITHOUT_SOLVER = rf"{CASES_THAT_NEED_NO_SOLVER}|(?!placing\.|dressing\.|schooling\.|direction\.|look\.)"


@pytest.fixture
def maya_class():
    return Session


class Check:
    def __init__(self, maya, script, monkeypatch):
        self.maya, self.script, self.monkeypatch = maya, script, monkeypatch
        self.every = script("check.plan").checks()
        monkeypatch.setattr(script("check.scene_questions"), "PROGRESS_SECONDS", 0)

    def start(self, names, answer="Don't Save", more=()):
        """Chooses the menu item, with only the checks whose names match."""
        chosen = [check for check in self.every if re.match(f"plain_settings|{names}", check.name)]
        self.monkeypatch.setattr(self.script("check.plan"), "checks", lambda: [*more, *chosen])
        self.maya.answers = [answer]
        self.maya.choose("Check Installation...")

    def run(self, names, **options):
        """Returns each check's outcome."""
        self.start(names, **options)
        self.maya.run_events()
        return {name: outcome for outcome, name in re.findall(r"^([a-z]+) +(\S+)$", self.text(), re.M)}

    def own(self, name, steps):
        return self.script("check.plan").Check(name, steps)

    def file(self):
        (file,) = self.maya.folder.iterdir()
        return file

    def text(self):
        return self.file().read_text("utf-8")


@pytest.fixture
def check(maya, cmds, script, monkeypatch, tmp_path):
    maya.folder = tmp_path
    return Check(maya, script, monkeypatch)


def test_a_whole_run_passes_and_puts_back_all_that_it_changed(check, maya, cmds, script):
    script("tools").activate("rotate")
    for flag, value in (
        ("snapOffset", 7.0),
        ("shiftDuplicate", False),
        ("pushSet", ""),
        ("recordFolder", "/x"),
    ):
        script("tools").set_option(flag, value)
    cmds.currentUnit(linear="in", angle="rad", time="pal")
    cmds.upAxis(axis="z")
    cmds.autoKeyframe(state=True)
    cmds.snapMode(grid=True)
    cmds.manipMoveContext("Move", edit=True, snap=True)
    cmds.evaluationManager(mode="off")
    cmds.selectMode(component=True)
    cmds.undoInfo(state=False)
    before = maya.settings()
    outcomes = check.run(WITHOUT_SOLVER)
    assert maya.settings() == before, check.text()
    answers = {name: outcomes.pop(name) == "yes" for name in UNKNOWNS}
    assert answers == UNKNOWNS, check.text()
    assert set(outcomes.values()) == {"passed"}, check.text()
    assert check.text().startswith("Jostle installation check, report version 1\n")
    assert check.text().endswith(
        "30 passed, 0 failed and 0 skipped. Of 18 questions about Maya, 18 settled.\n"
    )
    assert str(check.file()) in maya.dialogs[-1]
    assert (maya.is_modified, cmds.ls(type="mesh")) == (False, [])
    cmds.undoInfo(state=True)


def test_open_windows_stay_open_and_no_new_preferences_are_left(check, maya, script):
    script("window").show()
    maya.cmds.toolPropertyWindow()
    maya.options["sink"] = 2.0
    before = maya.settings()
    assert check.run("maya_deletes_ui_first|window.attr")["window.attribute_editor"] == "passed"
    assert maya.settings() == before


@pytest.mark.parametrize("name", UNKNOWNS)
def test_each_question_gets_the_other_answer_from_a_maya_of_the_other_kind(check, maya, name):
    maya.unknowns[name] = not UNKNOWNS[name]
    assert check.run(name)[name] == ("no" if UNKNOWNS[name] else "yes"), check.text()


def test_the_answers_and_the_drags_hold_when_the_tools_unknowns_are_reversed_together(check, maya):
    names = ["handle_value_lags", "handle_adds_undo", "handle_keeps_value", "context_hears_handle_drag"]
    names += ["timer_runs_in_drag", "feedback_drawn_in_drag"]
    maya.unknowns |= {name: not UNKNOWNS[name] for name in names}
    outcomes = check.run("|".join([*names, "drag"]))
    assert [outcomes.pop(name) == "yes" for name in names] == [not UNKNOWNS[name] for name in names]
    assert set(outcomes.values()) == {"passed"}, check.text()


@pytest.mark.parametrize(
    ("change", "name", "outcome", "words"),
    [
        ({"hears_mouse": False}, "handle_value_lags", "unsettled", "did not reach the handle"),
        ({"hears_mouse": False}, "handle_adds_undo", "unsettled", "did not reach the handle"),
        ({"hears_mouse": False}, "middle_button_reaches_context", "unsettled", "left button did not"),
        ({"hears_mouse": False}, "feedback_drawn_in_drag", "unsettled", "did not take"),
        ({"hears_mouse": False}, "drag.place", "failed", "did not reach the tool"),
        ({"has_usd": False}, "prims_change_active_list", "unsettled", "mayaUsd is not loaded"),
        ({"panels": {"outliner": "outlinerPanel"}}, "progress_bar_redraws", "unsettled", "no viewport"),
        ({"port": (1600, 150)}, "drag.place", "skipped", "too narrow or too low"),
        ({"port": (200, 200)}, "drag.place", "skipped", "too small"),
        ({"hears_escape": False}, "drag.escape_twice", "skipped", "Escape did not reach"),
        ({"hears_shift": False}, "drag.shift_drag_duplicates", "skipped", "Shift as held"),
        (
            {"faults": {"scale_handle_at_twice_the_pivot"}},
            "drag.scale_handle",
            "failed",
            "at twice the pivot",
        ),
        (
            {"faults": {"handle_stays_behind"}},
            "drag.rotate_handle",
            "failed",
            "after an edit of the channels",
        ),
        (
            {"faults": {"second_escape_deletes_the_handle"}},
            "drag.escape",
            "failed",
            "deleted while it was held",
        ),
        ({"faults": {"escape_does_nothing"}}, "drag.escape", "failed", "after Escape it is at"),
        ({"faults": {"quick_press_is_swallowed"}}, "drag.two_quick", "failed", "heard 1 of the 2 presses"),
        ({"faults": {"two_undo_steps"}}, "drag.pour", "failed", "one undo did not"),
        ({"faults": {"passes_through"}}, "drag.move_stops", "failed", "above the floor, not 0.5"),
        ({"faults": {"no_duplicate"}}, "drag.shift_drag", "failed", "made 0 duplicates"),
    ],
)
def test_the_report_says_why_a_check_fell_short(check, maya, change, name, outcome, words):
    vars(maya).update(change)
    before = maya.settings()
    assert list(check.run(name).values()) == ["passed", outcome], check.text()
    assert words in check.text()
    assert maya.settings() == before


def test_a_handle_that_gives_no_value_leaves_its_lag_unsettled(check, maya):
    maya.unknowns["handle_value_needs_plug"] = True
    assert list(check.run("handle_value_lags|handle_keeps|drag.move$").values())[1:] == [
        *("unsettled", "unsettled", "failed")
    ]
    assert "value-failed" in check.text()


class OldQt(Session):
    qt_major, has_qt_test = 2, False


@pytest.mark.parametrize("maya_class", [OldQt])
def test_it_drags_with_pyside2_and_without_qt_test(check, maya):
    maya.pixel_ratio = 1
    outcomes = check.run("versions|drag.escape|drag.shift")
    assert list(outcomes.values()) == ["passed", "passed", "passed", "skipped"]
    assert "Qt 5.15.2" in check.text()


@pytest.mark.parametrize(
    ("answer", "saving", "name", "is_modified", "outcome"),
    [
        ("Cancel", "works", "/shows/a.ma", True, ""),
        ("Save", "fails", "/shows/a.ma", True, "could not be saved"),
        ("Save", "is cancelled", "/shows/a.ma", True, "was not saved"),
        ("Save", "is cancelled", "", False, "was not saved"),
        ("Save", "works", "", True, None),
        ("Don't Save", "fails", "/shows/a.ma", True, None),
    ],
)
def test_the_scene_is_closed_only_when_the_artist_agrees(
    check, maya, answer, saving, name, is_modified, outcome
):
    maya.cmds.polyCube(name="theirs")
    maya.saving, maya.scene_name, maya.is_modified = saving, name, is_modified
    check.start("versions", answer)
    maya.run_events()
    assert maya.cmds.objExists("theirs") == (outcome is not None)
    assert len(list(maya.folder.iterdir())) == (outcome is None)
    if outcome:
        assert outcome in maya.take_error()


def test_a_crash_would_leave_the_name_of_the_check_and_a_second_start_is_refused(check, maya):
    check.start("rotate_order|drag.move$")
    maya.run_events(until=lambda: maya.stroke)
    assert re.search(r"\nyes +rotate_order_counts_from_zero\nrunning +drag.move\n\Z", check.text())
    maya.choose("Check Installation...")
    assert "running already" in maya.take_error()
    maya.run_events()
    assert "\nrunning" not in check.text()


def test_a_scene_that_is_opened_meanwhile_stops_the_run_and_is_left_alone(check, maya):
    before = maya.settings()
    check.start("drag")
    maya.run_events(until=lambda: maya.stroke)
    maya.scene_name = "/shows/theirs.ma"
    maya.run_events()
    assert "Stopped, because a scene was opened" in check.text()
    assert (maya.scene_name, maya.settings()) == ("/shows/theirs.ma", before)


def test_a_failure_stops_nothing_and_gives_away_no_name_or_path(check, maya, monkeypatch, scripts):
    monkeypatch.setattr(getpass, "getuser", lambda: "ann.o'brien")
    monkeypatch.setattr(Path, "home", lambda: Path("/Users/Annie B"))
    maya.cmds.polyCube(name="film:heroDragon")
    maya.scene_name = "/mnt/Big Secret/shot_zebra.ma"

    def fail(trial):
        for text in (
            "file: C:\\Acme Studio\\tool.mel line 12: No object matches name: film:heroDragon.tx",
            "// Cannot read '\\\\vault\\Acme Studio\\a.exr' //",
            "BRIEN has no licence for zebra, says Annie\nAcme",
            "scenes/Acme Studio/x.ma is missing",
        ):
            maya.say(text)
        maya.say("Acme's own warning", is_error=False)
        maya.say("Jostle: heroDragon is locked", is_error=False)
        yield 0
        check.script("school").part("|film:heroDragon", "rootGroup")

    outcomes = check.run("rotate_order", more=[check.own("broken", fail)])
    assert list(outcomes.values()) == ["failed", "passed", "yes"]
    text = check.text().casefold()
    secrets = "ann", "brien", "acme", "studio", "film", "dragon", "secret", "zebra", "vault", "/", "\\"
    assert [word for word in secrets if re.search(rf"(?<!c){re.escape(word)}", text)] == []
    for kept in (
        "line 12: no object matches name: <>",
        "jostle: <> is locked",
        "valueerror",
        "in wiring.py, line",
    ):
        assert kept in text


def test_an_error_that_maya_shows_fails_a_window(check, maya):
    maya.procedures["AttributeEditor"] = lambda: maya.say("Cannot find procedure")
    assert check.run("window.attr")["window.attribute_editor"] == "failed"
    assert "Maya said: Cannot find procedure" in check.text()


def test_a_setting_that_cannot_be_put_back_is_reported_and_the_rest_are(check, maya):
    maya.cmds.evaluationManager(mode="off")
    maya.cmds.snapMode(point=True)
    check.start("dirty")
    maya.run_events(until=lambda: maya.is_playing)
    maya.upAxis = None
    maya.run_events()
    assert re.search(r"failed +put_back.up_axis", check.text())
    assert (maya.evaluation, maya.modes["snapMode"]["point"]) == ("off", True)


def test_the_report_goes_to_the_temporary_folder_if_mayas_cannot_be_written(
    check, maya, monkeypatch, tmp_path
):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    maya.folder = tmp_path / "missing"
    check.start("versions")
    maya.run_events()
    (file,) = tmp_path.iterdir()
    assert str(file) in maya.dialogs[-1]


def test_a_report_that_can_no_longer_be_written_does_not_stop_the_run(check, maya):
    before = maya.settings()
    check.start("dirty")
    check.file().unlink()
    maya.run_events()
    assert maya.dialogs[-1].endswith("could not be written.")
    assert maya.settings() == before


def test_a_case_of_the_self_test_that_goes_wrong_is_a_failure(check, maya):
    maya.results["jostleMove"] = ["reached"]
    assert check.run("placing.move_stops")["placing.move_stops_at_contact_and_is_one_undo_step"] == "failed"
    assert "'reached' != 'blocked'" in check.text()


def test_the_self_test_runs_the_same_cases_and_its_own_with_no_window(
    check, maya, scripts, monkeypatch, capsys
):
    maya.batch, started = True, []
    with pytest.raises(ValueError, match=r"run jostle_selftest\.py"):
        importlib.import_module("jostle_maya.check").run()
    standalone = Strict("maya.standalone", initialize=lambda: started.append(1), uninitialize=started.clear)
    monkeypatch.setitem(sys.modules, "maya.standalone", standalone)
    sys.modules["maya"].standalone = standalone
    monkeypatch.setenv("MAYA_MODULE_PATH", "")
    monkeypatch.setattr(
        sys, "argv", ["jostle_selftest.py", "-k", "options_are", "-k", "layout", "-k", "Unloading"]
    )
    with pytest.raises(SystemExit, match="0"):
        runpy.run_path(str(scripts / "jostle_selftest.py"), run_name="__main__")
    assert "Ran 3 tests" in capsys.readouterr().err

    names = runpy.run_path(str(scripts / "jostle_selftest.py"))
    own = {
        f"{kind.lower()}.{name[5:]}"
        for kind in ("Placing", "Dressing", "Schooling", "Direction", "Look")
        for name in dir(names[kind])
        if name[:5] == "test_"
    }
    assert own - {one.name for one in check.every} == {
        "schooling.saved_scene",
        "direction.a_saved_scene_samples_its_water_again",
        "direction.a_file_holds_the_motions_number_and_an_older_one_is_noticed",
        "dressing.a_saved_instancer_needs_no_plugin",
    }
    assert len(own) == 51
