"""Saves a USD layer, so that it finds its other files from its own folder, or holds them as a .usdz."""

from __future__ import annotations

import os
import re
import tempfile
import zipfile
from pathlib import Path

from pxr import Ar, Sdf, Tf, Usd, UsdUtils

from ..usd._pictures import is_held
from .document import absolute, relative
from .side_files import SideFiles


def plain_words(error: Exception) -> str:
    """USD's first complaint, without its source lines and function names."""
    first = error.args[0] if error.args else error
    text = " ".join(str(getattr(first, "commentary", first)).split())
    return re.sub(r"^.*?:(\d+):\d+: ", r"line \1: ", text)[:300]


def _way(asset: str, path: Path, files: SideFiles) -> str:
    outer, inner = Ar.SplitPackageRelativePathOuter(asset)
    if not os.path.isabs(outer):
        return asset
    file = Path(outer)
    way = relative(files.texture(file.name, file.read_bytes()) if is_held(outer) else file, path)
    # Without its "./", USD would take it for a search path.
    way = way if way.startswith("../") or os.path.isabs(way) else f"./{way}"
    return str(Ar.JoinPackageRelativePath(way, inner)) if inner else way


def _unpacked(asset: str, folder: Path) -> str:
    """Many programs cannot read a package within a package."""
    if not asset.lower().endswith(".usdz") or not zipfile.is_zipfile(asset):
        return asset
    with zipfile.ZipFile(asset) as archive:
        archive.extractall(folder := Path(tempfile.mkdtemp(dir=folder)))
        return str(folder / archive.namelist()[0])


def _package(layer: Sdf.Layer, path: Path, name: str) -> bool:
    with tempfile.TemporaryDirectory(prefix="jostle-") as folder:
        UsdUtils.ModifyAssetPaths(layer, lambda asset: _unpacked(asset, Path(folder)))
        # Many programs read only the first layer of a package, so the edit is merged with its source.
        merged = UsdUtils.FlattenLayerStack(Usd.Stage.Open(layer, Usd.Stage.LoadNone))
        root = os.path.join(folder, f"{Tf.MakeValidIdentifier(name)}.usdc")
        return bool(merged.Export(root) and UsdUtils.CreateNewUsdzPackage(root, str(absolute(path))))


def export(layer: Sdf.Layer, path: Path, files: SideFiles | None = None) -> None:
    """Writes a layer whose asset paths are absolute. `files` takes the pictures that were held as bytes."""
    files, copy = files or SideFiles(path), Sdf.Layer.CreateAnonymous(".usda")
    copy.TransferContent(layer)
    try:
        if path.suffix.lower() == ".usdz":
            written = _package(copy, path, files.result.stem)
        else:
            UsdUtils.ModifyAssetPaths(copy, lambda asset: _way(asset, path, files))
            # On Windows, USD fails on a relative path if the current folder's name is beyond the code page.
            written = copy.Export(str(absolute(path)))
    except Tf.ErrorException as error:
        raise OSError(plain_words(error)) from error
    if not written:
        raise OSError("USD could not write the result")
