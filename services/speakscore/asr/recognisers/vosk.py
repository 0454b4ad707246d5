"""The Vosk recogniser, loaded by a model's name or folder."""

import ctypes
import json
import os
import re
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock
from typing import Any

import httpx
import numpy as np
from filelock import FileLock
from rich.console import Console
from rich.progress import Progress

from speakscore.asr.recognisers.base import RecogniserError, Transcription
from speakscore.asr.vad import Speech
from speakscore.extras import require
from speakscore.languages import Language
from speakscore.records import FRAME_S, SAMPLE_RATE_HZ, Word
from speakscore.settings.speech import SpeechSettings

MODELS_URL = "https://alphacephei.com/vosk/models"

_NAME = re.compile(r"vosk-model[\w.-]+")
_NOISE = re.compile(r"\[.*\]|<.*>")  # [unk], <UNK>, [noise]
_RANDOM_LOCK = Lock()


def _download(name: str, folder: Path) -> None:
    """Download and unpack a model.

    Vosk's own download prints to standard output, exits on a bad name, and can leave half a model.
    """
    url = f"{MODELS_URL}/{name}.zip"
    with TemporaryDirectory(dir=folder.parent) as scratch:
        archive = Path(scratch, "model.zip")
        try:
            with (
                httpx.stream("GET", url, follow_redirects=True, timeout=30) as response,
                archive.open("wb") as file,
                Progress(console=Console(stderr=True)) as progress,
            ):
                size = response.raise_for_status().headers.get("content-length")
                bar = progress.add_task(name, total=int(size) if size else None)
                for chunk in response.iter_bytes():
                    progress.advance(bar, file.write(chunk))
            shutil.unpack_archive(archive, scratch)
            Path(scratch, name).rename(folder)
        except (httpx.HTTPError, OSError) as error:
            raise RecogniserError(f"The Vosk model {name!r} could not be downloaded: {error}") from error


def _find_or_download(name: str) -> Path:
    """The folder where speakscore or Vosk keeps a named model, downloaded first if neither has it."""
    ours = SpeechSettings().model_dir / "vosk"
    for root in (ours, os.environ.get("VOSK_MODEL_PATH"), Path.home() / ".cache" / "vosk"):
        if root and Path(root, name).is_dir():
            return Path(root, name)
    ours.mkdir(parents=True, exist_ok=True)
    with FileLock(ours / f"{name}.lock"):
        if not (ours / name).is_dir():
            _download(name, ours / name)
    return ours / name


def prepare(model: str) -> Path:
    require("vosk", f"The recogniser 'vosk:{model}'")
    folder = _find_or_download(model) if _NAME.fullmatch(model) and not Path(model).is_dir() else Path(model)
    if not any((folder / place / "final.mdl").is_file() for place in ("am", ".")):
        raise RecogniserError(
            f"{model!r} is neither the folder of a Vosk model (with am/final.mdl) "
            "nor a name such as vosk-model-small-en-us-0.15."
        )
    return folder


def _timed_in_recording(entry: dict[str, Any], frames: np.ndarray) -> Word:
    """Map a Vosk word to the recording's times.

    Vosk gets the speech without its long silences, and a word must not reach across one.
    """
    first = min(round(entry["start"] / FRAME_S), len(frames) - 1)
    word_frames = frames[first : max(round(entry["end"] / FRAME_S), first + 1)]
    longest = max(np.split(word_frames, np.flatnonzero(np.diff(word_frames) > 1) + 1), key=len)
    confidence = round(entry["conf"], 3)  # its last digits vary from run to run
    return Word(entry["word"], int(longest[0]) * FRAME_S, int(longest[-1] + 1) * FRAME_S, confidence)


def retokenise(words: Sequence[Word], language: Language) -> Iterator[Word]:
    """Split Vosk's words by the language's own rules, sharing each word's time among its characters."""
    characters = [(word, position) for word in words for position in range(len(word.text))]
    joined, end = "".join(word.text for word in words), 0
    for text in language.split(language.joiner.join(word.text for word in words)):
        start = joined.index(text, end)
        end = start + len(text)
        (first, before), (last, through) = characters[start], characters[end - 1]
        yield Word(
            text,
            round(first.start_s + first.duration_s * before / len(first.text), 3),
            round(last.start_s + last.duration_s * (through + 1) / len(last.text), 3),
            min(word.confidence for word, _ in characters[start:end]),
        )


@dataclass(frozen=True)
class Vosk:
    model: Any

    def transcribe(self, speech: Speech, language: Language) -> Transcription:
        from vosk import KaldiRecognizer

        if not speech.windows:
            return Transcription(())
        frames = np.concatenate(speech.windows)
        pcm = (np.clip(speech.window_samples(frames), -1, 1) * 32767).astype("<i2")
        chunks = (pcm[start : start + 4000].tobytes() for start in range(0, len(pcm), 4000))
        with _RANDOM_LOCK:
            # Kaldi dithers with C's rand(), so without a seed the words would depend on earlier answers.
            ctypes.CDLL(None).srand(1)
            decoder = KaldiRecognizer(self.model, SAMPLE_RATE_HZ)  # a reused one shifts word times
            decoder.SetWords(True)
            utterances = [decoder.Result() for chunk in chunks if decoder.AcceptWaveform(chunk)]
            utterances.append(decoder.FinalResult())
        words = [
            _timed_in_recording(word, frames)
            for utterance in utterances
            for word in json.loads(utterance).get("result", ())
            if not _NOISE.fullmatch(word["word"])
        ]
        return Transcription(tuple(retokenise(words, language)))


def load(model: str) -> Vosk:
    folder = prepare(model)
    from vosk import Model, SetLogLevel

    SetLogLevel(-1)
    try:
        return Vosk(Model(str(folder)))
    except Exception as error:  # Vosk raises nothing narrower
        raise RecogniserError(f"The Vosk model in {folder} is damaged or incomplete.") from error
