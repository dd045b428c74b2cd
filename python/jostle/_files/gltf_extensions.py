"""Which of the extensions that a glTF file requires can be honoured."""

from __future__ import annotations

import re

from .gltf_data import Json, objects_in

SINGLE_ROOT = "GODOT_single_root"
#: These are read, or are refused where their data is needed.
_READ = {
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "KHR_animation_pointer",
    "KHR_draco_mesh_compression",
    "KHR_interactivity",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_node_visibility",
    "MSFT_lod",
    SINGLE_ROOT,
}
#: After the vendor's prefix, the names of those that leave every drawn triangle where it is.
_BESIDE_SHAPES = re.compile(
    r"[A-Z0-9]+_(materials?|textures?|lights?|audio|xmp|techniques|packing|physics|implicit_shapes|collider"
    r"|node_hoverability|node_selectability|primitive_outline|mesh_manifold|mesh_features|instance_features"
    r"|structural_metadata)(_|$)"
)
_LOOKS = ("materials", "textures", "images", "samplers", "cameras")


def used_in(tree: Json | list[Json]) -> set[str]:
    return {name for item in objects_in(tree) for name in item.get("extensions", ())}


def check_required(tree: Json) -> None:
    """Refuses a file whose shapes may depend on an extension that is not known."""
    required = map(str, tree.get("extensionsRequired", ()))
    if not (unknown := [name for name in required if name not in _READ and not _BESIDE_SHAPES.match(name)]):
        return
    on_looks = used_in({key: tree[key] for key in tree if key in _LOOKS})
    elsewhere = used_in({key: tree[key] for key in tree if key not in (*_LOOKS, "extensions")})
    if needed := [name for name in unknown if name not in on_looks - elsewhere]:
        raise ValueError(
            f"it requires {' and '.join(needed)}, which is not known and may change its shapes; "
            "export it without"
        )
