"""Pickling and copying, for the objects whose state is in the engine."""

from __future__ import annotations

import weakref
from typing import Any, ClassVar, TypeVar

#: The number of the form that pickles are written in. It rises with any change to the fields of a class.
VERSION = 1
#: What a pickle leaves out of an object's attributes, since its fields stand for them.
_REBUILT = ("_handle", "_source", "_sources", "_given")

_Kind = TypeVar("_Kind", bound="Stored")
_SharedKind = TypeVar("_SharedKind", bound="Shared")


def blank(kind: type[_Kind], version: int) -> _Kind:
    """Pickles name this function. It runs before their fields are read, whatever those may be."""
    if type(version) is not int or version < 1:
        raise ValueError(f"this pickled {kind.__name__} is damaged: its version is {version!r}")
    if version > VERSION:
        raise ValueError(
            f"this pickled {kind.__name__} is of version {version}, but this Jostle reads up to version "
            f"{VERSION}; use a newer Jostle"
        )
    return kind.__new__(kind)


class Stored:
    """Is pickled and copied as plain fields, which are checked like any other input when they are read."""

    _handle: Any

    def _fields(self) -> dict[str, Any]:
        raise NotImplementedError

    def _restore(self, fields: dict[str, Any]) -> None:
        raise NotImplementedError

    def __reduce__(self) -> tuple[Any, ...]:
        attributes = {name: value for name, value in vars(self).items() if name not in _REBUILT}
        return blank, (type(self), VERSION), (self._fields(), attributes)

    def __setstate__(self, state: tuple[dict[str, Any], dict[str, Any]]) -> None:
        try:
            fields, attributes = state
            self._restore(fields)
            vars(self).update(attributes)
        except (ValueError, TypeError, LookupError, AttributeError) as error:
            cause = f"it lacks {error}" if isinstance(error, KeyError) else str(error).partition("\n")[0]
            raise ValueError(f"this pickled {type(self).__name__} is damaged: {cause}") from error


class Shared(Stored):
    """Is the only Python object for its part of the engine, so that a pickle holds it once."""

    _by_key: ClassVar[weakref.WeakValueDictionary[int, Any]] = weakref.WeakValueDictionary()

    def _adopt(self, handle: Any) -> None:  # noqa: ANN401
        if "_handle" in vars(self):  # `__init__` has been called a second time
            Shared._by_key.pop(self._handle.key(), None)
        self._handle = handle
        Shared._by_key[handle.key()] = self

    @classmethod
    def _wrap(cls: type[_SharedKind], handle: Any) -> _SharedKind:  # noqa: ANN401
        found: _SharedKind | None = Shared._by_key.get(handle.key())
        if found is None:
            found = cls.__new__(cls)
            found._adopt(handle)
        return found
