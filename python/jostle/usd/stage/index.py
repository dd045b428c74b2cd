"""An index from keys to names, which is kept up to date one name at a time."""

from __future__ import annotations

from bisect import bisect_left, insort
from collections.abc import Collection


class Index:
    def __init__(self) -> None:
        self._names: dict[str, set[str]] = {}
        self._keys: dict[str, frozenset[str]] = {}
        #: The keys. They are sorted only once a search by their beginning asks for that.
        self._sorted: list[str] | None = None

    def __getitem__(self, key: str) -> Collection[str]:
        return self._names.get(key, ())

    def file(self, name: str, keys: Collection[str] = ()) -> list[str]:
        """Puts a name under these keys and no others. Returns the keys that this leaves with no name."""
        if not keys and name not in self._keys:
            return []
        old, new, emptied = self._keys.pop(name, frozenset()), frozenset(keys), []
        if new:
            self._keys[name] = new
        for key in new - old:
            if self._sorted is not None and key not in self._names:
                insort(self._sorted, key)
            self._names.setdefault(key, set()).add(name)
        for key in old - new:
            self._names[key].remove(name)
            if not self._names[key]:
                emptied.append(key)
                del self._names[key]
                if self._sorted is not None:
                    del self._sorted[bisect_left(self._sorted, key)]
        return emptied

    def starting_with(self, head: str) -> list[str]:
        """Returns the keys that begin so, in order."""
        if self._sorted is None:
            self._sorted = sorted(self._names)
        return self._sorted[bisect_left(self._sorted, head) : bisect_left(self._sorted, head + "\U0010ffff")]
