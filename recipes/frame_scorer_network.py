"""The frame scorer's network and its training. This is the only module that needs PyTorch."""

import io
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from recipes.alignments import Example
from speakscore.asr.acoustic.frame_scorer import CUES, SpanInputs
from speakscore.asr.acoustic.phone_model import CLASSES

_WIDTH = 64
_DILATIONS = (1, 3, 8)  # rows to either side, in each block
_EPOCHS, _BATCH = 4, 24
_SPAN_MEAN, _SPAN_SD, _WORD_MEAN, _WORD_SD = 7.5, 1.5, 9.3, 1.8


def _pooled(weights: Tensor, rows: Tensor) -> Tensor:
    return weights @ rows / (weights.sum(1, keepdim=True) + 1e-6)


class _Network(nn.Module):
    """Scores concatenated spans. `spans` and `words` are masks over the frames, with a row for each."""

    def __init__(self, sample: Tensor, trait_count: int) -> None:
        super().__init__()
        self.centre, self.spread = sample.mean(0), sample.std(0)
        self.states, self.cues = nn.Linear(sample.shape[1], _WIDTH), nn.Linear(len(CUES), _WIDTH)
        self.phones = nn.Embedding.from_pretrained(0.3 * torch.randn(len(CLASSES), _WIDTH), freeze=False)
        self.norms = nn.ModuleList(nn.LayerNorm(_WIDTH) for _ in _DILATIONS)
        self.blocks = nn.ModuleList(nn.Linear(3 * _WIDTH, _WIDTH) for _ in _DILATIONS)
        self.attention, self.span = nn.Linear(_WIDTH, 1), nn.Linear(3 * _WIDTH, trait_count)
        self.word = nn.Sequential(nn.Linear(2 * _WIDTH, _WIDTH), nn.GELU(), nn.Linear(_WIDTH, 1))

    def forward(
        self, states: Tensor, phones: Tensor, cues: Tensor, words: Tensor, spans: Tensor
    ) -> tuple[Tensor, Tensor]:
        weight = self.states.weight * functional.dropout(1 / self.spread, 0.3, self.training)
        rows = functional.linear(states, weight, self.states.bias - weight @ self.centre)
        rows = rows + self.phones(phones) + self.cues(cues)
        span_ids = spans.argmax(0)[:, None] + 1
        for norm, block, dilation in zip(self.norms, self.blocks, _DILATIONS, strict=True):
            hidden = functional.dropout(functional.gelu(norm(rows)), 0.15, self.training)
            padded, padded_ids = (
                functional.pad(tensor, (0, 0, dilation, dilation)) for tensor in (hidden, span_ids)
            )
            sides = [
                padded[side] * (padded_ids[side] == span_ids)
                for side in (slice(-2 * dilation), slice(2 * dilation, None))
            ]
            rows = rows + block(torch.cat([hidden, *sides], 1))
        mean, attention = _pooled(spans, rows), torch.exp(3 * torch.tanh(self.attention(rows) / 3)).T
        span = torch.cat([mean, _pooled(spans, functional.gelu(rows)), _pooled(spans * attention, rows)], 1)
        word = torch.cat([_pooled(words, rows), _pooled(words, spans.T @ mean)], 1)
        span = functional.dropout(span, 0.1, self.training)
        return _SPAN_MEAN + _SPAN_SD * self.span(span), _WORD_MEAN + _WORD_SD * self.word(word)[:, 0]


def _joined(arrays: Sequence[np.ndarray]) -> Tensor:
    return torch.cat([torch.from_numpy(array) for array in arrays]).float()


def _inputs(span_inputs: Sequence[SpanInputs]) -> dict[str, Tensor]:
    return {
        "states": _joined([span.states for span in span_inputs]),
        "phones": _joined([span.phones for span in span_inputs]).long(),
        "cues": _joined([span.cues for span in span_inputs]),
        "words": torch.block_diag(*(torch.from_numpy(span.words) for span in span_inputs)),
        "spans": torch.block_diag(*(torch.ones(1, len(span.phones)) for span in span_inputs)),
    }


def _loss(network: _Network, batch: Sequence[Example]) -> Tensor:
    span_inputs, span_ratings, by_span = zip(*batch, strict=True)
    (spans, words), word_ratings = network(**_inputs(span_inputs)), _joined(by_span)
    span_errors = (spans - _joined([ratings[None] for ratings in span_ratings])) / _SPAN_SD
    word_errors = (words - word_ratings)[word_ratings.isfinite()] / _WORD_SD
    return span_errors.square().mean() + 0.5 * word_errors.square().mean()


def _exported(network: _Network, span_input: SpanInputs) -> bytes:
    file, inputs = io.BytesIO(), _inputs([span_input])
    axes = {name: {0: "rows"} for name in inputs} | {"words": {0: "words", 1: "rows"}, "spans": {1: "rows"}}
    torch.onnx.export(
        network.eval(),
        tuple(inputs.values()),
        file,
        input_names=list(inputs),
        output_names=["span_marks", "word_marks"],
        dynamic_axes=axes | {"word_marks": {0: "words"}},
        opset_version=17,
        dynamo=False,
    )
    return file.getvalue()


def train(spans: Sequence[Sequence[Example]]) -> bytes:
    """Train the network, and return it as an ONNX model. Each epoch takes one of each span's alignments."""
    torch.manual_seed(0)
    torch.set_num_threads(1)
    rng, steps = np.random.default_rng(0), len(spans) // _BATCH
    span_inputs, span_ratings, _ = zip(*(examples[0] for examples in spans[::10]), strict=True)
    network = _Network(_joined([span.states[::5] for span in span_inputs]), len(span_ratings[0]))
    groups = [[network.states.weight], [p for p in network.parameters() if p is not network.states.weight]]
    optimiser = torch.optim.AdamW([{"params": group} for group in groups], weight_decay=0.3, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, [5e-4, 2e-3], _EPOCHS * steps, pct_start=0.15)
    for epoch in range(_EPOCHS):
        for batch in np.array_split(rng.permutation(len(spans)), steps):
            optimiser.zero_grad()
            _loss(network, [spans[n][(n + epoch) % len(spans[n])] for n in batch]).backward()
            nn.utils.clip_grad_norm_(network.parameters(), 1)
            optimiser.step()
            schedule.step()
    return _exported(network, span_inputs[0])
