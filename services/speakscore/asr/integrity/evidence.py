"""Adds to a recognition what the integrity checks need from the recording."""

from msgspec import structs

from speakscore.asr.integrity import shipped_weights
from speakscore.asr.integrity.fingerprint import fingerprint
from speakscore.asr.integrity.speaker_change import find_second_voice
from speakscore.asr.spectrogram import mel_spectrogram
from speakscore.asr.vad import Speech
from speakscore.records import Recognition


def with_evidence(recognition: Recognition, speech: Speech) -> Recognition:
    if not speech.windows:
        return recognition
    mel = mel_spectrogram(speech.levelled())
    return structs.replace(
        recognition,
        fingerprint=fingerprint(mel, speech.mask, shipped_weights("fingerprint")),
        second_voice=find_second_voice(mel, speech.mask, shipped_weights("speaker")),
    )
