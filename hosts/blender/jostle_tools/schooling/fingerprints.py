"""Tells, without evaluating anything, whether an input has been edited and whether it changes with time.

Blender's own list of updates cannot: it leaves out hidden objects, and it is not saved. So we hash what
defines an input, such as its keys, its modifiers and its parent. A value that is animated is left out in
favour of its curve, so a fingerprint is the same on every frame, and after the file is opened again.

The things that are hashed form a graph of parts. Each part is read once, and is kept until it is edited.
"""

import contextlib
import enum
import functools
import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

import bpy
import numpy as np

from ..common import column, fcurves
from .curves import TRANSFORMS, curves_of_action, is_level, strips_of
from .joining import digest_of_looks
from .roles import is_school
from .unkeyed import frozen


class Trait(enum.IntFlag):
    MOVES = 1  # It may differ from frame to frame.
    COMPUTED = 2  # Its F-curves do not tell where it is, so Blender must evaluate it.
    SIMULATED = 4  # It evaluates properly only in its own scene, as a rigid body does.


@dataclass(frozen=True)
class Fingerprint:
    digest: str
    traits: Trait
    blocks: frozenset[int]  # The addresses of the data blocks that it depends on.


#: A function that reads a part into a `_Record`, the data block that has the part, and any more arguments.
#: Its key has the block's address in place of the block.
_Part: TypeAlias = tuple[Any, ...]

_SIMULATING = {"CLOTH", "SOFT_BODY", "DYNAMIC_PAINT", "FLUID", "EXPLODE"}
#: These modifiers and constraints read the time with no key.
_CLOCKED = {"WAVE", "BUILD", "MESH_CACHE", "MESH_SEQUENCE_CACHE", "TRANSFORM_CACHE"}
_TRACKING = {"CAMERA_SOLVER", "OBJECT_SOLVER", "FOLLOW_TRACK"}
#: These constraints read the shape of their target, and not only its place.
_SHAPE_READING = {"FOLLOW_PATH", "CLAMP_TO", "SHRINKWRAP", "SPLINE_IK", "GEOMETRY_ATTRIBUTE"}
#: Data of these kinds has few enough properties to be hashed one by one.
_SMALL_DATA = ("Curve", "Lattice", "MetaBall", "Texture", "ParticleSettings", "CacheFile", "VectorFont")
#: Properties that start like this belong to the interface, or are results.
_NO_INPUTS = (
    *("rna_type", "name", "select", "active", "is_active", "is_override", "open_", "show_expanded"),
    *("point_cache", "material", "texspace", "panels", "node_warnings", "bakes", "cycles", "trail_count"),
)
#: A driver that reads a property with one of these in its path reads a result of the whole object.
_RESULTS = ("matrix", "dimensions", "bound_box", "head", "tail")
_STRIP = (
    *("frame_start", "frame_end", "action_frame_start", "action_frame_end", "scale", "repeat", "mute"),
    *("blend_type", "blend_in", "blend_out", "extrapolation", "use_reverse", "use_animated_influence"),
)


@functools.cache
def _inputs_of(kind: Any, skipped: Any) -> list[tuple[str, str]]:
    """Returns the name and the type of each property of a class that can change what it evaluates to."""
    inherited = skipped.bl_rna.properties if skipped else ()
    return [
        (one.identifier, one.type)
        for one in kind.bl_rna.properties
        if one.identifier not in inherited
        and not one.identifier.startswith(_NO_INPUTS)
        and (one.type in ("POINTER", "COLLECTION") or not one.is_readonly)
    ]


class _Record:
    """The hash of one part, and the other parts that it needs."""

    def __init__(self, block: bpy.types.ID) -> None:
        self.hash = hashlib.sha1()
        self.traits = Trait(0)
        self.needs: list[tuple[_Part, _Part]] = []  # Each comes after its key.
        self.blocks = {block.as_pointer()}
        self.animated: dict[str, set[int]] = {}

    def add(self, *values: object) -> None:
        self.hash.update(repr(values).encode())

    def add_column(self, items: Any, name: str, dtype: type[np.generic], *shape: int) -> None:
        self.hash.update(column(items, name, dtype, *shape).data)

    def need(self, read: Callable[..., None], block: bpy.types.ID, *more: str) -> None:
        part = (read, block, *more)
        self.needs.append((_key_of(part), part))

    def need_whole(self, block: bpy.types.ID | None) -> None:
        self.add(block is None)
        if isinstance(block, bpy.types.Object):
            self.need(_placement, block)
        if block is not None:
            self.need(_contents, block)

    def add_animation(self, block: bpy.types.ID, is_wanted: Callable[[str], bool] = bool) -> None:
        """Hashes the keys, strips and drivers of some data paths. Call it before the values are hashed."""
        animation = getattr(block, "animation_data", None)
        if animation is None:
            return
        mixed = animation.action_influence != 1 or animation.action_blend_type != "REPLACE"
        if self._add_curves(animation.action, fcurves(block), is_wanted) and mixed:
            self.add(animation.action_influence, animation.action_blend_type)
            self.traits |= Trait.COMPUTED
        for track in animation.nla_tracks:
            for strip in strips_of(track):
                if self._add_curves(strip.action, curves_of_action(strip.action), is_wanted):
                    self.add(animation.use_nla, track.mute, track.is_solo)
                    self.add(*(getattr(strip, name) for name in _STRIP))
                    self._add_curves(None, list(strip.fcurves), bool)
                    self.traits |= Trait.MOVES | Trait.COMPUTED
        for curve in animation.drivers:
            if is_wanted(curve.data_path) and not curve.mute:
                self._add_curve(curve)
                self._add_driver(curve.driver)

    def _add_curves(
        self,
        action: bpy.types.Action | None,
        curves: list[bpy.types.FCurve],
        is_wanted: Callable[[str], bool],
    ) -> bool:
        if action:
            self.blocks.add(action.as_pointer())
        curves = [curve for curve in curves if is_wanted(curve.data_path) and not curve.mute]
        for curve in curves:
            self._add_curve(curve)
            self.traits |= 0 if is_level(curve) else Trait.MOVES
        return bool(curves)

    def _add_curve(self, curve: bpy.types.FCurve) -> None:
        self.animated.setdefault(curve.data_path, set()).add(curve.array_index)
        self.add(curve.data_path, curve.array_index, curve.extrapolation)
        for name in ("co", "handle_left", "handle_right"):
            self.add_column(curve.keyframe_points, name, np.float32, 2)
        for name in ("interpolation", "easing"):
            self.add_column(curve.keyframe_points, name, np.int32)
        self.add_column(curve.sampled_points, "co", np.float32, 2)
        for modifier in curve.modifiers:
            self.add_struct(modifier)

    def _add_driver(self, driver: bpy.types.Driver) -> None:
        self.add(driver.type, driver.expression)
        self.traits |= Trait.COMPUTED
        if driver.type == "SCRIPTED" and not driver.is_simple_expression:
            self.traits |= Trait.MOVES | Trait.SIMULATED  # Python can read anything.
        elif driver.type == "SCRIPTED" and "frame" in driver.expression:
            self.traits |= Trait.MOVES
        for variable in driver.variables:
            for target in variable.targets:
                self.add(variable.name, variable.type, target.transform_type, target.transform_space)
                self.add(target.bone_target, target.data_path)
                if variable.type == "CONTEXT_PROP":
                    self.traits |= Trait.MOVES | Trait.SIMULATED
                elif target.id and variable.type == "SINGLE_PROP":
                    self.need(_property, target.id, target.data_path)
                elif target.id and not target.bone_target:
                    self.need(_placement, target.id)
                else:
                    self.need_whole(target.id)

    def add_value(self, path: str, value: Any) -> None:
        if isinstance(value, bpy.types.ID):
            self.need_whole(value)
            return
        if path.endswith("filepath"):  # Saving, and sending to a farm, change the folders.
            value = bpy.path.basename(value)
        value = sorted(value) if isinstance(value, set) else frozen(value)
        if (animated := self.animated.get(path)) is None:
            self.add(value)
        elif isinstance(value, tuple):
            self.add([part for k, part in enumerate(value) if k not in animated])

    def add_named(self, struct: bpy.types.bpy_struct, *names: str) -> None:
        prefix = self._path_of(struct)
        for name in names:
            self.add_value(f"{prefix}.{name}".lstrip("."), getattr(struct, name))

    def add_struct(self, struct: bpy.types.bpy_struct, skipped: Any = None, depth: int = 5) -> None:
        """Hashes every input but those of the base class `skipped`. Structs may point back at owners."""
        for name, kind in _inputs_of(struct.__class__, skipped) if depth else ():
            value = getattr(struct, name)
            if kind == "COLLECTION" or (kind == "POINTER" and value and not isinstance(value, bpy.types.ID)):
                for inner in value if kind == "COLLECTION" else [value]:
                    if inner is None or isinstance(inner, bpy.types.ID):
                        self.need_whole(inner)
                    else:
                        self.add_struct(inner, depth=depth - 1)
            else:
                self.add_named(struct, name)

    def _path_of(self, struct: bpy.types.bpy_struct) -> str:
        if self.animated and not isinstance(struct, bpy.types.ID):
            with contextlib.suppress(ValueError):  # Blender has no path to what cannot be animated.
                return str(struct.path_from_id())
        return ""

    def add_constraints(self, owner: bpy.types.Object | bpy.types.PoseBone) -> None:
        for constraint in owner.constraints:
            self.add(constraint.type)
            self.traits |= Trait.COMPUTED | (Trait.MOVES if constraint.type in _CLOCKED else 0)
            self.traits |= Trait.MOVES | Trait.SIMULATED if constraint.type in _TRACKING else 0
            target = getattr(constraint, "target", None)
            if target and not getattr(constraint, "subtarget", "") and constraint.type not in _SHAPE_READING:
                names = [name for name, _ in _inputs_of(constraint.__class__, None) if name != "target"]
                self.add_named(constraint, *names)
                self.need(_placement, target)
            else:
                self.add_struct(constraint)


def _places(path: str) -> bool:
    return path in TRANSFORMS or path.startswith(("constraints", "rigid_body"))


def _placement(record: _Record, obj: bpy.types.Object) -> None:
    record.add_animation(obj, _places)
    record.add_named(obj, *TRANSFORMS)
    record.add_constraints(obj)
    if parent := obj.parent:
        record.add_named(obj, "parent_type", "parent_bone", "parent_vertices", "matrix_parent_inverse")
        record.need(_placement, parent)
        if obj.parent_type != "OBJECT" or parent.type == "CURVE":  # The child of a curve may run along it.
            record.traits |= Trait.COMPUTED
            record.need(_contents, parent)
    if obj.rigid_body:
        record.add_struct(obj.rigid_body)
        if obj.rigid_body.type == "ACTIVE":
            record.traits |= Trait.MOVES | Trait.COMPUTED | Trait.SIMULATED
            for scene in obj.users_scene:
                record.need(_physics, scene)


def _physics(record: _Record, scene: bpy.types.Scene) -> None:
    if world := scene.rigidbody_world:
        record.add_animation(scene, lambda path: path.startswith(("gravity", "rigidbody_world")))
        record.add_named(scene, "gravity", "use_gravity")
        record.add_struct(world)


def _property(record: _Record, block: bpy.types.ID, path: str) -> None:
    if isinstance(block, bpy.types.Object) and any(word in path for word in _RESULTS):
        record.need_whole(block)
        return
    if isinstance(block, bpy.types.Scene) and path.startswith(("frame_current", "frame_float")):
        record.traits |= Trait.MOVES | Trait.SIMULATED
        return
    whole = path[: path.rindex("[")] if path.endswith("]") and not path.endswith('"]') else path
    record.add_animation(block, lambda animated: animated == whole)
    with contextlib.suppress(ValueError):  # A driver can outlive what it reads.
        value = block.path_resolve(whole)
        record.add_value(whole, None if isinstance(value, bpy.types.bpy_struct) else value)


def _modifier(record: _Record, obj: bpy.types.Object, name: str) -> None:
    modifier = obj.modifiers[name]
    prefix = modifier.path_from_id()
    record.add_animation(obj, lambda path: path.startswith(prefix))
    record.add(modifier.type)
    record.add_named(modifier, "show_viewport")
    if not modifier.show_viewport:
        return
    if modifier.type == "PARTICLE_SYSTEM":
        system = modifier.particle_system
        record.add_named(system, "seed", "settings", "vertex_group_density")
        if system.settings.type == "EMITTER":
            record.traits |= Trait.MOVES | Trait.SIMULATED
        return
    record.add_struct(modifier, bpy.types.Modifier)
    with contextlib.suppress(TypeError):  # Only older Blenders keep the inputs of nodes like this.
        for key, value in sorted(modifier.items()):
            record.add_value(f'{prefix}["{key}"]', value)
    if modifier.type in _CLOCKED or (modifier.type == "OCEAN" and modifier.is_cached):
        record.traits |= Trait.MOVES
    if modifier.type in _SIMULATING:
        record.traits |= Trait.MOVES | Trait.SIMULATED


def _object(record: _Record, obj: bpy.types.Object) -> None:
    if is_school(obj):  # Its points are written at every frame.
        return
    record.add_animation(obj, lambda path: path.startswith("pose"))
    record.add_named(obj, "data", "instance_type", "instance_collection", "show_instancer_for_viewport")
    record.add_named(obj, "show_only_shape_key", "use_instance_vertices_rotation", "instance_faces_scale")
    for modifier in obj.modifiers:
        record.need(_modifier, obj, modifier.name)
    for bone in obj.pose.bones if obj.pose else ():
        record.add_named(bone, *(name for name in TRANSFORMS if not name.startswith("delta")))
        record.add_constraints(bone)
    for child in obj.children if obj.instance_type in ("VERTS", "FACES") else ():
        record.need_whole(child)
    if obj.parent_type in ("ARMATURE", "LATTICE"):
        record.need_whole(obj.parent)


def _looks(record: _Record, obj: bpy.types.Object) -> None:
    record.add([(slot.link, slot.name) for slot in obj.material_slots])
    record.blocks.add(obj.data.as_pointer())
    if obj.type == "MESH" and not obj.data.is_editmode:
        record.add(digest_of_looks(obj.data))
    if keys := getattr(obj.data, "shape_keys", None):
        record.add(keys.key_blocks.keys())


def _nodes(record: _Record, tree: bpy.types.NodeTree) -> None:
    for node in sorted(tree.nodes, key=lambda node: node.name):
        record.add(node.bl_idname, node.mute)
        record.add_struct(node, bpy.types.Node, depth=3)
        for socket in (*node.inputs, *node.outputs):
            if hasattr(socket, "default_value"):
                record.add_named(socket, "default_value")
        if node.bl_idname in ("GeometryNodeInputSceneTime", "GeometryNodeSimulationOutput"):
            record.traits |= Trait.MOVES | (Trait.SIMULATED if "Simulation" in node.bl_idname else 0)
    ends = [
        (one.from_socket.path_from_id(), one.to_socket.path_from_id(), one.is_muted) for one in tree.links
    ]
    record.add(sorted(ends))


def _contents(record: _Record, block: bpy.types.ID) -> None:
    """Reads all that gives a data block its shape. An object's place is a part of its own."""
    types = bpy.types
    if isinstance(block, types.Object):
        _object(record, block)
    elif isinstance(block, types.Collection):
        record.add_named(block, "instance_offset")
        for obj in sorted(block.all_objects, key=lambda obj: obj.name_full):
            record.need_whole(obj)
    elif isinstance(block, types.Mesh):
        record.add_animation(block)
        record.add_column(block.vertices, "co", np.float32, 3)
        record.add_column(block.loops, "vertex_index", np.uint32)
        record.need_whole(block.shape_keys)
    elif isinstance(block, types.Key):
        record.add_animation(block)
        record.add_named(block, "use_relative", "eval_time")
        for key in block.key_blocks:
            record.add_named(key, "value", "mute", "vertex_group")
            record.add_column(key.data, "co", np.float32, 3)
    elif isinstance(block, types.Armature):
        record.add(block.pose_position)
        record.add_column(block.bones, "matrix_local", np.float32, 4, 4)
    elif isinstance(block, types.Image):
        record.add_named(block, "filepath")
        record.traits |= Trait.MOVES if block.source in ("MOVIE", "SEQUENCE") else 0
    elif isinstance(block, types.GeometryNodeTree):
        record.add_animation(block)
        _nodes(record, block)
    elif isinstance(block, tuple(getattr(types, name) for name in _SMALL_DATA)):
        record.add_animation(block)
        record.add_struct(block, types.ID)


_records: dict[_Part, _Record] = {}


def _key_of(part: _Part) -> _Part:
    return part[0], part[1].as_pointer(), *part[2:]


def _of(*parts: _Part) -> Fingerprint:
    """Walks the graph in an order that depends on no name and no address."""
    digest, traits, blocks = hashlib.sha1(), Trait(0), set()
    reached = [(_key_of(part), part) for part in parts]
    places = {key: place for place, (key, _) in enumerate(reached)}
    for key, (read, block, *more) in reached:  # The list grows as it is walked.
        if (record := _records.get(key)) is None:
            read(record := _Record(block), block, *more)
            _records[key] = record
        for needed in record.needs:
            if places.setdefault(needed[0], len(reached)) == len(reached):
                reached.append(needed)
        digest.update(record.hash.digest() + repr([places[inner] for inner, _ in record.needs]).encode())
        traits |= record.traits
        blocks |= record.blocks
    return Fingerprint(digest.hexdigest(), traits, frozenset(blocks))


def of_placement(obj: bpy.types.Object) -> Fingerprint:
    return _of((_placement, obj))


def of_contents(block: bpy.types.ID) -> Fingerprint:
    return _of((_contents, block))


def of_whole(obj: bpy.types.Object) -> Fingerprint:
    return _of((_placement, obj), (_contents, obj))


def of_looks(obj: bpy.types.Object) -> Fingerprint:
    """Covers what shades an object, which none of the others do."""
    return _of((_looks, obj))


def of_modifier(modifier: bpy.types.Modifier) -> Fingerprint:
    return _of((_modifier, modifier.id_data, modifier.name))


def of_property(block: bpy.types.ID, path: str) -> Fingerprint:
    return _of((_property, block, path))


def animated_paths(block: bpy.types.ID) -> set[str]:
    """Returns the data paths that keys, strips or drivers write to."""
    record = _Record(block)
    record.add_animation(block)
    return set(record.animated)


def of_settings(school: bpy.types.Object) -> bytes:
    """Hashes a school's own settings afresh, since Blender reports no change that a script makes to those."""
    record = _Record(school)
    record.add_animation(school, lambda path: path.startswith("jostle_school"))
    record.add_struct(school.jostle_school)
    record.add([key[1] for key, _ in record.needs])
    return record.hash.digest()


def forget(edited: set[int] | None = None) -> None:
    """Drops what was read from the data blocks at these addresses, or from all."""
    for key in [key for key, one in _records.items() if edited is None or not edited.isdisjoint(one.blocks)]:
        del _records[key]
