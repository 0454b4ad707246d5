"""The mora model's network and its training by CTC, in PyTorch."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from speakscore.asr.acoustic.mora_model import DILATIONS, KERNEL, MoraModel
from speakscore.languages.ja.kana import PHONES

Example = tuple[np.ndarray, Sequence[int]]  # states, and the classes of the phones that were said

_WIDTH = 160
_BATCH = 4
_MASKED_FRAMES = 0.05


class _Network(nn.Module):
    def __init__(self, sample: Tensor) -> None:
        super().__init__()
        self.centre, self.spread = sample.mean(0), sample.std(0) + 1e-3
        self.input, self.output = nn.Linear(sample.shape[1], _WIDTH), nn.Linear(_WIDTH, len(PHONES) + 1)
        self.blocks = nn.ModuleList(nn.Linear(KERNEL * _WIDTH, _WIDTH) for _ in DILATIONS)

    def forward(self, states: Tensor) -> Tensor:
        scale = functional.dropout(1 / self.spread, 0.25)
        hidden = self.input((states - self.centre.to(states)) * scale.to(states))
        hidden = hidden * (torch.rand(len(hidden), 1) > _MASKED_FRAMES) / (1 - _MASKED_FRAMES)
        for block, dilation in zip(self.blocks, DILATIONS, strict=True):
            active = functional.relu(hidden) * functional.dropout(torch.ones(_WIDTH), 0.1)
            padded = functional.pad(active, (0, 0, *(KERNEL // 2 * dilation,) * 2))
            hidden = hidden + block(
                torch.cat([padded[n * dilation :][: len(hidden)] for n in range(KERNEL)], 1)
            )
        return self.output(functional.relu(hidden)).float().log_softmax(1)

    @torch.no_grad()
    def exported(self) -> MoraModel:
        weight = (self.input.weight / self.spread).half().float()
        arrays = (
            weight.T,
            self.input.bias - weight @ self.centre,
            torch.stack([block.weight.T.reshape(KERNEL, _WIDTH, _WIDTH) for block in self.blocks]),
            torch.stack([block.bias for block in self.blocks]),
            self.output.weight.T,
            self.output.bias,
        )
        return MoraModel(*(array.half().float().contiguous().numpy() for array in arrays))


def _loss(network: _Network, batch: Sequence[Example]) -> Tensor:
    lengths = [len(states) for states, _ in batch]
    rows = torch.cat([torch.tensor(states) for states, _ in batch])
    with torch.autocast("cpu", torch.bfloat16):  # a few sizes of batch, since each gets its own kernel
        joined = network(functional.pad(rows, (0, 0, 0, -len(rows) % 128)).bfloat16())[: len(rows)]
    return functional.ctc_loss(
        nn.utils.rnn.pad_sequence(list(joined.split(lengths))),
        torch.tensor([phone for _, phones in batch for phone in phones]),
        lengths,
        [len(phones) for _, phones in batch],
        blank=len(PHONES),
        reduction="sum",
        zero_infinity=True,
    )


def train(examples: Sequence[Example], epochs: int) -> MoraModel:
    torch.manual_seed(0)
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    rng, steps = np.random.default_rng(0), len(examples) // _BATCH
    network = _Network(torch.cat([torch.tensor(states[::10]) for states, _ in examples[::3]]).float())
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.3, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 2e-3, total_steps=epochs * steps, pct_start=0.1)
    for _ in range(epochs):
        for batch in np.array_split(rng.permutation(len(examples)), steps):
            optimiser.zero_grad()
            _loss(network, [examples[n] for n in batch]).backward()
            nn.utils.clip_grad_norm_(network.parameters(), 1)
            optimiser.step()
            schedule.step()
    return network.exported()
