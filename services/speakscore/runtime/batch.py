"""Sending many recordings to a running service, in a way that can be stopped and started again."""

import hashlib
import json
import mimetypes
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from speakscore.audio.decoding import MAX_BYTES
from speakscore.client import ApiError, Client, Fields
from speakscore.errors import SpeakscoreError
from speakscore.tabular.manifest import read_audio_table

_NAMES_SHOWN = 5


class EntryError(SpeakscoreError):
    """One recording cannot be sent. The others can."""


@dataclass(frozen=True)
class BatchEntry:
    name: str  # the table's id, or the path within the folder
    audio: Path
    fields: Fields


@dataclass(frozen=True)
class Listing:
    entries: list[BatchEntry]
    problems: list[str]
    notice: str | None


def _is_a_document(path: Path) -> bool:
    """Tell from its name whether a file is plainly not audio. The service checks the rest by content."""
    kind = mimetypes.guess_type(path.name)[0] or ""
    return kind.startswith(("text/", "image/")) or path.suffix.lower() in {".json", ".pdf", ".xlsx", ".zip"}


def _visible_files(folder: Path) -> Iterator[Path]:
    for path in sorted(folder.iterdir()):
        if not path.name.startswith("."):
            yield from _visible_files(path) if path.is_dir() and not path.is_symlink() else [path]


def _list_folder(folder: Path, language: str | None) -> Listing:
    # A name that is not UTF-8 can be neither sent nor written to the table as it is.
    named = {path: path.relative_to(folder).as_posix() for path in _visible_files(folder)}
    named = {path: name.encode(errors="backslashreplace").decode() for path, name in named.items()}
    entries = [
        BatchEntry(name, path, {"language": language})
        for path, name in named.items()
        if not _is_a_document(path)
    ]
    skipped = [name for path, name in named.items() if _is_a_document(path)]
    notice = f"Skipped {len(skipped)} as not audio: {', '.join(skipped[:_NAMES_SHOWN])}"
    return Listing(entries, [], notice if skipped else None)


def _list_table(path: Path, language: str | None, ignore_text: bool) -> Listing:
    # With no language the service chooses: the model's, or that of the row's item.
    table = read_audio_table(path, language or "", ignore_text)
    entries = []
    for row in table.rows:
        task = row.task
        fields = Fields(
            language=task.language or None, text=task.text, prompt=task.prompt, keywords=task.keywords
        )
        if task.topic or task.samples or task.answer_s:  # without them, a resumed batch keeps its keys
            fields |= Fields(topic=task.topic, samples=task.samples, answer_s=task.answer_s)
        labels = Fields(speaker=row.speaker, item_id=row.item_id, group=row.group)
        entries.append(BatchEntry(row.id, row.audio, fields | labels))
    return Listing(entries, [str(problem) for problem in table.problems], table.notice)


def list_source(source: Path, language: str | None, ignore_text: bool) -> Listing:
    if source.is_dir():
        return _list_folder(source, language)
    if (mimetypes.guess_type(source.name)[0] or "").startswith(("audio/", "video/")):
        return Listing([BatchEntry(source.name, source, {"language": language})], [], None)
    return _list_table(source, language, ignore_text)


class Batch:
    """A resumable upload of many recordings.

    A recording's idempotency key comes from its name, content and fields, so it is never scored twice. The
    journal only saves sending the audio again; losing it, or its last line, does no harm.
    """

    def __init__(self, client: Client, journal: Path, name: str, shared: Fields) -> None:
        self._client = client
        self._journal = journal
        self._name = name
        self._shared = shared
        self.sent_again = 0  # since the service no longer had them
        journal.parent.mkdir(parents=True, exist_ok=True)
        journal.touch()
        lines = (line.partition(" ") for line in journal.read_text().splitlines())
        self._sent = {key: response_id for key, _, response_id in lines}

    def send(self, entry: BatchEntry) -> str:
        """Submit a recording unless it was sent already, and return the answer's id."""
        try:
            if entry.audio.stat().st_size > MAX_BYTES:
                raise EntryError(f"The file is larger than {MAX_BYTES // 2**20} MB.")
            audio = entry.audio.read_bytes()
        except OSError as error:
            raise EntryError(f"The file cannot be read: {error.strerror}.") from error
        fields = entry.fields | self._shared | Fields(metadata={"source": entry.name})
        content = [self._name, fields, hashlib.sha256(audio).hexdigest()]
        key = hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()
        if (known := self._sent.get(key)) and self._still_exists(known):
            return known
        self.sent_again += bool(known)
        try:
            response_id = self._client.submit(audio, idempotency_key=key, **fields).id
        except ApiError as error:
            # A bad option would fail every row alike, and ends the run instead.
            if error.status in (400, 413, 422) and error.code not in ("unknown_model", "callback_refused"):
                raise EntryError(error.detail) from error
            raise
        with self._journal.open("a") as journal:
            journal.write(f"\n{key} {response_id}")
        return response_id

    def _still_exists(self, response_id: str) -> bool:
        try:
            self._client.get(response_id)
        except ApiError as error:
            if error.status != 404:
                raise
            return False
        return True
