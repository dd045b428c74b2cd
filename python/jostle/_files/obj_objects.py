"""Divides an OBJ's elements into named objects."""

from __future__ import annotations

from collections import Counter, defaultdict

import numpy as np

from .._arguments import Integers
from .._layout.names import component
from .document import UniqueNames
from .obj_text import ObjText


class Objects:
    """Objects are `o` statements, or `g` where only those divide the file.

    By the format's rules, the words of a `g` line are several groups, but many programs write one name with
    spaces there. So the line names the object, and each word is an alias for all that have it.

    Attributes:
        elements: Those of each object, by its full name.
        aliases: As a `Layout` has them.
        keyword: The statement that begins an object.
        unique: Gives names that no object has.
    """

    def __init__(self, obj: ObjText, unnamed: str) -> None:
        ends = [section.start for section in obj.sections[1:]] + [len(obj.counts)]
        used = [(one, end) for one, end in zip(obj.sections, ends, strict=True) if end > one.start]
        objects, groups = {one.object for one, _ in used}, {one.group for one, _ in used}
        by_group = objects == {None} or (len(objects) == 1 and len(groups) > 1)
        runs: dict[tuple[int, str], list[Integers]] = defaultdict(list)
        for one, end in used:
            runs[(0, one.group) if by_group else one.object or (-1, "")].append(np.arange(one.start, end))
        self.keyword, self.unique = "g" if by_group else "o", UniqueNames()
        whole = component((objects.pop() or (0, ""))[1]) if by_group else ""
        # Maya puts its vertices in a group "default", and lists a mesh's parents beside its own name.
        is_nested = by_group and "default" in {one.group for one in obj.sections} - groups
        sizes = Counter(word for group in groups for word in set(group.split()))
        self.elements: dict[str, Integers] = {}
        self.aliases: dict[str, list[str]] = {}
        for (_, line), parts in runs.items():
            words = list(dict.fromkeys(line.split()))
            *above, own = sorted(words, key=lambda word: -sizes[word]) if is_nested and words else [line]
            name = self.unique(own or unnamed, "/".join(filter(None, [whole, *map(component, above)])))
            self.elements[name] = np.concatenate(parts)
            for alias in [line, *words] if by_group and len(words) > 1 else []:
                self.aliases.setdefault(component(alias), []).append(name)
        self._parents = {name[:end] for name in self.elements for end in range(len(name)) if name[end] == "/"}

    def beneath(self, name: str) -> Integers:
        """Returns the elements at and beneath a name."""
        if name not in self._parents:
            return self.elements[name]
        return np.concatenate([one for own, one in self.elements.items() if f"{own}/".startswith(f"{name}/")])
