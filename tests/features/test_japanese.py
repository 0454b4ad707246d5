"""Real Japanese speech through every stage."""

import csv
from itertools import pairwise

import numpy as np

from recipes.degrade import encoded
from speakscore.audio.decoding import decode
from speakscore.languages import get_language
from speakscore.models.bundle import find_bundle
from speakscore.records import Recipe, Task
from speakscore.runtime.pipeline import extract
from speakscore.scoring.stage import assess
from tests.support.corpus import DATA, needs_corpus
from tests.support.measured import silence

ONO = ("voa", "ros", "kwd", "eng", "zcr", "vpr", "f0", "mfc")


@needs_corpus
def test_a_japanese_answer_is_measured_and_not_scored():
    with (DATA / "commonvoice-ja/clips.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))[:2]
    first, second = (decode((DATA / "commonvoice-ja" / row["audio"]).read_bytes()) for row in rows)
    japanese = get_language("ja")
    task = Task("ja", keywords=tuple(japanese.split(rows[0]["text"])))
    data = encoded(np.concatenate([first, silence(2), second]))
    recognition, features = extract(data, task, Recipe(aligner="none", families=ONO))

    words = recognition.words
    assert "".join(word.text for word in words) == recognition.text
    assert all(word.duration_s > 0 for word in words)
    assert all(before.end_s <= after.start_s + 1e-6 for before, after in pairwise(words))
    pause_s = len(first) / 16_000
    assert not [word for word in words if word.end_s > pause_s + 0.1 and word.start_s < pause_s + 1.9]
    assert features.measures["longpmn"] > 0.5
    assert 5 < features.measures["syllable_rate"] < 10
    assert features.measures["keyword_coverage"] > 0.5
    assert not {"lmscore", "l6", "vowel_shift"} & set(features.measures)
    assert sum(table.values.size for table in features.families.values()) == 390

    result = assess(recognition, features, task, find_bundle(None, "ja"))
    assert (result.status, result.reason.kind, result.scores) == ("unscorable", "no_model", None)
    assert result.transcript.text == recognition.text
    assert result.measures["wpsec"] > 0
