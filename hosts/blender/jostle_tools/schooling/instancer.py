"""A school's modifier, and for the basic look its nodes and the collection of the shapes that they draw.

The artist may add to both, so they are made once and never replaced. When the fish changes, only the meshes
of its poses are exchanged, and those meshes are the only thing that is ever removed. The node tree lists what
we made by pointer, because a tag on a data block would also be on the artist's duplicates of it.
"""

import re
import statistics
from collections.abc import Iterable
from dataclasses import dataclass

import bpy

from ..instancing import instancing_tree, shared
from . import models, prototypes

_MODIFIER = "Jostle"
#: Custom properties of the node tree: which fish its poses show, and the stored form of `_Parts`.
_SIGNATURE, _PARTS = "jostle_signature", "jostle_parts"
#: The signatures of the fish that bring no materials of the artist's.
_BUILT_IN = {"cone", "fish"}
#: The signature of any other fish begins with this. The first release began it with the fish's name.
_OWN = "digest:"
#: A custom property that marks the tree of every look but the basic one, and holds its version.
BODIES = "jostle_bodies"
#: A custom property of the school: the tree of the look that it is not showing.
_SPARE_TREE = "jostle_spare_tree"


@dataclass
class _Parts:
    """What we made for one node tree, less whatever the artist has since removed or taken over."""

    collection: bpy.types.Collection
    poses: dict[int, bpy.types.Object]

    def store(self, tree: bpy.types.NodeTree) -> None:
        poses = {str(k): {"object": obj, "mesh": obj.data} for k, obj in self.poses.items()}
        tree[_PARTS] = {"collection": self.collection, "poses": poses}


def _collection_inputs(tree: bpy.types.NodeTree) -> list[bpy.types.NodeSocket]:
    nodes = sorted((node for node in tree.nodes if node.type == "COLLECTION_INFO"), key=lambda n: n.name)
    return [node.inputs[0] for node in nodes if node.inputs[0].default_value]


def _stem(block: bpy.types.ID) -> str:
    return re.sub(r"\.\d+$", "", block.name)


def _recognise_parts(tree: bpy.types.NodeTree) -> _Parts | None:
    """Older files have no list. There the poses are the first objects of their names, and are alike."""
    numbers = {_shape_name(k): k for k in range(prototypes.POSES)}
    for collection in (socket.default_value for socket in _collection_inputs(tree)):
        named = [obj for obj in collection.objects if obj.type == "MESH" and _stem(obj) in numbers]
        poses = {numbers[_stem(obj)]: obj for obj in reversed(named)}
        if len(poses) > len(numbers) / 2:
            looks = {k: (_stem(obj.data), len(obj.data.vertices)) for k, obj in poses.items()}
            usual = statistics.mode(looks.values())
            return _Parts(collection, {k: obj for k, obj in poses.items() if looks[k] == usual})
    return None


def _parts_of(tree: bpy.types.NodeTree) -> _Parts | None:
    if _PARTS not in tree:
        return _recognise_parts(tree)
    collection = tree[_PARTS].get("collection")
    if collection is None:
        return None
    members = set(collection.objects)
    poses = {
        int(k): pose["object"]
        for k, pose in tree[_PARTS]["poses"].items()
        if pose.get("object") in members and pose["object"].data == pose.get("mesh")
    }
    return _Parts(collection, poses)


def _make_single_user(modifier: bpy.types.NodesModifier, parts: _Parts) -> None:
    """Copies what a duplicate of the school, or anything of the artist's, also uses, so that it keeps it."""
    if shared([modifier.node_group], modifier.id_data):
        modifier.node_group = modifier.node_group.copy()
    tree = modifier.node_group
    if shared([parts.collection], tree):
        original, parts.collection = parts.collection, parts.collection.copy()
        for socket in _collection_inputs(tree):
            if socket.default_value == original:
                socket.default_value = parts.collection
    taken = shared(list(parts.poses.values()), tree, parts.collection)
    for k, obj in parts.poses.items():
        if obj in taken:
            parts.poses[k] = obj.copy()
            parts.collection.objects.link(parts.poses[k])
            parts.collection.objects.unlink(obj)


def remove_unused(meshes: Iterable[bpy.types.Mesh]) -> None:
    """Removes those of our meshes that nothing uses. Their materials stay in the file."""
    unused = [mesh for mesh in meshes if not mesh.users and not mesh.library]
    materials = {material for mesh in unused for material in mesh.materials if material}
    for mesh in unused:
        bpy.data.meshes.remove(mesh)
    for material in materials:
        if not material.users:
            material.use_fake_user = True  # or Blender would leave it out of the saved file


def _exchange_poses(tree: bpy.types.NodeTree, parts: _Parts, meshes: list[bpy.types.Mesh]) -> None:
    ours = {*meshes, *(obj.data for obj in parts.poses.values())}
    for k, obj in parts.poses.items():
        obj.data = meshes[k]
    parts.store(tree)
    remove_unused(ours)


def _copy_materials(parts: _Parts, meshes: list[bpy.types.Mesh]) -> None:
    for k, obj in parts.poses.items():
        meshes[k].materials.clear()
        for material in obj.data.materials:
            meshes[k].materials.append(material)


def _shape_name(index: int) -> str:
    """The nodes number the shapes in the order of their names."""
    return f"Jostle {index:02}"


def _new_tree(poses: list[bpy.types.Mesh]) -> bpy.types.NodeTree:
    collection = bpy.data.collections.new("Jostle Shapes")
    for k, mesh in enumerate(poses + prototypes.splash_meshes()):
        collection.objects.link(bpy.data.objects.new(_shape_name(k), mesh))
    tree = instancing_tree("Jostle School", collection, "FLOAT")
    _Parts(collection, dict(enumerate(collection.objects[: len(poses)]))).store(tree)
    return tree


def _mark_of(tree: bpy.types.NodeTree | None) -> str | None:
    return next((mark for mark in (_SIGNATURE, BODIES) if tree and mark in tree), None)


def modifier_for(school: bpy.types.Object, mark: str) -> bpy.types.NodesModifier:
    """Returns the school's modifier, with a tree that has this mark, with the artist's own, or with none.

    A tree of the other look is kept, with all that the artist added to it, until that look is chosen again.
    """
    nodes = [modifier for modifier in school.modifiers if modifier.type == "NODES"]
    ours = [modifier for modifier in nodes if _mark_of(modifier.node_group)]
    ours += [modifier for modifier in nodes if modifier.name == _MODIFIER]
    modifier = ours[0] if ours else school.modifiers.new(_MODIFIER, "NODES")
    if _mark_of(modifier.node_group) not in (mark, None):
        spare, school[_SPARE_TREE] = school.get(_SPARE_TREE), modifier.node_group
        modifier.node_group = spare if _mark_of(spare) == mark else None
        if spare and not spare.users:
            spare.use_fake_user = True
    return modifier


def _trees_of(school: bpy.types.Object) -> list[bpy.types.NodeTree]:
    return [one.node_group for one in school.modifiers if one.type == "NODES" and one.node_group]


def has_own_tree(school: bpy.types.Object) -> bool:
    """Returns whether the artist has replaced the school's nodes, rather than added to them."""
    trees = _trees_of(school)
    return bool(trees) and not any(map(_mark_of, trees))


def faults(school: bpy.types.Object) -> list[str]:
    """Returns a sentence if shapes were deleted or renamed, so that the nodes draw the wrong ones or none."""
    for tree in (tree for tree in _trees_of(school) if _SIGNATURE in tree):
        if not any(node.type == "COLLECTION_INFO" for node in tree.nodes):
            continue  # The artist has given it other shapes.
        advice = "Undo that, or remove the school's modifier to get fresh shapes."
        if not _collection_inputs(tree):
            return [f"The collection Jostle Shapes was deleted, so no fish is drawn. {advice}"]
        if parts := _parts_of(tree):
            ordered = sorted(parts.collection.objects, key=lambda obj: obj.name.casefold())
            is_short = len(ordered) < prototypes.FIRST_RING + prototypes.RINGS
            if is_short or any(ordered[k] != obj for k, obj in parts.poses.items()):
                return [
                    f'Objects in "{parts.collection.name}" were deleted, renamed or put among the poses, '
                    f"so some fish are drawn as the wrong shape. {advice}"
                ]
    return []


def _signature(school: bpy.types.Object, fish: models.Fish) -> str:
    """Returns a text that changes whenever the poses must be made again."""
    if models.source_of(school):
        return _OWN + models.digest_of(fish)
    return "cone" if school.jostle_school.cone else "fish"


def _is_from_release(signature: str, school: bpy.types.Object) -> bool:
    """Returns whether the first release made the poses from this fish. The artist may have worked on them."""
    settings = school.jostle_school
    is_same = settings.fish and models.source_of(school) == settings.fish
    return bool(is_same and signature.startswith(f"{settings.fish.name} {settings.forward} {settings.back} "))


def set_fish(school: bpy.types.Object, fish: models.Fish) -> None:
    """Makes the basic nodes if the school has none, and gives them new poses if the fish has changed."""
    modifier, signature = modifier_for(school, _SIGNATURE), _signature(school, fish)
    tree = modifier.node_group
    if tree is None:
        modifier.node_group = _new_tree(prototypes.pose_meshes(fish))
        modifier.node_group[_SIGNATURE] = signature
    elif _is_from_release(tree.get(_SIGNATURE, ""), school):
        tree[_SIGNATURE] = signature
        remove_unused([fish.mesh])
    elif tree.get(_SIGNATURE, signature) != signature and (parts := _parts_of(tree)):
        meshes = prototypes.pose_meshes(fish)
        if {tree[_SIGNATURE], signature} <= _BUILT_IN:
            _copy_materials(parts, meshes)
        _make_single_user(modifier, parts)
        _exchange_poses(modifier.node_group, parts, meshes)
        modifier.node_group[_SIGNATURE] = signature
    else:  # Nothing has changed, or the artist draws the points with a tree of their own.
        remove_unused([fish.mesh])
