"""Recognises and measures rated answers, and caches the results so that a second run is quick."""

import hashlib
import os
import uuid
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Protocol

from speakscore.asr import stage as asr
from speakscore.audio.decoding import MAX_BYTES, decode
from speakscore.errors import SpeakscoreError
from speakscore.features.stage import measure
from speakscore.modelling.fingerprints import ASR_PACKAGES, FEATURE_PACKAGES, digest_of_packages
from speakscore.records import Features, Recipe, Recognition, Task, pack, unpack
from speakscore.runtime.pipeline import extract
from speakscore.settings.speech import SpeechSettings


class UnreadableError(SpeakscoreError):
    """One answer's audio cannot be read. The other answers can still be used."""


class ExtractionCache(Protocol):
    """A source of recordings, and a cache of what is extracted from them."""

    def audio(self, source: str) -> bytes: ...

    def get(self, source: str, key: str) -> bytes | None: ...

    def put(self, source: str, key: str, data: bytes) -> None: ...


class FileCache:
    """A cache in a folder, keyed by content: a moved file is found again and a changed one is not."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._digest = cache(lambda source: hashlib.sha256(self.audio(source)).hexdigest())

    def audio(self, source: str) -> bytes:
        try:
            with Path(source).open("rb") as file:
                return file.read(min(os.fstat(file.fileno()).st_size, MAX_BYTES) + 1)
        except OSError as error:
            raise UnreadableError(f"{source} cannot be read: {error.strerror}.") from error

    def _path(self, source: str, key: str) -> Path:
        digest = self._digest(source)
        return self._folder / digest[:2] / f"{digest}-{key}"

    def get(self, source: str, key: str) -> bytes | None:
        path = self._path(source, key)
        return path.read_bytes() if path.exists() else None

    def put(self, source: str, key: str, data: bytes) -> None:
        path = self._path(source, key)
        draft = path.with_name(uuid.uuid4().hex)
        try:
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)  # it holds transcripts
            path.parent.mkdir(exist_ok=True)
            with draft.open("wb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
        except OSError as error:
            raise SpeakscoreError(f"The cache {self._folder} cannot be written: {error.strerror}.") from error


@dataclass(frozen=True)
class CachedRecognition:
    recording: str  # the SHA-256 of the audio
    recognition: Recognition


def _key(*parts: object) -> str:
    return hashlib.sha256(pack(parts)).hexdigest()[:24]


@cache
def _recogniser_identity(name: str | None) -> object:
    """The name, the device, and for a model in a folder the size and time of its files."""
    folder = Path(name.partition(":")[2]) if name else None
    files = sorted(folder.rglob("*")) if folder and folder.is_dir() else []
    return name, SpeechSettings().device, [(path.stat().st_size, path.stat().st_mtime_ns) for path in files]


def recognition_key(task: Task, recipe: Recipe) -> str:
    """A digest of all that decides a recognition, apart from the audio."""
    redecodes_gaps = recipe.redecodes_gaps_of(task)
    recipe = replace(
        recipe.for_recognition,
        second_recogniser=recipe.second_recogniser if task.keywords else None,
        redecode_gaps=redecodes_gaps,
    )
    recognisers = [_recogniser_identity(name) for name in (recipe.recogniser, recipe.second_recogniser)]
    read_by_asr = replace(task, prompt=None, keywords=(), samples=(), topic=None, answer_s=None, rates=None)
    return _key(digest_of_packages(ASR_PACKAGES), recipe, redecodes_gaps, recognisers, read_by_asr)


def features_key(task: Task, recipe: Recipe) -> str:
    return _key(recognition_key(task, recipe), digest_of_packages(FEATURE_PACKAGES), task, recipe.unit)


def cached_extract(
    extractions: ExtractionCache,
    source: str,
    task: Task,
    recipe: Recipe,
    load: Callable[[Recipe], None] = asr.load,
) -> tuple[CachedRecognition, Features]:
    """Recognise and measure an answer. Recognition and each feature family are cached separately."""
    asr_key, feature_key = recognition_key(task, recipe), features_key(task, recipe)
    if (saved := extractions.get(source, asr_key)) is None:
        data = extractions.audio(source)
        load(recipe)
        recognition, features = extract(data, task, recipe)
        cached = CachedRecognition(hashlib.sha256(data).hexdigest(), recognition)
        extractions.put(source, feature_key, pack(features))
        extractions.put(source, asr_key, pack(cached))
        return cached, features
    cached, saved = unpack(CachedRecognition, saved), extractions.get(source, feature_key)
    features = unpack(Features, saved) if saved else Features()
    missing = tuple(family for family in recipe.families if family not in features.families)
    if cached.recognition.words and (missing or not saved):
        new = measure(
            cached.recognition,
            task,
            replace(recipe, families=missing),
            lambda: decode(extractions.audio(source)),
        )
        features = replace(new, families=features.families | new.families)
        extractions.put(source, feature_key, pack(features))
    wanted = {family: features.families[family] for family in recipe.families if family in features.families}
    return cached, replace(features, families=wanted)
