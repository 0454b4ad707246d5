"""Semantic similarity, from a small sentence-embedding model that is loaded on first use."""

from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from speakscore.inference.hub import fetch
from speakscore.inference.loading import loaded_once

if TYPE_CHECKING:
    from speakscore.features.text_encoder.bert import SentenceEncoder

ENGLISH_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


def _model_name(language_code: str) -> str:
    return ENGLISH_MODEL if language_code == "en" else MULTILINGUAL_MODEL


def fetch_sentence_encoder(model: str) -> Path:
    return fetch(model, ("config.json", "tokenizer.json", "model.safetensors"))


def fetch_embedder(language_code: str) -> Path:
    return fetch_sentence_encoder(_model_name(language_code))


@loaded_once
def sentence_encoder(model: str) -> "SentenceEncoder":
    from speakscore.features.text_encoder.bert import SentenceEncoder

    return SentenceEncoder(fetch_sentence_encoder(model))


@lru_cache(1024)  # an item's prompt comes with every answer to it
def embed(text: str, language_code: str) -> np.ndarray:
    """The text's sentence embedding, as a unit vector."""
    vector = sentence_encoder(_model_name(language_code)).encode(text)
    vector.flags.writeable = False
    return vector


def similarity(first: str, second: str, language_code: str) -> float:
    return float(np.clip(embed(first, language_code) @ embed(second, language_code), -1, 1))
