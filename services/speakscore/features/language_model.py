"""The log probability of English words under the trigram model in pocketsphinx's wheel."""

import math
from collections.abc import Sequence
from functools import cache
from typing import Any

_NATS_PER_UNIT = math.log(1.0001)  # the base of pocketsphinx's logarithms
_FLOOR = math.log(1e-9)  # a word outside the model, often a name, must not outweigh the rest


@cache
def trigram_model() -> Any:
    from pocketsphinx import NGramModel, get_model_path  # not every installation has it

    return NGramModel.readfile(get_model_path("en-us/en-us.lm.bin"))


def log_probability_per_word(tokens: Sequence[str]) -> float:
    """The mean log probability of the words as one sentence, since some recognisers do not punctuate."""
    model, total, history = trigram_model(), 0.0, ["<s>"]
    for token in tokens:
        total += max(model.prob([token, *history]) * _NATS_PER_UNIT, _FLOOR)
        history = [token, history[0]]
    return total / len(tokens)
