import json
import subprocess
from dataclasses import replace

import pytest

from speakscore.modelling.drift import Tables
from speakscore.monitoring.reference import build_reference
from speakscore.responses.export import score_column
from speakscore.sample import SAMPLE
from tests.support.service import SPEAKSCORE
from tests.support.stored import make_bundle, wav
from tests.support.traffic import add_model, check, population, store_answers


def drift(*arguments) -> subprocess.CompletedProcess:
    return subprocess.run([*SPEAKSCORE, "drift", *map(str, arguments)], capture_output=True, text=True)


@pytest.fixture
def model(tmp_path):
    folder = make_bundle(tmp_path / "offline")
    (folder / "reference.json").write_text(json.dumps(build_reference(population(0, 125, 8))))
    return folder


def test_an_export_gives_the_services_own_findings(store, api, tmp_path, model):
    ids = store_answers(store, add_model(store, tmp_path), population(1, shift={"snr_db": -3}))
    for settled in ids[:5]:
        rating = {"rater": "chief", "scores": {"overall": 0}, "scales": {"overall": [0, 10]}, "final": True}
        assert api.post(f"/v1/responses/{settled}/ratings", json=rating).status_code == 201
    check(store)
    table = tmp_path / "results.csv"
    table.write_bytes(api.get("/v1/export").content)
    offline, online = json.loads(drift(table, "--model", model, "--json").stdout), api.get("/v1/drift").json()
    assert offline["status"] == "drift"
    assert offline == {name: online[name] for name in offline}


@pytest.mark.parametrize("trait", ["completeness", "Language", "measure_x"])
def test_a_trait_named_like_another_column_is_read_from_its_own(tmp_path, trait):
    def renamed(answers):
        return [replace(answer, scores={trait: answer.scores["overall"]}) for answer in answers]

    folder = make_bundle(tmp_path, traits={trait: (0, 10)})
    (folder / "reference.json").write_text(json.dumps(build_reference(renamed(population(0, 125, 8)))))
    rows = [f"{a.speaker},0.5,en,{a.measures['snr_db']},{a.scores['overall']}" for a in population(1)]
    header = f"speaker,completeness,language,measure_snr_db,{score_column(trait)}"
    (tmp_path / "results.csv").write_text("\n".join([header, *rows]))
    report = Tables(str(folder), "en", False, 1).drift(tmp_path / "results.csv", None)
    assert (report.status, report.answers) == ("ok", 200)
    assert abs(report.score_shift[trait]) < 0.5


def test_a_table_can_be_the_baseline_and_a_bad_row_is_named(tmp_path, model):
    for seed in (1, 2):
        rows = [f"{a.speaker},{a.measures['snr_db']}" for a in population(seed, shift={"snr_db": -3})]
        (tmp_path / f"{seed}.csv").write_text("\n".join(["speaker,measure_snr_db", "s,loud", *rows]))
    done = drift(tmp_path / "2.csv", "--baseline", tmp_path / "1.csv", "--model", model)
    assert done.stdout.startswith("ok: None of 2 features has moved.\n200 answers from 40 speakers.")
    assert "Line 2: measure_snr_db is 'loud'" in done.stderr


def test_rows_that_were_not_scored_are_counted_and_a_small_baseline_is_refused(tmp_path, model):
    table = tmp_path / "results.csv"
    rows = [f"Scored,{a.speaker},{a.measures['snr_db']}" for a in population(1, 7, 10)]
    table.write_text(
        "\n".join(["status,speaker,measure_snr_db", *rows, "unscorable,s,3", "failed,s,", ",Total,2100"])
    )
    done = drift(table, "--baseline", table, "--model", model)
    assert done.returncode != 0
    assert "1 of 73 rows, with the status 'failed'" in done.stderr
    assert (
        "too small for a baseline. Drift needs 50 scored answers from 8 speakers, and has 70" in done.stderr
    )


def test_recordings_are_scored_and_those_without_a_score_are_named(tmp_path):
    (tmp_path / "quiet.wav").write_bytes(wav(seconds=1))
    (tmp_path / "answers.csv").write_text(f"audio,speaker\n{SAMPLE},a\nquiet.wav,b\nlost.wav,c\n")
    done = drift(tmp_path / "answers.csv")
    assert done.stdout.startswith(
        "insufficient_data: Drift needs 50 scored answers from 8 speakers, and has 1 from 1"
    )
    assert "quiet.wav is unscorable" in done.stderr
    assert "Line 4" in done.stderr
