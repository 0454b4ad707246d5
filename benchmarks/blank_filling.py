"""How often a blank is marked right: python -m benchmarks.blank_filling [--split train]

The blanks are constructed. One word of a corpus sentence, which the raters found well pronounced, is made the
blank. A wrong answer is the same recording under a key that holds another word, or with the word cut out.
"""

import argparse
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein
from wordfreq import top_n_list

from recipes.phones import phone_model_without
from recipes.recognitions import extracted
from recipes.utterances import Utterance, sentence_utterances
from speakscore.asr.encoded_window import EncodedWindow
from speakscore.asr.stage import aligned_by_encoder, default_whisper
from speakscore.asr.vad import find_speech
from speakscore.items.blanks import find_filling, sound_alike
from speakscore.items.item import Item
from speakscore.languages.en import LANGUAGE, listed_pronunciations, pronunciations
from speakscore.records import SAMPLE_RATE_HZ

WELL_PRONOUNCED, MIN_PHONES = 9, 3
Trial = tuple[str, Sequence[EncodedWindow], str]  # its title, what was said, and the accepted answer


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


def _encoded(*parts: np.ndarray) -> Sequence[EncodedWindow]:
    pause = np.zeros(SAMPLE_RATE_HZ // 3, np.float32)
    samples = np.concatenate([pause, *(piece for part in parts for piece in (part, pause))])
    return default_whisper().encode_and_decode(find_speech(samples), LANGUAGE)


def _trials(
    utterance: Utterance, words: list[str], place: int, random: np.random.Generator
) -> Iterator[Trial]:
    encoding, timed = utterance.encoding(), extracted(utterance)[0].text_alignment.words[place]
    start, end = (round(time_s * SAMPLE_RATE_HZ) for time_s in (timed.start_s, timed.end_s))
    keys = {"the word": words[place]} | _wrong_keys(words[place], words, random)
    for said, windows in (
        ("Sentence", encoding.windows),
        ("Word alone", _encoded(encoding.samples[start:end])),
    ):
        for title, key in keys.items():
            yield f"{said} | {title}", windows, key
    yield (
        "Sentence without it | the word",
        _encoded(encoding.samples[:start], encoding.samples[end:]),
        words[place],
    )


def _verdicts(item: Item, windows: Sequence[EncodedWindow], speaker: str) -> list[bool]:
    """Whether the answer is right by the transcript alone, right with forced alignment, and reviewed."""
    if not windows:
        return [False] * 3
    recognition = aligned_by_encoder(windows, item.task, phone_model_without(speaker))
    said = " ".join(word.text for word in recognition.words)
    plain, full = (
        find_filling(item.text, item.accepted, said, LANGUAGE, n) for n in (None, recognition.filling)
    )
    return [plain.accepted is not None, full.accepted is not None, full.among_others]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--split", choices=["train", "dev"], default="dev")
    parser.add_argument("--every", type=int, default=10, help="use one sentence in so many")
    options = parser.parse_args()
    random, verdicts = np.random.default_rng(0), defaultdict(list)
    for utterance in sentence_utterances(options.split)[:: options.every]:
        words, ratings = utterance.sentences[0].text.lower().split(), utterance.sentences[0].word_ratings
        places = [
            place
            for place, (word, rating) in enumerate(zip(words, ratings, strict=True))
            if rating >= WELL_PRONOUNCED
            and len(pronunciations(word)[0]) >= MIN_PHONES
            and words.count(word) == 1
        ]
        if not places or extracted(utterance)[0].text_alignment is None:
            continue
        place = int(random.choice(places))
        text = " ".join([*words[:place], "___", *words[place + 1 :]])
        for title, windows, key in _trials(utterance, words, place, random):
            verdicts[title].append(
                _verdicts(Item(kind="blank_filling", text=text, accepted=[key]), windows, utterance.speaker)
            )
    print(
        "| Said | The key holds | Answers | Marked right by the transcript alone | Marked right | Reviewed |"
    )
    for title, rows in sorted(verdicts.items()):
        print(
            f"| {title} | {len(rows)} |", " | ".join(f"{share:.1%}" for share in np.mean(rows, axis=0)), "|"
        )


if __name__ == "__main__":
    main()
