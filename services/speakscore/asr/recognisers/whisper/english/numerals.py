"""Makes the search try a number in words wherever the decoder would write it in digits.

In digits Whisper often drops or adds a part, as in "$43" for "forty three thousand dollars", and then has no
better hypothesis to offer. In words it follows the sounds, and the aligner chooses between the two.
"""

import re
from collections.abc import Sequence

import numpy as np

_NUMERAL = re.compile(r" [$£€]?\d+| [$£€]")
_NUMBER_WORD = re.compile(
    " (zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|hundred|thousand"
    "|(thir|four|fif|six|seven|eigh|nine)teen|(twen|thir|for|fif|six|seven|eigh|nine)ty)",
    re.IGNORECASE,
)
_HALF_SPELT = re.compile(_NUMBER_WORD.pattern + r"(%|[.,:]?\d)", re.IGNORECASE)
MIN_PROBABILITY = 0.2  # that a numeral comes next


def numeral_tokens(texts: Sequence[str]) -> dict[str, np.ndarray]:
    """Given each token's text, a mask of those that start a numeral, and the ids of the number words."""
    return {
        "starts_numeral": np.array([bool(_NUMERAL.fullmatch(text)) for text in texts]),
        "number_words": np.flatnonzero([bool(_NUMBER_WORD.fullmatch(text)) for text in texts]),
    }


def is_half_spelt(text: str) -> bool:
    """Whether a number word goes on as a numeral would, as in "twelve.5%"."""
    return bool(_HALF_SPELT.search(text))
