import io

import av
import numpy as np
import pytest

from recipes.degrade import encoded
from speakscore.asr import silero
from speakscore.asr.recognisers.whisper.encoder import Encoder
from speakscore.asr.stage import recognise, recognise_so_far
from speakscore.audio.decoding import AudioError, Decoder, decode
from speakscore.records import Recipe, Task, pack
from speakscore.sample import SAMPLE

SPEECH = decode(SAMPLE.read_bytes())
RECIPE = Recipe(feature_version=2)


class Cache(dict):
    def put(self, key, data):
        assert key not in self
        self[key] = data


def as_recorded(samples, form):
    """The bytes that a browser gives: a container with no length, in fragments."""
    if form == "wav":
        data = encoded(samples, rate_hz=48_000)
        at = data.index(b"data") + 4
        return data[:4] + b"\xff" * 4 + data[8:at] + b"\xff" * 4 + data[at + 4 :]
    codec, file = "aac" if form == "mp4" else "libopus", io.BytesIO()
    options = {"movflags": "empty_moov", "frag_duration": "1000000"} if form == "mp4" else {"live": "1"}
    source = av.open(io.BytesIO(encoded(samples, form, codec, 48_000, 32_000)))
    with source, av.open(file, "w", form, options=options) as output:
        track = output.add_stream_from_template(source.streams.audio[0])
        for packet in source.demux():
            if packet.size:
                packet.stream = track
                output.mux(packet)
    return file.getvalue()


@pytest.mark.parametrize("form", ["webm", "ogg", "mp4", "wav"])
def test_a_growing_recording_decodes_to_the_same_samples_wherever_it_is_cut(form):
    data = as_recorded(SPEECH, form)
    whole, decoder, lengths = decode(data), Decoder(), []
    for size in np.sort(np.random.default_rng(0).integers(len(data), size=80)):
        try:
            start = decoder.so_far(data[:size])
        except AudioError:
            assert size < len(data) / 2
            decoder = Decoder()
            continue
        assert np.array_equal(start, whole[: len(start)])
        lengths.append(len(start))
    assert lengths[-1] > len(whole) - 40_000
    assert np.array_equal(decoder.whole(data), whole)


def test_a_streamed_answer_gets_the_uploads_result_and_no_work_is_done_twice(monkeypatch):
    data, task = as_recorded(np.tile(np.pad(SPEECH, 8000), 6), "webm"), Task(prompt="Which season?")
    encoded_lengths, chunk_counts = [], []
    encode, advance = Encoder.__call__, silero.advance
    monkeypatch.setattr(Encoder, "__call__", lambda *a: encoded_lengths.append(len(a[1])) or encode(*a))
    monkeypatch.setattr(silero, "advance", lambda *a: chunk_counts.append(len(a[0])) or advance(*a))
    uploaded, cache = recognise(data, task, RECIPE), Cache()
    for_upload = encoded_lengths.copy()
    encoded_lengths.clear()

    transcripts = [recognise_so_far(data[: len(data) * n // 12], task, RECIPE, cache) for n in range(13)]
    assert transcripts[:3] == [""] * 3
    assert transcripts[-1].count("weather") >= 3
    assert all(uploaded.text.startswith(transcript) for transcript in transcripts)
    chunk_counts.clear()
    assert pack(recognise(data, task, RECIPE, cache)) == pack(uploaded)
    assert sorted(encoded_lengths) == sorted(for_upload)
    assert len(chunk_counts) == 1


@pytest.mark.parametrize("recipe", [Recipe(), Recipe(aligner="none", feature_version=2)])
def test_a_recipe_that_cannot_stream_does_nothing_early(recipe):
    cache = Cache()
    assert recognise_so_far(encoded(np.tile(SPEECH, 6)), Task(), recipe, cache) == ""
    assert not cache
