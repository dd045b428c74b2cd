"""Scene files: USD, glTF and OBJ, each read into a layout and edited in place, and FBX, STL and PLY."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

from .document import Document, Reading
from .gltf import GltfDocument
from .obj import ObjDocument
from .read_only import FbxDocument, StlOrPlyDocument

__all__ = ["SCENE_SUFFIXES", "Document", "Reading", "open_document"]


def _open_usd(path: Path, reading: Reading) -> Document:
    from .usd import UsdDocument  # Imported late, so that the other formats work without pxr.

    return UsdDocument(path, reading)


_KINDS: dict[str, Callable[[Path, Reading], Document]] = {
    **dict.fromkeys((".usd", ".usda", ".usdc", ".usdz"), _open_usd),
    **dict.fromkeys((".gltf", ".glb"), GltfDocument),
    ".obj": ObjDocument,
    ".fbx": FbxDocument,
    **dict.fromkeys((".stl", ".ply"), StlOrPlyDocument),
}
SCENE_SUFFIXES = tuple(_KINDS)


def open_document(path: Path, reading: Reading | None = None) -> Document:
    """Every fault is a ValueError that begins with the file's name."""
    try:
        if not path.is_file():
            raise ValueError("this is not a file" if path.exists() else "there is no such file")
        if path.suffix.lower() not in _KINDS:
            raise ValueError(f"only {' '.join(_KINDS)} files can be read")
        with path.open("rb") as file:
            start = file.read(64)
        if not start:
            raise ValueError("the file is empty")
        if start.startswith(b"version https://git-lfs"):
            raise ValueError("this is a Git LFS pointer, not the file itself; run git lfs pull")
        return _KINDS[path.suffix.lower()](path, reading or Reading())
    except (ValueError, OSError) as error:
        raise ValueError(f"{path}: {getattr(error, 'strerror', None) or error}") from error
