"""What has been sampled from the scene, filed under the fingerprint of what it was sampled from.

Schools that share an input share its reading. The readings are saved in the file, since another machine might
evaluate an ocean a hair differently, and a school would make a different take of that. They are only a cache:
one that is missing, out of date or of another version is sampled again.
"""

import contextlib
import io
import weakref
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, TypeVar, cast

import bpy
import numpy as np

from . import stepping
from .pieces import PieceSampler
from .samplers import Arrays, Sampler

#: Of the stored form: a text with a custom property for each reading, which holds its arrays as NumPy files.
VERSION = 1
_TEXT, _VERSION, _READINGS = ".Jostle Samples", "jostle_version", "jostle_readings"
_Made = TypeVar("_Made")


class Reading:
    """It holds for the frames up to `last`. One that failed has an `error`, so that it is not tried again."""

    def __init__(self, name: str, last: float, arrays: Arrays, error: str = "") -> None:
        self.name, self.last, self.arrays, self.error = name, last, arrays, error
        self._made: Any = None

    @property
    def size(self) -> int:
        return sum(array.nbytes for array in self.arrays.values())

    def made(self, obj: bpy.types.Object, make: Callable[[Arrays], _Made]) -> _Made:
        """Returns the engine's form of it, which is made only once. A refusal names the object."""
        if self._made is None:
            try:
                self._made = make(self.arrays)
            except ValueError as error:
                raise ValueError(f'"{obj.name}" cannot be used: {error}') from None
        return cast(_Made, self._made)


@dataclass
class Request:
    """A reading that only Blender's evaluation can give."""

    name: str
    last: float
    sampler: Sampler
    is_simulated: bool


# A reading lasts for as long as some school uses it.
_known: weakref.WeakValueDictionary[str, Reading] = weakref.WeakValueDictionary()


def _texts() -> list[bpy.types.Text]:
    return [text for text in bpy.data.texts if _READINGS in text and not text.library]


def _load(name: str) -> Reading | None:
    for text in _texts():
        if text.get(_VERSION) == VERSION and (stored := text[_READINGS].get(name)):
            try:
                arrays = {key: np.load(io.BytesIO(data)) for key, data in stored["arrays"].items()}
                return keep(Reading(name, float(stored["last"]), arrays))
            except (ValueError, KeyError, TypeError, EOFError, OSError):
                return None
    return None


def keep(reading: Reading) -> Reading:
    _known[reading.name] = reading
    return reading


def find(name: str, last: float) -> Reading | None:
    reading = _known.get(name) or _load(name)
    return reading if reading and reading.last >= last else None


def _as_file(array: np.typing.NDArray[Any]) -> bytes:
    np.save(file := io.BytesIO(), array)
    return file.getvalue()


def save(in_use: Iterable[Reading]) -> None:
    """Makes the file hold these readings and no others."""
    wanted = {reading.name: reading for reading in in_use if not reading.error}
    texts = _texts()
    kept = next((text for text in texts if wanted and text.get(_VERSION) == VERSION), None)
    for text in texts:
        if text != kept:
            bpy.data.texts.remove(text)
    if not wanted:
        return
    if kept is None:
        kept = bpy.data.texts.new(_TEXT)
        kept.write("Jostle keeps what its schools have sampled in the custom properties of this text.\n")
        kept[_VERSION], kept[_READINGS], kept.use_fake_user = VERSION, {}, True
    stored = kept[_READINGS]
    for name in set(stored.keys()) - wanted.keys():
        del stored[name]
    for name, reading in wanted.items():
        if name not in stored or stored[name].get("last") != reading.last:
            arrays = {key: _as_file(array) for key, array in reading.arrays.items()}
            stored[name] = {"last": reading.last, "arrays": arrays}


def forget(unwanted: Iterable[Reading] | None = None) -> None:
    """Has these readings sampled again. By default it forgets all, and those in the file stand."""
    if unwanted is None:
        _known.clear()
    for reading in unwanted or ():
        _known.pop(reading.name, None)
        for text in _texts():
            text[_READINGS].pop(reading.name, None)


@contextlib.contextmanager
def _progress_cursor() -> Iterator[None]:
    bpy.context.window_manager.progress_begin(0, 1)
    try:
        yield
    finally:
        bpy.context.window_manager.progress_end()


def _show(step: stepping.Step, requests: list[Request]) -> dict[str, str]:
    """Shows each sampler its frames, which are the same for all. Returns why any of them gave up."""
    errors: dict[str, str] = {}

    def attempt(request: Request, see: Callable[..., None], *arguments: Any) -> None:
        try:
            if request.name not in errors:
                see(*arguments)
        except ValueError as error:
            errors[request.name] = str(error)

    instancers = {one.sampler.obj: one for one in requests if isinstance(one.sampler, PieceSampler)}
    frames = requests[0].sampler.frames.tolist()
    for done, frame in enumerate(frames):
        bpy.context.window_manager.progress_update(done / len(frames))
        depsgraph = step(frame)
        for instance in depsgraph.object_instances if instancers else ():
            if instance.is_instance and (one := instancers.get(instance.parent.original)):
                attempt(one, cast(PieceSampler, one.sampler).see_instance, instance, depsgraph, frame)
        for one in requests:
            attempt(one, one.sampler.see, depsgraph, frame)
        if len(errors) == len(requests):
            break
    return errors


def sample(requests: Iterable[Request], scene: bpy.types.Scene) -> list[Reading]:
    """Steps through the frames. The caller must hold on to the readings until a school uses them."""
    batches = defaultdict(list)
    for one in requests:
        batches[one.is_simulated, one.sampler.frames.tobytes()].append(one)
    done = []
    for (is_simulated, _), batch in batches.items():
        objects, first = {one.sampler.obj for one in batch}, int(batch[0].sampler.frames[0])
        with (
            _progress_cursor(),
            (
                stepping.in_real_scene(objects, scene, first)
                if is_simulated
                else stepping.in_scratch_scene(objects, scene)
            ) as step,
        ):
            errors = _show(step, batch)
        for one in batch:
            error = errors.get(one.name, "")
            done.append(keep(Reading(one.name, one.last, {} if error else one.sampler.finish(scene), error)))
    return done
