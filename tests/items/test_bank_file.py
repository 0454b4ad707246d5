import io

import pytest
from openpyxl import Workbook

from speakscore.items.bank_file import MAX_BYTES, BankError, parse_bank, read_bank
from speakscore.runtime.demonstration import BANK

YAML = """\
- id: 007
  kind: blank_filling
  text: Turn the light ___.
  accepted: [on, off]
  thresholds: -0.5
  model:
- id: pick
  kind: multiple_choice
  options: ["Yes, please.", No; thanks.]
  correct: No; thanks.
- id: read
  kind: reading
  text: Boats leave at 12.
  cuts: [5.5, 8]
  answer_s: 20
"""
CSV = """\
id,kind,text,accepted,options,correct,cuts,thresholds,answer_s,notes
007,blank_filling,Turn the light ___.,on|off,,,,-0.5,,easy
pick,multiple_choice,,,"Yes, please.|No; thanks.",No; thanks.,,,,
read,reading,Boats leave at 12.,,,,5.5|8,,20,
"""
EUROPEAN_CSV = """\
Our bank

ID;Kind;Text;Accepted;Options;Correct;Cuts;Thresholds;Answer s
007;Blank filling;Turn the light ___.;on | off;;;;-0,5;
pick;Multiple choice;;;"Yes, please.
No; thanks.";"No; thanks.";;;
read;Reading;Boats leave at 12.;;;;5,5|8;;20,0
"""


def problems(text: str, name: str = "bank.yaml") -> str:
    with pytest.raises(BankError) as error:
        parse_bank(text.encode(), name)
    return str(error.value)


def test_every_format_gives_the_same_items():
    items = parse_bank(YAML.encode(), "bank.yaml").items
    assert items["007"].accepted == ("on", "off")
    assert (items["read"].cuts, items["read"].thresholds, items["pick"].answer_s) == (
        (5.5, 8),
        (-0.5, 0.5),
        40,
    )
    assert parse_bank(CSV.encode(), "bank.csv").items == items
    assert parse_bank(EUROPEAN_CSV.encode("utf-8-sig"), "bank.csv").items == items

    book, file = Workbook(), io.BytesIO()
    book.active.append(["id", "kind", "text", "cuts", "answer_s"])
    book.active.append(["read", "reading", "Boats leave at 12.", "5.5|8", 20])
    book.save(file)
    assert parse_bank(file.getvalue(), "bank.xlsx").items == {"read": items["read"]}


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ("kind: essay", "kind is 'essay'"),
        ("kind: reading", "needs text"),
        ("kind: reading, text: Hi., acepted: a", "acepted is not a known field"),
        ("kind: reading, text: Hi., accepted: a", "has no use for accepted"),
        ("kind: reading, text: Hi., text: Ho.", "given twice"),
        ("kind: reading, text: Hi., cuts: [6, 4]", "cuts must rise"),
        ("kind: reading, text: Hi., cuts: [.nan]", "cuts is '.nan'"),
        ("kind: reading, text: Hi., trait: fluency", "needs cuts"),
        ("kind: reading, text: Hi., thresholds: [0]", "4 categories need 3 thresholds"),
        ("kind: reading, text: Hi., calibrated: true", "needs thresholds"),
        (
            "kind: blank_filling, text: A ___., accepted: b, thresholds: 0, calibrated: true",
            "a discrimination",
        ),
        ("kind: reading, text: Hi., picture: ../photo.png", "not a media id"),
        ("kind: blank_filling, text: No gap., accepted: a", "exactly one blank"),
        ("kind: multiple_choice, options: [a, b], correct: 1", "must be one of the options"),
        ("kind: multiple_choice, options: [a, b], correct: a, trait: overall", "right or wrong"),
        ("kind: open_answer", "shows the candidate nothing"),
        ("kind: open_answer, prompt: Hi., trait: coverage, cuts: 0.5", "needs required_words or keywords"),
    ],
)
def test_a_faulty_item_is_named_by_line_and_cause(fields, cause):
    message = problems(f"- {{id: fine, kind: reading, text: Hello.}}\n- {{id: faulty, {fields}}}")
    assert "Line 2" in message
    assert cause in message


def test_null_turns_the_stop_by_precision_off():
    forms = parse_bank(b"forms: [{id: even, mode: adaptive, standard_error: null}]", "bank.yaml").forms
    assert forms["even"].standard_error is None


def test_an_unknown_column_is_refused_with_the_way_to_keep_it():
    assert "name it note_cut_points" in problems(CSV.replace("cuts", "Cut points"), "bank.csv")


def test_a_choice_or_a_language_may_be_written_in_any_case():
    table = "id,kind,prompt,language,rates\na,Open answer,Why?,EN-gb,Delivery\n"
    item = parse_bank(table.encode(), "bank.csv").items["a"]
    assert (item.kind, item.language, item.rates) == ("open_answer", "en", "delivery")
    assert (
        parse_bank(b"{language: JA, forms: [{id: f, mode: adaptive}]}", "b.yaml").forms["f"].language == "ja"
    )


def test_all_the_faulty_rows_are_named_at_once():
    message = problems(CSV + "read,reading,Again.\n,reading,No id.\nx,reading,Hi.,,,,5 8\n", "bank.csv")
    assert [line[:7] for line in message.splitlines()[1:]] == ["Line 5:", "Line 6:", "Line 7:"]
    assert "used twice" in message


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "holds no `items`"),
        ("items: [a", "not valid YAML"),
        ("item: []", "item is not a known field"),
        ("items: [just text]", "items is 'just text'"),
        ("forms: [{id: f, mode: fixed, items: [a, a]}]", "listed twice"),
        ("items: &self [*self]", "nested too deeply"),
        ("#" * (MAX_BYTES + 1), "larger than 5 MB"),
    ],
    ids=range(7),
)
def test_a_file_that_is_no_bank_is_refused(text, cause):
    assert cause in problems(text)


def test_the_demonstration_bank_has_every_kind_and_says_that_it_is_uncalibrated():
    bank = read_bank(BANK)
    assert len({item.kind for item in bank.items.values()}) == 5
    assert not any(item.calibrated for item in bank.items.values())
    assert {media.media_type for media in bank.media.values()} == {"audio/wav", "image/png"}
    assert len(bank.forms["fixed"].items) == 6


def test_commas_separate_keywords_and_are_ambiguous_among_accepted_answers():
    header = "id,kind,prompt,text,keywords,accepted\n"
    rows = 'a,open_answer,Why?,,"family, old friend",\nb,blank_filling,,It is ___.,,"1,000km"\n'
    items = parse_bank((header + rows).encode(), "bank.csv").items
    assert (items["a"].keywords, items["b"].accepted) == (("family", "old friend"), ("1,000km",))
    assert "could be one answer or 2" in problems(header + rows.replace("1,000km", "on, off"), "bank.csv")
    assert "could be one answer or 2" in problems(YAML.replace("[on, off]", "on, off"))
