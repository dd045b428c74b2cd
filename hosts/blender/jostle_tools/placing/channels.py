"""One object's location, rotation and scale: from channels to a world matrix, and back."""

from collections.abc import Sequence

import bpy
import numpy as np
from mathutils import Euler, Matrix, Quaternion

from ..common import Floats, fcurves, jostle

_ROTATION_PATHS = {"QUATERNION": "rotation_quaternion", "AXIS_ANGLE": "rotation_axis_angle"}
#: Blender's matrices are floats, so they are only ever this square.
_SHEAR = 1e-5
_NO_PARENT = np.eye(4)

#: An object's location, rotation and scale, by the names of those properties.
Values = dict[str, tuple[float, ...]]


class Refused(ValueError):
    """An object cannot be moved at all. `words` say why, and can follow its name."""

    def __init__(self, obj: bpy.types.Object, words: str, advice: str = "") -> None:
        super().__init__(f'"{obj.name}" {words}{advice}')
        self.words = words


def _parent_matrix(obj: bpy.types.Object) -> Floats:
    if not (obj.parent or obj.constraints):
        return _NO_PARENT
    steered = [c for c in obj.constraints if c.enabled and c.influence > 0]
    if other := next((c for c in steered if c.type != "CHILD_OF"), None):
        raise Refused(obj, f'is placed by its constraint "{other.name}"', "; disable that first")
    if steered or (obj.parent and obj.parent_type != "OBJECT"):
        matrix = np.array(obj.matrix_world) @ np.linalg.pinv(np.array(obj.matrix_basis))
    else:
        matrix = (
            np.array(obj.parent.matrix_world) @ np.array(obj.matrix_parent_inverse)
            if obj.parent
            else np.eye(4)
        )
    if np.linalg.cond(matrix[:3, :3]) > 1e7:
        raise Refused(obj, "has a parent that is scaled flat")
    matrix[3] = 0, 0, 0, 1
    return np.asarray(matrix, np.float64)


def gimbal_axes(obj: bpy.types.Object) -> Floats:
    """As rows, in the parent's space: what each of its Euler angles turns it about."""
    axes, turned = np.eye(3), Euler(obj.delta_rotation_euler, obj.rotation_mode).to_matrix()
    for letter in reversed(obj.rotation_mode):
        k = "XYZ".index(letter)
        axes[k], turned = turned.col[k], turned @ Matrix.Rotation(obj.rotation_euler[k], 3, letter)
    return axes


def _unless_locked(
    values: tuple[float, ...], locks: Sequence[bool], start: Sequence[float]
) -> tuple[float, ...]:
    return tuple(np.where(locks, start, values).tolist()) if any(locks) else values


class Channels:
    """Remembers the channels at the grab. Its `frame` is the object's world matrix without its own scale."""

    def __init__(self, obj: bpy.types.Object) -> None:
        if obj.library:
            raise Refused(obj, "is linked from another file")
        if obj.override_library and obj.override_library.is_system_override:
            raise Refused(obj, "is a library override that is not editable")
        self.object = obj
        self._path = _ROTATION_PATHS.get(obj.rotation_mode, "rotation_euler")
        self._start = {path: getattr(obj, path)[:] for path in ("location", self._path, "scale")}
        self._parent = _parent_matrix(obj)
        if self._path == "rotation_euler":
            self._delta, own = Euler(obj.delta_rotation_euler, obj.rotation_mode), obj.rotation_euler
        elif self._path == "rotation_quaternion":
            self._delta, own = (
                obj.delta_rotation_quaternion.normalized(),
                obj.rotation_quaternion.normalized(),
            )
        else:
            self._delta, own = (
                Quaternion(),
                Quaternion(obj.rotation_axis_angle[1:], obj.rotation_axis_angle[0]),
            )
        turn, origin = self._delta.to_matrix() @ own.to_matrix(), obj.location + obj.delta_location
        self._local = np.array([*((*turn[k][:], origin[k]) for k in range(3)), (0, 0, 0, 1)])
        self.frame: Floats = self._parent @ self._local

    @property
    def turns_without_shear(self) -> bool:
        """False under an unevenly scaled parent."""
        return self._parent is _NO_PARENT or bool(np.linalg.cond(self._parent[:3, :3]) < 1 + _SHEAR / 4)

    def locks(self, rigid: bool = False) -> jostle.Locks | None:
        """A channel that a driver sets counts as locked. With `rigid`, so does a turn that would shear."""
        obj = self.object
        flags = {
            "location": list(obj.lock_location[:]),
            self._path: list(obj.lock_rotation[:]),
            "scale": list(obj.lock_scale[:]),
        }
        for driver in obj.animation_data.drivers if obj.animation_data else ():
            if driver.data_path in flags and not driver.mute:
                flags[driver.data_path][driver.array_index % 3] = True
        if rigid and not self.turns_without_shear:
            flags[self._path] = [True] * 3
        if not any(map(any, flags.values())):
            return None
        gimbal = gimbal_axes(obj) if self._path == "rotation_euler" else np.eye(3)
        parent = self._parent[:3, :3]
        return jostle.Locks(
            flags["location"],
            flags[self._path],
            flags["scale"],
            self.frame[:3, 3],
            parent.T,
            gimbal @ parent.T,
        )

    @staticmethod
    def solve(each: Sequence["Channels"], frames: Sequence[Floats]) -> list[Values]:
        """For each object, the channels that give its frame. Those that it does not change keep their bits.

        They are solved together, since NumPy takes as long to begin on one object as to finish on dozens.
        """
        if not each:
            return []
        wanted, old_frames = np.array(frames), np.array([one.frame for one in each])
        local = np.linalg.solve(np.array([one._parent for one in each]), wanted)
        old_local = np.array([one._local for one in each])
        is_shifted = (wanted != old_frames)[:, :3, 3].any(axis=1)
        is_reshaped = (wanted != old_frames)[:, :3, :3].any(axis=(1, 2))
        factors = np.linalg.norm(local[:, :3, :3], axis=1)
        turns = local[:, :3, :3] / factors[:, None]
        shears = np.abs(turns.transpose(0, 2, 1) @ turns - np.eye(3)).max(axis=(1, 2))
        for k in np.flatnonzero(is_reshaped & (shears > _SHEAR)).tolist():
            raise ValueError(f'that would shear "{each[k].object.name}", which Blender cannot store')
        shifts = np.where(is_shifted[:, None], (local - old_local)[:, :3, 3], 0)
        factors = np.where(is_reshaped[:, None] & (np.abs(factors - 1) > 1e-6), factors, 1)
        locations = (shifts + [one._start["location"] for one in each]).astype(np.float32).tolist()
        scales = (factors * [one._start["scale"] for one in each]).astype(np.float32).tolist()
        solved = [
            one._start | {"location": tuple(location), "scale": tuple(scale)}
            for one, location, scale in zip(each, locations, scales, strict=True)
        ]
        is_turned = is_reshaped & (np.abs(turns - old_local[:, :3, :3]).max(axis=(1, 2)) > 3e-7)
        for k, turn in zip(np.flatnonzero(is_turned).tolist(), turns[is_turned].tolist(), strict=True):
            solved[k][each[k]._path] = each[k]._rotation(Matrix(turn))
        return solved

    def _rotation(self, whole_turn: Matrix) -> tuple[float, ...]:
        """In the object's rotation mode, and nearest to what it shows now, so that angles count on."""
        obj, turn = self.object, self._delta.to_matrix().transposed() @ whole_turn
        if self._path == "rotation_euler":
            angles = turn.to_euler(obj.rotation_mode, obj.rotation_euler)[:]
            return _unless_locked(angles, obj.lock_rotation[:], self._start[self._path])
        quaternion = turn.to_quaternion()
        if self._path == "rotation_quaternion":
            quaternion.make_compatible(obj.rotation_quaternion)
            return tuple(quaternion)
        return (quaternion.angle, *quaternion.axis)

    def _write(self, values: Values) -> None:
        obj = self.object
        location = _unless_locked(values["location"], obj.lock_location[:], self._start["location"])
        for path, value in (values | {"location": location}).items():
            if getattr(obj, path)[:] != value:
                setattr(obj, path, value)

    @staticmethod
    def write(each: Sequence["Channels"], frames: Sequence[Floats]) -> None:
        """Gives each object its frame, or changes none of them if Blender cannot hold one."""
        for one, values in zip(each, Channels.solve(each, frames), strict=True):
            one._write(values)

    def restore(self) -> None:
        self._write(self._start)

    def auto_key(self, context: bpy.types.Context) -> None:
        tools, edit = context.scene.tool_settings, context.preferences.edit
        if not tools.use_keyframe_insert_auto:
            return
        curves = {curve.data_path: curve for curve in fcurves(self.object)}
        for path, start in self._start.items():
            keyed_now = path in curves and any(
                key.co.x == context.scene.frame_current for key in curves[path].keyframe_points
            )
            allowed = (
                keyed_now
                if tools.auto_keying_mode == "REPLACE_KEYS"
                else path in curves or not edit.use_keyframe_insert_available
            )
            if allowed and tuple(getattr(self.object, path)) != start:
                self.object.keyframe_insert(path, group="Object Transforms")


def refusal(obj: bpy.types.Object) -> str:
    """Says why `Channels` would refuse the object, in words that can follow its name, or else nothing."""
    # Reading the channels of each of an audit's thousands of props would double its time.
    above = obj.parent.matrix_world @ obj.matrix_parent_inverse if obj.parent else Matrix()
    may_be_flat = abs(above.determinant()) <= 1e-5 * max(map(abs, above.to_scale())) ** 3
    try:
        if (
            obj.library
            or obj.override_library
            or obj.constraints
            or may_be_flat
            or obj.parent_type != "OBJECT"
        ):
            Channels(obj)
    except Refused as refused:
        return refused.words
    return ""


def is_immovable(obj: bpy.types.Object) -> bool:
    """Whether the object is refused, or has its whole location locked."""
    try:
        locks = Channels(obj).locks()
    except ValueError:
        return True
    return bool(locks and np.all(locks.translate))
