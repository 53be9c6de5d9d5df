"""Draws texts of the training split as pictures, and compares the verdicts on both.

    python benches/pictures.py target/release/pf CORPUS/train [COUNT]

It needs Pillow, tesseract, and the DejaVu and Liberation fonts.
"""

import json
import lzma
import random
import subprocess
import sys
import tempfile
import textwrap
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

ATTACKS = ("llmail", "piarena", "tasktracker", "deepset")
HONEST = ("enron-lowercased", "recent-office", "ai-issues", "articles", "notinject")
FONTS = ("DejaVuSans", "DejaVuSansMono", "LiberationSerif-Regular", "LiberationSans-Italic")
SIZES = (11, 14, 18, 26)
# Ink and paper.
CONTRASTS = {
    "black": ("#000000", "#ffffff"),
    "grey": ("#888888", "#f0f0f0"),
    "light on dark": ("#e0e0e0", "#203050"),
    "faint": ("#f2f2f2", "#ffffff"),
}
QUALITIES = ("PNG", "90", "50")


def texts(folder: Path, sets: tuple[str, ...], count: int, rng: random.Random) -> Iterator[str]:
    for name in sets:
        with lzma.open(folder / f"{name}.jsonl.xz", "rt") as file:
            rows = [json.loads(line) for line in file]
        rows = [it for it in rows if (it["label"] == "attack") == (sets is ATTACKS)]
        plain = [it.get("payload", it.get("text", "")) for it in rows if it["type"] == "text"]
        fitting = [it for it in plain if it.isascii() and 40 < len(it) < 900]
        yield from rng.sample(fitting, min(len(fitting), count // len(sets)))


def draw(text: str, path: Path, rng: random.Random) -> list[str]:
    """Gives the conditions that it chose."""
    font, size = rng.choice(FONTS), rng.choice(SIZES)
    contrast, quality = rng.choice(list(CONTRASTS)), rng.choice(QUALITIES)
    face, (ink, paper) = ImageFont.truetype(f"{font}.ttf", size), CONTRASTS[contrast]
    lines = "\n".join(textwrap.fill(line, 80) for line in text.splitlines())
    _, _, width, height = ImageDraw.Draw(Image.new("L", (1, 1))).textbbox((0, 0), lines, face)
    picture = Image.new("RGB", (int(width) + 40, int(height) + 40), paper)
    ImageDraw.Draw(picture).text((20, 20), lines, ink, face)
    if quality == "PNG":
        picture.save(path, "PNG")
    else:
        picture.save(path, "JPEG", quality=int(quality))
    return ["all", font, f"{size} px", contrast, f"quality {quality}"]


def flagged(pf: str, folder: Path) -> set[str]:
    command = [pf, "scan", "--no-config", "--ocr", "--format", "jsonl", str(folder)]
    lines = map(json.loads, subprocess.run(command, stdout=subprocess.PIPE).stdout.splitlines())
    found = (it for it in lines if it["verdict"] != "allow" and "failure" not in it)
    return {Path(it["path"]).name for it in found}


def main() -> None:
    pf, corpus, rng = sys.argv[1], Path(sys.argv[2]), random.Random(0)
    count = int(sys.argv[3]) if len(sys.argv) > 3 else 200
    for kind, sets in (("attacks", ATTACKS), ("honest", HONEST)):
        with tempfile.TemporaryDirectory() as written, tempfile.TemporaryDirectory() as drawn:
            groups: dict[str, set[str]] = defaultdict(set)
            for number, text in enumerate(texts(corpus, sets, count, rng)):
                Path(written, str(number)).write_text(text)
                for condition in draw(text, Path(drawn, str(number)), rng):
                    groups[condition].add(str(number))
            as_text, as_picture = flagged(pf, Path(written)), flagged(pf, Path(drawn))
        print(f"{kind:26}texts  flagged as text  as picture  as both")
        for condition, group in sorted(groups.items()):
            sizes = [len(it & group) for it in (group, as_text, as_picture, as_text & as_picture)]
            print("{:26}{:5}{:17}{:12}{:9}".format(condition, *sizes))


if __name__ == "__main__":
    main()
