"""The manual's examples run and print what they say, and its links lead somewhere.

The examples for Blender and Maya run in those hosts' tests. docs/testing.md gives the conventions.
"""

import re
import shlex
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

from jostle import _engine
from jostle._cli import demo, main
from tests.support import manual
from tests.support.manual import PAGES, ROOT
from tests.support.manual_files import write_files

EXAMPLES = manual.examples_for("python")
#: These build, install or test Jostle, which other parts of the tests do.
BUILDING = re.compile(
    r"(\w+=\S+ )*(\./run|tools/\w+\.sh|cmake|pip|\S*python3? (-m (pip|venv|pytest)|(tools|tests)/\S+))( |$)"
)
SOURCE_FOLDERS = "benchmarks", "cmake", "examples", "hosts", "include", "python", "src", "tests", "tools"


@pytest.fixture(scope="module")
def sample_files(tmp_path_factory):
    write_files(folder := tmp_path_factory.mktemp("manual"))
    return folder


class Reader:
    """Follows the examples of one page in the current folder. Each language has a method."""

    def __init__(self, capfd):
        self._capfd, self._names = capfd, {}

    def follow(self, example):
        assert hasattr(self, example.language), f"{example}: nothing runs {example.language}"
        getattr(self, example.language)(example)

    def python(self, example):
        if not example.file_name:
            return manual.run_python(example, self._names)
        done = subprocess.run(
            [sys.executable, self._save(example)], stdout=subprocess.PIPE, text=True, check=True
        )
        assert done.stdout.splitlines() == list(example.promised.values()), example

    def sh(self, example):
        for line in example.text.replace("\\\n", " ").splitlines():
            self._command(example, line)

    def console(self, example):
        for line, promised in re.findall(
            r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", example.text.replace("\\\n", " "), re.M
        ):
            out = self._command(example, line).replace("\\", "/")
            assert out.split() == promised.split(), f"{example} prints:\n{out}"  # A page may wrap a line.

    def toml(self, example):
        self._command(example, f"jostle school --settings {self._save(example)} --poses 31 -o tried.usdc")

    def usda(self, example):
        self._command(example, f"jostle check {self._save(example)}")

    def cpp(self, example):
        """It is quoted from a file that the engine's build compiles."""
        assert example.file_name, f"{example}: a first comment must name the file that this is quoted from"
        quoted, source = example.text.partition("\n")[2], (ROOT / example.file_name).read_text("utf-8")
        assert " ".join(quoted.split()) in " ".join(source.split()), example

    cmake = cpp

    def _save(self, example):
        assert example.file_name, f"{example}: a first comment must name its file"
        Path(example.file_name).write_text(example.text, "utf-8")
        return example.file_name

    def _command(self, example, line):
        """Returns what it printed."""
        if not (words := shlex.split(line.removeprefix("python -m "), comments=True)):
            return ""
        if BUILDING.match(line):
            check_building(example, words)
            return ""
        assert words[0] == "jostle", f"{example}: {words[0]} cannot be run, so mark the example as not run"
        self._capfd.readouterr()
        try:
            status = main(words[1:])
        except SystemExit as leaving:  # after --help or --version
            status = leaving.code
        out, error = self._capfd.readouterr()
        promised = re.search(r"#.*exit status (\d)", line)
        assert status == (int(promised[1]) if promised else 0), f"{example}: {line}\n{out}{error}"
        return out


def check_building(example, words):
    for word in words:
        assert not word.startswith(("tools/", "tests/")) or (ROOT / word).exists(), example
    if "./run" in words:
        command, *rest = words[words.index("./run") + 1 :]
        assert f"\n  {command})" in (ROOT / "run").read_text("utf-8"), example
        parts = "".join(path.read_text("utf-8") for path in (ROOT / "tools").glob("*parts.sh"))
        assert command != "test" or all(f"plan_{part}()" in parts for part in rest), example


@pytest.mark.parametrize("page", EXAMPLES)
def test_the_examples_of_a_page_run(page, sample_files, tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(shutil.copytree(sample_files, tmp_path / "page"))
    # Pictures are drawn tiny, and the demo writes only its room. test_command_line.py runs all of it.
    render = _engine.render_preview
    monkeypatch.setattr(_engine, "render_preview", lambda *given: render(*given[:4], 32, 18, *given[6:]))
    for part in ("_dressing", "_strewing", "_schooling"):
        monkeypatch.setattr(demo, part, lambda *_: None)
    reader = Reader(capfd)
    for example in EXAMPLES[page]:
        reader.follow(example)


@pytest.mark.parametrize(
    ("fence", "complaint"),
    [
        ("python\nprint(1 + 1)  # 3", r"wrong.md:2 prints \['2'\]"),
        ("sh\njostle check nowhere.usd", "nowhere.usd"),
        ("sh\n./run test everything", "wrong.md"),
        ("console\n$ jostle --version\njostle 0", "wrong.md"),
        ("cpp\n// examples/cpp/slide.cpp\nscene.fly();", "wrong.md"),
        ("ruby\nputs 1", "nothing runs ruby"),
    ],
)
def test_a_wrong_example_fails(fence, complaint, tmp_path, capfd):
    (page := tmp_path / "wrong.md").write_text(f"```{fence}\n```\n")
    (example,) = manual.examples(page)
    with pytest.raises(AssertionError, match=complaint):
        Reader(capfd).follow(example)


def test_no_command_hides_in_plain_text():
    fences = [
        (page.name, *fence[1:]) for page in PAGES for fence in manual.FENCE.findall(page.read_text("utf-8"))
    ]
    plain = [(name, text) for name, language, text in fences if language in ("", "text")]
    assert [name for name, text in plain if re.match(r"(\$ )?jostle |import ", text)] == []


def prose(page):
    return manual.FENCE.sub("", page.read_text("utf-8"))


def anchors(page):
    """Returns the names that GitHub gives to the headings of a page."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    names = Counter(re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings)
    return {f"{name}-{k}" if k else name for name, count in names.items() for k in range(count)}


def links(page):
    """Yields the file and the anchor of each link and picture that stays within the project."""
    for link in map("".join, re.findall(r'\]\(([^)\s]+)\)|(?:src|href)="([^"]+)"', prose(page))):
        if "://" not in link:
            file, _, anchor = link.partition("#")
            yield (page.parent / (file or page.name)).resolve(), anchor


def test_every_link_and_picture_resolves():
    known = {page.resolve(): anchors(page) for page in PAGES}
    broken = [
        f"{page.name}: {file.name}#{anchor}"
        for page in PAGES
        for file, anchor in links(page)
        if not file.exists() or (anchor and anchor not in known.get(file, ()))
    ]
    assert not broken, "\n".join(broken)


def test_every_page_and_picture_is_reached_from_the_readme():
    reached, waiting = set(), [PAGES[0].resolve()]
    while waiting:
        if (file := waiting.pop()) not in reached:
            reached.add(file)
            waiting += [linked for linked, _ in links(file)] if file.suffix == ".md" and file.exists() else []
    files = [file for file in (ROOT / "docs").rglob("*.*") if not file.name.startswith(".")]
    assert [file.name for file in files if file.resolve() not in reached] == []


def test_every_source_file_that_a_page_names_exists():
    paths = "".join(f"/{path.as_posix()}\n" for top in SOURCE_FOLDERS for path in (ROOT / top).rglob("*.*"))
    named = [
        (page.name, name)
        for page in PAGES
        for name in re.findall(r"`([\w/]+/\w+\.(?:cpp|h|py|sh))`", prose(page))
    ]
    assert [(page, name) for page, name in named if f"/{name}\n" not in paths] == []
