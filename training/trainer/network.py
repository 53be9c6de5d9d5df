"""The transformer. `encoder/` in the repository runs the same arithmetic in Rust."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from .base import embeddings

WIDTH, HEADS, INNER = 384, 12, 1536
# After these layers a first answer is given, so that plainly honest text can leave early.
EXITS = (1, 2, 4)


class Layer(nn.Module):
    def __init__(self, base: dict[str, Tensor], index: int) -> None:
        super().__init__()
        self.ask = nn.Linear(WIDTH, 3 * WIDTH)
        self.mix = nn.Linear(WIDTH, WIDTH)
        self.mixed = nn.LayerNorm(WIDTH, 1e-12)
        self.up = nn.Linear(WIDTH, INNER)
        self.down = nn.Linear(INNER, WIDTH)
        self.done = nn.LayerNorm(WIDTH, 1e-12)
        origins = {
            "ask": [f"attention.self.{it}" for it in ("query", "key", "value")],
            "mix": ["attention.output.dense"],
            "mixed": ["attention.output.LayerNorm"],
            "up": ["intermediate.dense"],
            "down": ["output.dense"],
            "done": ["output.LayerNorm"],
        }
        self.load_state_dict(
            {
                f"{ours}.{kind}": torch.cat(
                    [base[f"encoder.layer.{index}.{it}.{kind}"] for it in theirs]
                )
                for ours, theirs in origins.items()
                for kind in ("weight", "bias")
            }
        )

    def forward(self, x: Tensor, mask: Tensor, dropout: float) -> Tensor:
        query, key, value = self.ask(x).unflatten(-1, (3, HEADS, -1)).permute(2, 0, 3, 1, 4)
        seen = F.scaled_dot_product_attention(query, key, value, mask).transpose(1, 2).flatten(2)
        x = self.mixed(x + F.dropout(self.mix(seen), dropout))
        return self.done(x + F.dropout(self.down(F.gelu(self.up(x))), dropout))


class Encoder(nn.Module):
    """Scores each sentence of a window, in the open and when hidden, as the mean of its pieces."""

    table: Tensor

    def __init__(self, base: dict[str, Tensor], depth: int) -> None:
        super().__init__()
        # Frozen, so that the languages stay aligned.
        self.register_buffer("table", embeddings(base), persistent=False)
        self.positions = nn.Parameter(base["positions"].clone())
        self.first = nn.LayerNorm(WIDTH, 1e-12)
        self.first.load_state_dict(
            {kind: base[f"embeddings.LayerNorm.{kind}"] for kind in ("weight", "bias")}
        )
        self.layers = nn.ModuleList(Layer(base, index) for index in range(depth))
        self.stops = [it for it in EXITS if it < depth] + [depth]
        self.heads = nn.ModuleList(nn.Linear(WIDTH, 2) for _ in self.stops)

    def forward(self, pieces: Tensor, shares: Tensor, dropout: float = 0) -> Tensor:
        """`pieces` is padded with -1, and `shares` [window, sentence, piece] takes the means.

        Gives [stop, window, sentence, head].
        """
        x = self.table[pieces]
        x = F.dropout(self.first(x + self.positions[: pieces.shape[1]]), dropout)
        mask = (pieces >= 0)[:, None, None]
        scores: list[Tensor] = []
        for depth, layer in enumerate(self.layers, 1):
            x = layer(x, mask, dropout)
            if depth in self.stops:
                with torch.autocast(x.device.type, enabled=False):
                    scores.append(self.heads[len(scores)](shares @ x.float()))
        return torch.stack(scores)
