"""Answers constructed so that Ono's four traits are known. They prove the path; no model of them ships.

    python -m recipes.constructed en|ja FOLDER

An answer has twice `size` sentences, and its four labels, from 0 to 4, are drawn independently:

- content: how many of the first half are on the item's topic, and so hold its keywords;
- richness: how many of the second half are new, where the rest repeat the first half;
- fluency: how short the pauses between sentences are;
- accuracy: the share of sentences whose words are in order.
"""

import csv
import random
import subprocess
import sys
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

import numpy as np

from recipes.corpus import DATA
from recipes.degrade import encoded
from speakscore.asr.vad import FRAME_SAMPLES, find_speech, frame_power
from speakscore.audio.decoding import decode
from speakscore.languages import get_language
from speakscore.records import SAMPLE_RATE_HZ
from speakscore.tabular.reader import read_table

TRAITS = ("fluency", "accuracy", "content", "richness")
_PAUSES_S = (1.6, 1.2, 0.85, 0.5, 0.2)  # for fluency 0 to 4
_VOICES = ("m1", "f2", "m3", "f3", "m2", "f4", "m7", "f1")
_TOPICS = {
    "Why do people use solar power?": {
        "We put panels on the roof.": ("panel", "roof"),
        "The sun gives us clean energy.": ("sun", "energy"),
        "A battery can keep the power.": ("battery", "power"),
        "Our electricity costs less money.": ("electricity", "money"),
    },
    "How do you make a meal?": {
        "I cut onions in the kitchen.": ("onion", "kitchen"),
        "Then I boil some rice.": ("boil", "rice"),
        "The chicken goes in the oven.": ("chicken", "oven"),
        "We add salt to the soup.": ("salt", "soup"),
    },
}
_OTHER_SENTENCES = (
    *("My brother plays the piano.", "The train was late again.", "She reads a book at night."),
    *("They walked along the river.", "This road leads to the school.", "He lost his keys last week."),
    *("The children like to swim.", "I met an old friend there."),
)


@dataclass(frozen=True)
class Sentence:
    say: Callable[[bool], np.ndarray]  # with its words in order, or not
    keywords: tuple[str, ...] = ()


@dataclass(frozen=True)
class Speaker:
    name: str
    prompt: str
    on_topic: Sequence[Sentence]
    others: Sequence[Sentence]


def _trimmed(samples: np.ndarray) -> np.ndarray:
    power = frame_power(samples)
    loud = np.flatnonzero(power > power.max() / 1000)
    return samples[max(loud[0] - 2, 0) * FRAME_SAMPLES : (loud[-1] + 3) * FRAME_SAMPLES]


@cache
def _synthesised(text: str, voice: str, in_order: bool) -> np.ndarray:
    text = text if in_order else " ".join(reversed(text.rstrip(".").lower().split()))
    spoken = subprocess.run(
        ["espeak-ng", "-v", f"en-us+{voice}", "--stdout", text], capture_output=True, check=True
    )
    return _trimmed(decode(spoken.stdout))


def english_speakers(size: int) -> list[Speaker]:
    """A speaker for each of espeak-ng's voices."""
    speakers = []
    for number, voice in enumerate(_VOICES):
        prompt, topic = list(_TOPICS.items())[number % len(_TOPICS)]
        on_topic = [Sentence(partial(_synthesised, text, voice), words) for text, words in topic.items()]
        others = [Sentence(partial(_synthesised, text, voice)) for text in _OTHER_SENTENCES]
        speakers.append(Speaker(voice, prompt, on_topic[:size], others))
    return speakers


@cache
def _recorded(path: Path, in_order: bool) -> np.ndarray:
    samples = decode(path.read_bytes())
    # Loudness would keep the clicks around a clip, and with them pauses that are in no label.
    speech_frames = np.flatnonzero(find_speech(samples).mask)
    samples = samples[max(speech_frames[0] - 3, 0) * FRAME_SAMPLES : (speech_frames[-1] + 1) * FRAME_SAMPLES]
    power = frame_power(samples)
    third = len(power) // 3
    return (
        samples
        if in_order
        else np.roll(samples, -(third + int(power[third:-third].argmin())) * FRAME_SAMPLES)
    )


def japanese_speakers(size: int) -> list[Speaker]:
    """Speakers from Common Voice, each with an item whose keywords are the longest words of some clips."""
    folder, clips = DATA / "commonvoice-ja", defaultdict(list)
    for row in read_table(folder / "clips.csv", ["audio"]).rows:
        clips[row.cells["speaker"]].append((row.cells["text"], folder / row.cells["audio"]))
    speakers = []
    for name, speaker_clips in sorted(clips.items(), key=lambda item: -len(item[1]))[: len(_VOICES)]:
        speaker_clips = sorted(speaker_clips, key=lambda clip: len(clip[0]))[: 3 * size]
        elsewhere = "".join(text for text, _ in speaker_clips[size:])
        on_topic = []
        for text, path in speaker_clips[:size]:
            words = [word.strip("、。「」") for word in get_language("ja").split(text)]
            keywords = sorted((word for word in words if word not in elsewhere), key=len, reverse=True)[:3]
            on_topic.append(Sentence(partial(_recorded, path), tuple(keywords)))
        others = [Sentence(partial(_recorded, path)) for _, path in speaker_clips[size:]]
        speakers.append(Speaker(name, "", on_topic, others))
    return speakers


def _answer(speaker: Speaker, draw: random.Random) -> tuple[np.ndarray, dict[str, float]]:
    size = len(speaker.on_topic)
    content, richness, fluency = draw.randint(0, size), draw.randint(0, size), draw.randint(0, 4)
    others, care = draw.sample(speaker.others, 2 * size), draw.random()
    distinct = [*draw.sample(speaker.on_topic, content), *others[: size - content + richness]]
    said = [(sentence, draw.random() < care) for sentence in distinct]
    said += said[: size - richness]
    pause = np.zeros(round(_PAUSES_S[fluency] * SAMPLE_RATE_HZ), np.float32)
    parts = [part for sentence, in_order in said for part in (pause, sentence.say(in_order))]
    accuracy = 4 * sum(in_order for _, in_order in said) / len(said)
    labels = dict(zip(TRAITS, (fluency, accuracy, 4 * content / size, 4 * richness / size), strict=True))
    return np.pad(np.concatenate(parts[1:]), SAMPLE_RATE_HZ // 4), labels


def write_table(path: Path, language: str, speakers: Sequence[Speaker], answers_each: int) -> Path:
    rows = []
    path.parent.mkdir(parents=True, exist_ok=True)
    for speaker in speakers:
        draw = random.Random(speaker.name)
        keywords = "; ".join(word for sentence in speaker.on_topic for word in sentence.keywords)
        for number in range(answers_each):
            samples, labels = _answer(speaker, draw)
            audio = path.with_name(f"{language}-{speaker.name}-{number}.wav")
            audio.write_bytes(encoded(samples))
            task = {"language": language, "prompt": speaker.prompt, "keywords": keywords}
            rows.append({"audio": audio.name, "speaker": speaker.name, **task, **labels})
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return path


if __name__ == "__main__":
    code, out = sys.argv[1], Path(sys.argv[2])
    everyone = {"en": english_speakers, "ja": japanese_speakers}[code](4)
    print(
        write_table(out / "train.csv", code, everyone[:5], 10),
        write_table(out / "test.csv", code, everyone[5:], 10),
    )
