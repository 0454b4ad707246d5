import json
import os
import re
import shlex
import shutil

import numpy as np
import pytest
from sqlalchemy import func, select
from typer.testing import CliRunner

from recipes import constructed
from recipes.corpus import sentences
from speakscore.cli.main import app
from speakscore.errors import SpeakscoreError
from speakscore.modelling import extraction
from speakscore.modelling.datasets import stored
from speakscore.modelling.datasets.table import from_table
from speakscore.modelling.experiments.inputs import standardised_rows
from speakscore.modelling.extraction import FileCache, cached_extract
from speakscore.models.bundle import open_bundle
from speakscore.records import FeatureTable, Recipe, Task
from speakscore.responses import erasure
from speakscore.responses.tables import extractions
from speakscore.sample import SAMPLE
from speakscore.tabular.manifest import read_audio_table
from tests.support import rated
from tests.support.browser import chromium
from tests.support.corpus import needs_corpus
from tests.support.paths import DOCS
from tests.support.service import environment, new_tenant
from tests.support.stored import submit, wav
from tests.support.tools import need

FAMILIES = ",".join(rated.MEASURES)


def run(command, folder):
    """Run a command in this process, which has the models loaded, and undo its changes to the process."""
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        patch.setattr(os, "environ", environment(folder / "data"))
        return CliRunner().invoke(app, shlex.split(command), catch_exceptions=False)


def train(folder, arguments):
    return run(f"train --trait overall:1:6 --families {FAMILIES} --estimator ridge {arguments}", folder)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tables")
    rated.cached_table(folder / "train.csv", folder / "cache", 60)
    rated.cached_table(folder / "test.csv", folder / "cache", 70, seed=1)
    train(folder, "train.csv --out own --cache cache")
    return folder


def test_bad_rows_are_named_and_counted_and_lose_no_other(folder):
    (folder / "broken.wav").write_text("not audio")
    extra = [
        "0-0.wav,a,9,TD,3",
        "0-1.wav,a,9,0,0",
        "gone.wav,a,9,3,3",
        "0-2.wav,a,9,good,3",
        "broken.wav,a,9,3,3",
    ]
    text = (folder / "train.csv").read_text() + "\n".join(extra)
    (folder / "dirty.csv").write_text(
        "\ufeffRatings\n" + text.replace(",", ";").replace("overall_", "Overall ")
    )
    result = train(folder, "dirty.csv --out dirty --name own --cache cache --json")
    assert json.loads(result.stdout)["left_out"] == {
        "rated TD": 1,
        "rated 0, for no attempt": 1,
        "in bad rows": 2,
        "unscorable (not_audio)": 1,
    }
    for message in (
        "Line 65: there is no audio file",
        "Line 66: overall_1 is 'good'",
        "Line 67: The file is not",
        "With only 12 speakers",
    ):
        assert message in result.stderr
    assert open_bundle(folder / "dirty").manifest == open_bundle(folder / "own").manifest


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("train.csv --trait overall:3:6 --out new", r"Line \d+: overall_\d is 2, which is off its scale"),
        ("train.csv --trait fluency:1:6 --out new", "no column 'fluency'"),
        ("train.csv --trait overall:1:6 --out new --estimator best", "no estimator 'best'"),
        ("train.csv --trait overall:1:6 --out new --families chen,x", "no feature family 'x'"),
        ("train.csv --trait overall:1:6 --out new --families encoder --recogniser vosk:x", "needs a Whisper"),
        ("train.csv --trait overall:1:6 --out new --group-by sex", "no column 'sex'"),
        ("train.csv --trait overall:1:6 --out new --name 'a b'", "cannot name a model"),
        ("train.csv --trait overall:1:6 --out cache", "holds other files"),
        ("--trait overall:1:6 --out new", "either a table or --stored"),
    ],
)
def test_a_mistake_is_refused_before_the_long_work(folder, arguments, cause):
    with pytest.raises(SpeakscoreError, match=cause):
        run(f"train {arguments} --cache unused", folder)
    assert not (folder / "unused").exists()
    assert not (folder / "new").exists()


def test_evaluate_gives_intervals_groups_and_verdicts(folder):
    evaluation = json.loads(
        run("evaluate test.csv --model own --cache cache --group-by age:18 --json", folder).stdout
    )
    overall = evaluation["traits"]["overall"]
    assert (evaluation["answers"], evaluation["speakers"], evaluation["warnings"]) == (70, 14, [])
    r = overall["statistics"]["r"]
    assert r["passed"]
    assert 0 < r["low"] < r["value"] < r["high"]
    assert overall["statistics"]["prmse"]["value"] > 0.7
    assert {name: group["answers"] for name, group in overall["groups"].items()} == {
        "age 18 up": 35,
        "age under 18": 35,
    }


def test_a_group_is_one_group_in_any_letter_case(folder):
    (folder / "groups.csv").write_text("audio,overall,group\n0-0.wav,3,Child\n0-1.wav,4,child\n")
    answers = from_table(read_audio_table(folder / "groups.csv"), {"overall": (1, 6)}).answers
    assert [answer.groups for answer in answers] == [("Child",)] * 2


def test_evaluate_warns_of_speakers_from_training(folder):
    result = run("evaluate train.csv --model own --cache cache", folder)
    assert "12 of these 12 speakers were in the model's training data" in result.stderr
    assert "60 of these 60 recordings" in result.stderr
    assert re.search(r"Pearson r +0\.\d+ .* at least 0\.70 +pass", result.stdout)


def test_the_report_stands_alone_and_keeps_names_as_text(folder):
    lines = (folder / "test.csv").read_text().splitlines()
    marked = [lines[0] + ",group", *(line + ",<b>$x$</b>" for line in lines[1:])]
    (folder / "marked.csv").write_text("\n".join(marked))
    run("evaluate marked.csv --model own --cache cache --report out/report.html", folder)
    with chromium() as browser:
        page, requests = browser.new_page(), []
        page.on("request", lambda request: requests.append(request.url))
        page.goto((folder / "out" / "report.html").as_uri())
        assert [url for url in requests if not url.startswith("data:")] == [page.url]
        assert page.eval_on_selector_all("img", "all => all.map(each => each.naturalWidth > 0)") == [
            True,
            True,
        ]
        assert sum(int(cell or 0) for cell in page.locator(".confusion td").all_inner_texts()) == 70
        assert "<b>$x$</b>" in page.inner_text("body")
        assert "speed while speaking" in page.inner_text("body")


def test_stored_answers_train_on_sent_and_imported_ratings_and_erasure_empties_the_cache(
    store, api, tmp_path
):
    lines, ids = ["ID;Overall 1;Overall 2"], []
    for number, (speaker, _, measured, marks) in enumerate(rated.population(25)):
        ids.append(submit(store, audio=wav(number), speaker=speaker))
        rated.shelve(stored.DatabaseCache(store, "default"), ids[-1], measured, Recipe())
        if number < 5:
            rating = {"rater": "r1", "scores": {"overall": marks[0]}, "scales": {"overall": [1, 6]}}
            assert api.post(f"/v1/responses/{ids[-1]}/ratings", json=rating).is_success
        else:
            lines.append(f"{ids[-1]};{marks[0]};{marks[1]}")
    new_tenant(store, "other")
    foreign = submit(store, "other")
    (tmp_path / "ratings.csv").write_text("\n".join([*lines, f"{foreign};3;3", lines[1]]))
    with pytest.raises(SpeakscoreError, match=r"Line 22: There is no answer.*\nLine 23: line 2 rates this"):
        run("import-ratings ratings.csv --trait overall:1:6", tmp_path)

    overall = json.loads(train(tmp_path, "--stored --out own --json").stdout)["traits"]["overall"]
    assert (overall["answers"], overall["multiply_rated"]) == (25, 20)
    with pytest.raises(SpeakscoreError, match="no rated answer"):
        train(tmp_path, "--stored --out own --tenant other")
    run("models add own", tmp_path)
    shutil.rmtree(tmp_path / "own")
    assert json.loads(run("evaluate --stored --model own --json", tmp_path).stdout)["answers"] == 25
    erasure.erase(store, "default", ids[0])
    with store.read() as conn:
        assert conn.scalar(select(func.count(extractions.c.response_id.distinct()))) == 24


def test_another_family_or_unit_does_not_recognise_again(tmp_path, monkeypatch):
    extractions, recipe = FileCache(tmp_path / "cache"), Recipe(aligner="none", families=("chen",))
    heard, first = cached_extract(extractions, str(SAMPLE), Task(), recipe)
    monkeypatch.delattr(extraction, "extract")
    moved = str(shutil.copy(SAMPLE, tmp_path))
    for unit in ("span", "answer"):
        again, more = cached_extract(
            extractions, moved, Task(), Recipe(aligner="none", families=("ros", "chen"), unit=unit)
        )
        assert (again.recognition.words, list(more.families)) == (heard.recognition.words, ["ros", "chen"])
    monkeypatch.delattr(extraction, "measure")
    assert cached_extract(extractions, moved, Task(), recipe)[1].measures == first.measures


@pytest.fixture(scope="module")
def papers(tmp_path_factory):
    folder, random = tmp_path_factory.mktemp("papers"), np.random.default_rng(0)
    rated.cached_table(folder / "ratings.csv", folder / "cache", 150, aligner="sphinx")
    for number, (_, ability, measured, _) in enumerate(rated.population(150)):
        for family in ("eng", "zcr", "vpr", "f0", "mfc"):
            values = random.normal(0.3 * ability, 1, (1, 22))
            measured.families[family] = FeatureTable(tuple(f"{family}_{n}" for n in range(22)), values)
        measured.families["kwd"] = FeatureTable(("kwd_first",), np.zeros((1, 1)))
        rated.shelve(
            FileCache(folder / "cache"), str(folder / f"0-{number}.wav"), measured, Recipe(aligner="sphinx")
        )
    return folder


def test_chens_experiments_run_on_any_table(papers):
    options = "--trait overall:1:6 --band 3 --band 4 --group-by age:18 --repeats 3 --cache cache --json"
    results = json.loads(run(f"experiment chen ratings.csv {options}", papers).stdout)
    assert list(results["bands"]) == ["1", "2", "3"]
    assert [name[0] for name in results["experiments"]] == ["1", "2", "3", "3"]
    clean = results["experiments"]["1: new speakers"]["r"]
    assert clean["bagging"]["mean"] > 0.5
    assert len(clean["tree"]["repeats"]) == 3
    assert (papers / "chen.png").read_bytes().startswith(b"\x89PNG")


def test_onos_tables_mark_what_is_missing_and_show_regression_overfitting(papers):
    results = json.loads(
        run("experiment ono ratings.csv --trait overall:1:6 --cache cache --json", papers).stdout
    )
    rows = {row["features"]: row for table in results["tables"].values() for row in table}
    assert (results["training_answers"], results["test_answers"]) == (120, 30)
    assert (rows["KWD"]["svr"], rows["DCDs"]["dimensions"]) == (None, 3)
    assert rows["ACTs"]["svr"]["rmse"] < rows["ACTs"]["regression"]["rmse"]


def test_a_wild_value_in_a_test_answer_is_kept_within_the_training_range():
    examples = rated.examples(25)
    examples[-1].inputs.rows[0, 0] = 1e6
    rows, _ = standardised_rows(examples, rated.layout(), np.arange(25) < 20)
    assert rows[-1, 0] == rows[:20, 0].max()


@pytest.mark.parametrize("language", ["en", pytest.param("ja", marks=needs_corpus)])
def test_onos_four_traits_train_and_serve_on_constructed_answers(language, tmp_path):
    if language == "en":
        need("espeak-ng")
    speakers = {"en": constructed.english_speakers, "ja": constructed.japanese_speakers}[language](1)
    constructed.write_table(tmp_path / "ratings.csv", language, speakers, 4)
    page = (DOCS / "training.md").read_text("utf-8").replace("\\\n", "")
    command = re.search(r"^speakscore (train ratings\.csv .*richness.*)$", page, re.MULTILINE)[1]
    options = "--families chen,decoded,vocabulary,content --cache cache --json"
    options += " --recogniser whisper:openai/whisper-base"  # quicker than the default for Japanese
    by_trait = json.loads(run(f"{command} {options}", tmp_path).stdout)["traits"]
    assert (
        min(by_trait[trait]["statistics"]["r"]["value"] for trait in ("fluency", "content", "richness")) > 0.6
    )

    header, row = (tmp_path / "ratings.csv").read_text("utf-8").splitlines()[:2]
    (tmp_path / "one.csv").write_text(f"{header}\n{row}", "utf-8")
    result = json.loads(run("score --manifest one.csv --model s-cat --json", tmp_path).stdout)
    assert (result["language"], tuple(result["scores"])) == (language, constructed.TRAITS)


def test_a_row_for_each_rater_trains_the_same_model_as_a_column_for_each(folder):
    rows = [line.split(",") for line in (folder / "train.csv").read_text().split()[1:]]
    lines = [f"{row[0]},{row[1]},r{n},{row[3 + n]}" for n in (0, 1) for row in rows]
    (folder / "long.csv").write_text("\n".join(["audio,speaker,rater,overall", *lines]))
    train(folder, "long.csv --out long --name own --cache cache")
    assert open_bundle(folder / "long").model_name == open_bundle(folder / "own").model_name


def test_evaluate_names_its_model_and_finds_one_that_was_added(folder):
    reference = run("models add own", folder).stdout.strip()
    assert run(f"evaluate test.csv --model {reference} --cache cache", folder).stdout.startswith(
        f"Evaluation of {reference}"
    )


def test_the_rows_of_one_recording_are_pooled_or_named(folder):
    rows = [
        "0-0.wav,a,r1,3,",
        "0-0.wav,a,r2,4,",
        "0-1.wav,a,r1,3,",
        "0-1.wav,b,r2,3,",
        *["0-2.wav,a,r1,3,"] * 2,
    ]
    (folder / "pooled.csv").write_text("\n".join(["audio,speaker,rater,overall,overall_1", *rows]))
    dataset = from_table(read_audio_table(folder / "pooled.csv"), {"overall": (1, 6)})
    assert ([answer.ratings["overall"].target for answer in dataset.answers], dataset.left_out) == (
        [3.5],
        {"in bad rows": 2},
    )


@needs_corpus
def test_a_mapping_from_the_shipped_traits_trains_is_accepted_and_scores(tmp_path):
    rows = [
        f"{one.path},{one.speaker},{one.text},{1 + one.ratings[0] / 2}" for one in sentences("train")[::80]
    ]
    (tmp_path / "ratings.csv").write_text("\n".join(["audio,speaker,text,band", *rows]))
    command = re.search(
        r"^speakscore (train .*--families scores.*)$", (DOCS / "training.md").read_text(), re.M
    )
    report = json.loads(run(f"{command[1]} --cache cache --json", tmp_path).stdout)
    assert report["traits"]["band"]["statistics"]["r"]["value"] > 0.7
    assert run("models add band", tmp_path).stdout.startswith("band@")
    result = json.loads(run(f"score {SAMPLE} --model band --json", tmp_path).stdout)
    assert list(result["scores"]) == ["band"]
    assert 4.5 < result["scores"]["band"]["value"] <= 6
