"""Save School Settings, in the fake of Maya, with an FBX exporter that notes what it is given."""

from pathlib import Path

import pytest
from fake_maya import Maya


class WithFbx(Maya):
    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.fbx, self.exported, self.can_export = [], [], True

    def loadPlugin(self, name, quiet=False):
        if name != "fbxmaya":
            super().loadPlugin(name, quiet)

    def run_mel(self, text):
        return self.fbx.append(text) if text.startswith("FBX") else super().run_mel(text)

    def file(self, path, exportSelected, type, force):
        if not self.can_export:
            raise RuntimeError("The exporter failed.")
        Path(path).write_text("fish")
        blends = [self.node(name).values["targets"] for name in self.ls(type="blendShape")]
        self.exported.append((path, self.ls(selection=True), blends))


@pytest.fixture
def maya_class():
    return WithFbx


@pytest.fixture
def school(maya, cmds, script):
    node = script("school").create()
    maya.results |= {"jostleSpecies": [node], "jostleSaveSettings": ["/a/shot.toml", "/a/shot.geometry"]}
    return node


def test_the_menu_saves_the_selected_school_over_the_playback_range(maya, cmds, script, school):
    script("school").create()
    cmds.select(clear=True)
    script("menu").run("saveSchool")
    assert "select one school" in maya.take_error()
    cmds.select(script("wiring").part(school, "rootGroup"))
    maya.files = ['/a/it\'s "odd"']
    script("menu").run("saveSchool")
    first, last = script("common").frame_range(None, None)
    flags = {"file": '/a/it\'s "odd".toml', "first": first, "last": last}
    assert (maya.called("jostleSaveSettings"), maya.exported) == ([((school,), flags)], [])
    assert "Keep shot.geometry" in maya.infos[-1]


def test_the_artists_fish_is_exported_with_its_air_shape_and_the_scene_is_left_as_it_was(
    maya, cmds, script, school
):
    herring, wings = (cmds.polyCube(name=name)[0] for name in ("herring", "wings"))
    script("fish").use_mesh(school, herring)
    script("fish").use_air_shape(school, wings)

    def state():
        return cmds.ls(type="transform"), cmds.ls(type="mesh"), cmds.ls(selection=True)

    before, maya.can_export = state(), False
    with pytest.raises(RuntimeError, match="exporter failed"):
        script("saving").save(school, "/a/shot.toml")
    assert (state(), maya.fbx[-1], maya.called("jostleSaveSettings")) == (before, "FBXPopSettings;", [])

    maya.can_export = True
    script("saving").save(school, "/a/shot.toml")
    ((path, selected, blends),) = maya.exported
    assert (selected, blends) == (["Fish"], [["air"]])
    assert maya.called("jostleSaveSettings")[0][1]["fish"] == [(school, path)]
    assert state() == before
    assert not Path(path).exists()
