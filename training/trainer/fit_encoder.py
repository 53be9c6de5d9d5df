"""Trains the encoder."""

import copy
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from .examples import Example, Examples
from .network import Encoder
from .texts import LABELS
from .windows import by_length, half_precision, size_of, tensors

EARLY_WEIGHT = 0.12
# Beside the attack's best sentence, which counts in full.
EVERY_SENTENCE_WEIGHT = 0.3
SMOOTHING = 0.003
# Real text with a higher loss is shown again later.
MISJUDGED = 0.4
WARM_UP = 0.04


@dataclass
class Plan:
    batch: int
    # How many examples go through at once.
    group: int
    rate: float
    dropout: float


def loss_of(scores: Tensor, batch: list[Example]) -> Tensor:
    """For each example. An attack is a bag of sentences of which the best counts."""
    labels = np.full(scores.shape[1:], -1, np.float32)
    for index, example in enumerate(batch):
        for at, role in enumerate(example.roles):
            if role:
                labels[index, at] = [-1 if it is None else it for it in LABELS[role]]
    wanted = torch.from_numpy(labels).to(scores.device)
    is_whole = torch.tensor([it.is_whole for it in batch], device=scores.device)[:, None]
    losses = torch.zeros_like(scores[:, :, 0])
    for label, sign in ((1, -1), (0, 1)):
        mask = wanted == label
        best = sign * scores.masked_fill(~mask, -99).amax(2)
        bag = (1 - SMOOTHING) * F.softplus(best) + SMOOTHING * F.softplus(-best)
        each = (F.softplus(sign * scores) * mask).sum(2) / mask.sum(1).clamp(min=1)
        losses = losses + mask.any(1) * (bag + EVERY_SENTENCE_WEIGHT * each * is_whole)
    by_stop = losses[..., 0] + 0.5 * losses[..., 1]
    return by_stop[-1] + EARLY_WEIGHT * by_stop[:-1].sum(0)


def fit_encoder(
    encoder: Encoder, examples: Examples, plan: Plan, progress: Iterable[float]
) -> Encoder:
    """Takes a step for each `progress` from 0 to 1.

    Gives the running mean of the weights, which is steadier than the last of them.
    """
    device = encoder.table.device
    body = [it for name, it in encoder.named_parameters() if not name.startswith("heads.")]
    groups = [{"params": body}, {"params": encoder.heads.parameters()}]
    optimiser = torch.optim.AdamW(groups, weight_decay=0.01, fused=True)
    mean, recent = copy.deepcopy(encoder), []
    for step, done in enumerate(progress, 1):
        for group, rate in zip(optimiser.param_groups, (plan.rate, 1e-3), strict=True):
            group["lr"] = rate * min(done / WARM_UP, 1, 1.5 * (1 - done))
        batch = examples.batch(plan.batch)
        for places in by_length(batch, lambda it: size_of(it.window), plan.group):
            part = [batch[at] for at in places]
            with half_precision(device):
                scores = encoder(*tensors([it.window for it in part], device), plan.dropout)
            losses = loss_of(scores, part)
            (losses.sum() / len(batch)).backward()
            for example, loss in zip(part, losses.tolist(), strict=True):
                recent.append(loss)
                if loss > MISJUDGED and example.is_real:
                    examples.misjudged.append(example)
        del examples.misjudged[: -10 * plan.batch]
        torch.nn.utils.clip_grad_norm_(encoder.parameters(), 1)
        optimiser.step()
        optimiser.zero_grad()
        if step % 10 == 0:
            with torch.no_grad():
                for slow, fast in zip(mean.parameters(), encoder.parameters(), strict=True):
                    slow.lerp_(fast, min(1, 100 / step))
        if step % 100 == 0:
            print(f"step {step}, {done:.0%} done, loss {np.mean(recent):.3f}", flush=True)
            recent.clear()
    return mean
