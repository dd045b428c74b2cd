"""The manual's examples for Maya, in the fake of Maya.

The fake solves nothing. So this checks each command, flag, attribute and function, but no printed result.
"""

import pytest

from tests.support import manual

EXAMPLES = manual.examples_for("maya")
#: The examples take these meshes to be in the reader's scene.
MESHES = "apple", "boat", "crate", "hill", "ocean", "reef", "rock", "stone", "tuna", "tunaWingsOpen"


@pytest.mark.parametrize("page", EXAMPLES)
def test_the_examples_of_a_page_run(page, maya, cmds, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in MESHES:
        cmds.polyCube(name=name)
    maya.results["jostleWhere"] = [0.0, 0.0, 0.0]
    names = {}
    for example in EXAMPLES[page]:
        if example.language == "mel":
            maya.run_mel(example.text)
        else:
            manual.run_python(example, names, check_output=False)
