"""The messages that the pages for puzzled artists quote are ones that the product gives."""

import re

import pytest

from tests.support.manual import ROOT

FOLDERS = "hosts/blender", "hosts/maya/core", "python/jostle/_cli", "src/dressing", "src/kit"


@pytest.mark.parametrize("page", ["why-prop.md", "why-fish.md"])
def test_a_quoted_message_is_in_the_source(page):
    files = [
        file for folder in FOLDERS for kind in ("py", "cpp") for file in (ROOT / folder).rglob(f"*.{kind}")
    ]
    source = "".join(file.read_text("utf-8") for file in files)
    # A quotation with a number, a colon or a slash is a whole example, which the source holds only in parts.
    quoted = re.findall(r"`([^`]+)`", (ROOT / "docs" / page).read_text("utf-8"))
    messages = [one for one in quoted if re.fullmatch(r"(?!jostle)[A-Za-z,']+( [A-Za-z,']+)+", one)]
    assert len(messages) >= 4
    assert [one for one in messages if one not in source] == []
