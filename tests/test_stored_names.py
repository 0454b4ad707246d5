"""The keys of stored records and the names of a bundle's arrays, which no renaming in the code may change."""

import msgspec
import numpy as np

from speakscore.models.bundle import shipped_bundles
from speakscore.records import (
    Features,
    FeatureTable,
    FramePredictions,
    Phone,
    Recipe,
    Recognition,
    Stress,
    Task,
    TextAlignment,
    Word,
    pack,
    unpack,
)


def keys(record) -> set[str]:
    return set(msgspec.msgpack.decode(pack(record)))


def test_the_keys_of_records_in_the_database():
    released = {
        "signal fault voiced pitch_hz text words spans second_text language_probability likeliest_language "
        "likeliest_probability embeddings misfit marks fit choice filling": Recognition(),
        "words embeddings misfit marks": TextAlignment(()),
        "spans words": FramePredictions(np.zeros(1), np.zeros(1)),
        "text start_s end_s confidence phones": Word("a", 0, 1),
        "symbol start_s end_s log_likelihood posterior peak clarity": Phone("AH", 0, 1, 0),
        "measures families": Features(),
        "names values": FeatureTable((), np.zeros(0)),
        "language text prompt keywords samples choices brief fillings around_blank": Task(),
        "recogniser second_recogniser aligner families unit": Recipe(),
    }
    for names, record in released.items():
        assert set(names.split()) <= keys(record)


def test_a_word_stored_without_phone_scores_opens_and_one_with_them_keeps_them():
    phone = {"symbol": "AH", "start_s": 0.0, "end_s": 1.0, "log_likelihood": 0.0}
    stored = msgspec.msgpack.encode({"text": "a", "start_s": 0.0, "end_s": 1.0, "phones": [phone]})
    word = unpack(Word, stored)
    assert (word.stress, word.phones[0].score, word.phones[0].is_wrong) == (None, None, False)

    scored = Word("a", 0, 1, phones=(Phone("AH", 0, 1, 0, score=1.5, heard="AA"),), stress=Stress(0, 1))
    assert unpack(Word, pack(scored)) == scored


def test_the_names_of_the_delivery_arrays():
    parts = "word_sound span_sound word linear nonlinear gain offset hesitation_cost squared_margins"
    released = {f"{head}.{part}" for head in ("open", "text") for part in parts.split()}
    assert released <= {".".join(name.split(".")[:2]) for name in shipped_bundles()["en"].arrays}
