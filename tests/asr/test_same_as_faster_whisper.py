"""Stored models were trained on faster-whisper's VAD and mel filters, so ours must equal them."""

import numpy as np
import pytest
from faster_whisper.feature_extractor import FeatureExtractor
from faster_whisper.vad import get_vad_model

from speakscore.asr import silero
from speakscore.asr.spectrogram import mel_filters
from speakscore.audio.decoding import decode
from speakscore.sample import SAMPLE


@pytest.mark.parametrize("band_count", [80, 128])
def test_the_mel_filters_are_equal(band_count):
    expected = FeatureExtractor.get_mel_filters(16000, 400, band_count).astype(np.float32)
    assert np.array_equal(mel_filters(band_count, 400), expected)


@pytest.mark.parametrize("length", [320, 512, 40 * 512, 40 * 512 - 30, 50_001, 10_010 * 512])
def test_the_speech_probabilities_are_equal(length):
    samples = np.resize(decode(SAMPLE.read_bytes()), length)
    expected = get_vad_model()(np.pad(samples, (0, -length % 512))).ravel()
    assert np.array_equal(silero.speech_probabilities(samples), expected)
