import io
import json
import zipfile
from contextlib import closing

import pytest

from speakscore.models import archives
from speakscore.models import queries as bundles
from speakscore.models.bundle import Bundle, BundleError, open_bundle, shipped_bundles
from speakscore.records import Recipe
from speakscore.runtime.bundle_check import check_bundle
from tests.support.service import client_for, new_tenant, open_store
from tests.support.stored import add_bundle, finish, make_bundle, result_of, submit, wav


def add(api, data, **options):
    return api.post("/v1/models", files={"bundle": data}, **options)


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def version_used(store, tenant="default", **fields):
    model = result_of(store, submit(store, tenant, **fields), tenant).model
    return model and model.version


def test_add_promote_and_roll_back(any_store, tmp_path):
    api, shipped = client_for(any_store), version_used(any_store)
    first = add(api, archives.archive(make_bundle(tmp_path, weight=1))).json()
    assert (first["role"], first["construct"], version_used(any_store)) == (None, "delivery", shipped)
    assert add(api, archives.archive(make_bundle(tmp_path, weight=1))).json() == first
    assert api.post("/v1/models/own/promote").json()["role"] == "live"
    assert api.post("/v1/models/own/shadow").status_code == 409

    second = add(api, archives.archive(make_bundle(tmp_path, weight=2))).json()
    assert version_used(any_store) == version_used(any_store, model="own") == first["version"]
    assert version_used(any_store, model=f"own@{second['version']}") == second["version"]
    api.post("/v1/models/own/shadow")
    assert [model["role"] for model in api.get("/v1/models").json()[:2]] == ["shadow", "live"]
    for _ in range(2):
        api.post("/v1/models/own/promote")
    assert version_used(any_store) == second["version"]

    assert api.post("/v1/models/rollback").json()["live"]["version"] == first["version"]
    assert [model["role"] for model in api.get("/v1/models").json()[:2]] == [None, "live"]
    api.post("/v1/models/rollback")
    assert version_used(any_store) == shipped
    assert api.post("/v1/models/rollback").status_code == 409


@pytest.mark.parametrize(
    ("file", "content", "cause"),
    [
        ("features.json", None, "features.json is missing"),
        ("features.json", '{"voa": ["wpsec"]}', "cannot score: KeyError('wpsec')"),
        ("features.json", '{"chen": ["wpsec"]}', "cannot score: KeyError('chen')"),
        ("reference.json", None, "reference.json is missing"),
        ("reference.json", "{}", "not a drift reference"),
    ],
)
def test_a_bundle_that_could_not_score_or_be_monitored_is_refused(api, tmp_path, file, content, cause):
    path = make_bundle(tmp_path) / file
    path.write_text(content) if content else path.unlink()
    reply = add(api, archives.archive(path.parent))
    assert (reply.status_code, cause in reply.json()["detail"]) == (422, True)
    assert all(model["shipped"] for model in api.get("/v1/models").json())


@pytest.mark.parametrize("name", shipped_bundles())
def test_every_shipped_bundle_passes_the_check_and_fails_it_with_a_trait_that_it_lacks(name):
    bundle = shipped_bundles()[name]
    check_bundle(bundle)
    traits = bundle.manifest.traits | {"charm": (0, 10)}
    with pytest.raises(BundleError, match="charm"):
        check_bundle(Bundle(bundle.folder, bundle.manifest.model_copy(update={"traits": traits})))


def test_models_belong_to_their_tenant(api, store, tmp_path):
    other, shipped = new_tenant(store, "other"), version_used(store)
    add_bundle(store, tmp_path, "live")
    finish(store)
    assert version_used(store, "other") == shipped
    assert all(model["shipped"] for model in api.get("/v1/models", headers=other).json())
    for action in ("promote", "shadow", "rescore"):
        assert api.post(f"/v1/models/own/{action}", headers=other).json()["code"] == "unknown_model"
    assert api.post("/v1/models/own/rescore").json() == {"queued": 1}


def test_a_tenant_cannot_pass_its_weights_off_under_anothers_version(store, tmp_path):
    new_tenant(store, "other")
    honest, forged = make_bundle(tmp_path, weight=1), make_bundle(tmp_path, weight=2)
    (forged / "manifest.json").write_bytes((honest / "manifest.json").read_bytes())
    added = [
        bundles.add(store, t, archives.archive(f), check_bundle)
        for t, f in (("other", forged), ("default", honest))
    ]
    assert [bundles.load(store, one.id).arrays["weight"][0] for one in added] == [2, 1]


def test_a_model_whose_recogniser_is_missing_is_refused_with_the_reason(api, tmp_path, monkeypatch):
    data = archives.archive(make_bundle(tmp_path, recipe=Recipe("vosk:absent", aligner="none")))
    replies = [add(api, data)]
    with monkeypatch.context() as until_it_was_removed:
        until_it_was_removed.setenv("SPEAKSCORE_RECOGNISERS", "vosk:absent")
        assert add(api, data).status_code == 201
    assert "vosk:absent" in api.get("/v1/models").json()[0]["refusal"]
    replies += [api.post(f"/v1/models/own/{action}") for action in ("promote", "shadow", "rescore")]
    replies += [api.post("/v1/responses", files={"audio": wav()}, data={"model": "own"})]
    for reply in replies:
        assert reply.status_code == 422
        assert "SPEAKSCORE_RECOGNISERS" in reply.json()["detail"]


def test_a_bundle_reaches_a_worker_that_shares_no_folder(postgres, tmp_path):
    url, folder = postgres.new_database(), make_bundle(tmp_path, weight=4)
    with closing(open_store(tmp_path / "api", database_url=url)) as store:
        added = bundles.add(store, "default", archives.archive(folder), check_bundle)
    with closing(open_store(tmp_path / "worker", database_url=url)) as store:
        loaded = bundles.load(store, added.id)
    assert (loaded.manifest, loaded.arrays["weight"][0]) == (open_bundle(folder).manifest, 4)


def test_a_shipped_model_outlasts_the_release_that_brought_it(store, tmp_path, monkeypatch):
    def release(weight):
        shipped = {"en": open_bundle(make_bundle(tmp_path, "en", weight))}
        monkeypatch.setattr(bundles, "this_release", lambda: shipped)
        open_store(store.settings.data_dir).close()
        return shipped["en"].manifest.version

    old = release(1)
    in_flight = submit(store)
    new = release(2)
    assert (result_of(store, finish(store)).id, result_of(store, in_flight).model.version) == (in_flight, old)
    assert (version_used(store), version_used(store, model=f"en@{old}")) == (new, old)
    assert add(client_for(store), archives.archive(make_bundle(tmp_path, "en", 3))).status_code == 409


def test_bad_bundles_are_refused_with_their_cause(api, store, tmp_path, monkeypatch):
    files = {path.name: path.read_bytes() for path in make_bundle(tmp_path).iterdir()}

    def changed(**fields):
        return zipped(files | {"manifest.json": json.dumps(json.loads(files["manifest.json"]) | fields)})

    monkeypatch.setattr(archives, "MAX_BYTES", 2**20)
    cases = {
        "zip file": b"not a zip",
        "manifest.json": zipped({"card.md": ""}),
        "arrays.safetensors": zipped(files | {"arrays.safetensors": b"cut"}),
        "later speakscore": changed(format_version=99),
        "'a/b'": changed(name="a/b"),
        "'xx'": changed(language="xx"),
        "at most": zipped(files | {"card.md": bytes(2**21)}),
    }
    for named, data in cases.items():
        reply = add(api, data)
        assert reply.status_code == 422
        assert named in reply.json()["detail"]

    in_a_folder = {f"own/{name}": data for name, data in files.items()} | {"own/../outside.json": b"{}"}
    assert add(api, zipped(in_a_folder)).status_code == 201
    assert add(api, changed(construct="content")).status_code == 409
    archives.extract(zipped(in_a_folder), (inside := tmp_path / "inside").mkdir() or inside)
    assert {path.name for path in inside.iterdir()} == set(files)
    assert not (tmp_path / "outside.json").exists()


def test_a_misspelt_filter_rescores_nothing(api, store, tmp_path):
    for speaker in ("a", "b"):
        submit(store, speaker=speaker)
        finish(store)
    rescore = f"/v1/models/{add_bundle(store, tmp_path)}/rescore"
    refused = api.post(rescore, params={"speeker": "a"})
    assert refused.status_code == 422 and "'speeker'" in refused.json()["detail"]
    assert api.post(rescore, params={"speaker": "a"}).json() == {"queued": 1}


def test_promoting_the_shipped_model_keeps_it_through_a_release_with_another(api, store, monkeypatch):
    reference = "{name}@{version}".format(**api.post("/v1/models/en/promote").json())
    api.post(f"/v1/models/{reference}/promote")
    monkeypatch.setattr("speakscore.models.queries.this_release", dict)
    submit(store)
    with store.read() as conn:
        assert bundles.resolve(conn, "default", "en").reference == reference
    assert [api.post("/v1/models/rollback").status_code for _ in range(2)] == [200, 409]
