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
from speakscore.languages.en import PHONES, VOWELS

_WIDTH, _STRESS_WIDTH = 192, 32
_EPOCHS, _BATCH, _STRESS_BATCH = 2, 512, 48
_MAX_SYLLABLES = 6
# Errors are equally common in training. In use, the commonest and dropped consonants get this much more.
_PRIOR_NATS = 3.0


class _Network(nn.Module):
    """It sees one phone at a time, and none of the text around it, which would give a changed text away."""

    def __init__(self, states: Tensor, posteriors: Tensor, cues: Tensor) -> None:
        super().__init__()
        widths = posteriors.shape[1] + cues.shape[1], _WIDTH + _STRESS_WIDTH
        self.states, self.others = StateProjection(states, widths[1], 0.2), nn.Linear(*widths)
        self.phones = nn.Embedding.from_pretrained(0.3 * torch.randn(len(CLASSES), _WIDTH), freeze=False)
        self.hidden = nn.Sequential(nn.GELU(), nn.Dropout(0.1), nn.Linear(_WIDTH, _WIDTH), nn.GELU())
        self.said, self.right = nn.Linear(_WIDTH, len(CLASSES)), nn.Linear(_WIDTH, 1)
        self.stress = nn.Sequential(nn.GELU(), nn.Linear(_STRESS_WIDTH, 1))
        self.one_hot = torch.eye(len(CLASSES))
        favoured = np.column_stack([COMMONEST, [phone not in VOWELS for phone in PHONES]])
        self.prior = _PRIOR_NATS * torch.from_numpy(np.pad(favoured, ((0, 1), (0, 0)))).float()

    def forward(
        self, states: Tensor, posteriors: Tensor, phones: Tensor, cues: Tensor
    ) -> tuple[Tensor, Tensor]:
        rows = self.states(states) + self.others(torch.cat([posteriors, cues], 1))
        hidden = self.hidden(rows[:, :_WIDTH] + self.phones(phones))
        logits = self.said(hidden) + self.one_hot[phones] * (3 * self.right(hidden) + 4)
        logits = logits if self.training else logits + self.prior[phones]
        return logits.log_softmax(1), self.stress(rows[:, _WIDTH:])[:, 0]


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
        is_vowel = vowels[words] >= 0
        all_rows = torch.cat([rows, vowels[words][is_vowel]])
        phones, stress = network(*(column[all_rows] for column in inputs.values()))
        # Where raters heard a wrong sound, any class but the expected one is right.
        is_wrong = (said[rows] == LABELS.index(WRONG))[:, None]
        one_hot = network.one_hot.bool()
        right = torch.where(is_wrong, ~one_hot[inputs["phones"][rows]], one_hot[said[rows] % len(CLASSES)])
        phone_loss = -phones[: len(rows)].masked_fill(~right, -1e4).logsumexp(1).mean()
        by_word = torch.full(is_vowel.shape, -1e4).masked_scatter(is_vowel, stress[len(rows) :])
        return phone_loss + 0.3 * functional.cross_entropy(by_word, stressed[words])

    fit(network, loss, batches(len(labelled), _BATCH, _EPOCHS), rate=4e-3, weight_decay=0.2)
    return exported(network, {name: column[:9] for name, column in inputs.items()}, ["said", "stress"])
