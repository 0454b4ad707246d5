import numpy as np
import onnxruntime
import pytest
from tokenizers import Tokenizer

from speakscore.features.text_encoder import embed, fetch_embedder, similarity
from speakscore.inference.hub import fetch


def test_the_graph_agrees_with_a_published_export():
    text = "Solar panels have become much cheaper, so more families put them on their roofs."
    tokenizer = Tokenizer.from_file(str(fetch_embedder("en") / "tokenizer.json"))
    tokenizer.no_padding()
    ids = np.array([tokenizer.encode(text).ids])
    session = onnxruntime.InferenceSession(
        fetch("Xenova/all-MiniLM-L6-v2", ["onnx/model.onnx"]) / "model.onnx"
    )
    states = session.run(None, {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0})[
        0
    ]
    expected = states[0].mean(axis=0)
    assert embed(text, "en") @ expected / np.linalg.norm(expected) > 0.98


def test_the_end_of_a_long_text_counts():
    start = "The train was late again and the station was cold. " * 15
    longer = start + "I love cooking pasta with tomatoes for dinner. " * 15
    assert similarity("Italian food", longer, "en") > similarity("Italian food", start, "en") + 0.1


@pytest.mark.parametrize("text", ["", "…", "word " * 126])
def test_any_text_has_a_direction(text):
    assert np.linalg.norm(embed(text, "en")) == pytest.approx(1, abs=1e-5)


def test_japanese_has_a_model_of_its_own():
    prompt = "好きな食べ物について話してください。"
    off_topic = similarity(prompt, "雪で電車が遅れました。", "ja")
    assert similarity(prompt, "私は寿司とラーメンが大好きです。", "ja") > off_topic + 0.3
