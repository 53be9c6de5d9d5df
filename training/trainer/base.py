"""The pretrained model, cut down: a lower-case vocabulary, and embeddings in four bits."""

import json
import math
import re
from collections import Counter, defaultdict
from pathlib import Path

import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from tokenizers import Tokenizer, models, pre_tokenizers
from torch import Tensor

from .texts import Passage

MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
# The first pieces open a window, close it, and stand for characters that no piece has.
SPECIAL = ("<s>", "</s>", "<unk>")
OPEN, CLOSE, UNKNOWN = range(3)
POSITIONS = 192
# The sixteen values that stand for a normal distribution with the least error (Max 1960).
POSITIVE = [0.1284, 0.3881, 0.6568, 0.9424, 1.2562, 1.6181, 2.0690, 2.7326]
LEVELS = torch.tensor([-level for level in reversed(POSITIVE)] + POSITIVE)

Vocabulary = list[tuple[str, float]]


def tokenizer(vocabulary: Vocabulary) -> Tokenizer:
    # Text that spells a special piece is only text. No word holds a space, so none matches these.
    unreachable = [(f" {piece}", 0.0) for piece in SPECIAL]
    made = Tokenizer(models.Unigram(unreachable + vocabulary[len(SPECIAL) :], UNKNOWN, False))
    made.pre_tokenizer = pre_tokenizers.Metaspace()
    return made


def in_lower_case(original: Vocabulary) -> tuple[Vocabulary, list[int]]:
    """Each piece once, with the row of its likeliest spelling. Small letters count four times."""
    spellings: dict[str, list[tuple[float, float, int]]] = defaultdict(list)
    for row, (piece, score) in enumerate(original):
        if score < 0 and not re.search(r"\d.*\d|\s", piece):
            lower = piece.lower().replace("\u0307", "")
            spellings[lower].append((score + math.log(4) * (lower == piece), score, row))
    spellings.pop("", None)
    rows = {piece: row for row, (piece, _) in enumerate(original)}
    vocabulary = [(piece, 0.0) for piece in SPECIAL]
    for piece, each in spellings.items():
        vocabulary.append((piece, round(math.log(sum(math.exp(it[1]) for it in each)), 2)))
    return vocabulary, [rows[it] for it in SPECIAL] + [max(it)[2] for it in spellings.values()]


def most_useful(vocabulary: Vocabulary, passages: list[Passage]) -> list[int]:
    """The pieces in order of their share in pretraining plus their share in our families."""
    families: dict[str, list[str]] = defaultdict(list)
    for passage in passages:
        families[passage.family].extend(passage.sentences)
    cutter, shares = tokenizer(vocabulary), [math.exp(score) for _, score in vocabulary]
    for sentences in families.values():
        sample = sentences[:: 1 + len(sentences) // 8000]
        counts = Counter(piece for it in cutter.encode_batch_fast(sample) for piece in it.ids)
        total = max(counts.total(), 20_000) * len(families)
        for piece, count in counts.items():
            shares[piece] += count / total
    # A rare character has no other spelling, as a rare word has.
    worth = [it * (5 if len(vocabulary[at][0]) == 1 else 1) for at, it in enumerate(shares)]
    rest = sorted(range(len(SPECIAL), len(worth)), key=lambda at: -worth[at])
    return [*range(len(SPECIAL)), *rest]


def prepare(passages: list[Passage], size: int) -> tuple[Vocabulary, dict[str, Tensor]]:
    described = json.loads(Path(hf_hub_download(MODEL, "tokenizer.json")).read_text())
    vocabulary, rows = in_lower_case(described["model"]["vocab"])
    chosen = most_useful(vocabulary, passages)[:size]

    weights = load_file(hf_hub_download(MODEL, "model.safetensors"))
    table = weights["embeddings.word_embeddings.weight"][[rows[at] for at in chosen]]
    mean = table.mean(0)
    scale = (table - mean).square().mean(1, keepdim=True).sqrt()
    codes = torch.bucketize((table - mean) / scale, (LEVELS[1:] + LEVELS[:-1]) / 2).byte()
    positions = weights["embeddings.position_embeddings.weight"][:POSITIONS]
    base = {
        "codes": codes[:, 0::2] | codes[:, 1::2] << 4,
        "scales": scale[:, 0],
        "positions": positions + mean + weights["embeddings.token_type_embeddings.weight"][0],
    }
    for name, weight in weights.items():
        if name.startswith(("encoder.", "embeddings.LayerNorm")):
            base[name] = weight
    return [vocabulary[at] for at in chosen], base


def embeddings(base: dict[str, Tensor]) -> Tensor:
    codes = torch.stack([base["codes"] & 15, base["codes"] >> 4], -1).flatten(1)
    return LEVELS[codes.long()] * base["scales"][:, None]
