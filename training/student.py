"""Tuning low-rank adapters and two heads on the pretrained encoder."""

import numpy as np
import torch
from cache import CACHE
from corpora import fine_classes
from curriculum import BATCH, ROUND, Batch, batches, read_sources
from sources import CLASSES
from torch.nn import functional

from emofast.emotion.encoder import base

ROUNDS = 32  # the size of the training. Raise it, and a run goes on from its last steady round.
CHECKPOINTS = CACHE / "student"

_RANK = 32
_RATE = 1.5e-3
_WARM_UP = 0.3  # rounds
_COOLING = 0.5  # the last share of the rounds, over which the rate falls to nothing
_FINE_WEIGHT = 0.6  # of the loss summed over the fine labels, beside that of the seven classes
_RARE_LOGIT = -3.2  # where the fine labels start: each is on about one comment in 25
_RANGE_MEMORY = 100  # batches, over which the extremes of each map's inputs are averaged


class Student(torch.nn.Module):
    """What `emofast.emotion.encoder.graph` runs, with the adapters not yet merged."""

    def __init__(self) -> None:
        super().__init__()
        self.base = {name: torch.tensor(array) for name, array in base.read_weights().items()}
        self.downs, self.ups = torch.nn.ParameterDict(), torch.nn.ParameterDict()
        for layer in range(base.LAYERS):
            for name, (n_in, n_out) in base.MAPS.items():
                self.downs[f"{layer} {name}"] = torch.randn(n_in, _RANK) / (3 * n_in) ** 0.5
                self.ups[f"{layer} {name}"] = torch.zeros(_RANK, n_out)
        self.coarse = torch.nn.Linear(base.WIDTH, len(CLASSES))
        self.fine = torch.nn.Linear(base.WIDTH, len(fine_classes()))
        torch.nn.init.constant_(self.fine.bias, _RARE_LOGIT)
        self.register_buffer("ranges", torch.zeros(base.LAYERS, len(base.MAPS), 2))

    def _map(self, x: torch.Tensor, layer: int, name: str) -> torch.Tensor:
        weight, bias = (self.base[f"{layer}.{name}.{kind}"] for kind in ("weight", "bias"))
        key, extremes = f"{layer} {name}", torch.stack(x.detach().aminmax())
        self.ranges[layer, list(base.MAPS).index(name)].lerp_(extremes, 1 / _RANGE_MEMORY)
        return torch.addmm(bias, x, weight).addmm_(x @ self.downs[key], self.ups[key])

    def _norm(self, x: torch.Tensor, name: str) -> torch.Tensor:
        weight, bias = self.base[f"{name}.weight"], self.base[f"{name}.bias"]
        return functional.layer_norm(x, [base.WIDTH], weight, bias, base.NORM_EPSILON)

    def forward(self, tokens: list[list[int]]) -> torch.Tensor:
        """A vector per text."""
        ids = torch.nn.utils.rnn.pad_sequence([torch.tensor(row) for row in tokens], True)
        (n, length), present = ids.shape, ids > 0
        x = self._norm(self.base["tokens"][ids] + self.base["positions"][:length], "norm")
        x, mean = x.flatten(0, 1), (present / present.sum(1, keepdim=True))[:, None]
        for layer in range(base.LAYERS):
            parts = self._map(x, layer, "attend").view(n, length, 3, base.ATTENTION_HEADS, -1)
            seen = functional.scaled_dot_product_attention(
                *parts.permute(2, 0, 3, 1, 4), attn_mask=present[:, None, None]
            )
            seen = seen.transpose(1, 2).reshape(x.shape)
            if layer == base.LAYERS - 1:
                x, seen = ((mean @ part.view(n, length, -1))[:, 0] for part in (x, seen))
            x = self._norm(x + self._map(seen, layer, "mix"), f"{layer}.mix_norm")
            wide = functional.gelu(self._map(x, layer, "widen"))
            x = self._norm(x + self._map(wide, layer, "narrow"), f"{layer}.narrow_norm")
        return x

    def losses(self, batch: Batch) -> torch.Tensor:
        vectors = self(batch.tokens)
        targets, fine_targets, log_priors = map(torch.from_numpy, batch[1:])
        coarse = functional.cross_entropy(self.coarse(vectors) + log_priors, targets)
        known = ~fine_targets.isnan()
        fine = functional.binary_cross_entropy_with_logits(
            self.fine(vectors)[known], fine_targets[known], reduction="sum"
        )
        return torch.stack([coarse, _FINE_WEIGHT * fine / len(vectors)])


def _pace(done: float) -> float:
    """The share of the full rate after so many rounds."""
    return min(done / _WARM_UP, 1, (1 - done / ROUNDS) / _COOLING)


def train() -> Student:
    """From the last checkpoint that a run of this size would have passed through."""
    torch.manual_seed(0)
    student = Student()
    optimiser = torch.optim.AdamW(student.parameters(), betas=(0.9, 0.99), fused=True)
    CHECKPOINTS.mkdir(parents=True, exist_ok=True)
    paths = {
        done: CHECKPOINTS / (f"{done}.pt" if _pace(done) == 1 else f"{done} of {ROUNDS}.pt")
        for done in range(1, ROUNDS + 1)
    }
    first = max((done for done, path in paths.items() if path.exists()), default=0)
    if first:
        weights, moments = torch.load(paths[first])
        student.load_state_dict(weights)
        optimiser.load_state_dict(moments)
    sources = read_sources() if first < ROUNDS else {}
    for number in range(first, ROUNDS):
        history = []
        for step, batch in enumerate(batches(sources, number), 1):
            optimiser.param_groups[0]["lr"] = _RATE * _pace(number + step * BATCH / ROUND)
            losses = student.losses(batch)
            losses.sum().backward()
            torch.nn.utils.clip_grad_norm_(student.parameters(), 1.0)
            optimiser.step()
            optimiser.zero_grad()
            history.append(losses.tolist())
        unfinished = CHECKPOINTS / "unfinished"
        torch.save((student.state_dict(), optimiser.state_dict()), unfinished)
        unfinished.replace(paths[number + 1])
        print(f"round {number + 1} of {ROUNDS}: losses {np.mean(history, 0).round(3)}", flush=True)
    # The mean over the cooling rounds does better on other kinds of text than the last alone.
    late = [torch.load(path)[0] for done, path in paths.items() if _pace(done) < 1]
    student.load_state_dict({name: sum(w[name] for w in late) / len(late) for name in late[0]})
    return student
