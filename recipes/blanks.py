"""Fits the model that decides whether a blank's answer was said: python -m recipes.blanks

The blanks are constructed. One word of a speechocean762 sentence, which the raters found well pronounced, is
made the blank. It is also cut out and played alone, and said alone by each of Piper's voices in turn. A wrong
answer is the same recording under a key that holds another word, or the sentence with the word cut out.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import chain

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein
from safetensors.numpy import save_file
from sklearn.linear_model import LogisticRegression
from wordfreq import top_n_list

from recipes import sounds
from recipes.cache import cached
from recipes.miscue_examples import Recording, decoded, rated
from speakscore.asr.alignment.blanks import align_filling
from speakscore.asr.encoded_window import EncodedWindow
from speakscore.items.blanks import sound_alike
from speakscore.items.item import Item
from speakscore.languages.en import LANGUAGE, listed_pronunciations, pronunciations
from speakscore.records import SAMPLE_RATE_HZ, Recognition
from speakscore.scoring.blanks import WEIGHTS, filling_features

WELL_PRONOUNCED, MIN_PHONES = 9, 3


@dataclass(frozen=True)
class Trial:
    recording: Recording  # of the sentence
    said: str
    key: str  # what the key holds
    item: Item
    recognition: Recognition

    @property
    def is_right(self) -> bool:
        return self.key == "the word" and self.said != "Sentence without it"


@cache
def _common_words() -> dict[str, Sequence[str]]:
    listed = (word for word in top_n_list("en", 4000) if word.isalpha() and listed_pronunciations(word))
    return {word: pronunciations(word)[0] for word in listed if len(word) > 1}


def _wrong_keys(word: str, sentence: list[str], random: np.random.Generator) -> dict[str, str]:
    nearest = process.extract(pronunciations(word)[0], _common_words(), scorer=Levenshtein.distance, limit=10)
    offered = {
        "another word": random.choice(list(_common_words()), 10).tolist(),
        "the nearest word in sound": [other for _, _, other in nearest],
        "the word with or without -s": [word.removesuffix("s") if word.endswith("s") else word + "s"],
    }
    return {
        title: other
        for title, others in offered.items()
        for other in reversed(others)
        if listed_pronunciations(other)
        and not any(sound_alike(other, sentence_word, LANGUAGE) for sentence_word in sentence)
    }


def _joined(*parts: np.ndarray) -> np.ndarray:
    pause = sounds.silence(1 / 3)
    return np.concatenate([pause, *(piece for part in parts for piece in (part, pause))])


def _recordings(recording: Recording, place: int, voice: str) -> dict[str, Sequence[EncodedWindow]]:
    def kept(name: str, make: Callable[[], np.ndarray]) -> Sequence[EncodedWindow]:
        key = f"blanks/{recording.name}-{place}-{name}"
        return cached(key, tuple[EncodedWindow, ...], lambda: decoded(make()))

    timed = recording.aligned_to(recording.words).text_alignment.words[place]
    edges = [round(time_s * SAMPLE_RATE_HZ) for time_s in (timed.start_s, timed.end_s)]
    before, word, after = np.split(recording.samples(), edges)
    text = f"{recording.words[place].capitalize()}."
    return {
        "Sentence": recording.encoded(),
        "Sentence without it": kept("without", partial(_joined, before, after)),
        "Word cut out": kept("alone", partial(_joined, word)),
        "Word synthesised": kept("synthesised", partial(sounds.spoken, text, voice, steady=True)),
    }


def trials(recordings: Sequence[Recording], short: bool = False) -> Iterator[Trial]:
    """The answers to a blank in each sentence. With `short`, its word has one or two phones."""
    random = np.random.default_rng(0)
    for number, recording in enumerate(recordings):
        words = [word.lower() for word in recording.words]
        places = [
            place
            for place, (word, rating) in enumerate(zip(words, recording.ratings, strict=True))
            if rating >= WELL_PRONOUNCED
            and (len(pronunciations(word)[0]) < MIN_PHONES) == short
            and words.count(word) == 1
        ]
        if not places or not recording.has_words:
            continue
        place = int(random.choice(places))
        text = " ".join([*words[:place], "___", *words[place + 1 :]])
        wrong_keys = _wrong_keys(words[place], words, random)
        for said, windows in _recordings(
            recording, place, sounds.VOICES[number % len(sounds.VOICES)]
        ).items():
            alignment = recording.alignment(windows)
            keys = {"the word": words[place]} | ({} if said == "Sentence without it" else wrong_keys)
            for title, key in keys.items():
                item = Item(kind="blank_filling", text=text, accepted=[key])
                filling = align_filling(alignment, item.task) if alignment.words else None
                transcript = " ".join(word.text for word in alignment.words)
                recognition = Recognition(text=transcript, words=alignment.words, filling_alignment=filling)
                yield Trial(recording, said, title, item, recognition)


def training_trials() -> Iterator[Trial]:
    recordings = rated("train")
    both = chain(trials(recordings[::16] + recordings[8::16]), trials(recordings[4::24], short=True))
    return (trial for trial in both if trial.recognition.filling_alignment)


def fit(examples: Sequence[Trial]) -> dict[str, np.ndarray]:
    rows = [filling_features(trial.recognition)[0][0] for trial in examples]
    model = LogisticRegression(C=0.5, max_iter=500).fit(rows, [trial.is_right for trial in examples])
    return {"weights": model.coef_[0], "bias": model.intercept_}


if __name__ == "__main__":
    save_file(fit(list(training_trials())), WEIGHTS)
