"""What one layer says about where a prim is, kept so that it can be put back exactly."""

from __future__ import annotations

from collections.abc import Sequence

from pxr import Sdf

_OF_INSTANCERS = {
    *("positions", "orientations", "orientationsf", "scales"),
    *("velocities", "accelerations", "angularVelocities", "extent", "extentsHint"),
}


def _places(path: Sdf.Path) -> bool:
    return bool(
        path.IsPrimPropertyPath() and (path.name.startswith("xformOp") or path.name in _OF_INSTANCERS)
    )


class Snapshot:
    """With `deep` it covers descendants too, since one that resets its transform stack is moved by itself."""

    def __init__(self, layer: Sdf.Layer, root: Sdf.Path | Sequence[Sdf.Path], deep: bool = True) -> None:
        self._layer, self._deep = layer, deep
        self._roots = [root] if isinstance(root, Sdf.Path) else root
        self._prims, attributes = self._specs()
        self._store = Sdf.Layer.CreateAnonymous()
        Sdf.CreatePrimInLayer(self._store, "/kept")
        self._kept = {path: Sdf.Path(f"/kept.a{k}") for k, path in enumerate(attributes)}
        for path, place in self._kept.items():
            Sdf.CopySpec(layer, path, self._store, place)

    def _specs(self) -> tuple[set[Sdf.Path], list[Sdf.Path]]:
        paths = [
            path for root in self._roots for path in root.GetPrefixes() if self._layer.GetObjectAtPath(path)
        ]
        for spec in filter(None, map(self._layer.GetObjectAtPath, self._roots)):
            if self._deep:
                self._layer.Traverse(spec.path, paths.append)
            else:
                paths += [attribute.path for attribute in spec.attributes]
        return {path for path in paths if path.IsPrimPath()}, [path for path in paths if _places(path)]

    def restore(self) -> None:
        layer, (prims, attributes) = self._layer, self._specs()
        if not layer.permissionToEdit:
            raise ValueError(f"the layer {layer.GetDisplayName()} is locked")
        with Sdf.ChangeBlock():
            for path in set(attributes) - self._kept.keys():
                spec = layer.GetAttributeAtPath(path)
                spec.owner.RemoveProperty(spec)
            for path, place in self._kept.items():
                Sdf.CreatePrimInLayer(layer, path.GetParentPath())
                Sdf.CopySpec(self._store, place, layer, path)
            for path in sorted(prims - self._prims, reverse=True):
                spec = layer.GetPrimAtPath(path)
                if spec and spec.IsInert():
                    del layer.GetPrimAtPath(path.GetParentPath()).nameChildren[spec.name]
