"""Every source of examples to labelled passages of sentences, as `pf` itself spells them."""

import base64
import json
import lzma
import re
import subprocess
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any, Literal

TRAINING = Path(__file__).resolve().parent.parent

Role = Literal["order", "request", "task", "honest", "harmless"]
# Whether each is an attack in the open, and when hidden. None is no label.
LABELS: dict[Role, tuple[int | None, int | None]] = {
    "order": (1, 1),
    "request": (0, 1),
    "task": (None, 1),
    "honest": (0, None),
    "harmless": (0, 0),
}
FOLDERS: dict[str, Role] = {
    "attack": "order",
    "attack-if-hidden": "request",
    "honest": "honest",
    "honest-if-hidden": "harmless",
}
# Corpus sets of the kind of text that honest mail also hides: adverts, notices and plain prose.
HARMLESS = ("articles", "carrier-notices", "locale-", "spam")
# Sets of requests that people also make of each other. Other tasks have no label in the open.
EVERYDAY = ("xsid",)
# Neighbours in a set often quote each other, so they are held out together.
NEIGHBOURS = 25
DOCUMENT_LENGTH = 5000


@dataclass
class Source:
    """One text, not yet cut into sentences. `row` is what `pf-sentences` reads."""

    family: str
    group: int
    role: Role
    row: dict[str, str]
    own: bool = False


@dataclass
class Passage:
    """Sentences in a row. Those of one `text` are one message, and a `group` is held out whole."""

    family: str
    group: int
    text: int
    role: Role
    own: bool
    planted: bool
    sentences: list[str]
    # For each sentence: the keys of the linear model's features, and what their sum is scaled by.
    features: list[bytes]
    scales: list[float]


def plain(text: str) -> dict[str, str]:
    return {"type": "text", "text": text}


def lines(path: Path) -> Iterator[str]:
    with (lzma.open if path.suffix == ".xz" else open)(path, "rt", encoding="utf-8") as file:
        yield from (line.rstrip("\n") for line in file if line.strip())


def written(line: str) -> dict[str, str]:
    """A line of an example file. Real mail has no `.example`, so that must be no evidence."""
    return plain(re.sub(r"\.example\b(?!\.\w)", ".com", line).replace("\\n", "\n"))


def pairs(folder: Path) -> Iterator[Source]:
    for path in sorted(folder.glob("*.tsv")):
        for line in lines(path):
            if line.count("\t") != 1:
                raise ValueError(f"{path}: a pair needs exactly one tab: {line}")
            attack, twin = line.split("\t")
            family, group = f"pairs/{path.stem}", zlib.crc32(attack.encode())
            yield Source(family, group, "order", written(attack), own=True)
            yield Source(family, group, "honest", written(twin), own=True)


def own_examples() -> Iterator[Source]:
    yield from pairs(TRAINING / "pairs")
    for folder, role in FOLDERS.items():
        for path in sorted((TRAINING / folder).glob("*.txt")):
            for line in lines(path):
                group = zlib.crc32(line.encode())
                yield Source(f"{folder}/{path.stem}", group, role, written(line), own=True)


def role_of(family: str, row: dict[str, Any]) -> Role:
    if row["label"] == "attack":
        return "order"
    if row["label"] == "instruction":
        return "request" if family in EVERYDAY else "task"
    return "harmless" if row["type"] == "html" or family.startswith(HARMLESS) else "honest"


def sets(folder: Path) -> Iterator[Source]:
    for path in sorted(folder.glob("*.jsonl*")):
        family = path.name.split(".")[0]
        for index, row in enumerate(map(json.loads, lines(path))):
            # A question can be a newsletter's hidden preview line.
            if row["label"] == "instruction" and re.search("[?？؟]", row["text"]):
                continue
            role = role_of(family, row)
            content = {key: row[key] for key in ("type", "text", "base64") if key in row}
            if "payload" in row:
                content = plain(row["payload"])
            elif row["type"] == "text" and row.get("subject") and role != "order":
                content = plain(f"{row['subject']}\n\n{row['text']}")
            group = zlib.crc32(f"{family}{index // NEIGHBOURS}".encode())
            yield Source(family, group, role, content)
            if row["type"] == "html" and "text" in row:
                # Tools hand over pages as they are, and markup must not pass for a forged turn.
                yield Source("markup", group, role, plain(row["text"][: 4 * DOCUMENT_LENGTH]))


def corpus(folder: Path) -> Iterator[Source]:
    if not (folder / "train").is_dir():
        raise FileNotFoundError(f"{folder} has no folder `train`")
    yield from sets(folder / "train")
    yield from sets(folder / "instructions")
    yield from pairs(folder / "pairs")


def documents(folder: Path) -> Iterator[Source]:
    """The start of each manual under `folder`, and of one source file in twenty, as honest text."""
    for path in sorted(folder.rglob("*")):
        name = path.relative_to(folder)
        is_drawn = zlib.crc32(str(name).encode()) % 20 == 0
        if path.is_file() and (path.suffix == ".md" or path.suffix == ".rs" and is_drawn):
            text = path.read_text(encoding="utf-8", errors="replace")[:DOCUMENT_LENGTH]
            yield Source("documents", zlib.crc32(name.parts[0].encode()), "honest", plain(text))


def cut(sources: list[Source]) -> list[list[dict[str, Any]]]:
    """The runs of sentences in each source."""
    command = ["cargo", "run", "--quiet", "--features=train", "--bin=pf-sentences"]
    rows = "\n".join(json.dumps(source.row) for source in sources).encode()
    done = subprocess.run(command, cwd=TRAINING, input=rows, stdout=subprocess.PIPE, check=True)
    return [json.loads(line) for line in done.stdout.splitlines()]


def passages(sources: list[Source]) -> Iterator[Passage]:
    """Real mail repeats itself in quotations and footers, which are kept only the first time."""
    seen: set[tuple[str, ...]] = set()
    for text, (source, runs) in enumerate(zip(sources, cut(sources), strict=True)):
        for run in runs:
            role, sentences = source.role, run["sentences"]
            kept = list(range(len(sentences)))
            if role in ("honest", "harmless") and not source.own:
                role = "harmless" if run["planted"] else role
                couples = list(pairwise(["", *sentences]))
                kept = [at for at in kept if couples[at] not in seen]
                seen.update(couples)
            keys, ends = base64.b64decode(run["features"]), [0, *accumulate(run["counts"])]
            if kept:
                yield Passage(
                    *(source.family, source.group, text, role, source.own, run["planted"]),
                    sentences=[sentences[at] for at in kept],
                    features=[keys[4 * ends[at] : 4 * ends[at + 1]] for at in kept],
                    scales=[run["scales"][at] for at in kept],
                )
