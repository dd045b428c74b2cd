"""Lays out the Blender add-on, zips it, and lists the zips as an extension repository."""

from __future__ import annotations

import hashlib
import json
import shutil
import sys
import zipfile
from collections.abc import Iterable, Mapping
from pathlib import Path

from .programs import ROOT
from .targets import Target

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

_MANIFEST = "blender_manifest.toml"
#: The parts of the package that read files and run the command line. Blender has no use for them.
_UNUSED = ("__main__.py", "_binding.py", "_by_name", "_cli", "_files", "usd")


def lay_out(scripts: Path, modules: Iterable[Path], notices: Mapping[str, bytes]) -> Path:
    """Returns the add-on's folder, which Blender finds if BLENDER_USER_SCRIPTS names `scripts`."""
    addon = scripts / "addons/jostle_tools"
    shutil.rmtree(addon, ignore_errors=True)
    shutil.copytree(ROOT / "hosts/blender/jostle_tools", addon, ignore=shutil.ignore_patterns("__pycache__"))
    unused = shutil.ignore_patterns("__pycache__", "*.pyi", *_UNUSED)
    shutil.copytree(ROOT / "python/jostle", addon / "jostle", ignore=unused)
    shutil.copy(ROOT / "LICENSE", addon)
    for module in modules:
        shutil.copy(module, addon / "jostle")
    for name, text in notices.items():
        (addon / "licenses").mkdir(exist_ok=True)
        (addon / "licenses" / name).write_bytes(text)
    return addon


def write_zips(addon: Path, target: Target, output: Path) -> list[Path]:
    """Writes the extension, and then the classic add-on, which has no manifest."""
    name, manifest = output.resolve() / f"jostle-blender-{target.name}", addon / _MANIFEST
    manifest.write_bytes(manifest.read_bytes() + f'platforms = ["{target.name}"]\n'.encode())
    extension = shutil.make_archive(f"{name}-extension", "zip", addon)
    manifest.unlink()
    return [Path(extension), Path(shutil.make_archive(f"{name}-classic", "zip", addon.parent, addon.name))]


def write_index(output: Path) -> Path:
    """Lists every extension in the folder. Each Blender takes the one for its own platform."""
    entries = []
    for file in sorted(output.glob("jostle-blender-*-extension.zip")):
        with zipfile.ZipFile(file) as archive:
            entry = tomllib.loads(archive.read(_MANIFEST).decode())
        entry["archive_url"] = f"./{file.name}"
        entry["archive_size"] = file.stat().st_size
        entry["archive_hash"] = f"sha256:{hashlib.sha256(file.read_bytes()).hexdigest()}"
        entries.append(entry)
    index = output / "index.json"
    index.write_text(json.dumps({"version": "v1", "blocklist": [], "data": entries}, indent=2) + "\n")
    return index
