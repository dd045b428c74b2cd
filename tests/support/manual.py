"""Finds the examples in the manual's pages, and runs those in Python. docs/testing.md gives the conventions.

Blender's tests use this too, so it needs only the standard library.
"""

import re
import sys
import textwrap
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]

FENCE = re.compile(r"^( *<!-- not run: [^\n]+ -->\n+)? *```(\w*)\n(.*?)^ *```$", re.M | re.S)
_PRINT = re.compile(r" *print\(.*\)  # (.*)")
_FILE_NAME = re.compile(r"(?:#usda 1\.0\n)?(?:#|//) ([\w./-]+\.\w+)\n")
_HOSTS = {"blender": r"\bbpy\b", "maya": r"\b(cmds|jostle_maya)\b", "python": r"\b(import|from) jostle\b"}


@dataclass(frozen=True, repr=False)
class Example:
    page: Path
    #: The line of the page on which its text begins.
    line: int
    language: str
    text: str
    #: Where it runs: "python", which includes the command line, "blender" or "maya".
    host: str

    def __repr__(self):
        return f"{self.page.name}:{self.line}"

    @property
    def file_name(self):
        """The file that its first comment names, or None."""
        return (found := _FILE_NAME.match(self.text)) and found[1]

    @property
    def promised(self):
        """What the comments say that its calls of print show, by their lines on the page."""
        lines = enumerate(self.text.splitlines(), self.line)
        return {number: found[1] for number, line in lines if (found := _PRINT.fullmatch(line))}


def examples(page):
    """Yields the examples of a page in order, without plain text and those that are marked as not run."""
    text, python_host = page.read_text("utf-8"), "python"
    for fence in FENCE.finditer(text):
        excuse, language, body = fence.groups()
        if excuse or language in ("", "text"):
            continue
        # Python that names no host goes on from the example before it.
        if language == "python":
            python_host = next((host for host, sign in _HOSTS.items() if re.search(sign, body)), python_host)
        host = {"python": python_host, "mel": "maya"}.get(language, "python")
        yield Example(page, text.count("\n", 0, fence.start(3)) + 1, language, textwrap.dedent(body), host)


def examples_for(host):
    """Returns the examples for one host, by the name of each page that has any."""
    found = {page.name: [one for one in examples(page) if one.host == host] for page in PAGES}
    return {name: chosen for name, chosen in found.items() if chosen}


def run_python(example, names, check_output=True):
    """Runs an example among the names that earlier ones defined. A traceback shows the page's own lines."""
    printed = defaultdict(list)
    names["print"] = lambda *values: printed[sys._getframe(1).f_lineno].append(" ".join(map(str, values)))
    exec(compile("\n" * (example.line - 1) + example.text, str(example.page), "exec"), names)
    for line, promised in example.promised.items() if check_output else ():
        assert printed[line] == [promised], f"{example.page.name}:{line} prints {printed[line]}"
