"""The phone scorer's network and its training. It is an ensemble, whose members are trained side by side."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from recipes.pronunciation.scorer import Example
from recipes.pronunciation.training import MASKS, StateProjection, batches, exported, fit
from speakscore.asr.acoustic.phone_model import CLASSES

_MEMBERS, _WIDTH, _BLOCKS = 6, 48, 2
_EPOCHS, _BATCH = 10, 24
_DROPOUT, _STATE_DROPOUT = 0.3, 0.4
_WEIGHTS = (1.0, 0.5, 1.0)  # of the losses on spans, words and phones
_FAULT_NATS = 2.5  # most words and phones are right
_SPAN_MEAN, _SPAN_SD, _WORD_SD, _PHONE_SD = 7.5, 1.5, 1.8, 1.8


class _Linear(nn.Module):
    """A linear layer for each member."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.randn(_MEMBERS, inputs, outputs) / (3 * inputs) ** 0.5)
        self.bias = nn.Parameter(torch.zeros(_MEMBERS, 1, outputs))

    def forward(self, *parts: Tensor) -> Tensor:
        return torch.cat(parts, 2) @ self.weight + self.bias


def _pooled(mask: Tensor, rows: Tensor) -> Tensor:
    return mask.T @ rows / (mask.sum(0)[:, None] + 1e-6)


class _Block(nn.Module):
    """Mixes into each segment its two neighbours, its word and its span."""

    def __init__(self) -> None:
        super().__init__()
        self.near, self.word, self.span = (
            _Linear(3 * _WIDTH, _WIDTH),
            _Linear(_WIDTH, _WIDTH),
            _Linear(_WIDTH, _WIDTH),
        )

    def forward(self, rows: Tensor, words: Tensor, spans: Tensor) -> Tensor:
        hidden = functional.gelu(functional.layer_norm(rows, [_WIDTH]))
        joined = (spans[1:] * spans[:-1]).sum(1, keepdim=True)
        before, after = (
            functional.pad(hidden[:, :-1] * joined, (0, 0, 1, 0)),
            functional.pad(hidden[:, 1:] * joined, (0, 0, 0, 1)),
        )
        around = words @ self.word(_pooled(words, hidden)) + spans @ self.span(_pooled(spans, hidden))
        return rows + self.near(hidden, before, after) + around


class _Network(nn.Module):
    """Scores spans that are laid end to end. `words` and `spans` say which segments lie in each."""

    def __init__(self, sample: dict[str, Tensor], trait_count: int) -> None:
        super().__init__()
        width, summary_width = _MEMBERS * _WIDTH, 3 * _WIDTH + 4
        self.states = StateProjection(sample["states"], width, _STATE_DROPOUT)
        self.decoder_states = StateProjection(sample["decoder_states"], width, _STATE_DROPOUT)
        self.phones = nn.Embedding.from_pretrained(0.3 * torch.randn(len(CLASSES), width), freeze=False)
        self.cues, self.dropout = nn.Linear(sample["cues"].shape[1], width), nn.Dropout(_DROPOUT)
        self.blocks = nn.ModuleList(_Block() for _ in range(_BLOCKS))
        self.phone, self.word = _Linear(_WIDTH, 1), _Linear(2 * _WIDTH, 1)
        self.span_hidden, self.span = (
            _Linear(summary_width, _WIDTH),
            _Linear(summary_width + _WIDTH, trait_count),
        )

    def by_member(
        self,
        states: Tensor,
        decoder_states: Tensor,
        phones: Tensor,
        cues: Tensor,
        words: Tensor,
        spans: Tensor,
    ) -> list[Tensor]:
        rows = self.dropout(self.states(states) + words @ self.decoder_states(decoder_states))
        rows = (rows + self.phones(phones) + self.cues(cues)).reshape(-1, _MEMBERS, _WIDTH).transpose(0, 1)
        for block in self.blocks:
            rows = block(rows, words, spans)
        hidden, in_words = functional.gelu(rows), spans * words.sum(1, keepdim=True)
        word_faults = torch.sigmoid(self.word(_pooled(words, rows), _pooled(words, hidden)) - _FAULT_NATS)
        phone_faults = torch.sigmoid(self.phone(hidden) - _FAULT_NATS)
        # Raters mark a sentence down most for its first fault, so its square root is an input too.
        faults = torch.cat(
            [_pooled((words.T @ spans).clamp(max=1), word_faults), _pooled(in_words, phone_faults)], 2
        )
        means = _pooled(spans, rows), _pooled(spans, hidden), _pooled(in_words, hidden)
        summary = *map(self.dropout, means), 5 * faults, 3 * (faults + 1e-3).sqrt()
        span_ratings = _SPAN_MEAN + _SPAN_SD * self.span(
            *summary, functional.gelu(self.span_hidden(*summary))
        )
        return [span_ratings, 10 * (1 - word_faults[..., 0]), 10 * (1 - phone_faults[..., 0])]

    def forward(self, *inputs: Tensor) -> list[Tensor]:
        return [ratings.mean(0) for ratings in self.by_member(*inputs)]


def _joined(arrays: Sequence[np.ndarray]) -> Tensor:
    return torch.from_numpy(np.concatenate(arrays))


def _inputs(batch: Sequence[Example], names: Sequence[str] = ()) -> dict[str, Tensor]:
    def joined(name: str) -> Tensor:
        arrays = [one.inputs[name] for one in batch]
        return torch.block_diag(*map(torch.from_numpy, arrays)) if name in MASKS else _joined(arrays)

    return {name: joined(name) for name in names or batch[0].inputs}


def _loss(network: _Network, batch: Sequence[Example]) -> Tensor:
    ratings = (
        _joined([one.ratings.span[None] for one in batch]),
        _joined([np.append(one.ratings.words, np.nan) for one in batch]),
        _joined([one.ratings.phones for one in batch]),
    )
    predictions = network.by_member(*_inputs(batch).values())
    errors = (
        ((predicted - rated.nan_to_num().float()) * rated.isfinite()).square().mean() / deviation**2
        for predicted, rated, deviation in zip(
            predictions, ratings, (_SPAN_SD, _WORD_SD, _PHONE_SD), strict=True
        )
    )
    return sum(weight * error for weight, error in zip(_WEIGHTS, errors, strict=True))


def train(spans: Sequence[Sequence[Example]]) -> bytes:
    """Train the network, and return it as an ONNX model. Each time, one of a span's alignments is drawn."""
    torch.manual_seed(0)
    rng = np.random.default_rng(0)
    sample = _inputs([one for both in spans[::19] for one in both], ("states", "decoder_states", "cues"))
    network = _Network(sample, len(spans[0][0].ratings.span))

    def loss(batch: np.ndarray) -> Tensor:
        return _loss(network, [spans[n][rng.integers(len(spans[n]))] for n in batch])

    steps = batches(len(spans), _BATCH, _EPOCHS)
    fit(network, loss, steps, rate=4e-3, weight_decay=0.3, projection_share=0.05)
    return exported(network, _inputs(spans[0]), ["span_ratings", "word_ratings", "phone_ratings"])
