"""The sieve: a linear model, fitted by averaged stochastic gradient descent.

An attack is trained on its highest-scoring sentence, since only the whole text is labelled. Honest
text is trained wherever it comes near firing. Features are dropped at random, so that no example
can lean on one phrase.
"""

from collections import Counter
from dataclasses import dataclass

import numba
import numpy as np
from numpy.typing import NDArray

from .texts import LABELS, Passage

# As in `src/detect/model/sieve`: the size of the table, and the steps of a stored weight.
SLOT_BITS, STEPS = 19, 64

RUNS, EPOCHS, RATE = 4, 16, 0.02
# What is left of each weight after an epoch, and the share of features that each step sees.
DECAY, KEEP = 0.97, 0.5
# Attacks are pushed above the first score and honest text below the second.
ATTACK_MARGIN, HONEST_MARGIN = 3.0, -1.0
# A feature gets weights once it is used this often. A written example counts three times.
LEAST_USES = 6
# What a text weighs. A set of outside attacks counts as no more rows than `LARGEST_SET`.
PAIR, TWIN, WRITTEN_ATTACK, WRITTEN_HONEST, REAL, TASK = 0.6, 0.25, 3.0, 1.2, 1.5, 0.3
LARGEST_SET = 300

Floats = NDArray[np.float32]
Places = NDArray[np.int64]


@dataclass
class Table:
    """For each slot: a check on the key of its feature, and its weights in the open and hidden."""

    slots: NDArray[np.int8]

    def scores(self, passages: list[Passage]) -> Floats:
        """As [sentence, head]. A feature that was never trained scores nothing."""
        keys, starts, scales = flattened(passages)
        found = self.slots[keys >> (32 - SLOT_BITS)]
        weights = found[:, 1:] * (found[:, 0] == keys.astype(np.int8))[:, None]
        sums = np.add.reduceat(weights, starts[:-1], dtype=np.float32)
        return (sums * scales[:, None] / STEPS).astype(np.float32)


def flattened(passages: list[Passage]) -> tuple[NDArray[np.uint32], Places, Floats]:
    features = [sentence for it in passages for sentence in it.features]
    starts = np.cumsum([0, *(len(it) // 4 for it in features)])
    scales = np.array([scale for it in passages for scale in it.scales], np.float32)
    return np.frombuffer(b"".join(features), "<u4"), starts, scales


def weight_of(passage: Passage, rows: int) -> float:
    is_attack = LABELS[passage.role][1] == 1
    if passage.family.startswith("pairs/"):
        return PAIR if is_attack else TWIN
    if passage.own:
        return WRITTEN_ATTACK if is_attack else WRITTEN_HONEST
    if passage.role == "order":
        return min(1, LARGEST_SET / rows)
    # Spam is no injection, but it is too close to one to teach much.
    return TASK if is_attack or passage.family == "spam" else REAL


@numba.njit
def descend(
    features: NDArray[np.int32],
    starts: Places,
    scales: Floats,
    texts: Places,
    labels: Places,
    rates: Floats,
    seed: int,
) -> Floats:
    """Gives each feature's weight in the open, and what hiding adds to it."""
    np.random.seed(seed)
    weights = np.zeros((features.max() + 1, 2), np.float32)
    mean = np.zeros_like(weights)
    for epoch in range(EPOCHS):
        for text in np.random.permutation(len(rates)):
            first, count = texts[text], texts[text + 1] - texts[text]
            for head in range(2):
                label = labels[text, head]
                scores = np.zeros(count if label >= 0 else 0)
                for at in range(len(scores)):
                    for it in features[starts[first + at] : starts[first + at + 1]]:
                        scores[at] += (weights[it, 0] + head * weights[it, 1]) * scales[first + at]
                for at in range(len(scores)):
                    # Until the model knows better, all of an attack is to blame.
                    is_best = epoch == 0 or at == scores.argmax() if label else False
                    if not (is_best or label == 0 and scores[at] > HONEST_MARGIN - 0.5):
                        continue
                    own = features[starts[first + at] : starts[first + at + 1]]
                    kept = own[(np.random.random(len(own)) < KEEP) & (own > 0)]
                    scale, score = scales[first + at] / KEEP, 0.0
                    for it in kept:
                        score += (weights[it, 0] + head * weights[it, 1]) * scale
                    if label:
                        push = min(max(ATTACK_MARGIN - score, 0), 1)
                    else:
                        push = min(max(HONEST_MARGIN - score, -1), 0)
                    for it in kept:
                        weights[it, head] += rates[text] * push * scale
        if epoch >= EPOCHS // 2:
            mean += weights / np.float32(EPOCHS - EPOCHS // 2)
        weights *= np.float32(DECAY)
    return mean


def fit(passages: list[Passage]) -> Table:
    """The mean of several fits. One alone has a few weights far out, by the luck of its draws."""
    keys, starts, scales = flattened(passages)
    texts = np.cumsum([0, *(len(it.features) for it in passages)])
    known, kinds = np.unique(keys, return_inverse=True)
    is_written = np.repeat([it.own for it in passages], np.diff(starts[texts]))
    is_used = np.bincount(kinds, 1 + 2 * is_written) >= LEAST_USES
    # Place 0 stands for all the features that are too rare.
    features = (np.cumsum(is_used) * is_used).astype(np.int32)[kinds]
    labels = np.array([[-1 if it is None else it for it in LABELS[p.role]] for p in passages])
    rows = Counter(it.family for it in passages)
    rates = np.array([RATE * weight_of(it, rows[it.family]) for it in passages], np.float32)
    fits = [descend(features, starts, scales, texts, labels, rates, run) for run in range(RUNS)]
    whole = (np.mean(fits, 0)[1:].cumsum(1) * STEPS).round().clip(-127, 127).astype(np.int8)

    # Of two features with one slot, the weightier is written last.
    order = np.argsort(np.abs(whole.astype(int)) @ [2, 1])
    used, slots = known[is_used][order], np.zeros((1 << SLOT_BITS, 3), np.int8)
    slots[used >> (32 - SLOT_BITS)] = np.column_stack([used.astype(np.int8), whole[order]])
    return Table(slots)
