import json
import shutil
import subprocess

from speakscore.result import Result
from speakscore.sample import SAMPLE, SAMPLE_TEXT
from speakscore.settings.speech import SpeechSettings
from tests.support.service import SPEAKSCORE, environment


def run(folder, *arguments, **settings):
    command, env = [*SPEAKSCORE, *map(str, arguments)], environment(folder, **settings)
    return subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)


def test_a_table_gives_one_result_a_line_in_order_unscorable_ones_too(tmp_path):
    shutil.copy(SAMPLE, tmp_path / "one.mp3")
    (tmp_path / "empty.wav").touch()
    rows = ["ID;Audio;Text", f"007;one.mp3;{SAMPLE_TEXT}", "008;empty.wav;", f"009;one.mp3;{SAMPLE_TEXT}"]
    (tmp_path / "answers.csv").write_text("\n".join(rows))
    done = run(tmp_path, "score", "--manifest", tmp_path / "answers.csv", "--json")
    first, empty, again = map(Result.model_validate_json, done.stdout.splitlines())
    assert (done.returncode, first.id, empty.id, again.id) == (0, "007", "008", "009")
    assert (first.reading.completeness, empty.reason.code) == (1, "empty")
    assert (again.scores, again.transcript) == (first.scores, first.transcript)


def test_a_missing_file_is_named_and_the_others_are_still_scored(tmp_path):
    done = run(tmp_path, "score", tmp_path / "gone.wav", SAMPLE)
    assert done.returncode == 1
    assert "gone.wav cannot be read" in done.stderr
    assert all(part in done.stdout for part in ("overall", "prosody", "Heard: My fav"))


def test_transcribe(tmp_path):
    transcript = json.loads(run(tmp_path, "transcribe", SAMPLE, "--json").stdout)["transcript"]
    assert "autumn" in transcript["text"]
    assert transcript["words"][0]["start_s"] < transcript["words"][-1]["end_s"]


def test_a_bad_setting_is_named(tmp_path):
    done = run(tmp_path, "score", SAMPLE, threads="many")
    assert (done.returncode, done.stderr.startswith("Error: SPEAKSCORE_THREADS")) == (1, True)


def test_help_imports_no_numeric_library(tmp_path):
    command = [SPEAKSCORE[0], "-X", "importtime", *SPEAKSCORE[1:], "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "typer" in done.stderr
    assert "numpy" not in done.stderr


def test_scoring_leaves_no_report_for_onnx_runtimes_makers(tmp_path):
    env = environment(tmp_path, model_dir=SpeechSettings().model_dir)
    env.pop("ORT_DISABLE_TELEMETRY", None)
    env |= {"HOME": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path)}
    subprocess.run([*SPEAKSCORE, "score", SAMPLE], env=env, check=True, capture_output=True)
    assert list(tmp_path.iterdir()) == []


def test_a_command_for_the_service_says_when_it_has_not_found_the_service(tmp_path):
    refused = run(tmp_path, "callbacks", "secret", url="https://scores.example")
    assert (refused.returncode, refused.stdout, run(tmp_path, "health").returncode) == (1, "", 1)
    assert "Making a new database" in run(tmp_path, "tenants", "list").stderr
