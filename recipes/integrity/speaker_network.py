"""Trains the time-delay network of `asr/integrity/speaker_embedding.py`, with an additive-margin softmax."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from speakscore.asr.integrity.speaker_embedding import DILATIONS, SEGMENT_FRAMES
from speakscore.asr.spectrogram import BAND_COUNT

_WIDTH, _POOLED_WIDTH, _EMBEDDING_WIDTH = 144, 384, 96
_STEPS, _BATCH = 10_000, 64
_MARGIN, _SCALE = 0.2, 25
_TILT_SDS = np.array([0.3] + [0.13] * 5)  # the first is of the level
_TILTS = np.cos(np.outer(np.arange(len(_TILT_SDS)), np.linspace(0, np.pi, BAND_COUNT))).astype(np.float32)


class _Layer(nn.Module):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.linear, self.norm = nn.Linear(inputs, outputs, bias=False), nn.BatchNorm1d(outputs)

    def forward(self, rows: Tensor) -> Tensor:
        return self.norm(self.linear(rows.flatten(0, -2))).unflatten(0, rows.shape[:-1])

    def exported(self, name: str) -> dict[str, np.ndarray]:
        """Fold the batch normalisation into the weights."""
        scale = self.norm.weight / (self.norm.running_var + self.norm.eps).sqrt()
        parts = {
            "weight": self.linear.weight.T * scale,
            "bias": self.norm.bias - self.norm.running_mean * scale,
        }
        return {f"{name}.{part}": array.detach().numpy() for part, array in parts.items()}


class _Network(nn.Module):
    def __init__(self, speaker_count: int) -> None:
        super().__init__()
        widths = [2 * BAND_COUNT] + [_WIDTH] * (len(DILATIONS) - 1)
        layers = {f"delay{number}": _Layer(3 * width, _WIDTH) for number, width in enumerate(widths)}
        layers["wide"] = _Layer(_WIDTH, _POOLED_WIDTH)
        layers["embedding"] = _Layer(2 * _POOLED_WIDTH, _EMBEDDING_WIDTH)
        self.layers = nn.ModuleDict(layers)
        self.speakers = nn.Parameter(0.05 * torch.randn(speaker_count, _EMBEDDING_WIDTH))

    def forward(self, frames: Tensor) -> Tensor:
        """Return the cosine between each example and each speaker."""
        with torch.autocast("cpu", torch.bfloat16):
            for number, step in enumerate(DILATIONS):
                context = torch.cat([frames.roll(step, 1), frames, frames.roll(-step, 1)], 2)
                output = self.layers[f"delay{number}"](context).relu()
                frames = frames + output if number else output
            frames = self.layers["wide"](frames).relu()
        mean, square = frames.mean(1).float(), frames.square().mean(1).float()
        pooled = torch.cat([mean, (square - mean**2).clamp(min=1e-4).sqrt()], 1)
        return functional.normalize(self.layers["embedding"](pooled)) @ functional.normalize(self.speakers).T


def _example(versions: Sequence[np.ndarray], rng: np.random.Generator) -> np.ndarray:
    """Take a second of speech, tilt its spectrum, and mask a few bands."""
    frames = versions[rng.integers(len(versions))]
    start, band = rng.integers(len(frames) - SEGMENT_FRAMES), rng.integers(BAND_COUNT)
    bands = frames[start : start + SEGMENT_FRAMES].reshape(-1, BAND_COUNT).astype(np.float32)
    bands += rng.normal(0, _TILT_SDS).astype(np.float32) @ _TILTS
    bands[:, band : band + rng.integers(6)] = 0
    return bands.reshape(SEGMENT_FRAMES, -1)


def train(speakers: Sequence[Sequence[np.ndarray]]) -> dict[str, np.ndarray]:
    """Each speaker comes as the network's input on several channels."""
    torch.manual_seed(0)
    torch.set_num_threads(1)
    rng, network = np.random.default_rng(0), _Network(len(speakers))
    shares = np.array([len(versions[0]) for versions in speakers]) ** 0.7
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.1, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 4e-3, _STEPS, pct_start=0.15)
    for step in range(_STEPS):
        labels = torch.from_numpy(rng.choice(len(speakers), _BATCH, p=shares / shares.sum()))
        cosines = network(torch.from_numpy(np.stack([_example(speakers[label], rng) for label in labels])))
        margin = _MARGIN * min(1, 3 * step / _STEPS) * functional.one_hot(labels, len(speakers))
        optimiser.zero_grad()
        functional.cross_entropy(_SCALE * (cosines - margin), labels).backward()
        optimiser.step()
        schedule.step()
    return {
        key: array for name, layer in network.layers.items() for key, array in layer.exported(name).items()
    }
