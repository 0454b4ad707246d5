"""Japanese recordings through the real stages, with whisper-small and the shipped mora model."""

from functools import cache
from typing import get_args

import pytest

from speakscore.items import queries
from speakscore.models.bundle import UNCALIBRATED, find_bundle
from speakscore.models.recipe import JAPANESE_RECOGNISER, RecogniserMissingError, recipe_for
from speakscore.records import DEFAULT_RECOGNISER, Recipe, Task
from speakscore.result import Kind
from speakscore.runtime import demonstration
from speakscore.runtime.pipeline import extract
from speakscore.scoring.scorers.base import total_points
from speakscore.scoring.stage import assess
from tests.kept_stores.make import run_stages
from tests.support.banks import Taker, ok, put_items
from tests.support.japanese import recording

TEXT = "おばあさんは郵便局(ゆうびんきょく)で切手を3枚買ってから、病院へ行きました。"
PROMPT = "休(やす)みの日に何をするのが好きですか。"


def test_a_test_runs_to_a_total_without_a_model(api, store):
    options = ["おばあさんは郵便局で切手を3枚買ってから、美容院へ行きました。", TEXT]
    items = {
        "read": {"kind": "reading", "text": TEXT},
        "choose": {"kind": "multiple_choice", "options": options, "correct": TEXT},
        "blank": {"kind": "blank_filling", "text": "これは＿＿の野菜です。", "accepted": ["有機"]},
    }
    put_items(api, {name: item | {"language": "ja"} for name, item in items.items()})
    taker = Taker.start(api, store, {"mode": "fixed", "language": "ja", "items": list(items)})
    for name in ("post-short", "post", "organic"):
        ok(taker.send(taker.next()["question"]["turn"], recording(name)), 202)
        run_stages(store)

    report = taker.report
    read, chosen, blank = (ok(api.get(f"/v1/responses/{turn['response_id']}")) for turn in report["turns"])
    assert (read["status"], read["model"], read["item"]["trait"]) == ("scored", None, "accuracy")
    assert [word["text"] for word in read["reading"]["words"] if word["miscue"]] == ["ばあ", "切手"]
    assert (chosen["item"]["correct"], chosen["scores"]["accuracy"]["value"]) == (True, 10)
    assert (blank["item"]["correct"], blank["reason"]["code"], blank["needs_review"]) == (
        True,
        "no_model",
        False,
    )
    assert 90 < report["total"]["value"] < 100
    assert [part["name"] for part in report["rates"]] == ["right_or_wrong", "accuracy"]


@cache
def holiday():
    return extract(recording("holiday"), Task("ja", prompt=PROMPT), recipe_for(None, "ja"))


def test_an_open_answer_has_content_measures_and_no_scores_unless_the_starter_is_chosen():
    result = assess(*holiday(), Task("ja", prompt=PROMPT), find_bundle(None, "ja"))
    assert (result.status, result.reason.code, result.flags) == ("unscorable", "no_model", [])
    assert result.measures["relevant_detail_count"] > 5


def test_the_starter_gives_four_explained_traits_and_says_that_it_is_uncalibrated():
    starter = find_bundle("ja-starter", "ja")
    assert recipe_for(starter, "ja") == recipe_for(None, "ja")
    result = assess(*holiday(), Task("ja", prompt=PROMPT), starter)
    assert result.model.rates == UNCALIBRATED
    assert list(result.scores) == ["overall", "fluency", "accuracy", "content", "richness"]
    for trait, score in result.scores.items():
        assert score.value > 5
        assert min(total_points(result.explanation.traits[trait]), 10) == pytest.approx(score.value, abs=0.1)


def test_the_demonstration_has_every_kind(api, store):
    token = demonstration.link(store, "http://127.0.0.1:8000", "fixed", "ja").partition("#")[2]
    step = ok(api.post("/take/api/next", headers={"Authorization": f"Bearer {token}"}))
    assert (step["language"], step["question"]["kind"]) == ("ja", "reading")
    with store.read() as conn:
        kinds = {item.kind for item in queries.listing(conn, demonstration.TENANT)}
    assert kinds == set(get_args(Kind))


def test_a_list_of_recognisers_that_was_set_is_kept_to(monkeypatch):
    assert recipe_for(None, "ja").recogniser == JAPANESE_RECOGNISER
    monkeypatch.setenv("SPEAKSCORE_RECOGNISERS", DEFAULT_RECOGNISER)
    assert (recipe_for(None, "ja").recogniser, recipe_for(None, "ja").aligner) == (Recipe.recogniser, "none")
    with pytest.raises(RecogniserMissingError, match="whisper-small"):
        recipe_for(find_bundle("ja-starter", "ja"), "ja")
    monkeypatch.setenv("SPEAKSCORE_RECOGNISERS", f"{DEFAULT_RECOGNISER},{JAPANESE_RECOGNISER}")
    assert recipe_for(None, "ja").aligner == "mora"
