"""Results as a CSV table that is safe to open in a spreadsheet."""

import csv
import io
import json
import re
import tempfile
from collections.abc import Generator, Iterable, Mapping
from typing import Any

from speakscore.result import Result
from speakscore.tabular.reader import column_name

# Spreadsheets skip leading blanks, and Japanese ones also take the full-width signs.
_FORMULA = re.compile(r"[\t\r\n]|[\s\x00-\x1f\ufeff]*[=+\-@＝＋－＠]")
MEASURE_PREFIX, MACHINE_PREFIX = "measure_", "machine_"
STEP_ROWS = 100
_CHUNK_CHARACTERS = 1 << 16

_ITEM_FIELDS = ("version", "correct", "credit", "category")
_TEST_FIELDS = ("id", "total", "ability", "low", "high", "passed", "band", "cefr", "provisional")
_FIRST_COLUMNS = ("id", "revision", "status", "speaker", "group", "item_id", "language")
_LAST_COLUMNS = (
    *("needs_review", "flags", "reason_kind", "reason_code", "reason_detail", "completeness", "choice"),
    *(f"item_{name}" for name in _ITEM_FIELDS),
    *("duration_s", "transcript", "model", "model_version", "created_at", "updated_at", "metadata"),
    *("cefr", "cefr_low", "cefr_high", "settled_by", "machine_reason_code", "raters", "ratings"),
    *(f"test_{name}" for name in _TEST_FIELDS),
)


def cell(value: Any) -> Any:
    """Escape a value: text that a spreadsheet would run as a formula gets a leading apostrophe."""
    if isinstance(value, bool):
        return str(value).lower()
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value


def csv_chunks(
    results: Iterable[tuple[Mapping[str, Any], Result]], extra_columns: Iterable[str] = ()
) -> Generator[bytes, None, None]:
    """Yield the CSV in chunks. Each result comes with the cells that it lacks. `extra_columns` go first.

    The traits and measures are known only after the last result, so the rows wait in a temporary file.
    Empty chunks come meanwhile, at which the caller may pause or stop.
    """
    scores: dict[str, None] = {}
    machine: dict[str, None] = {}
    measures: dict[str, None] = {}
    with tempfile.TemporaryFile("w+", encoding="ascii") as spool:
        for count, (extra_values, result) in enumerate(results, 1):
            scored = _scores(result)
            measured = {MEASURE_PREFIX + name: value for name, value in result.measures.items()}
            by_machine = _machine_scores(result)
            machine.update(dict.fromkeys(by_machine))
            scores.update(dict.fromkeys(scored))
            measures.update(dict.fromkeys(measured))
            cells = {**_fixed_cells(result), **scored, **by_machine, **measured, **extra_values}
            spool.write(json.dumps(cells) + "\n")
            if count % STEP_ROWS == 0:
                yield b""
        spool.seek(0)

        columns = [*extra_columns, *_FIRST_COLUMNS, *scores, *_LAST_COLUMNS, *machine, *measures]
        text = io.StringIO()
        text.write("\ufeff")  # Without a BOM, Excel reads UTF-8 as the machine's code page.
        # Quotes keep a semicolon or a tab inside its cell in spreadsheets that also split on those.
        writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
        writer.writerow(map(cell, columns))
        for line in spool:
            row = json.loads(line)
            writer.writerow([cell(row.get(column)) for column in columns])
            if text.tell() > _CHUNK_CHARACTERS:
                yield text.getvalue().encode()
                text.seek(0)
                text.truncate()
        yield text.getvalue().encode()


def score_column(trait: str) -> str:
    """A trait's column. One that would be taken for another, such as `language`, gets a prefix."""
    name = column_name(trait)
    is_taken = name in _FIRST_COLUMNS + _LAST_COLUMNS or name.startswith((MEASURE_PREFIX, MACHINE_PREFIX))
    return f"score_{trait}" if is_taken else trait


def _scores(result: Result) -> dict[str, float]:
    columns: dict[str, float] = {}
    for trait, score in (result.scores or {}).items():
        name = score_column(trait)
        columns |= {name: score.value, f"{name}_low": score.low, f"{name}_high": score.high}
    return columns


def _machine_scores(result: Result) -> dict[str, float]:
    """Return the machine's own scores, whether or not a final rating has replaced them."""
    scores = result.settled.machine_scores if result.settled else result.scores
    return {MACHINE_PREFIX + trait: score.value for trait, score in (scores or {}).items()}


def _fixed_cells(result: Result) -> dict[str, Any]:
    cefr, settled = result.cefr, result.settled
    machine_reason = settled.machine_reason if settled else result.reason
    return {
        **{column: getattr(result, column) for column in _FIRST_COLUMNS},
        **{f"item_{name}": result.item and getattr(result.item, name) for name in _ITEM_FIELDS},
        **({"cefr": cefr.level, "cefr_low": cefr.low, "cefr_high": cefr.high} if cefr else {}),
        "settled_by": settled and "; ".join(sorted(set(settled.raters.values()))),
        "machine_reason_code": machine_reason and machine_reason.code,
        "needs_review": result.needs_review,
        "flags": " ".join(flag.code for flag in result.flags),
        "reason_kind": result.reason and result.reason.kind,
        "reason_code": result.reason and result.reason.code,
        "reason_detail": result.reason and result.reason.detail,
        "completeness": result.reading and result.reading.completeness,
        "choice": result.choice,
        "duration_s": result.audio and result.audio.duration_s,
        "transcript": result.transcript and result.transcript.text,
        "model": result.model and result.model.name,
        "model_version": result.model and result.model.version,
        "created_at": result.created_at.isoformat(),
        "updated_at": result.updated_at.isoformat(),
        "metadata": json.dumps(result.metadata, ensure_ascii=False) if result.metadata else None,
    }
