import csv
import io
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import Workbook
from openpyxl.styles import Font

from speakscore.records import Task
from speakscore.tabular.manifest import read_audio_table
from speakscore.tabular.reader import Row, RowError, TableError, parse_table
from speakscore.tabular.workbook import visible_sheets

CLEAN = 'audio,item_id,text,overall\na.wav,007,"Well, café",7.5\nb.wav,010,Yes,6\n'
VALUES = [("a.wav", "007", "Well, café", 7.5), ("b.wav", "010", "Yes", 6)]


def parse(data):
    return parse_table(data.encode() if isinstance(data, str) else data, ["audio"])


def values(table):
    assert not table.problems
    return [(*map(row.text, ("audio", "item_id", "text")), row.number("overall")) for row in table.rows]


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", ",\n") + ",,,,\n\n",
        CLEAN.replace("7.5", "7.5,").replace("6", "6,"),
        CLEAN.replace("audio,item_id", " AUDIO , Item ID"),
        CLEAN.replace("é", "e\u0301").replace("7.5", "７．５").replace(", ", ",\u00a0"),
        "Audio\nExported by,me\n\n" + CLEAN,
        "sep=;\naudio;item_id;text;overall\na.wav;007;Well, café;7,500\n;;;\nb.wav;010;Yes;6\n",
        "audio\titem_id\ttext\toverall\na.wav\t007\tWell, café\t7,5\nb.wav\t010\tYes\t6",
    ],
)
def test_tables_as_people_save_them_read_alike(saved):
    assert values(parse(saved)) == VALUES


def test_a_workbook_reads_as_it_is_shown():
    book = Workbook()
    book.active.append(["Notes on the ratings"])
    sheet = book.create_sheet()
    for cells in (["Ratings"], [], ["Audio", "Item ID", "Text", "Overall"], ["a.wav", 7, "Well, café", 7.5]):
        sheet.append(cells)
    sheet.append(["b.wav", "010", "Yes", 6.0, None, "a remark in the margin"])
    sheet["B4"].number_format = "000"
    book.save(saved := io.BytesIO())
    table = parse(saved.getvalue())
    assert values(table) == VALUES
    assert [row.line for row in table.rows] == [4, 5]


def test_a_bad_row_is_named_and_loses_no_other():
    table = parse('audio,text\n\na,"two\nlines"\nb,one, too many\nc,"never closed\nd,fine\ne,"also fine"\n')
    assert [(row.line, row.text("audio")) for row in table.rows] == [(3, "a"), (7, "d"), (8, "e")]
    assert [problem.line for problem in table.problems] == [5, 6]
    assert "3 cells" in str(table.problems[0])


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "is empty"),
        (b"audio,text\n", "no rows"),
        (b"file,text\na,b\n", "no column 'audio'. Line 1 holds: file, text"),
        (b"audio,Text,text\na,b,c\n", "two columns named 'text'"),
        (CLEAN.encode("cp1252"), r"not UTF-8 text \(line 2\)"),
        (b"PK\3\4 and no more", "not an xlsx"),
    ],
)
def test_an_unreadable_table_names_the_cause(data, cause):
    with pytest.raises(TableError, match=cause):
        parse(data)


@pytest.mark.parametrize("written", ["1,234", "about 7", "inf", "#DIV/0!", "1_0", "1,2,3"])
def test_a_doubtful_number_is_refused(written):
    with pytest.raises(RowError, match="Line 9: overall is"):
        Row(9, {"overall": written}).number("overall")


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(st.lists(st.text('ab ,;\t"\né', max_size=8), min_size=1, max_size=5), st.sampled_from(",;\t"))
def test_any_text_comes_back_whatever_the_separator(texts, separator):
    rows = [["audio", "text"], *(["a", text] for text in texts)]
    csv.writer(saved := io.StringIO(), delimiter=separator).writerows(rows)
    assert [row.cells["text"] for row in parse(saved.getvalue()).rows] == [text.strip() for text in texts]


def test_an_audio_table_gives_tasks_and_names_its_bad_rows(tmp_path):
    (tmp_path / "clips").mkdir()
    (tmp_path / "clips" / "a.wav").touch()
    (tmp_path / "answers.csv").write_text(
        "Audio,Speaker,Item,Language,Prompt,Keywords,Text\n"
        "clips\\a.wav,0007,q1,en-GB,Why?,sun; solar power,Read me\n"
        "clips/b.wav\nC:\\clips\\a.wav\nclips/a.wav,,,xx\n,0008\n"
    )
    table = read_audio_table(tmp_path / "answers.csv", ignore_text=True)
    (row,) = table.rows
    assert (row.id, row.speaker, row.item_id) == ("clips/a.wav", "0007", "q1")
    assert row.audio == tmp_path / "clips" / "a.wav"
    assert row.task == Task(prompt="Why?", keywords=("sun", "solar power"))
    causes = ["no audio file", "Windows drive", "'xx' is not supported", "empty"]
    for line, (problem, cause) in enumerate(zip(table.problems, causes, strict=True), 3):
        assert problem.line == line
        assert cause in problem.cause


def test_reading_text_imports_nothing_slow():
    code = (
        "import sys, speakscore.tabular.manifest; sys.exit(bool({'pandas', 'openpyxl'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def saved_workbook(book: Workbook) -> bytes:
    book.save(file := io.BytesIO())
    return file.getvalue()


def test_a_table_on_two_sheets_is_refused_rather_than_half_read():
    book = Workbook()
    for sheet in (book.active, book.create_sheet("Class B")):
        sheet.append(["audio", "overall"])
        sheet.append([f"{sheet.title}.wav", 3])
    with pytest.raises(TableError, match="sheet 'Sheet' and on sheet 'Class B'"):
        parse(saved_workbook(book))
    book["Class B"].sheet_state = "hidden"
    assert len(parse(saved_workbook(book)).rows) == 1


def test_a_cell_that_is_merged_over_rows_stands_in_each():
    book = Workbook()
    for cells in (["Ratings"], ["audio", "speaker"], ["a", "ann"], ["b"], ["c"], ["d", "bo"]):
        book.active.append(cells)
    for merged in ("A1:B1", "B3:B4"):
        book.active.merge_cells(merged)
    assert [row.text("speaker") for row in parse(saved_workbook(book)).rows] == ["ann", "ann", None, "bo"]


def test_a_path_is_found_however_its_accents_are_written_and_unused_columns_are_named(tmp_path):
    (tmp_path / "caf\u00e9.wav").touch()
    (tmp_path / "t.csv").write_text("audio,Reference text\ncafe\u0301.wav,Hello", "utf-8")
    table = read_audio_table(tmp_path / "t.csv")
    assert (len(table.rows), table.notice) == (1, "Columns that are not used: reference_text.")


def book_of(row_count):
    book = Workbook()
    for row in [("audio", "overall"), *((f"{number}.wav", number) for number in range(row_count))]:
        book.active.append(row)
    return book


@pytest.mark.parametrize(
    ("cells", "value"), [(["XFD1"], None), (["XFD2", "XFD3"], None), (["XFD2"], "a note"), (["A99999"], None)]
)
def test_a_far_cell_does_not_widen_every_row(cells, value):
    book = book_of(50)
    plain = parse(saved_workbook(book))
    for cell in cells:
        book.active[cell] = value
        book.active[cell].font = Font(bold=True)
    (lines,) = visible_sheets(saved_workbook(book)).values()
    assert {len(row) for _, row in lines} == {3 if value else 2}
    assert parse(saved_workbook(book)) == plain


def test_a_workbook_that_is_nearly_all_empty_cells_is_refused():
    book = book_of(1000)
    for column in range(3, 6000):
        book.active.cell(1, column, f"column {column}")
    with pytest.raises(TableError, match="more than 5,000,000 empty cells"):
        parse(saved_workbook(book))


def test_merged_cells_are_found_on_their_own_sheet_and_past_an_empty_column():
    book = Workbook()
    for title, merged in [("first", "C2:C3"), ("second", "C1:C2")]:
        sheet = book.create_sheet(title, 0)
        for line in "123":
            sheet.append([line, None, f"speaker {line}"])
        sheet.merge_cells(merged)
    sheets = visible_sheets(saved_workbook(book))
    assert [cells[1] for _, cells in sheets["first"]] == ["speaker 1", "speaker 2", "speaker 2"]
    assert [cells[1] for _, cells in sheets["second"]] == ["speaker 1", "speaker 1", "speaker 3"]
