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
    Task,
    TextAlignment,
    Word,
    pack,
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


def test_the_names_of_the_delivery_arrays():
    parts = "word_sound span_sound word linear forest gain offset hesitation_cost squared_margins"
    released = {f"{head}.{part}" for head in ("open", "text") for part in parts.split()}
    assert released <= {".".join(name.split(".")[:2]) for name in shipped_bundles()["en"].arrays}
