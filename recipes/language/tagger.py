"""Trains the error tagger: low-rank updates (LoRA) to the lower layers of RoBERTa, and a label for each word.

Run `python -m recipes.language.tagger`, which needs PyTorch and transformers. Then fit the level again.
"""

import csv
import json
import time
from collections.abc import Iterator
from pathlib import Path
from random import Random

import torch
from safetensors.torch import save_file
from tokenizers import Tokenizer
from transformers import RobertaModel

from recipes.corpus import DATA
from recipes.language.corruption import LearnerErrors, RecognitionErrors
from recipes.language.labels import CORRECT, LABELS, Labelled, corrected, labelled, spoken
from recipes.nict_jle import Interview, Turn, read_natives, read_tagged
from speakscore.features.language import encoder
from speakscore.inference.hub import fetch

FROZEN_LAYERS, RANK = 2, 16
SYNTHETIC_SHARES = (1.0, 1.0, 0.6, 0.25)  # of the fluent text that each epoch mixes in
BATCH_WORDS, LEARNING_RATE = 420, 1e-3
HELD_OUT_EVERY = 8  # these speakers choose the threshold of the marks


class LowRankLinear(torch.nn.Module):
    def __init__(self, frozen: torch.nn.Linear) -> None:
        super().__init__()
        self.frozen = frozen
        self.down = torch.nn.Parameter(torch.randn(RANK, frozen.in_features) * frozen.in_features**-0.5)
        self.up = torch.nn.Parameter(torch.zeros(frozen.out_features, RANK))

    def forward(self, states: torch.Tensor) -> torch.Tensor:
        return self.frozen(states) + states @ self.down.T @ self.up.T


class Network(torch.nn.Module):
    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.encoder = RobertaModel.from_pretrained(
            folder,
            num_hidden_layers=max(encoder.LAYERS),
            add_pooling_layer=False,
            hidden_dropout_prob=0.0,
            attention_probs_dropout_prob=0.0,
        ).requires_grad_(False)
        self.updates = {}
        for name, module in list(self.encoder.named_modules()):
            if isinstance(module, torch.nn.Linear):
                module.to(torch.bfloat16)
                if int(name.split(".")[2]) >= FROZEN_LAYERS:
                    self.updates[name] = LowRankLinear(module)
                    self.encoder.set_submodule(name, self.updates[name])
        self.head = torch.nn.Linear(self.encoder.config.hidden_size, len(LABELS))
        self.head.bias.data[0] = 4.5  # most words are correct
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))

    def forward(self, windows: list[list[str]]) -> torch.Tensor:
        """The logits of all the windows' words, from the mean state of each word's pieces."""
        encodings = [
            self._tokenizer.encode([encoder.model_text(word) for word in window], is_pretokenized=True)
            for window in windows
        ]
        ids = torch.ones(len(windows), max(map(len, encodings)), dtype=torch.long)  # 1 is the padding
        for row, encoding in zip(ids, encodings, strict=True):
            row[: len(encoding)] = torch.tensor(encoding.ids)
        with torch.autocast("cpu", torch.bfloat16):
            states = self.encoder(ids, attention_mask=ids != 1).last_hidden_state
        logits = []
        for row, encoding in zip(self.head(states.float()), encodings, strict=True):
            pieces = torch.nn.functional.one_hot(torch.tensor(encoding.word_ids[1:-1])).T.float()
            logits.append(pieces @ row[1 : len(encoding) - 1] / pieces.sum(1, keepdim=True))
        return torch.cat(logits)

    def tensors(self) -> dict[str, torch.Tensor]:
        found = {"head.weight": self.head.weight, "head.bias": self.head.bias}
        for name, update in self.updates.items():
            found |= {f"{name}.down": update.down, f"{name}.up": update.up}
        return {name: tensor.detach().half().contiguous() for name, tensor in found.items()}


def _learner_turns(interview: Interview, tasks: bool = True) -> list[Turn]:
    sections = [section for section in interview.sections if tasks or section.kind != "task"]
    return [turn for section in sections for turn in section.turns if turn.learner]


def _windows(tokens: Labelled, rng: Random) -> Iterator[Labelled]:
    """Cut anywhere, as a timer cuts an answer."""
    start = 0
    while start < len(tokens):
        window = tokens[start : start + rng.randint(30, 140)]
        yield [(window[0][0], None), *window[1:]] if start else window
        start += len(window)


def _batches(rng: Random) -> list[list[Labelled]]:
    tagged = read_tagged(DATA / "nict-jle/train")
    del tagged[::HELD_OUT_EVERY]
    fluent = [[token for turn in _learner_turns(each) for token in corrected(turn)] for each in tagged[::2]]
    for native in read_natives(DATA / "nict-jle/train"):  # their tasks are kept for the level
        turns = _learner_turns(native, tasks=False)
        fluent.append([token for turn in turns for token in labelled(turn, rng.random() < 0.3)])
    with (DATA / "librispeech/train.csv").open(encoding="utf-8") as file:
        fluent += [[(word, CORRECT) for word in spoken(row["text"].split())] for row in csv.DictReader(file)]
    learner_errors = LearnerErrors(DATA / "word-levels/cefrj-vocabulary-profile-1.5.csv")
    recognition_errors, batches = RecognitionErrors(), []
    for share in SYNTHETIC_SHARES:
        windows = [
            learner_errors.add(window, rng.choice([0.0, 0.05, 0.15, 0.3]), rng)
            for tokens in fluent
            for window in _windows(tokens, rng)
            if rng.random() < share
        ]
        for interview in tagged:
            turns = _learner_turns(interview)
            windows += _windows(
                [token for turn in turns for token in labelled(turn, rng.random() < 0.15)], rng
            )
        windows = [
            recognition_errors.add(window, rng.choice([0.0, 0.0, 0.04, 0.1]), rng) for window in windows
        ]
        epoch: list[list[Labelled]] = [[]]
        for window in sorted((window for window in windows if len(window) > 5), key=len):
            if sum(map(len, epoch[-1])) >= BATCH_WORDS:
                epoch.append([])
            epoch[-1].append(window)
        batches += rng.sample(epoch, len(epoch))
    return batches


def main() -> None:
    torch.manual_seed(0)
    batches = _batches(Random(0))
    network = Network(fetch(encoder.MODEL, encoder.FILES))
    learnt = [parameter for parameter in network.parameters() if parameter.requires_grad]
    optimiser = torch.optim.AdamW(learnt, LEARNING_RATE, weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / 50, 1 - step / len(batches))
    )
    losses = []
    for step, batch in enumerate(batches):
        targets = [LABELS.index(label) if label else -100 for window in batch for _, label in window]
        logits = network([[word for word, _ in window] for window in batch])
        loss = torch.nn.functional.cross_entropy(logits, torch.tensor(targets))
        loss.backward()
        torch.nn.utils.clip_grad_norm_(learnt, 1.0)
        optimiser.step()
        schedule.step()
        optimiser.zero_grad()
        losses.append(loss.item())
        if step % 50 == 10:
            recent = sum(losses[-50:]) / len(losses[-50:])
            print(
                f"step {step} of {len(batches)}: loss {recent:.3f}, {time.process_time():.0f} s", flush=True
            )
    save_file(network.tensors(), encoder.TAGGER, {"labels": json.dumps(LABELS)})


if __name__ == "__main__":
    main()
