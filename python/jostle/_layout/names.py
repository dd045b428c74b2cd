"""Finds what a user means by a path, a name or a glob."""

from __future__ import annotations

import difflib
import fnmatch
import re
import unicodedata
from collections.abc import Callable, Collection, Iterable
from functools import cache

from .layout import Layout, outermost


def component(name: str) -> str:
    """A file's own name for something, without the marks that give a path its structure."""
    return unicodedata.normalize("NFC", name).translate(str.maketrans("/[]", "_()"))


def _matcher(pattern: str) -> Callable[[str], bool]:
    """A relative pattern matches the end of a path. `*` stays within one part, and `[3]` is an instance."""
    anchored, parts = pattern.startswith("/"), pattern.strip("/").split("/")
    literal = (re.sub(r"\[(?=(\d+|\*)\])", "[[]", part) for part in parts)
    tests = [re.compile(fnmatch.translate(part)).match for part in literal][::-1]

    def matches(name: str) -> bool:
        if not tests[0](name.rpartition("/")[2]):
            return False
        own = name.lstrip("/").split("/")
        fits = len(own) == len(tests) if anchored else len(own) >= len(tests)
        return fits and all(test(part) for test, part in zip(tests, reversed(own), strict=False))

    return matches


def _suggestion(pattern: str, paths: Iterable[str]) -> str:
    depth = pattern.strip("/").count("/") + 1
    endings = {
        "/".join(path.lstrip("/").split("/")[-depth:]).casefold(): path
        for path in reversed([path for path in paths if "[" in pattern or "[" not in path][:20_000])
    }
    wanted = pattern.strip("/").casefold()[:200]

    def is_alike(ending: str) -> bool:
        """A shared parent alone would make any two short names seem close."""
        return bool(difflib.get_close_matches(wanted.rpartition("/")[2], [ending.rpartition("/")[2]], 1, 0.5))

    close = list(filter(is_alike, difflib.get_close_matches(wanted, endings, 5, 0.5)))
    return f"; did you mean {endings[close[0]]}?" if close else ""


def _unknown(paths: Iterable[str], given: str, noun: str) -> str:
    return f"no {noun} is called {given}{_suggestion(given, paths)}"


class AmbiguousNameError(ValueError):
    """A name that is no glob means several things."""


def _called(paths: Iterable[str], name: str) -> Iterable[str]:
    """Those that have this very name, whatever it would mean as a glob."""
    ending = "/" + name.strip("/")
    if name.startswith("/"):
        return (path for path in paths if path in (ending, ending[1:]))
    return (path for path in paths if path.endswith(ending) or path == ending[1:])


def is_glob(given: str) -> bool:
    return bool(re.search(r"[*?\[]", given))


def _by_parts(given: str) -> str:
    return "/".join(map(component, given.split("/")))


def spellings(given: str) -> list[str]:
    forms = (unicodedata.normalize(form, given) for form in ("NFC", "NFD"))
    return list(dict.fromkeys((given, *forms, _by_parts(given), component(given))))


def matching(paths: Collection[str], given: str) -> list[str]:
    """The outermost matches, if there are any.

    What is given is a glob only if nothing has it for a name. A name must mean just one thing.
    """
    return _matching(lambda _: paths, given)


def _matching(paths: Callable[[str], Collection[str]], given: str) -> list[str]:
    """`paths` gives those that a spelling could mean."""
    named = (outermost(_called(paths(one), one)) for one in spellings(given))
    if not (matches := next(filter(None, named), [])):
        # Brackets that some name has are taken as they stand, before they are taken for a set of letters.
        globs = dict.fromkeys((_by_parts(given), *spellings(given)) if is_glob(given) else ())
        return next(filter(None, (outermost(filter(_matcher(one), paths(one))) for one in globs)), [])
    if len(matches) > 1:
        listed = ", ".join(matches[:4]) + (", ..." if len(matches) > 4 else "")
        raise AmbiguousNameError(
            f"{given} could be any of {listed}; give more of its path, or a pattern with * for all"
        )
    return matches


def choose(paths: Collection[str], given: str, noun: str) -> list[str]:
    """As `matching`, but there must be a match."""
    if not (matches := matching(paths, given)):
        raise ValueError(_unknown(paths, given, noun))
    return matches


def meaning(layout: Layout, pattern: str) -> list[str] | None:
    """Returns the full names that a pattern means, or None if nothing in the layout is called so."""
    if pattern and next(layout.beneath(pattern), None) is not None:
        return [pattern]
    aliases, matches = matching(layout.aliases, pattern), _matching(cache(layout.paths), pattern)
    if aliases and not matches:
        return [name for alias in aliases for name in layout.aliases[alias] if layout.rows(name)]
    return matches or None


def find(layout: Layout, patterns: Iterable[str]) -> list[str]:
    """Full names that hold shapes, none beneath another."""
    found: list[str] = []
    for pattern in patterns:
        if (names := meaning(layout, pattern)) is None:
            matches = _matcher(pattern)
            faults = (line for line in layout.skipped if matches(line.partition(": ")[0]))
            raise ValueError(next(faults, None) or _unknown(layout.paths("*"), pattern, "visible shape"))
        found += names
    return outermost(found)
