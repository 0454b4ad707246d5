import subprocess

import pytest

from speakscore.errors import Refusal
from speakscore.integrity import texts
from tests.support.compared import SCRIPT
from tests.support.service import SPEAKSCORE, client_for, environment, new_tenant


def test_a_tenant_puts_lists_and_deletes_its_own_texts(any_store):
    api, other, path = client_for(any_store), new_tenant(any_store, "other"), "/v1/texts/模範 essay"
    stored = api.put(path, json={"text": SCRIPT, "language": "en-GB"}).json()
    assert (stored["id"], stored["language"], stored["characters"]) == ("模範 essay", "en", len(SCRIPT))
    assert api.get(path).json() == stored and stored.pop("text") == SCRIPT
    assert api.get("/v1/texts").json() == [stored] and api.get("/v1/texts", headers=other).json() == []
    assert [api.request(verb, path, headers=other).status_code for verb in ("GET", "DELETE")] == [404, 404]
    assert [api.delete(path).status_code for _ in range(2)] == [204, 404]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({"text": "I like it. " * 50}, "3 different words"),
        ({"text": SCRIPT * 100}, "20000 characters"),
        ({"text": SCRIPT + "\0"}, "text"),
        ({"text": SCRIPT, "language": "xx"}, "not supported"),
    ],
)
def test_a_text_that_cannot_be_used_is_refused_with_the_cause(api, body, cause):
    reply = api.put("/v1/texts/essay", json=body)
    assert reply.status_code == 422 and cause in reply.json()["detail"]


def test_past_the_limit_a_text_can_be_replaced_but_not_added(store, monkeypatch):
    monkeypatch.setattr(texts, "MAX_TEXTS", 1)
    for _ in range(2):
        texts.put(store, "default", {"one": texts.Text(text=SCRIPT)})
    with pytest.raises(Refusal, match="limit is 1"):
        texts.put(store, "default", {"two": texts.Text(text=SCRIPT)})


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("bad.txt", SCRIPT.encode("utf-16"), "not plain UTF-8"),
        ("bad.txt", SCRIPT.encode() * 100, "Split it"),
        ("bad.txt", b"", "0 different words"),
        ("good.md", SCRIPT.encode(), "another file has it"),
    ],
    ids=["utf-16", "long", "empty", "same id"],
)
def test_a_fault_in_one_file_adds_nothing(store, tmp_path, name, content, cause):
    (tmp_path / "good.txt").write_text(SCRIPT)
    (tmp_path / name).write_bytes(content)
    with pytest.raises(Refusal, match=cause):
        texts.put(store, "default", texts.read_files([tmp_path / "good.txt", tmp_path / name], "en"))
    with store.read() as conn:
        assert texts.listing(conn, "default") == []


def test_the_commands_add_list_and_remove(store, tmp_path):
    def run(*arguments):
        env = environment(store.settings.data_dir)
        return subprocess.check_output([*SPEAKSCORE, "texts", *arguments], env=env, text=True)

    (file := tmp_path / "model answer.txt").write_text(SCRIPT, "utf-8-sig")
    run("add", str(file))
    assert run("list").split()[-4:] == ["model", "answer", "en", str(len(SCRIPT))]
    run("remove", "model answer")
    with store.read() as conn:
        assert texts.listing(conn, "default") == []
