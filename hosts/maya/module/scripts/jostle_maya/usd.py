"""Hands Maya's USD stages to the bridge. The plug-in imports this only when the scene has one."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING

from maya import cmds
from maya.utils import executeDeferred  # type: ignore[import-not-found]

from .common import dag_path, is_loaded, plugin

if TYPE_CHECKING:
    from .bridge import Proxy

_NO_NUMPY = "USD prims are left out, because Maya's Python has no NumPy; run: mayapy -m pip install numpy"
_TOOL_CLASS = "jostleTool"


def _warn(message: str) -> None:
    cmds.warning(f"Jostle: {message}")


def _prim_path(text: str) -> str | None:
    from pxr import Sdf

    path = Sdf.Path(text) if Sdf.Path.IsValidPathString(text) else Sdf.Path()
    return str(path) if path.IsAbsolutePath() and path.IsAbsoluteRootOrPrimPath() else None


def _purpose(shape: str) -> str:
    """Where both are drawn, the proxy is taken to be a rough copy of what is rendered."""
    if cmds.getAttr(f"{shape}.drawRenderPurpose"):
        return "render"
    return "proxy" if cmds.getAttr(f"{shape}.drawProxyPurpose") else "default"


def _proxies() -> dict[str, Proxy]:
    import mayaUsd.ufe  # type: ignore[import-not-found]
    import numpy as np

    from .bridge import Proxy

    found = {}
    for shape in cmds.ls(type="mayaUsdProxyShapeBase", long=True) or ():
        if stage := mayaUsd.ufe.getStage(shape):
            path = dag_path(shape)
            root = _prim_path(cmds.getAttr(f"{shape}.primPath") or "/")
            excluded = (cmds.getAttr(f"{shape}.excludePrimPaths") or "").split(",")
            found[shape] = Proxy(
                stage,
                np.array(list(path.inclusiveMatrix())).reshape(4, 4).T,
                mayaUsd.ufe.getTime(shape),
                _purpose(shape),
                path.isVisible() and root is not None,
                root or "/",
                frozenset(filter(None, (_prim_path(text.strip()) for text in excluded))),
            )
    return found


class _Refresher:
    """Has the current Jostle tool stand its handle again, once for any number of changes to a stage.

    Prims are not Maya's nodes, so the plug-in hears nothing when one is moved in the Channel Box.
    """

    def __init__(self) -> None:
        self._is_waiting = False
        # Without a window there is no tool, and deferred work would run at once, in the midst of the change.
        self._has_tools = not cmds.about(batch=True)

    def ask(self) -> None:
        if self._has_tools and not self._is_waiting:
            self._is_waiting = True
            executeDeferred(self._refresh)  # unlike cmds, this may be called from any thread

    def _refresh(self) -> None:
        self._is_waiting = False
        if is_loaded() and cmds.contextInfo(tool := cmds.currentCtx(), c=True) == _TOOL_CLASS:
            plugin.jostleContext(tool, edit=True, refresh=True)


@cache
def _answerer() -> Callable[..., str]:
    try:
        from .bridge import Bridge
    except ModuleNotFoundError as error:
        if error.name != "numpy":
            raise
        _warn(_NO_NUMPY)
        return lambda verb, *_: "" if verb == "shapes" else f"!{_NO_NUMPY}"
    return Bridge(_proxies, _warn, _Refresher().ask).call


def call(verb: str, *arguments: str) -> str:
    return _answerer()(verb, *arguments)
