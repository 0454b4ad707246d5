"""Rated answers with constructed features, put straight into the extraction cache so that no model runs."""

import csv
import hashlib
from dataclasses import replace
from pathlib import Path

import numpy as np

from speakscore.modelling.datasets.examples import Example, RatedAnswer
from speakscore.modelling.datasets.ratings import Ratings
from speakscore.modelling.extraction import (
    CachedRecognition,
    ExtractionCache,
    FileCache,
    features_key,
    recognition_key,
)
from speakscore.modelling.training.bundling import Trained, train
from speakscore.modelling.training.plan import Plan
from speakscore.models.bundle import Manifest
from speakscore.records import (
    FEATURE_VERSIONS,
    Features,
    FeatureTable,
    Interval,
    Recipe,
    Recognition,
    Signal,
    Span,
    Task,
    Word,
    pack,
)
from speakscore.scoring.scorers.feature_based.inputs import answer_inputs
from tests.support.stored import wav

SAID = "we took the early train and walked along the river"
# Each measure's usual value, and how it changes with one SD of ability.
MEASURES = {
    "chen": {
        "wdpchk": (4, 0.5),
        "wpsec": (3, 0.5),
        "silpwd": (0.3, -0.06),
        "longpfreq": (0.1, 0),
        "l6": (-9, 1),
    },
    "voa": {"voa": (2, 0)},
    "ros": {"syllable_rate": (4, 0.3), "speech_share": (0.7, 0)},
    "content": {"keyword_coverage": (0.5, 0.05)},
}


def recognition(spans: int = 1, break_s: float = 0.5) -> Recognition:
    starts_s = np.arange(spans) * (3 + break_s)
    words = [
        Word(w, s + 0.3 * n, s + 0.3 * n + 0.3) for s in starts_s.tolist() for n, w in enumerate(SAID.split())
    ]
    return Recognition(
        signal=Signal(words[-1].end_s, speech_level_db=-25, snr_db=35, bandwidth_hz=7500),
        speech_intervals=tuple(Interval(start_s, start_s + 3) for start_s in starts_s.tolist()),
        text=" ".join(word.text for word in words),
        words=tuple(words),
        spans=tuple(Span(start_s, start_s + 3) for start_s in starts_s.tolist()),
        language_probability=0.99,
        likeliest_language="en",
    )


def features(
    ability: float, random: np.random.Generator | None = None, spans: int = 1, **fixed: float
) -> Features:
    """Without `random` there is no noise."""
    values = {
        name: usual + slope * ability + (random.normal(0, 0.6 * abs(slope) or 0.05) if random else 0)
        for family in MEASURES.values()
        for name, (usual, slope) in family.items()
    } | fixed
    tables = {
        family: FeatureTable(tuple(names), np.tile(np.float32([values[name] for name in names]), (spans, 1)))
        for family, names in MEASURES.items()
    }
    return Features({"word_count": 10.0 * spans} | values, tables)


def population(count: int, seed: int = 0) -> list[tuple[str, float, Features, list[int]]]:
    """Make five answers a speaker: each has a speaker, ability, features and two ratings from 1 to 6."""
    random, people = np.random.default_rng(seed), []
    for number, ability in enumerate(np.repeat(random.normal(size=count // 5), 5).tolist()):
        marks = np.clip(np.rint(3.5 + ability + random.normal(0, 0.4, 2)), 1, 6).astype(int).tolist()
        people.append((f"{seed}-{number // 5:04}", ability, features(ability, random), marks))
    return people


def examples(count: int, seed: int = 0) -> list[Example]:
    built = []
    for number, (speaker, _, measured, marks) in enumerate(population(count, seed)):
        answer = RatedAnswer("", str(number), Task(), speaker, (), {"overall": Ratings.of(None, marks)})
        inputs = answer_inputs(measured, recognition(), layout(), "answer")
        built.append(Example(answer, f"{seed}-{number}", inputs, measured.measures, 3.0))
    return built


def layout() -> dict[str, list[str]]:
    return {family: list(names) for family, names in MEASURES.items()}


def trained(rated: list[Example], estimator: str = "monotonic", unit: str = "answer", **plan) -> Trained:
    recipe, traits = Recipe(unit=unit), dict.fromkeys(rated[0].answer.ratings, (1, 6))
    manifest = Manifest(
        name="own",
        language="en",
        construct="delivery",
        recipe=recipe,
        traits=traits,
        scorers=["feature_based"],
    )
    return train(rated, layout(), manifest, Plan(estimator, **plan), {})


def shelve(
    extractions: ExtractionCache,
    source: str,
    measured: Features,
    recipe: Recipe,
    heard: Recognition | None = None,
) -> None:
    """Cache features under the recipe that `train` makes for this aligner."""
    recipe = replace(recipe, feature_version=FEATURE_VERSIONS[-1])
    recording = hashlib.sha256(extractions.audio(source)).hexdigest()
    extractions.put(
        source, recognition_key(Task(), recipe), pack(CachedRecognition(recording, heard or recognition()))
    )
    extractions.put(source, features_key(Task(), recipe), pack(measured))


def cached_table(path: Path, cache: Path, count: int, seed: int = 0, aligner: str = "encoder") -> Path:
    extractions, rows = FileCache(cache), [["audio", "speaker", "age", "overall_1", "overall_2"]]
    for number, (speaker, _, measured, marks) in enumerate(population(count, seed)):
        audio = path.with_name(f"{seed}-{number}.wav")
        audio.write_bytes(wav(seed * 10**6 + number, seconds=0.01))
        shelve(extractions, str(audio), measured, Recipe(aligner=aligner))
        rows.append([audio.name, speaker, 10 if number // 5 % 2 else 30, *marks])
    with path.open("w", newline="") as file:
        csv.writer(file).writerows(rows)
    return path
