"""Adds mayaUsd's proxy shapes to the fake Maya. Their stages are real."""

from fake_maya import Maya
from fake_maya.api import DagPath
from fake_maya.base import Strict
from pxr import Usd

_PROXY = {"primPath": None, "excludePrimPaths": None, "drawRenderPurpose": False, "drawProxyPurpose": True}


class VisiblePath(DagPath):
    def isVisible(self):
        words = self.path.split("|")
        nodes = (self.maya.node("|".join(words[:depth])) for depth in range(2, len(words) + 1))
        return all(self.maya.value(node, "visibility") for node in nodes)


class Stages:
    """Derive from this and then from `Maya`."""

    ATTRIBUTES = Maya.ATTRIBUTES | {"mayaUsdProxyShape": Maya.ATTRIBUTES["locator"] | _PROXY}

    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.stages = {}

    def stage_of(self, shape):
        return self.stages.setdefault(self.node(shape).id, Usd.Stage.CreateInMemory())

    def modules(self):
        modules = super().modules()
        ufe = Strict("mayaUsd.ufe", getStage=self.stage_of, getTime=lambda shape: Usd.TimeCode(1))
        utils = Strict("maya.utils", executeDeferred=lambda work: self.deferred.append(work))
        modules["maya"].utils = utils
        core, plain = modules["maya.api.OpenMaya"], modules["maya.api.OpenMaya"].MSelectionList

        def selection_list():
            made = plain()
            made.getDagPath = lambda index: VisiblePath(self, made.names[index])
            return made

        core.MSelectionList = selection_list
        return modules | {"mayaUsd": Strict("mayaUsd", ufe=ufe), "mayaUsd.ufe": ufe, "maya.utils": utils}

    def ls(self, *names, type=None, **flags):
        return super().ls(
            *names, type="mayaUsdProxyShape" if type == "mayaUsdProxyShapeBase" else type, **flags
        )

    def contextInfo(self, name, exists=False, c=False):
        if c:
            return "jostleTool" if self.contexts[name] else "superContext"
        return super().contextInfo(name, exists)
