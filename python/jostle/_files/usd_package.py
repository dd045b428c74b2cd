"""Writes a .usdz that holds everything which a layer needs.

USD's own packager fails if any file is missing, and nests one package in another, which many programs cannot
read. Here every file lies at the top of the package, so that it also works once it is unpacked.
"""

from __future__ import annotations

import os
import posixpath
import re
import tempfile
from collections.abc import Callable
from pathlib import Path
from xml.etree import ElementTree

from pxr import Ar, Sdf, Usd, UsdUtils

from ..usd._pictures import packed

_LAYERS = (".usd", ".usda", ".usdc", ".usdz")
#: The numbers that USD puts in place of <UDIM>.
_TILES = range(1001, 1101)
#: Every file gets this date, in 2000, so that the same result has the same bytes.
_DATE = 946_728_000


def export_copy(layer: Sdf.Layer, path: Path, renamed: Callable[[str], str]) -> None:
    """Writes a layer with other asset paths, and leaves it as it is."""
    copy = Sdf.Layer.CreateAnonymous(".usda")
    copy.TransferContent(layer)
    UsdUtils.ModifyAssetPaths(copy, renamed)
    for k, offset in enumerate(list(layer.subLayerOffsets)[: len(copy.subLayerPaths)]):  # USD resets them
        copy.subLayerOffsets[k] = offset
    if not copy.Export(str(path)):
        raise OSError("USD could not write the result")


class _Contents:
    """Gathers files in one folder."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._names: dict[str, str] = {}
        self._taken: set[str] = set()
        self.missing: list[str] = []

    def name(self, wanted: str) -> str:
        """Returns one that no other file has, even where capitals are not told apart.

        It is plain ASCII, since USD does not mark a package's names as UTF-8, and other programs garble them.
        """
        stem = re.sub(r"[^\w.<>-]", "_", wanted, flags=re.ASCII)
        name, number = stem, 1
        while name.casefold() in self._taken:
            name = f"{(number := number + 1)}_{stem}"
        self._taken.add(name.casefold())
        return name

    def add_layer(self, layer: Sdf.Layer, name: str) -> None:
        export_copy(layer, self._folder / name, lambda asset: asset and self._add(_anchored(layer, asset)))

    def _add(self, asset: str) -> str:
        """Returns what the package calls a file. One that is missing keeps its path."""
        if asset in self._names:
            return self._names[asset]
        tiles = map(str, _TILES) if "<UDIM>" in asset else [""]
        files = {tile: str(Ar.GetResolver().Resolve(asset.replace("<UDIM>", tile))) for tile in tiles}
        if not (files := {tile: file for tile, file in files.items() if file and not os.path.isdir(file)}):
            self.missing.append(asset)
            return self._names.setdefault(asset, asset)
        own = Path(Ar.SplitPackageRelativePathInner(asset)[1] or asset)
        layer = Sdf.Layer.FindOrOpen(asset) if own.suffix.lower() in _LAYERS else None
        name = self.name(f"{own.stem}.usdc" if layer else own.name)
        self._names[asset] = f"./{name}"
        if layer:
            self.add_layer(layer, name)
        else:
            for tile, file in files.items():
                data = inside[1] if (inside := packed(file)) else Path(file).read_bytes()
                data = self._materialx(asset, data) if own.suffix.lower() == ".mtlx" else data
                (self._folder / name.replace("<UDIM>", tile)).write_bytes(data)
        return self._names[asset]

    def _materialx(self, asset: str, data: bytes) -> bytes:
        """Adds the pictures of a MaterialX file, which usd-core cannot open, and returns its new text."""
        package, own = Ar.SplitPackageRelativePathInner(asset)

        def visit(element: ElementTree.Element, prefix: str) -> None:
            prefix = element.attrib.pop("fileprefix", prefix)
            if element.get("type") == "filename" and (value := element.get("value")):
                way = posixpath.normpath(
                    posixpath.join(posixpath.dirname(own or Path(package).as_posix()), prefix + value)
                )
                element.set("value", self._add(Ar.JoinPackageRelativePath(package, way) if own else way))
            for child in element:
                visit(child, prefix)

        try:
            visit(root := ElementTree.fromstring(data), "")
        except ElementTree.ParseError:  # as for the bare <UDIM> that some programs write
            self.missing.append(f"the pictures of {asset}")
            return data
        return bytes(ElementTree.tostring(root, "utf-8"))


def _anchored(layer: Sdf.Layer, asset: str) -> str:
    """USD leaves a path without "./" alone unless its file is there, which one with <UDIM> never is."""
    first = asset.replace("<UDIM>", str(_TILES[0]))
    found = first and str(Sdf.ComputeAssetPathRelativeToLayer(layer, first))
    return found if first == asset else "<UDIM>".join(found.rsplit(str(_TILES[0]), 1))


def write_package(layer: Sdf.Layer, path: Path, stem: str) -> list[str]:
    """Returns the files that are missing. `stem` names the first layer."""
    # Many programs read only the first layer of a package, so an edit is merged with its source.
    stage = Usd.Stage.OpenMasked(layer, Usd.StagePopulationMask(), Usd.Stage.LoadNone)
    merged = UsdUtils.FlattenLayerStack(stage, _anchored)
    with tempfile.TemporaryDirectory(prefix="jostle-") as folder:
        contents = _Contents(Path(folder))
        contents.add_layer(merged, root := contents.name(f"{stem}.usdc"))
        writer = (Sdf if hasattr(Sdf, "ZipFileWriter") else Usd).ZipFileWriter.CreateNew(str(path))
        for file in sorted(Path(folder).iterdir(), key=lambda one: (one.name != root, one.name)):
            os.utime(file, (_DATE, _DATE))
            writer.AddFile(str(file), file.name)
        if not writer.Save():
            raise OSError("USD could not write the result")
    return contents.missing
