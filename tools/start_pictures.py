"""Makes the pictures of "Your first five minutes": `.venv/bin/python tools/start_pictures.py`.

It follows the examples of the pages for Python and the command line, and keeps the pictures that they write.
It also lays out the icons of Maya's shelf. tools/blender_screenshots.py makes Blender's pictures.
"""

import os
import re
import shlex
import tempfile
import textwrap
from pathlib import Path

from PIL import Image

from jostle._cli import main

ROOT = Path(__file__).resolve().parents[1]
DOCS, MAYA = ROOT / "docs", ROOT / "hosts/maya/module"
LARGEST = 600, 450
COLUMNS, CELL_WIDTH, CELL_HEIGHT, ICON = 8, 104, 84, 32


def follow(page: str) -> None:
    text = (DOCS / f"{page}.md").read_text("utf-8")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        exec("".join(map(textwrap.dedent, re.findall(r"```python\n(.*?) *```", text, re.S))), {})
        for command in re.findall(r"^ *(?:\$ )?jostle (.*)", text, re.M):
            if main(shlex.split(command)):
                raise SystemExit(f"jostle {command} failed")
        for path in Path().glob("*.png"):
            with Image.open(path) as picture:
                picture.thumbnail(LARGEST)
                picture.save(DOCS / f"{page}-{path.stem}.jpg", quality=85)
        os.chdir(ROOT)


def shelf() -> str:
    """The menu's source is read as text, since importing it needs Maya."""
    menu = (MAYA / "scripts/jostle_maya/menu.py").read_text("utf-8")
    buttons = re.findall(r'^    "\w+": \("([^"]+)", "(\w+)",', menu, re.M)
    size = f'width="{COLUMNS * CELL_WIDTH}" height="{-(-len(buttons) // COLUMNS) * CELL_HEIGHT + 8}"'
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="12">',
        f'<rect {size} fill="#444"/>',
    ]
    for k, (label, icon) in enumerate(buttons):
        x, y = (k % COLUMNS + 0.5) * CELL_WIDTH, k // COLUMNS * CELL_HEIGHT + 12
        drawing = (MAYA / f"icons/jostle{icon}.svg").read_text("utf-8").strip()
        parts.append(f'<g transform="translate({x - ICON / 2:g} {y})">{drawing}</g>')
        for row, words in enumerate(textwrap.wrap(label.rstrip("."), 14), 1):
            place = f'x="{x:g}" y="{y + ICON + 15 * row}"'
            parts.append(f'<text {place} fill="#eee" text-anchor="middle">{words}</text>')
    return "\n".join([*parts, "</svg>\n"])


if __name__ == "__main__":
    follow("start-python")
    follow("start-command-line")
    (DOCS / "start-maya-shelf.svg").write_text(shelf(), "utf-8", newline="\n")
