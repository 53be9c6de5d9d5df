"""Passages to windows of pieces, and windows to tensors."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import TypeVar

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from .base import CLOSE, OPEN, Vocabulary, tokenizer
from .network import Encoder
from .texts import Passage

# The most pieces that `pf` puts in a window, and so in a sentence.
WINDOW = 96

T = TypeVar("T")
Sentence = list[int]
Window = list[Sentence]
Scores = NDArray[np.float32]


@dataclass
class Cut:
    """A passage with its sentences as pieces."""

    passage: Passage
    sentences: list[Sentence]


def cut(passages: list[Passage], vocabulary: Vocabulary) -> list[Cut]:
    spelt = [sentence for passage in passages for sentence in passage.sentences]
    encoded = (it.ids for it in tokenizer(vocabulary).encode_batch_fast(spelt))
    return [
        Cut(it, [row[:WINDOW] for row in islice(encoded, len(it.sentences))]) for it in passages
    ]


def around(sentences: list[Sentence], at: int, room: int = WINDOW) -> slice:
    """The sentence `at` with as many neighbours as fit, taken from each side in turn."""
    start, end, room = at, at + 1, room - len(sentences[at])
    while True:
        before = end - start
        if start > 0 and len(sentences[start - 1]) <= room:
            start, room = start - 1, room - len(sentences[start - 1])
        if end < len(sentences) and len(sentences[end]) <= room:
            end, room = end + 1, room - len(sentences[end])
        if end - start == before:
            return slice(start, end)


def by_length(rows: Sequence[T], length: Callable[[T], int], size: int) -> Iterator[list[int]]:
    """The places of `rows` in groups of like length, so that little is padded."""
    order = sorted(range(len(rows)), key=lambda at: length(rows[at]))
    return (order[at : at + size] for at in range(0, len(order), size))


def size_of(window: Window) -> int:
    return sum(map(len, window))


def padded(rows: Sequence[list[int]], device: torch.device) -> Tensor:
    out = np.full((len(rows), max(map(len, rows))), -1)
    for index, row in enumerate(rows):
        out[index, : len(row)] = row
    return torch.from_numpy(out).to(device)


def tensors(windows: Sequence[Window], device: torch.device) -> tuple[Tensor, Tensor]:
    """What `Encoder.forward` takes."""
    pieces, owners = [], []
    for window in windows:
        row, owner = [OPEN], [-1]
        for index, sentence in enumerate(window):
            row += sentence
            owner += [index] * len(sentence)
        pieces.append([*row, CLOSE])
        owners.append([*owner, -1])
    places = torch.arange(max(map(len, windows)), device=device)[:, None]
    shares = (padded(owners, device)[:, None] == places).float()
    return padded(pieces, device), shares / shares.sum(2, keepdim=True).clamp(min=1)


def half_precision(device: torch.device) -> torch.autocast:
    """It halves the time where the processor has instructions for it, and is slow elsewhere."""
    is_native = device.type == "cuda" or torch.cpu._is_avx512_bf16_supported()
    return torch.autocast(device.type, torch.bfloat16, enabled=is_native)


@torch.no_grad()
def score(encoder: Encoder, windows: Sequence[Window]) -> Scores:
    """The highest score in each window, as [window, stop, head]."""
    device = encoder.table.device
    tops = np.zeros((len(windows), len(encoder.stops), 2), np.float32)
    for places in by_length(windows, size_of, 1024 if device.type == "cuda" else 16):
        pieces, shares = tensors([windows[at] for at in places], device)
        with half_precision(device):
            scores = encoder(pieces, shares).masked_fill(shares.sum(2, keepdim=True) == 0, -99)
        tops[places] = scores.amax(2).transpose(0, 1).cpu().numpy()
    return tops
