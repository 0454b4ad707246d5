import csv
import io
import wave

import av
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.io import wavfile

from recipes.degrade import encoded
from speakscore.audio import decoding
from speakscore.audio.decoding import AudioError, check, decode
from speakscore.sample import SAMPLE
from tests.support.corpus import DATA, needs_corpus

SPEECH = decode(SAMPLE.read_bytes())
FORMATS = [
    ("wav", "pcm_s24le", 44100),
    ("flac", "flac", 48000),
    ("mp3", "libmp3lame", 22050),
    ("ipod", "aac", 44100),
    ("ogg", "libopus", 48000),
    ("webm", "libopus", 48000),
    ("aiff", "pcm_s16be", 32000),
]


def refusal(data):
    with pytest.raises(AudioError) as caught:
        decode(data)
    return caught.value.code


@needs_corpus
def test_every_container_decodes_to_its_length():
    rows = list(csv.DictReader((DATA / "containers/expected.csv").read_text().splitlines()))
    lengths = {
        row["file"]: len(decode((DATA / "containers" / row["file"]).read_bytes())) / 16000 for row in rows
    }
    assert lengths == pytest.approx({row["file"]: float(row["duration_s"]) for row in rows}, abs=0.02)


@pytest.mark.parametrize("form", FORMATS)
def test_ordinary_formats_keep_length_and_level(form):
    samples = decode(encoded(SPEECH, *form))
    assert len(samples) == pytest.approx(len(SPEECH), abs=1600)
    assert samples.std() == pytest.approx(SPEECH.std(), rel=0.1)


@pytest.mark.parametrize("form", FORMATS)
@pytest.mark.parametrize("repeats", [1, 7])
def test_the_length_is_estimated_without_decoding(form, repeats):
    data = encoded(np.tile(SPEECH, repeats), *form[:2], 16000)
    assert check(data) == pytest.approx(repeats * len(SPEECH) / 16000, rel=0.1)


@pytest.mark.parametrize("other", [0, 1, -1])
def test_a_voice_survives_a_dead_or_inverted_channel(other):
    samples = decode(encoded(np.stack([other * SPEECH, SPEECH])))
    assert np.abs(samples) == pytest.approx(np.abs(SPEECH), abs=1e-3)


@pytest.mark.parametrize("channel", [0, 2, 3])
def test_a_voice_in_any_channel_of_many_is_kept(channel):
    frames = np.zeros((len(SPEECH), 6), np.int16)
    frames[:, channel] = SPEECH * 32767
    with wave.open(file := io.BytesIO(), "wb") as writer:
        writer.setparams((6, 2, 16000, 0, "NONE", ""))
        writer.writeframes(frames.tobytes())
    assert np.corrcoef(decode(file.getvalue()), SPEECH)[0, 1] > 0.99


def test_joined_streams_of_two_rates_decode_whole():
    data = b"".join(encoded(SPEECH, "adts", "aac", rate) for rate in (16000, 44100))
    assert len(decode(data)) == pytest.approx(2 * len(SPEECH), rel=0.05)


def test_bad_files_name_their_cause():
    assert refusal(b"") == "empty"
    assert refusal(b"name,score\nann,7\n" * 50) == "not_audio"
    assert refusal(b"\0" * (decoding.MAX_BYTES + 1)) == "too_large"


@pytest.mark.parametrize(
    "script", ["#EXTM3U\n#EXT-X-TARGETDURATION:9\n#EXTINF:6,\n{}\n", "ffconcat version 1.0\nfile {}\n"]
)
def test_a_playlist_reads_no_other_file(script, monkeypatch):
    monkeypatch.chdir(SAMPLE.parent)
    with pytest.raises(AudioError, match="playlist"):
        check(script.format(SAMPLE.name).encode())


def test_the_length_limit_counts_decoded_samples():
    assert len(decode(encoded(np.zeros(16000 * 600), "flac", "flac"))) == 16000 * 600
    assert refusal(encoded(np.zeros(16000 * 602), "flac", "flac")) == "too_long"


@pytest.mark.parametrize("form", [FORMATS[0], FORMATS[1], FORMATS[2], FORMATS[3], FORMATS[5]])
def test_half_a_file_is_not_taken_for_a_whole_one(form):
    data = encoded(SPEECH, *form)
    assert refusal(data[: len(data) // 2]) in ("cut_off", "undecodable", "not_audio")


@pytest.mark.parametrize("size", [0, 36, 0x7FFFFFFF, 0xFFFFFFFF])
def test_a_streamed_wav_header_is_no_sign_of_a_cut(size):
    data = bytearray(SAMPLE.read_bytes())
    data[4:8] = size.to_bytes(4, "little")
    data[40:44] = (size if size > 36 else 0).to_bytes(4, "little")
    assert len(decode(bytes(data))) == len(SPEECH)


def muxed(container, codec, tracks, default=0, options=None, **tags):
    with av.open(file := io.BytesIO(), "w", container, options=options or {}) as output:
        output.metadata.update(tags)
        streams = [output.add_stream(codec, 16000, layout="mono") for _ in tracks]
        streams[default].disposition = av.stream.Disposition.default
        for stream, samples in zip(streams, tracks, strict=True):
            frame = av.AudioFrame.from_ndarray(samples[None].astype(np.float32), "fltp", "mono")
            frame.sample_rate, frame.pts = 16000, 0
            output.mux([*stream.encode(frame), *stream.encode(None)])
    return file.getvalue()


@pytest.mark.parametrize("form", [("matroska", "flac"), ("mp4", "aac")])
@pytest.mark.parametrize("default", [0, 1])
def test_the_default_track_is_read_though_another_is_longer(form, default):
    tracks = [np.zeros(2 * len(SPEECH))]
    tracks.insert(default, SPEECH)
    samples = decode(muxed(*form, tracks, default))
    assert len(samples) == pytest.approx(len(SPEECH), abs=1600)
    assert samples.std() == pytest.approx(SPEECH.std(), rel=0.1)


@pytest.mark.parametrize("title", ["Information desk", "Xingu"])
def test_a_title_is_not_taken_for_an_mp3_header(title):
    # The first frames are the smallest, so a length that is estimated from them is far too long.
    untagged = {"write_xing": "0", "id3v2_version": "0"}
    quiet = encoded(np.zeros(16000 * 3), "mp3", "libmp3lame", bit_rate=8000)
    tag = muxed("mp3", "libmp3lame", [SPEECH[:160]], options={"write_xing": "0"}, title=title)
    data = tag[: tag.index(b"\xff\xf3")] + quiet[quiet.index(b"\xff\xf3\x18") :]
    data += muxed("mp3", "libmp3lame", [SPEECH], options=untagged)
    assert len(decode(data)) == pytest.approx(16000 * 3 + len(SPEECH), rel=0.05)


def test_a_cut_mp3_is_noticed_behind_a_large_tag():
    data = muxed("mp3", "libmp3lame", [SPEECH], comment="x" * 5000)
    assert refusal(data[: len(data) * 2 // 3]) == "cut_off"


DAMAGED = [encoded(SPEECH[:16000], *form) for form in FORMATS]


@settings(max_examples=150, deadline=None, derandomize=True)
@given(st.sampled_from(DAMAGED), st.integers(0, 700), st.binary(min_size=1, max_size=8))
def test_damage_gives_samples_or_a_named_error(data, position, junk):
    try:
        damaged = data[:position] + junk + data[position + len(junk) :]
        assert 0 <= check(damaged) <= decoding.MAX_DURATION_S
        samples = decode(damaged)
    except AudioError as error:
        assert error.detail
    else:
        assert samples.dtype == np.float32 and np.isfinite(samples).all()


def test_a_burst_far_above_full_scale_is_clipped_and_the_speech_is_kept():
    file = io.BytesIO()
    wavfile.write(file, 16000, np.concatenate([SPEECH, np.full(30, 80, np.float32)]))
    samples = decode(file.getvalue())
    assert samples.max() == 1
    assert samples[: len(SPEECH)] == pytest.approx(SPEECH)
