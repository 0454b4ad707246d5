"""Trains the letter-to-sound network on CMUdict: python -m recipes.letter_to_sound [--evaluate]

One word in twenty is held out, with all words that share its first six letters. A guess is right if it is any
of the word's entries, apart from stress. Feature version 1's rules are measured beside it, on a dictionary
without the held-out words.
"""

import argparse
import json
import math
import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from unittest.mock import patch

import numpy as np
import torch
from rapidfuzz.distance import Levenshtein
from safetensors.numpy import save_file
from torch import nn
from torch.nn import functional

from speakscore.languages import en
from speakscore.languages.lexicon.letter_to_sound import DILATIONS, HISTORY, LETTERS, WEIGHTS, guesses

_WIDTH, _HIDDEN, _CLASS_WIDTH = 144, 224, 24
_EPOCHS, _BATCH = 8, 192
_MIN_CLASS_COUNT = 15
Costs = Mapping[tuple[str, str], float]  # of a letter standing for some phones


def _is_held_out(word: str) -> bool:
    return zlib.crc32(word[:6].encode()) % 20 == 0


def _aligned(word: str, entry: str, costs: Costs) -> list[str] | None:
    """The phones of each letter, by the cheapest alignment."""
    phones = entry.split()
    best: dict[int, tuple[float, list[str]]] = {0: (0.0, [])}
    for letter in word:
        following: dict[int, tuple[float, list[str]]] = {}
        for start, (cost, path) in best.items():
            for end in range(start, min(start + 2, len(phones)) + 1):
                sounds = " ".join(phones[start:end])
                total = cost + costs.get((letter, sounds), 14.0 + 3 * (end - start))
                if end not in following or total < following[end][0] - 1e-6:
                    following[end] = total, [*path, sounds]
        best = following
    return best[len(phones)][1] if len(phones) in best else None


def _costs(pairs: Sequence[tuple[str, str]]) -> Costs:
    """Viterbi training, which starts from the words that have a phone for each letter."""
    paths = [(word, entry.split()) for word, entry in pairs if len(word) == len(entry.split())]
    for _ in range(4):
        counts = Counter(pair for word, path in paths for pair in zip(word, path, strict=True))
        totals = Counter(letter for word, _ in paths for letter in word)
        costs = {(letter, ""): 2.5 for letter in LETTERS}
        costs |= {pair: -math.log(count / totals[pair[0]]) for pair, count in counts.items()}
        paths = [(word, path) for word, entry in pairs[::12] if (path := _aligned(word, entry, costs))]
    return costs


class Network(nn.Module):
    def __init__(self, class_count: int) -> None:
        super().__init__()
        self.letters = nn.Embedding(len(LETTERS), _WIDTH)
        self.layers = nn.ModuleList(nn.Linear(3 * _WIDTH, _WIDTH) for _ in DILATIONS)
        self.hidden = nn.Linear(_WIDTH, _HIDDEN)
        self.classes = nn.Embedding(class_count, _CLASS_WIDTH)
        self.history = nn.Linear(HISTORY * _CLASS_WIDTH, _HIDDEN, bias=False)
        self.output = nn.Linear(_HIDDEN, class_count)

    def forward(self, letters: torch.Tensor, classes: torch.Tensor) -> torch.Tensor:
        states, length = self.letters(functional.pad(letters, (1, 1))), letters.shape[1] + 2
        for layer, dilation in zip(self.layers, DILATIONS, strict=True):
            padded = functional.pad(functional.layer_norm(states, [_WIDTH]), (0, 0, dilation, dilation))
            taps = torch.cat([padded[:, tap * dilation : tap * dilation + length] for tap in range(3)], dim=2)
            states = states + layer(taps).relu()
        history = self.classes(functional.pad(classes[:, :-1], (HISTORY, 0)).unfold(1, HISTORY, 1)).flatten(2)
        return self.output((self.hidden(states[:, 1:-1]) + self.history(history)).relu())


def train(words: Sequence[str]) -> None:
    pairs = [(word, entry.replace("2", "1")) for word in words for entry in en.dictionary_entries(word)]
    costs = _costs(pairs)
    paths = [(word, path) for word, entry in pairs if (path := _aligned(word, entry, costs))]
    counts = Counter(sounds for _, path in paths for sounds in path)
    classes = [
        "",
        *sorted(sounds for sounds in counts if counts[sounds] >= _MIN_CLASS_COUNT),
    ]  # 0 is the start
    index = {sounds: number for number, sounds in enumerate(classes)}
    by_length = defaultdict(list)
    for word, path in paths:
        if all(sounds in index for sounds in path):
            by_length[len(word)].append([[*map(LETTERS.index, word)], [index[sounds] for sounds in path]])
    groups = [torch.tensor(rows) for rows in by_length.values() if len(rows) >= _BATCH // 4]
    torch.manual_seed(0)
    batches = []
    for _ in range(_EPOCHS):
        epoch = [batch for group in groups for batch in group[torch.randperm(len(group))].split(_BATCH)]
        batches += [epoch[number] for number in torch.randperm(len(epoch))]
    network = Network(len(classes))
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 4e-3, total_steps=len(batches), pct_start=0.1)
    for batch in batches:
        optimiser.zero_grad()
        functional.cross_entropy(
            network(batch[:, 0], batch[:, 1]).flatten(0, 1), batch[:, 1].flatten()
        ).backward()
        optimiser.step()
        schedule.step()
    weights = {name: tensor.numpy().astype(np.float16) for name, tensor in network.state_dict().items()}
    save_file(weights, WEIGHTS, {"classes": json.dumps(classes)})


def _error_rates(words: Sequence[str], guess: Callable[[str], en.Pronunciation], hidden: set[str]) -> str:
    listed = en.listed_pronunciations
    with patch.object(en, "listed_pronunciations", lambda word: [] if word in hidden else listed(word)):
        guessed = list(map(guess, words))
    errors, lengths = np.transpose(
        [
            min((Levenshtein.distance(phones, right), len(right)) for right in listed(word))
            for word, phones in zip(words, guessed, strict=True)
        ]
    )
    return f"{errors.sum() / lengths.sum():.1%} of phones, {np.mean(errors > 0):.1%} of {len(words)} words"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--evaluate", action="store_true", help="only measure the shipped network")
    words = [match[1] for line in en.dictionary_lines() if (match := re.match("([a-z]+) ", line))]
    if not parser.parse_args().evaluate:
        train([word for word in words if not _is_held_out(word)])
    held_out = list(filter(_is_held_out, words))
    print("Network:", _error_rates(held_out, lambda word: en.without_stress(guesses(word)[0]), set()))
    print("Rules:", _error_rates(held_out, lambda word: en.pronunciations(word)[0], set(held_out)))


if __name__ == "__main__":
    main()
