"""Reads as much MEL as the module and the plug-in hold, and checks its commands and flags."""

import re

from . import reference
from .reference import Misuse

#: Procedures in Maya's own scripts, which the reference on commands leaves out, and their argument counts.
PROCEDURES = {
    "AEdependNodeTemplate": 1,
    "addNewShelfTab": 1,
    "deleteShelfTab": 1,
    "findPanelPopupParent": 0,
    "toolPropertySelect": 1,
    "toolPropertySetCommon": 3,
}
#: These belong to the language, and take no flags.
_BUILT_IN = {"getenv": 1, "python": 1, "source": 1}
#: The second argument of this flag may be left out.
_OPTIONAL = {("editorTemplate", "addControl"): 1}
_TOKEN = re.compile(r'//[^\n]*|"(?:\\.|[^"\\])*"|-?[\w.$]+|\S')


def statements(text):
    """Returns the words of each call, including those in backquotes, and none of the control flow."""
    found, words, depth = [], [], 0
    for token in _TOKEN.findall(text):
        if token.startswith("//"):
            continue
        if depth or (token == "(" and words[:1] in (["if"], ["for"], ["global"])):
            depth += (token == "(") - (token == ")")
            words = []
        elif token in (";", "{", "}", "`"):
            found.append(words)
            words = []
        elif token not in "(),":
            words.append(token)
    return [words for words in [*found, words] if words and not any(w in ("=", "else") for w in words)]


def value_of(word):
    if word.startswith('"'):
        return re.sub(r"\\(.)", lambda match: "\n" if match[1] == "n" else match[1], word[1:-1])
    if re.fullmatch(r"-?[\d.]+", word):
        return float(word) if "." in word else int(word)
    return {"true": True, "false": False, "on": True, "off": False}.get(word, word)


def _is_flag(word):
    return bool(re.match(r"-[a-zA-Z]", word))


def parse(words, ours=(), whole=True):
    """Returns a call's command, arguments and flags. Unless it is `whole`, its last values may be missing."""
    command, *rest = words
    if (count := (PROCEDURES | _BUILT_IN).get(command)) is not None or command in ours:
        if whole and count not in (None, len(rest)):
            raise Misuse(f"{command} takes {count} arguments, and not {len(rest)}")
        return command, list(map(value_of, rest)), {}
    reference.entry(command)
    names = [reference.flag(command, word[1:])[0] for word in rest if _is_flag(word)]
    mode, arguments, flags = reference.mode_of(command, names), [], {}
    while rest:
        if not _is_flag(word := rest.pop(0)):
            arguments.append(value_of(word))
            continue
        name, spec = reference.flag(command, word[1:])
        reference.check_mode(command, name, mode)
        count = 0 if mode == "query" and name != "query" else _OPTIONAL.get((command, name), spec["numArgs"])
        values, rest = rest[:count], rest[count:]
        if any(map(_is_flag, values)) or (whole and len(values) < count):
            raise Misuse(f"{command} takes {count} values for {name}")
        flags[name] = tuple(map(value_of, values)) if count > 1 else value_of(values[0]) if values else True
    return command, arguments, flags
