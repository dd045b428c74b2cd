"""That the fake refuses wrong calls, and that our MEL and our Python name only what Maya has."""

import ast
import re

import pytest
from fake_maya import Misuse, NotModelled, mel, reference


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda cmds: cmds.polyCoob(), Misuse, "no command called polyCoob"),
        (lambda cmds: cmds.ls(selected=True), Misuse, "no flag selected"),
        (lambda cmds: cmds.frameLayout("a", query=True, collapseCommand=True), Misuse, "in query mode"),
        (lambda cmds: cmds.optionVar(intValue=("a", 1.5)), Misuse, "for intValue"),
        (lambda cmds: cmds.ls([], long=True), Misuse, "nothing to work on"),
        (lambda cmds: cmds.jostleMove(offset=(1, 2)), Misuse, "for offset"),
        (lambda cmds: cmds.jostleDrop(friction=1), Misuse, "no flag friction"),
        (lambda cmds: cmds.getAttr(cmds.createNode("jostleFish") + ".tail"), Misuse, "no plug tail"),
        (lambda cmds: cmds.polyBevel(), NotModelled, "polyBevel"),
        (lambda cmds: cmds.ls(lights=True), NotModelled, "lights"),
    ],
)
def test_the_fake_refuses_by_name(cmds, call, error, words):
    with pytest.raises(error, match=words):
        call(cmds)


@pytest.mark.parametrize(
    "text",
    [
        "lss -sl",
        "ls -selected",
        "shelfLayout -query -position",
        "ls -type -long",
        "if ($a) toolPropertySelect;",
    ],
)
def test_wrong_mel_is_refused(text):
    (words,) = mel.statements(text)
    with pytest.raises(Misuse):
        mel.parse(words)


def test_the_mel_files_use_mayas_commands_and_flags(scripts):
    calls = [mel.parse(words) for file in scripts.glob("*.mel") for words in mel.statements(file.read_text())]
    assert {"editorTemplate", "jostleLayout", "python", "toolPropertySelect"} <= {call[0] for call in calls}


def test_the_plugins_mel_uses_mayas_commands_and_flags(host, scripts):
    """A string counts as MEL if it is handed straight to Maya, or if a flag follows its first word."""
    sources = "".join(file.read_text() for file in (host / "plugin").glob("*.cpp"))
    handed = r'(?:executeCommand\w*|ask<\w+>|runOn)\(\s*(?:\w+\()?"(\w[^"]*)"'
    texts = {*re.findall(handed, sources), *re.findall(r'"([a-z]\w+ -[a-z][^"]*)"', sources)}
    ours = [file.stem for file in scripts.glob("*.mel")]
    calls = [mel.parse(words, ours, whole=False) for text in texts for words in mel.statements(text)]
    assert {"getPanel", "isolateSelect", "ls", "select", "snapMode"} <= {call[0] for call in calls}


def test_every_call_in_the_scripts_names_a_command_and_its_flags(host):
    """This reaches the lines that no test runs, such as the self-test's."""
    commands = set()
    for file in (host / "install_jostle.py", *host.glob("module/**/*.py")):
        for call in ast.walk(ast.parse(file.read_text())):
            owner = getattr(getattr(call, "func", None), "value", None)
            if getattr(owner, "id", None) in ("cmds", "plugin"):
                commands.add(command := call.func.attr)
                reference.entry(command)
                names = [reference.flag(command, word.arg)[0] for word in call.keywords if word.arg]
                for name in names:
                    reference.check_mode(command, name, reference.mode_of(command, names))
    assert {"jostleBake", "loadPlugin", "setAttr"} <= commands


def test_no_two_flags_or_attributes_share_a_name():
    names = [(line[1], name) for line in reference.SURFACE for name in set(line[2:4])]
    assert len(names) == len(set(names))
