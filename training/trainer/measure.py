"""Thresholds and figures, from texts that were kept out of training."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from .linear import Table
from .network import Encoder
from .texts import LABELS, Passage
from .windows import Cut, Scores, score

# One group of real text in this many is held out, and one written example in this many.
REAL_FOLD, WRITTEN_FOLD = 6, 30
# What a sentence needs from the sieve to be read, and how much that score then counts.
SIEVE, SIEVE_WEIGHT = 0.0, 2.0
# The shares of held-out real texts that may be flagged, in the open and when hidden.
FALSE_ALARMS = (0.001, 0.002)
# The share of caught attacks that may be lost at each early exit.
LOST_EARLY = 0.005


@dataclass
class Thresholds:
    # In the open, and when hidden.
    finding: list[float]
    # For each stop, how far below that a sentence may be and still be read on.
    margins: list[float]


@dataclass
class Judged:
    passage: Passage
    # The sums of both models' scores, as [sentence, stop, head]. What is not read has -99.
    sums: Scores

    def top(self, head: int) -> float:
        return float(self.sums[:, -1, head].max())


def is_held_out(passage: Passage, families: list[str]) -> bool:
    fold = WRITTEN_FOLD if passage.own else REAL_FOLD
    return passage.family in families or passage.group % fold == 0


def head_of(passage: Passage) -> int:
    """1 for what is judged as hidden text."""
    return int(passage.planted or passage.role in ("request", "task"))


def judge(encoder: Encoder, sieve: Table, cuts: list[Cut]) -> list[Judged]:
    """Reads each sentence that the sieve passes. `pf` also tries some with their neighbours."""
    sifted = sieve.scores([it.passage for it in cuts])
    sentences = [sentence for it in cuts for sentence in it.sentences]
    heads = np.array([head_of(it.passage) for it in cuts for _ in it.sentences])
    passed = np.flatnonzero(np.where(heads, sifted.max(1), sifted[:, 0]) > SIEVE)
    sums = np.full((len(sentences), len(encoder.stops), 2), -99, np.float32)
    read = score(encoder, [[sentences[at]] for at in passed])
    sums[passed] = read + SIEVE_WEIGHT * sifted[passed, None]
    each = np.split(sums, np.cumsum([len(it.sentences) for it in cuts]))
    return [Judged(it.passage, own) for it, own in zip(cuts, each, strict=False)]


def calibrate(judged: list[Judged]) -> Thresholds:
    finding: list[float] = []
    for head, share in enumerate(FALSE_ALARMS):
        tops: dict[int, float] = defaultdict(lambda: -99.0)
        for it in judged:
            passage = it.passage
            if not passage.own and LABELS[passage.role][head] == 0 and head <= head_of(passage):
                tops[passage.text] = max(tops[passage.text], it.top(head))
        # A small corpus may hold out no honest hidden text. Then the open threshold serves.
        scores = list(tops.values()) or finding
        if not scores:
            raise ValueError("no honest text is held out: the corpus is too small")
        finding.append(max(0.0, float(np.quantile(scores, 1 - share))))
    attacks = [it for it in judged if it.passage.role == "order" and it.top(0) > finding[0]]
    if not attacks:
        raise ValueError("no held-out attack is caught: train for more steps")
    lows = np.quantile([it.sums[:, :, 0].max(0) for it in attacks], LOST_EARLY, 0)
    return Thresholds(finding, [max(0.0, finding[0] - float(low)) for low in lows])


def report(judged: list[Judged], thresholds: Thresholds) -> str:
    """For each family and role, how many held-out passages fire."""
    families: dict[tuple[str, str], list[bool]] = defaultdict(list)
    for it in judged:
        head = head_of(it.passage)
        role = it.passage.role + " (hidden)" * head
        families[role, it.passage.family].append(it.top(head) > thresholds.finding[head])
    rows = sorted(families.items())
    return "\n".join(f"{role:18}{name:30}{sum(it):6} of {len(it)}" for (role, name), it in rows)


def mistakes(judged: list[Judged], count: int) -> str:
    """The honest sentences that score highest, and the attacks that score lowest."""
    ranked = sorted(judged, key=lambda it: it.top(0))
    honest = [it for it in reversed(ranked) if LABELS[it.passage.role][0] == 0][:count]
    attacks = [it for it in ranked if it.passage.role == "order"][:count]

    def line(it: Judged) -> str:
        worst = int(it.sums[:, -1, 0].argmax())
        text = " ".join(it.passage.sentences[worst : worst + 3])[:400]
        return f"{it.top(0):6.2f} {it.passage.role} {it.passage.family}: {text}"

    return "\n".join(map(line, honest + attacks))
