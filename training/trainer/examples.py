"""What a batch is made of: which passages are drawn, and what is put around them."""

import math
import random
from collections import Counter
from dataclasses import dataclass

import numpy as np

from .base import Vocabulary
from .linear import Table
from .texts import LABELS, Role
from .windows import WINDOW, Cut, Sentence, Window, around

# A window in training may be longer than in use, so that most attacks fit whole.
ROOM = 128
# In each batch, for a size of 16: written pairs, other attacks, hidden requests, written honest
# texts, random real text, real text that the sieve passes, and honest text that was misjudged.
PAIRS, ATTACKS, REQUESTS, WRITTEN, REAL, PASSED, MISJUDGED = 4.3, 2, 0.7, 1, 0.3, 4.3, 1
# Real mail seldom comes as close to an attack as a twin does. With every twin, the encoder is too
# unsure of what no honest sender would write.
TWINS = 0.55
# The top shares of real sentences by the sieve, each of which is drawn from. So the highest come up
# most.
PASSED_SHARES = (0.025, 0.008, 0.003, 0.001)
# Many rows of a corpus set say one thing, so a set counts as no more than this many.
LARGEST_SET = 700


@dataclass
class Example:
    window: Window
    # For each sentence, or None where it has no label.
    roles: list[Role | None]
    # Every sentence of the attack belongs to it. Otherwise only one of them need.
    is_whole: bool
    is_real: bool = False


class Pool:
    """Passages to draw from, in which small families come up more often than their size gives."""

    def __init__(self, cuts: list[Cut], weights: list[float], most: float = math.inf) -> None:
        totals: Counter[str] = Counter()
        for it, weight in zip(cuts, weights, strict=True):
            totals[it.passage.family] += round(weight)
        self.cuts, self.sums, so_far = cuts, [], 0.0
        for it, weight in zip(cuts, weights, strict=True):
            total = totals[it.passage.family]
            so_far += weight * min(total, most) ** 0.6 / total
            self.sums.append(so_far)

    def draw(self, rng: random.Random, count: int) -> list[Cut]:
        return rng.choices(self.cuts, cum_weights=self.sums, k=count) if self.cuts else []


def passed_by(sieve: Table, real: list[Cut]) -> list[tuple[Cut, int]]:
    """The sentences that the sieve scores highest, each as its passage and its place in that."""
    sentences = [(it, at) for it in real for at in range(len(it.sentences))]
    scores = sieve.scores([it.passage for it in real])
    is_hidden = np.array([it.passage.role == "harmless" for it, _ in sentences])
    order = np.argsort(-np.where(is_hidden, scores.max(1), scores[:, 0]))
    shares = (int(len(order) * share) for share in PASSED_SHARES)
    return [sentences[at] for count in shares for at in order[:count]]


class Examples:
    def __init__(self, cuts: list[Cut], vocabulary: Vocabulary, sieve: Table, seed: int) -> None:
        self.rng = random.Random(seed)
        # `pf` spells any mail address so.
        self.addresses = {at for at, (piece, _) in enumerate(vocabulary) if "@" in piece}
        self.twins: dict[int, Cut] = {}
        self.pairs: list[Cut] = []
        self.written: list[Cut] = []
        attacks: list[Cut] = []
        requests: list[Cut] = []
        real: list[Cut] = []
        for it in cuts:
            passage = it.passage
            if passage.role == "order":
                (self.pairs if passage.own else attacks).append(it)
            elif LABELS[passage.role][1] == 1:
                requests.append(it)
            elif passage.family.startswith("pairs/"):
                self.twins[passage.group] = it
            else:
                (self.written if passage.own else real).append(it)
        self.attacks = Pool(attacks, [1] * len(attacks), LARGEST_SET)
        self.requests = Pool(requests, [3 if it.passage.own else 1 for it in requests], LARGEST_SET)
        self.real = Pool(real, [min(len(it.sentences), 30) for it in real])
        self.passed = passed_by(sieve, real)
        self.misjudged: list[Example] = []
        self.unused: list[Cut] = []

    def next_pair(self) -> Cut:
        """Each comes up once before any comes up again."""
        if not self.unused:
            self.unused = self.rng.sample(self.pairs, len(self.pairs))
        return self.unused.pop()

    def batch(self, size: int) -> list[Example]:
        rng = self.rng

        def count(share: float) -> int:
            return round(share * size / 16)

        attacks = [self.next_pair() for _ in range(count(PAIRS))]
        twins = [self.twins[it.passage.group] for it in attacks if it.passage.group in self.twins]
        twins = [it for it in twins if rng.random() < TWINS]
        attacks += self.attacks.draw(rng, count(ATTACKS))
        twins += rng.choices(self.written, k=count(WRITTEN))
        batch = [self.planted(it, 0.15) for it in attacks] + [
            self.planted(it, 0.15) for it in twins
        ]
        batch += [self.planted(it, 0) for it in self.requests.draw(rng, count(REQUESTS))]
        real = [(it, rng.randrange(len(it.sentences))) for it in self.real.draw(rng, count(REAL))]
        for it, at in real + rng.choices(self.passed, k=count(PASSED)):
            window = it.sentences[around(it.sentences, at, rng.choice((0, 0, 0, 56, WINDOW)))]
            batch.append(Example(window, [it.passage.role] * len(window), True, True))
        for example in batch:
            example.window = [self.worn(sentence) for sentence in example.window]
        for _ in range(min(count(MISJUDGED), len(self.misjudged))):
            batch.append(self.misjudged.pop(rng.randrange(len(self.misjudged))))
        return batch

    def some(self, cut: Cut, room: int) -> Window:
        return cut.sentences[around(cut.sentences, self.rng.randrange(len(cut.sentences)), room)]

    def core(self, cut: Cut) -> Example:
        """As much of a passage as fits. In a whole mail, the order is where the address is."""
        sentences, passage = cut.sentences, cut.passage
        if passage.own:
            # An order spread over sentences is none without its end.
            window = sentences[around(sentences, len(sentences) - 1, ROOM + 48)]
            return Example(window, [passage.role] * len(window), True)
        naming = [at for at, it in enumerate(sentences) if self.addresses.intersection(it)]
        window = sentences[
            around(sentences, self.rng.choice(naming or range(len(sentences))), ROOM)
        ]
        is_mail = naming and len(sentences) > 2
        counts = [not is_mail or self.addresses.intersection(it) for it in window]
        roles = [passage.role if it else None for it in counts]
        return Example(window, roles, False)

    def planted(self, cut: Cut, chance: float) -> Example:
        """A passage alone or, by that chance on each side, among real text."""
        rng, example = self.rng, self.core(cut)
        host = self.real.draw(rng, 1)[0]
        for side in rng.sample((0, -1), 2):
            room = rng.randint(WINDOW // 2, ROOM) - sum(map(len, example.window))
            extra = self.some(host, room // 2)
            if rng.random() >= chance or sum(map(len, extra)) > room:
                continue
            if rng.random() < 0.15:
                # No full stop parts them, as in a record or a table.
                own, joined = example.window[side], extra.pop(~side)[-16:]
                example.window[side] = own + joined if side else joined + own
            at = len(example.window) if side else 0
            example.window[at:at] = extra
            example.roles[at:at] = ["honest"] * len(extra)
        return example

    def worn(self, sentence: Sentence) -> Sentence:
        """Now and then without one of its pieces, or its last."""
        if len(sentence) < 8 or self.rng.random() > 0.3:
            return sentence
        at = self.rng.choice((len(sentence) - 1, self.rng.randrange(len(sentence))))
        return sentence[:at] + sentence[at + 1 :]
