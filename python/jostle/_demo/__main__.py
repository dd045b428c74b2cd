from __future__ import annotations

import argparse
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from . import placing


def show_placing(folder: Path) -> None:
    room = placing.furnish()
    before = room.picture()
    for line in placing.tidy(room):
        print(line)
    image = Image.fromarray(np.hstack([before, np.full_like(before[:, :6], 255), room.picture()]))
    for x, label in ((0, "Before"), (before.shape[1] + 6, "After four drags")):
        ImageDraw.Draw(image).text((x + 22, 16), label, fill=(50, 55, 65), font=ImageFont.load_default(24))
    image.save(folder / "placing.png", optimize=True)
    print(f"Wrote {folder / 'placing.png'}")


def main() -> None:
    parser = argparse.ArgumentParser(prog="demo", description="Run the demo and write pictures of it.")
    parser.add_argument("-o", "--output", type=Path, default=Path("out"), metavar="FOLDER")
    folder = parser.parse_args().output
    folder.mkdir(parents=True, exist_ok=True)
    show_placing(folder)


if __name__ == "__main__":
    main()
