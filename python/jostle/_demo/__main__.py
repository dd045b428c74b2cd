from __future__ import annotations

import argparse
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from . import placing, schooling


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


def show_schooling(folder: Path) -> None:
    shot, seconds, rate = schooling.Shot(), 5, 20
    print("Filming a school of fish...", flush=True)
    frames = list(shot.film(seconds, rate))
    palette = Image.fromarray(np.vstack(frames[::10])).quantize(96, Image.Quantize.MAXCOVERAGE, kmeans=2)
    first, *rest = (
        Image.fromarray(frame).quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames
    )
    first.save(folder / "schooling.gif", save_all=True, append_images=rest, duration=1000 // rate, loop=0)
    leaps = int((~shot.school.splashes(shot.START, shot.START + seconds).entering).sum())
    print(f"{len(shot.school.at(0).ids)} fish followed a locator round a rock, and leapt {leaps} times.")
    print(f"Wrote {folder / 'schooling.gif'}")


def main() -> None:
    parser = argparse.ArgumentParser(prog="demo", description="Run the demo and write pictures of it.")
    parser.add_argument("-o", "--output", type=Path, default=Path("out"), metavar="FOLDER")
    folder = parser.parse_args().output
    folder.mkdir(parents=True, exist_ok=True)
    show_placing(folder)
    show_schooling(folder)


if __name__ == "__main__":
    main()
