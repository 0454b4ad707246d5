import json
import re
import subprocess
from contextlib import ExitStack, suppress
from datetime import timedelta
from pathlib import Path

import httpx
import yaml
from sqlalchemy import delete, update

from speakscore.db.columns import now
from speakscore.ingest.app import create_app
from speakscore.monitoring.tables import worker_heartbeats
from speakscore.responses.tables import jobs as jobs_table
from speakscore.runtime.bundle_check import check_bundle
from tests.support.live_api import live_api
from tests.support.paths import ROOT
from tests.support.servers import Server, eventually, kill_tree
from tests.support.service import KEY, SPEAKSCORE, environment
from tests.support.stored import finish, submit
from tests.support.tools import need
from tests.support.traffic import (
    add_model,
    marks_near,
    population,
    report_alive,
    store_answers,
    store_ratings,
)

PROMETHEUS, GRAFANA = ROOT / "deploy" / "prometheus", ROOT / "deploy" / "grafana"
DASHBOARDS = [json.loads(path.read_text()) for path in sorted(GRAFANA.glob("dashboards/*.json"))]


def read(path: Path) -> dict:
    return yaml.safe_load(path.read_text())


RULES = read(PROMETHEUS / "alerts.yml")["groups"][0]["rules"]


class Prometheus(Server):
    """Run Prometheus with the shipped files, but scraping `url` often and with alerts that do not wait."""

    def __init__(self, url: str) -> None:
        super().__init__()
        config = read(PROMETHEUS / "prometheus.yml")
        config["global"] = {"scrape_interval": "2s", "evaluation_interval": "500ms"}
        (job,) = config["scrape_configs"]
        job["static_configs"] = [{"targets": [url.removeprefix("http://")]}]
        job["authorization"]["credentials_file"] = "key"
        rules = {"groups": [{"name": "speakscore", "rules": [rule | {"for": "0s"} for rule in RULES]}]}
        for name, text in {
            "prometheus.yml": yaml.dump(config),
            "alerts.yml": yaml.dump(rules),
            "key": KEY,
        }.items():
            (self.folder / name).write_text(text)

    def command(self) -> list[str]:
        files = ["--config.file=prometheus.yml", "--storage.tsdb.path=data"]
        return [need("prometheus"), *files, f"--web.listen-address=127.0.0.1:{self.port}"]

    def get(self, path: str, **parameters: str) -> httpx.Response:
        return httpx.get(
            f"http://127.0.0.1:{self.port}{path}", params=parameters, trust_env=False, timeout=60
        )

    def answers(self) -> bool:
        with suppress(httpx.TransportError):
            return self.get("/-/ready").is_success
        return False

    def query(self, expression: str) -> list[dict]:
        return self.get("/api/v1/query", query=expression).raise_for_status().json()["data"]["result"]

    def firing(self) -> set[str]:
        return {series["metric"]["alertname"] for series in self.query('ALERTS{alertstate="firing"}')}


def test_the_rules_pass_their_unit_tests():
    for arguments in (
        ["check", "config", "--syntax-only", "prometheus.yml"],
        ["test", "rules", "alerts_test.yml"],
    ):
        done = subprocess.run([need("promtool"), *arguments], cwd=PROMETHEUS, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr


def test_each_alert_has_a_unit_test_and_a_runbook_entry():
    cases = [
        case for test in read(PROMETHEUS / "alerts_test.yml")["tests"] for case in test["alert_rule_test"]
    ]
    names = {rule["alert"] for rule in RULES}
    assert {case["alertname"] for case in cases if case.get("exp_alerts")} == names
    assert set(re.findall(r"^## (\w+)$", (ROOT / "docs" / "runbook.md").read_text(), re.M)) == names
    assert all(rule["annotations"]["runbook_url"].endswith(f"#{rule['alert'].lower()}") for rule in RULES)


def test_the_dashboards_use_the_provisioned_data_source():
    (source,) = read(GRAFANA / "provisioning" / "datasources" / "prometheus.yml")["datasources"]
    assert {panel["datasource"]["uid"] for board in DASHBOARDS for panel in board["panels"]} == {
        source["uid"]
    }


def test_prometheus_sees_the_alerts_fire_and_answers_every_dashboard_query(store, tmp_path):
    bundle, answers = add_model(store, tmp_path), population(1)
    ids = store_answers(store, bundle, answers, group="adults")
    for seed in (1, 2):
        store_ratings(store, ids, marks_near(answers, seed), f"r{seed}")
    submit(store)
    finish(store)

    with ExitStack() as stack:
        settings = environment(store.settings.data_dir, monitor_interval_s=0.5, drift_window=200)
        stack.callback(kill_tree, subprocess.Popen([*SPEAKSCORE, "monitor"], env=settings))
        prometheus = stack.enter_context(
            Prometheus(stack.enter_context(live_api(create_app(store, check_bundle))))
        )
        eventually(lambda: prometheus.query("speakscore_drift_detected == 0"), every_s=0.5)
        eventually(lambda: prometheus.query("speakscore_agreement_failing == 0"), every_s=0.5)
        eventually(lambda: report_alive(store) or not prometheus.firing(), every_s=0.5)

        store_answers(store, bundle, population(2, shift={"snr_db": -3}), item_id="q1")
        submit(store)
        finish(store)
        submit(store)
        with store.write() as conn:
            conn.execute(update(jobs_table).values(created_at=now() - timedelta(minutes=5)))
            conn.execute(delete(worker_heartbeats).filter_by(queue="scoring-v2"))
        expected = {"SpeakscoreDrift", "SpeakscoreBacklogOld", "SpeakscoreStageDown"}
        eventually(lambda: expected <= prometheus.firing(), every_s=0.5)

        queries = [
            target["expr"] for board in DASHBOARDS for panel in board["panels"] for target in panel["targets"]
        ]
        filled = [query.replace("$__rate_interval", "10m").replace("$tenant", "default") for query in queries]
        assert [query for query in filled if not prometheus.query(query)] == []
        variables = [variable["query"] for board in DASHBOARDS for variable in board["templating"]["list"]]
        used = re.findall(r"speakscore_\w+", " ".join([*variables, *(rule["expr"] for rule in RULES)]))
        assert [name for name in used if not prometheus.query(name)] == []
