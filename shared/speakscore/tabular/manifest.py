"""Tables that list recordings, and what each candidate was asked to do."""

import os
import unicodedata
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath

from speakscore.languages import language_code, language_codes
from speakscore.records import MAX_ANSWER_S, Task
from speakscore.tabular.reader import Row, RowError, read_table

_COLUMNS = (
    *("audio", "id", "language", "speaker", "item_id", "item", "group"),
    *("text", "prompt", "keywords", "topic", "samples", "answer_s"),
)


@dataclass(frozen=True)
class AudioRow:
    id: str  # the `audio` cell where the table gives none
    audio: Path
    task: Task
    speaker: str | None
    item_id: str | None
    group: str | None
    row: Row  # its line, and the other columns


@dataclass(frozen=True)
class AudioTable:
    columns: tuple[str, ...]
    rows: tuple[AudioRow, ...]
    problems: tuple[RowError, ...]  # in the order of their lines

    @property
    def notice(self) -> str | None:
        """A warning about unused columns: a text under another heading would be ignored without notice."""
        others = [column for column in self.columns if column not in _COLUMNS]
        return f"Columns that are not used: {', '.join(others)}." if others else None


def read_audio_table(path: Path, language: str = "en", ignore_text: bool = False) -> AudioTable:
    """Read a table of recordings. `language` applies to the rows that name none."""
    table = read_table(path, required=["audio"])
    rows, problems = [], list(table.problems)
    languages = language_codes()
    for row in table.rows:
        try:
            audio = _audio_path(row, path.parent)
            task = Task(
                language=_language(row, languages) or language,
                text=None if ignore_text else row.text("text"),
                prompt=row.text("prompt"),
                keywords=row.items("keywords"),
                samples=row.items("samples", "|\n"),
                topic=row.text("topic"),
                answer_s=_answer_s(row),
            )
        except RowError as error:
            problems.append(error)
            continue
        name = row.text("id") or row.cells["audio"].replace("\\", "/")
        item_id = row.text("item_id") or row.text("item")
        rows.append(AudioRow(name, audio, task, row.text("speaker"), item_id, row.text("group"), row))
    return AudioTable(table.columns, tuple(rows), tuple(sorted(problems, key=lambda error: error.line)))


def _audio_path(row: Row, folder: Path) -> Path:
    written = row.cells.get("audio")
    if not written:
        raise RowError(row.line, "the audio cell is empty.")
    name = written.replace("\\", "/")
    # macOS writes an accent as a character of its own.
    for spelling in (name, *(unicodedata.normalize(form, name) for form in ("NFC", "NFD"))):
        if os.path.isfile(folder / spelling):  # noqa: PTH113, since Path.is_file raises on a long name
            return folder / spelling
    if PureWindowsPath(written).drive and os.name != "nt":
        raise RowError(row.line, f"{written} is on a Windows drive. Give the path relative to the table.")
    raise RowError(row.line, f"there is no audio file {folder / name}.")


def _answer_s(row: Row) -> float | None:
    answer_s = row.number("answer_s")
    if answer_s is not None and not 1 <= answer_s <= MAX_ANSWER_S:
        raise RowError(
            row.line, f"answer_s is {answer_s:g}. Give the seconds allowed, from 1 to {MAX_ANSWER_S}."
        )
    return answer_s


def _language(row: Row, languages: list[str]) -> str | None:
    written = row.text("language")
    if written is None:
        return None
    code = language_code(written)
    if code not in languages:
        raise RowError(row.line, f"the language {written!r} is not supported. Use {' or '.join(languages)}.")
    return code
