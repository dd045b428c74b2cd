"""The manual's examples for Blender. Each page starts in an empty scene, unless it is in SET_UPS."""

import os

import manual
import stage

#: For each page, a function that makes what its examples take to be in the reader's scene.
SET_UPS = {}


def case_the_examples_run():
    os.chdir(stage.scratch(""))
    for page, examples in manual.examples_for("blender").items():
        stage.clear()
        if page in SET_UPS:
            SET_UPS[page]()
        names = {}
        for example in examples:
            manual.run_python(example, names)
