"""An installation that lacks an optional library. A module that is None in sys.modules cannot be imported."""

import json
import subprocess
import sys

import pytest

from speakscore.asr.recognisers.loading import prepare_recogniser
from speakscore.asr.stage import recognise
from speakscore.extras import MissingLibraryError, is_installed
from speakscore.features.stage import measure
from speakscore.languages import LanguageError, get_language
from speakscore.modelling.specification import training_recipe
from speakscore.models.bundle import find_bundle
from speakscore.models.recipe import recipe_for
from speakscore.records import Recipe, Recognition, Task
from speakscore.runtime.local import LocalAnswer, score_answers
from speakscore.sample import SAMPLE, SAMPLE_TEXT

SPHINX_REMEDY = r"needs pocketsphinx, which is not installed.* pip install '\.\[sphinx\]'"


@pytest.fixture
def without_extras(monkeypatch):
    for library in ("pocketsphinx", "vosk", "fugashi"):
        monkeypatch.setitem(sys.modules, library, None)
    is_installed.cache_clear()
    yield
    is_installed.cache_clear()


def test_en_gives_the_same_result_without_any_optional_or_development_library():
    absent = "pocketsphinx vosk fugashi faster_whisper ctranslate2 num2words pandas"
    script = (
        f"import sys; sys.modules.update(dict.fromkeys({absent.split()}));"
        "from speakscore.cli.main import main; main()"
    )
    text = f"{SAMPLE_TEXT} 21"
    command = [sys.executable, "-c", script, "score", SAMPLE, "--text", text, "--json"]
    bare = json.loads(subprocess.check_output(command))
    ((result, _),) = score_answers([LocalAnswer("sample", SAMPLE, Task(text=text))], [], None, 1)
    full = result.model_dump(mode="json")
    assert full["measures"].pop("lmscore")
    for field in ("scores", "transcript", "reading", "measures", "flags"):
        assert bare[field] == full[field]
    assert bare["scores"]


@pytest.mark.usefixtures("without_extras")
class TestWithoutExtras:
    def test_a_model_that_needs_pocketsphinx_is_refused(self):
        assert recipe_for(find_bundle("en", "en"), "en").aligner == "encoder"
        with pytest.raises(MissingLibraryError, match=SPHINX_REMEDY):
            recipe_for(find_bundle("en-classic", "en"), "en")

    def test_a_worker_refuses_what_another_installation_accepted(self):
        with pytest.raises(MissingLibraryError, match=f"`sphinx` aligner {SPHINX_REMEDY}"):
            recognise(SAMPLE.read_bytes(), Task(), Recipe(aligner="sphinx"))
        with pytest.raises(MissingLibraryError, match=f"`chen` feature family {SPHINX_REMEDY}"):
            measure(Recognition(), Task(), Recipe(families=("chen",)), list)

    def test_training_leaves_out_the_family_unless_it_is_asked_for(self, capsys):
        assert "chen" in training_recipe("ja", None).families
        assert not capsys.readouterr().err
        assert "chen" not in training_recipe("en", None).families
        assert "left out. The `chen` feature family needs pocketsphinx" in capsys.readouterr().err
        with pytest.raises(MissingLibraryError, match=SPHINX_REMEDY):
            training_recipe("en", "chen,ros")

    def test_vosk_names_its_extra_before_it_fetches_a_model(self):
        with pytest.raises(MissingLibraryError, match=r"'vosk:folder' needs vosk.* pip install '\.\[vosk\]'"):
            prepare_recogniser("vosk:folder")

    def test_japanese_names_its_extra(self, monkeypatch):
        for name in [name for name in sys.modules if name.startswith("speakscore.languages.ja")]:
            monkeypatch.delitem(sys.modules, name)
        with pytest.raises(LanguageError, match=r"pip install '\.\[ja\]'"):
            get_language.__wrapped__("ja")
