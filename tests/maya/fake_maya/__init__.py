"""A strict fake of `maya.cmds`, with the little of `maya.mel` and `maya.api` that the scripts use.

It is our reading of Maya's reference, and not Maya. Each call is first checked against the reference, and
then goes to the method of `Maya` that has the command's name, with its flags under their long names. A wrong
call raises `Misuse`, and a command or flag with no method or parameter raises `NotModelled`. Neither is an
error that the scripts catch. Methods in snake case are for tests, and stand for what an artist does.

To model more, derive from `Maya`, add methods, and override the `maya_class` fixture. Decorate those that
change the scene with `undoable`. `ATTRIBUTES`, `CONTROLS`, `EVENTS`, `procedures` and `modules` extend alike.
"""

from .api import Api
from .graph import undoable
from .keys import Keys
from .nodes import Nodes
from .plugin import Plugin
from .reference import Misuse, NotModelled
from .ui import Ui

__all__ = ["Maya", "Misuse", "NotModelled", "undoable"]


class Maya(Plugin, Api, Keys, Ui, Nodes):
    pass
