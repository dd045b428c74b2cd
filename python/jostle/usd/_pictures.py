"""Finds the file behind an asset path, and gives a file to a picture that is held only as bytes."""

from __future__ import annotations

import hashlib
import io
import os
import re
import tempfile
import zipfile
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import TypeAlias

from pxr import Ar, Sdf, Usd, UsdShade

from .._files.document import relative
from .._files.side_files import SideFiles

#: Takes a file name and its bytes, and returns the absolute path at which a result will find them.
Keep: TypeAlias = Callable[[str, bytes], Path]


@cache
def _scratch() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="jostle-")


def hold(name: str, data: bytes) -> Path:
    """Keeps bytes until the program ends. Saving a result moves them into it, or beside it."""
    # The name comes from a user's file, so it must not lead out of the folder, or into a package.
    plain = re.sub(r"[^\w.-]", "_", name).lstrip(".") or "picture"
    path = Path(_scratch().name, hashlib.sha256(data).hexdigest()[:16], plain)
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(data)
    return path


def is_held(path: str) -> bool:
    return Path(path).parent.parent == Path(_scratch().name)


def asset_path(file: Path, layer: Path) -> str:
    """Returns how a layer should name a file. Without its "./", USD would take that for a search path."""
    way = relative(file, layer)
    return way if way.startswith("../") or os.path.isabs(way) else f"./{way}"


def way_to(asset: str, path: Path, files: SideFiles) -> str:
    """Returns an absolute asset path as a layer at `path` should hold it. What was held goes to `files`."""
    outer, inner = Ar.SplitPackageRelativePathOuter(asset)
    if not os.path.isabs(outer):
        return asset
    file = Path(outer)
    way = asset_path(files.texture(file.name, file.read_bytes()) if is_held(outer) else file, path)
    return str(Ar.JoinPackageRelativePath(way, inner)) if inner else way


def anchored(asset: Sdf.AssetPath, attribute: Usd.Attribute) -> str:
    """Returns a path that works from any layer, for a value of an attribute. Its file may be missing."""
    if asset.resolvedPath or not asset.path:
        return str(asset.resolvedPath)
    stack = attribute.GetPropertyStack(Usd.TimeCode.EarliestTime())
    if not (
        layers := [spec.layer for spec in stack if spec.HasInfo("default") or spec.HasInfo("timeSamples")]
    ):
        return str(asset.path)
    tiles = UsdShade.UdimUtils.ResolveUdimPath(asset.path, layers[0]) if "<UDIM>" in asset.path else ""
    return str(tiles or Sdf.ComputeAssetPathRelativeToLayer(layers[0], asset.path))


def packed(path: str) -> tuple[str, bytes] | None:
    """Returns the name and the bytes of a file that lies inside a .usdz."""
    if not Ar.IsPackageRelativePath(path):
        return None
    package, name = Ar.SplitPackageRelativePathInner(path)
    outer = packed(package)
    try:
        with zipfile.ZipFile(io.BytesIO(outer[1]) if outer else package) as archive:
            # USD writes names as UTF-8 without saying so, which zipfile then takes for an old code page.
            spelt = name if name in archive.NameToInfo else name.encode().decode("cp437")
            return os.path.basename(name), archive.read(spelt)
    except (KeyError, OSError, zipfile.BadZipFile):
        return None
