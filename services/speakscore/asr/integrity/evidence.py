"""Adds to a recognition what the integrity checks need from the recording."""

from collections.abc import Sequence

from msgspec import structs

from speakscore.asr.encoded_window import EncodedWindow
from speakscore.asr.integrity import shipped_weights
from speakscore.asr.integrity.fingerprint import fingerprint
from speakscore.asr.spectrogram import mel_spectrogram
from speakscore.asr.vad import Speech
from speakscore.records import Recognition


def with_evidence(recognition: Recognition, speech: Speech, windows: Sequence[EncodedWindow]) -> Recognition:
    """`windows` are the default recogniser's, and empty with any other."""
    mel = mel_spectrogram(speech.samples)
    return structs.replace(
        recognition,
        fingerprint=fingerprint(mel, speech.voiced, shipped_weights("fingerprint")),
    )
