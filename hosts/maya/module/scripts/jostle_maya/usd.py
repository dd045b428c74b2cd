"""Hands Maya's USD stages to the bridge. The plug-in imports this only when the scene has one."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING

from maya import cmds

from .common import dag_path

if TYPE_CHECKING:
    from .bridge import Proxy

_NO_NUMPY = "USD prims are left out, because Maya's Python has no NumPy; run: mayapy -m pip install numpy"


def _warn(message: str) -> None:
    cmds.warning(f"Jostle: {message}")


def _proxies() -> dict[str, Proxy]:
    import mayaUsd.ufe  # type: ignore[import-not-found]
    import numpy as np

    from .bridge import Proxy

    found = {}
    for shape in cmds.ls(type="mayaUsdProxyShapeBase", long=True) or ():
        if stage := mayaUsd.ufe.getStage(shape):
            path = dag_path(shape)
            found[shape] = Proxy(
                stage,
                np.array(list(path.inclusiveMatrix())).reshape(4, 4).T,
                mayaUsd.ufe.getTime(shape),
                "render" if cmds.getAttr(f"{shape}.drawRenderPurpose") else "proxy",
                path.isVisible(),
            )
    return found


@cache
def _answerer() -> Callable[..., str]:
    try:
        from .bridge import Bridge
    except ModuleNotFoundError as error:
        if error.name != "numpy":
            raise
        _warn(_NO_NUMPY)
        return lambda verb, *_: "" if verb == "shapes" else f"!{_NO_NUMPY}"
    return Bridge(_proxies, _warn).call


def call(verb: str, *arguments: str) -> str:
    return _answerer()(verb, *arguments)
