"""The phone classifier's network and its training."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from recipes.pronunciation.classifier import LABELS, Example
from recipes.pronunciation.confusions import COMMONEST
from recipes.pronunciation.readings import WRONG
from recipes.pronunciation.training import StateProjection, batches, exported, fit
from speakscore.asr.acoustic.phone_classifier import INPUTS
from speakscore.asr.acoustic.phone_model import CLASSES
from speakscore.asr.acoustic.segments import LAYERS
from speakscore.languages.en import PHONES, VOWELS

_WIDTH, _STRESS_WIDTH = 192, 32
_EPOCHS, _BATCH, _STRESS_BATCH = 2, 512, 48
_MAX_SYLLABLES = 6
# Errors are equally common in training. In use, the commonest and dropped consonants get this much more.
_PRIOR_NATS = 3.0
_ONE_HOT = torch.eye(len(CLASSES))


class _Expert(nn.Module):
    """Says which phone was said. It sees none of the text around it, which would give a changed text away."""

    def __init__(self, states: Tensor, other_count: int, width: int) -> None:
        super().__init__()
        self.states, self.others = StateProjection(states, width, 0.2), nn.Linear(other_count, width)
        self.phones = nn.Embedding.from_pretrained(0.3 * torch.randn(len(CLASSES), width), freeze=False)
        self.hidden = nn.Sequential(nn.GELU(), nn.Dropout(0.1), nn.Linear(width, width), nn.GELU())
        self.said, self.right = nn.Linear(width, len(CLASSES)), nn.Linear(width, 1)

    def forward(self, states: Tensor, others: Tensor, phones: Tensor) -> Tensor:
        hidden = self.hidden(self.states(states) + self.others(others) + self.phones(phones))
        return (self.said(hidden) + _ONE_HOT[phones] * (3 * self.right(hidden) + 4)).log_softmax(1)


class _Network(nn.Module):
    """A product of two experts. Upper layers hear the likely word, so one sees the lowest layer only."""

    def __init__(self, states: Tensor, posteriors: Tensor, cues: Tensor) -> None:
        super().__init__()
        self.layer_width = states.shape[1] // len(LAYERS)
        self.full = _Expert(states, posteriors.shape[1] + cues.shape[1], _WIDTH)
        self.acoustic = _Expert(states[:, : self.layer_width], cues.shape[1], _WIDTH)
        self.stress_states = StateProjection(states, _STRESS_WIDTH, 0.2)
        self.stress_cues, self.stress = nn.Linear(cues.shape[1], _STRESS_WIDTH), nn.Linear(_STRESS_WIDTH, 1)
        favoured = np.column_stack([COMMONEST, [phone not in VOWELS for phone in PHONES]])
        self.prior = _PRIOR_NATS * torch.from_numpy(np.pad(favoured, ((0, 1), (0, 0)))).float()

    def by_expert(self, states: Tensor, posteriors: Tensor, phones: Tensor, cues: Tensor) -> Tensor:
        full = self.full(states, torch.cat([posteriors, cues], 1), phones)
        return torch.stack([full, self.acoustic(states[:, : self.layer_width], cues, phones)])

    def stress_logits(self, states: Tensor, cues: Tensor) -> Tensor:
        return self.stress(functional.gelu(self.stress_states(states) + self.stress_cues(cues)))[:, 0]

    def forward(
        self, states: Tensor, posteriors: Tensor, phones: Tensor, cues: Tensor
    ) -> tuple[Tensor, Tensor]:
        said = self.by_expert(states, posteriors, phones, cues).mean(0) + self.prior[phones]
        return said.log_softmax(1), self.stress_logits(states, cues)


def _stressed_words(examples: Sequence[Example]) -> tuple[Tensor, Tensor]:
    """The rows of each word's vowels, padded with -1, and the stressed one."""
    words, first_row = [], 0
    for one in examples:
        for rows, syllable in one.stresses:
            if len(rows) <= _MAX_SYLLABLES:
                words.append([*(first_row + rows), *[-1] * (_MAX_SYLLABLES - len(rows)), syllable])
        first_row += len(one.said)
    table = torch.tensor(words)
    return table[:, :-1], table[:, -1]


def train(examples: Sequence[Example]) -> bytes:
    """Train the network, and return it as an ONNX model."""
    torch.manual_seed(0)
    inputs = {n: torch.from_numpy(np.concatenate([getattr(e.segments, n) for e in examples])) for n in INPUTS}
    said = torch.from_numpy(np.concatenate([one.said for one in examples]))
    labelled = torch.nonzero(said <= LABELS.index(WRONG))[:, 0]
    vowels, stressed = _stressed_words(examples)
    network = _Network(inputs["states"][::20], inputs["posteriors"], inputs["cues"])

    def loss(batch: np.ndarray) -> Tensor:
        rows, words = labelled[batch], torch.randint(len(vowels), (_STRESS_BATCH,))
        phones = network.by_expert(*(column[rows] for column in inputs.values()))
        # Where raters heard a wrong sound, any class but the expected one is right.
        is_wrong, one_hot = (said[rows] == LABELS.index(WRONG))[:, None], _ONE_HOT.bool()
        right = torch.where(is_wrong, ~one_hot[inputs["phones"][rows]], one_hot[said[rows] % len(CLASSES)])
        phone_loss = -phones.masked_fill(~right, -1e4).logsumexp(2).mean()
        is_vowel = vowels[words] >= 0
        stress = network.stress_logits(
            *(inputs[name][vowels[words][is_vowel]] for name in ("states", "cues"))
        )
        by_word = torch.full(is_vowel.shape, -1e4).masked_scatter(is_vowel, stress)
        return phone_loss + functional.cross_entropy(by_word, stressed[words])

    fit(network, loss, batches(len(labelled), _BATCH, _EPOCHS), rate=4e-3, weight_decay=0.2)
    return exported(network, {name: column[:9] for name, column in inputs.items()}, ["said", "stress"])
