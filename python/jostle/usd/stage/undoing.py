"""Takes back edits that cannot be checked first. Only the prims that they touch are copied for that."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from pxr import Sdf, Usd

_DESCENDANTS = ("primChildren", "variantSetChildren")


def check_editable(stage: Usd.Stage) -> None:
    if not (target := stage.GetEditTarget().GetLayer()).permissionToEdit:
        raise ValueError(f"the layer {target.GetDisplayName()} is locked")


def _copy_own(source: Sdf.Layer, target: Sdf.Layer, path: Sdf.Path) -> None:
    """Copies a prim's metadata and properties, and leaves the target's descendants as they are."""
    Sdf.CreatePrimInLayer(target, path)
    Sdf.CopySpec(source, path, target, path, lambda *_: True, lambda field, *_: field not in _DESCENDANTS)


class _UndoLog(ExitStack):
    """Closing it puts the layer back."""

    def __init__(self, layer: Sdf.Layer) -> None:
        super().__init__()
        self._layer, self._store, self._kept = layer, Sdf.Layer.CreateAnonymous(), set[Sdf.Path]()

    def keep(self, path: Sdf.Path) -> None:
        layer = self._layer
        missing = next((step for step in path.GetPrefixes() if not layer.GetObjectAtPath(step)), None)
        if (missing or path) in self._kept:
            return
        self._kept.add(missing or path)
        if missing is None:
            _copy_own(layer, self._store, path)
            self.callback(_copy_own, self._store, layer, path)
        elif missing.IsPrimPath():
            self.callback(self._delete, missing)
        else:  # A new variant also changes its set and its prim. That happens once, so all is copied.
            (whole := Sdf.Layer.CreateAnonymous()).TransferContent(layer)
            self.callback(layer.TransferContent, whole)

    def _delete(self, path: Sdf.Path) -> None:
        if self._layer.GetPrimAtPath(path):
            del self._layer.GetPrimAtPath(path.GetParentPath()).nameChildren[path.name]


_logs: dict[Sdf.Layer, _UndoLog] = {}


def will_edit(stage: Usd.Stage, path: Sdf.Path | str) -> None:
    """Within `all_or_nothing`, call this before a prim is edited or made. A new one covers its children."""
    target = stage.GetEditTarget()
    if log := _logs.get(target.GetLayer()):
        log.keep(target.MapToSpecPath(path))


@contextmanager
def all_or_nothing(stage: Usd.Stage) -> Iterator[None]:
    """Puts the edit target back as it was if the block fails."""
    check_editable(stage)
    if (target := stage.GetEditTarget().GetLayer()) in _logs:
        yield
        return
    log = _logs[target] = _UndoLog(target)
    try:
        yield
    except BaseException:
        with Sdf.ChangeBlock():
            log.close()
        raise
    finally:
        del _logs[target]
